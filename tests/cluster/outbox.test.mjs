// Replies, which any node may add and only an account's holder sends.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';
import { sending } from '../channels/start.mjs';
import { refusal } from '../channels/telegram.mjs';
import { merge } from '../support/engine.mjs';
import { gate, until } from '../support/servers.mjs';
import { holdNextSend, outboxAt, posted, SHORT_LEASE, startBots } from './bots.mjs';

const KEYS = /::(part|lanes?|reply):|::outbox_(pending|aside)/;
const keysIn = (redis) => redis.cli('KEYS', '*').split('\n').filter((key) => KEYS.test(key));
const failSends = (mock, answer) => {
  mock.fault = (method, parameters) => (method === 'sendMessage' ? answer(parameters) : undefined);
};
const emptied = (node) => until(async () => !(await outboxAt(node)).length, 'an empty outbox');

const MESSENGER = {
  config: { agents: { entries: { main: { tools: { allow: ['message'] } } } } },
  script: sending({ action: 'send', channel: 'telegram', target: '42', message: 'news' }),
};

test('the message tool works on a node that does not hold the account', async (t) => {
  const { nodes: [, b], mock } = await startBots(t, 'telegram', MESSENGER);
  assert.equal((await b.chat('tell them')).reply, 'Delivered.');
  assert.deepEqual(await posted(mock, 1), ['news']);
  failSends(mock, () => refusal(403, 'Forbidden: bot was blocked by the user'));
  assert.match((await b.chat('again', { user: 'other' })).reply, /not delivered: HTTP 403: Forbidden/);
});

test('a reply that was set aside is listed, counted and sent again from another node', async (t) => {
  const { nodes: [a, b], mock } = await startBots(t, 'telegram', { script: () => 'é'.repeat(70) });
  failSends(mock, () => refusal(403, 'Forbidden'));
  mock.say({ text: 'hi' });
  await a.waitForLog('reply set aside');
  const { id, created, ...row } = await until(async () => (await outboxAt(b)).find((part) => part.reason));
  assert.deepEqual(row, {
    state: 'set-aside', channel: 'telegram', account: 'default', chat: '42', reason: 'HTTP 403: Forbidden',
    text: 'é'.repeat(60),
  });
  assert.ok(Math.abs(Date.parse(created) - Date.now()) < 60_000);
  assert.deepEqual((await b.command('status')).queues.at(-1), { queue: 'outbox', waiting: 0, setAside: 1 });
  assert.equal((await b.run(['outbox', 'retry', `${id + 1}`])).status, 1);
  failSends(mock, () => undefined);
  assert.equal((await b.command('outbox', 'retry', `${id}`)).message, '1 will be tried again');
  assert.deepEqual(await posted(mock, 1), ['é'.repeat(70)]);
});

test('the next holder sends what waits, in order, and repeats only the send that was in flight', async (t) => {
  const parts = ['a', 'b', 'c'].map((letter) => letter.repeat(3000));
  const script = () => parts.join('\n\n');
  const { nodes: [a, b], mock } = await startBots(t, 'telegram', { limits: SHORT_LEASE, script });
  const send = holdNextSend(mock);
  mock.say({ text: 'hi' });
  await send.arrived;
  assert.match((await b.request('/metrics')).text, /^ocl_outbox_pending 3$/m);
  await a.crash();
  await emptied(b);
  assert.deepEqual(mock.posts.map(({ text }) => text[0]), ['a', 'a', 'b', 'c']);
});

test('a holder that was paused sends nothing late', async (t) => {
  const script = () => ['a', 'b'].map((letter) => letter.repeat(3000)).join('\n\n');
  const { nodes: [a, b], mock } = await startBots(t, 'telegram', { limits: SHORT_LEASE, script });
  const send = holdNextSend(mock);
  mock.say({ text: 'hi' });
  await send.arrived;
  a.process.kill('SIGSTOP');
  send.release();
  await emptied(b).finally(() => a.process.kill('SIGCONT'));
  await a.waitForLog('cluster lost');
  await a.stop();
  assert.deepEqual(mock.posts.map(({ text }) => text[0]), ['a', 'a', 'b']);
});

test('a confirmation that comes while Redis is away is recorded once it is back', async (t) => {
  const limits = { channel_backoff_ms: 60000 };
  const { nodes: [a], mock, redis } = await startBots(t, 'telegram', { size: 1, limits });
  const send = holdNextSend(mock);
  mock.say({ text: 'hi' });
  await send.arrived;
  await redis.crash();
  await a.waitForLog('cluster lost');
  send.release();
  const from = a.log.length;
  await redis.start();
  await a.waitForLog('ready', from);
  await emptied(a);
  assert.equal(mock.posts.length, 1);
});

test('a send that is twice left unanswered is set aside, and one that is turned down is tried on', async (t) => {
  const { nodes: [a], mock } = await startBots(t, 'telegram', { size: 1 });
  failSends(mock, () => (mock.callsOf('sendMessage').length <= 3 ? refusal(502, 'Bad Gateway') : undefined));
  mock.say({ text: 'one' });
  await posted(mock, 1);
  failSends(mock, () => (response) => response.destroy());
  mock.say({ text: 'two' });
  assert.match((await a.waitForLog('reply set aside')).reason, /sent twice without an answer/);
  assert.equal(mock.callsOf('sendMessage').length, 6);
});

