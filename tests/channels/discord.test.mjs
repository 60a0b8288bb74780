// Discord: routing, mentions, replies and the gateway's sessions.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';
import { occ, sourceDir } from '../support/programs.mjs';
import { gate, sendJson, until } from '../support/servers.mjs';
import { BOT, BOT_ROLE, CATEGORY, GENERAL, GUILD, INTERNAL, SUPPORT, USER, startDiscord } from './discord.mjs';
import { agentsOf, fillDisk, healthOf, posted, predict, sessionsOf, startOn } from './start.mjs';

const STAFF = '410000000000000777';
const start = (t, options) => startOn('discord', t, options);
const ask = (mock, channel, text, more) => mock.say({ channel, text: `<@${BOT}> ${text}`, ...more });

const bound = {
  agents: {
    main: { default: true },
    room: { bindings: [{ channel: 'discord', server: GUILD, channels: [SUPPORT] }] },
    shelf: { bindings: [{ channel: 'discord', server: GUILD, channels: [CATEGORY] }] },
    staff: { bindings: [{ channel: 'discord', server: GUILD, roles: [STAFF] }] },
    person: { bindings: [{ channel: 'discord', type: 'dm' }] },
  },
};

test('each kind of chat reaches the agent and the session that occ predicts', async (t) => {
  const { engine, mock } = await start(t, { config: bound });
  const thread = mock.addThread(SUPPORT).id;
  const room = (id) => ({ guildId: GUILD, peer: { kind: 'channel', id } });
  const cases = [
    ['person', {}, { peer: { kind: 'direct', id: USER } }],
    ['room', { channel: SUPPORT }, room(SUPPORT)],
    ['main', { channel: GENERAL }, room(GENERAL)],
    ['staff', { channel: GENERAL, roles: [STAFF] }, { ...room(GENERAL), memberRoleIds: [STAFF] }],
    ['room', { channel: thread }, { ...room(thread), parentPeer: { kind: 'channel', id: SUPPORT } }],
  ];
  for (const [index, [agent, where, facts]] of cases.entries()) {
    const message = mock.say({ text: `<@${BOT}> hello`, ...where });
    await posted(mock, index + 1);
    const { agentId, sessionKey } = predict(engine, { channel: 'discord', ...facts });
    assert.deepEqual([agentsOf(engine).at(-1), agentId], [agent, agent]);
    assert.equal(sessionsOf(engine, agent).at(-1), sessionKey);
    assert.equal(mock.posts[index].chat, message.channel_id);
  }
});

test("a thread has its channel's tool policy", async (t) => {
  const channels = { [SUPPORT]: { tools: { deny: ['message'] } }, [GENERAL]: {} };
  const { mock, provider } = await start(t, { channel: { guilds: { [GUILD]: { channels } } } });
  ask(mock, mock.addThread(GENERAL).id, 'free');
  await posted(mock, 1);
  ask(mock, mock.addThread(SUPPORT).id, 'limited');
  await posted(mock, 2);
  assert.deepEqual(provider.requests.map(({ tools }) => tools.includes('message')), [true, false]);
});

test("a thread that is deleted before it is looked up does not escape its channel's policy", async (t) => {
  const { engine, mock, provider } = await start(t);
  const { id } = mock.addThread(SUPPORT);
  ask(mock, id, 'gone');
  mock.channels.delete(id);
  assert.match((await engine.waitForLog('message dropped')).reason, /deleted/);
  mock.say({ text: 'next' });
  assert.deepEqual([await posted(mock, 1), provider.requests.length], [['re: next'], 1]);
});

test('the two-bots example routes by channel name, through threads, renames and a restart', async (t) => {
  const example = JSON.parse(occ(['parse', `${sourceDir}/examples/two-bots/openclaw.json`]).stdout);
  Object.values(example.agents).forEach((agent) => Object.assign(agent, { model: 'oa/one' }));
  const { engine, mock } = await start(t, {
    config: { agents: example.agents, channels: { telegram: { enabled: false } } },
    channel: { ...example.channels.discord, groupPolicy: undefined },
  });
  const agentIn = async (channel) => {
    const count = mock.posts.length;
    ask(mock, channel, 'hello');
    await posted(mock, count + 1);
    const { agent, matchedBy } = engine.logged('message routed').at(-1);
    return `${agent} by ${matchedBy === 'default' ? 'default' : 'name'}`;
  };
  assert.equal(await agentIn(SUPPORT), 'helpdesk by name');
  assert.equal(await agentIn(INTERNAL), 'teammate by name');
  assert.deepEqual(mock.requested(/^GET .*channels/), []);
  assert.equal(await agentIn(mock.addThread(INTERNAL).id), 'teammate by name');
  assert.equal(await agentIn(mock.addThread(GENERAL, 'internal').id), 'helpdesk by default');

  mock.dispatch('CHANNEL_UPDATE', Object.assign(mock.channels.get(GENERAL), { name: 'internal' }));
  assert.equal(await agentIn(GENERAL), 'teammate by name');
  await engine.restart();
  assert.equal(await agentIn(INTERNAL), 'teammate by name');
});

