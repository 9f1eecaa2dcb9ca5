import type { Viewport } from '@paddock/contracts';
import { Fault } from '@paddock/engine';
import type { BrowserContext, DialogAnswer, MockAnswer, Tab, TabOwner } from './browser';
import { Journal } from './journal';

const MOST_TABS = 20;
const MOST_DIALOGS_A_STEP = 100;

export interface Mock extends MockAnswer {
  matches(method: string, url: string): boolean;
  /** How many more requests it answers. */
  left: number;
}

/** The tabs of one holder, and how their dialogs and requests are answered. */
export class Tabs implements TabOwner {
  readonly journal = new Journal();
  /** The answer to the next dialog. */
  armed?: DialogAnswer;
  /** Other tools drive this browser too: their dialogs are theirs, and steps follow the page that they last opened. */
  isShared = false;
  isActing = false;
  /** Since the last step. */
  dialogs = 0;
  onSwitch?: () => void;
  private tabs: Tab[] = [];
  /** The order of use, the current tab last. */
  private used: Tab[] = [];
  private readonly mocks: Mock[] = [];
  private isDrawn = false;

  get all(): Tab[] {
    return (this.tabs = this.tabs.filter((tab) => !tab.isClosed));
  }

  /** A tab that closes itself hands over to the one used before. One that broke stays, so that steps say so. */
  get current(): Tab {
    const tab = this.used.findLast(({ isClosed, fault }) => !isClosed || fault) ?? this.all[0];
    if (!tab) throw new Fault('crashed', 'The last tab has closed');
    return tab;
  }

  async open(context: BrowserContext, viewport?: Viewport): Promise<Tab> {
    if (this.all.length >= MOST_TABS) throw new Fault('invalid', `A target has at most ${MOST_TABS} tabs`);
    const tab = await context.newTab(this);
    await Promise.all([this.add(tab), viewport && tab.resize(viewport)]);
    this.switchTo(tab);
    return tab;
  }

  switchTo(tab: Tab): void {
    this.used = [...this.used.filter((other) => other !== tab && !other.isClosed), tab];
    this.onSwitch?.();
  }

  adopt(tab: Tab, opener?: Tab): void {
    if (this.all.length >= MOST_TABS && !this.isShared) {
      tab.abandon('Too many tabs');
      return opener?.abandon(`The page was closed: it opened more than ${MOST_TABS} tabs`);
    }
    this.add(tab).catch(() => {});
    if (this.isShared && !this.isActing) this.switchTo(tab);
    else this.journal.notice(`A new tab opened: "tab: ${this.all.length - 1}" goes to it`);
  }

  answer(type: string, message: string, tab: Tab): DialogAnswer | undefined {
    if (this.isShared && !this.isActing && !this.armed) return undefined;
    if (++this.dialogs > MOST_DIALOGS_A_STEP) {
      tab.abandon(`The page was closed: it opened more than ${MOST_DIALOGS_A_STEP} dialogs in one step`);
      return undefined;
    }
    const answer = this.armed ?? { accept: type === 'beforeunload' };
    this.armed = undefined;
    const said = `The ${type} ${JSON.stringify(message)} was ${answer.accept ? 'accepted' : 'dismissed'}`;
    this.journal.dialog(message, said);
    return answer;
  }

  /** Draws every tab in full, those to come too. */
  async drawAll(): Promise<void> {
    this.isDrawn = true;
    await Promise.all(this.all.map((tab) => tab.draw?.()));
  }

  async addMock(mock: Mock): Promise<void> {
    this.mocks.push(mock);
    await Promise.all(this.all.map((tab) => tab.intercept()));
  }

  mockFor(method: string, url: string): MockAnswer | undefined {
    const mock = this.mocks.findLast((candidate) => candidate.left > 0 && candidate.matches(method, url));
    if (mock) mock.left--;
    return mock;
  }

  private async add(tab: Tab): Promise<void> {
    this.tabs.push(tab);
    void tab.until(() => false).then(() => this.onSwitch?.());
    await Promise.all([this.mocks.length > 0 && tab.intercept(), this.isDrawn && tab.draw?.()]);
  }
}
