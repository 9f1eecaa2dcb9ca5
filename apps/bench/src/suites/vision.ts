import { Progress } from '@paddock/engine';
import { openTarget, startDriver, type Harness } from '@paddock/testing/harness';
import { removeFolder, scratchFolder } from '@paddock/testing/scratch';
import { comparePictures, judgeFlicker, judgeMotion, readPicture, Recording } from '@paddock/vision';
import { driver } from '@paddock/web';
import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import sharp from 'sharp';
import { largePage } from '../large-page';
import { peers, sideBySide, timed, type Figure, type Suite } from '../measure';

type Report = (figure: Figure) => void;
const SLOW = { timeout: '120s' };
const ODIFF_DIFFERS = 22;
/** Playwright's comparison leaves garbage, whose collection would take a core from the next contender. */
const GARBAGE_MS = 100;
const SCREENS = { '1080p': 1, '4K': 2 };
const FILM = { width: 1280, height: 720, frames: 300, fps: 30 };

async function contrast(page: Harness, report: Report): Promise<void> {
  const axe = await readFile(peers.resolve('axe-core/axe.min.js'), 'utf8');
  await page.surface.evaluate!(`${axe};0`, new Progress(60_000));
  const times = await sideBySide(5, {
    async paddock() {
      const [result] = await page.run([{ contrast: {}, ...SLOW }]);
      assert.equal(result!.code, 'mismatch', result!.reason);
    },
    async axe() {
      const run = `axe.run({ runOnly: ['color-contrast'] }).then(({ violations }) => violations.length)`;
      assert.equal((await page.pass({ eval: run, ...SLOW })).output!.value, 1);
    },
  });
  report({
    work: 'Contrast of the large page',
    unit: 'ms',
    paddock: times.paddock,
    peer: { name: 'axe-core', value: times.axe },
    goal: { ratio: 2 },
  });
}

/** Each reads two files that differ in one letter. odiff runs as a command, since its server must draw the diff too. */
async function diff(page: Harness, folder: string, report: Report): Promise<void> {
  const odiff = peers('odiff-bin/binary').findBinary();
  const playwright = peers('playwright-core/lib/coreBundle').utils.getComparator('image/png');
  for (const [screen, scale] of Object.entries(SCREENS)) {
    const [a, b] = [join(folder, 'a.png'), join(folder, 'b.png')];
    for (const [path, word] of [
      [a, 'Things'],
      [b, 'Thongs'],
    ] as const) {
      await page.pass({ eval: `document.querySelector('.title').firstChild.data = '${word}'` });
      await page.pass({ screenshot: { scale }, ...SLOW });
      await writeFile(path, page.kept.at(-1)!.data);
    }
    // Forking this large process would slow odiff, and Paddock after it.
    const shell = spawn(
      'sh',
      ['-c', 'while read -r _; do "$@" >&2; echo $?; done', 'sh', odiff, '--antialiasing', a, b],
      { stdio: ['pipe', 'pipe', 'ignore'] },
    );
    const times = await sideBySide(
      9,
      {
        async paddock() {
          const pictures = await Promise.all([readPicture(a), readPicture(b)]);
          assert.equal((await comparePictures(...pictures)).code, 'mismatch');
        },
        async odiff() {
          shell.stdin.write('\n');
          assert.equal(Number(await once(shell.stdout, 'data')), ODIFF_DIFFERS);
        },
        Playwright: async () => assert.ok(playwright(await readFile(a), await readFile(b))),
      },
      GARBAGE_MS,
    ).finally(() => shell.stdin.end());
    for (const [name, ratio] of [
      ['odiff', 1],
      ['Playwright', 5],
    ] as const) {
      const peer = { name, value: times[name] };
      report({ work: `Compare two ${screen} PNGs`, unit: 'ms', paddock: times.paddock, peer, goal: { ratio } });
    }
  }
}

/** The worst case: the whole screen scrolls, so every frame differs everywhere. */
async function frames(tall: Uint8Array, report: Report): Promise<void> {
  const { width, height, fps } = FILM;
  const recording = new Recording(true);
  for (let index = 0; index < FILM.frames; index++) {
    const image = await sharp(tall).extract({ left: 0, top: index, width, height }).jpeg().toBuffer();
    recording.add({ image, format: 'jpeg', width, height, scale: 1, at: (index * 1_000) / fps });
  }
  for (const [name, judge] of Object.entries({ Flicker: judgeFlicker, Motion: judgeMotion })) {
    gc!();
    const before = process.memoryUsage.rss();
    let most = before;
    const watch = setInterval(() => (most = Math.max(most, process.memoryUsage.rss())), 20);
    const ms = await timed(() => judge(recording, {})).finally(() => clearInterval(watch));
    const work = `${name} in ${FILM.frames} frames of 720p`;
    report({ work, unit: 'fps', paddock: (FILM.frames * 1_000) / ms, goal: { bound: fps }, higherIsBetter: true });
    report({ work: `${work}, memory added`, unit: 'MB', paddock: (most - before) / 2 ** 20 });
  }
}

export const suite: Suite = async (report) => {
  const folder = scratchFolder();
  const provider = await startDriver(driver);
  try {
    await writeFile(join(folder, 'index.html'), await largePage());
    const target = { platform: 'web', serve: '.', viewport: { width: 1920, height: 1080 } };
    const page = await openTarget(provider, target, { base: folder });
    try {
      await page.pass({ expect: { css: '.opblock' }, count: 140, ...SLOW });
      await contrast(page, report);
      await diff(page, folder, report);
      await page.pass({ screenshot: { scale: 1 } });
    } finally {
      await page.close();
    }
    await frames(page.kept.at(-1)!.data as Uint8Array, report);
  } finally {
    await provider.stop();
    removeFolder(folder);
  }
};
