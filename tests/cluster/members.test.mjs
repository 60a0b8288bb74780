import assert from 'node:assert/strict';
import fs from 'node:fs';
import { test } from 'node:test';
import { Engine, merge, TOKEN } from '../support/engine.mjs';
import { until } from '../support/servers.mjs';
import { startCluster } from './support.mjs';

const BRIEF = { agents: { entries: { main: { system_prompt: 'Be brief.' } } } };

const nodesSeenBy = async (node) => (await node.command('status')).nodes;
const namesSeenBy = async (node) => (await nodesSeenBy(node)).map((row) => row.node).join(' ');

test('status shows every node, and which have another artifact', async (t) => {
  const { nodes: [a, b] } = await startCluster(t);
  const artifacts = async () => new Set((await nodesSeenBy(a)).map(({ artifact }) => artifact)).size;
  assert.equal(await namesSeenBy(b), 'a b');
  assert.equal(await artifacts(), 1);
  await b.reload(BRIEF);
  await until(async () => await artifacts() === 2);
});

test('a node that stops is gone at once, and one that is killed once its lease runs out', async (t) => {
  const { nodes: [a, b, c] } = await startCluster(t, { size: 3, limits: { cluster_lease_ms: 2000 } });
  await c.stop();
  assert.equal(await namesSeenBy(a), 'a b');
  await b.crash();
  await until(async () => await namesSeenBy(a) === 'a');
});

test('a node that was killed rejoins at once, but a second engine of a name does not join', async (t) => {
  const { nodes: [a], newNode } = await startCluster(t, { size: 1, limits: { cluster_lease_ms: 600000 } });
  await a.restart(() => a.crash());
  const twin = newNode('a');
  twin.spawn();
  assert.match((await twin.waitForLog('cannot join the cluster')).cause, /another engine is the node "a"/);
  assert.equal((await a.request('/readyz')).status, 200);
});

test('without --node, a name is made once and kept', async (t) => {
  const { config } = await startCluster(t, { size: 0 });
  const node = await new Engine(t, { config }).start();
  const name = fs.readFileSync(node.path('state/node'), 'utf8').trim();
  await node.restart();
  assert.equal(await namesSeenBy(node), name);
});

test('a cluster of a newer format is not joined', async (t) => {
  const { redis, newNode } = await startCluster(t, { size: 0 });
  redis.cli('SET', 'ocl::version', '3');
  const node = newNode('a');
  node.spawn();
  assert.match((await node.waitForLog('cannot join the cluster')).cause, /format 3, from a newer release/);
  assert.equal(redis.cli('DBSIZE'), '1');
});

test('a reload cannot change the cluster', async (t) => {
  const { nodes: [a] } = await startCluster(t, { size: 1 });
  assert.match((await a.reload({ cluster: { prefix: 'other' } })).cause, /takes a restart/);
});

test('an offline node takes no part in the work of the others', async (t) => {
  const { nodes: [a], addNode, provider } = await startCluster(t, { size: 1 });
  const offline = await addNode('b', { args: ['--offline'] });
  assert.deepEqual([await namesSeenBy(a), await namesSeenBy(offline)], ['a', 'b']);
  assert.match((await offline.inbound('hello')).reply, /^\[offline\]/);
  await a.inbound('real');
  assert.deepEqual(provider.requests[0].messages.map(({ text }) => text), ['real']);
});

test('a Redis that drops any key is not joined, until that is changed', async (t) => {
  const { redis, newNode } = await startCluster(t, { size: 0 });
  redis.cli('CONFIG', 'SET', 'maxmemory', '1gb', 'maxmemory-policy', 'allkeys-lru');
  const node = newNode('a');
  node.spawn();
  assert.match((await node.waitForLog('cannot join the cluster')).cause, /allkeys-lru.*noeviction/);
  redis.cli('CONFIG', 'SET', 'maxmemory-policy', 'noeviction');
  await node.waitForLog('ready');
});

test('a full Redis takes nothing, and loses nothing', async (t) => {
  const { nodes: [a], redis } = await startCluster(t, { size: 1 });
  await a.inbound('before', { id: 'x' });
  const from = a.log.length;
  redis.cli('CONFIG', 'SET', 'maxmemory', '1');
  assert.match((await a.waitForLog('cannot join the cluster')).cause, /maxmemory/);
  assert.deepEqual([(await a.request('/readyz')).status, (await a.inbound('x')).status], [503, 503]);
  redis.cli('CONFIG', 'SET', 'maxmemory', '0');
  await a.waitForLog('ready', from);
  assert.equal((await a.inbound('again', { id: 'x' })).reply, 're: before');
});

test('a node says that Redis has lost its data, and starts afresh', async (t) => {
  const { nodes: [a], redis } = await startCluster(t, { size: 1 });
  const from = a.log.length;
  redis.cli('FLUSHALL');
  assert.match((await a.waitForLog('cluster lost')).cause, /has lost the cluster's data/);
  await a.waitForLog('ready', from);
  assert.equal((await a.inbound('hello')).reply, 're: hello');
});

test('a node that has gone leaves no key of its own', async (t) => {
  const { redis, addNode } = await startCluster(t, { size: 1 });
  await (await addNode('passing')).stop();
  assert.equal(redis.cli('KEYS', '*passing*'), '');
});

test('a node does not keep what it claims in the batch with which it leaves', async (t) => {
  const { nodes: [a], redis } = await startCluster(t, { size: 1, limits: { cluster_lease_ms: 600000 } });
  redis.cli('CONFIG', 'SET', 'slowlog-log-slower-than', '0');
  await a.command('status');
  const [, digest] = redis.cli('SLOWLOG', 'GET', '-1').match(/EVALSHA\n(\w+)/);
  const member = redis.cli('HGET', 'ocl::nodes', 'a');
  const batch = ['leave', '0', 'role_claim', '1', 'late'];
  assert.equal(redis.cli('EVALSHA', digest, '0', 'ocl', 'unheard:', member, '600000', ...batch), '1');
  assert.equal(redis.cli('HGETALL', 'ocl::roles'), '');
});

test('a node with another config and another token is another gateway, and does not join', async (t) => {
  const { nodes: [a], newNode, config } = await startCluster(t, { size: 1 });
  const stranger = newNode('b', { config: merge(config, { ...BRIEF, gateway: { auth: { token: `${TOKEN}-2` } } }) });
  stranger.spawn();
  assert.match((await stranger.waitForLog('cannot join the cluster')).cause, /"a" has another config.*cluster\.prefix/);
  assert.equal(await namesSeenBy(a), 'a');
});

test('a node with only another config joins with a warning, and one with only another token joins', async (t) => {
  const config = { gateway: { auth: { token: '${API_TOKEN}' } } };
  const { addNode, config: whole } = await startCluster(t, { size: 1, config, env: { API_TOKEN: TOKEN } });
  const rekeyed = await addNode('b', { env: { API_TOKEN: `${TOKEN}-2` } });
  const changed = await addNode('c', { config: merge(whole, BRIEF) });
  assert.deepEqual([rekeyed, changed].map((node) => node.logged(/has another config/).length), [0, 1]);
});
