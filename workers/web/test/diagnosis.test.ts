import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { briefly, colourOf, last, useWeb, valueOf } from './support';

const web = useWeb();
const SESSION = 'session-4f1c9a77e2';
const BEARER = 'bearer-90b3d1aa57';
const PASSWORD = 'pa$$ word/é';

web.route((_request, response) => {
  response.writeHead(200, { 'set-cookie': `sid=${SESSION}; HttpOnly`, 'content-type': 'text/plain' }).end('Signed in');
}, '/login');
web.route(async (request, response) => {
  const { method, headers } = request;
  const answer = {
    method,
    signedIn: headers.cookie === `sid=${SESSION}`,
    cookie: headers.cookie,
    body: await text(request),
  };
  response.writeHead(200, { 'content-type': 'application/json' }).end(JSON.stringify(answer));
}, '/echo');

const textOf = async (page, step) => (await page.pass(step)).output.text;

test('the console and exceptions are listed, errors first', async () => {
  const page = await web.open(`<script>console.log('ready', 1, { a: [] }); console.warn('low')</script>
    <button onclick="null.x">Break</button>`);
  await page.pass({ expect: { consoleErrors: 0 } }, { click: 'Break' }, { expect: { consoleErrors: 1 } });
  expect(await textOf(page, { logs: null })).toMatch(
    /^error: Uncaught TypeError[^]*info: ready 1 {"?a.*\nwarning: low$/,
  );
  expect((await last(page, { expect: { consoleErrors: 0 }, ...briefly })).hint).toMatch(
    /^The first error is "Uncaught TypeError[^\n]*$/,
  );
  expect(await last(page, { eval: 'missing()' })).toMatchObject({ code: 'script_error' });
});

test('requests are listed with timing and bounded bodies', async () => {
  const page = await web.open('<p>App</p>');
  await page.pass({ eval: `fetch('/echo', { method: 'POST', body: 'x'.repeat(9000) }).then((r) => r.text())` });
  await page.pass({ eval: `fetch('/missing').then((r) => r.status)` });
  const [echo] = (await page.pass({ network: { contains: '/echo', bodies: true } })).output.value;
  expect(echo).toMatchObject({ method: 'POST', status: 200, ms: expect.any(Number) });
  expect(echo.received).toMatch(/^{"method":"POST"/);
  expect([echo.sent.length, echo.received.length].every((length) => length > 1_900 && length < 2_100)).toBe(true);
  expect(await textOf(page, { network: { failed: true, contains: 'missing' } })).toMatch(/^404 GET \S+\/missing/);
});

test("a request carries the page's cookies, and leaves the page alone", async () => {
  const page = await web.open('<p>App</p>');
  await page.pass({ request: '/login' });
  const { value } = (await page.pass({ request: '/echo', json: { a: 1 } })).output;
  expect(JSON.parse(value.body)).toEqual({ method: 'POST', signedIn: true, cookie: 'sid=[redacted]', body: '{"a":1}' });
  expect(await textOf(page, { tab: 'list' })).not.toContain('\n');
  const broken = web.route((request) => request.socket.destroy());
  expect((await last(page, { request: broken })).code).toBe('unreachable');
});

test('a mock answers in place of the server, as often as it says', async () => {
  const page = await web.open('<p>App</p>');
  const get = (path) =>
    valueOf(page, `fetch('${path}').then(async (r) => r.status + ' ' + await r.text(), () => 'down')`);
  await page.pass({ mock: '/api/*/list', json: [1], status: 201, times: 1 }, { mock: '/echo', abort: true });
  expect(await get('/api/v1/list?page=2')).toBe('201 [1]');
  expect(await get('/api/v1/list')).toMatch(/^404/);
  expect(await get('/echo')).toBe('down');
});

test('performance figures are those of the page', async () => {
  const page = await web.open('<p>One</p><p>Two</p>');
  const { value } = (await page.pass({ performance: null })).output;
  expect(value.elements).toBe(5);
  expect(value.loadMs).toBeGreaterThanOrEqual(value.firstByteMs);
});

describe('evidence', () => {
  const APP = `<input aria-label=Password><button onclick="send(previousSibling.value)">Send</button><script>
    async function send(password) {
      await fetch('/login');
      const echo = await fetch('/echo?' + new URLSearchParams({ password }), { headers: { authorization: 'Bearer ${BEARER}' } });
      console.log(await echo.text(), password, btoa(encodeURIComponent('x')), '${BEARER}');
      await fetch('/missing');
      document.body.append('Sent');
    }</script>`;
  const STEPS = [{ fill: 'Password', with: '${PASSWORD}' }, { click: 'Send' }, { expect: { contains: 'Sent' } }];
  const kindsOf = ({ kept }) => kept.map(({ kind }) => kind).sort();

  test('of a pass is the console and failed requests', async () => {
    const page = await web.open(APP, {}, { env: { PASSWORD } });
    await page.pass(...STEPS);
    await page.runner.keepEvidence(false);
    expect(kindsOf(page)).toEqual(['console', 'failed-requests']);
    expect(page.kept[1].data).toMatch(/^404 GET \S+\/missing/);
  });

  test('in full has a frame a step and the network, and no secret, cookie or token', async () => {
    const page = await web.open(APP, {}, { secrets: { PASSWORD }, context: { fullEvidence: true } });
    const results = await page.run([...STEPS, { network: { bodies: true } }, { expect: 'Never', ...briefly }]);
    await page.runner.keepEvidence(true);
    expect(kindsOf(page).join(' ')).toBe(
      `console failed-requests ${'frame '.repeat(5)}network screenshot snapshot tree`,
    );
    const all = JSON.stringify([results, page.kept.filter(({ data }) => typeof data === 'string')]);
    expect(all).toContain('[PASSWORD]');
    for (const hidden of [SESSION, BEARER, 'word/é', 'word%2F', 'authorization\\"', 'set-cookie'])
      expect(all.toLowerCase()).not.toContain(hidden.toLowerCase());
  });

  test("the first step's frame shows the first page, and not the blank tab", async () => {
    const page = await web.open('<body style="background: red">Here', {}, { context: { fullEvidence: true } });
    await page.pass({ expect: 'Here' });
    expect(await colourOf(page.kept[0].data)).toBe('255, 0, 0');
  });

  test("a step's frame shows what that step did", async () => {
    const colours = ['255, 0, 0', '0, 0, 255', '0, 255, 0', '0, 0, 0'];
    const html = `<button onclick="document.body.style.background = 'rgb(' + colours.shift() + ')'">Next</button>
      <script>colours = ${JSON.stringify(colours)}</script>`;
    const page = await web.open(html, {}, { context: { fullEvidence: true } });
    await page.pass(...colours.map(() => ({ click: 'Next' })));
    expect(await Promise.all(page.kept.map(({ data }) => colourOf(data)))).toEqual(colours);
  });
});

describe('a signed-in state', () => {
  const base = web.folder;
  const look = `fetch('/echo').then(async (r) => [(await r.json()).signedIn, localStorage.getItem('user')])`;
  const signIn = { eval: `localStorage.user = 'Åda'; fetch('/login').then((r) => r.text())` };

  test('is saved, and loaded before the first page', async () => {
    const first = await web.open('<p>App</p>');
    await first.pass(signIn, { saveState: null });
    writeFileSync(join(base, 'state.json'), `\ufeff${first.kept[0].data}`.replaceAll('\n', '\r\n'));
    await first.close();
    const next = await web.open(
      '<body><script>document.write(localStorage.user)</script>',
      { state: 'state.json' },
      { base },
    );
    await next.pass({ expect: 'Åda' });
    expect(await valueOf(next, look)).toEqual([true, 'Åda']);
  });

  test('that is no such file is refused without being quoted', async () => {
    writeFileSync(join(base, 'bad.json'), `sid=${SESSION}`);
    await expect(web.open('', { state: 'bad.json' }, { base })).rejects.toMatchObject({
      code: 'invalid',
      message: 'bad.json is not a saved state: it is not JSON',
    });
  });

  test('is shared by name within a project, while anyone holds it', async () => {
    const join = (device, project) => web.open('<p>App</p>', { share: 'team' }, { device, context: { project } });
    const [first, second, stranger] = [await join('web-1', 'a'), await join('web-2', 'a'), await join('web-3', 'b')];
    await first.pass(signIn, { tab: 'new' });
    expect(await valueOf(stranger, look)).toEqual([false, null]);
    expect(await textOf(second, { tab: 'list' })).not.toContain('\n');
    await first.close();
    expect(await valueOf(second, look)).toEqual([true, 'Åda']);
    await second.close();
    expect(await valueOf(await join('web-1', 'a'), look)).toEqual([false, null]);
  });
});
