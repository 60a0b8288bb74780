// The Telegram adapter: what it reads from an update, and how it polls.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import TelegramServer from 'telegram-test-api';
import { startEngine } from '../support/engine.mjs';
import { occ } from '../support/programs.mjs';
import { never } from '../support/provider.mjs';
import { gate, until } from '../support/servers.mjs';
import { QUICK, startOnTelegram } from './start.mjs';
import { refusal, startTelegram } from './telegram.mjs';

const group = { id: -1001, type: 'supergroup', title: 'Room' };
const forum = { ...group, is_forum: true };
const openGroups = { groupPolicy: 'open', groups: { '*': { requireMention: false } } };
const health = async (engine) => (await engine.command('status')).accounts.map((account) => account.health);

test('a conversation works against a server that others wrote', async (t) => {
  const server = new TelegramServer({ port: 19001, host: '127.0.0.1' });
  await server.start();
  const telegram = { apiRoot: 'http://127.0.0.1:19001', botToken: 'sample', dmPolicy: 'open', allowFrom: ['*'] };
  await startEngine(t, { config: { channels: { telegram } }, limits: QUICK });
  t.after(() => server.stop());
  const client = server.getClient('sample', { timeout: 20_000, interval: 20 });
  await client.sendMessage(client.makeMessage('**hello**'));
  assert.equal((await client.getUpdates()).result[0].message.text, 're: <b>hello</b>');
});

test('each event reaches the agent and session that occ predicts, and is answered in its place', async (t) => {
  const agents = {
    desk: { default: true },
    room: { bindings: [{ channel: 'telegram', channels: ['-1001'] }] },
    topic: { bindings: [{ channel: 'telegram', channels: ['-1001:topic:9'] }] },
  };
  const { engine, telegram } = await startOnTelegram(t, { config: { agents }, channel: openGroups });
  const parentPeer = { kind: 'group', id: '-1001' };
  const inTopic = (n) => ({ chat: forum, is_topic_message: true, message_thread_id: n });
  const cases = [
    [{}, { peer: { kind: 'direct', id: '42' } }, ['desk', '42', undefined]],
    [{ chat: group, message_thread_id: 5 }, { peer: parentPeer }, ['room', '-1001', undefined]],
    [inTopic(7), { peer: { kind: 'group', id: '-1001:topic:7' }, parentPeer }, ['room', '-1001', 7]],
    [inTopic(9), { peer: { kind: 'group', id: '-1001:topic:9' }, parentPeer }, ['topic', '-1001', 9]],
    [{ chat: forum }, { peer: { kind: 'group', id: '-1001:topic:1' }, parentPeer }, ['room', '-1001', undefined]],
  ];
  for (const [n, [fields, facts, expected]] of cases.entries()) {
    telegram.say({ text: 'hi', ...fields });
    const { chat, thread } = (await telegram.posted(n + 1))[n];
    const predicted = JSON.parse(occ(['route', '--batch', 'gateway.bin'],
      { cwd: engine.dir, input: JSON.stringify({ channel: 'telegram', ...facts }) }).stdout);
    assert.deepEqual([predicted.agentId, chat, thread], expected);
    assert.equal(engine.storedMessages(predicted.agentId).at(-1).session, predicted.sessionKey);
  }
});

test('a topic has its group\'s tool policy unless it has its own', async (t) => {
  const groups = { '-1001': { requireMention: false, tools: { deny: ['message'] } }, '-1002': { requireMention: false } };
  const { telegram, provider } = await startOnTelegram(t, {
    config: { agents: { main: { tools: ['message'] } } }, channel: { groupPolicy: 'open', groups },
  });
  for (const [n, id] of [-1001, -1002].entries()) {
    telegram.say({ text: 'hi', chat: { ...forum, id }, is_topic_message: true, message_thread_id: 7 });
    await telegram.posted(n + 1);
  }
  assert.deepEqual(provider.requests.map(({ tools }) => tools.includes('message')), [false, true]);
});

