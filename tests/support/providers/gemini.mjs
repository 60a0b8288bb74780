// Gemini's generateContent.
import { checkCap, checkToolNames, isObject, need, oneOf, only, schemasIn, words } from './checks.mjs';
import { file, message, picture, text } from './view.mjs';
import { halves, newId } from './wire.mjs';

export const path = /^(?<base>.*\/v1(?:beta)?)\/models\/(?<model>[^/:]+):(?:streamG|g)enerateContent$/;

const UNSIGNED = 'skip_thought_signature_validator';
const KINDS = words('text inlineData functionCall functionResponse');
const OPENAPI = words(`type format title description nullable enum items properties required anyOf default example pattern
  minimum maximum minItems maxItems minLength maxLength minProperties maxProperties propertyOrdering`);

const isOld = ({ facts }) => /^gemini-[12]/.test(facts.name);

function openSignature(request, seals, signature) {
  if (signature === undefined || signature === UNSIGNED) return undefined;
  const seal = seals.open(request, signature);
  need(seal?.model === request.model, 'Corrupted thought signature.');
  return seal;
}

/** The signatures on one step's calls. Only the first call has one, and only this turn's must. */
export function checkSignatures(request, seals, signatures, isInTurn) {
  for (const signature of signatures) need(!openSignature(request, seals, signature)?.isOfText, 'Corrupted thought signature.');
  need(signatures[0] || !isInTurn || isOld(request), 'Function call is missing a thought_signature in functionCall parts.');
}

export function signCalls(request, seals, calls, thoughts) {
  return calls.length && (thoughts.length || !isOld(request)) ? [seals.issue(request, { thought: thoughts.join('') })] : [];
}

function readBlob(blob, where) {
  only(blob, ['mimeType', 'data'], where);
  need(blob.mimeType !== 'image/gif', `Unsupported MIME type: ${blob.mimeType}`);
  return (blob.mimeType.startsWith('image/') ? picture : file)(blob.mimeType, blob.data, where);
}

// Calls and responses are paired by their order, so the view makes up ids where there are none.
function readResponse({ functionResponse: given }, call, where, request) {
  only(given, words('id name response parts'), where);
  need(isObject(given.response), `${where}.response: expected an object`);
  need(given.name === call.name && (given.id ?? call.id) === call.id, `${where}: no such function call`);
  need(!given.parts || !isOld(request), 'Multimodal function responses are not supported for this model.');
  const said = given.response.output ?? given.response.error ?? given.response;
  const blobs = (given.parts ?? []).map((part) => readBlob(part.inlineData, `${where}.parts`));
  return message('tool', [{ text: typeof said === 'string' ? said : JSON.stringify(said) }, ...blobs], { callId: call.id });
}

function readPart(part, where, request, seals) {
  const seal = openSignature(request, seals, part.thoughtSignature);
  const thought = seal?.thought ? [{ thought: seal.thought }] : [];
  if (part.inlineData) return [readBlob(part.inlineData, where)];
  if (!part.functionCall) return part.thought || (seal && part.text === '') ? thought : [...thought, text(part.text, where)];
  only(part.functionCall, words('id name args'), `${where}.functionCall`);
  const { id = where, name, args = {} } = part.functionCall;
  need(isObject(args), `${where}.functionCall.args: expected an object`);
  return [...thought, { call: { id, name, arguments: args } }];
}

