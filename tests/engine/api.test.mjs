// The OpenAI-compatible API through the official client, against a provider that others wrote.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import { test } from 'node:test';
import { LLMock } from '../support/aimock.mjs';
import OpenAI from 'openai';
import { startEngine, TOKEN } from '../support/engine.mjs';
import { modelsAt } from '../support/provider.mjs';
import { gate } from '../support/servers.mjs';

const agents = { gpt: { model: 'oa/one', default: true }, claude: { model: 'an/one' } };
const clientOf = (engine, apiKey = TOKEN) => new OpenAI({ baseURL: `${engine.url}/v1`, apiKey, maxRetries: 0 });
const user = (content) => ({ role: 'user', content });
const REPLY = 'Zażółć gęślą jaźń, "quoted" \\ and\na second line.';

async function startOnAimock(t) {
  const mock = new LLMock({ port: 0, chunkSize: 5 });
  mock.onMessage('hello', { content: REPLY });
  await mock.start();
  const { engine } = await startEngine(t, { config: { agents, models: modelsAt(mock.url) } });
  t.after(() => mock.stop());
  return { engine, mock };
}

for (const [agent, path] of [['gpt', '/v1/chat/completions'], ['claude', '/v1/messages']]) {
  test(`${agent} answers whole and streamed through ${path}`, async (t) => {
    const { engine, mock } = await startOnAimock(t);
    const request = { model: `openclaw/${agent}`, messages: [user('hello')] };
    const whole = await clientOf(engine).chat.completions.create(request);
    assert.deepEqual([whole.choices[0].message.content, whole.choices[0].finish_reason], [REPLY, 'stop']);
    const streamed = await clientOf(engine).chat.completions.stream(request).finalChatCompletion();
    assert.equal(streamed.choices[0].message.content, REPLY);
    assert.deepEqual(mock.getRequests().map((entry) => entry.path), [path, path]);
  });

  test(`${agent} gets past a passing error from aimock`, async (t) => {
    const { engine, mock } = await startOnAimock(t);
    mock.nextRequestError(503);
    assert.equal((await engine.chat('hello', { agent })).reply, REPLY);
  });

  test(`${agent} reports usage, cached tokens included`, async (t) => {
    const { engine } = await startEngine(t, { config: { agents } });
    const stream = clientOf(engine).chat.completions.stream(
      { model: `openclaw/${agent}`, messages: [user('hi')], stream_options: { include_usage: true } });
    assert.deepEqual((await stream.finalChatCompletion()).usage,
      { prompt_tokens: 30, completion_tokens: 5, total_tokens: 35, prompt_tokens_details: { cached_tokens: 20 } });
  });
}

test('text is passed on before the model has finished', async (t) => {
  const rest = gate();
  const { engine } = await startEngine(t, { script: () => ({ text: ['first', rest] }) });
  const pieces = [];
  for await (const chunk of await clientOf(engine).chat.completions.create(
    { model: 'openclaw', messages: [user('hi')], stream: true })) {
    pieces.push(chunk.choices[0].delta.content);
    rest.open('second');
  }
  assert.deepEqual(pieces, ['first', 'second', undefined]);
});

test('models name agents', async (t) => {
  const { engine, provider } = await startEngine(t, { config: { agents } });
  const client = clientOf(engine);
  assert.deepEqual((await client.models.list()).data.map(({ id }) => id),
    ['openclaw', 'openclaw/default', 'openclaw/gpt', 'openclaw/claude']);
  assert.equal((await client.models.retrieve('openclaw/claude')).id, 'openclaw/claude');
  for (const model of ['openclaw', 'openclaw/default', 'openclaw/Claude', 'openclaw:claude', 'agent:claude']) {
    await client.chat.completions.create({ model, messages: [user('hi')] });
  }
  await engine.chat('hi', { headers: { 'x-openclaw-agent-id': 'claude' } });
  assert.deepEqual(provider.requests.map(({ api }) => api),
    ['openai', 'openai', 'anthropic', 'anthropic', 'anthropic', 'anthropic']);
  for (const model of ['openclaw/nobody', 'gpt-4o']) {
    await assert.rejects(client.chat.completions.create({ model, messages: [user('hi')] }), OpenAI.NotFoundError);
  }
});

