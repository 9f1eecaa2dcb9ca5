// What the elements of UI Automation and of macOS Accessibility, as xa11y hands them out, mean for a node.
import type { Element } from '@crowecawcaw/xa11y';
import type { DesktopNode } from '../desktop';
import { roleTable } from '../nodes';

/** UI Automation's control types and AppKit's roles, where they say more than xa11y's own role does. */
const nativeRole = roleTable({
  button: [50000, 50031, 'AXButton', 'AXMenuButton'],
  checkbox: [50002, 'AXCheckBox'],
  cell: ['AXCell'],
  columnheader: [50035, 'AXSortButton'],
  combobox: [50003, 'AXComboBox', 'AXPopUpButton'],
  document: [50030, 'AXWebArea'],
  grid: [50028],
  group: [50026, 'AXRadioGroup'],
  img: [50006, 'AXImage'],
  link: [50005, 'AXLink'],
  list: [50008, 'AXList'],
  listitem: [50007],
  menu: [50009, 'AXMenu'],
  menubar: [50010, 'AXMenuBar'],
  menuitem: [50011, 'AXMenuItem', 'AXMenuBarItem'],
  progressbar: [50012, 'AXProgressIndicator'],
  radio: [50013, 'AXRadioButton'],
  row: [50029, 50034, 'AXRow'],
  scrollbar: [50014, 'AXScrollBar'],
  separator: [50038, 'AXSplitter'],
  slider: [50015, 'AXSlider'],
  spinbutton: [50016, 'AXIncrementor'],
  status: [50017],
  tab: [50019],
  table: [50036, 'AXTable'],
  tablist: [50018, 'AXTabGroup'],
  text: [50020, 'AXStaticText'],
  textbox: [50004, 'AXTextField', 'AXTextArea', 'AXSecureTextField'],
  toolbar: [50021, 50040, 'AXToolbar'],
  tooltip: [50022],
  tree: [50023, 'AXOutline'],
  treeitem: [50024],
  window: [50032, 'AXWindow'],
});

/** The roles that xa11y works out from more than the control type: a subrole, an ARIA role, a place in a table. */
const refinedRole = roleTable({
  alert: ['alert'],
  cell: ['table_cell'],
  dialog: ['dialog'],
  heading: ['heading'],
  link: ['link'],
  switch: ['switch'],
  tab: ['tab'],
  treeitem: ['tree_item'],
});

const commonRole = roleTable({
  button: ['button'],
  checkbox: ['check_box'],
  combobox: ['combo_box'],
  menuitem: ['menu_item'],
  radio: ['radio_button'],
  row: ['table_row'],
  text: ['static_text'],
  textbox: ['text_field', 'text_area'],
  window: ['window'],
});

const FIELDS = ['textbox', 'combobox', 'spinbutton', 'slider', 'progressbar'];
const SELECTABLE = ['listitem', 'treeitem', 'tab', 'row', 'cell'];
const SCROLLING = ['list', 'tree', 'table', 'grid'];
/** UI Automation does not tell a field of several lines from one of one line. */
const TALL_FIELD = 60;

export type Facts = Pick<
  Element,
  | 'role'
  | 'name'
  | 'value'
  | 'bounds'
  | 'raw'
  | 'visible'
  | 'enabled'
  | 'focused'
  | 'checked'
  | 'selected'
  | 'expanded'
  | 'editable'
  | 'modal'
>;

function roleOf({ role, raw, value }: Facts): string {
  const native = nativeRole((raw.control_type_id ?? raw.ax_role) as string | number);
  if (native === 'columnheader') return native;
  // An editor's page is a document that has a value. That of a web page is its address.
  if (native === 'document' && value !== null && /edit/i.test(String(raw.class_name))) return 'textbox';
  return [refinedRole(role), native, commonRole(role)].find((name) => name !== 'generic') ?? 'generic';
}

export function nodeOf(element: Facts): Omit<DesktopNode, 'handle'> {
  const { raw, bounds, checked, value } = element;
  const role = roleOf(element);
  const box = bounds && bounds.width > 0 && bounds.height > 0 ? { ...bounds } : undefined;
  const masked = [raw.ax_role, raw.ax_subrole].includes('AXSecureTextField') || raw.class_name === 'PasswordBox';
  const isEditor = role === 'textbox' && element.role === 'web_area';
  return {
    role,
    name: element.name || (['text', 'menuitem'].includes(role) && value) || undefined,
    // An empty field and one that will not tell look alike, so the value is unknown.
    value: FIELDS.includes(role) ? (value ?? undefined) : undefined,
    testId: (raw.automation_id ?? raw.ax_identifier) as string | undefined,
    box,
    visible: element.visible && !!box,
    enabled: role === 'generic' ? undefined : element.enabled,
    focused: element.focused,
    checked: checked === null ? undefined : checked === 'mixed' ? 'mixed' : checked === 'on',
    selected: SELECTABLE.includes(role) ? element.selected : undefined,
    expanded: element.expanded ?? undefined,
    editable: element.editable || isEditor || raw.ax_role === 'AXComboBox',
    multiline: element.role === 'text_area' || isEditor || (!!raw.control_type_id && (box?.height ?? 0) > TALL_FIELD),
    masked,
    modal: element.modal,
    scrolls: SCROLLING.includes(role) || raw.ax_role === 'AXScrollArea' || raw.class_name === 'ScrollViewer',
    children: [],
  };
}
