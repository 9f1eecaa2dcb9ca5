import pLimit from 'p-limit';
import type { Tab, TabOwner } from './browser';

/** A browser announces a tab before it answers the call for one. So a context makes them one at a time, to know whose each is. */
export class TabMaking {
  asker?: TabOwner;
  private readonly oneAtATime = pLimit(1);

  async inTurn(owner: TabOwner, make: () => Promise<Tab & { ready: Promise<unknown> }>): Promise<Tab> {
    const tab = await this.oneAtATime(() => {
      this.asker = owner;
      return make().finally(() => (this.asker = undefined));
    });
    await tab.ready;
    return tab;
  }
}
