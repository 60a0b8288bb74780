// The message tool: where an agent may write.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { startEngine } from '../support/engine.mjs';
import { until } from '../support/servers.mjs';
import { QUICK } from './start.mjs';
import { refusal, startTelegram } from './telegram.mjs';

const OWNER = 1;

// A message's text is the call's arguments, and the reply is the call's result.
const script = ({ last }) => (last.role === 'tool' ? last.text : { text: 'thinking aloud', calls: [{ name: 'message', arguments: last.text }] });

async function start(t) {
  const [own, foreign] = await Promise.all([11, 12].map((id) => startTelegram(t, { id })));
  const bound = (account) => ({ tools: ['message'], bindings: [{ channel: 'telegram', account }] });
  const running = await startEngine(t, {
    script,
    limits: QUICK,
    config: {
      agents: { desk: bound('own'), other: bound('foreign'), unbound: { tools: ['message'] } },
      channels: { telegram: { accounts: { own: { ...own.config, allowFrom: ['*', `${OWNER}`] }, foreign: foreign.config } } },
    },
  });
  const ask = async (user, call) => {
    const from = own.posts.length;
    own.say({ user, text: JSON.stringify({ message: 'NOTE', ...call }) });
    await until(() => own.posts.slice(from).some(({ text }) => text !== 'NOTE'));
    return own.posts.slice(from).map(({ chat, text }) => `${chat}: ${text}`);
  };
  return { ...running, own, foreign, ask };
}

test('a guest\'s turn can write only to its own conversation, and only replies are posted', async (t) => {
  const { ask, foreign, engine } = await start(t);
  assert.deepEqual(await ask(42, {}), ['42: NOTE', '42: Delivered.']);
  assert.deepEqual(await ask(42, { target: '42' }), ['42: NOTE', '42: Delivered.']);
  for (const call of [{ target: '43' }, { accountId: 'foreign' }, { threadId: '7' }, { channel: 'slack' }]) {
    assert.deepEqual(await ask(42, call), ['42: Error: in this conversation, messages can go only to it']);
  }
  const bridged = await engine.inbound('{"message":"NOTE"}', { channel: 'telegram', accountId: 'foreign', senderId: '42' });
  assert.match(bridged.reply, /takes only your reply/);
  assert.deepEqual(foreign.posts, []);
});

test('a trusted turn can write to any chat, through the agent\'s own accounts alone', async (t) => {
  const { ask, own, foreign, engine } = await start(t);
  assert.deepEqual(await ask(OWNER, { target: '43' }), ['43: NOTE', '1: Delivered.']);
  assert.match((await ask(OWNER, { target: '43', accountId: 'foreign' }))[0], /no such account/);
  const call = JSON.stringify({ message: 'NOTE', target: '-5:topic:3' });
  assert.match((await engine.chat(call, { agent: 'unbound' })).reply, /no such account/);
  assert.equal((await engine.chat(call, { agent: 'desk' })).reply, 'Delivered.');
  assert.deepEqual([own.posts.at(-1).chat, own.posts.at(-1).thread, foreign.posts], ['-5', 3, []]);
});

test('a send that the channel refuses fails visibly', async (t) => {
  const { ask, own } = await start(t);
  own.fault = (method, { chat_id }) => (chat_id === '43' ? refusal(400, 'Bad Request: chat not found') : undefined);
  assert.match((await ask(OWNER, { target: '43' }))[0], /not delivered: HTTP 400: Bad Request: chat not found/);
});
