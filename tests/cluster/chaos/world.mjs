// Three nodes, each on a host of its own, with all three channels and a cron job; and what those see of them.
import { setTimeout as sleep } from 'node:timers/promises';
import { Chat, chatsOn } from '../../channels/chats.mjs';
import { startChannels } from '../../channels/everywhere.mjs';
import { startRedis } from '../../stores/support.mjs';
import { merge } from '../../support/engine.mjs';
import { until } from '../../support/servers.mjs';
import { NAMES, roaming, startCluster } from '../support.mjs';
import { addHost, DESTINATIONS } from './network.mjs';

export const PATIENCE_MS = 60_000;
const [USERS, CRON_USER, PORT, CONFIRM_MS] = [4, '999', 18789, 20];
const REDIS_SETTINGS = ['--bind', '127.0.0.1', DESTINATIONS.redis, '--protected-mode', 'no',
  '--auto-aof-rewrite-percentage', 0];
export const JOB = {
  name: 'tick', schedule: '* * * * * *', prompt: 'tick', deliver: { channel: 'telegram', to: CRON_USER },
};

/** Gives each post its node, and is slow to confirm it, so that faults find sends in flight. */
function watchSend(world, mock, response, send) {
  const [node, before, end] = [world.nodeAt(response.socket), mock.posts.length, response.end.bind(response)];
  response.end = (body) => setTimeout(end, CONFIRM_MS, body);
  const result = send();
  mock.posts.slice(before).forEach((post) => Object.assign(post, { node }));
  return result;
}

/** Gives each stand-in holds: its polls or sockets, oldest first, as { node, from, to }. */
function watchChannels(world) {
  const { telegram, discord, slack } = world.mocks;
  const hold = (mock, socket) => {
    const held = { node: world.nodeAt(socket), from: Date.now(), to: Infinity };
    if (held.node) mock.holds.push(held);
    return () => { held.to = Date.now(); };
  };
  const [getUpdates, sendMessage] = [telegram.getUpdates.bind(telegram), telegram.sendMessage.bind(telegram)];
  telegram.holds = [];
  telegram.getUpdates = (parameters, response) => {
    const release = hold(telegram, response.req.socket);
    return getUpdates(parameters, response).finally(release);
  };
  telegram.sendMessage = (parameters, response) => watchSend(world, telegram, response, () => sendMessage(parameters));
  for (const mock of [discord, slack]) {
    mock.holds = [];
    mock.webSockets.on('connection', (socket, request) => socket.on('close', hold(mock, request.socket)));
    mock.intercept(/^POST .*(messages|postMessage)$/,
      (response, request, proceed) => watchSend(world, mock, response, proceed), Infinity);
  }
}

// A busy machine can starve a node of its lease at any time, which is a fault like any other.
function watchLosses(world, node) {
  node.log.push = (line) => {
    if (line.message === 'cluster lost') world.noteFault('loss', [node], { cause: line.cause });
    return Array.prototype.push.call(node.log, line);
  };
}

class World {
  nodes = [];
  /** What has befallen the nodes, as { kind, node, from, to }. */
  events = [];
  addresses = new Map();

  /** Undefined for a connection that was reset before its first request was read. It holds nothing. */
  nodeAt({ remoteAddress }) {
    return this.addresses.get(remoteAddress);
  }

  /** The node that last polled this stand-in, or opened a socket to it. */
  holderOf(mock) {
    return this.nodes.find(({ name }) => name === mock.holds.at(-1)?.node);
  }

  /** Returns a function to call when it is over. */
  note(kind, nodes, fields) {
    const events = nodes.map(({ name }) => ({ kind, node: name, from: Date.now(), to: Date.now(), ...fields }));
    this.events.push(...events);
    return () => events.forEach((event) => Object.assign(event, { to: Date.now() }));
  }

  /** The same for what may make a send repeat. Call it as soon as the fault has struck. */
  noteFault(kind, nodes, fields) {
    const senders = [...nodes.map(({ name }) => name), undefined];
    for (const chat of [...this.chats, this.cronChat]) senders.forEach((sender) => chat.noteFault(sender));
    return this.note(kind, nodes, { isFault: true, ...fields });
  }

  allReady() {
    const isReady = (node) => node.request('/readyz').then(({ status }) => status === 200, () => false);
    return Promise.all(this.nodes.map((node) => (
      until(async () => await isReady(node) || sleep(50), `node ${node.name} to be ready`, PATIENCE_MS))));
  }
}

/** The model echoes a message, and gives a cron run a text of its own, after think(request). */
export async function startWorld(t, { limits, think }) {
  const world = new World();
  const { mocks, config: channels } = await startChannels(t);
  const redis = await startRedis(t, REDIS_SETTINGS);
  let ticks = 0;
  const { provider, addNode } = await startCluster(t, {
    size: 0,
    redis: { url: `redis://${DESTINATIONS.redis}:${redis.port}` },
    providerOptions: { host: DESTINATIONS.model },
    config: merge(channels, { agents: { entries: { main: roaming({ cron: [JOB] }) } } }),
    limits,
    script: async (request) => {
      await think(request);
      return request.last.text === JOB.prompt ? `tick ${++ticks}` : request.last.text;
    },
  });
  Object.assign(world, { mocks, redis, provider });
  Object.assign(world, { chats: chatsOn(mocks, USERS), cronChat: new Chat(mocks.telegram, CRON_USER) });
  watchChannels(world);
  for (const [i, name] of NAMES.entries()) {
    const host = await addHost(t, i + 1);
    world.addresses.set(host.address, name);
    const node = await addNode(name, { wrap: host.wrap, args: ['--listen', `${host.address}:${PORT}`] });
    world.nodes.push(Object.assign(node, { name, host }));
    watchLosses(world, node);
  }
  await until(() => Object.values(mocks).every((mock) => world.holderOf(mock)), 'the accounts', PATIENCE_MS);
  return world;
}
