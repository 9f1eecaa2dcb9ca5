import type { DeviceOffer, Protocol, Target } from '@paddock/contracts';
import type { Duplex } from 'node:stream';
import type { Progress } from './progress';
import type { Surface } from './surface';

/** What a lease lends to the target that it opens. */
export interface OpenContext {
  lease: string;
  project: string;
  /** An empty folder, removed when the lease ends. */
  scratch: string;
  /** The local, read-only copy of a file or folder that the caller uploaded under this name. */
  file(name: string): Promise<{ path: string; sha256: string }>;
  fullEvidence: boolean;
  /** A step may time how the target draws, so it must draw in full even while nobody looks. */
  timesDrawing: boolean;
  /** Whether both the caller and the worker allow code to run on this host. */
  mayRunCode: boolean;
  expose: Protocol[];
  /** The ports on the caller's loopback that the target may reach. */
  tunnel?: { ports: number[]; connect(port: number): Promise<Duplex> };
}

/** The devices of one driver on one worker. The host never opens a device that is open or being cleaned. */
export interface DeviceProvider {
  /** Asked at every heartbeat, so it answers from memory. */
  devices(): DeviceOffer[];
  /** Resolves once the target shows. If it rejects, `clean` still follows. */
  open(key: string, target: Target, context: OpenContext, progress: Progress): Promise<Surface>;
  /** Removes all that the last holder left, or rejects, which quarantines the device. */
  clean(key: string): Promise<void>;
  stop(): Promise<void>;
}

export interface DriverOptions {
  /** How many devices to make, on a platform that makes its own. */
  slots: number;
  /** A folder for the driver's state, which survives a restart. */
  folder: string;
  /** The worker is the user's own machine, not a shared host. */
  local: boolean;
  /** The worker was told its platforms by name, so this one is wanted even without settings. */
  named?: boolean;
  /** The driver's section of the worker's settings file, not yet validated. */
  settings: unknown;
  /** The host and port of each of the farm's own services, which no target may reach. */
  farmAddresses: string[];
  warn(message: string): void;
}

export interface Finding {
  subject: string;
  ok: boolean;
  detail: string;
  fix?: string;
}

export interface Driver {
  /** Must be quick, and resolves to nothing if this machine lacks what the platform needs. */
  start(options: DriverOptions): Promise<DeviceProvider | undefined>;
  /** For `paddock doctor`. */
  diagnose(settings: unknown): Promise<Finding[]>;
}
