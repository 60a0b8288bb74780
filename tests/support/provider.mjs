// A scripted model that speaks both APIs and, like the real ones, refuses a malformed history.
import assert from 'node:assert/strict';
import { sendJson, serve } from './servers.mjs';

const blocks = (content) => (typeof content === 'string' ? [{ type: 'text', text: content }] : content ?? []);
const textOf = (content) => blocks(content).filter((b) => b.type === 'text').map((b) => b.text).join('\n');

// Each reads a request as { system, tools, messages: [{ role, text, calls, callId }] }.
function readOpenAi({ messages: [system, ...messages], tools = [] }) {
  assert.equal(system.role, 'system');
  return {
    system: system.content,
    tools: tools.map((tool) => tool.function.name),
    messages: messages.map((message) => ({
      role: message.role,
      text: textOf(message.content),
      calls: (message.tool_calls ?? []).map(({ id, function: { name, arguments: json } }) => (
        { id, name, arguments: JSON.parse(json) })),
      callId: message.tool_call_id,
    })),
  };
}

function readAnthropic({ system, messages, tools = [], max_tokens }) {
  assert.ok(max_tokens > 0, 'max_tokens is required');
  messages.forEach(({ role, content }, i) => {
    assert.equal(role, i % 2 ? 'assistant' : 'user', 'roles must alternate');
    assert.ok(blocks(content).every((b) => b.type !== 'text' || b.text.trim()), 'a text block is blank');
  });
  const split = ({ role, content }) => {
    const results = blocks(content).filter((b) => b.type === 'tool_result');
    const calls = blocks(content).filter((b) => b.type === 'tool_use');
    return [
      ...results.map((b) => ({ role: 'tool', text: textOf(b.content), calls: [], callId: b.tool_use_id })),
      ...(results.length === blocks(content).length ? [] : [
        { role, text: textOf(content), calls: calls.map(({ id, name, input }) => ({ id, name, arguments: input })) }]),
    ];
  };
  return { system: textOf(system), tools: tools.map((tool) => tool.name), messages: messages.flatMap(split) };
}

function checkPairing(messages) {
  assert.equal(messages[0].role, 'user', 'a history starts with the user');
  assert.notEqual(messages.at(-1).role, 'assistant', 'a history cannot end with the assistant');
  let owed = [];
  for (const { role, calls, callId } of messages) {
    if (role === 'tool') assert.equal(callId, owed.shift(), 'a result without its call');
    else assert.deepEqual(owed, [], 'a call without its result');
    if (calls.length) owed = calls.map((call) => call.id);
  }
  assert.deepEqual(owed, [], 'a call without its result');
}

const halves = (text) => [text.slice(0, text.length >> 1), text.slice(text.length >> 1)];

const openAiEvents = {
  start: () => [{ choices: [{ delta: { role: 'assistant', content: null } }] }],
  text: (content) => [{ choices: [{ delta: { content } }] }],
  call: (index, id, name, json) => halves(json).map((piece, n) => ({
    choices: [{ delta: { tool_calls: [{ index, id: n ? null : id, function: { name: n ? null : name, arguments: piece } }] } }],
  })),
  end: (hasCalls) => [
    { choices: [{ delta: {}, finish_reason: hasCalls ? 'tool_calls' : 'stop' }] },
    { choices: [], usage: { prompt_tokens: 30, completion_tokens: 5, prompt_tokens_details: { cached_tokens: 20 } } },
    '[DONE]',
  ],
};

const anthropicEvents = {
  start: () => [
    { type: 'message_start', message: { usage: { input_tokens: 10, cache_read_input_tokens: 20, output_tokens: 1 } } },
    { type: 'content_block_start', index: 0, content_block: { type: 'text', text: '' } },
  ],
  text: (text) => [{ type: 'content_block_delta', index: 0, delta: { type: 'text_delta', text } }],
  call: (n, id, name, json) => [
    { type: 'content_block_start', index: n + 1, content_block: { type: 'tool_use', id, name, input: {} } },
    ...halves(json).map((partial_json) => (
      { type: 'content_block_delta', index: n + 1, delta: { type: 'input_json_delta', partial_json } })),
    { type: 'content_block_stop', index: n + 1 },
  ],
  end: (hasCalls) => [
    { type: 'message_delta', delta: { stop_reason: hasCalls ? 'tool_use' : 'end_turn' }, usage: { output_tokens: 5 } },
    { type: 'message_stop' },
  ],
};

export const event = (data) => `data: ${typeof data === 'string' ? data : JSON.stringify(data)}\n\n`;

let callCount = 0;

async function stream(response, events, { text = [], calls = [] }) {
  const send = (list) => response.write(list.map(event).join(''));
  response.writeHead(200, { 'content-type': 'text/event-stream' });
  send(events.start());
  for (const pending of [text].flat()) {
    const piece = await pending;
    if (piece instanceof Error) return response.socket?.end();
    if (piece) send(events.text(piece));
  }
  calls.forEach(({ name, arguments: given = {} }, n) => (
    send(events.call(n, `call_${++callCount}`, name, typeof given === 'string' ? given : JSON.stringify(given)))));
  send(events.end(calls.length > 0));
  return response.end();
}

/**
 * script(request) gives, or promises, one of:
 *   'text'
 *   { text, calls: [{ name, arguments }] }   text may be a list of pieces or promises of them; an
 *                                            Error among them breaks the connection
 *   { status, error, headers }
 *   (response) => {}                         to answer by hand
 * A request has api, model, system, tools, messages, last (the last message), headers, body and raw.
 */
export async function startProvider(t, script = ({ last }) => `re: ${last.text}`, options = {}) {
  const provider = { script, requests: [], rejected: [], connections: 0 };
  const { server, url, port } = await serve(t, async ({ url: path, headers }, response, bytes) => {
    const api = path.endsWith('/v1/messages') ? 'anthropic' : 'openai';
    const request = { api, path, headers, raw: bytes.toString(), at: Date.now() };
    try {
      request.body = JSON.parse(request.raw);
      Object.assign(request, (api === 'openai' ? readOpenAi : readAnthropic)(request.body));
      checkPairing(request.messages);
    } catch (error) {
      provider.rejected.push(error.message);
      return sendJson(response, 400, { error: { type: 'invalid_request_error', message: error.message } });
    }
    provider.requests.push(Object.assign(request, { model: request.body.model, last: request.messages.at(-1) }));
    const reply = await provider.script(request);
    if (typeof reply === 'function') return reply(response);
    if (reply.status) return sendJson(response, reply.status, { error: reply.error ?? { message: 'no' } }, reply.headers);
    return stream(response, api === 'openai' ? openAiEvents : anthropicEvents,
      typeof reply === 'string' ? { text: reply } : reply);
  }, options);
  server.on('connection', () => provider.connections++);
  return Object.assign(provider, { url, port });
}

export const never = new Promise(() => {});
export const OPENAI_KEY = 'sk-openai-4f9c2e7b1d8a6053';
export const ANTHROPIC_KEY = 'sk-ant-9b3e5a7c0f2d4816';

/** The "models" section for providers "oa" and "an", each with the models one, two and small. */
export function modelsAt(url) {
  const models = [['one', 100_000], ['two', 100_000], ['small', 2000]].map(([id, contextWindow]) => (
    { id, name: id, contextWindow, maxTokens: 500, input: ['text', 'image'] }));
  return {
    providers: {
      oa: { baseUrl: `${url}/v1`, api: 'openai-completions', apiKey: OPENAI_KEY, models },
      an: { baseUrl: url, api: 'anthropic-messages', apiKey: ANTHROPIC_KEY, models },
    },
  };
}
