// OpenAI's Responses API, which xAI and Azure speak too.
import { isDeepStrictEqual } from 'node:util';
import { checkCap, checkToolNames, need, oneOf, only, refuseSampling, typed, words } from './checks.mjs';
import { dataUrl, file, message, picture, splitSystem, text } from './view.mjs';
import { halves, namedEvent, newId } from './wire.mjs';

export { error, faults } from './chat.mjs';

export const path = /^(?<base>.*)\/responses$/;

const MEMBERS = words(`model input instructions stream stream_options store include tools tool_choice parallel_tool_calls
  max_output_tokens reasoning text temperature top_p top_logprobs truncation metadata user safety_identifier service_tier
  prompt_cache_key prompt_cache_options prompt_cache_retention previous_response_id`);
const ITEMS = {
  message: words('id role content status phase'),
  reasoning: words('id summary content encrypted_content'),
  function_call: words('id call_id name arguments status'),
  function_call_output: words('id call_id output status'),
  item_reference: ['id'],
};
const INPUT_PARTS = { input_text: ['text'], input_image: ['image_url', 'detail'], input_file: ['filename', 'file_data'] };
const OUTPUT_PARTS = { output_text: words('text annotations logprobs'), refusal: ['refusal'] };

// The stand-in keeps nothing for a client, whatever "store" says.
const needStored = (holds, id) => need(holds, `Item with id '${id}' not found. Items are not persisted when \`store\` is set `
  + 'to false. Try again with `store` set to true, or remove this item from your input.', { status: 404 });

function readContent(content, kinds, where) {
  if (!Array.isArray(content)) return [text(content, where)];
  return content.map((part) => {
    typed(part, kinds, where);
    if (part.type === 'input_image') return picture(...dataUrl(part.image_url, where), where);
    if (part.type !== 'input_file') return text(part.text ?? part.refusal, where);
    need(part.filename, `Missing required parameter: '${where}.filename'.`);
    return file(...dataUrl(part.file_data, where), where, part.filename);
  });
}

// An item may go back without its id, so it is known by what it cannot lose.
const identity = (item) => item?.call_id ?? item?.encrypted_content ?? item?.role;

function readReasoning(item, next, request, seals) {
  needStored(item.encrypted_content, item.id);
  need(Array.isArray(item.summary), "Missing required parameter: 'summary'.");
  const seal = seals.open(request, item.encrypted_content);
  const isIntact = seal?.byHand || (seal?.model === request.model && (item.id ?? seal.item.id) === seal.item.id
    && isDeepStrictEqual(item.summary, seal.item.summary));
  need(isIntact, `The encrypted content for item ${item.id} could not be verified.`, { code: 'invalid_encrypted_content' });
  need(seal.byHand || (seal.next && identity(next) === identity(seal.next)),
    `Item '${item.id}' of type 'reasoning' was provided without its required following item.`);
  return { thought: seal.thought };
}

// The id of an item that came after reasoning holds the number of that reasoning.
function checkId({ id, type = 'message' }, before) {
  if (id === undefined) return;
  const prefix = type === 'message' ? 'msg' : 'fc';
  need(id.startsWith(prefix), `Invalid 'id': '${id}'. Expected an ID that begins with '${prefix}'.`);
  const owner = id.match(/_(rs_\d+)$/)?.[1];
  need(!owner || (before?.type === 'reasoning' && (before.id ?? owner) === owner),
    `Item '${id}' of type '${type}' was provided without its required 'reasoning' item: '${owner}'.`);
}

/** Gives [role, parts, more]. */
function readItem(items, n, request, seals) {
  const [item, where] = [{ type: 'message', ...items[n] }, `input[${n}]`];
  typed(item, ITEMS, where);
  needStored(item.type !== 'item_reference', item.id);
  if (item.type === 'reasoning') return ['assistant', [readReasoning(item, items[n + 1], request, seals)]];
  checkId(item, items[n - 1]);
  if (item.type === 'message') {
    need(words('user assistant system developer').includes(item.role), `${where}.role: unknown role ${item.role}`);
    oneOf(item.phase, item.role === 'assistant' ? ['commentary', 'final_answer', null] : [], `${where}.phase`);
    const kinds = item.role === 'assistant' ? OUTPUT_PARTS : INPUT_PARTS;
    return [item.role, readContent(item.content, kinds, `${where}.content`), { phase: item.phase }];
  }
  need(/^.{1,64}$/.test(item.call_id ?? ''), `Invalid '${where}.call_id': expected 1 to 64 characters.`);
  if (item.type === 'function_call_output') {
    return ['tool', readContent(item.output, INPUT_PARTS, `${where}.output`), { callId: item.call_id }];
  }
  checkToolNames([item.name]);
  need(typeof item.arguments === 'string', `Invalid type for '${where}.arguments': expected a string.`);
  return ['assistant', [{ call: { id: item.call_id, name: item.name, arguments: JSON.parse(item.arguments) } }]];
}

