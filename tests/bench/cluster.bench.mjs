// How a cluster's capacity grows with its nodes, and what a turn costs its Redis, which syncs every write.
import { setTimeout as sleep } from 'node:timers/promises';
import { userOf } from '../channels/everywhere.mjs';
import { startBots } from '../cluster/bots.mjs';
import { drive, INTERFACES, TEXT } from './load.mjs';
import { cpuMs, printTable } from './measure.mjs';

// The nodes, Redis and the clients share this machine, so NODE_TURNS must leave its processors some room.
const NODE_TURNS = Number(process.env.NODE_TURNS ?? 4);
const [PROVIDER_MS, TURNS_A_CONVERSATION] = [100, 10];
const UNLIMITED = { guest_turns_per_minute: 1e8, address_turns_per_minute: 1e8 };
const BUSY = { clients: 96, turns: 10 };
const SENT_BY_NODES = ['eval', 'evalsha', 'wait'];

/** Resolves to what work(cluster) gives. The cluster's ways are turns, as (client, n), by how they arrive. */
async function onCluster(options, work) {
  const cleanups = [];
  const cluster = await startBots({ after: (cleanup) => cleanups.push(cleanup) }, 'telegram', options);
  const { nodes, mock, provider } = cluster;
  const waiting = new Map();
  mock.posts.push = ({ user }) => waiting.get(user)();
  provider.requests.push = () => {};
  let conversations = 0;
  const users = [];
  const userFor = (client, n) => {
    if (n % TURNS_A_CONVERSATION === 0) users[client] = userOf('telegram', conversations++);
    return users[client];
  };
  const byApi = (node, user) => INTERFACES['chat completions'](node, { agent: 'main', user });
  const ways = {
    'API, spread': (client, n) => byApi(nodes[(client + n) % nodes.length], userFor(client, n)),
    'API, at one node': (client, n) => byApi(nodes[0], userFor(client, n)),
    Telegram: (client, n) => new Promise((resolve) => {
      const user = userFor(client, n);
      waiting.set(user, resolve);
      mock.say({ user, text: TEXT });
    }),
  };
  try {
    await drive(nodes[0], { clients: 6 * NODE_TURNS, turns: 1 }, ways['API, spread']);
    return await work({ ...cluster, ways });
  } finally {
    for (const cleanup of cleanups) await cleanup();
  }
}

/** Turns a second, for each way. There are enough clients to keep every node full. */
function capacityOf(size) {
  const limits = { ...UNLIMITED, cluster_node_turns: NODE_TURNS };
  return onCluster({ size, limits, script: () => sleep(PROVIDER_MS, 'pong') }, async ({ nodes, ways }) => {
    const rates = {};
    for (const [way, turn] of Object.entries(ways)) {
      rates[way] = (await drive(nodes[0], { clients: 3 * size * NODE_TURNS, turns: 20 }, turn))['turns/s'];
    }
    return rates;
  });
}

// The marks that stop an append from being doubled last a minute, so they are not what a turn leaves.
function lastingBytes(redis) {
  redis.cli('EVAL', "for _, key in ipairs(redis.call('KEYS', '*:appended:*')) do redis.call('DEL', key) end", '0');
  const info = redis.cli('INFO', 'memory');
  const field = (name) => Number(info.match(new RegExp(`^${name}:(\\d+)`, 'm'))[1]);
  return field('used_memory') - field('mem_clients_normal') - field('mem_aof_buffer');
}

async function costOf({ redis, nodes }, load, turn) {
  const nodesCpuMs = () => nodes.reduce((sum, node) => sum + cpuMs(node.process.pid), 0);
  const bytes = lastingBytes(redis);
  redis.cli('CONFIG', 'RESETSTAT');
  const before = [cpuMs(redis.pid), nodesCpuMs()];
  const { 'turns/s': rate } = await drive(nodes[0], load, turn);
  const after = [cpuMs(redis.pid), nodesCpuMs()];
  const stats = [...redis.cli('INFO', 'commandstats').matchAll(/^cmdstat_(.+):calls=(\d+)/gm)];
  const [sent, inner] = [true, false].map((is) => stats.filter(([, name]) => SENT_BY_NODES.includes(name) === is));
  const turns = load.clients * load.turns;
  const perTurn = (rows) => rows.reduce((sum, [, , calls]) => sum + Number(calls), 0) / turns;
  return {
    clients: load.clients,
    'turns/s': rate,
    commands: perTurn(sent),
    'commands in scripts': perTurn(inner),
    'Redis CPU ms': (after[0] - before[0]) / turns,
    "nodes' CPU ms": (after[1] - before[1]) / turns,
    'bytes left in Redis': load === BUSY ? Math.round((lastingBytes(redis) - bytes) / turns) : undefined,
  };
}

export default async function run() {
  const [one, three] = [await capacityOf(1), await capacityOf(3)];
  printTable(`Turns a second, at ${NODE_TURNS} at once on each node and ${PROVIDER_MS} ms for each`,
    Object.keys(one).map((way) => ({ way, 'one node': one[way], three: three[way], ratio: three[way] / one[way] })));

  const rows = [];
  await onCluster({ size: 3, limits: UNLIMITED, script: () => 'pong' }, async (cluster) => {
    for (const way of ['API, spread', 'Telegram']) {
      await drive(cluster.nodes[0], BUSY, cluster.ways[way]);
      for (const load of [{ clients: 1, turns: 100 }, BUSY]) {
        rows.push({ way, ...await costOf(cluster, load, cluster.ways[way]) });
      }
    }
  });
  printTable('The cost of one turn, on three nodes and with an instant provider', rows);
}
