// What forget erases beyond a person's own sessions, and that it leaves everyone else's.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import { test } from 'node:test';
import { startOnTelegram } from '../channels/start.mjs';
import { never } from '../support/provider.mjs';
import { until } from '../support/servers.mjs';
import { send, spawn, startTeam } from '../team/support.mjs';
import { filesIn, keysOf, sessions } from './support.mjs';

const holding = (engine, text) => filesIn(engine.stateDir).filter((file) => fs.readFileSync(file).includes(text));
const forget = async (engine, ...who) => (await engine.command('forget', ...who, 'gateway.bin')).erased[0];
const listed = async (engine, what) => (await engine.command(what, 'list'))[what === 'pairing' ? 'pairings' : what];

/** A message that makes an agent keep this text in a file, a private note and a shared one. */
const keep = (text) => JSON.stringify([
  { name: 'write', arguments: { path: 'a.txt', content: text } },
  { name: 'memory_store', arguments: { text } },
  { name: 'memory_store', arguments: { text, namespace: 'team' } },
]);

const keepers = {
  agents: { desk: { subagents: { allowAgents: ['lab'] } }, lab: { tools: ['write'] } },
  tools: { deny: [] },
  memory: { shared_namespace: 'team', permissions: { lab: 'read_write' } },
};

test('forget erases the sessions, notes and files that other agents made for a guest', async (t) => {
  const { engine, guest } = await startTeam(t, { config: keepers });
  for (const ask of [send, spawn]) {
    await guest(ask('lab', keep('PRIVATE')), 'ann');
    await guest(ask('lab', keep('UNTOUCHED')), 'bob');
  }
  const erased = await forget(engine, 'sms', 'ann');
  assert.deepEqual([erased.sessions, erased.notes, erased.folders], [3, 4, 2]);
  assert.deepEqual(holding(engine, 'PRIVATE'), []);
  const kept = await forget(engine, 'sms', 'bob');
  assert.deepEqual(kept, erased);
});

test('forget erases the notes and files of a sub-agent whose session is gone', async (t) => {
  const { engine, guest } = await startTeam(t, { config: { ...keepers, cron: { sessionRetention: '1s' } } });
  await guest(spawn('lab', keep('PRIVATE')));
  await until(async () => !(await keysOf(engine, 'lab')).length);
  const erased = await forget(engine, 'sms', 'ann');
  assert.deepEqual([erased.notes, erased.folders], [2, 1]);
  assert.deepEqual(holding(engine, 'PRIVATE'), []);
});

test('forget erases the notes of a session that was deleted before', async (t) => {
  const { engine, guest } = await startTeam(t, { config: keepers });
  await guest(send('lab', keep('PRIVATE')));
  await sessions(engine, 'delete', 'lab', (await keysOf(engine, 'lab'))[0]);
  assert.equal((await forget(engine, 'sms', 'ann')).notes, 2);
  assert.deepEqual(holding(engine, 'PRIVATE'), []);
});

test('forget erases one person\'s pairing, and the code that was sent', async (t) => {
  const { engine, telegram } = await startOnTelegram(t, { channel: { dmPolicy: 'pairing', allowFrom: undefined } });
  for (const user of [7770001, 7770002]) telegram.say({ user, text: 'knock' });
  await telegram.posted(2);
  await until(async () => !(await listed(engine, 'outbox')).length);
  const erased = await forget(engine, 'telegram', '7770001');
  assert.deepEqual([erased.pairings, erased.outbox], [1, 1]);
  assert.deepEqual((await listed(engine, 'pairing')).map(({ sender }) => sender), ['7770002']);
  assert.deepEqual(holding(engine, '7770001'), []);
});

test('forget erases one person\'s messages and replies that were set aside', async (t) => {
  const { engine, telegram } = await startOnTelegram(t, {
    channel: { dmPolicy: 'open', allowFrom: ['*'] }, limits: { guest_turns_per_minute: 1 },
  });
  const blocked = { ok: false, error_code: 403, description: 'Forbidden: bot was blocked by the user' };
  telegram.fault = (method) => (method === 'sendMessage' ? blocked : undefined);
  for (const [user, text] of [[1, 'PRIVATE'], [2, 'UNTOUCHED']]) {
    telegram.say({ user, text });
    telegram.say({ user, text: `${text} too soon` });
  }
  await until(async () => {
    const replies = await listed(engine, 'outbox');
    return replies.filter(({ text, state }) => /^re: /.test(text) && state !== 'pending').length === 2;
  });
  await engine.stop();
  const erased = await forget(engine, 'telegram', '1');
  assert.equal(erased.inbox, 2);
  assert.notEqual(erased.outbox, 0);
  assert.deepEqual(holding(engine, 'PRIVATE'), []);
  assert.deepEqual(await forget(engine, 'telegram', '2'), erased);
});

test('forget refuses while a message of theirs is under way', async (t) => {
  const { engine, telegram, provider } = await startOnTelegram(t, { script: () => never });
  telegram.say({ text: 'PRIVATE' });
  await until(() => provider.requests.length);
  assert.match((await engine.run(['forget', 'telegram', '42', 'gateway.bin'])).stderr, /still under way/);
  assert.notDeepEqual(holding(engine, 'PRIVATE'), []);
});
