// A migration that is killed can run again. SEED and ROUNDS choose other moments, and more of them.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { test } from 'node:test';
import { merge } from '../support/engine.mjs';
import { scratch, seededRandom, sourceDir } from '../support/programs.mjs';
import { gate } from '../support/servers.mjs';
import { chat, kill, STORE_AGENTS } from './deployment.mjs';
import { CUT_OFF, findEverything, openFixture, RELEASES } from './fixture.mjs';
import { entriesIn } from './snapshot.mjs';

const SEED = Number(process.env.SEED ?? 1);
const ROUNDS = Number(process.env.ROUNDS ?? 4);

const slowDisk = path.join(scratch(), 'slow_disk.so');
execFileSync('cc', ['-shared', '-fPIC', '-o', slowDisk, path.join(sourceDir, 'tests/upgrade/slow_disk.c')]);

/**
 * Begins some work, and kills the engine at the nth change to a file of its own or of Redis's. A count of changes
 * finds a short migration on any machine, where a delay would not. Resolves to whether the work ended first.
 */
function killAtChange(nth, { engine, redis }, work) {
  const reached = gate();
  const folders = [engine.stateDir, redis.dir].flatMap((root) => (
    [root, ...entriesIn(root).filter(({ status }) => status.isDirectory()).map(({ name }) => path.join(root, name))]));
  let changes = 0;
  const watchers = folders.map((folder) => fs.watch(folder, () => ++changes === nth && reached.open(false)));
  return Promise.race([reached, work().then(() => true)]).finally(() => {
    watchers.forEach((watcher) => watcher.close());
    return kill(engine);
  });
}

/** Kills one try after another, each later than the last, until one gets through. Resolves to the number of tries. */
async function killUntilDone(random, opened, { prepare, work }) {
  for (let tries = 1, nth = 0; ; tries++) {
    nth += 1 + Math.floor(random() * (2 + tries / 2));
    await prepare?.();
    if (await killAtChange(nth, opened, work)) return tries;
  }
}

for (const release of RELEASES) {
  for (const kind of ['single', 'cluster']) {
    for (let seed = SEED; seed < SEED + ROUNDS; seed++) {
      test(`data of ${release} outlasts kills while it is first opened and written: ${kind}, seed ${seed}`, async (t) => {
        const opened = await openFixture(t, release, kind);
        const { engine, shown } = opened;
        const random = seededRandom(seed);
        random(); // its first number is nearly the same for all small seeds
        engine.env.LD_PRELOAD += ` ${slowDisk}`;
        // A reply that is in flight at two kills is rightly set aside, so Telegram's account stays off for these.
        const { config } = engine;
        engine.compile(merge(config, { channels: { telegram: { botToken: '${UNSET}' } } }));

        const starts = await killUntilDone(random, opened, { work: () => engine.start() });
        const cutOffTurns = {};
        for (const agent of STORE_AGENTS) {
          cutOffTurns[agent] = await killUntilDone(random, opened, {
            prepare: () => engine.start(),
            work: async () => assert.equal((await chat(engine, shown.token, agent, CUT_OFF)).status, 200),
          });
        }
        t.diagnostic(`tries: ${JSON.stringify({ starts, ...cutOffTurns })}`);

        engine.compile(config);
        await findEverything(opened, await engine.start(), { cutOffTurns });
      });
    }
  }
}
