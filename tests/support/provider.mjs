// A scripted model behind five APIs. Like the real services, it refuses a malformed request.
import http2 from 'node:http2';
import * as chat from './providers/chat.mjs';
import { checkPairing, need, parseBody, Refusal } from './providers/checks.mjs';
import * as gemini from './providers/gemini.mjs';
import { hostOfModel, HOSTS } from './providers/hosts.mjs';
import * as messages from './providers/messages.mjs';
import { factsOf } from './providers/models.mjs';
import * as ollama from './providers/ollama.mjs';
import * as responses from './providers/responses.mjs';
import { Seals } from './providers/seals.mjs';
import { halves } from './providers/wire.mjs';
import { certificate, sendJson, serve } from './servers.mjs';

export { hostAt } from './providers/hosts.mjs';
export { event } from './providers/wire.mjs';

/*
 * Each has path, faults, error(status, details, request), read(request, provider), which checks a request and gives
 * the neutral view of it, and answer(request, reply, provider). That gives start(), text(piece) and end() or
 * fail(message), each a list of frames, and after them whole(text), the same answer as one document.
 */
const APIS = { openai: chat, responses, anthropic: messages, gemini, ollama };
const KEY_HEADERS = ['x-api-key', 'x-goog-api-key', 'api-key', 'authorization'];

/** Fills in the request, or throws. */
function read(request, route, bytes, provider) {
  const { api, headers } = request;
  const { base, model } = route.match(APIS[api].path)?.groups ?? {};
  const isServed = request.host ? base === HOSTS[request.host].apis[api] : base !== undefined && !/\/v1\/v1\//.test(route);
  need(isServed, `Invalid URL (${request.path})`, { status: 404 });
  const keyHeader = KEY_HEADERS.find((name) => headers[name]);
  const keys = HOSTS[request.host]?.keys.filter(Boolean) ?? [];
  need(!keys.length || keys.includes(keyHeader), `The key belongs in the header ${keys.join(' or ')}.`, { status: 401 });
  Object.assign(request, parseBody(bytes), { key: headers[keyHeader]?.replace(/^Bearer /, '') });
  request.model = model ?? request.body.model;
  need(typeof request.model === 'string', 'you must provide a model parameter');
  request.host ??= hostOfModel(request.model, api);
  request.facts = factsOf(request.model);
  Object.assign(request, APIS[api].read(request, provider));
  if (!request.lost) checkPairing(request.messages);
  request.last = request.messages.at(-1);
  request.pictures = request.messages.flatMap(({ pictures }) => pictures);
  request.files = request.messages.flatMap(({ files }) => files);
  need(!request.facts.isBlind || !request.pictures.length, 'This model does not support image input.');
}

function sendError(request, response, { fault, status, error, headers, wait }) {
  const api = APIS[request.api];
  const [usualStatus, usual] = api.faults[fault] ?? [undefined, { message: 'no' }];
  const [inBody, inHeader] = wait === undefined ? [] : api.waitsInBody ? [{ wait }] : [{}, { 'retry-after': wait }];
  const body = api.error(status ?? usualStatus, { ...usual, ...error, ...inBody }, request);
  return sendJson(response, status ?? usualStatus, body, { ...inHeader, ...headers });
}

function normalize({ text = [], reasoning = [], calls = [], ending, usage }) {
  const thoughts = [reasoning].flat();
  const toCall = ({ name, arguments: given = {} }, n) => {
    const isCut = ending === 'length' && n === calls.length - 1;
    const json = typeof given === 'string' ? given : JSON.stringify(given);
    return { name, input: isCut ? {} : given, json: isCut ? halves(json)[0] : json, isCut };
  };
  return {
    pieces: [text].flat(), thoughts, calls: calls.map(toCall), ending,
    isCutInThought: ending === 'length' && !text.length && !calls.length,
    usage: { input: 30, cached: 20, written: 0, output: 5, reasoning: thoughts.length ? 2 : 0, ...usage },
  };
}

async function sendAnswer(request, response, reply, provider) {
  const api = APIS[request.api];
  const answer = api.answer(request, reply, provider);
  const send = (frames) => request.streams && response.write(frames.join(''));
  if (request.streams) response.writeHead(200, { 'content-type': api.contentType ?? 'text/event-stream' });
  send(answer.start());
  let text = '';
  for (const pending of reply.pieces) {
    const piece = await pending;
    if (piece instanceof Error) {
      return response.stream ? response.stream.destroy(piece) : response.socket?.end();
    }
    if (piece) send(answer.text(piece));
    text += piece || '';
  }
  const fails = reply.ending === 'error';
  send(fails ? answer.fail(api.faults.busy[1].message) : answer.end());
  if (request.streams) return response.end();
  return fails ? sendError(request, response, { fault: 'busy' }) : sendJson(response, 200, answer.whole(text));
}

