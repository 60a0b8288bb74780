// All that an earlier release stored is found by this one.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import { test } from 'node:test';
import { filesIn } from '../stores/support.mjs';
import { ANN, BOB, histories, listings, notesIn } from './deployment.mjs';
import { assertRows, converse, findEverything, notesOf, openFixture, RELEASES } from './fixture.mjs';

/** Those of the texts that are anywhere in the state folder or in Redis. */
function stored(texts, engine, redis) {
  redis.cli('SAVE');
  const contents = [`${redis.dir}/dump.rdb`, ...filesIn(engine.stateDir)].map((file) => fs.readFileSync(file));
  return texts.filter((text) => contents.some((content) => content.includes(text)));
}

/** Imports the single node into a cluster, and resolves to another node of that, which runs. */
async function importIntoCluster({ engine, newEngine }) {
  const newNode = newEngine(true, 'b');
  engine.compile(newNode.config);
  await engine.command('cluster', 'import', 'gateway.bin', '--node', 'a');
  return newNode.start();
}

for (const release of RELEASES) {
  test(`a state folder and a Redis of ${release} open whole`, async (t) => {
    const opened = await openFixture(t, release, 'single');
    await findEverything(opened, await opened.engine.start());
  });

  test(`a backup of ${release} is restored whole, with an empty Redis`, async (t) => {
    const opened = await openFixture(t, release, 'single', { isBackup: true });
    await opened.engine.command('sessions', 'move', 'in-redis', 'gateway.bin');
    await findEverything(opened, await opened.engine.start());
  });

  test(`a cluster of ${release} opens whole, at a node that is new to it`, async (t) => {
    const opened = await openFixture(t, release, 'cluster');
    const newNode = await opened.newEngine(true, 'b').start();
    await findEverything(opened, newNode, { oldNode: await opened.engine.start() });
  });

  test(`cluster import brings all of a state folder of ${release}`, async (t) => {
    const opened = await openFixture(t, release, 'single');
    const newNode = await importIntoCluster(opened);
    await findEverything(opened, newNode, { oldNode: await opened.engine.start(), isImported: true });
  });

  for (const kind of ['single', 'cluster']) {
    test(`forget erases one person and no other from data of ${release}: ${kind}`, async (t) => {
      const { engine, shown, redis, telegram, letWorkGoOn } = await openFixture(t, release, kind);
      const annsWords = ['Ann alone', 'unanswerable', 're: refused', 're: delayed'];
      assert.deepEqual(stored(annsWords, engine, redis), annsWords);
      const { erased } = await engine.command('forget', 'telegram', ANN, 'gateway.bin');
      assertRows(erased, [{ sessions: 1, notes: 2, pairings: 1 }]);
      assert.deepEqual(stored(annsWords, engine, redis), []);

      const others = structuredClone(shown.histories);
      delete others.main[`agent:main:telegram:direct:${ANN}`];
      assert.deepEqual(await histories(engine), others);
      const now = await listings(await engine.start());
      assertRows(now.pairings, shown.pairings.filter(({ sender }) => sender !== ANN));
      assertRows(now.inbox, shown.inbox.filter(({ session }) => session.endsWith(BOB)));
      assert.deepEqual([now.outbox, now.tokens], [[], shown.tokens]);
      assertRows(await notesOf(engine, shown.token), shown.notes.filter(({ text }) => text !== 'tea from Ann'), ['score']);
      letWorkGoOn();
      await telegram.posted(4);
      assert.deepEqual(notesIn(await converse(telegram, BOB, 'find tea')).map(({ text }) => text),
        ['tea for Bob alone', 'tea for the team']);
      assert.match(await converse(telegram, ANN, 'knock'), /code \w{8}/);
    });
  }
}
