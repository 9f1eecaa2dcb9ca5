import { textOf } from '@paddock/client';
import { counterCase, SharedFarm, simulatedTarget } from '@paddock/simulation';
import { findProgram, packageFile, sha256 } from '@paddock/system';
import { eventually, listen, runPaddock } from '@paddock/testing';
import { execFileSync } from 'node:child_process';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import pg from 'pg';
import { Webhook } from 'standardwebhooks';

/** Takes traces and webhooks, and answers with `statuses` until they run out. */
async function receiver() {
  const got = { requests: [], statuses: [] };
  const { port, close } = await listen(async (request, response) => {
    got.requests.push({ headers: request.headers, body: await text(request) });
    response.writeHead(got.statuses.shift() ?? 200).end('{}');
  });
  return Object.assign(got, { address: `127.0.0.1:${port}`, close });
}

let farm, collector, hook, unlisted;
beforeAll(async () => {
  [collector, hook, unlisted] = await Promise.all([receiver(), receiver(), receiver()]);
  farm = await SharedFarm.start({
    env: {
      OTEL_EXPORTER_OTLP_ENDPOINT: `http://${collector.address}`,
      OTEL_EXPORTER_OTLP_PROTOCOL: 'http/json',
      OTEL_BSP_SCHEDULE_DELAY: '50',
      PADDOCK_WEBHOOK_ALLOW: hook.address,
    },
  });
  await farm.addWorker({ name: 'good', slots: 1 });
});
afterAll(async () => {
  await farm?.stop();
  for (const each of [collector, hook, unlisted]) each.close();
});

const paddock = async (...args) => {
  const { status, stdout, stderr } = await runPaddock(args, {
    env: { PADDOCK_URL: farm.url, PADDOCK_TOKEN: farm.token },
  });
  expect([status, stderr]).toEqual([0, '']);
  return stdout;
};
async function project(name) {
  const { id } = await farm.api.call('POST /v1/projects', { body: { name, pools: ['default'] } });
  return { id, api: await farm.as({ project: name, role: 'administer' }) };
}

test("one trace runs from the caller's request through the queue to each step", async () => {
  const traceId = 'ab'.repeat(16);
  const headers = { traceparent: `00-${traceId}-${'cd'.repeat(8)}-01` };
  await farm.ended(
    (await farm.api.call('POST /v1/jobs', { body: { cases: [counterCase('traced', { brokenOn: '' })] }, headers })).id,
  );
  const spans = await eventually(() => {
    const all = collector.requests
      .flatMap(({ body }) => JSON.parse(body).resourceSpans.flatMap(({ scopeSpans }) => scopeSpans))
      .flatMap(({ spans }) => spans.filter((span) => span.traceId === traceId));
    return all.length === 5 && all;
  });
  const parentOf = ({ parentSpanId }) => spans.find(({ spanId }) => spanId === parentSpanId)?.name;
  expect(spans.map((span) => [span.name.split(' ')[0], parentOf(span), span.status.message]).sort()).toEqual([
    ['POST', undefined, undefined],
    ['case', 'POST /v1/jobs', 'mismatch'],
    ['click', 'case', undefined],
    ['expect', 'case', 'mismatch'],
    ['queue', 'case', undefined],
  ]);
});

test('metrics give the queue, pass promtool, and are all that the alerts and the dashboard ask for', async () => {
  const blocker = await farm.lease({ target: simulatedTarget() });
  const id = await farm.submit({ cases: Array(3).fill(counterCase('queued')) });
  const metrics = await textOf((await farm.api.raw('GET /metrics')).body);
  await farm.release(blocker);
  await farm.ended(id);
  expect(metrics).toContain('paddock_queue_depth{platform="web",pool=""} 3');
  expect(metrics).toContain('paddock_devices{platform="web",pool="default",state="leased"} 1');
  const promtool = (args, input) =>
    execFileSync(findProgram(['promtool'], [packageFile('.cache/programs')]), args, { input, stdio: 'pipe' });
  promtool(['check', 'metrics'], `${metrics.match(/^(# \w+ )?paddock_.*/gm).join('\n')}\n`);
  const [alerts, dashboard] = ['alerts.yaml', 'grafana.json'].map((name) => packageFile('infra/monitoring', name));
  promtool(['check', 'rules', alerts]);
  const queries = JSON.parse(readFileSync(dashboard, 'utf8')).panels.flatMap(({ targets }) => targets);
  const rules = queries.map(({ expr }, index) => ({ record: `panel${index}`, expr }));
  writeFileSync(join(farm.folder, 'panels.yaml'), JSON.stringify({ groups: [{ name: 'panels', rules }] }));
  promtool(['check', 'rules', join(farm.folder, 'panels.yaml')]);
  for (const name of [alerts, dashboard].flatMap((file) => readFileSync(file, 'utf8').match(/paddock_\w+/g)))
    expect(metrics).toContain(name);
});

