// Refusing a request, and the checks that all five APIs share.

export class Refusal extends Error {
  /** details are members of the error that the client gets, such as code. */
  constructor(message, { status = 400, ...details } = {}) {
    super(message);
    Object.assign(this, { status, details });
  }
}

export function need(holds, message, details) {
  if (!holds) throw new Refusal(message, details);
}

export const isObject = (value) => value?.constructor === Object;
export const words = (text) => text.trim().split(/\s+/);

/** Refuses anything but an object with none but these members. */
export function only(object, members, where) {
  need(isObject(object), `${where || 'body'}: Input should be an object`);
  for (const name of Object.keys(object)) {
    if (!members.includes(name)) {
      throw new Refusal(`Unknown parameter: '${where && `${where}.`}${name}'.`, { code: 'unknown_parameter' });
    }
  }
}

/** Refuses an object whose type is not in the table, or that has a member which its type has not. */
export function typed(object, table, where) {
  need(Object.hasOwn(table, object?.type), `${where}.type: '${object?.type}' is not one of ${Object.keys(table)}`);
  only(object, ['type', ...table[object.type]], where);
}

/** A member that may be left out, and otherwise has one of these values. */
export function oneOf(value, allowed, where) {
  need(value === undefined || allowed.includes(value),
    `Unsupported value: '${where}' does not support ${JSON.stringify(value)} with this model.`,
    { code: 'unsupported_value' });
}

export function checkToolNames(names, pattern = /^[\w-]{1,64}$/) {
  for (const name of names) {
    need(typeof name === 'string' && pattern.test(name), `The tool name '${name}' does not match ${pattern}.`);
  }
  need(new Set(names).size === names.length, 'Tool names must be unique.');
}

export function checkCap(cap, model, where, least = 1) {
  need(cap === undefined || (Number.isInteger(cap) && cap >= least && cap <= model.cap),
    `Invalid '${where}': expected an integer from ${least} to ${model.cap}, but got ${cap}.`);
}

export function refuseSampling(body) {
  for (const name of ['temperature', 'top_p', 'top_k', 'presence_penalty', 'frequency_penalty']) {
    need(!(name in body), `Unsupported parameter: '${name}' is not supported with this model.`,
      { code: 'unsupported_parameter', param: name });
  }
}

/** A JSON schema and all those inside it. */
export function schemasIn(schema) {
  if (!isObject(schema)) return [];
  const { properties = {}, $defs = {}, items, anyOf = [], oneOf: choices = [], allOf = [] } = schema;
  const inner = [...Object.values(properties), ...Object.values($defs), items, ...anyOf, ...choices, ...allOf];
  return [schema, ...inner.flatMap(schemasIn)];
}

function endOfString(json, start) {
  for (let at = json.indexOf('"', start + 1); ; at = json.indexOf('"', at + 1)) {
    let slashes = 0;
    while (json[at - 1 - slashes] === '\\') slashes++;
    if (slashes % 2 === 0) return at;
  }
}

// JSON.parse() keeps the last of two members in silence; servers differ, and some refuse.
function refuseDuplicates(json) {
  const open = [];
  let string;
  for (let at = 0; at < json.length; at++) {
    const character = json[at];
    if (character === '"') string = json.slice(at, (at = endOfString(json, at)) + 1);
    else if (character === '{') open.push([]);
    else if (character === '}') open.pop();
    else if (character === ':') {
      if (open.at(-1).includes(string)) throw new Refusal(`Invalid body: duplicate member ${string}.`);
      open.at(-1).push(string);
    }
  }
}

const utf8 = new TextDecoder('utf-8', { fatal: true });

/** Gives { raw, body }. */
export function parseBody(bytes) {
  const raw = utf8.decode(bytes);
  const body = JSON.parse(raw);
  refuseDuplicates(raw);
  return { raw, body };
}

/** Every call has its result, in order and at once, in a history that the user starts and the model does not end. */
export function checkPairing(messages) {
  need(messages[0]?.role === 'user', 'a history starts with the user');
  need(messages.at(-1).role !== 'assistant', 'a history cannot end with the assistant');
  let owed = [];
  for (const { role, calls, callId } of messages) {
    if (role === 'tool') need(owed.length && callId === owed.shift(), 'a result without its call');
    else need(!owed.length, 'a call without its result');
    if (calls.length) owed = calls.map((call) => call.id);
  }
  need(!owed.length, 'a call without its result');
}
