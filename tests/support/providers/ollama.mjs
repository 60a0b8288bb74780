// Ollama's own API: /api/chat, /api/show and /api/tags.
import { checkPairing, isObject, need, oneOf, only, typed, words } from './checks.mjs';
import { message, picture, pictureType, splitSystem, text } from './view.mjs';
import { halves } from './wire.mjs';

export const path = /^(?<base>(?!.*\/v1\/).*)\/api\/chat$/;
export const contentType = 'application/x-ndjson';

const DEFAULT_CONTEXT = 4096;
const OPTIONS = words(`num_ctx num_predict num_keep num_batch num_gpu num_thread main_gpu use_mmap seed stop temperature top_k
  top_p min_p typical_p repeat_last_n repeat_penalty presence_penalty frequency_penalty`);

/** The models that a new stand-in has: the window that each was trained for, and its capabilities. */
export function installedModels() {
  const model = (window, capabilities) => ({ window, capabilities: words(`completion ${capabilities}`) });
  const able = model(131_072, 'tools vision thinking');
  return {
    'qwen3:8b': model(40_960, 'tools thinking'),
    'llama3.2:latest': model(131_072, 'tools'),
    'gemma3:latest': model(131_072, 'vision'),
    'one:latest': able,
    'two:latest': able,
    'small:latest': able,
  };
}

function find(installed, name) {
  const model = installed[name] ?? installed[`${name}:latest`];
  need(model, `model '${name}' not found`, { status: 404 });
  return model;
}

/** The answer to a request about models, or undefined if it is none. */
export function describe(route, bytes, { installed }) {
  if (route.endsWith('/api/version')) return { version: '0.24.0' };
  const details = { format: 'gguf', family: 'llama' };
  if (route.endsWith('/api/tags')) return { models: Object.keys(installed).map((name) => ({ name, model: name, size: 1 << 30, details })) };
  if (!route.endsWith('/api/show')) return undefined;
  const { window, capabilities } = find(installed, JSON.parse(bytes).model);
  return { details, capabilities, model_info: { 'general.architecture': 'llama', 'llama.context_length': window } };
}

// Calls and results are paired by their order, so the view makes up ids where there are none.
function readMessages({ messages }) {
  let owed = [];
  return messages.map((given, n) => {
    const where = `messages[${n}]`;
    only(given, words('role content thinking images tool_calls tool_name tool_call_id'), where);
    need(words('system user assistant tool').includes(given.role), `${where}.role: unknown role ${given.role}`);
    const calls = (given.tool_calls ?? []).map(({ id, function: { name, arguments: input } }, i) => {
      need(isObject(input), "Value looks like object, but can't find closing '}' symbol");
      return { id: id ?? `${where}.tool_calls[${i}]`, name, arguments: input };
    });
    const answered = given.role === 'tool' ? owed.shift() : undefined;
    need(!answered || given.tool_name === answered.name, `${where}.tool_name: expected ${answered?.name}`);
    if (calls.length) owed = [...calls];
    return message(given.role, [
      ...(given.thinking ? [{ thought: given.thinking }] : []),
      text(given.content ?? '', `${where}.content`),
      ...(given.images ?? []).map((data) => picture(pictureType(data), data, `${where}.images`)),
      ...calls.map((call) => ({ call })),
    ], { callId: answered && (given.tool_call_id ?? answered.id) });
  });
}

/** How many of the oldest messages do not fit, at four bytes a token. The system prompt and the last message stay. */
function countLost({ tools = [], options, truncate }, { system, messages }, { window }) {
  const room = 4 * Math.min(options?.num_ctx ?? DEFAULT_CONTEXT, window);
  const sizes = messages.map((each) => each.text.length + JSON.stringify(each.calls).length);
  let size = sizes.reduce((sum, each) => sum + each, system.length + JSON.stringify(tools).length);
  need(size <= room || truncate !== false, faults.overflow[1].message);
  let lost = 0;
  while (size > room && lost < sizes.length - 1) size -= sizes[lost++];
  return lost;
}

export function read({ body }, { installed }) {
  only(body, words('model messages tools stream think format keep_alive options truncate shift logprobs top_logprobs'), '');
  only(body.options ?? {}, OPTIONS, 'options');
  const model = find(installed, body.model);
  const can = (what) => model.capabilities.includes(what);
  for (const tool of body.tools ?? []) typed(tool, { function: ['function'] }, 'tools');
  const tools = (body.tools ?? []).map((tool) => tool.function.name);
  need(!tools.length || can('tools'), `registry.ollama.ai/library/${body.model} does not support tools`);
  oneOf(body.think, [true, false, 'low', 'medium', 'high', 'max'], 'think');
  need(!body.think || can('thinking'), `"${body.model}" does not support thinking`);
  const view = splitSystem(readMessages(body));
  need(can('vision') || view.messages.every(({ pictures }) => !pictures.length),
    'this model is missing data required for image input', { status: 500 });
  checkPairing(view.messages);
  const lost = countLost(body, view, model);
  return {
    system: view.system, messages: view.messages.slice(lost), lost, tools, cap: body.options?.num_predict,
    effort: typeof body.think === 'string' ? body.think : undefined, mayCall: tools.length > 0, streams: body.stream !== false,
  };
}

export function answer({ model }, { thoughts, calls, ending, usage }) {
  const chunk = (fields, more = { done: false }) => (
    { model, created_at: '2027-01-15T08:00:00Z', message: { role: 'assistant', content: '', ...fields }, ...more });
  const line = (value) => `${JSON.stringify(value)}\n`;
  const whole = calls.filter(({ isCut }) => !isCut).map(({ name, input }, index) => ({ function: { index, name, arguments: input } }));
  const last = { done: true, done_reason: ending === 'length' ? 'length' : 'stop', prompt_eval_count: usage.input, eval_count: usage.output };
  return {
    start: () => thoughts.flatMap(halves).map((thinking) => line(chunk({ thinking }))),
    text: (content) => [line(chunk({ content }))],
    fail: (cause) => [line({ error: cause })],
    end: () => [...whole.map((call) => line(chunk({ tool_calls: [call] }))), line(chunk({}, last))],
    whole: (content) => chunk({ content, thinking: thoughts.join('') || undefined, tool_calls: whole.length ? whole : undefined }, last),
  };
}

export const faults = {
  overflow: [400, { message: 'the input length exceeds the context length' }],
  credit: [429, { message: 'you have reached your weekly usage limit, upgrade for higher limits' }],
  rate: [429, { message: 'too many concurrent requests' }],
  busy: [503, { message: 'server busy, please try again.  maximum pending requests exceeded' }],
  key: [401, { message: 'unauthorized' }],
};

export const error = (status, given) => ({ error: given.message });
