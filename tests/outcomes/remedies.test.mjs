// What the engine changes about a request that a model refuses.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { startEngine } from '../support/engine.mjs';
import { event } from '../support/provider.mjs';
import { PICTURE, startAgent } from '../tools/support.mjs';
import { deltas, inTurn, rawStream } from './support.mjs';

const refusal = (message, status = 400) => ({ status, error: { message } });
const asJson = (status, body) => (response) => response.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify(body));
const withOa = (oa) => ({ models: { providers: { oa } } });
const roomy = withOa({ models: [{ id: 'one', name: 'one', contextWindow: 100_000, maxTokens: 32_000 }] });
const wantsSummary = ({ system }) => system === 'You summarise conversations.';
const numbersIn = ({ messages }) => messages.flatMap(({ text }) => text.match(/#\d+/g) ?? []);

test('a cap that the plan cannot afford is lowered, for later turns too', async (t) => {
  const script = ({ cap }) => (cap > 4000 ? refusal(`You requested up to ${cap} tokens, but can only afford 4000.`, 402) : 'ok');
  const { engine, provider } = await startEngine(t, { script, config: roomy });
  for (const text of ['a', 'b']) assert.equal((await engine.chat(text)).reply, 'ok');
  assert.deepEqual(provider.requests.map(({ cap }) => cap), [32_000, 3000, 3000]);
});

test('a wait that is given only in the body is obeyed', async (t) => {
  const { engine, provider } = await startEngine(t,
    { script: inTurn({ fault: 'rate', wait: 0.3 }, 'ok'), config: { agents: { defaults: { model: 'ge/one' } } } });
  assert.equal((await engine.chat('a')).reply, 'ok');
  assert.ok(provider.requests[1].at - provider.requests[0].at >= 290);
});

test('a parameter that an unknown model refuses is dropped, and the cap takes its other name', async (t) => {
  const script = ({ body }) => {
    if (body.max_tokens) return refusal("Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead.");
    return 'temperature' in body ? refusal("Unsupported value: 'temperature' does not support 0.2") : 'ok';
  };
  const { engine, provider } = await startEngine(t, { script, config: withOa({ params: { temperature: 0.2, seed: 1 } }) });
  const replies = await Promise.all(['a', 'b', 'c'].map((user) => engine.chat('hi', { user })));
  assert.deepEqual(replies.map(({ reply }) => reply), ['ok', 'ok', 'ok']);
  const { seed, max_completion_tokens } = provider.requests.at(-1).body;
  assert.deepEqual([seed, max_completion_tokens, engine.logged(/refuses a parameter/).length], [1, 500, 2]);
});

test('an overflow in unknown words is recovered from, and then by a summary', async (t) => {
  const script = (request) => {
    if (request.raw.length > 12_000) return refusal(`上下文过长 ${request.raw.length}`);
    return wantsSummary(request) ? numbersIn(request).join(' ') : 'ok';
  };
  const { engine, provider } = await startEngine(t, { script });
  for (let n = 0; n < 20; n++) assert.equal((await engine.chat(`#${n} ${'word '.repeat(300)}`)).reply, 'ok');
  assert.deepEqual(numbersIn(provider.requests.at(-1)), Array.from({ length: 20 }, (_, n) => `#${n}`));
});

test('an error that shortening does not cure is reported as it came, and costs no history', async (t) => {
  const { engine, provider } = await startEngine(t, { script: ({ last }) => (last.text.startsWith('bad') ? refusal('No such thing.') : 'ok') });
  for (let n = 0; n < 6; n++) await engine.chat(`#${n} ${'word '.repeat(300)}`);
  assert.equal((await engine.chat('bad one')).json.error.message, 'oa/one: HTTP 400: No such thing.');
  await engine.chat('good');
  assert.equal(numbersIn(provider.requests.at(-1)).length, 6);
  assert.ok(!provider.requests.some(wantsSummary));
});

test('an earlier picture that the provider refuses does not end the conversation', async (t) => {
  const { engine, provider } = await startEngine(t, { script: () => 'ok' });
  await engine.chat([{ type: 'image_url', image_url: { url: `data:image/png;base64,${PICTURE.toString('base64')}` } }]);
  provider.script = ({ pictures }) => (pictures.length ? refusal('Could not process image') : 'ok');
  assert.equal((await engine.chat('and?')).reply, 'ok');
  assert.deepEqual(provider.requests.map(({ pictures }) => pictures.length), [1, 1, 0]);
});

test('reasoning of earlier turns that another account cannot read is left out', async (t) => {
  const config = { agents: { defaults: { model: 'openai/gpt-6-astra' } } };
  const { engine, provider } = await startEngine(t, { script: () => ({ reasoning: 'Hm.', text: 'ok' }) });
  await engine.reload({ ...config, models: { providers: { openai: { baseUrl: `${provider.url}/v1`, apiKey: 'k', models: [] } } } });
  await engine.chat('a');
  provider.script = ({ raw }) => (raw.includes('"encrypted_content":') ? refusal('The encrypted content could not be verified.') : 'fine');
  assert.equal((await engine.chat('b')).reply, 'fine');
  assert.deepEqual(provider.requests.map(({ messages }) => messages.length), [1, 3, 3]);
});

test("the provider's message reaches the log whole, although the key is a placeholder", async (t) => {
  const message = 'Unexpected: the proxy expects an existing x-team header.';
  const { engine } = await startEngine(t, { script: () => refusal(message, 401), config: withOa({ apiKey: 'x' }) });
  await engine.chat('hi');
  assert.equal((await engine.waitForLog('model call failed')).cause, `HTTP 401: ${message}`);
});

function startWithKeys(t, script) {
  const profile = (key) => ({ provider: 'oa', mode: 'api_key', key });
  const auth = {
    profiles: { 'oa:a': profile('key-a-51d7c0e2'), 'oa:b': profile('key-b-93f4a6b8') }, order: { oa: ['oa:b', 'oa:a'] },
  };
  return startEngine(t, { script: ({ key }) => script(key[4]), config: { auth } });
}

const keysUsed = (provider) => provider.requests.map(({ key }) => key[4]).join('');

for (const fault of ['credit', 'rate', 'key']) {
  test(`after an error of ${fault}, the next key serves this turn and later ones`, async (t) => {
    const { engine, provider } = await startWithKeys(t, (key) => (key === 'b' ? { fault } : 'ok'));
    for (const text of ['a', 'b']) assert.equal((await engine.chat(text)).reply, 'ok');
    assert.equal(keysUsed(provider), 'baa');
  });
}

test('when no key has credit the turn fails, and succeeds once one has', async (t) => {
  let funded = '';
  const { engine } = await startWithKeys(t, (key) => (key === funded ? 'ok' : { fault: 'credit' }));
  assert.equal((await engine.chat('a')).status, 502);
  funded = 'a';
  assert.equal((await engine.chat('b')).reply, 'ok');
});

test('a key that is only rate limited is waited for, though the other has no credit', async (t) => {
  const limited = inTurn({ status: 429, headers: { 'retry-after-ms': '100' } }, 'ok');
  const { engine } = await startWithKeys(t, (key) => (key === 'b' ? limited() : { fault: 'credit' }));
  assert.equal((await engine.chat('a')).reply, 'ok');
});

test('an error whose message is no string is logged, and acted on', async (t) => {
  const detail = [{ type: 'extra_forbidden', loc: ['body', 'seed'], msg: 'Extra inputs are not permitted' }];
  const refuse = asJson(422, { object: 'error', message: { detail }, type: 'invalid_request_error' });
  const { engine } = await startEngine(t, { script: ({ body }) => (body.seed ? refuse : 'ok'), config: withOa({ params: { seed: 1 } }) });
  assert.equal((await engine.chat('hi')).reply, 'ok');
  assert.match(engine.logged('model call failed')[0].cause, /Extra inputs/);
});

for (const [shape, answer, outcome] of [
  ['a document', asJson(200, { choices: null, base_resp: { status_code: 1008, status_msg: 'insufficient balance' } }), 'no-credit'],
  ['an event without the member "error"', rawStream(event({ object: 'error', message: 'insufficient balance', code: 400 })), 'no-credit'],
  ['an event with its status as a string', rawStream(event({ error: { message: 'insufficient rights', code: '401' } })), 'bad-key'],
]) {
  test(`an error that comes with status 200, as ${shape}, is understood`, async (t) => {
    const { engine } = await startEngine(t, { script: () => answer });
    assert.match((await engine.chat('hi')).json.error.message, /insufficient/);
    assert.equal((await engine.waitForLog('turn failed')).outcome, outcome);
  });
}

test('a result that a filter refuses ends its turn, and not the conversation', async (t) => {
  const script = ({ raw, last }) => {
    if (raw.includes('FORBIDDEN')) return refusal('Content Exists Risk');
    return last.text === 'read' ? { calls: [{ name: 'read', arguments: { path: 'a' } }] } : 'ok';
  };
  const { engine, provider } = await startAgent(t, { script, files: { 'work/a': 'FORBIDDEN' } });
  await engine.chat('#0');
  assert.equal((await engine.chat('read')).reply, undefined);
  assert.equal((await engine.chat('#1')).reply, 'ok');
  await engine.restart();
  assert.equal((await engine.chat('#2')).reply, 'ok');
  assert.deepEqual(numbersIn(provider.requests.at(-1)), ['#0', '#1', '#2']);
});

test('a history in which a server repeated its call ids suits the next model', async (t) => {
  const call = deltas([{ tool_calls: [{ index: 0, id: 'call_0', function: { name: 'ls', arguments: '{}' } }] }], 'tool_calls');
  const onModel = (model) => ({ agents: { defaults: { model }, main: { tools: ['ls'] } } });
  const { engine } = await startEngine(t, { script: inTurn(call, call, 'ok', call, 'ok'), config: onModel('oa/one') });
  for (const text of ['a', 'b']) assert.equal((await engine.chat(text)).reply, 'ok');
  await engine.reload(onModel('an/one'));
  assert.equal((await engine.chat('c')).reply, 'ok');
});

test('an overflow in unknown words is suspected also of fewer bytes than have passed, which may be more tokens', async (t) => {
  const script = ({ raw }) => (raw.split('7 ').length > 2500 ? refusal('Zu lang.') : 'ok');
  const { engine } = await startEngine(t, { script, config: { ...roomy, tools: { deny: ['*'] } } });
  await engine.chat('word '.repeat(1800), { user: 'other' });
  for (let n = 0; n < 5; n++) assert.equal((await engine.chat('7 '.repeat(1000))).reply, 'ok');
});

test("an unknown model on Gemini's API takes over a turn whose calls another made", async (t) => {
  const { engine } = await startEngine(t, {
    script: inTurn({ calls: [{ name: 'ls' }] }, { fault: 'key' }, 'ok'),
    config: { agents: { defaults: { model: { primary: 'oa/one', fallbacks: ['ge/one'] } }, main: { tools: ['ls'] } } },
  });
  assert.equal((await engine.chat('go')).reply, 'ok');
});
