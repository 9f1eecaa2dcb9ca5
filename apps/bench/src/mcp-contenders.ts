// MCP servers that drive a browser, each used as a model would: by the refs in its own snapshot.
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import type { TextContent } from '@modelcontextprotocol/sdk/types.js';
import { packageFile } from '@paddock/system';
import type { TestFarm } from '@paddock/testing/farm';
import assert from 'node:assert/strict';
import { readFile } from 'node:fs/promises';
import { dirname, join, resolve } from 'node:path';
import { peers } from './measure';

export interface Contender {
  name: string;
  definitionBytes: number;
  /** Opens a page, and gives its whole tree once it shows some text. */
  open(url: string, text: string): Promise<string>;
  /** Clicks, and gives all that a model has to read to see the result. */
  click(ref: string): Promise<string>;
  close(): Promise<void>;
}

const peerFile = (name: string, file: string): string => join(dirname(peers.resolve(`${name}/package.json`)), file);

async function connect(cwd: string, args: string[], env: Record<string, string> = {}) {
  const client = new Client({ name: 'bench', version: '1' });
  await client.connect(new StdioClientTransport({ command: process.execPath, args, cwd, env }));
  const call = async (name: string, input: Record<string, unknown> = {}): Promise<string> => {
    const { content, isError } = await client.callTool({ name, arguments: input });
    const text = (content as TextContent[]).map((part) => part.text).join('\n');
    assert.ok(!isError, text);
    return text;
  };
  return { client, call, definitionBytes: Buffer.byteLength(JSON.stringify((await client.listTools()).tools)) };
}

export async function paddock(farm: TestFarm): Promise<Contender> {
  const { client, call, definitionBytes } = await connect(
    farm.folder,
    [packageFile('dist/paddock.js'), 'mcp'],
    farm.env,
  );
  let lease: string | undefined;
  const release = async (): Promise<unknown> => lease && call('release', { lease });
  return {
    name: 'Paddock',
    definitionBytes,
    async open(url, contains) {
      await release();
      lease = /^active: (\S+)/.exec(await call('lease', { target: { platform: 'web', url } }))![1];
      return call('steps', { lease, steps: [{ expect: { contains }, timeout: '30s' }, { snapshot: { budget: 1e6 } }] });
    },
    click: (ref) => call('steps', { lease, steps: [{ click: { ref } }] }),
    close: () => release().then(() => client.close()),
  };
}

export async function agentBrowser(folder: string, browser: string): Promise<Contender> {
  const { client, call, definitionBytes } = await connect(
    folder,
    [peerFile('agent-browser', 'bin/agent-browser.js'), 'mcp'],
    {
      HOME: folder,
      AGENT_BROWSER_NO_VERSION_CHECK: '1',
      AGENT_BROWSER_EXECUTABLE_PATH: browser,
      AGENT_BROWSER_ARGS: '--no-sandbox',
      AGENT_BROWSER_IDLE_TIMEOUT_MS: '120000',
    },
  );
  // By default it leaves out all that is not a control, and so most results.
  const snapshot = (delta: boolean): Promise<string> => call('agent_browser_snapshot', { interactive: false, delta });
  return {
    name: 'agent-browser',
    definitionBytes,
    async open(url, text) {
      await call('agent_browser_open', { url });
      await call('agent_browser_wait_for_text', { text });
      return snapshot(false);
    },
    click: async (ref) => (await call('agent_browser_click', { selector: `@${ref}` })) + (await snapshot(true)),
    close: () => call('agent_browser_close').then(() => client.close()),
  };
}

/** At its fastest: by default it waits half a second after each click. */
export async function playwrightMcp(folder: string, browser: string): Promise<Contender> {
  const options = ['--headless', '--isolated', '--no-sandbox', '--timeout-settle', '0', '--executable-path', browser];
  const { client, call, definitionBytes } = await connect(folder, [peerFile('@playwright/mcp', 'cli.js'), ...options], {
    HOME: folder,
  });
  const withLinked = async (text: string): Promise<string> => {
    const linked = /\[Snapshot]\((.*)\)/.exec(text)?.[1];
    // Where the answer lists the changes itself, a model need not read the file.
    return linked && !text.includes('Snapshot changes')
      ? text + (await readFile(resolve(folder, linked), 'utf8'))
      : text;
  };
  return {
    name: 'Playwright MCP',
    definitionBytes,
    async open(url, text) {
      await call('browser_navigate', { url });
      await call('browser_wait_for', { text });
      return withLinked(await call('browser_snapshot'));
    },
    click: async (target) => withLinked(await call('browser_click', { target })),
    close: () => call('browser_close').then(() => client.close()),
  };
}
