import assert from 'node:assert/strict';
import { test } from 'node:test';
import { lastTexts, OWNER } from '../stores/support.mjs';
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
