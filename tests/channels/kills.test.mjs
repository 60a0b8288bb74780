// Messages over all three channels while the engine is killed at random moments, checked from the
// channels' side. The long form: MESSAGES=2000 KILLS=50 tests/run tests/channels/kills.test.mjs
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';
import { startEngine } from '../support/engine.mjs';
import { seededRandom } from '../support/programs.mjs';
import { until } from '../support/servers.mjs';
import { startChannels, userOf } from './everywhere.mjs';

const { MESSAGES = 240, KILLS = 6, SEED = 1 } = process.env;
const USERS = 5;

test(`${MESSAGES} messages and ${KILLS} kills: none lost, each in order, only a send in flight repeats`, async (t) => {
  const random = seededRandom(SEED);
  const { mocks, config } = await startChannels(t);
  const { engine } = await startEngine(t, { config, script: ({ last }) => sleep(random() * 20, last.text) });
  await until(() => engine.logged('account up').length === 3);

  const conversations = Object.entries(mocks).flatMap(([channel, mock]) => (
    Array.from({ length: USERS }, (_, n) => ({ mock, user: userOf(channel, n), sent: [], inFlight: new Set() }))));
  const postsTo = ({ mock, user }) => mock.posts.filter((post) => post.user === user).map(({ text }) => text);

  // A send was in flight if it was the last to leave for its chat before a kill. The stand-in has either
  // just read it, or is about to.
  async function kill() {
    await engine.crash();
    for (const conversation of conversations) {
      const read = postsTo(conversation).length;
      conversation.inFlight.add(read - 1).add(read);
    }
    await engine.start();
  }

  let killing = Promise.resolve();
  for (let n = 0; n < MESSAGES; n++) {
    const conversation = conversations[Math.floor(random() * conversations.length)];
    conversation.sent.push(`m${n}`);
    conversation.mock.say({ user: conversation.user, text: `m${n}` });
    await sleep(random() * 10);
    if (n % (MESSAGES / KILLS) === 0) {
      await killing;
      killing = sleep(random() * 200).then(kill);
    }
  }
  await killing;
  const settled = () => conversations.every((conversation) => postsTo(conversation).at(-1) === conversation.sent.at(-1));
  await until(settled, 'the last replies', 60_000);
  await engine.stop();

  let repeats = 0;
  for (const conversation of conversations) {
    const posts = postsTo(conversation);
    const repeated = [...posts.keys()].filter((i) => posts[i] === posts[i + 1]);
    assert.deepEqual(posts.filter((text, i) => text !== posts[i - 1]), conversation.sent);
    assert.deepEqual(repeated.filter((i) => posts[i] === posts[i + 2]), [], 'sent three times');
    assert.deepEqual(repeated.filter((i) => !conversation.inFlight.has(i)), [], 'repeated, though not in flight');
    repeats += repeated.length;
  }
  assert.equal(engine.storedMessages().length, 2 * MESSAGES);
  t.diagnostic(`${repeats} sends were in flight and repeated`);
});