test('history tells newly failing, fixed, flaky and slow cases apart, by branch', async () => {
  const run = (broken, branch) =>
    farm.run({
      branch,
      cases: ['h breaks', 'h mends', 'h never', 'h slow'].map((name) =>
        counterCase(name, { brokenOn: broken.includes(name) ? '' : undefined, clickMs: name === 'h slow' ? 1_000 : 0 }),
      ),
    });
  await run(['h mends', 'h never'], 'main');
  await run(['h breaks', 'h never'], 'main');
  await run(['h slow'], 'other');
  const view = async (view) =>
    (await farm.api.call('GET /v1/history', { query: { view, branch: 'main', search: 'h ' } })).items;
  expect(await view('failing')).toMatchObject([{ name: 'h breaks', outcomes: ['passed', 'failed'] }]);
  expect(await view('fixed')).toMatchObject([{ name: 'h mends' }]);
  expect((await view('slowest'))[0].name).toBe('h slow');
  expect(await view('flakiest')).toEqual([]);
  expect(await paddock('history', 'failing')).toMatch(/^\.F +[\d.]+ s +h breaks +main/m);
});

test('a device that fails what others pass is quarantined, and those cases are the flakiest', async () => {
  const worker = await farm.addWorker({ name: 'faulty' });
  const faulty = async () => (await farm.devices()).find(({ worker }) => worker === 'faulty');
  await eventually(async () => {
    const job = await farm.run({ cases: Array(2).fill(counterCase('unlucky', { brokenOn: 'faulty' })), retries: 1 });
    return job.verdict === 'passed' && (await faulty()).state === 'quarantined';
  });
  expect((await faulty()).reason).toContain('another device then passed');
  expect((await farm.api.call('GET /v1/history', { query: { view: 'flakiest' } })).items).toMatchObject([
    { name: 'unlucky' },
  ]);
  await worker.stop();
});

test('a webhook is signed, is tried until it is taken, and reaches no closed address', async () => {
  const { api } = await project('hooked');
  const { secret } = await api.call('POST /v1/webhooks', { body: { url: `http://${hook.address}/a?b` } });
  await api.call('POST /v1/webhooks', { body: { url: `http://${unlisted.address}/` } });
  hook.statuses.push(500);
  const job = await farm.run({ cases: [counterCase('hooked')], commit: 'abc123' }, api);
  const stateOf = async ({ address }) =>
    (await api.call('GET /v1/webhooks')).items.find(({ url }) => url.includes(address));
  await eventually(async () => (await stateOf(hook)).pending === 0);
  expect(hook.requests).toHaveLength(2);
  expect(hook.requests[0].headers['webhook-id']).toBe(hook.requests[1].headers['webhook-id']);
  expect(new Webhook(secret).verify(hook.requests[1].body, hook.requests[1].headers)).toMatchObject({
    type: 'job.ended',
    data: { id: job.id, verdict: 'passed', commit: 'abc123' },
  });
  expect((await stateOf(unlisted)).lastError).toContain('PADDOCK_WEBHOOK_ALLOW');
  expect(unlisted.requests).toEqual([]);
});