test('in a group, the bot answers a mention, its own command or a reply to it', async (t) => {
  const { telegram, engine } = await startOnTelegram(t, { channel: { groupPolicy: 'open' } });
  const entity = (type, offset, length) => ({ entities: [{ type, offset, length }] });
  const fromBot = { message_id: 7, from: { id: telegram.id } };
  for (const fields of [
    { text: 'just talk' },
    { text: '@other_bot hi', ...entity('mention', 0, 10) },
    { text: '/new@other_bot', ...entity('bot_command', 0, 14) },
    { text: 'no reply', is_topic_message: true, message_thread_id: 7, reply_to_message: fromBot },
    { text: '😀😀 @desk_bot yes', ...entity('mention', 5, 9) },
    { text: 'a reply', reply_to_message: fromBot },
    { text: '/new@Desk_bot', ...entity('bot_command', 0, 13) },
  ]) telegram.say({ chat: group, ...fields });
  const posts = await telegram.posted(3);
  assert.deepEqual(posts.map(({ text, replyTo }) => [text, replyTo]),
    [['re: user 42: 😀😀 yes', 5], ['re: user 42: a reply', 6], ['Started a new conversation.', 7]]);
  assert.equal(engine.logged('message dropped').length, 4);
});

test('a message sent as a chat is not authorised by its placeholder, and bots are ignored', async (t) => {
  const { telegram, engine, provider } = await startOnTelegram(t, { channel: { ...openGroups, groupPolicy: 'allowlist', groupAllowFrom: ['42'] } });
  telegram.say({ text: 'anonymous', chat: group, sender_chat: { id: -1007 } });
  telegram.say({ text: 'another bot', from: { id: 77, is_bot: true } });
  telegram.say({ text: 'itself', from: { id: telegram.id, is_bot: true } });
  telegram.say({ text: 'a person', chat: group });
  await telegram.posted();
  assert.equal(provider.requests.length, 1);
  assert.deepEqual(engine.logged('message dropped').map(({ sender }) => sender), ['-1007', '77']);
});

test('typing shows while the model works, also in the General topic', async (t) => {
  const answer = gate();
  const { telegram } = await startOnTelegram(t, { channel: openGroups, script: () => answer });
  telegram.say({ text: 'hi', chat: forum });
  const [typing] = await until(() => telegram.callsOf('sendChatAction').length && telegram.callsOf('sendChatAction'));
  assert.deepEqual([typing.chat_id, typing.message_thread_id, typing.action], ['-1001', 1, 'typing']);
  answer.open('done');
  await telegram.posted();
});

test('a picture and a text file reach the model; anything else gets a notice', async (t) => {
  const { telegram, provider } = await startOnTelegram(t, { script: () => 'ok' });
  const png = Buffer.from('\x89PNG\r\n\x1a\npixels', 'latin1');
  Object.entries({ png, notes: 'zażółć', zip: Buffer.of(80, 75, 0, 255), liar: 'x'.repeat(200_000) })
    .forEach(([id, bytes]) => telegram.files.set(id, bytes));
  const document = (file_id, more) => ({ document: { file_id, file_name: file_id, ...more } });
  for (const fields of [
    { caption: 'look', photo: [{ file_id: 'thumbnail' }, { file_id: 'png' }] },
    document('notes', { mime_type: 'text/plain' }),
    document('zip'),
    document('huge', { file_size: 1e9 }),
    document('liar'),
    document('gone'),
    { voice: { file_id: 'voice', mime_type: 'audio/ogg' } },
    { text: 'after them all' },
  ]) telegram.say(fields);
  await telegram.posted(8);
  assert.ok(provider.requests[0].raw.includes(`data:image/png;base64,${png.toString('base64')}`));
  assert.deepEqual(provider.requests.map(({ last }) => last.text), [
    'look\n\n[Attached: photo, a picture]',
    '[Attached: notes, whose text follows]\nzażółć',
    '[Attached: zip, of a kind that cannot be read]',
    '[Attached: huge, too large to read]',
    '[Attached: liar, too large to read]',
    '[Attached: gone, which could not be fetched]',
    '[Attached: voice, of a kind that cannot be read]',
    'after them all',
  ]);
});

