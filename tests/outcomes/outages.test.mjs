// What a chat gets while its models fail.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { startOnTelegram } from '../channels/start.mjs';
import { event } from '../support/provider.mjs';
import { until } from '../support/servers.mjs';
import { inTurn, rawStream, texts } from './support.mjs';

const echo = ({ last }) => `re: ${last.text}`;
const delays = (engine, count) => until(() => engine.logged('turn delayed').length >= count);

for (const status of [429, 500, 529]) {
  test(`stored messages outlast a time of ${status}, and are answered in order`, async (t) => {
    const { engine, telegram, provider } = await startOnTelegram(t, { script: () => ({ status }), limits: { provider_backoff_ms: 5 } });
    for (const [user, text] of [[1, 'a'], [2, 'b'], [1, 'c']]) telegram.say({ user, text });
    await delays(engine, 6);
    provider.script = echo;
    const posts = texts(await telegram.posted(3));
    assert.deepEqual([posts.filter((text) => text !== 're: b'), posts.length], [['re: a', 're: c'], 3]);
    assert.match((await engine.request('/metrics')).text, /outcome="ok"\} 3\n[^]*ocl_turn_delays_total\{agent="main"\} [1-9]/);
    assert.equal((await engine.command('status')).agents[0].failed, 0);
  });
}

test('a turn goes on after its last step, and runs no tool twice', async (t) => {
  const { engine, telegram, provider } = await startOnTelegram(t, {
    config: { agents: { main: { tools: ['ls'] } } },
    script: ({ last }) => (last.role === 'user' ? { calls: [{ name: 'ls' }] } : { fault: 'busy' }),
  });
  telegram.say({ text: 'look' });
  await delays(engine, 2);
  provider.script = ({ messages }) => messages.map(({ role }) => role).join();
  assert.deepEqual(texts(await telegram.posted()), ['user,assistant,tool']);
  assert.equal(engine.logged('tool call').length, 1);
});

test('a long wait is announced once, a stop does not wait for it, and the next start answers', async (t) => {
  const { engine, telegram, provider } = await startOnTelegram(t,
    { script: () => ({ fault: 'busy' }), limits: { outage_notice_ms: 20, drain_timeout_ms: 3_600_000 } });
  telegram.say({ text: 'a' });
  await telegram.posted();
  await engine.restart();
  await delays(engine, engine.logged('turn delayed').length + 6);
  provider.script = echo;
  const [notice, ...rest] = texts(await telegram.posted(2));
  assert.match(notice, /Your message is kept/);
  assert.deepEqual(rest, ['re: a']);
});

test('past outage_wait_ms the sender gets an apology, and the message can be run again', async (t) => {
  const { engine, telegram, provider } = await startOnTelegram(t, { script: () => ({ fault: 'busy' }), limits: { outage_wait_ms: 50 } });
  telegram.say({ text: 'a' });
  assert.match((await telegram.posted())[0].text, /^Sorry/);
  provider.script = echo;
  await engine.command('inbox', 'retry', 'all');
  assert.equal((await telegram.posted(2))[1].text, 're: a');
});

test('a message that breaks the server does not hold up its conversation', async (t) => {
  const { telegram } = await startOnTelegram(t, { script: (request) => (request.last.text === 'a' ? { status: 500 } : echo(request)) });
  for (const text of ['a', 'b']) telegram.say({ text });
  assert.deepEqual(texts(await telegram.posted(2)).map((text) => text.slice(0, 5)), ['Sorry', 're: b']);
});

test('a message whose answers are broken, and paid for, is not tried for hours', async (t) => {
  const broken = rawStream(event({ choices: [{ delta: {}, finish_reason: 'malformed_function_call' }], usage: { completion_tokens: 900 } }));
  const { telegram } = await startOnTelegram(t, { script: () => broken });
  telegram.say({ text: 'a' });
  assert.match((await telegram.posted())[0].text, /^Sorry/);
});

test('a turn that runs out of time while it waits for its model is kept', async (t) => {
  const { telegram } = await startOnTelegram(t, {
    script: inTurn({ status: 429, headers: { 'retry-after-ms': '1500' } }, 'ok'), limits: { turn_timeout_ms: 1000 },
  });
  telegram.say({ text: 'a' });
  assert.deepEqual(texts(await telegram.posted()), ['ok']);
});

test('a caller does not wait out an outage behind a stored message of its conversation', async (t) => {
  const { engine, telegram, provider } = await startOnTelegram(t, { script: () => ({ fault: 'busy' }) });
  telegram.say({ user: 7, text: 'a' });
  const { session } = await engine.waitForLog('turn delayed');
  const { json } = await engine.chat('b', { headers: { 'x-openclaw-session-key': session } });
  assert.match(json.error.message, /HTTP 5\d\d/);
  provider.script = echo;
  assert.deepEqual(texts(await telegram.posted()), ['re: a']);
});

test('a fallback with a bad key does not end the wait for the main model', async (t) => {
  const { engine, telegram, provider } = await startOnTelegram(t, {
    config: { agents: { defaults: { model: { primary: 'oa/one', fallbacks: ['an/one'] } } } },
    script: ({ api }) => ({ fault: api === 'openai' ? 'busy' : 'key' }),
  });
  telegram.say({ text: 'a' });
  await delays(engine, 2);
  provider.script = echo;
  assert.deepEqual(texts(await telegram.posted()), ['re: a']);
});

for (const [cause, reply, told, agent = {}] of [
  ['no credit', { status: 402, error: { message: 'Add *funds* at <billing>.' } }, /no credit[^]*oa\/one: HTTP 402: Add \*funds\* at <billing>\./],
  ['a bad key', { fault: 'key' }, /refused the API key/],
  ['the budget', 'spent', /budget\.daily_tokens/, { budget: { daily_tokens: 1 } }],
]) {
  test(`the owner is told of ${cause}, and a guest is not`, async (t) => {
    const { engine, telegram } = await startOnTelegram(t,
      { script: () => reply, channel: { dmPolicy: 'open', allowFrom: ['7', '*'] }, config: { agents: { main: agent } } });
    await engine.chat('first');
    telegram.say({ user: 7, text: 'a' });
    assert.match((await telegram.posted())[0].text, told);
    telegram.say({ user: 8, text: 'b' });
    assert.equal((await telegram.posted(2))[1].text, 'Sorry, I could not answer that. Please try again later.');
  });
}
