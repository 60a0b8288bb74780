// A real Redis, and engines that form a cluster on it. Each has a state folder of its own.
import assert from 'node:assert/strict';
import { startRedis } from '../stores/support.mjs';
import { Engine, merge, TOKEN } from '../support/engine.mjs';
import { modelsAt, startProvider } from '../support/provider.mjs';

export const NAMES = ['a', 'b', 'c'];

/** With no tool that writes files, an agent may run on any node. */
export const roaming = (agent = {}) => ({ tools: { allow: ['session_status'] }, ...agent });

/**
 * The nodes are named a, b and c. config is merged over that of startEngine(), with one agent, main,
 * that may run anywhere. addNode(name, options) starts another; options are those of Engine.
 */
export async function startCluster(t, {
  size = 2, config = {}, limits = {}, script, redis: given, providerOptions, ...rest
} = {}) {
  const nodes = [];
  // Hooks run in the order in which they were added, and the nodes must stop before Redis does.
  const endings = [];
  t.after(() => Promise.all(endings.map((end) => end())));
  const redis = given ?? await startRedis(t);
  const provider = await startProvider(t, script, providerOptions);
  t.after(() => assert.deepEqual(provider.rejected, []));
  const whole = merge({
    cluster: { redis: redis.url },
    gateway: { auth: { token: TOKEN }, limits: { provider_backoff_ms: 1, worker_backoff_ms: 1, ...limits } },
    models: modelsAt(provider.url),
    agents: { defaults: { model: 'oa/one' }, entries: { main: roaming() } },
  }, config);
  const newNode = (name, options = {}) => new Engine({ after: (end) => endings.push(end) },
    { config: whole, ...rest, ...options, args: ['--node', name, ...options.args ?? rest.args ?? []] });
  const addNode = async (name, options) => {
    const node = await newNode(name, options).start();
    node.nextId = nodes.push(node) * 1_000_000; // or one node's bridged message would repeat another's
    return node;
  };
  for (const name of NAMES.slice(0, size)) await addNode(name);
  return { redis, provider, nodes, config: whole, newNode, addNode };
}
