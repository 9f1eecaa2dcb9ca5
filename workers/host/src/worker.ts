import { InvalidInput, WORKER_PROTOCOL, type Platform } from '@paddock/contracts';
import { ApiError, Backoff, nodeApi } from '@paddock/client';
import { proofPolicyOf, type ProofPolicy } from '@paddock/proof';
import { packageVersion } from '@paddock/system';
import { randomBytes } from 'node:crypto';
import { existsSync } from 'node:fs';
import { mkdir, readFile, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import lockfile from 'proper-lockfile';
import { defaultSlots } from './default-slots';
import { Devices } from './devices';
import type { DriverEntry } from './drivers';
import { InputCache } from './input-cache';
import { Membership, type Credentials } from './membership';

export interface WorkerOptions {
  url: string;
  joinToken: string;
  name: string;
  /** Holds the worker's identity, its cache of inputs and its drivers' state. */
  folder: string;
  slots?: number;
  /** The worker is the user's own machine, not a shared host. */
  local: boolean;
  /** Whoever starts it sees to it that no other uses its folder. */
  supervised?: boolean;
  runCode: boolean;
  /** Its devices may serve cases with external or sensitive effects. */
  isolated?: boolean;
  pool?: string;
  labels?: Record<string, string>;
  platforms?: Platform[];
  /** One section for each driver. */
  settings?: Record<string, unknown>;
  /** In place of the built-in ones. */
  drivers?: Record<string, DriverEntry>;
  log(line: string): void;
}

export interface Worker {
  /** Takes no more work, and resolves once what it holds has ended. */
  drain(): Promise<void>;
  /** Ends what it holds, which then runs elsewhere, and leaves the farm. */
  stop(): Promise<void>;
}

const STALE_LOCK_MS = 5_000;

async function identityIn(folder: string): Promise<string> {
  const file = join(folder, 'identity');
  if (!existsSync(file)) await writeFile(file, randomBytes(32).toString('hex'), { mode: 0o600, flush: true });
  return readFile(file, 'utf8');
}

/** Two workers with one identity would take each other's leases. A local farm's supervisor has a lock of its own. */
async function lockFolder({ folder, supervised, name }: WorkerOptions): Promise<() => Promise<void>> {
  if (supervised) return async () => {};
  const retries = { retries: 14, factor: 1, minTimeout: 500 };
  return lockfile.lock(folder, { stale: STALE_LOCK_MS, retries, onCompromised() {} }).catch(() => {
    throw new InvalidInput(`A worker named "${name}" already runs here. Give this one another --name`);
  });
}

/** Resolves once the worker's devices are in the farm. It stays there, joining again whenever it has to. */
export async function startWorker(options: WorkerOptions): Promise<Worker> {
  const { url, name, folder, log } = options;
  await mkdir(folder, { recursive: true, mode: 0o700 });
  const unlock = await lockFolder(options);
  const body = {
    identity: await identityIn(folder),
    name,
    protocol: WORKER_PROTOCOL,
    version: packageVersion(),
    runsCode: options.runCode,
  };
  const stopping = new AbortController();

  async function joinFarm(patienceMs?: number): Promise<Credentials> {
    const backoff = new Backoff(stopping.signal, patienceMs);
    for (;;) {
      try {
        return await nodeApi({ url, token: options.joinToken }).call('POST /v1/worker/join', {
          body,
          signal: stopping.signal,
        });
      } catch (error) {
        await backoff.after(error);
      }
    }
  }

  let devices: Devices | undefined;
  let membership: Membership;
  let proof: ProofPolicy;
  const scratch = join(folder, 'scratch');
  const inputs = new InputCache(join(folder, 'inputs'));
  const enter = (credentials: Credentials): Promise<Membership> =>
    Membership.begin(credentials, { options, devices: devices!, inputs, scratch, proof });
  try {
    const credentials = await joinFarm();
    await rm(scratch, { recursive: true, force: true });
    await Promise.all([mkdir(scratch, { mode: 0o700 }), inputs.prune()]);
    const farmAddresses = farmAddressesOf(url, credentials);
    proof = proofPolicyOf(options.settings, { local: options.local, farmAddresses });
    devices = await Devices.start(options, {
      slots: options.slots ?? defaultSlots(),
      farmAddresses,
    });
    if (devices.offers().length === 0) log('This worker has no devices yet: "paddock doctor" says what is missing');
    // Starting the drivers may have taken longer than a worker may stay silent.
    membership = await enter(credentials).catch(async (error: unknown) =>
      error instanceof ApiError && error.code === 'worker_lost' ? enter(await joinFarm()) : Promise.reject(error),
    );
  } catch (error) {
    await devices?.stop();
    await unlock();
    throw error;
  }

  let isDraining = false;
  const staying = (async (): Promise<void> => {
    for (;;) {
      const reason = await membership.ended;
      if (stopping.signal.aborted || isDraining) return;
      log(`${reason}. Joining again`);
      try {
        membership = await enter(await joinFarm(Infinity));
        log('Joined again');
      } catch (error) {
        if (error instanceof ApiError && [401, 403].includes(error.status))
          return log(`This worker is out of the farm: ${error.message}`);
        await new Promise((resolve) => setTimeout(resolve, 1_000));
      }
    }
  })();

  let stopped: Promise<void> | undefined;
  return {
    drain() {
      isDraining = true;
      return membership.drain();
    },
    stop: () =>
      (stopped ??= (async () => {
        stopping.abort();
        await membership.leave();
        await staying;
        await devices.stop();
        await unlock().catch(() => {});
      })()),
  };
}

function farmAddressesOf(url: string, { farmAddresses, redis }: Credentials): string[] {
  const [coordinator, queue] = [new URL(url), new URL(redis)];
  const port = coordinator.port || (coordinator.protocol === 'https:' ? 443 : 80);
  return [`${coordinator.hostname}:${port}`, `${queue.hostname}:${queue.port || 6379}`, ...farmAddresses];
}
