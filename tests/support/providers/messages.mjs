// Anthropic's Messages API, which Bedrock, MiniMax and OpenRouter speak too.
import { createHash } from 'node:crypto';
import { checkCap, checkToolNames, isObject, need, oneOf, only, refuseSampling, typed, words } from './checks.mjs';
import { file, message, picture, text } from './view.mjs';
import { halves, namedEvent, newId } from './wire.mjs';

export const path = /^(?<base>.*)\/v1\/messages$/;

const BINDING_BETA = 'thinking-binding-controls-2026-08-01';
const MEMBERS = words(`model messages max_tokens system stream tools tool_choice thinking output_config cache_control
  temperature top_p top_k stop_sequences metadata service_tier speed inference_geo`);
const TEXT = { text: words('text citations cache_control') };
const CONTENT = { ...TEXT, image: words('source cache_control'), document: words('source title context citations cache_control') };
const BLOCKS = {
  user: { ...CONTENT, tool_result: words('tool_use_id content is_error cache_control') },
  assistant: { ...TEXT, tool_use: words('id name input cache_control'), thinking: words('thinking signature'), redacted_thinking: ['data'] },
};

const blocks = (content) => (typeof content === 'string' ? [{ type: 'text', text: content }] : content ?? []);
const isThinking = ({ type }) => type.endsWith('thinking');
const isResult = ({ type }) => type === 'tool_result';
const tokenOf = (block) => block.signature ?? block.data;

/** The model's messages since the user last spoke. */
function stepsOfTurn({ messages }) {
  const start = messages.findLastIndex(({ role, content }) => role === 'user' && !blocks(content).some(isResult));
  return messages.slice(start).filter(({ role }) => role === 'assistant');
}

/** A digest of all that comes before message n, cache marks and thinking aside. */
function prefixOf({ system, tools, messages }, n) {
  const earlier = messages.slice(0, n).map(({ role, content }) => [role, blocks(content).filter((block) => !isThinking(block))]);
  const json = JSON.stringify([blocks(system), tools ?? [], earlier], (name, value) => (name === 'cache_control' ? undefined : value));
  return createHash('sha256').update(json).digest('hex');
}

// Text and calls may be missing from a message that goes back, but nothing may have moved.
function keepsOrder(sent, issued) {
  const mark = (block) => tokenOf(block) ?? block.type;
  const [marks, places] = [sent.map(mark), issued.map(mark)];
  const inOrder = marks.every((each, n) => !n || places.indexOf(marks[n - 1]) <= places.indexOf(each) || !places.includes(each));
  return inOrder && issued.filter(isThinking).every((block) => marks.includes(mark(block)));
}

function readThinking(block, n, where, request, seals) {
  const { body, facts } = request;
  const seal = seals.open(request, tokenOf(block));
  const invalid = `${where}: Invalid \`signature\` in \`thinking\` block`;
  need(seal, invalid);
  if (seal.byHand) return [{ thought: block.thinking ?? '' }];
  need((block.thinking ?? seal.thought) === seal.thought, invalid);
  need(keepsOrder(body.messages[n].content, seal.content),
    `${where}: \`thinking\` or \`redacted_thinking\` blocks cannot be modified. These blocks must remain as they were in the original response.`);
  const isStale = facts.bindsThinking && seal.model === request.model && seal.prefix !== prefixOf(body, n);
  need(!isStale || body.thinking?.block_binding?.prefix_mismatch_behavior === 'drop_block',
    `${invalid}. The block is bound to a different conversation. Remove the block, or set `
    + '`thinking.block_binding.prefix_mismatch_behavior` to "drop_block".');
  if (!isStale && seal.model === request.model) return [{ thought: seal.thought }];
  request.dropped++;
  return [];
}

function readContent(block, kinds, where) {
  typed(block, kinds, where);
  if (block.type === 'text') {
    need(text(block.text, where).text.trim(), `${where}: text content blocks must contain non-whitespace text`);
    return { text: block.text };
  }
  typed(block.source, { base64: ['media_type', 'data'] }, `${where}.source`);
  const { media_type: type, data } = block.source;
  if (block.type === 'document') {
    need(type === 'application/pdf', `${where}.source.media_type: Input should be 'application/pdf'`);
    return file(type, data, where, block.title);
  }
  need(data.length <= 5 << 20, `${where}: image exceeds 5 MB maximum`);
  return picture(type, data, where);
}

