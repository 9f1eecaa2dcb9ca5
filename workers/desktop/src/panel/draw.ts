import { clip, inline, type Panel } from '@paddock/contracts';
import type { Bitmap } from '../desktop';

const WIDTH = 360;
const PADDING = 12;
const LINE_HEIGHT = 19;
const STEPS_SHOWN = 5;
const NOTES_SHOWN = 2;

const INK = { plain: '#f4f4f5', quiet: '#b4b4bc', good: '#6ee7a0', bad: '#ff9494', wary: '#fcd34d', busy: '#93c5fd' };
const STATUS_INK: Record<string, string> = {
  passed: INK.good,
  failed: INK.bad,
  blocked: INK.wary,
  unverified: INK.wary,
  running: INK.busy,
};

interface Line {
  /** A word in a column of its own, so that colour is never the only sign. */
  status?: string;
  text: string;
  ink?: string;
  bold?: boolean;
}

function linesOf({ title, startedAt, control, steps, notes, conclusion }: Panel, now: number): Line[] {
  const seconds = Math.max(0, Math.floor((now - startedAt) / 1000));
  const elapsed = `${Math.floor(seconds / 60)}:${String(seconds % 60).padStart(2, '0')}`;
  const who = control === 'person' ? 'A person has control' : 'Paddock has the pointer and keyboard';
  const stepLines = steps.slice(-STEPS_SHOWN).flatMap(({ title, status, expected, observed }): Line[] => {
    const facts = Object.entries(status === 'passed' ? {} : { expected, observed });
    const told = facts.filter(([, value]) => value !== undefined);
    return [
      { status: status ?? '', text: title },
      ...told.map(([name, value]) => ({ status: '', text: `${name} ${inline(value)}`, ink: INK.quiet })),
    ];
  });
  return [
    { text: title, bold: true },
    { text: `${elapsed}  ·  ${conclusion ? 'Finished' : who}`, ink: INK.quiet },
    ...stepLines,
    ...notes.slice(-NOTES_SHOWN).map((text) => ({ text, ink: INK.quiet })),
    ...(conclusion ? [{ status: conclusion.verdict, text: conclusion.reason ?? '', bold: true }] : []),
  ];
}

/** Text from a case or a program, as text of an XML document. */
const escaped = (text: string, length: number): string =>
  clip(text, length)
    .replace(/\p{C}/gu, ' ')
    .replace(/[<>&]/g, (character) => `&#${character.charCodeAt(0)};`);

function panelSvg(panel: Panel, now: number): string {
  const lines = linesOf(panel, now);
  const height = lines.length * LINE_HEIGHT + 2 * PADDING;
  const texts = lines.map(({ status, text, ink = INK.plain, bold }, index) => {
    const at = (x: number, fill: string, words: string): string =>
      `<text x="${x}" y="${PADDING + 14 + index * LINE_HEIGHT}" fill="${fill}" font-weight="${bold ? 700 : 400}">${words}</text>`;
    if (status === undefined) return at(PADDING, ink, escaped(text, bold ? 42 : 50));
    return at(PADDING, STATUS_INK[status] ?? INK.quiet, escaped(status, 12)) + at(PADDING + 80, ink, escaped(text, 38));
  });
  // Opaque, with a dark edge around a light one, so that it stands out on any background.
  return `<svg xmlns="http://www.w3.org/2000/svg" width="${WIDTH}" height="${height}" font-size="12.5"
      font-family="Segoe UI, Helvetica Neue, DejaVu Sans, sans-serif">
    <rect width="100%" height="100%" fill="#18181b"/>
    <svg width="${WIDTH - PADDING}" height="${height}">${texts.join('')}</svg>
    <rect x="1.5" y="1.5" width="${WIDTH - 3}" height="${height - 3}" fill="none" stroke="${INK.plain}"/>
  </svg>`;
}

/** The one drawing of the panel, at `scale` pixels to a target pixel. */
export async function drawPanel(panel: Panel, scale: number, now = Date.now()): Promise<Bitmap> {
  const { default: sharp } = await import('sharp');
  const picture = sharp(Buffer.from(panelSvg(panel, now)), { density: 72 * scale });
  const { data, info } = await picture.ensureAlpha().raw().toBuffer({ resolveWithObject: true });
  return { data, width: info.width, height: info.height };
}
