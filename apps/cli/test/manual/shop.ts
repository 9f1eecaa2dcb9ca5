// The application that the manual is about, and the pictures of it that a reader would have.
import { packageFile } from '@paddock/system';
import { listen, type TestServer } from '@paddock/testing/server';
import { existsSync, readFileSync } from 'node:fs';
import { extname, join } from 'node:path';
import { text } from 'node:stream/consumers';
import sharp from 'sharp';

const TYPES = { '.html': 'text/html', '.js': 'text/javascript', '.mjs': 'text/javascript', '.png': 'image/png' };
const JUDGEMENT = { opinion: 'yes', reason: 'A button says so', citations: [{ exhibit: 2, quote: 'Pay' }] };

/** Serves the folder that `site` names at the time. */
export function startShop(site: () => string): Promise<TestServer> {
  let [cents, message] = [10_000, ''];
  const routes: Record<string, (body: string) => unknown> = {
    'GET /api/balance': () => ({ cents }),
    'POST /api/payments': () => ({ cents: (cents -= 500) }),
    'POST /api/notes': () => ({}),
    'GET /api/messages': () => message,
    'POST /api/messages': (body) => (message = body),
    'GET /orders/7': () => 'Paid',
    'GET /orders/last': () => ({ state: 'settled' }),
    // A stand-in for a model.
    'POST /v1/chat/completions': () => ({ choices: [{ message: { content: JSON.stringify(JUDGEMENT) } }] }),
  };
  return listen(async (request, response) => {
    const { pathname } = new URL(request.url!, 'http://shop');
    const answer = routes[`${request.method} ${pathname}`]?.(await text(request));
    if (answer !== undefined) return response.end(typeof answer === 'string' ? answer : JSON.stringify(answer));
    const name = pathname.replace(/^\/(products)?$/, '/index').replace(/^[^.]*$/, '$&.html');
    const file = name.startsWith('/node_modules/') ? packageFile(name) : join(site(), name);
    if (!existsSync(file)) return response.writeHead(404).end();
    response.setHeader('content-type', TYPES[extname(file)]).end(readFileSync(file));
  });
}

const drawn = (width: number, height: number, shapes: string): Promise<Buffer> =>
  sharp(Buffer.from(`<svg xmlns="http://www.w3.org/2000/svg" width="${width}" height="${height}">${shapes}</svg>`))
    .flatten({ background: 'white' })
    .png()
    .toBuffer();

export async function pictures(): Promise<Record<string, Buffer>> {
  const logo = await drawn(48, 48, '<circle cx="24" cy="24" r="16" fill="none" stroke="brown" stroke-width="8"/>');
  const play = await drawn(
    48,
    48,
    '<rect width="48" height="48" fill="green"/><path d="M14 8v32l26-16z" fill="white"/>',
  );
  const frames = await Promise.all(
    [0, 0, 1, 2, 3, 4, 5, 6, 6].map((step) => drawn(160, 80, `<rect width="${10 + step * 20}" height="80"/>`)),
  );
  const opening = sharp(frames, { join: { animated: true } }).gif({ delay: frames.map(() => 50) });
  return {
    ...{ 'logo.png': logo, 'site/logo.png': logo, 'play.png': play, 'site/play.png': play },
    ...{ 'before.png': logo, 'after.png': logo, 'opening.gif': await opening.toBuffer() },
    ...Object.fromEntries(frames.map((frame, index) => [`frames/${index}.png`, frame])),
  };
}