test('"user" names a conversation; without it the request brings its own', async (t) => {
  const { engine, provider } = await startEngine(t);
  const texts = () => provider.requests.at(-1).messages.map(({ text }) => text);
  const create = (body) => clientOf(engine).chat.completions.create({ model: 'openclaw', ...body });
  const earlier = [{ role: 'system', content: 'Be brief.' }, user('a'), { role: 'assistant', content: 'b' }];

  await create({ messages: [...earlier, user('c')] });
  assert.deepEqual(texts(), ['a', 'b', 'c']);
  assert.match(provider.requests[0].system, /Be brief\./);
  await create({ messages: [user('alone')] });
  assert.deepEqual(texts(), ['alone']);

  await create({ user: 'ann', messages: [...earlier, user('c')] });
  await create({ user: 'ann', messages: [...earlier, user('c'), { role: 'assistant', content: 're: c' }, user('d')] });
  assert.deepEqual(texts(), ['a', 'b', 'c', 're: c', 'd']);
  await create({ user: 'Ann', messages: [user('someone else')] });
  assert.deepEqual(texts(), ['someone else']);
});

test('a picture stays visible for a follow-up question', async (t) => {
  const { engine, provider } = await startEngine(t, { config: { agents } });
  const picture = { type: 'image_url', image_url: { url: 'data:image/png;base64,iVBORw0KGgo=' } };
  for (const agent of Object.keys(agents)) {
    await engine.chat([{ type: 'text', text: 'look' }, picture], { agent });
    await engine.chat('and now?', { agent });
  }
  assert.deepEqual(provider.requests.map(({ raw }) => raw.includes('iVBORw0KGgo=')), [true, true, true, true]);
});

test('only the health checks answer without the token', async (t) => {
  const { engine, provider } = await startEngine(t, { config: { gateway: { bridge_token: 'bridge-token-1' } } });
  const status = async (route, options) => (await engine.request(route, options)).status;
  assert.deepEqual([await status('/healthz', { token: null }), await status('/readyz', { token: null })], [200, 200]);
  for (const token of [null, 'wrong', `${TOKEN}x`, TOKEN.slice(0, -1), 'bridge-token-1']) {
    assert.equal(await status('/v1/models', { token }), 401);
    assert.equal(await status('/v1/chat/completions', { token, body: {} }), 401);
    assert.equal(await status('/chat', { token }), 401);
    assert.equal(await status('/chat/messages', { token, body: {} }), 401);
  }
  assert.equal((await engine.inbound('hi', { token: 'wrong' })).status, 401);
  assert.equal(provider.requests.length, 0);
  assert.equal((await engine.inbound('hi', { token: 'bridge-token-1' })).status, 200);
  await assert.rejects(clientOf(engine, 'wrong').models.list(), OpenAI.AuthenticationError);
});

test('with no token in the config, one is generated once, for the owner alone', async (t) => {
  const { engine } = await startEngine(t, { config: { gateway: { auth: { mode: 'none', token: undefined } } } });
  const file = engine.path('state/token');
  const token = fs.readFileSync(file, 'utf8').trim();
  assert.equal(fs.statSync(file).mode & 0o777, 0o600);
  await engine.restart();
  assert.equal((await engine.request('/v1/models', { token })).status, 200);
  assert.equal((await engine.request('/v1/models', { token: null })).status, 401);
  assert.ok(!JSON.stringify(engine.log).includes(token));
});

test('a bad request is told its cause', async (t) => {
  const { engine } = await startEngine(t);
  const remote = { type: 'image_url', image_url: { url: 'https://example.com/a.png' } };
  for (const [body, cause] of [
    ['{', /not valid JSON/],
    ['[]', /not a JSON object/],
    [Buffer.from('{"a":"\xff"}', 'latin1'), /not valid UTF-8/],
    ['['.repeat(200), /nesting too deep/],
    [{ messages: [] }, /must end with a user message/],
    [{ messages: [user('a'), { role: 'assistant', content: 'b' }] }, /must end with a user message/],
    [{ messages: [user(7)] }, /messages\[0\]: content must be/],
    [{ messages: [user([remote])] }, /data:image/],
    [{ messages: [user('a')], user: 7 }, /user must be a string/],
    [{ messages: [{ role: 'robot', content: 'a' }] }, /messages\[0\]: role must be/],
  ]) {
    const { status, json } = await engine.request('/v1/chat/completions', { body });
    assert.equal(status, 400);
    assert.match(json.error.message, cause);
  }
  assert.equal((await engine.request('/v1/chat/completions')).status, 405);
  assert.equal((await engine.request('/nothing')).status, 404);
});
