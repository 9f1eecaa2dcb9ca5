// Through a real farm, since it is the worker that decides whether a tab is drawn.
import { connect } from '@paddock/client';
import { listen } from '@paddock/testing/server';
import { startFarm } from '@paddock/testing/farm';

/** Its script has nothing to do, and so it would be fast if it were not drawn. */
const SLOW_TO_DRAW = `<!doctype html><style>
  div { position: absolute; inset: 0; background: conic-gradient(#f008, #00f8); animation: shrink 1s infinite }
  @keyframes shrink { to { inset: 40px } }</style>${'<div></div>'.repeat(80)}`;
const CHECK = { frameRate: { min: 30, for: '1s' }, timeout: '60s' };

let farm, client, server;
beforeAll(async () => {
  server = await listen((_request, response) => response.setHeader('content-type', 'text/html').end(SLOW_TO_DRAW));
  farm = await startFarm({ slots: 1 });
  client = await connect(farm);
});
afterAll(() => Promise.all([farm.stop(), server.close()]));

const target = () => ({ platform: 'web', url: server.url });

test('a page that is slow only to draw fails in a case that nobody watches', async () => {
  const { cases } = await client.run({ name: 'Smooth', target: target(), steps: [CHECK] });
  expect(cases[0]).toMatchObject({ verdict: 'failed', code: 'mismatch' });
});

test('and in a lease', async () => {
  const params = await farm.api.call('POST /v1/leases', { body: { target: target() }, query: { wait: '60s' } });
  const { results } = await farm.api.call('POST /v1/leases/:id/steps', { params, body: { steps: [CHECK] } });
  expect(results).toMatchObject([{ status: 'failed', code: 'mismatch' }]);
});