test('a question is taken while its sender\'s large picture is being looked at', async (t) => {
  const looked = gate();
  const { telegram, engine, provider } = await startOnTelegram(t, {
    script: () => looked.then(() => 'ok'), limits: { sender_queued_bytes: 65_536 },
  });
  telegram.files.set('png', Buffer.from(`\x89PNG\r\n\x1a\n${'x'.repeat(65_536)}`, 'latin1'));
  telegram.say({ photo: [{ file_id: 'png' }] });
  await until(() => provider.requests.length);
  telegram.say({ text: 'what is it?' });
  await until(() => engine.logged(/^message (routed|dropped)/).length === 2);
  looked.open();
  assert.deepEqual((await telegram.posted(2)).map(({ text }) => text), ['ok', 'ok']);
});

test('a webhook is registered, checks its secret, and is acknowledged only from disk', async (t) => {
  const webhook = { webhookUrl: 'https://bot.example/hook', webhookSecret: 'hook-secret-1', webhookPath: '/hook' };
  const { telegram, engine, provider } = await startOnTelegram(t, { channel: webhook });
  const update = telegram.say({ text: 'hi' });
  const deliver = async (secret) => (await engine.request('/hook',
    { body: update, token: null, headers: { 'x-telegram-bot-api-secret-token': secret } })).status;
  assert.deepEqual([telegram.webhook.url, telegram.webhook.secret_token], [webhook.webhookUrl, webhook.webhookSecret]);
  assert.deepEqual([await deliver('hook-secret-2'), await deliver('')], [401, 401]);
  assert.equal(await deliver(webhook.webhookSecret), 200);
  assert.equal(engine.query('gateway.sqlite', 'SELECT id FROM inbox').length, 1);
  assert.equal(await deliver(webhook.webhookSecret), 200);
  await telegram.posted();

  await engine.reload({ channels: { telegram: { webhookUrl: undefined } } });
  telegram.say({ text: 'by polling' });
  assert.equal((await telegram.posted(2))[1].text, 're: by polling');
  assert.equal(provider.requests.length, 2);
});

test('one poll is in flight, also across reloads; a rival poller shows in status', async (t) => {
  const { telegram, engine } = await startOnTelegram(t);
  await until(() => telegram.poller);
  await engine.reload({ agents: { main: { system_prompt: 'changed' } } });
  assert.equal(telegram.callsOf('getMe').length, 1);
  await engine.reload({ channels: { telegram: { linkPreview: false } } });
  await until(() => telegram.callsOf('getMe').length === 2 && telegram.poller);
  assert.equal(telegram.conflicts, 0);

  telegram.fault = (method) => (method === 'getUpdates' ? refusal(409, 'Conflict: terminated by other getUpdates request') : undefined);
  const before = telegram.calls.length;
  telegram.poller();
  await until(() => telegram.calls.length >= before + 6);
  const [a, b] = telegram.calls.slice(before + 4);
  assert.ok(b.at - a.at >= 150, 'the delay has doubled from 10 ms');
  const [account] = (await engine.command('status')).accounts;
  assert.deepEqual([account.health, account.lastError], ['down', 'another program is polling with this token']);
  telegram.fault = () => undefined;
  await until(async () => (await health(engine))[0] === 'up');
});

test('a poll that gets no answer is given up, shown in status, and made anew', async (t) => {
  const { telegram, engine } = await startOnTelegram(t, { limits: { poll_seconds: 0, channel_timeout_ms: 500 } });
  let closed = false;
  telegram.fault = () => (response) => response.on('close', () => { closed = true; });
  await engine.waitForLog('account down');
  assert.deepEqual(await health(engine), ['down']);
  await until(() => closed);
  telegram.fault = () => undefined;
  telegram.say({ text: 'hi' });
  await telegram.posted();
});

