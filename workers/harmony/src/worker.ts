import type { DeviceProvider, DriverOptions, Finding } from '@paddock/engine';
import { ensureServer, PhoneFleet } from '@paddock/mobile';
import { programFinding } from '@paddock/mobile/driver';
import { hdcHub } from './hub';
import { readSettings, serverOption } from './settings';

export async function start(options: DriverOptions, isSetUp: boolean): Promise<DeviceProvider | undefined> {
  const settings = readSettings(options.settings);
  const { hdc } = settings;
  if (!hdc && !isSetUp) return undefined;
  const stopPrograms = await ensureServer(settings.server, hdc ? [hdc, ...serverOption(settings), '-m'] : undefined);
  return PhoneFleet.start(hdcHub(settings), settings, { ...options, stopPrograms });
}

export async function diagnose(given: unknown, isSetUp: boolean): Promise<Finding[]> {
  const settings = readSettings(given);
  const program = programFinding(
    'harmony hdc',
    settings.hdc,
    'Put the "toolchains" folder of the HarmonyOS SDK on the PATH.',
  );
  if (isSetUp) return [program, ...(await PhoneFleet.diagnose(hdcHub(settings), settings))];
  const fix = 'Add "harmony: {}" to worker.yaml.';
  return [program, { subject: 'harmony phones', ok: false, detail: 'none is offered', fix }];
}
