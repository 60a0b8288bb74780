// Slack: routing, its doubled mentions, mrkdwn, Socket Mode and signed requests.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { createEmulator } from 'emulate';
import { startEngine } from '../support/engine.mjs';
import { gate, sendJson, serve, until } from '../support/servers.mjs';
import { BOT, ENGINEERING, HUDDLE, SUPPORT, TEAM, USER, sign } from './slack.mjs';
import { QUICK_FOR_GUESTS, agentsOf, fillDisk, healthOf, posted, predict, sessionsOf, startOn } from './start.mjs';

const SECRET = 'signing-secret-41c7e09b';
const BY_HTTP = { mode: 'http', signingSecret: SECRET, appToken: undefined };
const start = (t, options) => startOn('slack', t, options);
const ask = (mock, channel, text, more) => mock.say({ channel, text: `<@${BOT}> ${text}`, ...more });

function deliver(engine, payload, { secret = SECRET, seconds, path = '/slack/events' } = {}) {
  const body = JSON.stringify(payload);
  return engine.request(path, { body, token: null, headers: sign(secret, body, seconds) });
}

const bound = {
  agents: {
    main: { default: true },
    room: { bindings: [{ channel: 'slack', workspace: 'acme', channels: ['#support'] }] },
    foreign: { bindings: [{ channel: 'slack', workspace: 'other', channels: ['#engineering'] }] },
    person: { bindings: [{ channel: 'slack', type: 'dm' }] },
  },
};

test('each kind of chat reaches the agent and the session that occ predicts', async (t) => {
  const { engine, mock } = await start(t, { config: bound, channel: { dm: { groupEnabled: true } } });
  const cases = [
    ['person', undefined, { kind: 'direct', id: USER }],
    ['room', SUPPORT, { kind: 'channel', id: SUPPORT, name: 'support' }],
    ['main', ENGINEERING, { kind: 'channel', id: ENGINEERING, name: 'engineering' }],
    ['main', HUDDLE, { kind: 'group', id: HUDDLE }],
  ];
  for (const [index, [agent, channel, peer]] of cases.entries()) {
    ask(mock, channel, 'hello');
    await posted(mock, index + 1);
    const { agentId, sessionKey } = predict(engine, { channel: 'slack', teamId: TEAM, teamName: 'acme', peer });
    assert.deepEqual([agentsOf(engine).at(-1), agentId], [agent, agent]);
    assert.equal(sessionsOf(engine, agent).at(-1), sessionKey);
  }
});

test("a thread has its channel's agent and tool policy, its own session, and the reply", async (t) => {
  const { engine, mock, provider } = await start(t, {
    config: bound, channel: { channels: { [SUPPORT]: { tools: { deny: ['message'] } } } },
  });
  const { ts } = ask(mock, SUPPORT, 'top');
  await posted(mock, 1);
  ask(mock, SUPPORT, 'below', { thread_ts: ts });
  await posted(mock, 2);
  const key = `agent:room:slack:channel:${SUPPORT.toLowerCase()}`;
  assert.deepEqual(sessionsOf(engine, 'room'), [key, `${key}:thread:${ts}`]);
  assert.deepEqual(mock.posts.map(({ body }) => body.thread_ts), [undefined, ts]);
  assert.ok(!provider.requests[1].tools.includes('message'));
});

test('with replyToMode a reply opens a thread, where the conversation goes on', async (t) => {
  const { mock, provider } = await start(t, { channel: { replyToMode: 'all' } });
  const { ts } = ask(mock, SUPPORT, 'top');
  await posted(mock, 1);
  ask(mock, SUPPORT, 'below', { thread_ts: ts });
  await posted(mock, 2);
  assert.deepEqual(mock.posts.map(({ body }) => body.thread_ts), [ts, ts]);
  assert.equal(provider.requests[1].messages.length, 3);
});

test("a reply in a thread under the bot's own post needs no mention", async (t) => {
  const { mock } = await start(t);
  mock.say({ channel: SUPPORT, text: 'elsewhere', thread_ts: '1700000000.000100', parent_user_id: USER });
  mock.say({ channel: SUPPORT, text: 'why', thread_ts: '1700000000.000200', parent_user_id: BOT });
  assert.deepEqual(await posted(mock, 1), ['re: why']);
});

test('a name is fetched once, and follows a rename', async (t) => {
  const { engine, mock } = await start(t, { config: bound });
  ask(mock, ENGINEERING, 'before');
  await posted(mock, 1);
  mock.dispatch({ type: 'channel_rename', channel: { id: ENGINEERING, name: 'support' } });
  ask(mock, ENGINEERING, 'after');
  await posted(mock, 2);
  assert.deepEqual([agentsOf(engine), mock.requested(/conversations/).length], [['main', 'room'], 1]);
});

