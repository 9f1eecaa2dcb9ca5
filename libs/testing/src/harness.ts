import {
  Steps,
  Target,
  validate,
  type Conclusion,
  type Evidence,
  type Interrupt,
  type StepResult,
} from '@paddock/contracts';
import {
  fillWith,
  Progress,
  Script,
  TargetRunner,
  type Artifact,
  type DeviceProvider,
  type Driver,
  type DriverOptions,
  type OpenContext,
  type Services,
  type Surface,
  type VisualKit,
} from '@paddock/engine';
import { sha256 } from '@paddock/system';
import { resolve } from 'node:path';
import { removeFolder, scratchFolder } from './scratch';

/** Starts a driver as a local worker would. */
export async function startDriver(driver: Driver, options: Partial<DriverOptions> = {}): Promise<DeviceProvider> {
  const folder = scratchFolder();
  const provider = await driver.start({
    slots: 1,
    folder,
    local: true,
    settings: undefined,
    farmAddresses: [],
    warn() {},
    ...options,
  });
  if (!provider) throw new Error('This machine lacks what the driver needs: see `paddock doctor`');
  return {
    devices: () => provider.devices(),
    open: (...args) => provider.open(...args),
    clean: (key) => provider.clean(key),
    stop: () => provider.stop().finally(() => removeFolder(folder)),
  };
}

export interface HarnessOptions {
  device?: string;
  env?: Record<string, string>;
  secrets?: Record<string, string>;
  interrupts?: Interrupt[];
  /** The folder that file names are relative to. */
  base?: string;
  context?: Partial<OpenContext>;
  services?: Partial<Services>;
}

/** A target under the real engine, with no farm around it. */
export interface Harness {
  surface: Surface;
  runner: TargetRunner;
  /** The evidence so far. */
  kept: (Evidence & Artifact)[];
  run(steps: unknown[], options?: { observe?: boolean }): Promise<StepResult[]>;
  /** Runs steps that must all pass, and returns the last one's result. */
  pass(...steps: unknown[]): Promise<StepResult>;
  conclude(): Conclusion;
  close(): Promise<void>;
}

const filesIn =
  (base = '.'): Services['file'] =>
  async (name) => ({ path: resolve(base, name), sha256: sha256(name) });

export function driveSurface(surface: Surface, options: HarnessOptions = {}): Harness {
  const { env = {}, secrets = {}, interrupts } = options;
  const kept: Harness['kept'] = [];
  let kit: Promise<VisualKit> | undefined;
  const services: Services = {
    store(artifact, step) {
      const hash = sha256(artifact.data);
      const evidence = {
        kind: artifact.kind,
        path: `evidence/${hash}.${artifact.extension}`,
        sha256: hash,
        bytes: Buffer.byteLength(artifact.data),
        step,
      };
      kept.push({ ...evidence, ...artifact });
      return evidence;
    },
    file: filesIn(options.base),
    visual: () => (kit ??= import('@paddock/vision').then(({ createVisualKit }) => createVisualKit())),
    ...options.services,
  };
  const runner = new TargetRunner(surface, services, {
    env,
    secrets,
    interrupts,
    fullEvidence: options.context?.fullEvidence,
  });
  const script = new Script({ main: runner });
  const run: Harness['run'] = (steps, how) => script.run(validate(Steps, steps), new AbortController().signal, how);
  return {
    surface,
    runner,
    kept,
    run,
    async pass(...steps) {
      const last = (await run(steps)).at(-1)!;
      if (last.status !== 'passed') throw new Error(`A step did not pass: ${JSON.stringify(last, null, 2)}`);
      return last;
    },
    conclude: () => script.conclude(),
    close: () => surface.close(),
  };
}

/** Opens a target on a device. `close` also cleans the device. */
export async function openTarget(
  provider: DeviceProvider,
  target: unknown,
  options: HarnessOptions = {},
): Promise<Harness> {
  const key = options.device ?? provider.devices()[0]!.key;
  const scratch = scratchFolder();
  const context: OpenContext = {
    lease: crypto.randomUUID(),
    project: 'test',
    scratch,
    file: filesIn(options.base),
    fullEvidence: false,
    timesDrawing: false,
    mayRunCode: true,
    expose: [],
    ...options.context,
  };
  const clean = (): Promise<void> => provider.clean(key).finally(() => removeFolder(scratch));
  const filled = fillWith(validate(Target, target), [options.secrets ?? {}, options.env ?? {}]);
  const surface = await provider.open(key, filled, context, new Progress(60_000)).catch(async (error: unknown) => {
    await clean();
    throw error;
  });
  return { ...driveSurface(surface, options), close: () => surface.close().finally(clean) };
}
