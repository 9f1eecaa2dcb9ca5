import Sequencer from '@jest/test-sequencer';

/** On a fresh machine Jest knows no times, and a slow file that starts last would run on alone. */
const SLOW = /(faults|dashboard|farm|windows|workers|seeing|server)\.test\.ts$/;

export default class extends Sequencer {
  sort(tests) {
    return super.sort(tests).sort((a, b) => SLOW.test(b.path) - SLOW.test(a.path));
  }
}
