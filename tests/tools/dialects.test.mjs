// How particular providers send tool calls, and what they want back.
import assert from 'node:assert/strict';
import test from 'node:test';
import { LLMock } from '../support/aimock.mjs';
import { event, modelsAt } from '../support/provider.mjs';
import { obey, startAgent } from './support.mjs';

const files = { 'work/a': 'A', 'work/b': 'B' };
const stream = (events) => (response) => (
  response.writeHead(200, { 'content-type': 'text/event-stream' }).end(events.map(event).join('')));
const deltas = (list, finish_reason) => stream(
  [...list.map((delta) => ({ choices: [{ delta }] })), { choices: [{ delta: {}, finish_reason }] }, '[DONE]']);
const read = (path) => ({ name: 'read', arguments: JSON.stringify({ path }) });
const onGo = (answer) => (request) => (request.last.text === 'go' ? answer : obey(request));
const assistantIn = ({ body }) => body.messages.find(({ role }) => role === 'assistant');

test('Gemini: calls without an index, a signature in its own fragment, and "stop"', async (t) => {
  const extra_content = { google: { thought_signature: 'c2ln' } };
  const fragments = [{ id: 'x', function: read('a') }, { extra_content }, { id: 'y', function: read('b') }];
  const script = onGo(deltas(fragments.map((fragment) => ({ tool_calls: [fragment] })), 'stop'));
  const { engine, provider } = await startAgent(t, { files, script });
  assert.equal((await engine.chat('go')).reply, '["A","B"]');
  assert.deepEqual(assistantIn(provider.requests[1]).tool_calls.map((call) => call.extra_content),
    [extra_content, undefined]);
});

test('a call that the limit on tokens cut short is not run', async (t) => {
  const cut = deltas([{ content: 'Let me' }, { tool_calls: [{ index: 0, id: 'x', function: read('a') }] }], 'length');
  const script = ({ last }) => (/cut inside a tool call/.test(last.text) ? 'It is too long.' : cut);
  const { engine } = await startAgent(t, { files, script });
  assert.equal((await engine.chat('go')).reply, 'It is too long.');
  assert.deepEqual(engine.storedMessages().map(({ text }) => text), ['go', 'It is too long.']);
});

test('reasoning is sent back within the turn, and is not part of the reply', async (t) => {
  const reasoning_details = [{ type: 'reasoning.encrypted', data: 'abc' }];
  const script = onGo(deltas([{ reasoning_content: 'Hm' }, { reasoning_content: 'm.', reasoning_details },
    { tool_calls: [{ index: 0, id: 'x', function: read('a') }] }], 'tool_calls'));
  const { engine, provider } = await startAgent(t, { files, script });
  assert.equal((await engine.chat('go')).reply, '["A"]');
  assert.equal(assistantIn(provider.requests[1]).reasoning_content, 'Hmm.');
  assert.deepEqual(assistantIn(provider.requests[1]).reasoning_details, reasoning_details);
});

test('Anthropic: thinking is sent back unaltered within the turn, and not after it', async (t) => {
  const block = (index, content_block, ...changes) => [{ type: 'content_block_start', index, content_block },
    ...changes.map((delta) => ({ type: 'content_block_delta', index, delta })), { type: 'content_block_stop', index }];
  const redacted = { type: 'redacted_thinking', data: 'a/b=' };
  const use = { type: 'tool_use', id: 'toolu_1', name: 'ls', input: {} };
  const script = onGo(stream([
    ...block(0, { type: 'thinking', thinking: '' }, { type: 'signature_delta', signature: 'c2ln' }),
    ...block(1, redacted), ...block(2, use), { type: 'message_stop' }]));
  const { engine, provider } = await startAgent(t, { agent: { model: 'an/one' }, script });
  await engine.chat('go');
  await engine.chat('thanks');
  assert.deepEqual(assistantIn(provider.requests[1]).content,
    [{ type: 'thinking', thinking: '', signature: 'c2ln' }, redacted, use]);
  assert.deepEqual(assistantIn(provider.requests[2]).content, [use]);
});

/** Switches the agent to a built-in provider, and resolves to its request for the next turn. */
async function switchTo(name, { engine, provider }) {
  const providers = { [name]: modelsAt(provider.url).providers.oa };
  await engine.reload({ models: { providers }, agents: { main: { model: `${name}/one` } } });
  await engine.chat('thanks');
  return provider.requests.at(-1);
}

test('Mistral gets ids of nine letters or digits, also for another model\'s calls', async (t) => {
  const agent = await startAgent(t);
  await agent.round([['ls', {}], ['ls', {}]], { user: 'owner' });
  const ids = assistantIn(await switchTo('mistral', agent)).tool_calls.map(({ id }) => id);
  assert.match(ids.join(' '), /^([a-zA-Z0-9]{9}) (?!\1)[a-zA-Z0-9]{9}$/);
});

test('DeepSeek gets reasoning_content on every earlier message', async (t) => {
  const agent = await startAgent(t);
  await agent.call('ls', {}, { user: 'owner' });
  const { body } = await switchTo('deepseek', agent);
  assert.deepEqual(body.messages.filter(({ role }) => role === 'assistant').map((m) => m.reasoning_content), ['', '']);
});

test('a fallback gets no repeated id and no name that it would refuse', async (t) => {
  const call = { index: 0, id: 'call_0', function: { name: 'functions.ls <|x|>', arguments: '{}' } };
  const agent = { model: { primary: 'oa/one', fallbacks: ['an/one'] } };
  const { engine, provider } = await startAgent(t,
    { agent, script: onGo(deltas([{ tool_calls: [call] }], 'tool_calls')) });
  await engine.chat('go');
  await engine.chat('go');
  provider.script = ({ api }) => (api === 'openai' ? { status: 500 } : 'ok');
  await engine.chat('thanks');
  const [first, second] = provider.requests.at(-1).messages.flatMap(({ calls }) => calls);
  assert.notEqual(first.id, second.id);
  assert.equal(first.name, 'functions-ls---x--');
});

for (const model of ['oa/one', 'an/one']) {
  test(`${model}: aimock's calls are run, and it takes their results`, async (t) => {
    const mock = new LLMock({ port: 0, chunkSize: 3, logLevel: 'silent' });
    const answered = ({ messages }) => messages.slice(-2).map(({ content }) => content).join() === 'A,B';
    mock.addFixture({ match: { predicate: answered }, response: { content: 'Both read.' } });
    mock.onMessage('go', { toolCalls: [read('a'), read('b')] });
    const url = await mock.start();
    t.after(() => mock.stop());
    const { engine } = await startAgent(t, { agent: { model }, files, config: { models: modelsAt(url) } });
    assert.equal((await engine.chat('go')).reply, 'Both read.');
  });
}
