import type { Box, Case, Platform, ResponseOf } from '@paddock/contracts';
import { Fault, type Baselines } from '@paddock/engine';
import { buffer } from 'node:stream/consumers';
import type { Holding } from './holding';

/** A case's approved pictures, which the coordinator keeps. `prefix` sets the targets of one case apart. */
export function baselinesOf(
  { id, host, files }: Holding,
  testCase: Case,
  platform: Platform,
  prefix: string,
): Baselines {
  const ask = (
    name: string,
    { width, height }: Box,
    propose?: string,
  ): Promise<ResponseOf<'POST /v1/worker/leases/:id/baseline'>> => {
    const key = { case: testCase.id ?? testCase.name, name: prefix + name, platform, viewport: `${width}x${height}` };
    return host.api
      .call('POST /v1/worker/leases/:id/baseline', { params: { id }, body: { key, propose } })
      .catch((error: Error) => {
        throw new Fault('unreachable', `The baseline could not be reached: ${error.message}`);
      });
  };
  return {
    async approved(name, screen) {
      const { approved } = await ask(name, screen);
      return approved && { revision: approved.revision, image: await buffer(await files.download(approved.sha256)) };
    },
    async propose(name, screen, sha256) {
      await files.flush();
      await ask(name, screen, sha256);
    },
  };
}