test('retention removes old jobs and their files, but nothing that a kept job or a baseline needs', async () => {
  const { id, api } = await project('tidy');
  const put = async (body) => (
    await api.call('PUT /v1/files/:sha256', { params: { sha256: sha256(body) }, body }),
    sha256(body)
  );
  const [page, approved, unused] = await Promise.all(['page', 'approved', 'unused'].map(put));
  const folder = await put(JSON.stringify({ 'index.html': page }));
  const cases = [{ ...counterCase('kept', { evidenceBytes: 100 }), files: { app: { sha256: folder, folder: true } } }];
  const old = await farm.run({ cases }, api);
  await farm.query(`INSERT INTO "Baseline" (id, "projectId", key, "case", name, platform, viewport, sha256, revision)
    VALUES ('b', '${id}', 'k', 'c', 'n', 'web', '1x1', '${approved}', 1);
    UPDATE "File" SET "usedAt" = now() - interval '40 days' WHERE "projectId" = '${id}';
    UPDATE "Job" SET "createdAt" = now() - interval '40 days', "endedAt" = now() - interval '40 days' WHERE id = '${old.id}'`);
  const kept = await farm.run({ cases }, api);
  await farm.query(`UPDATE "Worker" SET "seenAt" = now() - interval '8 days' WHERE name = 'faulty'`);

  await paddock('projects', 'set', 'tidy', '--retention', '30d');
  const isStored = (hash) => existsSync(join(farm.folder, 'files', id, hash.slice(0, 2), hash));
  const evidenceOf = ({ cases }) => cases[0].attempts[0].evidence;
  const oldDump = evidenceOf(old).find(({ kind }) => kind === 'dump').sha256;
  await eventually(() => !isStored(unused) && !isStored(oldDump));
  expect((await api.call('GET /v1/jobs')).items.map((job) => job.id)).toEqual([kept.id]);
  const needed = [page, folder, approved, ...evidenceOf(kept).map(({ sha256 }) => sha256)];
  expect((await farm.devices()).map(({ worker }) => worker)).toEqual(['good']);
  expect(needed.filter((hash) => !isStored(hash))).toEqual([]);
  expect(await api.call('POST /v1/files/missing', { body: { hashes: [...needed, unused] } })).toEqual({
    hashes: [unused],
  });
});

test('a project that is over its storage quota takes no new work, and keeps its reports', async () => {
  const { api } = await project('full');
  const job = await farm.run({ cases: [counterCase('bulky', { evidenceBytes: 2 * 2 ** 20 })] }, api);
  await paddock('projects', 'set', 'full', '--storage-mb', '1');
  await expect(farm.submit({ cases: [counterCase('more')] }, api)).rejects.toMatchObject({
    status: 507,
    code: 'storage_full',
  });
  expect((await textOf((await api.raw('GET /v1/jobs/:id/report.zip', { params: job })).body)).length).toBeGreaterThan(
    2 ** 20,
  );
  await paddock('projects', 'set', 'full', '--no-storage-mb');
  expect((await farm.run({ cases: [counterCase('more')] }, api)).verdict).toBe('passed');
});

test('the migrations build the schema that Prisma describes', async () => {
  await farm.query('CREATE DATABASE described');
  const described = new pg.Client(farm.postgres.url.replace(/\w+$/, 'described'));
  await described.connect();
  await described.query(execFileSync(process.execPath, [packageFile('scripts/schema-sql.js')], { encoding: 'utf8' }));
  const catalog = `
    SELECT concat_ws(' ', table_name, column_name, udt_name, is_nullable, column_default) AS line
    FROM information_schema.columns WHERE table_schema = 'public' AND table_name <> 'Migration'
    UNION SELECT indexdef FROM pg_indexes WHERE schemaname = 'public' AND tablename <> 'Migration'
    UNION SELECT conname || pg_get_constraintdef(oid) FROM pg_constraint WHERE contype = 'f' ORDER BY 1`;
  const { rows } = await described.query(catalog).finally(() => described.end());
  expect(await farm.query(catalog)).toEqual(rows);
});

test('the secrets key is rotated under a job that waits, whose secret still opens', async () => {
  const [coordinator] = farm.coordinators;
  const restartWith = async (keys) => {
    coordinator.env.PADDOCK_SECRET_KEY = keys;
    await coordinator.stop();
    await coordinator.start();
  };
  const drain = async (draining) => {
    const params = (await farm.api.call('GET /v1/workers')).items.find(({ name }) => name === 'good');
    await farm.api.call('PATCH /v1/workers/:id', { params, body: { draining } });
  };
  await drain(true);
  const steps = [
    { fill: { label: 'Note' }, with: '${PIN}' },
    { expect: { label: 'Note' }, value: { regex: '^\\d{6}$' } },
  ];
  const id = await farm.submit({
    cases: [{ name: 'sealed', target: simulatedTarget(), steps }],
    secrets: { PIN: '904417' },
  });
  await restartWith(`a-new-key-of-some-length,${coordinator.env.PADDOCK_SECRET_KEY}`);
  expect(await paddock('admin', 'reseal')).toMatch(/Resealed [1-9]/);
  await restartWith('a-new-key-of-some-length');
  await drain(false);
  expect((await farm.ended(id)).verdict).toBe('passed');
});
