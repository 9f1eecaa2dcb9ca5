// Servers that lend browsers. Each has a single slot, and queues whoever else asks.
import { findProgram, packageFile, spawnOwned } from '@paddock/system';
import { startFarm } from '@paddock/testing/farm';
import { eventually } from '@paddock/testing/waiting';
import getPort from 'get-port';
import assert from 'node:assert/strict';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { chromium } from 'playwright-core';
import { peers } from '../measure';

export interface Lender {
  name: string;
  /** Gets the only browser, with a page loaded, and gives the function that gives it back. */
  borrow(url: string): Promise<() => Promise<unknown>>;
  stop(): Promise<unknown>;
}

export async function paddock(): Promise<Lender> {
  const farm = await startFarm({ slots: 1 });
  return {
    name: 'Paddock',
    async borrow(url) {
      const body = { target: { platform: 'web' as const, url } };
      const { id, state } = await farm.api.call('POST /v1/leases', { body, query: { wait: '60s' } });
      assert.equal(state, 'active');
      return () => farm.api.call('DELETE /v1/leases/:id', { params: { id } });
    },
    stop: () => farm.stop(),
  };
}

export async function runServer(executablePath: string): Promise<Lender> {
  const options = ['--unsafe', '--max-clients', '1', '--host', '127.0.0.1', '--path', `/${randomUUID()}`];
  const cli = packageFile('node_modules/playwright-core/cli.js');
  const server = await spawnOwned(process.execPath, [cli, 'run-server', ...options]);
  const endpoint = /ws:\S+/.exec(String(await once(server.child.stdout!, 'data')))![0];
  const headers = { 'x-playwright-launch-options': JSON.stringify({ executablePath }) };
  return {
    name: 'Playwright run-server',
    async borrow(url) {
      const browser = await chromium.connect(endpoint, { headers });
      await (await browser.newPage()).goto(url);
      return () => browser.close();
    },
    stop: () => server.stop(),
  };
}

/** A hub and one node. */
export async function seleniumGrid(binary: string): Promise<Lender> {
  const java = findProgram(['java']);
  assert.ok(java, 'Selenium Grid needs Java');
  const { path: jar } = peers('selenium-server') as { path: string };
  const start = (port: number, ...args: string[]): ReturnType<typeof spawnOwned> =>
    spawnOwned(java, ['-jar', jar, '-host', '127.0.0.1', '-port', String(port), ...args], { stdio: 'ignore' });
  const port = await getPort();
  const hubUrl = `http://127.0.0.1:${port}`;
  const command = async (method: string, path: string, body?: object): Promise<Record<string, unknown>> => {
    const answer = await fetch(`${hubUrl}/wd/hub${path}`, { method, body: body && JSON.stringify(body) });
    const text = await answer.text();
    assert.ok(answer.ok, text);
    return JSON.parse(text).value;
  };
  const hub = await start(port, '-role', 'hub');
  await eventually(() => command('GET', '/status'));
  const slot = ['-maxSession', '1', '-capabilities', 'browserName=chrome,maxInstances=1'];
  const node = await start(await getPort(), '-role', 'node', '-hub', hubUrl, ...slot);
  await eventually(async () => (await command('GET', '/status')).ready);
  // Over a pipe the browser ends with its driver. Otherwise a wrapper script leaves it running, and the node stalls.
  const args = ['--headless', '--no-sandbox', '--disable-background-networking', '--remote-debugging-pipe'];
  const chrome = { binary, args };
  const wanted = { browserName: 'chrome', 'goog:chromeOptions': chrome };
  return {
    name: 'Selenium Grid 3',
    async borrow(url) {
      const { sessionId } = await command('POST', '/session', { capabilities: { alwaysMatch: wanted } });
      await command('POST', `/session/${sessionId}/url`, { url });
      return () => command('DELETE', `/session/${sessionId}`);
    },
    stop: () => Promise.all([node.stop(), hub.stop()]),
  };
}
