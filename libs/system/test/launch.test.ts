import { isRunning, removeFolder, scratchFolder } from '@paddock/testing';
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { allowedProgram, cleanEnvironment } from '../src/launch';
import { ProcessTree } from '../src/process-tree';

const folder = scratchFolder();
afterAll(() => removeFolder(folder));

it("passes on only the worker's variables that are named", () => {
  Object.assign(process.env, { PADDOCK_TOKEN: 'not-for-programs', WANTED: 'yes' });
  const env = cleanEnvironment(folder, ['WANTED', 'UNSET']);
  expect(env).toMatchObject({ HOME: join(folder, 'home'), WANTED: 'yes', PATH: process.env.PATH });
  expect(Object.keys(env).filter((name) => /PADDOCK|UNSET/.test(name))).toEqual([]);
});

describe('the allow-list', () => {
  const shared = { local: false, allow: ['cat', 'not-installed'], allowEnv: ['MODE'] };
  const outcome = (program: string, policy: object = shared, env = {}) => {
    try {
      return allowedProgram({ command: [program], env }, folder, { local: false, ...policy });
    } catch (error) {
      return (error as { code: string }).code;
    }
  };
  const cat = execFileSync('sh', ['-c', 'command -v cat'], { encoding: 'utf8' }).trim();
  writeFileSync(join(folder, 'cat'), '#!/bin/sh\n', { mode: 0o755 });

  it('allows anything locally and nothing on a shared worker, by default', () => {
    expect(outcome('./cat', { local: true })).toBe(join(folder, 'cat'));
    expect(outcome('no-such-program', { local: true })).toBe('launch_failed');
    expect(outcome('cat', {})).toBe('forbidden');
  });

  it('allows a listed program by name or path, and no namesake', () => {
    expect([outcome('cat'), outcome(cat), outcome('not-installed')]).toEqual([cat, cat, 'launch_failed']);
    for (const program of ['./cat', 'sh', 'no-such-program']) expect(outcome(program)).toBe('forbidden');
  });

  it('allows only harmless and listed variables', () => {
    expect(outcome('cat', shared, { LANG: 'C', MODE: 'x' })).toBe(cat);
    for (const name of ['LD_PRELOAD', 'PATH']) expect(outcome('cat', shared, { [name]: '.' })).toBe('forbidden');
  });
});

describe('a process tree', () => {
  async function start(tree: ProcessTree, script: string) {
    const { program, args, env } = tree.mark({
      program: '/bin/sh',
      args: ['-c', script],
      env: cleanEnvironment(folder),
    });
    const [pid] = await once(createInterface(spawn(program, args, { env }).stdout), 'line');
    return pid;
  }

  it('ends a daemon that left its session, parent and environment and ignores signals, and nothing else', async () => {
    const [tree, other] = [new ProcessTree(), new ProcessTree()];
    const daemon = await start(tree, `setsid env -i /bin/sh -c 'trap "" HUP TERM; echo $$; exec sleep 300' &`);
    const bystander = await start(other, 'echo $$; exec sleep 300');
    expect(isRunning(daemon)).toBe(true);
    await tree.end();
    expect([isRunning(daemon), isRunning(bystander)]).toEqual([false, true]);
    await other.end();
    expect(isRunning(bystander)).toBe(false);
  });
});