function readMessage(given, n, request, seals) {
  const where = `messages.${n}`;
  only(given, ['role', 'content'], where);
  need(given.role === (n % 2 ? 'assistant' : 'user'), `${where}: roles must alternate`);
  const content = blocks(given.content);
  need(content.length, `${where}: all messages must have non-empty content`);
  need(!isThinking(content.at(-1)), `${where}: The final block in an assistant message cannot be \`thinking\`.`);
  const [results, parts] = [[], []];
  content.forEach((block, i) => {
    const at = `${where}.content.${i}`;
    typed(block, BLOCKS[given.role], at);
    if (isThinking(block)) parts.push(...readThinking(block, n, at, request, seals));
    else if (isResult(block)) {
      need(!parts.length, `${at}: \`tool_result\` blocks must come first`);
      const inner = typeof block.content === 'string' ? [{ text: block.content }]
        : blocks(block.content).map((each) => readContent(each, CONTENT, `${at}.content`));
      results.push(message('tool', inner, { callId: block.tool_use_id }));
    } else if (block.type === 'tool_use') {
      need(/^[\w-]+$/.test(block.id), `${at}.tool_use.id: String should match pattern '^[a-zA-Z0-9_-]+$'`);
      need(isObject(block.input), `${at}.tool_use.input: Input should be a valid dictionary`);
      parts.push({ call: { id: block.id, name: block.name, arguments: block.input } });
    } else parts.push(readContent(block, CONTENT, at));
  });
  return parts.length ? [...results, message(given.role, parts)] : results;
}

function checkThinking({ body, facts, headers, host }) {
  const { thinking } = body;
  if (!thinking) return;
  oneOf(thinking.type, facts.thinkingTypes, 'thinking.type');
  const hasBeta = ['anthropic', 'any'].includes(host) && headers['anthropic-beta']?.split(/, */).includes(BINDING_BETA);
  need(hasBeta || !thinking.block_binding, 'thinking.block_binding: Extra inputs are not permitted');
  typed(thinking, { enabled: words('budget_tokens display block_binding'), adaptive: words('display block_binding'), disabled: [] }, 'thinking');
  if (thinking.type === 'disabled') return;
  need(!facts.isClaude || (body.temperature ?? 1) === 1, '`temperature` may only be set to 1 when thinking is enabled.');
  if (thinking.type !== 'enabled') return;
  need(thinking.budget_tokens >= 1024, 'thinking.enabled.budget_tokens: Input should be greater than or equal to 1024');
  need(thinking.budget_tokens < body.max_tokens, '`max_tokens` must be greater than `thinking.budget_tokens`.');
  const [step] = stepsOfTurn(body);
  need(!step || isThinking(blocks(step.content)[0]), 'Expected `thinking` or `redacted_thinking`. When `thinking` is enabled, a final '
    + '`assistant` message must start with a thinking block (preceeding the lastmost set of `tool_use` and `tool_result` blocks).');
}

function checkCacheMarks(body) {
  const content = body.messages.flatMap((each) => blocks(each.content));
  const inResults = content.filter(isResult).flatMap((result) => blocks(result.content));
  const marks = [body, ...(body.tools ?? []), ...blocks(body.system), ...content, ...inResults].flatMap((each) => each.cache_control ?? []);
  for (const mark of marks) typed(mark, { ephemeral: ['ttl'] }, 'cache_control');
  need(marks.length <= 4, `A maximum of 4 blocks with cache_control may be provided. Found ${marks.length}.`);
}

function readTools({ body: { tools = [], tool_choice: choice }, facts }) {
  for (const tool of tools) {
    only(tool, words('name description input_schema type strict eager_input_streaming cache_control'), 'tools');
    need(tool.input_schema?.type === 'object', "tools.input_schema.type: Input should be 'object'");
    need(!['oneOf', 'allOf', 'anyOf'].some((name) => name in tool.input_schema),
      'input_schema does not support oneOf, allOf, or anyOf at the top level');
  }
  if (choice) {
    const parallel = ['disable_parallel_tool_use'];
    need(tools.length, '`tool_choice` may only be specified while providing tools');
    typed(choice, { auto: parallel, none: [], ...(!facts.refusesForcedTool && { any: parallel, tool: ['name', ...parallel] }) }, 'tool_choice');
  }
  const names = tools.map(({ name }) => name);
  checkToolNames(names, /^[\w-]{1,128}$/);
  return names;
}

export function read(request, { seals }) {
  const { body, facts, headers } = request;
  need(headers['anthropic-version'], 'anthropic-version: header is required');
  only(body, MEMBERS, '');
  need('max_tokens' in body, 'max_tokens: Field required');
  checkCap(body.max_tokens, facts, 'max_tokens');
  if (facts.refusesSampling) refuseSampling(body);
  need(!facts.isClaude || !('temperature' in body && 'top_p' in body), '`temperature` and `top_p` cannot both be specified for this model.');
  only(body.output_config ?? {}, ['effort', 'format'], 'output_config');
  const effort = body.output_config?.effort;
  oneOf(effort, facts.efforts.filter((each) => !['none', 'minimal'].includes(each)), 'output_config.effort');
  checkThinking(request);
  checkCacheMarks(body);
  const tools = readTools(request);
  request.dropped = 0;
  const messages = body.messages.flatMap((each, n) => readMessage(each, n, request, seals));
  const ids = messages.flatMap(({ calls }) => calls.map(({ id }) => id));
  need(new Set(ids).size === ids.length, '`tool_use` ids must be unique');
  return {
    system: blocks(body.system).map((block) => readContent(block, TEXT, 'system').text).join('\n'),
    messages, tools, cap: body.max_tokens, effort,
    mayCall: tools.length > 0 && body.tool_choice?.type !== 'none', streams: body.stream === true,
  };
}

