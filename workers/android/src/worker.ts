import type { DeviceProvider, DriverOptions, Finding } from '@paddock/engine';
import { ensureServer, PhoneFleet } from '@paddock/mobile';
import { programFinding } from '@paddock/mobile/driver';
import { startEmulators } from './emulators';
import { adbHub } from './hub';
import { findAdb, findEmulator, readSettings } from './settings';

/** Without the adb program, only a server that the user has pointed at can serve. */
export async function start(options: DriverOptions, isSetUp: boolean): Promise<DeviceProvider | undefined> {
  const settings = readSettings(options.settings);
  const adb = findAdb(settings);
  if (!adb && !isSetUp) return undefined;
  const command = adb ? [adb, '-L', `tcp:${settings.server.port}`, 'server', 'nodaemon'] : undefined;
  const stopServer = await ensureServer(settings.server, command);
  const stopEmulators = startEmulators(settings, options.warn);
  const stopPrograms = (): Promise<void> => stopEmulators().then(stopServer);
  return PhoneFleet.start(adbHub(settings), settings, { ...options, stopPrograms });
}

export async function diagnose(given: unknown, isSetUp: boolean): Promise<Finding[]> {
  const settings = readSettings(given);
  const findings = [programFinding('android adb', findAdb(settings), "Install the Android SDK's platform tools.")];
  if (settings.emulators.length > 0)
    findings.push(
      programFinding('android emulator', findEmulator(settings), 'Set ANDROID_HOME, or "sdk" in the settings.'),
    );
  if (isSetUp) return [...findings, ...(await PhoneFleet.diagnose(adbHub(settings), settings))];
  const fix = 'Set ANDROID_SERIAL to a phone\'s serial, or add "android: {}" to worker.yaml for all phones.';
  return [...findings, { subject: 'android phones', ok: false, detail: 'none is offered', fix }];
}