function readInput(request, seals) {
  const { input } = request.body;
  const items = typeof input === 'string' ? [{ role: 'user', content: input }] : input;
  const groups = [];
  items.forEach((_, n) => {
    const [role, parts, more] = readItem(items, n, request, seals);
    if (role !== 'assistant' || groups.at(-1)?.role !== role) groups.push({ role, parts: [], more: {} });
    groups.at(-1).parts.push(...parts);
    Object.assign(groups.at(-1).more, more);
  });
  return groups.map(({ role, parts, more }) => message(role, parts, more));
}

export function read(request, { seals }) {
  const { body, facts } = request;
  only(body, MEMBERS, '');
  needStored(!body.previous_response_id, body.previous_response_id);
  checkCap(body.max_output_tokens, facts, 'max_output_tokens', 16);
  need((body.prompt_cache_key ?? '').length <= 64, "Invalid 'prompt_cache_key': string too long.");
  only(body.reasoning ?? {}, words('effort summary context mode'), 'reasoning');
  const effort = body.reasoning?.effort;
  oneOf(effort, facts.efforts, 'reasoning.effort');
  oneOf(body.reasoning?.summary, words('auto concise detailed'), 'reasoning.summary');
  need(facts.efforts.length || !body.include?.includes('reasoning.encrypted_content'),
    'Encrypted content is not supported with this model.', { param: 'include' });
  if (facts.reasonsAt(effort)) refuseSampling(body);
  (body.tools ?? []).forEach((tool, n) => {
    need(tool.name, `Missing required parameter: 'tools[${n}].name'.`);
    typed(tool, { function: words('name description parameters strict') }, `tools[${n}]`);
    // The real one takes it, tightens the schema, and the model then fills in every optional argument.
    need(tool.strict === false, `tools[${n}].strict must be false, or optional arguments are invented.`);
  });
  const tools = (body.tools ?? []).map(({ name }) => name);
  checkToolNames(tools);
  const instructions = body.instructions ? [message('system', [text(body.instructions, 'instructions')])] : [];
  return {
    ...splitSystem([...instructions, ...readInput(request, seals)]), tools, cap: body.max_output_tokens, effort,
    mayCall: tools.length > 0 && body.tool_choice !== 'none', streams: body.stream === true,
  };
}

/** The items of one response, and the events that tell of each. */
class Output {
  items = [];
  #sequence = 0;
  #lastSeal;

  constructor(request, seals) {
    Object.assign(this, { request, seals });
  }

