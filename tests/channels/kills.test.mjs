// Messages over all three channels while the engine is killed at random moments, checked from the
// channels' side. The long form: MESSAGES=2000 KILLS=50 tests/run tests/channels/kills.test.mjs
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';
import { startEngine } from '../support/engine.mjs';
import { seededRandom } from '../support/programs.mjs';
import { until } from '../support/servers.mjs';
import { chatsOn, verifyAll } from './chats.mjs';
import { startChannels } from './everywhere.mjs';

const { MESSAGES = 240, KILLS = 6, SEED = 1 } = process.env;
const USERS = 5;

test(`${MESSAGES} messages and ${KILLS} kills: none lost, each in order, only a send in flight repeats`, async (t) => {
  const random = seededRandom(SEED);
  const { mocks, config } = await startChannels(t);
  const { engine } = await startEngine(t, { config, script: ({ last }) => sleep(random() * 20, last.text) });
  await until(() => engine.logged('account up').length === 3);

  const chats = chatsOn(mocks, USERS);

  async function kill() {
    await engine.crash();
    chats.forEach((chat) => chat.noteFault());
    await engine.start();
  }

  let killing = Promise.resolve();
  for (let n = 0; n < MESSAGES; n++) {
    chats[Math.floor(random() * chats.length)].say(`m${n}`);
    await sleep(random() * 10);
    if (n % (MESSAGES / KILLS) === 0) {
      await killing;
      killing = sleep(random() * 200).then(kill);
    }
  }
  await killing;
  await until(() => chats.every((chat) => chat.hasReply()), 'the last replies', 60_000);
  await engine.stop();

  const repeats = verifyAll(chats);
  assert.equal(engine.storedMessages().length, 2 * MESSAGES);
  t.diagnostic(`${repeats} sends were in flight and repeated`);
});
