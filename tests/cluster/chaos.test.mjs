// Three nodes under load while things go wrong, checked from outside. Each round has every fault once.
// Other runs: SEED=7 ROUNDS=10 LEASE_MS=2000 FAULTS=pause,cutOff tests/run tests/cluster/chaos.test.mjs
// With LOGS=FOLDER, the nodes' logs and the faults are saved there.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';
import { verifyAll } from '../channels/chats.mjs';
import { seededRandom, writeFiles } from '../support/programs.mjs';
import { gate, until } from '../support/servers.mjs';
import * as checks from './chaos/checks.mjs';
import { FAULTS } from './chaos/faults.mjs';
import { Load } from './chaos/load.mjs';
import { enterOwnNetwork } from './chaos/network.mjs';
import { JOB, PATIENCE_MS, startWorld } from './chaos/world.mjs';

const skip = enterOwnNetwork();
const { SEED = 1, ROUNDS = 1, LEASE_MS = 2000, LOGS } = process.env;
const CHOSEN = process.env.FAULTS?.split(',') ?? Object.keys(FAULTS);
const leaseMs = Number(LEASE_MS);

const shuffled = (list, random) => list.map((item) => [random(), item])
  .sort(([a], [b]) => a - b).map(([, item]) => item);

async function strike(world, load, random) {
  const takenOver = () => sleep(leaseMs * 1.1).then(() => load.caughtUp());
  for (let round = 0; round < ROUNDS; round++) {
    for (const name of shuffled(CHOSEN, random)) {
      await sleep(300 + random() * 500);
      const holders = Object.values(world.mocks).map((mock) => world.holderOf(mock));
      const [node] = shuffled(random() < 0.8 ? holders : world.nodes, random);
      await FAULTS[name]({ world, node, random, leaseMs, takenOver });
      await world.allReady();
      await load.caughtUp();
    }
  }
}

/** Puts the job off, checks its runs, and waits for their replies. */
async function endCron(world) {
  const changes = { agents: { entries: { main: { cron: [{ ...JOB, schedule: '0 0 29 2 *' }] } } } };
  for (const node of world.nodes) await node.reload(changes);
  const isIdle = () => !world.redis.cli('HVALS', 'ocl::table:cron_running').includes('"running"');
  await until(isIdle, 'the last cron run', PATIENCE_MS);
  world.cronChat.owed = checks.checkCron(world);
  await until(() => world.cronChat.hasReply(), "the last cron run's reply", PATIENCE_MS);
}

function saveLogs({ nodes, events, mocks }) {
  const lines = (list) => list.map((line) => `${JSON.stringify(line)}\n`).join('');
  const seen = Object.entries(mocks).map(([name, { holds, posts }]) => [name, lines([...holds, ...posts])]);
  const logs = nodes.map(({ name, log }) => [name, lines(log)]);
  writeFiles(LOGS, Object.fromEntries([['events', lines(events)], ...seen, ...logs]));
}

test(`seed ${SEED}: through ${ROUNDS * CHOSEN.length} faults nothing is lost or doubled`, { skip }, async (t) => {
  const [schedule, noise] = [seededRandom(SEED), seededRandom(Number(SEED) + 1e6)];
  const world = await startWorld(t, { limits: { cluster_lease_ms: leaseMs }, think: () => sleep(noise() * 100) });
  const load = new Load(world, noise, leaseMs);
  const conversations = [...world.chats, ...load.bridges];
  try {
    await Promise.race([strike(world, load, schedule), load.running]).finally(() => load.stop());
    await load.caughtUp();
    for (const mock of Object.entries(world.mocks)) checks.checkHolds(world, mock, leaseMs);
    await endCron(world);
    for (const node of world.nodes) assert.equal(await node.stop(), 0);
  } finally {
    if (LOGS) saveLogs(world);
  }

  const repeats = verifyAll([...world.chats, world.cronChat]);
  for (const { replies, owed } of load.bridges) assert.deepEqual(replies, owed);
  checks.checkStoredHistories(world, conversations);
  checks.checkPrompts(world, conversations);
  checks.checkReplays(world, leaseMs);
  checks.checkLosses(world);
  assert.deepEqual([world.mocks.discord.violations, world.mocks.slack.violations], [[], []]);
  t.diagnostic(`${conversations.flatMap(({ owed }) => owed).length} messages, ${world.cronChat.owed.length} cron runs, `
    + `${world.events.filter(({ kind }) => kind === 'loss').length} leases lost, ${repeats} sends in flight repeated`);
});

// On a busy machine it may lose its lease first.
const HAS_GIVEN_UP = /^(reply delayed|cluster lost)$/;
const outboxIsEmpty = ({ redis }) => redis.cli('ZCARD', 'ocl::outbox_pending') === '0';

/** Resolves once Telegram's holder, whose idle connections are now dead, has written to one of them. */
async function withChannelsCut(t) {
  const [said, cut] = [gate(), gate()];
  const think = ({ last }) => (last.text === JOB.prompt ? cut : said);
  const world = await startWorld(t, { limits: { cluster_lease_ms: leaseMs }, think });
  world.chats.forEach((chat, n) => chat.say(`m${n}`));
  await until(() => world.provider.requests.length > world.chats.length);
  said.open();
  await until(() => world.chats.every((chat) => chat.hasReply()) && outboxIsEmpty(world));
  const node = world.holderOf(world.mocks.telegram);
  node.host.cut(['channels']);
  world.noteFault('cut', [node]);
  cut.open();
  const { apiRoot } = world.mocks.telegram.config;
  await until(() => node.host.hasUndelivered(apiRoot) || node.logged(HAS_GIVEN_UP).length, 'a send');
  return { world, node };
}

test('a reply outlasts an outage between its node and the channel', { skip }, async (t) => {
  const { world, node } = await withChannelsCut(t);
  await node.waitForLog(HAS_GIVEN_UP);
  await sleep(1.5 * leaseMs);
  node.host.mend();
  await endCron(world);
  world.cronChat.verify();
});

test('what a node wrote while it was cut off does not arrive after the takeover', { skip }, async (t) => {
  const { world, node } = await withChannelsCut(t);
  node.host.cut();
  await until(() => world.cronChat.texts.length > 1, 'the takeover', PATIENCE_MS);
  node.host.mend();
  const { apiRoot } = world.mocks.telegram.config;
  await until(() => !node.host.hasUndelivered(apiRoot), 'TCP to deliver or give up', PATIENCE_MS);
  await endCron(world);
  world.cronChat.verify();
});

test("at the default lease, a dead node's accounts and turns are taken over within 15 seconds", { skip }, async (t) => {
  const died = gate();
  const world = await startWorld(t, { think: () => died });
  const { chats, mocks, provider } = world;
  const holder = world.holderOf(mocks.telegram);
  chats.forEach((chat, n) => chat.say(`before${n}`));
  await until(() => provider.requests.filter(({ last }) => last.text !== 'tick').length === chats.length);

  // With its links down it cannot even close its connections, as when a machine loses power.
  holder.host.cut();
  const start = Date.now();
  await holder.crash();
  died.open();
  chats.forEach((chat, n) => chat.say(`after${n}`));
  await until(() => chats.every((chat) => chat.hasReply()), 'the takeover', PATIENCE_MS);
  const tookMs = Date.now() - start;

  assert.ok(tookMs < 15_000, `it took ${tookMs} ms`);
  assert.equal(verifyAll(chats), 0);
  assert.ok(world.nodes.some((node) => node.logged('turn taken over').length));
  t.diagnostic(`all were answered after ${tookMs} ms`);
});