  event(type, fields) {
    return namedEvent({ type, sequence_number: this.#sequence++, ...fields });
  }

  about(type, fields) {
    return this.event(`response.${type}`, { item_id: this.items.at(-1).id, output_index: this.items.length - 1, ...fields });
  }

  idFor(prefix) {
    const before = this.items.at(-1);
    return newId(prefix) + (before?.type === 'reasoning' ? `_${before.id}` : '');
  }

  add(item, partial) {
    if (this.#lastSeal) this.#lastSeal.next = item;
    this.#lastSeal = undefined;
    this.items.push(item);
    return this.event('response.output_item.added', { output_index: this.items.length - 1, item: { ...item, ...partial } });
  }

  done(changes) {
    return this.event('response.output_item.done', { output_index: this.items.length - 1, item: { ...this.items.at(-1), ...changes } });
  }

  reasoning(thought) {
    const { body, host } = this.request;
    const summary = thought && body.reasoning?.summary ? [{ type: 'summary_text', text: thought }] : [];
    const item = { id: newId('rs_'), type: 'reasoning', summary };
    if (body.include?.includes('reasoning.encrypted_content')) item.encrypted_content = this.seals.issue(this.request, { thought, item });
    const added = this.add(item, { summary: [], encrypted_content: item.encrypted_content?.slice(0, 12) });
    this.#lastSeal = item.encrypted_content && this.seals.open(this.request, item.encrypted_content);
    return [added, ...summary.flatMap((part) => [
      this.about('reasoning_summary_part.added', { summary_index: 0, part: { ...part, text: '' } }),
      ...halves(thought).map((delta) => this.about('reasoning_summary_text.delta', { summary_index: 0, delta })),
      this.about('reasoning_summary_text.done', { summary_index: 0, text: thought }),
      this.about('reasoning_summary_part.done', { summary_index: 0, part }),
    ]), this.done(host === 'azure' && { encrypted_content: undefined })];
  }

  /** Adds to the open message, or opens one. type is output_text or refusal. */
  say(type, delta, phase) {
    const events = [];
    if (this.items.at(-1)?.type !== 'message') {
      events.push(this.add({ id: this.idFor('msg_'), type: 'message', role: 'assistant', status: 'in_progress', phase, content: [] }));
    }
    const { content } = this.items.at(-1);
    if (content.at(-1)?.type !== type) {
      content.push(type === 'refusal' ? { type, refusal: '' } : { type, text: '', annotations: [], logprobs: [] });
      events.push(this.about('content_part.added', { content_index: content.length - 1, part: content.at(-1) }));
    }
    content.at(-1)[type === 'refusal' ? type : 'text'] += delta;
    return [...events, this.about(`${type}.delta`, { content_index: content.length - 1, delta })];
  }

  closeMessage(status) {
    const item = this.items.at(-1);
    if (item?.type !== 'message') return [];
    item.status = status;
    return [...item.content.flatMap((part, n) => [
      this.about(`${part.type}.done`, { content_index: n, text: part.text, refusal: part.refusal }),
      this.about('content_part.done', { content_index: n, part }),
    ]), this.done()];
  }

  call({ name, json, isCut }) {
    const item = {
      id: this.idFor('fc_'), type: 'function_call', call_id: newId('call_'), name, arguments: json,
      status: isCut ? 'incomplete' : 'completed',
    };
    return [
      this.add(item, { arguments: '', status: 'in_progress' }),
      ...halves(json).map((delta) => this.about('function_call_arguments.delta', { delta })),
      ...(isCut ? [] : [this.about('function_call_arguments.done', { name, arguments: json })]),
      this.done(),
    ];
  }
}

export function answer(request, { thoughts, calls, ending, usage }, { seals }) {
  const output = new Output(request, seals);
  const [first, ...later] = !thoughts.length && request.facts.reasonsAt(request.effort) ? [''] : thoughts;
  const phase = calls.length ? 'commentary' : 'final_answer';
  const reason = { length: 'max_output_tokens', filter: 'content_filter' }[ending];
  const status = reason ? 'incomplete' : 'completed';
  const head = { id: newId('resp_'), object: 'response', created_at: 1_800_000_000, model: request.model, error: null };
  const begun = { response: { ...head, status: 'in_progress', output: [], usage: null } };
  const result = () => ({
    ...head, status, incomplete_details: reason ? { reason } : null, output: output.items,
    usage: {
      input_tokens: usage.input, input_tokens_details: { cached_tokens: usage.cached }, output_tokens: usage.output,
      output_tokens_details: { reasoning_tokens: usage.reasoning }, total_tokens: usage.input + usage.output,
    },
  });
  return {
    start: () => [output.event('response.created', begun), output.event('response.in_progress', begun),
      ...(first === undefined ? [] : output.reasoning(first))],
    text: (piece) => output.say('output_text', piece, phase),
    fail: (cause) => [output.event('response.failed',
      { response: { ...begun.response, status: 'failed', error: { code: 'server_error', message: cause } } })],
    end: () => [
      ...(ending === 'refusal' ? output.say('refusal', "I'm sorry, I can't help with that.", phase) : []),
      ...output.closeMessage(calls.length ? 'completed' : status),
      ...later.flatMap((thought) => output.reasoning(thought)),
      ...calls.flatMap((call) => output.call(call)),
      output.event(`response.${status}`, { response: result() }),
    ],
    whole: result,
  };
}
