import type { View } from '../demo-app';
import { boundsOf, escapeXml, type Handset } from '../handset';

const CLASSES = {
  text: 'TextView',
  button: 'Button',
  field: 'EditText',
  checkbox: 'CheckBox',
  list: 'ListView',
  picker: 'Spinner',
};

/** The screen as `uiautomator dump` writes it, or with `classTags` as the UiAutomator2 server does. */
export function hierarchyOf(phone: Handset, classTags: boolean): string {
  const app = phone.lock ? 'com.android.systemui' : (phone.foreground ?? 'com.android.launcher3');
  const element = (type: string, attributes: object, inside: string[] = []): string => {
    const name = `android.widget.${type}`;
    const tag = classTags ? name : 'node';
    const all = Object.entries({ index: 0, class: name, package: app, ...attributes });
    const start = `<${tag} ${all.map(([key, value]) => `${key}="${escapeXml(String(value))}"`).join(' ')}`;
    return inside.length > 0 ? `${start}>${inside.join('')}</${tag}>` : `${start} />`;
  };
  const view = ({ type, text, hint = '', id, box, checked, disabled, focused, children }: View): string =>
    element(
      CLASSES[type],
      {
        // An empty field gives its hint as its text.
        ...{ text: text || hint, hint, 'resource-id': id ? `${app}:id/${id}` : '', 'content-desc': '' },
        ...{ checkable: type === 'checkbox', checked: !!checked, clickable: type !== 'text', enabled: !disabled },
        ...{ focused: !!focused, scrollable: type === 'list', password: false, selected: false, bounds: boundsOf(box) },
        ...(classTags && { displayed: true, 'showing-hint': !text && !!hint }),
      },
      children?.map(view),
    );
  const window = element('FrameLayout', { bounds: boundsOf({ x: 0, y: 0, ...phone.size }) }, phone.views().map(view));
  const declaration = "<?xml version='1.0' encoding='UTF-8' standalone='yes' ?>";
  return phone.fixedDump ?? `${declaration}<hierarchy rotation="${Number(phone.isTurned)}">${window}</hierarchy>`;
}
