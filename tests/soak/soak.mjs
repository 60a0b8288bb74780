// Keeps an engine, or a cluster, busy for so many turns, and samples it at rest in between.
import assert from 'node:assert/strict';
import { QUICK } from '../channels/start.mjs';
import { startTelegram } from '../channels/telegram.mjs';
import { startCluster } from '../cluster/support.mjs';
import { startEngine } from '../support/engine.mjs';
import { scratch, seededRandom } from '../support/programs.mjs';
import { until } from '../support/servers.mjs';
import { CLUSTER_GAUGES, GAUGES, stillGrowing } from './gauges.mjs';
import { Traffic } from './traffic.mjs';

const CLIENTS = 32;
const SAMPLES = 10;
const TURNS_A_RELOAD = 500;

// What is meant to fill up, or to be kept for a while, does so early in the run.
const LIMITS = {
  ...QUICK,
  guest_turns_per_minute: 1e8,
  history_cache_bytes: 1 << 18,
  seen_id_seconds: 2,
  provider_timeout_ms: 3000,
  worker_hang_ms: 120_000,
  store_wait_ms: 60_000,
};

/** Each reload replaces shop's worker. The others last, so that a leak in them adds up. */
function configFor(telegram) {
  const tools = ['read', 'write', 'shell', 'memory_search', 'memory_store', 'sessions_send', 'sessions_spawn'];
  const agent = (id) => ({ workspace: `./${id}`, tools, bindings: [{ channel: id }] });
  const models = [{ id: 'one', name: 'one', contextWindow: 8000, maxTokens: 500 }];
  return {
    agents: {
      defaults: { model: { primary: 'oa/one', fallbacks: ['an/one'] } },
      entries: undefined,
      desk: { ...agent('desk'), default: true },
      shop: agent('shop'),
      lab: { tools: ['read'] },
    },
    tools: { agentToAgent: { allow: ['desk', 'shop', 'lab'] } },
    channels: { telegram: telegram.config },
    models: { providers: { oa: { models }, an: { models } } },
  };
}

async function start(t, size, options) {
  if (size > 1) return startCluster(t, { size, ...options });
  const { engine, provider } = await startEngine(t, options);
  return { nodes: [engine], provider };
}

/** Workers and their threads start on first use, which must not look like growth however late it comes. */
async function warmUp(nodes) {
  const uses = [['desk', 'recall'], ['shop', 'recall'], ['lab', 'talk']];
  for (const node of nodes) {
    for (const [agent, work] of uses) assert.equal((await node.chat(`0 ${work} none`, { agent })).reply, 'done 0.');
  }
}

/** A turn whose caller has vanished runs on, and keeps a replaced worker alive. */
const isAtRest = async (node) => !/^ocl_turns_queued.* [1-9]/m.test((await node.request('/metrics')).text);

/** Resolves to { traffic, samples, growing }. onSample gets each sample as it is taken. */
export async function soak(t, { turns, nodes: size = 1, seed = 1, onSample = () => {} }) {
  const telegram = await startTelegram(t);
  const traffic = new Traffic(seededRandom(seed), telegram);
  const env = { DOCKER_HOST: `unix://${scratch()}/absent.sock` };
  const world = await start(t, size, { config: configFor(telegram), limits: LIMITS, script: traffic.script, env });
  const { nodes, provider } = world;
  const gauges = { ...GAUGES, ...(size > 1 && CLUSTER_GAUGES) };
  const clients = Array.from({ length: CLIENTS }, (_, id) => ({ id: id + 1 }));

  async function reload() {
    const changes = { agents: { shop: { system_prompt: `Edition ${traffic.sent}.` } } };
    for (const node of nodes) assert.equal((await node.reload(changes)).message, 'reloaded');
    traffic.count('reloads');
  }

  async function runUntil(total) {
    await Promise.all([reload(), ...clients.map(async (client) => {
      while (traffic.sent < total) await traffic.turn(client, nodes);
    })]);
    [provider.requests, telegram.calls, telegram.posts].forEach((kept) => kept.splice(0));
  }

  await warmUp(nodes);
  const samples = [];
  for (let n = 1; n <= SAMPLES; n++) {
    const total = Math.round(turns * n / SAMPLES);
    while (traffic.sent < total) await runUntil(Math.min(total, traffic.sent + TURNS_A_RELOAD));
    for (const node of nodes) await until(() => isAtRest(node));
    const readings = Object.entries(gauges).map(([name, { read }]) => [name, read(world)]);
    samples.push({ turns: total, ...Object.fromEntries(readings) });
    onSample(samples.at(-1), world, traffic);
  }
  return { traffic, samples, growing: stillGrowing(gauges, samples) };
}
