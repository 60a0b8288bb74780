// An answer that goes wrong after its status line is never stored or acted on as if it were whole.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { startEngine } from '../support/engine.mjs';
import { event } from '../support/provider.mjs';

const streamOf = (...events) => (response) => (
  response.writeHead(200, { 'content-type': 'text/event-stream' }).end(events.map(event).join('')));

const half = [
  { type: 'content_block_start', index: 0, content_block: { type: 'text', text: '' } },
  { type: 'content_block_delta', index: 0, delta: { type: 'text_delta', text: 'half' } },
];

async function askOnce(t, model, first) {
  const answers = [first];
  const script = () => answers.shift() ?? 'whole';
  const running = await startEngine(t, { script, config: { agents: { defaults: { model } } } });
  return { ...running, answer: await running.engine.chat('hi') };
}

const storedTexts = (engine) => engine.storedMessages().map(({ text }) => text);

test("after Anthropic's error event the model is asked again, and only its whole answer is kept", async (t) => {
  const overloaded = streamOf(...half, { type: 'error', error: { type: 'overloaded_error' } });
  const { engine, answer } = await askOnce(t, 'an/one', overloaded);
  assert.deepEqual([answer.reply, storedTexts(engine)], ['whole', ['hi', 'whole']]);
});

test('an event that is not JSON fails the turn, and the text before it is not kept', async (t) => {
  const garbled = streamOf({ choices: [{ delta: { content: 'half' } }] }, '{"choi', '[DONE]');
  const { engine, answer } = await askOnce(t, 'oa/one', garbled);
  assert.match(answer.json.error.message, /not valid JSON/);
  assert.ok(!storedTexts(engine).includes('half'));
});

test('of an answer with thousands of tool calls, none is run', async (t) => {
  const { engine } = await askOnce(t, 'oa/one', { calls: Array(2000).fill({ name: 'session_status' }) });
  assert.match(engine.logged('model call failed')[0].cause, /too many tool calls/);
  assert.deepEqual(engine.logged('tool call'), []);
});

test('a provider that says not to retry is not asked again', async (t) => {
  const { answer, provider } = await askOnce(t, 'an/one', { status: 500, headers: { 'x-should-retry': 'false' } });
  assert.deepEqual([answer.status, provider.requests.length], [502, 1]);
});
