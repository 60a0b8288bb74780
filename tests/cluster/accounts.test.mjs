// Which node holds a bot, and how it passes to another.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { sign } from '../channels/slack.mjs';
import { merge } from '../support/engine.mjs';
import { gate, until } from '../support/servers.mjs';
import { accountsAt, holderSeenBy, holdNextSend, MOCKS, outboxAt, posted, SHORT_LEASE, startBots } from './bots.mjs';

const WEBHOOK = { webhookUrl: 'https://bot.example/hook', webhookSecret: 'hook-secret-1', webhookPath: '/hook' };

async function exchange(mock, node, text) {
  mock.say({ text });
  await until(() => mock.posts.at(-1)?.text === `re: ${text}`, `the reply to ${text}`);
  await until(async () => !(await outboxAt(node)).length);
}

for (const name of Object.keys(MOCKS)) {
  for (const [ending, end] of [['is killed', (node) => node.crash()], ['stops', (node) => node.stop()]]) {
    test(`${name}: when the holder ${ending}, another node goes on and misses nothing`, async (t) => {
      const { nodes: [a, b], mock } = await startBots(t, name, { limits: SHORT_LEASE });
      await exchange(mock, b, 'one');
      assert.equal(b.logged('account up').length, 0);
      await end(a);
      mock.say({ text: 'two' });
      assert.deepEqual(await posted(mock, 2), ['re: one', 're: two']);
      assert.equal(await holderSeenBy(b), 'b');
      if (name === 'discord') assert.deepEqual([mock.sent('identify').length, mock.sent('resume').length], [1, 1]);
      if (name === 'telegram') assert.equal(mock.conflicts, 0);
    });
  }
}

test('a holder that stops hands over without waiting for its turns, whose replies the next one sends', async (t) => {
  const slow = gate();
  const script = () => slow.then(() => 'late');
  const { nodes: [a], mock, provider, addNode } = await startBots(t, 'telegram', { size: 1, script });
  mock.say({ text: 'hi' });
  await until(() => provider.requests.length);
  const b = await addNode('b');
  const stopped = a.stop();
  await b.waitForLog('account up');
  slow.open();
  assert.deepEqual([await posted(mock, 1), await stopped], [['late'], 0]);
});

test('a holder that stops first records the send that is in flight', async (t) => {
  const { nodes: [a, b], mock } = await startBots(t, 'telegram');
  const send = holdNextSend(mock);
  mock.say({ text: 'one' });
  await send.arrived;
  const stopped = a.stop();
  await a.waitForLog('account released');
  assert.equal((await accountsAt(b))[0].node, 'a');
  send.release();
  await stopped;
  await exchange(mock, b, 'two');
  assert.deepEqual(await posted(mock, 2), ['re: one', 're: two']);
});

test('the last node sends its replies before it stops', async (t) => {
  const slow = gate();
  const script = () => slow.then(() => 'late');
  const { nodes: [a], mock, provider } = await startBots(t, 'telegram', { size: 1, script });
  mock.say({ text: 'hi' });
  await until(() => provider.requests.length);
  const stopped = a.stop();
  await a.waitForLog('draining');
  slow.open();
  await stopped;
  assert.deepEqual(mock.posts.map(({ text }) => text), ['late']);
});

test('any node takes a Telegram webhook, and only the holder sets it', async (t) => {
  const { nodes: [a, b], mock } = await startBots(t, 'telegram', { channel: WEBHOOK });
  await b.waitForLog('account up');
  const headers = { 'x-telegram-bot-api-secret-token': WEBHOOK.webhookSecret };
  const update = { body: mock.say({ text: 'hi' }), token: null, headers };
  assert.equal((await b.request('/hook', update)).status, 200);
  assert.deepEqual(await posted(mock, 1), ['re: hi']);
  assert.equal(mock.callsOf('setWebhook').length, 1);
  await a.stop();
  await until(() => mock.callsOf('setWebhook').length === 2);
});