async function handle(provider, { url: path, headers, httpVersion }, response, bytes) {
  const [, host, route] = path.match(/^(?:\/hosts\/(\w+))?([^?]*)/);
  const api = Object.keys(APIS).find((name) => APIS[name].path.test(route)) ?? (route.includes('/api/') ? 'ollama' : 'openai');
  const request = { api, host, path, headers, httpVersion, at: Date.now() };
  try {
    const description = ollama.describe(route, bytes, provider);
    if (description) return sendJson(response, 200, description);
    read(request, route, bytes, provider);
  } catch (cause) {
    // A body of the wrong shape makes a reader throw, and is as much the client's fault.
    const { status, message, details } = cause instanceof Refusal ? cause : new Refusal(`Invalid body: ${cause.message}`);
    provider.rejected.push(message);
    return sendError(request, response, { status, error: { message, ...details } });
  }
  provider.requests.push(request);
  const reply = await provider.script(request);
  if (typeof reply === 'function') {
    provider.seals.trustsUnknown = true;
    return reply(response);
  }
  if (reply.status || reply.fault) return sendError(request, response, reply);
  return sendAnswer(request, response, normalize(typeof reply === 'string' ? { text: reply } : reply), provider);
}

/**
 * script(request) gives, or promises, one of:
 *   'text'
 *   { text, reasoning, calls: [{ name, arguments }], ending, usage }
 *       text       may be a list of pieces or promises of them; an Error among them breaks the connection
 *       reasoning  a thought, or a list: the first comes before the text and the others after it, where an API can
 *       ending     'length' cuts the last call, or else the text, or else the reasoning; 'refusal'; 'filter';
 *                  'error' fails within the stream
 *       usage      any of { input, cached, written, output, reasoning }; input and output include the others
 *   { status, error: { message, code }, headers, wait }      in the API's shape; wait is in seconds
 *   { fault, wait }     'overflow', 'credit', 'rate', 'busy' or 'key', with the API's own status and words
 *   (response) => {}    to answer by hand
 *
 * A request has api ('openai' for chat completions, 'responses', 'anthropic', 'gemini' or 'ollama'), host, model, key,
 * cap, effort, system, tools, mayCall, messages, last (the last message), pictures, files, headers, body and raw; on
 * Messages also dropped, a count of thinking blocks, and on Ollama lost, a count of messages. A message has role,
 * text, stamp, reasoning (the thoughts that reach the model), calls, callId, pictures and files, each { type, data }.
 *
 * A refused request is not in provider.requests; its reason is in provider.rejected. Which rules hold depends on the
 * model's id and on the host: see hostAt(). provider.installed are Ollama's models.
 *
 * With the option http2 it speaks HTTP/2 over TLS, and a client must trust the file provider.certificate. The other
 * options are serve()'s.
 */
export async function startProvider(t, script = ({ last }) => `re: ${last.text}`, { http2: isHttp2, ...options } = {}) {
  const provider = { script, requests: [], rejected: [], connections: 0, seals: new Seals(), installed: ollama.installedModels() };
  const tls = isHttp2 && certificate('IP:127.0.0.1');
  const { server, url, port } = await serve(t, (...parts) => handle(provider, ...parts),
    tls ? { ...options, create: (listener) => http2.createSecureServer(tls, listener) } : options);
  server.on('connection', () => provider.connections++);
  if (tls) server.on('session', (session) => t.after(() => session.destroy()));
  return Object.assign(provider, { url: tls ? url.replace('http', 'https') : url, port, certificate: tls?.file });
}

export const never = new Promise(() => {});
export const OPENAI_KEY = 'sk-openai-4f9c2e7b1d8a6053';
export const ANTHROPIC_KEY = 'sk-ant-9b3e5a7c0f2d4816';
export const GEMINI_KEY = 'AIzaSy-gemini-6d2f8b0c4e1a7395';

/**
 * The "models" section for a provider on each API: "oa" (chat completions), "an" (Messages), "re" (Responses), "ge"
 * (Gemini) and "ol" (Ollama). Each has the models one, two and small.
 */
export function modelsAt(url) {
  const models = [['one', 100_000], ['two', 100_000], ['small', 2000]].map(([id, contextWindow]) => (
    { id, name: id, contextWindow, maxTokens: 500, input: ['text', 'image'] }));
  return {
    providers: {
      oa: { baseUrl: `${url}/v1`, api: 'openai-completions', apiKey: OPENAI_KEY, models },
      an: { baseUrl: url, api: 'anthropic-messages', apiKey: ANTHROPIC_KEY, models },
      re: { baseUrl: `${url}/v1`, api: 'openai-responses', apiKey: OPENAI_KEY, models },
      ge: { baseUrl: `${url}/v1beta`, api: 'google-generative-ai', apiKey: GEMINI_KEY, models },
      ol: { baseUrl: url, api: 'ollama', models },
    },
  };
}
