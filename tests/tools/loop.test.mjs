import assert from 'node:assert/strict';
import test from 'node:test';
import { startEngine } from '../support/engine.mjs';
import { seededRandom } from '../support/programs.mjs';
import { OPENAI_KEY } from '../support/provider.mjs';
import { until } from '../support/servers.mjs';
import { assertUnseen, obey, startAgent } from './support.mjs';

const MODELS = ['oa/one', 'an/one'];
const read = (path) => ({ name: 'read', arguments: { path } });
const resultsOf = ({ messages }) => messages.filter(({ role }) => role === 'tool').map(({ text }) => text);

for (const model of MODELS) {
  test(`${model}: each call of a round gets its own result`, async (t) => {
    const { round } = await startAgent(t, { agent: { model }, files: { 'work/a': 'A' } });
    const results = await round([
      ['read', { path: 'a' }], ['read', {}], ['read', { path: [7] }], ['read', '{"path":'],
        ['read', { path: 'a', offset: 0 }],
      ['no.such tool', {}],
    ]);
    [/^A$/, /"path" is required/, /"path": must be of type "string"/, /not valid JSON/, /at least 1/,
      /is not available/]
      .forEach((expected, n) => assert.match(results[n], expected));
  });

  test(`${model}: after the last round the model must answer`, async (t) => {
    const script = ({ body }) => (body.tool_choice ? 'done' : { calls: [{ name: 'ls' }] });
    const { engine, provider } = await startAgent(t, { agent: { model }, script, limits: { tool_rounds: 3 } });
    assert.equal((await engine.chat('go')).reply, 'done');
    assert.equal(resultsOf(provider.requests.at(-1)).length, 3);
  });
}

// Of the 15 kB that a first request may have, the rest is kept for the system prompt and for more tools.
test('the default tools take at most 11 kB of a request', async (t) => {
  const config = { tools: { web: { search: { provider: 'brave', apiKey: 'search-key' } } } };
  const { engine, provider } = await startEngine(t, { config });
  await engine.chat('hi');
  const [{ tools, body }] = provider.requests;
  const bytes = Buffer.byteLength(JSON.stringify(body.tools));
  assert.ok(['exec', 'browser', 'web_search', 'message'].every((name) => tools.includes(name)), tools.join());
  assert.ok(bytes <= 11_000, `${bytes} bytes`);
});

test('a model that will not stop calling tools fails the turn, but not the next', async (t) => {
  const { engine, provider } = await startAgent(t,
    { script: () => ({ calls: [{ name: 'ls' }] }), limits: { tool_rounds: 2 } });
  assert.equal((await engine.chat('go')).status, 502);
  assert.equal(engine.logged('tool call').length, 2);
  provider.script = obey;
  assert.equal((await engine.chat('hi')).reply, 're: hi');
});

test('a tool that is not granted is neither offered nor run, for the operator or a guest', async (t) => {
  const { provider, call } = await startAgent(t, { config: { tools: { deny: ['write'] } } });
  for (const options of [{}, { guest: 'ann' }]) {
    assert.match(await call('write', { path: 'f', content: 'x' }, options), /"write" is not available/);
    assert.match(await call('exec', { command: 'touch f' }, options), /"exec" is not available/);
    assert.doesNotMatch(await call('ls', {}, options), /Error|"f"/);
  }
  assert.ok(provider.requests.every(
    ({ tools }) => tools.includes('ls') && !tools.includes('write') && !tools.includes('exec')));
});

test('a tool withheld from one sender is refused to that sender alone', async (t) => {
  const { provider, call } = await startAgent(t,
    { config: { tools: { toolsBySender: { 'id:ann': { deny: ['ls'] } } } } });
  assert.match(await call('ls', {}, { guest: 'ann' }), /is not available/);
  assert.ok(!provider.requests.at(-1).tools.includes('ls'));
  assert.doesNotMatch(await call('ls', {}, { guest: 'bob' }), /Error/);
});

test('a tool withheld from a fallback model is refused to it', async (t) => {
  const config = { agents: { entries: { main: { model: { primary: 'oa/one', fallbacks: ['an/one'] } } },
    main: undefined },
    tools: { allow: ['ls', 'read'], byProvider: { an: { deny: ['ls'] } } } };
  const { provider, call } = await startAgent(t, { config });
  assert.doesNotMatch(await call('ls'), /Error/);
  provider.script = (request) => (request.api === 'openai' ? { status: 500 } : obey(request));
  assert.match(await call('ls'), /is not available/);
  assert.deepEqual(provider.requests.at(-1).tools, ['read']);
});