test('a channel whose name is refused is still answered, and the log says why', async (t) => {
  const { engine, mock } = await start(t);
  mock.intercept(/conversations/, (response) => sendJson(response, 200, { ok: false, error: 'missing_scope' }));
  ask(mock, SUPPORT, 'nameless');
  assert.deepEqual(await posted(mock, 1), ['re: nameless']);
  assert.equal((await engine.waitForLog('lookup refused')).reason, 'missing_scope');
});

test('message and app_mention give one turn, in either order, alone or again', async (t) => {
  const { mock, provider } = await start(t);
  const orders = ['ma', 'am', 'm', 'a', 'mama'];
  for (const order of orders) {
    const message = mock.message({ channel: SUPPORT, text: `<@${BOT}|bot> ${order}` });
    [...order].forEach((kind) => mock.dispatch(kind === 'm' ? message : mock.mentionOf(message)));
  }
  ask(mock, SUPPORT, 'end');
  assert.deepEqual(await posted(mock, 6), [...orders, 'end'].map((order) => `re: ${order}`));
  assert.equal(provider.requests.length, 6);
});

test('edits, joins and other events are acknowledged, and start no turn', async (t) => {
  const { mock, provider } = await start(t);
  mock.say({ subtype: 'message_changed', message: { text: 'edited' } });
  mock.say({ subtype: 'channel_join', channel: SUPPORT, text: `<@${BOT}> has joined` });
  mock.dispatch({ type: 'reaction_added', user: USER });
  mock.say({ text: 'real' });
  assert.deepEqual(await posted(mock, 1), ['re: real']);
  await until(() => mock.unacknowledged.size === 0);
  assert.equal(provider.requests.length, 1);
});

test('the model reads text as it was typed', async (t) => {
  const { mock, provider } = await start(t);
  mock.say({ text: 'a &lt;b&gt; &amp;lt; <https://a.test/?x=1&amp;y=2|docs> <http://b.test|b.test> <https://c.test> '
    + `<#C1|general> <@U2> <!here> <!subteam^S1|@ops> &lt;@${BOT}&gt;` });
  await posted(mock, 1);
  assert.equal(provider.requests[0].last.text,
    `a <b> &lt; docs (https://a.test/?x=1&y=2) b.test https://c.test #general @U2 @here @ops <@${BOT}>`);
});

test('Markdown becomes mrkdwn, which pings nobody and has no previews', async (t) => {
  const pairs = [
    ['# Title', '*Title*'],
    ['**bold** *slanted* ~~gone~~ `a<b`', '*bold* _slanted_ ~gone~ `a&lt;b`'],
    ['[docs](https://a.test/?x=1|2&y)', '<https://a.test/?x=1%7C2&amp;y|docs>'],
    ['> one\n> two', '> one\n> two'],
    ['```c\n<!channel>\n```', '```\n&lt;!channel&gt;\n```'],
    ['<@U1> <!here> [all](!everyone)', '&lt;@U1&gt; &lt;!here&gt; all (!everyone)'],
  ];
  const { mock } = await start(t, { script: () => pairs.map(([markdown]) => markdown).join('\n\n') });
  mock.say({ text: 'go' });
  assert.deepEqual(await posted(mock, 1), [pairs.map(([, mrkdwn]) => mrkdwn).join('\n\n')]);
  assert.deepEqual([mock.posts[0].body.unfurl_links, mock.posts[0].body.unfurl_media], [false, false]);
});

test('an error that comes as HTTP 200 is retried or set aside, by its kind', async (t) => {
  const { engine, mock } = await start(t);
  for (const error of ['not_in_channel', 'service_unavailable']) {
    mock.intercept(/postMessage/, (response) => sendJson(response, 200, { ok: false, error }));
  }
  ['a', 'b'].forEach((text) => mock.say({ text }));
  assert.deepEqual(await posted(mock, 1), ['re: b']);
  assert.match((await engine.waitForLog('reply set aside')).reason, /not_in_channel/);
});