test('a reply follows its chat to a new id, and goes plain if its markup is refused', async (t) => {
  const { mock } = await startBots(t, 'telegram', { size: 1 });
  failSends(mock, ({ chat_id: chat, parse_mode: mode }) => {
    if (String(chat) === '42') return refusal(400, 'Bad Request: upgraded', { migrate_to_chat_id: -10042 });
    return mode && refusal(400, "Bad Request: can't parse entities");
  });
  mock.say({ text: 'hi' });
  await posted(mock, 1);
  assert.deepEqual(mock.posts.map(({ chat, parse_mode: mode }) => [chat, mode]), [['-10042', undefined]]);
});

test('a reply for an account that no node has waits for one, but not for ever', async (t) => {
  const { nodes: [a], mock, config, addNode } = await startBots(t, 'telegram', { size: 1 });
  failSends(mock, () => refusal(502, 'Bad Gateway'));
  mock.say({ text: 'hi' });
  await a.waitForLog('reply delayed');
  const b = await addNode('b', { config: merge(config, { channels: undefined }) });
  await a.stop();
  const standing = async () => (await outboxAt(b)).map(({ state, reason }) => `${state}: ${reason}`)[0];
  assert.equal(await standing(), 'pending: no node has this account at present');
  await b.reload({ gateway: { limits: { outbox_max_age_ms: 10 } } });
  await until(async () => (await standing()).startsWith('set-aside: expired'));
});

test('all that is kept of replies and of a node that has gone is deleted in time', async (t) => {
  const limits = { ...SHORT_LEASE, seen_id_seconds: 2 };
  const { nodes: [a, b], mock, redis } = await startBots(t, 'telegram', { limits });
  failSends(mock, ({ chat_id: chat }) => (String(chat) === '1' ? refusal(403, 'Forbidden') : undefined));
  for (const user of [1, 2]) mock.say({ user, text: 'hi' });
  await Promise.all([posted(mock, 1), a.waitForLog('reply set aside')]);
  assert.notDeepEqual(keysIn(redis), []);
  await until(() => !keysIn(redis).length, 'no keys');
  await Promise.all([a.stop(), b.stop()]);
  assert.doesNotMatch(redis.cli('KEYS', '*'), /::(seats|heirs|roles)/);
});

test('a turn that has passed on sends nothing, though its node has joined again', async (t) => {
  const answer = gate();
  const script = async (request) => (await answer, MESSENGER.script(request));
  const { nodes: [a], mock, provider, redis } = await startBots(t, 'telegram',
    { ...MESSENGER, script, size: 1, limits: { cluster_lease_ms: 600000 } });
  const asked = a.chat('tell them');
  await until(() => provider.requests.length);
  // The worker is held up after it has asked to store the call, and before it learns that it has.
  redis.cli('CLIENT', 'PAUSE', '60000', 'WRITE');
  answer.open();
  await until(() => redis.cli('INFO', 'clients').includes('blocked_clients:1'));
  const [worker, from] = [a.workerPid('main'), a.log.length];
  process.kill(worker, 'SIGSTOP');
  redis.cli('CLIENT', 'UNPAUSE');
  await until(() => redis.cli('KEYS', 'ocl:main:session:*'));
  redis.cli('CLIENT', 'KILL', 'TYPE', 'pubsub');
  await Promise.all([asked, a.waitForLog('ready', from)]);
  process.kill(worker, 'SIGCONT');
  assert.equal((await a.waitForLog('tool call')).outcome, 'failed');
  assert.deepEqual(mock.posts, []);
});

const DAY_MS = 86_400_000;
const asideKey = (redis) => redis.cli('KEYS', '*::outbox_aside');

test('a reply is kept for seven days from when it is set aside, however old it is by then', async (t) => {
  const { nodes: [node], mock, redis } = await startBots(t, 'telegram', { size: 1, limits: SHORT_LEASE });
  failSends(mock, () => refusal(500, 'Internal Server Error'));
  mock.say({ text: 'hi' });
  const { id } = await until(async () => (await outboxAt(node))[0]);
  const made = Date.now() - 8 * DAY_MS;
  redis.cli('ZADD', redis.cli('KEYS', '*::outbox_pending'), `${made}`, `${id}`);
  await node.waitForLog('reply set aside');
  await sleep(SHORT_LEASE.cluster_lease_ms); // several beats
  const [row] = await outboxAt(node);
  assert.equal(row?.state, 'set-aside');
  assert.ok(Math.abs(Date.parse(row.created) - made) < 1000);
  redis.cli('ZINCRBY', asideKey(redis), `${-7 * DAY_MS}`, `${id}`);
  await emptied(node);
});

test('a reply that version 0.1.0 set aside is kept as if it had first waited its whole day', async (t) => {
  const { nodes: [node], mock, redis } = await startBots(t, 'telegram', { size: 1, limits: SHORT_LEASE });
  failSends(mock, () => refusal(403, 'Forbidden'));
  for (const text of ['kept', 'expired']) mock.say({ text });
  await until(async () => (await outboxAt(node)).filter(({ state }) => state === 'set-aside').length === 2);
  for (const [id, days] of [[1, 7.5], [2, 8.5]]) {
    redis.cli('HDEL', redis.cli('KEYS', `*::part:${id}`), 'created');
    redis.cli('ZADD', asideKey(redis), `${Date.now() - days * DAY_MS}`, `${id}`);
  }
  await until(async () => (await outboxAt(node)).length < 2);
  assert.deepEqual((await outboxAt(node)).map(({ text }) => text), ['re: kept']);
});
