// Every worker loads this as it starts, so it imports nothing.
import type { DeviceProvider, Driver, DriverOptions, Finding } from '@paddock/engine';

interface PhoneWorker {
  start(options: DriverOptions, isSetUp: boolean): Promise<DeviceProvider | undefined>;
  diagnose(settings: unknown, isSetUp: boolean): Promise<Finding[]>;
}

/**
 * A phone that is plugged in may be somebody's own, so none is touched until phones are asked for: by the platform's
 * name, by its settings, or by one of `variables`.
 */
export function phoneDriver(variables: string[], load: () => Promise<PhoneWorker>): Driver {
  const isSetUp = (settings: unknown): boolean => settings !== undefined || variables.some((name) => process.env[name]);
  return {
    start: async (options) =>
      options.named || isSetUp(options.settings) ? (await load()).start(options, isSetUp(options.settings)) : undefined,
    diagnose: async (settings) => (await load()).diagnose(settings, isSetUp(settings)),
  };
}

export const programFinding = (subject: string, path: string | undefined, fix: string): Finding =>
  path ? { subject, ok: true, detail: path } : { subject, ok: false, detail: 'not found', fix };
