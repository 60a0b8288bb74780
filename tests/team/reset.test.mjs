// session.reset.
import assert from 'node:assert/strict';
import test from 'node:test';
import { startEngine } from '../support/engine.mjs';
import { until } from '../support/servers.mjs';
import { onEveryStore } from './support.mjs';

const CHATS = {
  direct: {},
  group: { peer: { kind: 'group', id: 'g' } },
  thread: { peer: { kind: 'channel', id: 't' }, parentPeer: { kind: 'channel', id: 'c' } },
  irc: { channel: 'irc' },
};

/** Writes in each chat, and resolves to the names of those in which the model saw no past. */
async function freshChats({ engine, provider }) {
  const fresh = [];
  for (const [name, where] of Object.entries(CHATS)) {
    assert.equal((await engine.inbound('hello', where)).status, 200);
    if (provider.requests.at(-1).messages.length === 1) fresh.push(name);
  }
  return fresh;
}

/** Restarts the engine in a time zone in which this hour has struck since the last message. */
async function strike(engine, hour) {
  const second = Math.floor(Date.now() / 1000) + 1;
  const offset = new Date((second - hour * 3600) * 1000).toISOString().slice(11, 19);
  engine.env = { ...engine.env, TZ: `UTC+${offset}` };
  await until(() => Date.now() >= second * 1000, 'the hour');
  await engine.restart();
}

const age = (engine, minutes) => engine.query('agents/main/sessions.sqlite',
  `UPDATE messages SET line = json_set(line, '$.createdMs', json_extract(line, '$.createdMs') - ${minutes * 60_000})`);

onEveryStore(test, 'a daily reset comes at its hour, once', async (t, store) => {
  const config = { session: { reset: { atHour: 0 } }, agents: { defaults: { session_store: store } } };
  const running = await startEngine(t, { config });
  await freshChats(running);
  await strike(running.engine, 1);
  assert.deepEqual(await freshChats(running), []);
  await strike(running.engine, 0);
  assert.deepEqual(await freshChats(running), Object.keys(CHATS));
  assert.deepEqual(await freshChats(running), []);
});

const idle = (idleMinutes) => ({ mode: 'idle', idleMinutes });

for (const [session, minutes, expected] of [
  [{}, 1e6, []],
  [{ reset: { mode: 'none', idleMinutes: 1 } }, 1e6, []],
  [{ reset: idle(60) }, 59, []],
  [{ reset: idle(60) }, 61, ['direct', 'group', 'thread', 'irc']],
  [{ resetByType: { group: idle(60) } }, 1e6, ['group']],
  [{ reset: idle(600), resetByType: { thread: { idleMinutes: 60 } } }, 61, ['thread']],
  [{ resetByType: { direct: idle(60) }, resetByChannel: { IRC: { mode: 'none' } } }, 61, ['direct']],
  [{ reset: idle(600), resetByChannel: { irc: idle(60) } }, 61, ['irc']],
]) {
  test(`${JSON.stringify(session)} resets [${expected}] after ${minutes} minutes`, async (t) => {
    const running = await startEngine(t, { config: { session } });
    await freshChats(running);
    age(running.engine, minutes);
    assert.deepEqual(await freshChats(running), expected);
    assert.equal(running.engine.storedMessages().filter(({ role }) => role === 'user').length, 8);
  });
}
