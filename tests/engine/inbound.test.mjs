// /v1/inbound: routing, admission, repeats, trust, and the log line that each message leaves.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { startEngine } from '../support/engine.mjs';
import { occ } from '../support/programs.mjs';
import { gate, until } from '../support/servers.mjs';

const agents = {
  desk: { bindings: [{ channel: 'sms' }, { channel: 'telegram' }] },
  lab: { bindings: [{ channel: 'irc', channels: ['#lab'] }] },
};
const room = { kind: 'channel', id: '7', name: 'Lab' };

test('a message reaches the agent and session that occ predicts', async (t) => {
  const { engine } = await startEngine(t, { config: { agents } });
  for (const where of [{ channel: 'sms', peer: { kind: 'direct', id: 'guest' } }, { channel: 'irc', peer: room }]) {
    const predicted = occ(['route', '--batch', 'gateway.bin'], { cwd: engine.dir, input: JSON.stringify(where) });
    const { agentId, sessionKey, matchedBy } = JSON.parse(predicted.stdout);
    const { reply, ...route } = (await engine.inbound('hi', where)).json;
    assert.deepEqual(route, { agentId, sessionKey, matchedBy });
    assert.match(reply, /hi$/);
  }
});

test('each message logs its binding, its fallback or why it was dropped', async (t) => {
  const { engine } = await startEngine(t, {
    config: { agents, gateway: { default_agent: 'desk' }, channels: { telegram: { dmPolicy: 'disabled' } } },
  });
  await engine.inbound('a', { id: 'bound', channel: 'irc', peer: room });
  await engine.inbound('b', { id: 'fell\nback', channel: 'other' });
  await engine.inbound('c', { id: 'dropped', channel: 'telegram' });
  await engine.waitForLog('message dropped');
  const [bound, fallback, dropped, ...more] = engine.logged(/^message/);
  assert.deepEqual([bound.agent, bound.matchedBy, bound.binding], ['lab', 'binding.peer', 'agents.lab.bindings[0]']);
  assert.deepEqual([fallback.id, fallback.agent, fallback.matchedBy], ['fell\nback', 'desk', 'default']);
  assert.match(dropped.reason, /dmPolicy/);
  assert.deepEqual(more, []);
});

test('a message with no owner is set aside once, and later ones flow', async (t) => {
  const { engine, provider } = await startEngine(t, { config: { agents } });
  const lost = await engine.inbound('anyone?', { channel: 'other' });
  assert.deepEqual([lost.status, lost.json.error.code], [404, 'no-owner']);
  await engine.restart();
  assert.equal((await engine.inbound('hello')).reply, 're: hello');
  assert.equal(provider.requests.length, 1);
  assert.equal(engine.logged('message dropped').length, 1);
  const [row] = engine.query('gateway.sqlite', "SELECT reason, message FROM inbox WHERE state = 'set-aside'");
  assert.match(row.reason, /no-owner/);
  assert.equal(JSON.parse(row.message).text, 'anyone?');
});

test('the policy of a listed channel applies', async (t) => {
  const telegram = { dmPolicy: 'allowlist', allowFrom: ['42'] };
  const { engine } = await startEngine(t, { config: { agents, channels: { telegram } } });
  assert.equal((await engine.inbound('hi', { channel: 'telegram', senderId: '42' })).status, 200);
  assert.equal((await engine.inbound('hi', { channel: 'telegram', senderId: '43' })).status, 403);
  assert.equal((await engine.inbound('hi', { channel: 'telegram', senderId: '42', peer: room })).status, 403);
});

test('a repeated id gets the first answer: during the turn, after it, and after a crash', async (t) => {
  const answer = gate();
  const { engine, provider } = await startEngine(t, { script: () => answer });
  const first = engine.inbound('once', { id: 'same' });
  await until(() => provider.requests.length);
  const during = engine.inbound('twice', { id: 'same' });
  await engine.waitForLog('message repeated');
  answer.open('the answer');
  const { json } = await first;
  assert.deepEqual((await during).json, json);
  assert.deepEqual((await engine.inbound('again', { id: 'same' })).json, json);
  await engine.restart(() => engine.crash());
  assert.deepEqual((await engine.inbound('again', { id: 'same' })).json, json);
  assert.equal(provider.requests.length, 1);

  await engine.inbound('another sender', { id: 'same', senderId: 'other' });
  await engine.inbound('another account', { id: 'same', accountId: 'other' });
  assert.equal(provider.requests.length, 3);
});

test('an id whose turn failed can be sent again', async (t) => {
  const { engine, provider } = await startEngine(t, { script: () => ({ status: 500 }) });
  assert.equal((await engine.inbound('hi', { id: 'same' })).status, 502);
  provider.script = () => 'mended';
  assert.equal((await engine.inbound('hi', { id: 'same' })).reply, 'mended');
});