test("the bot's own role and a reply to the bot are mentions, also after a restart", async (t) => {
  const { engine, mock, provider } = await start(t);
  await engine.restart();
  mock.say({ channel: SUPPORT, text: `<@&${STAFF}> @everyone others`, mention_everyone: true });
  mock.say({ channel: SUPPORT, text: `<@&${BOT_ROLE}> role` });
  mock.say({ channel: SUPPORT, text: 'reply', type: 19, referenced_message: { author: { id: BOT } } });
  mock.say({ channel: SUPPORT, text: `<@!${BOT}> nickname` });
  assert.deepEqual(await posted(mock, 3), ['re: role', 're: reply', 're: nickname']);
  assert.ok(provider.requests.every(({ last }) => !last.text.includes('<@')));
});

test('a notice starts no turn, and a forwarded message does', async (t) => {
  const { mock } = await start(t);
  mock.say({ text: 'pinned', type: 6 });
  mock.say({ text: '', message_snapshots: [{ message: { content: 'forwarded' } }] });
  assert.deepEqual(await posted(mock, 1), ['re: forwarded']);
});

test('a reply pings nobody and has no previews, after a sign of typing', async (t) => {
  const typing = gate();
  const { mock } = await start(t, { script: () => typing.then(() => '@everyone **hi**') });
  ask(mock, SUPPORT, 'hello');
  typing.open(until(() => mock.requested(/typing/).length));
  assert.deepEqual(await posted(mock, 1), ['@everyone **hi**']);
  const { allowed_mentions: mentions, flags, message_reference: reference } = mock.posts[0].body;
  assert.deepEqual([mentions, flags, reference], [{ parse: [] }, 4, undefined]);
});

test('replyToMode ties a reply to its question, and suppressEmbeds can be turned off', async (t) => {
  const { mock } = await start(t, { channel: { replyToMode: 'first', suppressEmbeds: false } });
  const { id } = ask(mock, SUPPORT, 'hello');
  await posted(mock, 1);
  const { flags, message_reference: reference } = mock.posts[0].body;
  assert.deepEqual([flags, reference], [undefined, { message_id: id, fail_if_not_exists: false }]);
});

test('a post whose answer was lost is tried again with its nonce, and shows once', async (t) => {
  const { mock } = await start(t);
  mock.intercept(/messages$/, (response, { body }) => {
    mock.post(mock.directChat(USER), body);
    response.destroy();
  });
  ['a', 'b'].forEach((text) => mock.say({ text }));
  assert.deepEqual(await posted(mock, 2), ['re: a', 're: b']);
  assert.equal(mock.requested(/messages$/).length, 3);
});

test('a global 429 holds back every chat, for its fraction of a second', async (t) => {
  const { engine, mock } = await start(t);
  mock.intercept(/messages$/, (response) => sendJson(response, 429, { retry_after: 0.5, global: true }));
  mock.say({ text: 'a' });
  await engine.waitForLog('reply delayed');
  ask(mock, SUPPORT, 'b');
  await posted(mock, 2);
  const [first, second] = mock.requested(/messages$/);
  assert.ok(second.at - first.at >= 500);
});

test('heartbeats carry the sequence number, and one that is asked for comes at once', async (t) => {
  const { mock } = await start(t, { options: { heartbeatMs: 2_000_000_000 } });
  mock.socket.sendJson({ op: 1, d: null });
  assert.equal((await until(() => mock.sent('heartbeat')[0])).d, 2);
});

for (const [how, end] of Object.entries({
  'a lost connection': (socket) => socket.terminate(),
  'a request to reconnect': (socket) => socket.sendJson({ op: 7 }),
  'a session that may be resumed': (socket) => socket.sendJson({ op: 9, d: true }),
  'the code 4000': (socket) => socket.close(4000),
})) {
  test(`after ${how} it resumes at the resume URL, and misses nothing`, async (t) => {
    const { mock } = await start(t);
    end(mock.socket);
    mock.say({ text: 'meanwhile' });
    await until(() => mock.sent('resume').length);
    assert.deepEqual(await posted(mock, 1), ['re: meanwhile']);
    assert.deepEqual([mock.sent('identify').length, mock.sent('resume').map(({ path }) => path)], [1, ['/resume']]);
  });
}