function readContents(request, seals) {
  const { contents } = request.body;
  const turn = contents.findLastIndex(({ role, parts }) => role === 'user' && !parts.some((part) => part.functionResponse));
  let owed = [];
  return contents.flatMap((content, n) => {
    const where = `contents[${n}]`;
    only(content, ['role', 'parts'], where);
    const { role, parts } = content;
    need(role === 'user' || role === 'model', 'Please use a valid role: user, model.');
    need(parts?.length, `${where}.parts: contents.parts must not be empty.`);
    for (const part of parts) {
      only(part, [...KINDS, 'thought', 'thoughtSignature'], `${where}.parts`);
      need(KINDS.filter((kind) => kind in part).length === 1 && (part.text !== '' || part.thoughtSignature),
        `${where}.parts.data: required oneof field 'data' must have one initialized field`);
    }
    const calls = parts.filter((part) => part.functionCall);
    if (calls.length) {
      need(contents[n - 1]?.role === 'user', 'Please ensure that function call turn comes immediately after a user turn or after a function response turn.');
      checkSignatures(request, seals, calls.map((part) => part.thoughtSignature), n > turn);
    }
    const responses = parts.filter((part) => part.functionResponse);
    need(responses.length === owed.length,
      'Please ensure that the number of function response parts is equal to the number of function call parts of the function call turn.');
    const results = responses.map((part, i) => readResponse(part, owed[i], `${where}.functionResponse`, request));
    const rest = parts.flatMap((part, i) => (part.functionResponse ? [] : readPart(part, `${where}.parts[${i}]`, request, seals)));
    const own = message(role === 'model' ? 'assistant' : role, rest);
    owed = own.calls;
    return rest.length ? [...results, own] : results;
  });
}

function readTools({ tools = [] }) {
  const names = tools.flatMap((tool) => {
    only(tool, ['functionDeclarations'], 'tools');
    return tool.functionDeclarations.map((declaration) => {
      only(declaration, words('name description parameters parametersJsonSchema'), 'functionDeclarations');
      need(!(declaration.parameters && declaration.parametersJsonSchema), 'parameters and parametersJsonSchema exclude each other');
      for (const schema of schemasIn(declaration.parameters)) only(schema, OPENAPI, 'functionDeclarations.parameters');
      return declaration.name;
    });
  });
  checkToolNames(names, /^[a-zA-Z_][\w.:-]{0,63}$/);
  return names;
}

function readEffort({ thinkingConfig: config = {} }, { facts }) {
  only(config, words('includeThoughts thinkingBudget thinkingLevel'), 'thinkingConfig');
  const level = config.thinkingLevel?.toLowerCase();
  need(!level || config.thinkingBudget === undefined, 'You can only set only one of thinking budget and thinking level.');
  oneOf(level, facts.efforts.filter((each) => !['none', 'max'].includes(each)), 'thinkingLevel');
  need(config.thinkingBudget !== 0 || !/-pro\b/.test(facts.name), 'Budget 0 is invalid. This model only works in thinking mode.');
  const most = /-pro\b/.test(facts.name) ? 32_768 : 24_576;
  need(!isOld({ facts }) || (config.thinkingBudget ?? 0) <= most, `The thinking budget is invalid. Please choose a value up to ${most}.`);
  return level;
}

export function read(request, { seals }) {
  const { body, facts } = request;
  const streams = request.path.includes(':stream');
  need(!streams || /[?&]alt=sse\b/.test(request.path), 'Without alt=sse the answer is one JSON array, which this stand-in does not send.');
  only(body, words('contents systemInstruction tools toolConfig generationConfig safetySettings cachedContent'), '');
  const { generationConfig: config = {}, systemInstruction: system = { parts: [] } } = body;
  only(config, words(`maxOutputTokens thinkingConfig temperature topP topK seed stopSequences candidateCount presencePenalty
    frequencyPenalty responseMimeType responseSchema responseJsonSchema responseModalities mediaResolution`), 'generationConfig');
  checkCap(config.maxOutputTokens, facts, 'maxOutputTokens');
  only(system, ['role', 'parts'], 'systemInstruction');
  const tools = readTools(body);
  const mode = body.toolConfig?.functionCallingConfig.mode;
  oneOf(mode, words('AUTO ANY NONE VALIDATED'), 'functionCallingConfig.mode');
  need(!mode || tools.length, 'Function calling config is set without function_declarations.');
  return {
    system: system.parts.map((part) => text(part.text, 'systemInstruction').text).join('\n'),
    messages: readContents(request, seals), tools, cap: config.maxOutputTokens, effort: readEffort(config, request),
    mayCall: tools.length > 0 && mode !== 'NONE', streams,
  };
}

