import assert from 'node:assert/strict';
import { test } from 'node:test';
import { keysOf, lastTexts, OWNER, sessions } from '../stores/support.mjs';
import { startCluster } from './support.mjs';

test('a conversation goes on at a fresh node, and is kept under the prefix of the cluster', async (t) => {
  const { nodes: [a, b], provider, redis } = await startCluster(t, { config: { cluster: { prefix: 'shop' } } });
  await a.chat('first');
  await a.stop();
  await b.chat('second');
  assert.equal(lastTexts(provider)[0], 'first');
  assert.equal(redis.cli('llen', `shop:main:session:${OWNER}`), '4');
  assert.equal(redis.cli('keys', 'ocl:*'), '');
});

test('a command reads the sessions of every node, and is no node itself', async (t) => {
  const { nodes: [a, b], redis } = await startCluster(t);
  await a.chat('hi');
  await b.stop();
  assert.deepEqual(await keysOf(b), [OWNER]);
  assert.equal((await sessions(b, 'show', 'main', OWNER)).messages.length, 2);
  assert.equal(redis.cli('hkeys', 'ocl::nodes'), 'a');
});

test('a command says that Redis is down', async (t) => {
  const { nodes: [a], redis } = await startCluster(t, { size: 1 });
  await a.stop();
  await redis.crash();
  const { status, stderr } = await a.run(['sessions', 'list', 'main', 'gateway.bin']);
  assert.equal(status, 1);
  assert.match(stderr, /Redis at redis:.*Connection refused/);
});
