import type { View } from '../demo-app';
import { boundsOf, type Handset } from '../handset';

const TYPES = {
  text: 'Text',
  button: 'Button',
  field: 'TextInput',
  checkbox: 'Checkbox',
  list: 'List',
  picker: 'Select',
};

const node = (attributes: object, children: object[] = []): object => ({
  attributes: Object.fromEntries(Object.entries(attributes).map(([key, value]) => [key, String(value)])),
  children,
});

/** The screen as `uitest dumpLayout` writes it. */
export function layoutOf(phone: Handset): string {
  const hostWindowId = (phone.front && phone.running.get(phone.foreground!)?.pid) ?? 1;
  const view = ({ type, text, hint = '', id = '', box, serial, checked, disabled, focused, children }: View): object =>
    node(
      {
        ...{ type: TYPES[type], text, hint, id, key: id, bounds: boundsOf(box), hostWindowId, accessibilityId: serial },
        ...{ checkable: type === 'checkbox', checked: !!checked, clickable: type !== 'text', enabled: !disabled },
        ...{ focused: !!focused, scrollable: type === 'list', visible: true },
      },
      children?.map(view),
    );
  const bounds = boundsOf({ x: 0, y: 0, ...phone.size });
  const bundleName = phone.front ? phone.foreground : 'com.ohos.sceneboard';
  const window = node({ type: 'root', bundleName, bounds, focused: true, hostWindowId }, phone.views().map(view));
  return phone.fixedDump ?? JSON.stringify(node({ type: '', bounds }, [window]));
}