export function answer(request, { thoughts, calls, ending, usage }, { seals }) {
  const head = { modelVersion: request.model, responseId: newId('r') };
  const usageMetadata = {
    promptTokenCount: usage.input, cachedContentTokenCount: usage.cached, candidatesTokenCount: usage.output - usage.reasoning,
    ...(usage.reasoning && { thoughtsTokenCount: usage.reasoning }), totalTokenCount: usage.input + usage.output,
  };
  const all = [];
  const frame = (value) => `data: ${JSON.stringify(value)}\r\n\r\n`;
  const candidate = (parts, finishReason) => ({
    candidates: [{ content: { role: 'model', ...(parts.length && { parts }) }, finishReason, index: 0 }],
    usageMetadata: finishReason ? usageMetadata : { promptTokenCount: usage.input, totalTokenCount: usage.input }, ...head,
  });
  const chunk = (parts, finishReason) => {
    all.push(...parts);
    return frame(candidate(parts, finishReason));
  };
  const finish = { length: 'MAX_TOKENS', refusal: 'PROHIBITED_CONTENT', filter: 'SAFETY' }[ending] ?? 'STOP';
  const blocked = { promptFeedback: { blockReason: 'SAFETY' }, usageMetadata: { promptTokenCount: usage.input }, ...head };
  const isBlocked = () => ending === 'filter' && !all.length;
  // A call comes whole or not at all. Without calls, the signature comes last, on a part with no text.
  const lastParts = () => {
    const whole = calls.filter(({ isCut }) => !isCut);
    const [thoughtSignature] = signCalls(request, seals, whole, thoughts);
    if (whole.length) return whole.map(({ name, input }, n) => ({ functionCall: { name, args: input }, ...(!n && { thoughtSignature }) }));
    if (ending || isOld(request)) return [];
    return [{ text: '', thoughtSignature: seals.issue(request, { thought: thoughts.join(''), isOfText: true }) }];
  };
  const shown = request.body.generationConfig?.thinkingConfig?.includeThoughts ? thoughts.flatMap(halves).filter(Boolean) : [];
  return {
    start: () => shown.map((piece) => chunk([{ text: piece, thought: true }])),
    text: (piece) => [chunk([{ text: piece }])],
    fail: (cause) => [frame(error(503, { message: cause }))],
    end: () => [isBlocked() ? frame(blocked) : chunk(lastParts(), finish)],
    whole: () => (isBlocked() ? blocked : candidate(all, finish)),
  };
}

const detail = (type, fields) => ({ '@type': `type.googleapis.com/google.rpc.${type}`, ...fields });
const quota = (quotaId) => ({
  message: 'You exceeded your current quota, please check your plan and billing details.',
  details: [detail('QuotaFailure', { violations: [{ quotaId }] })],
});

export const faults = {
  overflow: [400, { message: 'The input token count (1196265) exceeds the maximum number of tokens allowed (1048576).' }],
  credit: [429, quota('GenerateRequestsPerDayPerProjectPerModel-FreeTier')],
  rate: [429, quota('GenerateRequestsPerMinutePerProjectPerModel-FreeTier')],
  busy: [503, { message: 'The model is overloaded. Please try again later.' }],
  key: [400, { message: 'API key not valid. Please pass a valid API key.', details: [detail('ErrorInfo', { reason: 'API_KEY_INVALID' })] }],
};

const STATUSES = {
  400: 'INVALID_ARGUMENT', 401: 'UNAUTHENTICATED', 403: 'PERMISSION_DENIED', 404: 'NOT_FOUND', 429: 'RESOURCE_EXHAUSTED', 503: 'UNAVAILABLE',
};

/** A wait goes in the body, and in no header. */
export const waitsInBody = true;

export function error(status, { message: cause, details = [], wait }) {
  const all = [...details, ...(wait === undefined ? [] : [detail('RetryInfo', { retryDelay: `${wait}s` })])];
  return { error: { code: status, message: cause, status: STATUSES[status] ?? 'INTERNAL', ...(all.length && { details: all }) } };
}
