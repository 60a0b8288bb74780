// Chat completions, as OpenAI and the hosts that imitate it speak it.
import { checkCap, checkToolNames, isObject, need, oneOf, only, refuseSampling, schemasIn, typed } from './checks.mjs';
import { checkSignatures, signCalls } from './gemini.mjs';
import { HOSTS } from './hosts.mjs';
import { dataUrl, file, message, picture, splitSystem, text } from './view.mjs';
import { event, halves, newId } from './wire.mjs';

export const path = /^(?<base>.*)\/chat\/completions$/;

const MEMBERS = { system: [], developer: [], user: [], assistant: ['tool_calls', 'refusal'], tool: ['tool_call_id'] };

function readContent({ role, content }, where, { host }) {
  if (!Array.isArray(content)) return role === 'assistant' && (content ?? null) === null ? [] : [text(content, where)];
  need(content.length, `${where}: empty array`);
  const mark = HOSTS[host].extras.includes('cache_control') ? ['cache_control'] : [];
  const kinds = {
    text: ['text', ...mark],
    ...((role === 'user' || (role === 'tool' && host === 'mistral')) && { image_url: ['image_url', ...mark] }),
    ...(role === 'user' && ['openai', 'azure', 'openrouter', 'any'].includes(host) && { file: ['file', ...mark] }),
    ...(role === 'assistant' && host === 'mistral' && { thinking: ['thinking', 'closed', 'signature'] }),
  };
  return content.map((part) => {
    typed(part, kinds, where);
    if (part.type === 'image_url') return picture(...dataUrl(part.image_url.url, where), where);
    if (part.type === 'thinking') return { thought: part.thinking.map((chunk) => chunk.text).join('') };
    if (part.type === 'text') return text(part.text, where);
    need(part.file.filename, `${where}: Missing required parameter: 'filename'.`);
    return file(...dataUrl(part.file.file_data, where), where, part.file.filename);
  });
}

function readCall(call, where, { host }) {
  typed(call, { function: ['id', 'function', 'index', ...HOSTS[host].extras] }, where);
  const { id, function: { name, arguments: json } } = call;
  const pattern = { mistral: /^[a-zA-Z0-9]{9}$/, openai: /^.{1,40}$/, azure: /^.{1,40}$/ }[host] ?? /./;
  need(typeof id === 'string' && pattern.test(id), `Tool call id was ${id} but must match ${pattern}.`);
  need(typeof json === 'string', `${where}.function.arguments: expected a string`);
  return { call: { id, name, arguments: JSON.parse(json) } };
}

// OpenRouter hands these to the model's maker, who checks them.
function readDetail(detail, where, request, seals) {
  if (detail.type === 'reasoning.summary') return [];
  const seal = seals.open(request, detail.signature ?? detail.data);
  need(seal?.byHand || (seal?.model === request.model && (detail.data || detail.text === seal.thought)),
    `Provider returned error: ${where}: Invalid \`signature\` in \`thinking\` block`);
  return [{ thought: seal.thought }];
}

function readMessage(given, where, request, seals) {
  need(Object.hasOwn(MEMBERS, given.role), `${where}.role: unknown role ${given.role}`);
  need(given.role !== 'developer' || ['openai', 'azure', 'openrouter', 'any'].includes(request.host),
    `${where}.role: unknown role developer`);
  only(given, ['role', 'content', 'name', ...MEMBERS[given.role], ...HOSTS[request.host].extras], where);
  need(given.tool_calls?.length !== 0, `${where}.tool_calls: empty array`);
  need(given.role !== 'assistant' || given.tool_calls || (request.host === 'any' ? (given.content ?? null) !== null : given.content),
    `${where}: an assistant message must have content or tool_calls`);
  const plain = given.reasoning_content || given.reasoning;
  const details = given.reasoning_details?.flatMap((detail) => readDetail(detail, where, request, seals));
  return message(given.role, [
    ...(details ?? (plain ? [{ thought: plain }] : [])),
    ...readContent(given, `${where}.content`, request),
    ...(given.tool_calls ?? []).map((call) => readCall(call, `${where}.tool_calls`, request)),
  ], { callId: given.tool_call_id });
}

