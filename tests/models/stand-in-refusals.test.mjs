// Each stand-in takes the second request of a tool call from its provider's SDK, and refuses it with one fault put in.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { hostAt, startProvider } from '../support/provider.mjs';
import { CLIENTS, firstStep } from './clients.mjs';

const reply = { reasoning: ['First.', 'Second.'], text: 'Looking.', calls: [{ name: 'read', arguments: { path: 'a' } }] };
const set = (members) => (request) => Object.assign(request, members);
const schema = (extra) => ({ type: 'object', properties: { a: extra } });
const mark = { type: 'text', text: 'x', cache_control: { type: 'ephemeral' } };
const BETA = { 'anthropic-beta': 'thinking-binding-controls-2026-08-01' };
const DROP = { type: 'adaptive', block_binding: { prefix_mismatch_behavior: 'drop_block' } };
const withReasoningContent = (r) => { r.messages[1].reasoning_content = ''; };

// [API, host, the first request, what the second needs besides], and then each fault with the words of its refusal.
const CASES = [
  [['openai', 'openai', { model: 'gpt-5.4' }], {
    'an unknown member': [set({ thinking: {} }), /Unknown parameter: 'thinking'/],
    'tools for gpt-6': [set({ model: 'gpt-6-astra' }), /use \/v1\/responses/],
    'tools with an effort': [set({ reasoning_effort: 'low' }), /use \/v1\/responses/],
    'a Pro model': [set({ model: 'gpt-5.4-pro' }), /only supported in v1\/responses/],
    'the old name of the cap': [set({ max_tokens: 100 }), /max_completion_tokens/],
    'a call without its result': [(r) => r.messages.splice(2, 1, { role: 'user', content: 'and?' }), /without its result/],
    'a picture in a result': [(r) => { r.messages[2].content = [{ type: 'image_url', image_url: {} }]; }, /'image_url' is not one of/],
  }],
  [['openai', 'mistral', { model: 'ministral-8b-latest' }, null, { calls: reply.calls }], {
    'a long call id': [(r) => { r.messages[1].tool_calls[0].id = r.messages[2].tool_call_id = 'call_123456'; }, /Tool call id was/],
    'a user after a tool': [(r) => r.messages.push({ role: 'user', content: 'and?' }), /Unexpected role 'user'/],
  }],
  [['openai', 'deepseek', { model: 'deepseek-v4-pro' }, withReasoningContent], {
    'no reasoning_content': [(r) => delete r.messages[1].reasoning_content, /reasoning_content is missing/],
    'a retired model': [set({ model: 'deepseek-chat' }), /Not Exist/],
  }],
  [['openai', 'moonshot', { model: 'kimi-k3' }, withReasoningContent], {
    'no reasoning_content': [(r) => delete r.messages[1].reasoning_content, /reasoning_content is missing/],
    'a temperature': [set({ temperature: 0.5 }), /'temperature' is not supported/],
    'a name that starts with a digit': [(r) => { r.tools[0].function.name = '1read'; }, /does not match/],
    'type beside anyOf': [(r) => { r.tools[0].function.parameters = schema({ type: 'string', anyOf: [] }); }, /beside anyOf/],
    'description beside $ref': [(r) => { r.tools[0].function.parameters = schema({ $ref: '#', description: 'a' }); }, /beside \$ref/],
  }],
  [['responses', 'openai', { model: 'gpt-6-astra' }], {
    'a member of chat completions': [set({ max_tokens: 100 }), /Unknown parameter/],
    'a nested tool': [set({ tools: [{ type: 'function', function: { name: 'read' } }] }), /tools\[0\].name/],
    'a tool without strict': [(r) => delete r.tools[0].strict, /strict must be false/],
    'a temperature': [set({ temperature: 1 }), /'temperature' is not supported/],
    'an effort that the model lacks': [set({ reasoning: { effort: 'none' } }), /does not support "none"/],
    'a tiny cap': [set({ max_output_tokens: 15 }), /from 16/],
    'altered reasoning': [(r) => { r.input[1].summary = []; }, /could not be verified/],
    'the partial copy of reasoning': [(r) => { r.input[1].encrypted_content = r.input[1].encrypted_content.slice(0, 12); }, /could not be verified/],
    "another model's reasoning": [set({ model: 'gpt-6-sol' }), /could not be verified/],
    'reasoning without its follower': [(r) => r.input.splice(2, 1), /required following item/],
    "a call's id without its reasoning": [(r) => r.input.splice(3, 1), /required 'reasoning' item/],
    'reasoning by its id alone': [(r) => delete r.input[1].encrypted_content, /not persisted/],
    'a reference to an item': [(r) => r.input.unshift({ type: 'item_reference', id: 'msg_1' }), /not persisted/],
    "the user's kind of part from the assistant": [(r) => { r.input[2].content = [{ type: 'input_text', text: 'a' }]; }, /not one of output_text/],
  }],
  [['anthropic', 'anthropic', { model: 'claude-opus-5-5', system: 'Be brief.' }], {
    'an unknown member': [set({ reasoning_effort: 'low' }), /Unknown parameter/],
    'altered thinking': [(r) => { r.messages[1].content[0].thinking = 'Other.'; }, /Invalid `signature`/],
    'thinking out of order': [(r) => r.messages[1].content.unshift(...r.messages[1].content.splice(2, 1)), /cannot be modified/],
    'a part of the thinking': [(r) => r.messages[1].content.splice(2, 1), /cannot be modified/],
    'thinking under another prompt': [set({ system: 'Be long.' }), /bound to a different conversation/],
    'thinking with other tools': [(r) => { r.tools[0].description = 'New.'; }, /bound to a different conversation/],
    'thinking after an edited message': [(r) => { r.messages[0].content = 'stay'; }, /bound to a different conversation/],
    'drop_block without its header': [set({ thinking: DROP }), /Extra inputs/],
    'a budget': [set({ thinking: { type: 'enabled', budget_tokens: 1024 } }), /does not support .*enabled/],
    'a temperature': [set({ temperature: 0.5 }), /'temperature' is not supported/],
    'five cache marks': [set({ system: Array(5).fill(mark) }), /maximum of 4/],
  }],
  [['anthropic', 'anthropic', { model: 'claude-haiku-4-5', thinking: { type: 'enabled', budget_tokens: 1024 } }], {
    'a budget after a step with no thinking': [
      (r) => { r.messages[1].content = r.messages[1].content.filter(({ signature }) => !signature); }, /must start with a thinking block/],
    'a budget above the cap': [set({ max_tokens: 1000 }), /must be greater/],
    'adaptive thinking': [set({ thinking: { type: 'adaptive' } }), /does not support .*adaptive/],
    'arguments as a string': [(r) => { r.messages[1].content.at(-1).input = '{}'; }, /valid dictionary/],
    'a mislabelled picture': [(r) => r.messages[2].content.push(
      { type: 'image', source: { type: 'base64', media_type: 'image/jpeg', data: 'iVBORw0KGgo=' } }), /does not match the media type/],
  }],
  [['gemini', 'google', { model: 'gemini-3.8-flash' }], {
    'a call without its signature': [(r) => delete r.contents[1].parts.at(-1).thoughtSignature, /missing a thought_signature/],
    "another model's signature": [set({ model: 'gemini-4-argon' }), /Corrupted thought signature/],
    'a JSON Schema keyword in parameters': [
      set({ tools: [{ functionDeclarations: [{ name: 'read', parameters: schema({ const: 1 }) }] }] }), /parameters.const/],
    'a response too many': [(r) => r.contents[2].parts.push(r.contents[2].parts[0]), /number of function response parts/],
    'a level that the model lacks': [set({ thinkingConfig: { thinkingLevel: 'MINIMAL' } }), /thinkingLevel/],
  }],
  [['ollama', 'ollama', { model: 'qwen3:8b' }], {
    'arguments as a string': [(r) => { r.messages[1].tool_calls[0].function.arguments = '{}'; }, /looks like object/],
    'tools for a model without them': [set({ model: 'gemma3' }), /does not support tools/],
    'think for a model without it': [set({ model: 'llama3.2', think: true }), /does not support thinking/],
    'a tool_choice': [set({ tool_choice: 'none' }), /Unknown parameter/],
    'too much, when truncate is false': [set({ truncate: false, options: { num_ctx: 16 } }), /exceeds the context length/],
  }],
];

