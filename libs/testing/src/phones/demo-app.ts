// The reference application of the conformance suite, with a few things more that only phones need.
import type { Box } from '@paddock/contracts';

export interface View {
  type: 'text' | 'button' | 'field' | 'checkbox' | 'list' | 'picker';
  text: string;
  box: Box;
  /** Stays the same while the view lives. */
  serial: number;
  id?: string;
  hint?: string;
  checked?: boolean;
  disabled?: boolean;
  focused?: boolean;
  children?: View[];
  onTap?(): void;
}

export const DEMO_APP = 'com.example.demo';
/** The link that opens the app's second page. */
export const SIZES_LINK = 'demo://sizes';
const ROW_HEIGHT = 40;
const ROWS = 50;
const ROWS_SHOWN = 5;
const FADE_MS = 100;
const OPENING_MS = 300;

const rowAt = (row: number, width: number): Box => ({ x: 0, y: row * ROW_HEIGHT, width, height: ROW_HEIGHT });

/** A list of text, from a row of the screen on. */
function listAt(first: number, width: number, serial: number, rows: Partial<View>[]): View {
  const box = { ...rowAt(first, width), height: rows.length * ROW_HEIGHT };
  const children = rows.map((row, at): View => ({
    type: 'text',
    text: '',
    serial: serial + 1 + at,
    box: rowAt(first + at, width),
    ...row,
  }));
  return { type: 'list', text: '', serial, box, children };
}

/** One run of the app. `data` outlives it, as an app's files do. */
export class DemoApp {
  text = '';
  hasFocus = false;
  link?: string;
  /** In pixels. */
  scrolled = 0;
  private count = 0;
  private agreed = false;
  private showsFleeting = true;
  private size = 'Small';
  private isChoosing = false;

  constructor(
    private readonly data: Map<string, string>,
    private readonly system: { log(text: string): void; crash(kind: 'crash' | 'freeze'): void },
  ) {}

  views(width: number): View[] {
    return this.link === SIZES_LINK ? this.sizesPage(width) : this.firstPage(width);
  }

  /** A picker whose options take a moment to open, above a list that has one of their names too. */
  private sizesPage(width: number): View[] {
    const option = (text: string): Partial<View> => ({
      text,
      onTap: () => ([this.size, this.isChoosing] = [text, false]),
    });
    const options = [option('Small'), option('Medium'), option('Large'), { text: 'Huge', disabled: true }];
    if (this.isChoosing) return [listAt(1, width, 300, options)];
    const open = (): unknown => setTimeout(() => (this.isChoosing = true), OPENING_MS);
    return [
      { type: 'picker', text: this.size, id: 'size', serial: 1, box: rowAt(0, width), onTap: open },
      listAt(10, width, 200, [{ text: 'Large' }]),
    ];
  }

  private firstPage(width: number): View[] {
    const button = (text: string, onTap?: () => void): Partial<View> => ({ type: 'button', text, onTap });
    const column: (Partial<View> | false)[] = [
      { text: `Count: ${this.count}`, id: 'count' },
      button('Add', () => this.system.log(`added ${++this.count}`)),
      { type: 'field', text: this.text, hint: 'Name', focused: this.hasFocus, onTap: () => (this.hasFocus = true) },
      { text: `Hello, ${this.text}`, id: 'greeting' },
      { type: 'checkbox', text: 'Agree', checked: this.agreed, onTap: () => (this.agreed = !this.agreed) },
      { ...button('Locked'), disabled: true },
      button('Twin'),
      button('Twin'),
      button('Remove', () => setTimeout(() => (this.showsFleeting = false), FADE_MS)),
      this.showsFleeting && { text: 'Fleeting' },
      button('Save', () => this.data.set('name', this.text)),
      { text: `Saved: ${this.data.get('name') ?? 'nothing'}`, id: 'saved' },
      button('Crash', () => this.system.crash('crash')),
      button('Freeze', () => this.system.crash('freeze')),
      { text: `Link: ${this.link ?? 'none'}`, id: 'link' },
    ];
    const first = Math.min(Math.floor(this.scrolled / ROW_HEIGHT), ROWS - ROWS_SHOWN);
    const rows = Array.from({ length: ROWS_SHOWN }, (_, at) => ({
      text: `Row ${first + at}`,
      serial: 100 + first + at,
    }));
    return [
      ...column.flatMap((view, row): View[] =>
        view ? [{ type: 'text', text: '', serial: row + 1, box: rowAt(row, width), ...view }] : [],
      ),
      listAt(column.length, width, 99, rows),
    ];
  }
}