function checkOpenAi({ body, facts, model }) {
  const effort = body.reasoning_effort;
  need(!facts.needsResponses, 'This model is only supported in v1/responses and not in v1/chat/completions.', { status: 404 });
  need(!facts.isReasoningGpt || !('max_tokens' in body),
    "Unsupported parameter: 'max_tokens' is not supported with this model. Use 'max_completion_tokens' instead.",
    { code: 'unsupported_parameter', param: 'max_tokens' });
  const reasons = /^gpt-(5\.6|6)/.test(facts.name) ? effort !== 'none' : /^gpt-5\.[45]/.test(facts.name) && effort && effort !== 'none';
  need(!body.tools || !reasons, `Function tools with reasoning_effort are not supported for ${model} in /v1/chat/completions. `
    + "To use function tools, use /v1/responses or set reasoning_effort to 'none'.", { param: 'reasoning_effort' });
  if (facts.reasonsAt(effort)) refuseSampling(body);
}

function needReasoningContent({ body }, applies) {
  if (body.thinking?.type === 'disabled') return;
  body.messages.forEach((each, n) => need(each.role !== 'assistant' || !applies(each) || typeof each.reasoning_content === 'string',
    `thinking is enabled but reasoning_content is missing in the assistant message at index ${n}`));
}

const HOST_RULES = {
  openai: checkOpenAi,
  azure: checkOpenAi,
  deepseek(request) {
    need(!request.facts.isRetired, 'Model Not Exist');
    needReasoningContent(request, () => request.body.tools);
  },
  moonshot(request) {
    const tools = (request.body.tools ?? []).map((tool) => tool.function);
    needReasoningContent(request, (each) => each.tool_calls);
    need(!request.facts.name.startsWith('kimi-k3') || !request.body.thinking, "Unknown parameter: 'thinking'.");
    checkToolNames(tools.map(({ name }) => name), /^[a-zA-Z_][\w-]{0,63}$/);
    for (const schema of tools.flatMap(({ parameters }) => schemasIn(parameters))) {
      need(!(schema.anyOf && schema.type), 'not a valid moonshot flavored json schema: type beside anyOf');
      need(!(schema.$ref && schema.description), 'not a valid moonshot flavored json schema: description beside $ref');
    }
  },
  mistral({ body: { messages } }) {
    need(!messages.some(({ role }, n) => role === 'user' && messages[n - 1]?.role === 'tool'),
      "Unexpected role 'user' after role 'tool'");
  },
  google(request, seals) {
    const { messages } = request.body;
    const turn = messages.findLastIndex(({ role }) => role === 'user');
    messages.forEach(({ tool_calls: calls }, n) => calls && checkSignatures(request, seals,
      calls.map((call) => call.extra_content?.google?.thought_signature), n > turn));
  },
};

export function read(request, { seals }) {
  const { body, facts, host } = request;
  only(body, HOSTS[host].members, '');
  need(body.stream || !body.stream_options, "The 'stream_options' parameter is only allowed when 'stream' is enabled.");
  need(body.tools?.length !== 0, "Invalid 'tools': empty array.");
  need(body.tools || !body.tool_choice, "'tool_choice' is only allowed when 'tools' are specified.");
  need(!('max_tokens' in body && 'max_completion_tokens' in body), "Set only one of 'max_tokens' and 'max_completion_tokens'.");
  const cap = body.max_completion_tokens ?? body.max_tokens;
  checkCap(cap, facts, 'max_tokens');
  // OpenRouter fits the effort and the sampling to the model.
  if (host !== 'openrouter') oneOf(body.reasoning_effort, facts.efforts, 'reasoning_effort');
  if (host !== 'openrouter' && facts.refusesSampling) refuseSampling(body);
  for (const tool of body.tools ?? []) {
    typed(tool, { function: ['function', ...HOSTS[host].extras] }, 'tools');
    only(tool.function, ['name', 'description', 'parameters', 'strict'], 'tools.function');
    need(isObject(tool.function.parameters ?? {}), 'tools.function.parameters: expected an object');
  }
  const tools = (body.tools ?? []).map((tool) => tool.function.name);
  checkToolNames(tools);
  const all = body.messages.map((each, n) => readMessage(each, `messages[${n}]`, request, seals));
  HOST_RULES[host]?.(request, seals);
  return {
    ...splitSystem(all), tools, cap, effort: body.reasoning_effort ?? body.reasoning?.effort,
    mayCall: tools.length > 0 && body.tool_choice !== 'none', streams: body.stream === true,
  };
}

function detailDeltas(request, seals, thought, index) {
  const token = seals.issue(request, { thought });
  const [type, member, format, last] = request.facts.isClaude
    ? ['reasoning.text', 'text', 'anthropic-claude-v1', { type: 'reasoning.text', signature: token }]
    : ['reasoning.summary', 'summary', 'openai-responses-v1', { type: 'reasoning.encrypted', data: token }];
  return [
    ...halves(thought).map((piece) => ({ reasoning: piece, reasoning_details: [{ type, [member]: piece, format, index }] })),
    { reasoning_details: [{ ...last, format, index }] },
  ];
}

