// sessions_list and sessions_history.
import assert from 'node:assert/strict';
import test from 'node:test';
import { history, onEveryStore, order, send, spawn, startTeam } from './support.mjs';

const ANN = 'agent:desk:sms:default:direct:ann';
const BOB = 'agent:desk:sms:default:direct:bob';
const HALL = 'agent:desk:office:group:hall';
const ownersIn = (agent) => `agent:${agent}:openai-user:owner`;
const KEYS = [ANN, BOB, HALL, ownersIn('desk'), ownersIn('lab'), ownersIn('vault')];

async function startBusyTeam(t, config) {
  const team = await startTeam(t, { config });
  for (const agent of ['desk', 'lab', 'vault']) await team.engine.chat('hello', { agent });
  for (const senderId of ['ann', 'bob']) await team.engine.inbound('hello', { senderId });
  await team.engine.inbound('hello', { channel: 'office', peer: { kind: 'group', id: 'hall' } });
  return team;
}

/** Asserts that the caller can read and list these of the KEYS, and no others. */
async function assertSees(caller, expected) {
  const readable = [];
  const listed = [];
  for (const key of KEYS) {
    if ((await caller(history(key))).messages?.[0].text === 'hello') readable.push(key);
  }
  for (const agentId of ['desk', 'lab', 'vault']) {
    listed.push(...(await caller(order('sessions_list', { agentId }))).sessions?.map(({ key }) => key) ?? []);
  }
  assert.deepEqual(readable, expected);
  assert.deepEqual(KEYS.filter((key) => listed.includes(key)), expected);
}

onEveryStore(test, 'the owner sees paired agents; a guest and a room see only themselves', async (t, store) => {
  const { owner, guest, room } = await startBusyTeam(t, { agents: { defaults: { session_store: store } } });
  await assertSees(owner, KEYS.slice(0, -1));
  await assertSees(guest, [ANN]);
  await assertSees(room, [HALL]);
});

for (const [visibility, expected, readsSubagent] of [
  ['self', [ownersIn('desk')], false],
  ['tree', [ownersIn('desk')], true],
  ['agent', KEYS.slice(0, -2), true],
]) {
  test(`visibility "${visibility}" narrows what the owner sees`, async (t) => {
    const { owner } = await startBusyTeam(t, { tools: { sessions: { visibility } } });
    await assertSees(owner, expected);
    const { sessionKey } = await owner(spawn('desk', 'task'));
    assert.equal((await owner(history(sessionKey))).status === 'ok', readsSubagent);
  });
}

test('a room reads what it asked of another agent, and not what the owner asked from there', async (t) => {
  const { owner, room } = await startTeam(t);
  const rooms = await room(send('lab', 'open'));
  const owners = await owner(send('lab', 'private'), { headers: { 'x-openclaw-session-key': HALL } });
  assert.equal((await room(history(rooms.sessionKey))).messages[0].text, 'open');
  assert.match(await room(history(owners.sessionKey)), /not open/);
});

test('a guest cannot have another agent read for it', async (t) => {
  const { owner, guest } = await startBusyTeam(t);
  assert.match((await owner(send('lab', history(BOB)))).reply, /re: hello/);
  assert.match((await guest(send('lab', history(BOB)))).reply, /not open/);
});

test('a list is newest first and names the agents that can be asked; a history is its newest part', async (t) => {
  const { engine, owner } = await startBusyTeam(t);
  await engine.inbound('x'.repeat(5000), { senderId: 'ann' });
  const list = await owner(order('sessions_list', { limit: 2 }));
  assert.deepEqual([list.sessions.map(({ key }) => key), list.hasMore], [[ownersIn('desk'), ANN], true]);
  assert.deepEqual(list.pairedAgents, ['desk', 'lab']);
  const { messages, truncated } = await owner(order('sessions_history', { sessionKey: ANN, limit: 2 }));
  assert.deepEqual([truncated, messages.length], [true, 2]);
  assert.deepEqual(messages[0], { role: 'user', text: 'x'.repeat(4000), truncated: true });
});