test('an id is forgotten after its time', async (t) => {
  const { engine } = await startEngine(t, { limits: { seen_id_seconds: 1 } });
  const rows = () => engine.query('gateway.sqlite', 'SELECT id FROM inbox').length;
  await engine.inbound('hi');
  await until(() => rows() === 0);
  assert.equal((await engine.inbound('new text', { id: 'm1' })).reply, 're: new text');
});

test('senders share no history, also after a restart', async (t) => {
  const { engine, provider } = await startEngine(t);
  const seenBy = async (senderId) => {
    await engine.inbound('what was said?', { senderId });
    return provider.requests.at(-1).raw.includes('MARKER');
  };
  await engine.inbound('MARKER', { senderId: 'first' });
  assert.deepEqual([await seenBy('second'), await seenBy('first')], [false, true]);
  await engine.restart();
  assert.deepEqual([await seenBy('second'), await seenBy('first')], [false, true]);
});

test('private files reach only a trusted turn that is not in a room', async (t) => {
  const { engine, provider } = await startEngine(t, {
    files: { 'w/AGENTS.md': 'PUBLIC', 'w/MEMORY.md': 'REMEMBERED', 'w/USER.md': 'PERSONAL' },
    config: {
      gateway: { bridge_token: 'bridge-token-1' },
      channels: { telegram: { dmPolicy: 'open', allowFrom: ['*', '42'] } },
      agents: { main: { workspace: './w', bindings: [{ channel: 'irc', trusted: true }] } },
    },
  });
  const seen = async (turn) => {
    assert.equal((await turn).status, 200);
    return provider.requests.at(-1).raw.match(/PUBLIC|PERSONAL|REMEMBERED/g).join(' ');
  };
  const all = 'PUBLIC PERSONAL REMEMBERED';
  assert.equal(await seen(engine.chat('hi')), all);
  assert.equal(await seen(engine.inbound('hi', { channel: 'irc' })), all);
  assert.equal(await seen(engine.inbound('hi', { channel: 'telegram', senderId: '42' })), all);
  assert.equal(await seen(engine.inbound('hi')), 'PUBLIC');
  assert.equal(await seen(engine.inbound('hi', { channel: 'irc', peer: room })), 'PUBLIC');
  assert.equal(await seen(engine.inbound('hi', { channel: 'telegram', senderId: '43' })), 'PUBLIC');
  assert.equal(await seen(engine.inbound('hi', { channel: 'telegram', senderId: '42', token: 'bridge-token-1' })), 'PUBLIC');
});

test('in a room, the model is told who speaks', async (t) => {
  const { engine, provider } = await startEngine(t);
  await engine.inbound('hi', { peer: room, senderName: 'night\nowl' });
  assert.equal(provider.requests[0].last.text, 'night\\nowl: hi');
});

test('a bad message is told its cause', async (t) => {
  const { engine } = await startEngine(t);
  for (const [fields, cause] of [
    [{ channel: undefined }, /channel/],
    [{ channel: 'openai-user' }, /reserved/],
    [{ channel: 'sms:default' }, /colon/],
    [{ senderId: undefined }, /senderId is required/],
    [{ senderId: 'x'.repeat(600) }, /senderId is longer/],
    [{ id: {} }, /id must be a string/],
    [{ text: ' ' }, /text must be/],
    [{ peer: { kind: 'group', id: ' ' } }, /peer\.id/],
    [{ peer: { kind: 'crowd', id: '1' } }, /kind/],
  ]) {
    const { status, json } = await engine.inbound('hi', fields);
    assert.equal(status, 400);
    assert.match(json.error.message, cause);
  }
});

test('a WebChat visitor shares no session, whatever dmScope says', async (t) => {
  const config = { session: { dmScope: 'main' }, channels: { webchat: { public: true } } };
  const { engine } = await startEngine(t, { config });
  const asVisitor = (name, route, body) => (
    engine.request(`/chat/${route}`, { body, token: null, headers: { 'x-visitor': name.repeat(32) } }));
  await engine.inbound('from the owner');
  await asVisitor('a', 'messages', { text: 'from a' });
  assert.deepEqual((await asVisitor('b', 'history')).json.messages, []);
  assert.deepEqual((await asVisitor('a', 'history')).json.messages, [{ text: 'from a' }, { html: '<p>re: from a</p>\n' }]);
});

test('a conversation that session.sendPolicy denies gets no turn', async (t) => {
  const rules = [
    { action: 'allow', match: { channel: 'SMS' } },
    { action: 'deny', match: { chatType: 'channel' } },
    { action: 'deny', match: { keyPrefix: 'sms:default:direct:quiet' } },
  ];
  const { engine } = await startEngine(t, { config: { session: { sendPolicy: { default: 'deny', rules } } } });
  const status = async (fields) => (await engine.inbound('hi', fields)).status;
  assert.equal(await status({}), 200);
  for (const fields of [{ channel: 'irc' }, { peer: room }, { senderId: 'Quiet' }]) assert.equal(await status(fields), 403);
});
