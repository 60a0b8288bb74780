// An instant provider and a closed-loop driver, for the benchmarks that run the engine.
import assert from 'node:assert/strict';
import http from 'node:http';
import { Engine, merge, TOKEN } from '../support/engine.mjs';
import { event, modelsAt } from '../support/provider.mjs';
import { serve } from '../support/servers.mjs';
import { cpuMs, memory, percentile } from './measure.mjs';

export const AGENTS = ['a', 'b', 'c'];
const ANSWER = event({ choices: [{ delta: { content: 'pong' }, finish_reason: 'stop' }] }) + event('[DONE]');
const agent = new http.Agent({ keepAlive: true });

/** An engine, not yet started, with three agents on a provider that answers at once. */
export async function benchEngine(t, { config = {}, ...rest } = {}) {
  const { url } = await serve(t, (request, response) => response.writeHead(200, { 'content-type': 'text/event-stream' }).end(ANSWER));
  const unlimited = { guest_turns_per_minute: 1e8, address_turns_per_minute: 1e8 };
  const base = {
    gateway: { auth: { token: TOKEN }, limits: unlimited, default_agent: 'a' },
    models: modelsAt(url),
    agents: {
      defaults: { model: 'oa/one' },
      ...Object.fromEntries(AGENTS.map((id) => [id, { workspace: `./${id}`, bindings: [{ channel: id }] }])),
    },
  };
  return new Engine(t, { config: merge(base, config), ...rest });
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