test("any node takes Slack's signed events", async (t) => {
  const channel = { mode: 'http', signingSecret: 'signing-secret-1' };
  const { nodes: [, b], mock } = await startBots(t, 'slack', { channel });
  await b.waitForLog('account up');
  const body = JSON.stringify(mock.callback(mock.message({ text: 'hi' })));
  const headers = sign(channel.signingSecret, body);
  assert.equal((await b.request('/slack/events', { body, token: null, headers })).status, 200);
  assert.deepEqual(await posted(mock, 1), ['re: hi']);
});

test('a turn on a node that does not hold the account fetches its files and shows the typing sign', async (t) => {
  const slow = gate();
  const config = { agents: { entries: { main: { node: 'b' } } } };
  const script = ({ last }) => slow.then(() => last.text);
  const { nodes: [a], mock } = await startBots(t, 'telegram', { config, script });
  mock.files.set('notes', 'the text');
  mock.say({ document: { file_id: 'notes', file_name: 'notes', mime_type: 'text/plain' } });
  await until(() => mock.callsOf('sendChatAction').length);
  slow.open();
  assert.match((await posted(mock, 1))[0], /the text$/);
  assert.equal(a.workerPid('main'), undefined);
});

test('every node shows the holder and its health, in status and in metrics', async (t) => {
  const { nodes: [a, b], mock } = await startBots(t, 'telegram');
  const row = { channel: 'telegram', account: 'default', node: 'a', health: 'up', lastError: '' };
  assert.deepEqual([await accountsAt(a), await accountsAt(b)], [[row], [row]]);
  assert.match((await b.request('/metrics')).text, /^ocl_account_up{channel="telegram",account="default"} 1$/m);
  mock.fault = () => ({ ok: false, error_code: 502, description: 'Bad Gateway' });
  mock.say({ text: 'wake the poll' });
  await until(async () => (await accountsAt(b))[0].health === 'down');
  assert.equal((await accountsAt(b))[0].lastError, 'HTTP 502: Bad Gateway');
});

test('a reload that changes an account keeps it on its node, and one that removes it hands it on', async (t) => {
  const { nodes: [a, b], mock } = await startBots(t, 'telegram');
  await a.reload({ channels: { telegram: { linkPreview: false } } });
  await until(() => mock.callsOf('getMe').length === 2);
  assert.equal(await holderSeenBy(b), 'a');
  await a.reload({ channels: undefined });
  await b.waitForLog('account up');
  assert.equal(await holderSeenBy(a), 'b');
  await exchange(mock, a, 'hi');
});

test('a node on which the token is refused gives way to one that has a good token', async (t) => {
  const { mock, config, addNode } = await startBots(t, 'telegram', { size: 0 });
  const a = await addNode('a', { config: merge(config, { channels: { telegram: { botToken: '1:revoked' } } }) });
  await until(async () => (await accountsAt(a))[0].health === 'off');
  await addNode('b');
  assert.equal(await holderSeenBy(a), 'b');
  await exchange(mock, a, 'hi');
});

test('an offline node holds no account', async (t) => {
  const { mock, addNode } = await startBots(t, 'telegram', { size: 0 });
  const a = await addNode('a', { args: ['--offline'] });
  assert.deepEqual([await accountsAt(a), mock.calls], [[], []]);
  assert.equal(await holderSeenBy(await addNode('b')), 'b');
});

test('a holder that loses Redis stops polling until it is back', async (t) => {
  const { nodes: [a], mock, redis } = await startBots(t, 'telegram', { size: 1 });
  await until(() => mock.poller);
  await redis.crash();
  await until(() => !mock.poller);
  assert.equal((await a.request('/metrics')).status, 200);
  mock.say({ text: 'meanwhile' });
  await redis.start();
  assert.deepEqual(await posted(mock, 1), ['re: meanwhile']);
});