for (const [how, end] of Object.entries({
  'an invalid session': (socket) => socket.sendJson({ op: 9, d: false }),
  'the code 4009': (socket) => socket.close(4009),
})) {
  test(`after ${how} it waits, identifies afresh, and warns of the gap`, async (t) => {
    const { engine, mock } = await start(t, { limits: { send_pace_percent: 10 } });
    end(mock.socket);
    await until(() => engine.logged('account up').length === 2);
    const [first, second] = mock.sent('identify');
    assert.ok(second.at - first.at >= 450);
    assert.deepEqual([mock.sent('resume').length, engine.logged(/cannot be resumed/).length], [0, 1]);
    mock.say({ text: 'anew' });
    assert.deepEqual(await posted(mock, 1), ['re: anew']);
  });
}

test('resumes that keep failing come further apart, and then it identifies', async (t) => {
  const { mock } = await start(t, { limits: { channel_backoff_ms: 40 } });
  mock.onResume = (socket) => socket.close(4000);
  mock.socket.terminate();
  await until(() => mock.sent('identify').length === 2);
  const times = mock.sent('resume').map(({ at }) => at);
  assert.equal(times.length, 5);
  assert.ok(times[4] - times[3] >= 300, `${times}`);
});

test('resumes that succeed and then fail at once also come further apart', async (t) => {
  const { mock } = await start(t, { limits: { channel_backoff_ms: 40 } });
  mock.onResume = (socket) => [{ op: 0, t: 'RESUMED', s: 2, d: {} }, { op: 7 }].forEach(socket.sendJson);
  mock.socket.terminate();
  await until(() => mock.sent('resume').length === 6);
  assert.ok(mock.sent('resume')[5].at - mock.sent('resume')[4].at >= 300);
});

test('an outage does not cost the session', async (t) => {
  const { mock } = await start(t);
  mock.onResume = (socket) => socket.terminate();
  mock.intercept(/gateway/, (response) => {
    mock.onResume = undefined;
    response.destroy();
  }, 3);
  mock.socket.terminate();
  mock.say({ text: 'meanwhile' });
  assert.deepEqual(await posted(mock, 1), ['re: meanwhile']);
  assert.equal(mock.sent('identify').length, 1);
});

test('it never resumes from past a message that is not stored', async (t) => {
  const { engine, mock, provider } = await start(t);
  const makeRoom = fillDisk(engine);
  mock.say({ text: 'held' });
  await engine.waitForLog('account down');
  mock.socket.terminate();
  assert.equal((await until(() => mock.sent('resume')[0])).d.seq, 2);
  makeRoom();
  assert.deepEqual(await posted(mock, 1), ['re: held']);
  assert.equal(provider.requests.length, 1);
});

test('with more messages waiting than it will hold, it hangs up and gets the rest by a resume', async (t) => {
  const { engine, mock } = await start(t);
  const thread = mock.addThread(SUPPORT).id;
  const answer = gate();
  mock.intercept(/^GET .*channels/, (response, request, proceed) => answer.then(proceed));
  for (let i = 0; i < 2100; i++) mock.say({ channel: thread, text: 'chatter' });
  ask(mock, thread, 'last');
  assert.match((await engine.waitForLog('account down')).cause, /too many/);
  answer.open();
  assert.deepEqual(await posted(mock, 1), ['re: last']);
  await until(() => engine.logged('message dropped').length === 2100);
});

test('a missing intent turns the account off, and says what to do', async (t) => {
  const { engine, mock } = await start(t);
  mock.socket.close(4014);
  assert.match((await engine.waitForLog('account off')).cause, /Message Content intent/);
  assert.deepEqual([healthOf(engine), mock.sockets.length], [['off'], 1]);
});

test("it leaves the last of the day's identifies alone until they are reset", async (t) => {
  const prepare = ({ startLimit }) => Object.assign(startLimit, { remaining: 3, reset_after: 500 });
  const { engine, mock } = await start(t, { prepare, up: false });
  assert.match((await engine.waitForLog('account down')).cause, /nearly used up/);
  mock.startLimit.remaining = 1000;
  await engine.waitForLog('account up');
  assert.ok(mock.sockets[0].openedAt - mock.requests[0].at >= 490);
});

test("a new token is not sent to the old bot's session", async (t) => {
  const { engine, mock } = await start(t);
  const other = await startDiscord(t, { token: 'another-token-8b1d' });
  await engine.reload({ channels: { discord: other.config } });
  await until(() => other.sent('identify').length);
  assert.deepEqual([mock.sockets.length, other.sent('resume').length], [1, 0]);
});

test('a global 429 holds back the sign of typing too', async (t) => {
  const script = ({ last }) => (last.text.endsWith('slow') ? sleep(600, 'late') : 'quick');
  const { engine, mock } = await start(t, { script });
  mock.intercept(/messages$/, (response) => sendJson(response, 429, { retry_after: 1.5, global: true }));
  mock.say({ text: 'a' });
  await engine.waitForLog('reply delayed');
  ask(mock, SUPPORT, 'slow');
  await posted(mock, 2);
  assert.deepEqual(mock.requested(new RegExp(`${SUPPORT}/typing`)), []);
});