function thoughtDeltas(request, seals, thoughts) {
  const style = HOSTS[request.host].thoughts;
  if (style === 'hidden') return [];
  if (style === 'details') return thoughts.flatMap((thought, index) => detailDeltas(request, seals, thought, index));
  return thoughts.flatMap(halves).map((piece) => (style === 'chunks'
    ? { content: [{ type: 'thinking', thinking: [{ type: 'text', text: piece }] }] }
    : { content: null, [style]: piece }));
}

function callsOf(request, seals, { calls, thoughts }) {
  const signatures = request.host === 'google' ? signCalls(request, seals, calls, thoughts) : [];
  const idOf = (name, n) => ({ mistral: newId('').padStart(9, 'm'), moonshot: `functions.${name}:${n}` })[request.host] ?? newId('call_');
  return calls.map(({ name, json }, n) => ({
    id: idOf(name, n), type: 'function', function: { name, arguments: json },
    ...(signatures[n] && { extra_content: { google: { thought_signature: signatures[n] } } }),
  }));
}

function callDeltas({ host }, call, index) {
  if (host === 'google') return [call];
  if (host === 'mistral') return [{ ...call, index }];
  return halves(call.function.arguments).map((piece, n) => (n
    ? { index, id: null, function: { name: null, arguments: piece } }
    : { index, ...call, function: { ...call.function, arguments: piece } }));
}

const REFUSAL = "I'm sorry, I can't help with that.";

export function answer(request, reply, { seals }) {
  const { host, model, body } = request;
  const head = { id: newId('chatcmpl-'), object: 'chat.completion.chunk', created: 1_800_000_000, model };
  const chunk = (delta, finish = null) => event({ ...head, choices: [{ index: 0, delta, finish_reason: finish }] });
  const calls = callsOf(request, seals, reply);
  const finish = { length: 'length', filter: 'content_filter' }[reply.ending] ?? (calls.length && host !== 'google' ? 'tool_calls' : 'stop');
  const { input, cached, output, reasoning } = reply.usage;
  const usage = {
    prompt_tokens: input, completion_tokens: output, total_tokens: input + output,
    prompt_tokens_details: { cached_tokens: cached }, completion_tokens_details: { reasoning_tokens: reasoning },
  };
  const opening = {
    openrouter: ': OPENROUTER PROCESSING\n\n',
    azure: event({ id: '', object: '', created: 0, model: '', choices: [], prompt_filter_results: [] }),
  };
  return {
    start: () => [opening[host] ?? '', chunk({ role: 'assistant', content: null }),
      ...thoughtDeltas(request, seals, reply.thoughts).map((delta) => chunk(delta))],
    text: (content) => [chunk({ content })],
    fail: (message) => [event({ error: { message, type: 'server_error', param: null, code: host === 'openrouter' ? 502 : null } })],
    end: () => [
      ...(reply.ending === 'refusal' ? [chunk({ refusal: REFUSAL })] : []),
      ...calls.flatMap((call, index) => callDeltas(request, call, index)).map((delta) => chunk({ tool_calls: [delta] })),
      chunk({}, finish),
      ...(body.stream_options?.include_usage || HOSTS[host].alwaysCounts ? [event({ ...head, choices: [], usage })] : []),
      event('[DONE]'),
    ],
    whole: (content) => ({
      ...head, object: 'chat.completion', usage,
      choices: [{
        index: 0, finish_reason: finish,
        message: {
          role: 'assistant', content: content || null, refusal: reply.ending === 'refusal' ? REFUSAL : null,
          ...(calls.length && { tool_calls: calls }),
        },
      }],
    }),
  };
}

export const faults = {
  overflow: [400, { code: 'context_length_exceeded', message: 'Your input exceeds the context window of this model.' }],
  credit: [429, { type: 'insufficient_quota', code: 'insufficient_quota', message: 'You exceeded your current quota, please check your plan and billing details.' }],
  rate: [429, { type: 'tokens', code: 'rate_limit_exceeded', message: 'Rate limit reached on tokens per min (TPM).' }],
  busy: [503, { message: 'The engine is currently overloaded, please try again later.' }],
  key: [401, { code: 'invalid_api_key', message: 'Incorrect API key provided.' }],
};

export function error(status, given, { host }) {
  if (host === 'mistral') return { object: 'error', type: 'invalid_request_error', param: null, code: null, ...given };
  if (host === 'google') return [{ error: { ...given, code: status } }];
  const type = status >= 500 ? 'server_error' : 'invalid_request_error';
  return { error: host === 'openrouter' ? { ...given, code: status } : { type, param: null, code: null, ...given } };
}