test('an update whose id is below an earlier one is still taken', async (t) => {
  const { telegram } = await startOnTelegram(t, { limits: { poll_seconds: 0 } });
  telegram.nextId = 1000;
  telegram.say({ text: 'high' });
  await telegram.posted();
  await until(() => telegram.callsOf('getUpdates').at(-1).offset === undefined);
  telegram.nextId = 5;
  telegram.say({ text: 'low' });
  assert.equal((await telegram.posted(2))[1].text, 're: low');
});

test('each account replies for itself; one that fails holds up no other and leaks no token', async (t) => {
  const [first, second, stuck] = await Promise.all([1, 2, 3].map((id) => startTelegram(t, { id })));
  stuck.fault = () => never;
  const accounts = {
    stuck: stuck.config,
    refused: { ...first.config, botToken: '9:WRONG-token-77aa31' },
    nowhere: { apiRoot: 'http://127.0.0.1:1', botToken: '8:UNREACHED-token-5b12' },
    missing: { apiRoot: first.config.apiRoot, botToken: '${UNSET_TOKEN}' },
    first: first.config,
    second: second.config,
    twin: second.config,
  };
  const { engine } = await startEngine(t, { config: { channels: { telegram: { accounts } } }, limits: QUICK });
  second.fault = (method) => (method === 'sendMessage' && !second.posts.length && !second.callsOf(method)[1]
    ? refusal(500, `no route for /bot${second.token}/sendMessage`) : undefined);
  first.say({ text: 'one' });
  second.say({ text: 'two' });
  assert.deepEqual([(await first.posted())[0].text, (await second.posted())[0].text], ['re: one', 're: two']);
  await until(() => engine.logged('account off').length === 3);
  assert.deepEqual(await health(engine), ['connecting', 'off', 'down', 'off', 'up', 'up', 'off']);
  assert.doesNotMatch(JSON.stringify([engine.log, await engine.command('status')]), /WRONG|UNREACHED|e41c97b2/);
});

for (const key of ['apiRoot', 'proxy']) {
  test(`an account whose ${key} is a variable that is not set is off, and goes no other way`, async (t) => {
    const telegram = await startTelegram(t);
    const channels = { telegram: { ...telegram.config, [key]: '${UNSET}' } };
    const { engine } = await startEngine(t, { config: { channels } });
    assert.equal((await engine.waitForLog(/^account /)).cause, `its ${key} is not set`);
    assert.deepEqual(await health(engine), ['off']);
    assert.deepEqual(telegram.callsOf('getMe'), []);
  });
}

test('the usual variable is enough to start a channel that a binding names; --offline starts none', async (t) => {
  const telegram = await startTelegram(t);
  const { engine } = await startEngine(t, {
    config: { channels: { telegram: { ...telegram.config, botToken: undefined } } },
    env: { TELEGRAM_BOT_TOKEN: telegram.token },
    args: ['--offline'],
  });
  telegram.say({ text: 'hi' });
  await engine.chat('time passes');
  assert.deepEqual(telegram.calls, []);
  engine.args = [];
  await engine.restart();
  await telegram.posted();
});

test('the bridge token cannot join the conversations of a channel that the engine runs', async (t) => {
  const token = 'bridge-token-1';
  const { engine } = await startOnTelegram(t, { config: { gateway: { bridge_token: token } } });
  for (const where of [{ channel: ' Telegram' }, { channel: 'telegram', accountId: 'other' }, { channel: 'webchat' }]) {
    assert.equal((await engine.inbound('what was said?', { ...where, senderId: '42', token })).status, 403);
  }
  assert.equal((await engine.inbound('hi', { channel: 'sms', senderId: '42', token })).status, 200);
});

test("a proxy's error page neither turns the account off nor costs a reply", async (t) => {
  const { telegram } = await startOnTelegram(t);
  const failing = new Set(['getUpdates', 'sendMessage']);
  const page = (response) => response.writeHead(404).end('<html>');
  telegram.fault = (method) => (failing.delete(method) ? page : undefined);
  telegram.say({ text: 'one' });
  await telegram.posted(1);
  telegram.say({ text: 'two' });
  assert.deepEqual((await telegram.posted(2)).map(({ text }) => text), ['re: one', 're: two']);
});