for (const [[api, host, first, complete, scripted = reply], faults] of CASES) {
  for (const [fault, [spoil, words]] of Object.entries(faults)) {
    test(`${first.model} on ${api} refuses ${fault}`, async (t) => {
      const provider = await startProvider(t, () => scripted);
      const client = CLIENTS[api](provider.url, host);
      const { next } = await firstStep(client, first);
      complete?.(next);
      await client.send(next);
      spoil(next);
      await assert.rejects(client.send(next), (error) => [400, 404].includes(error.status ?? error.status_code));
      assert.match(provider.rejected[0], words);
      assert.deepEqual([provider.requests.length, provider.rejected.length], [2, 1]);
    });
  }
}

test('with drop_block and its header, stale thinking is left out instead', async (t) => {
  const provider = await startProvider(t, () => reply);
  const client = CLIENTS.anthropic(provider.url);
  const { next } = await firstStep(client, { model: 'claude-opus-5-5', thinking: DROP, headers: BETA });
  await client.send(next);
  await client.send({ ...next, system: 'New.' });
  assert.deepEqual(provider.requests.slice(1).map(({ dropped, messages }) => [dropped, messages[1].reasoning]),
    [[0, reply.reasoning], [2, []]]);
});

test("Gemini takes another model's call with the signature that says so", async (t) => {
  const provider = await startProvider(t, () => reply);
  const client = CLIENTS.gemini(provider.url);
  const { next } = await firstStep(client, { model: 'gemini-3.8-flash' });
  next.contents[1].parts.at(-1).thoughtSignature = 'skip_thought_signature_validator';
  assert.equal((await client.send(next)).text, 'Looking.');
});

test('a member twice, a wrong path and a key in the wrong header are refused', async (t) => {
  const provider = await startProvider(t);
  const post = async (path, body, headers = { authorization: 'Bearer k' }) => (
    (await fetch(hostAt(provider.url, 'groq') + path, { method: 'POST', body, headers })).status);
  const body = (more) => `{"model":"m","messages":[{"role":"user","content":"\\"role\\":{\\\\"${more}}]}`;
  assert.deepEqual([
    await post('/chat/completions', body('')),
    await post('/chat/completions', body(',"role":"user"')),
    await post('/v1/chat/completions', body('')),
    await post('/chat/completions', body(''), { 'x-api-key': 'k' }),
  ], [200, 400, 404, 401]);
  assert.match(provider.rejected[0], /duplicate member "role"/);
});
