// The dashboard of a real farm, in one of that farm's own browsers.
import { connect } from '@paddock/client';
import { startFarm } from '@paddock/testing/farm';
import { eventually } from '@paddock/testing/waiting';
import { once } from 'node:events';
import { readFileSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';

const subject = { platform: 'web', serve: 'subject', viewport: { width: 800, height: 600 } };
const screen = { role: 'img', name: "The target's screen" };
const patiently = { timeout: '30s' };

/** Another origin, which serves the subject, a trace, or a frame around the address in its query. */
const site = createServer((request, response) => {
  const [, framed] = request.url.split('?');
  response.setHeader('content-type', 'text/html');
  if (framed) response.end(`<iframe width=1200 height=700 src="${decodeURIComponent(framed)}"></iframe>`);
  else if (request.url === '/trace') response.end('{"name": "execute_tool save", "tool": "save", "callId": "call-1"}');
  else response.end(readFileSync(join(__dirname, 'subject/index.html')));
});

let farm, admin, agent, firstRun, proof;
const held = [];
const lease = async (holder, target, options) => {
  held.push(await holder.lease(target, { base: __dirname, ...options }));
  return held.at(-1);
};
const link = async (body = {}) => (await farm.api.call('POST /v1/links', { body })).url;
const browse = (url, viewport = { width: 1280, height: 800 }) => lease(admin, { platform: 'web', url, viewport });

async function dashboard(path, viewport) {
  const page = await browse(await link(), viewport);
  await page.expect({ role: 'navigation' }, patiently);
  await page.open(`/#${path}`);
  return page;
}

/** Where the viewer's page draws a point of the subject, worked out apart from the dashboard's own code. */
async function drawnAt(page, x, y) {
  const box = (await page.facts(screen)).output.value.box;
  const zoom = Math.min(box.width / 800, box.height / 600);
  const [left, top] = [box.x + (box.width - 800 * zoom) / 2, box.y + (box.height - 600 * zoom) / 2];
  return { point: { x: left + (x + 0.5) * zoom, y: top + (y + 0.5) * zoom } };
}

async function pass(page, ...steps) {
  for (const step of steps) await page.step({ ...patiently, ...step });
}

beforeAll(async () => {
  await once(site.listen(0, '127.0.0.1'), 'listening');
  site.url = `http://127.0.0.1:${site.address().port}`;
  farm = await startFarm({ slots: 3 });
  const { token } = await farm.api.call('POST /v1/tokens', { body: { name: 'agent', role: 'run' } });
  [admin, agent] = await Promise.all([connect(farm), connect({ url: farm.url, token })]);
  const seed = join(__dirname, 'subject/seed.yaml');
  const run = (name, COLOUR, more) => admin.run(seed, { name, env: { COLOUR }, ...more });
  firstRun = await run('First run', 'white', { retries: 1, evidence: 'full' });
  const [{ id }] = (await farm.api.call('GET /v1/baselines')).items;
  await farm.api.call('POST /v1/baselines/:id/approve', { params: { id } });
  await run('Second run', 'pink');
  proof = await admin.run(join(__dirname, 'subject/proof.yaml'), { env: { SITE: site.url } });
});
afterEach(() => Promise.all(held.splice(0).map((each) => each.release())));
afterAll(() => farm.stop().finally(() => site.close()));

test("the dashboard's own cases pass", async () => {
  const kept = await lease(agent, subject, { name: 'Keeping a note' });
  await kept.expect('Save');
  const wanting = { name: 'Waits', target: { platform: 'web', device: (await kept.info()).targets[0].device } };
  const submit = () => farm.api.call('POST /v1/jobs', { body: { cases: [{ ...wanting, steps: [{ expect: 'x' }] }] } });
  await submit();
  const env = { FARM: farm.url, JOB: firstRun.job, PROOF: proof.job, LEASE: kept.id, WAITING_JOB: (await submit()).id };
  const args = Object.entries(env).flatMap((pair) => ['--env', pair.join('=')]);
  const { stdout, stderr, status } = await farm.paddock(['run', '.', '--out', join(farm.folder, 'out'), ...args], {
    cwd: join(__dirname, 'cases'),
    env: { TOKEN: farm.token },
  });
  if (status !== 0) throw new Error(stdout + stderr);
  expect(stdout).toContain('11 passed');
}, 300_000);

test('a changed baseline is compared with a slider, and approved', async () => {
  await pass(
    await dashboard('/baselines'),
    { expect: { role: 'img', name: 'Before' } },
    { click: { role: 'slider' } },
    { press: 'Home' },
    { expect: { css: '.before' }, style: { 'clip-path': { regex: '100%' } } },
    { click: 'Approve' },
    { expect: 'Nothing to review' },
    { click: 'Approved' },
    { expect: 'Revision 2' },
  );
});

test('a takeover reaches the very pixel at every size of the view, and never resizes the target', async () => {
  const target = await lease(agent, subject);
  const page = await dashboard(`/leases/${target.id}`);
  await pass(page, { expect: 'agent has control.' }, { expect: screen });
  await page.click(await drawnAt(page, 5, 5));
  await pass(page, { click: 'Take control' }, { click: 'Confirm' }, { expect: 'You have taken over.' });
  await target.expect({ css: '#pointer' }, { visible: false });

  for (const [viewport, x, y] of [
    [{ width: 1280, height: 800 }, 799, 599],
    [{ width: 2200, height: 1500 }, 401, 333],
    [{ width: 390, height: 800 }, 0, 597],
  ]) {
    await page.viewport(viewport);
    await page.click(await drawnAt(page, x, y));
    await target.expect({ css: '#pointer' }, { text: `${x},${y}`, ...patiently });
  }
  await pass(page, { click: 'Hand back' }, { expect: 'agent has control.' });
  await page.release();
  expect((await target.eval('[innerWidth, innerHeight]')).output.value).toEqual([800, 600]);
  expect(await target.release()).toMatchObject({ verdict: 'unverified', code: 'human_input' });
});

test('what a person does in a lease of their own is recorded as a case that passes', async () => {
  const page = await dashboard('/');
  await pass(
    page,
    { click: 'New lease' },
    { fill: { label: 'Address' }, with: `${site.url}/subject` },
    { press: 'Enter' },
    { expect: 'You have control.' },
    { fill: { label: 'Step' }, with: 'viewport: { width: 800, height: 600 }' },
    { press: 'Enter' },
    { expect: '800 × 600' },
  );
  await page.click(await drawnAt(page, 120, 20));
  // The keys may be split over any number of steps, of which the last ends so.
  await pass(page, { type: '你好 $${HOME}' }, { expect: { role: 'listitem', contains: '}"' } });
  await page.click(await drawnAt(page, 20, 20));
  await pass(page, { expect: 'click { role: "button", name: "Save" }' }, { click: 'Pick an element' });
  await page.click(await drawnAt(page, 30, 70));
  await pass(
    page,
    { expect: { role: 'group', name: 'Locator' }, contains: 'Saved 你好' },
    { click: 'Expect it to be visible' },
    { expect: 'Observed' },
    { click: 'Export as a case' },
    { expect: { role: 'group', name: 'case.yaml' } },
  );
  const yaml = (await page.eval('document.querySelector("dialog pre").textContent')).output.value;
  expect(yaml).not.toContain('point');
  await pass(page, { press: 'Escape' }, { click: 'Release' }, { expect: 'This lease has ended.' });
  writeFileSync(join(farm.folder, 'recorded.yaml'), yaml);
  expect(await admin.run(join(farm.folder, 'recorded.yaml'))).toMatchObject({ verdict: 'passed' });
});

test('another site can frame a shared lease with its progress, but not the dashboard', async () => {
  const target = await lease(agent, subject, { name: 'Framed' });
  const framing = (url) => `${site.url}/frame?${encodeURIComponent(url)}`;
  const page = await browse(framing(await link({ lease: target.id })));
  await pass(page, { expect: screen }, { expect: 'agent has control.' }, { expect: 'Take control', visible: false });
  await target.steps([{ expect: { css: '#markup' }, text: 'plain', timeout: '100ms' }]);
  await target.panel({ note: '<b>A note</b>', done: true });
  await pass(
    page,
    { expect: { role: 'listitem', contains: 'plain' }, contains: '<img src=x' },
    { expect: '<b>A note</b>' },
    { expect: { role: 'status', contains: 'Conclusion' }, contains: 'Failed' },
  );
  await target.release();
  await pass(page, { expect: 'This lease has ended.' });
  const next = await lease(agent, subject, { name: 'Framed next' });
  await page.eval(`document.querySelector('iframe').src = '${await link({ lease: next.id, control: true })}'`);
  await pass(page, { expect: 'Framed next' }, { expect: 'Take control' }, { open: framing(farm.url) });
  await pass(page, { expect: { css: 'iframe' } }, { expect: { css: '#root' }, count: 0 });
  expect((await fetch(farm.url)).headers.get('content-security-policy')).toContain("frame-ancestors 'none'");
});

test('signing out revokes the session, and only the session of a watcher lasts for days', async () => {
  const page = await dashboard('/');
  const read = async (script) => (await page.eval(script)).output.value;
  const me = (token) =>
    read(`fetch('/v1/me', { headers: { authorization: 'Bearer ' + ${token} } }).then((r) => r.json())`);
  const hoursLeft = ({ expiresAt }) => Math.ceil((Date.parse(expiresAt) - Date.now()) / 3_600_000);
  expect(hoursLeft(await me("(window.first = localStorage['paddock.session'])"))).toBe(12);
  await pass(page, { click: 'Sign out' });
  await eventually(async () => (await me('window.first')).code === 'unauthorized');
  await farm.api.call('DELETE /v1/sessions');

  const wall = await farm.api.call('POST /v1/tokens', { body: { name: 'wall', role: 'watch' } });
  await pass(page, { fill: { label: 'Token' }, with: wall.token }, { press: 'Enter' }, { expect: 'wall · default' });
  await pass(page, { expect: { css: '.tile' } }, { expect: 'New lease', visible: false });
  expect(hoursLeft(await me("localStorage['paddock.session']"))).toBe(30 * 24);
});

test('evidence is never served as a page, and the pages allow only their own scripts', async () => {
  const { evidence } = firstRun.cases[1].attempts[0];
  const { sha256 } = evidence.find(({ name }) => name === 'page.html');
  const file = `${farm.url}/v1/files/${sha256}`;
  expect((await fetch(file)).status).toBe(401);
  expect(Object.fromEntries((await fetch(file, { headers: farm.api.headers })).headers)).toMatchObject({
    'content-type': 'application/octet-stream',
    'x-content-type-options': 'nosniff',
  });
  const page = await dashboard('/');
  await page.eval(
    `addEventListener('securitypolicyviolation', (event) => (document.title = event.effectiveDirective))`,
  );
  await page.eval(`document.body.insertAdjacentHTML('beforeend', '<img src=x onerror="window.ran = true">')`);
  await pass(page, { expect: { title: 'script-src-attr' } });
  expect((await page.eval('String(window.ran)')).output.value).toBe('undefined');
});
