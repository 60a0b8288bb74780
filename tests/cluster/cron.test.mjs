// One node runs the schedule, and another goes on with it.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { startTelegram } from '../channels/telegram.mjs';
import { EVERY_SECOND, job } from '../cron/support.mjs';
import { gate, until } from '../support/servers.mjs';
import { roaming, startCluster } from './support.mjs';

const HOLDS = 'this node runs the schedule';
const withJobs = (...jobs) => ({ agents: { entries: { main: roaming({ cron: jobs }) } } });
const listed = async (node) => (await node.command('cron', 'list')).jobs;
const shows = (node, column, value) => until(async () => (await listed(node)).find((row) => row[column] === value));

async function start(t, fields, options) {
  const telegram = await startTelegram(t);
  const config = { ...withJobs(job(fields)), channels: { telegram: telegram.config } };
  return { telegram, ...await startCluster(t, { config, limits: { cluster_lease_ms: 3000 }, ...options }) };
}

/** A model that holds back its answers until it is opened. */
function slowModel() {
  const answer = gate();
  return { script: () => answer.then(() => 'All is well.'), open: answer.open };
}

test('each slot fires once, through a kill, a pause and a restart of Redis', async (t) => {
  const { nodes, redis } = await start(t, { schedule: EVERY_SECOND, deliver: undefined }, { size: 3 });
  const [a, b, c] = nodes;
  const count = (message) => nodes.flatMap((node) => node.logged(message)).length;
  const more = async () => {
    const ended = count('cron run ended');
    await until(() => count('cron run ended') >= ended + 2);
  };
  await more();
  await a.crash();
  const holder = await until(() => [b, c].find((node) => node.logged(HOLDS).length));
  await more();
  holder.process.kill('SIGSTOP');
  await (holder === b ? c : b).waitForLog(HOLDS);
  holder.process.kill('SIGCONT');
  await more();
  await redis.crash();
  await redis.start();
  await more();
  await Promise.all([b.stop(), c.stop()]);
  const slots = ['history', 'running'].flatMap((table) => redis.cli('HVALS', `ocl::table:cron_${table}`).split('\n'))
    .filter(Boolean).map((json) => JSON.parse(json).slot);
  const runs = redis.cli('KEYS', '*agent:main:cron:*').match(/cron:\w+/g);
  assert.equal(new Set(slots).size, slots.length);
  assert.ok(new Set(runs).size <= slots.length, `${runs} in ${slots}`);
  assert.ok(count('cron run ended') <= new Set(runs).size, 'a run ended twice');
});

test('any node starts a run, and any shows how it went', async (t) => {
  const model = slowModel();
  const { nodes: [a, b], telegram } = await start(t, {}, model);
  await b.command('cron', 'run', 'report');
  for (const node of [a, b]) assert.match((await node.run(['cron', 'run', 'report'])).stderr, /running already/);
  model.open();
  await shows(b, 'delivery', 'delivered');
  assert.deepEqual(await listed(a), await listed(b));
  assert.deepEqual(telegram.posts.map(({ text }) => text), ['All is well.']);
});

test('the next holder finishes a run whose node was killed', async (t) => {
  const model = slowModel();
  const { nodes: [a, b], provider, telegram } = await start(t, {}, model);
  await a.command('cron', 'run', 'report');
  await until(() => provider.requests.length);
  await a.crash();
  model.open();
  await shows(b, 'delivery', 'delivered');
  assert.equal(telegram.posts.length, 1);
});

test('a node that stops hands the schedule on at once, and its run is not repeated', async (t) => {
  const model = slowModel();
  const { nodes: [a, b], provider, telegram } = await start(t, {}, { ...model, limits: { cluster_lease_ms: 600000 } });
  await a.command('cron', 'run', 'report');
  await until(() => provider.requests.length);
  const stopped = a.stop();
  await b.waitForLog(HOLDS);
  model.open();
  await stopped;
  await shows(b, 'delivery', 'delivered');
  assert.deepEqual([provider.requests.length, telegram.posts.length], [1, 1]);
});

test('a holder whose artifact lacks a job leaves its run until it has the job', async (t) => {
  const { nodes: [a, b], telegram } = await start(t);
  const both = withJobs(job(), job({ name: 'extra', prompt: 'Extra.' }));
  await b.reload(both);
  await b.command('cron', 'run', 'extra');
  await b.command('cron', 'run', 'report');
  await a.waitForLog('cron run ended');
  await a.reload(both);
  await until(() => telegram.posts.length === 2);
  assert.equal(telegram.posts[1].text, 're: Extra.');
});

test('what is kept of a job goes once no node has it', async (t) => {
  const { nodes: [a, b], redis } = await start(t, { schedule: EVERY_SECOND });
  await a.waitForLog('cron run ended');
  await a.reload(withJobs());
  await listed(a);
  assert.notEqual(redis.cli('KEYS', '*::table:cron_marks'), '');
  await b.reload(withJobs());
  await until(() => redis.cli('KEYS', '*::*:cron_*') === '');
});

test('an offline node uses up no slot of the cluster', async (t) => {
  const { addNode, redis, telegram } = await start(t, { schedule: EVERY_SECOND }, { size: 0 });
  const offline = await addNode('a', { args: ['--offline'] });
  await shows(offline, 'delivery', 'offline');
  assert.doesNotMatch(redis.cli('KEYS', '*::*:cron_*'), /(?<!offline)::/);
  await addNode('b');
  await until(() => telegram.posts.length);
  assert.equal(telegram.posts[0].text, 're: Report.');
});

test('runs that wait for an absent node hold up no others, and run once it is there', async (t) => {
  const names = Array.from({ length: 65 }, (_, i) => `far${i}`);
  const quiet = (name) => job({ name, deliver: undefined });
  const far = { node: 'b', cron: names.map(quiet) };
  const entries = { main: roaming({ default: true, cron: [quiet('near')] }), far };
  const { nodes: [a], addNode } = await startCluster(t, { size: 1, config: { agents: { entries } } });
  for (const name of [...names, 'near']) await a.command('cron', 'run', name);
  assert.equal((await a.waitForLog('cron run ended')).job, 'main/near');
  await addNode('b');
  await until(() => a.logged('cron run ended').filter(({ status }) => status === 'ok').length === names.length + 1);
});