test('each call leaves an audit line without its arguments or its result', async (t) => {
  const { engine, round } = await startAgent(t);
  await round([['write', { path: 'marker', content: 'marker' }], ['read', { path: 'marker/x' }], ['read', {}],
    [OPENAI_KEY, {}]]);
  await until(() => engine.logged('tool call').length === 4);
  assert.deepEqual(engine.logged('tool call').map(({ agent, tool, outcome }) => [agent, tool, outcome]), [
    ['main', 'write', 'ok'], ['main', 'read', 'failed'], ['main', 'read', 'bad-arguments'],
      ['main', '[secret]', 'refused']]);
  assert.doesNotMatch(JSON.stringify(engine.log), /marker/);
});

test('a key that a tool comes across is hidden', async (t) => {
  const agent = await startAgent(t, { files: { 'work/notes': `key=${OPENAI_KEY}!` } });
  assert.equal(await agent.call('read', { path: 'notes' }), 'key=[secret]!');
  assertUnseen(agent, OPENAI_KEY);
});

test('a placeholder for a key is an ordinary word', async (t) => {
  const config = { models: { providers: { oa: { apiKey: 'ollama' } } } };
  const { call } = await startAgent(t, { config, files: { 'work/notes': 'ollama serve' } });
  assert.equal(await call('read', { path: 'notes' }), 'ollama serve');
});

for (const model of ['oa/small', 'an/small']) {
  // The provider refuses any request in which a call and its result are parted.
  test(`${model} gets whole pairs wherever the history is cut, also after a restart`, async (t) => {
    const random = seededRandom(model.charCodeAt(0));
    const below = (limit) => Math.floor(random() * limit);
    const files = Object.fromEntries(Array.from({ length: 30 }, (_, n) => [`work/${n}`, 'x'.repeat(n ** 2 * 8)]));
    const script = () => (
      below(5) < 3 ? { calls: Array.from({ length: 1 + below(3) }, () => read(`${below(30)}`)) } : 'ok');
    const limits = { tool_rounds: 1000, history_cache_bytes: 0 };
    const config = { agents: { defaults: { compaction: { enabled: false } } } };
    const agent = { model, tools: ['read'] };
    const { engine, provider } = await startAgent(t, { agent, config, files, script, limits });
    for (let n = 0; n < 120; n++) {
      if (n === 60) await engine.reload({ gateway: { limits: { history_cache_bytes: 1 << 20 } } });
      assert.equal((await engine.chat(`turn ${n} ${'y'.repeat(below(300))}`)).reply, 'ok');
    }
    const oldest = new Set(provider.requests.map(({ messages }) => messages[0].text));
    assert.ok(oldest.size > 40, `the history was cut in only ${oldest.size} places`);
  });
}

test('results are capped in sum, the newest least, and the conversation is not forgotten', async (t) => {
  const files = { 'work/big': 'line\n'.repeat(1500), 'work/mid': 'm'.repeat(1000) };
  const rounds = [[read('big'), read('big'), read('big')], [read('mid')]];
  const script = ({ last }) => (last.text !== 'hello' && rounds.length ? { calls: rounds.shift() } : 'ok');
  const { engine, provider } = await startAgent(t, { agent: { model: 'oa/small', tools: ['read'] }, files, script });
  await engine.chat('hello');
  await engine.chat('read them');
  const results = resultsOf(provider.requests.at(-1));
  results.slice(0, 3).forEach((result) => assert.match(result, /^line\n[^]*\[cut to fit the context\]$/));
  assert.equal(results[3], files['work/mid']);
  await engine.restart();
  await engine.chat('and now?');
  assert.ok(provider.requests.every(({ raw, messages }) => raw.length < 2000 * 4 && messages[0].text === 'hello'));
  assert.equal(engine.storedMessages().find(({ role }) => role === 'tool').text, files['work/big']);
});

test('an overflow is retried with shorter results, a bounded number of times', async (t) => {
  const overflow = { status: 400, error: { code: 'context_length_exceeded', message: 'too long' } };
  const { engine, provider, call } = await startAgent(t, { files: { 'work/big': 'x'.repeat(40_000) } });
  provider.script = (request) => (request.raw.length > 15_000 ? overflow : obey(request));
  assert.match(await call('read', { path: 'big' }), /^x{3000,}\n\[cut to fit the context\]$/);
  provider.script = ({ last }) => (last.role === 'tool' ? overflow : { calls: [read('big')] });
  provider.requests.length = 0;
  assert.equal((await engine.chat('again')).status, 400);
  assert.equal(provider.requests.length, 5);
});