test('a recalled socket serves until the next has said hello', async (t) => {
  const { engine, mock } = await start(t);
  const old = mock.socket;
  const url = gate();
  mock.intercept(/connections\.open/, (response, request, proceed) => url.then(proceed));
  old.sendJson({ type: 'disconnect', reason: 'warning' });
  mock.say({ text: 'between' });
  await until(() => mock.posts.length && mock.unacknowledged.size === 0);
  url.open();
  await until(() => old.closedAt);
  assert.deepEqual([mock.sockets.length, old.closeCode], [2, 1000]);
  mock.say({ text: 'after' });
  assert.deepEqual(await posted(mock, 2), ['re: between', 're: after']);
  assert.deepEqual(engine.logged('account down'), []);
});

test('any other disconnect is reported, and followed by a new socket', async (t) => {
  const { engine, mock } = await start(t);
  mock.socket.sendJson({ type: 'disconnect', reason: 'too_many_websockets' });
  assert.match((await engine.waitForLog('account down')).cause, /too_many_websockets/);
  await until(() => mock.sockets[0].closedAt && engine.logged('account up').length === 2);
});

test('a refused app token turns the account off, by name', async (t) => {
  const { engine } = await start(t, { channel: { appToken: 'xapp-revoked' }, up: false });
  assert.equal((await engine.waitForLog('account off')).cause, 'Slack refused its appToken: invalid_auth');
  assert.deepEqual(healthOf(engine), ['off']);
});

test('over HTTP, only a fresh and rightly signed request is read', async (t) => {
  const { engine, mock } = await start(t, { channel: BY_HTTP });
  const verification = { type: 'url_verification', challenge: 'c0ffee' };
  const event = (text) => mock.callback(mock.message({ text }));
  assert.equal((await deliver(engine, verification)).text, 'c0ffee');
  assert.equal((await deliver(engine, verification, { secret: 'wrong' })).status, 401);
  assert.equal((await deliver(engine, event('stale'), { seconds: Math.floor(Date.now() / 1000) - 310 })).status, 401);
  assert.equal((await engine.request('/slack/events', { body: event('unsigned'), token: null })).status, 401);
  assert.equal((await deliver(engine, { type: 'app_rate_limited' })).status, 200);
  assert.equal((await deliver(engine, event('signed'))).status, 200);
  assert.deepEqual([await posted(mock, 1), mock.sockets], [['re: signed'], []]);
});

test('over HTTP, what is not stored gets a 503, and its retry one answer', async (t) => {
  const path = '/hooks/slack';
  const { engine, mock } = await start(t, { channel: { ...BY_HTTP, webhookPath: path } });
  const [first, second] = ['a', 'b'].map((text) => mock.callback(mock.message({ text })));
  const makeRoom = fillDisk(engine);
  assert.equal((await deliver(engine, first, { path })).status, 503);
  makeRoom();
  for (const event of [first, first, second]) assert.equal((await deliver(engine, event, { path })).status, 200);
  assert.deepEqual(await posted(mock, 2), ['re: a', 're: b']);
});

test("it works with a third party's Web API", async (t) => {
  const { server, port } = await serve(t, () => {});
  server.close();
  const botToken = 'xoxb-emulated-0c5a';
  const emulator = await createEmulator({ service: 'slack', port, seed: { slack: {
    team: { domain: 'acme' }, users: [{ name: 'helper' }], channels: [{ name: 'support' }], strict_scopes: true,
    tokens: [{ token: botToken, user: 'helper', scopes: ['chat:write', 'channels:read', 'channels:history'] }],
  } } });
  t.after(() => { emulator.close(); });
  const apiRoot = `http://127.0.0.1:${port}/api`;
  const call = (method, fields) => fetch(`${apiRoot}/${method}`, {
    method: 'POST', headers: { authorization: `Bearer ${botToken}` }, body: new URLSearchParams(fields),
  }).then((response) => response.json());
  const { user_id: bot, team_id: team } = await call('auth.test');
  const channel = (await call('conversations.list')).channels.find(({ name }) => name === 'support').id;
  const { ts } = await call('chat.postMessage', { channel, text: 'a question' });

  const { engine } = await startEngine(t, {
    config: { ...bound, channels: { slack: { ...BY_HTTP, botToken, apiRoot, groupPolicy: 'open' } } },
    limits: QUICK_FOR_GUESTS, script: () => '**An** answer',
  });
  await engine.waitForLog('account up');
  const event = {
    type: 'app_mention', user: USER, channel, ts: '1800000000.000001', thread_ts: ts, text: `<@${bot}> hi`,
  };
  await deliver(engine, { type: 'event_callback', team_id: team, event });
  const reply = await until(async () => (await call('conversations.replies', { channel, ts })).messages[1]);
  assert.deepEqual([reply.text, agentsOf(engine)], ['*An* answer', ['room']]);
});
