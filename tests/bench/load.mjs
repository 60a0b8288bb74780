// An instant provider and a closed-loop driver, for the benchmarks that run the engine.
import assert from 'node:assert/strict';
import http from 'node:http';
import http2 from 'node:http2';
import https from 'node:https';
import { setTimeout as sleep } from 'node:timers/promises';
import { Engine, merge, TOKEN } from '../support/engine.mjs';
import { event, modelsAt } from '../support/provider.mjs';
import { certificate, serve } from '../support/servers.mjs';
import { cpuMs, memory, ownCpuMs, percentile, timed } from './measure.mjs';

export const AGENTS = ['a', 'b', 'c'];
export const TEXT = 'Where is my order? It was due on Monday.';
const agent = new http.Agent({ keepAlive: true });

/** A provider's stream of these pieces of text. */
export const streamOf = (pieces) => Buffer.from([
  ...pieces.map((content) => ({ choices: [{ delta: { content } }] })),
  { choices: [{ delta: { content: 'pong' }, finish_reason: 'stop' }] },
  '[DONE]',
].map(event).join(''));
const PONG = streamOf([]);

export const PROTOCOLS = { 'HTTP/1.1 over TLS': https.createServer, 'HTTP/2 over TLS': http2.createSecureServer };

/**
 * An engine, not yet started, with three agents on a provider that answers at once, with answer() if that is given.
 * It speaks plain HTTP, or one of the PROTOCOLS.
 */
export async function benchEngine(t, { config = {}, answer = () => PONG, protocol, ...rest } = {}) {
  const tls = protocol && certificate('IP:127.0.0.1');
  const create = protocol && ((handle) => PROTOCOLS[protocol](tls, handle));
  const { port } = await serve(t, (request, response) => (
    response.writeHead(200, { 'content-type': 'text/event-stream' }).end(answer())), { create });
  const unlimited = { guest_turns_per_minute: 1e8, address_turns_per_minute: 1e8 };
  const base = {
    gateway: { auth: { token: TOKEN }, limits: unlimited, default_agent: 'a' },
    models: modelsAt(`${tls ? 'https' : 'http'}://127.0.0.1:${port}`),
    agents: {
      defaults: { model: 'oa/one' },
      ...Object.fromEntries(AGENTS.map((id) => [id, { workspace: `./${id}`, bindings: [{ channel: id }] }])),
    },
  };
  return new Engine(t, { config: merge(base, config), env: tls && { SSL_CERT_FILE: tls.file }, ...rest });
}

/** Resolves when the answer has come, and rejects unless it is the provider's. */
export function post(port, path, body, headers = {}) {
  return new Promise((resolve, reject) => {
    const options = { host: '127.0.0.1', port, path, agent, method: 'POST', headers: { authorization: `Bearer ${TOKEN}`, ...headers } };
    http.request(options, (response) => {
      let text = '';
      response.on('data', (chunk) => { text += chunk; });
      response.on('end', () => (text.includes('pong') ? resolve() : reject(new assert.AssertionError({ message: text }))));
    }).on('error', reject).end(JSON.stringify(body));
  });
}

/** A turn through each HTTP interface, as (engine, { agent, user, text }). */
export const INTERFACES = {
  'chat completions': chat,
  streamed: (engine, turn) => chat(engine, { ...turn, stream: true }),
  '/v1/inbound': (engine, { agent: channel = 'a', user, text = TEXT }) => (
    post(engine.port, '/v1/inbound', { channel, senderId: user, id: `${engine.nextId++}`, text })),
  WebChat: (engine, { user, text = TEXT }) => (
    post(engine.port, '/chat/messages', { id: `${engine.nextId++}`, text }, { 'x-visitor': user.padEnd(32, '.') })),
};

export function chat(engine, { agent: id = 'a', user, text = TEXT, stream = false }) {
  const body = { model: `openclaw/${id}`, user, stream, messages: [{ role: 'user', content: text }] };
  return post(engine.port, '/v1/chat/completions', body);
}

/** Repeats probe() for as long as the work lasts, and resolves to the longest time that it took. */
export async function slowestDuring(work, probe) {
  let working = true;
  let slowest = 0;
  const probing = (async () => {
    for (; working; await sleep(2)) slowest = Math.max(slowest, await timed(probe));
  })();
  await work.finally(() => { working = false; });
  await probing;
  return slowest;
}

export const healthOf = (engine) => () => new Promise((resolve, reject) => {
  http.get(`${engine.url}/healthz`, { agent }, (response) => response.resume().on('end', resolve)).on('error', reject);
});

/** The wall and processor time of one run of the work, as a mean, and the gateway's share of the latter. */
export async function cost(engine, work, runs = 1) {
  const { pid } = engine.process;
  const [all, own] = [cpuMs(pid), ownCpuMs(pid)];
  let ms = 0;
  for (let n = 0; n < runs; n++) ms += await timed(() => work(n));
  return { ms: ms / runs, 'CPU ms': (cpuMs(pid) - all) / runs, 'of it the gateway': (ownCpuMs(pid) - own) / runs };
}

/** Has each client take its turns one after another, by turn(client, n), and returns a table row. */
export async function drive(engine, { clients, turns }, turn) {
  const latencies = [];
  const [cpuBefore, start] = [cpuMs(engine.process.pid), performance.now()];
  await Promise.all(Array.from({ length: clients }, async (_, client) => {
    for (let n = 0; n < turns; n++) {
      const sent = performance.now();
      await turn(client, n);
      latencies.push(performance.now() - sent);
    }
  }));
  return {
    clients,
    'turns/s': latencies.length * 1000 / (performance.now() - start),
    'CPU ms a turn': (cpuMs(engine.process.pid) - cpuBefore) / latencies.length,
    'p50 ms': percentile(latencies, 0.5),
    'p99 ms': percentile(latencies, 0.99),
    ...memory(engine.process.pid),
  };
}