export function answer(request, { thoughts, calls, ending, usage, isCutInThought }, { seals }) {
  const { body, facts, model } = request;
  const content = [];
  const about = (type, fields) => namedEvent({ type: `content_block_${type}`, index: content.length - 1, ...fields });
  const open = (block, empty) => {
    content.push(block);
    return about('start', { content_block: { ...block, ...empty } });
  };
  const think = (thought) => {
    const token = seals.issue(request, { thought, content, prefix: facts.bindsThinking && prefixOf(body, body.messages.length) });
    if (!thought && content.length) return [open({ type: 'redacted_thinking', data: token }), about('stop')];
    return [
      open({ type: 'thinking', thinking: thought, signature: isCutInThought ? '' : token }, { thinking: '', signature: '' }),
      ...halves(thought).filter(Boolean).map((thinking) => about('delta', { delta: { type: 'thinking_delta', thinking } })),
      ...(isCutInThought ? [] : [about('delta', { delta: { type: 'signature_delta', signature: token } })]),
      about('stop'),
    ];
  };
  const call = ({ name, json, input }) => [
    open({ type: 'tool_use', id: newId('toolu_'), name, input }, { input: {} }),
    ...['', ...(json === '{}' ? [] : halves(json))].map((piece) => about('delta', { delta: { type: 'input_json_delta', partial_json: piece } })),
    about('stop'),
  ];
  // With a budget, the first step of a turn always thinks.
  const [first, ...later] = !thoughts.length && body.thinking?.type === 'enabled' && !stepsOfTurn(body).length ? [''] : thoughts;
  const isRefused = ending === 'refusal' || ending === 'filter';
  const stop = {
    stop_reason: (isRefused && 'refusal') || (ending === 'length' && 'max_tokens') || (calls.length ? 'tool_use' : 'end_turn'),
    stop_sequence: null,
    stop_details: isRefused ? { type: 'refusal', category: ending === 'filter' ? 'general_harms' : null, explanation: null } : null,
  };
  const counts = {
    input_tokens: usage.input - usage.cached - usage.written, cache_read_input_tokens: usage.cached,
    cache_creation_input_tokens: usage.written, output_tokens: usage.output,
  };
  const head = { id: newId('msg_'), type: 'message', role: 'assistant', model };
  const isInText = () => content.at(-1)?.type === 'text';
  return {
    start: () => [
      namedEvent({ type: 'message_start', message: { ...head, content: [], stop_reason: null, usage: { ...counts, output_tokens: 1 } } }),
      namedEvent({ type: 'ping' }),
      ...(first === undefined ? [] : think(first)),
    ],
    text(piece) {
      const opening = isInText() ? [] : [open({ type: 'text', text: '' })];
      content.at(-1).text += piece;
      return [...opening, about('delta', { delta: { type: 'text_delta', text: piece } })];
    },
    fail: (cause) => [namedEvent(error(529, { message: cause }))],
    end: () => [
      ...(isInText() ? [about('stop')] : []), ...later.flatMap(think), ...calls.flatMap(call),
      namedEvent({ type: 'message_delta', delta: stop, usage: counts }), namedEvent({ type: 'message_stop' }),
    ],
    whole: () => ({ ...head, content, ...stop, usage: counts }),
  };
}

export const faults = {
  overflow: [400, { message: 'prompt is too long: 208310 tokens > 200000 maximum' }],
  credit: [400, { message: 'Your credit balance is too low to access the Anthropic API. Please go to Plans & Billing to upgrade or purchase credits.' }],
  rate: [429, { message: "This request would exceed your organization's rate limit of 30,000 input tokens per minute." }],
  busy: [529, { message: 'Overloaded' }],
  key: [401, { message: 'invalid x-api-key' }],
};

const ERROR_TYPES = {
  401: 'authentication_error', 402: 'billing_error', 403: 'permission_error', 404: 'not_found_error',
  413: 'request_too_large', 429: 'rate_limit_error', 529: 'overloaded_error',
};

export function error(status, given) {
  const type = given.type ?? ERROR_TYPES[status] ?? (status >= 500 ? 'api_error' : 'invalid_request_error');
  return { type: 'error', error: { type, message: given.message }, request_id: newId('req_') };
}
