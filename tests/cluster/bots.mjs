// A cluster on the stand-in of one channel.
import assert from 'node:assert/strict';
import { startDiscord } from '../channels/discord.mjs';
import { startSlack } from '../channels/slack.mjs';
import { QUICK } from '../channels/start.mjs';
import { startTelegram } from '../channels/telegram.mjs';
import { merge } from '../support/engine.mjs';
import { gate, until } from '../support/servers.mjs';
import { startCluster } from './support.mjs';

export const MOCKS = { telegram: startTelegram, discord: startDiscord, slack: startSlack };
export const SHORT_LEASE = { cluster_lease_ms: 2000 };

export const accountsAt = async (node) => (await node.command('status')).accounts;
export const outboxAt = async (node) => (await node.command('outbox', 'list')).outbox;

/** Resolves to the holder's name, once this node sees the account up. */
export function holderSeenBy(node) {
  return until(async () => (await accountsAt(node)).find(({ health }) => health === 'up')?.node, 'a holder');
}

/** Resolves to the texts that were posted, once there are this many. */
export async function posted(mock, count) {
  await until(() => mock.posts.length >= count, `${count} posts`);
  return mock.posts.map(({ text }) => text);
}

/** channel is merged into the channel's config. Node a holds the account, since it starts first. */
export async function startBots(t, name, { channel, config = {}, limits, ...rest } = {}) {
  const mock = await MOCKS[name](t, { limits: false });
  const cluster = await startCluster(t, {
    config: merge({ channels: { [name]: { ...mock.config, ...channel } } }, config),
    limits: { ...QUICK, ...limits },
    script: ({ last }) => `re: ${last.text.split(' ').at(-1)}`,
    ...rest,
  });
  t.after(() => assert.deepEqual(mock.violations ?? [], []));
  if (cluster.nodes.length) assert.equal(await holderSeenBy(cluster.nodes.at(-1)), 'a');
  return { ...cluster, mock };
}

/** Has Telegram keep its answer to the next send until release() is called; arrived resolves as it is posted. */
export function holdNextSend(telegram) {
  const [arrived, released] = [gate(), gate()];
  telegram.fault = (method, parameters) => {
    if (method !== 'sendMessage') return undefined;
    telegram.fault = () => undefined;
    const result = telegram.sendMessage(parameters);
    arrived.open();
    return released.then(() => result);
  };
  return { arrived, release: released.open };
}
