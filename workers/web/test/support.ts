import { openTarget, removeFolder, scratchFolder, startDriver } from '@paddock/testing';
import { driver } from '../src';
import { listen } from '../src/network/serve';

/** The tests of steps run on Chromium, unless this names the other browser. */
export const browser = process.env.TEST_BROWSER;
export const briefly = { timeout: '300ms' };

/** A server of pages given as text, and a driver, for the tests of one file. */
export function useWeb(options = {}, defaults = {}) {
  const routes = new Map();
  const opened = [];
  const web = {
    provider: undefined,
    origin: '',
    /** The same server as another site, so that its frames get a process of their own. */
    otherOrigin: '',
    port: 0,
    folder: scratchFolder(),
    /** Serves HTML, or lets a function answer, and returns the path. */
    route(answer, path = `/${routes.size}`) {
      routes.set(path, answer);
      return path;
    },
    async openTarget(target, harnessOptions = {}) {
      const harness = await openTarget(
        web.provider,
        { platform: 'web', browser, ...defaults, ...target },
        harnessOptions,
      );
      opened.push(harness);
      return harness;
    },
    open: (html, target = {}, harnessOptions = {}) =>
      web.openTarget({ url: web.origin + web.route(html), ...target }, harnessOptions),
  };
  let server;
  beforeAll(async () => {
    server = await listen((request, response) => {
      const answer = routes.get(request.url.split('?')[0]);
      if (typeof answer === 'function') return answer(request, response);
      response.writeHead(answer === undefined ? 404 : 200, { 'content-type': 'text/html; charset=utf-8' });
      response.end(`<!doctype html>${answer ?? 'Nothing here'}`);
    });
    const { port } = server;
    Object.assign(web, { port, origin: `http://127.0.0.1:${port}`, otherOrigin: `http://localhost:${port}` });
    web.provider = await startDriver(driver, { slots: 3, ...options });
  });
  afterEach(() => Promise.all(opened.splice(0).map((harness) => harness.close())));
  afterAll(async () => {
    await web.provider.stop();
    await server.close();
    removeFolder(web.folder);
  });
  return web;
}

/** The last result of some steps. */
export const last = async (harness, ...steps) => (await harness.run(steps)).at(-1);

export const valueOf = async (harness, expression) => (await harness.pass({ eval: expression })).output.value;

/** The primary colours that make up most of a picture, as in "255, 0, 0". */
export async function colourOf(image) {
  const { default: sharp } = await import('sharp');
  const { channels } = await sharp(image).stats();
  return channels
    .slice(0, 3)
    .map(({ mean }) => (mean > 128 ? 255 : 0))
    .join(', ');
}

export const REFERENCE_APP = `
  <p id=count>Count: 0</p>
  <button onclick="count.textContent = 'Count: ' + (localStorage.count = +(localStorage.count ?? 0) + 1)">Add</button>
  <input aria-label=Name oninput="echo.textContent = 'Hello, ' + value"><p id=echo></p>
  <label><input type=checkbox> Agree</label>
  <button disabled>Locked</button><button>Twin</button><button>Twin</button>
  <p id=fleeting>Fleeting</p><button onclick="setTimeout(() => fleeting.remove(), 50)">Remove</button>
  <script>count.textContent = 'Count: ' + (localStorage.count ?? 0)</script>`;
