import assert from 'node:assert/strict';
import { test } from 'node:test';
import { lastTexts, OWNER } from '../stores/support.mjs';
import { gate, until } from '../support/servers.mjs';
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

test('a turn whose ticket has passed to another stores nothing', async (t) => {
  const answer = gate();
  const { nodes: [a], provider, redis } = await startCluster(t, { size: 1, script: () => answer.then(() => 'late') });
  const turn = a.chat('hi').catch(() => {});
  await until(() => provider.requests.length);
  assert.equal(redis.cli('set', `ocl::ticket:${OWNER}`, 'that of another node', 'xx'), 'OK');
  answer.open();
  assert.match((await a.waitForLog('turn failed')).cause, /FENCED/);
  assert.equal(redis.cli('llen', `ocl:main:session:${OWNER}`), '0');
  await Promise.all([a.crash(), turn]);
});

test('a summary is stored within its turn', async (t) => {
  const small = { models: { providers: { oa: { models: [{ id: 'one', name: 'one', contextWindow: 8000 }] } } } };
  const { nodes: [a], redis } = await startCluster(t, { size: 1, config: small, script: () => 'short' });
  await until(async () => (await a.chat('word '.repeat(500))).reply && a.logged(/^history (not )?compacted/).length);
  assert.match(redis.cli('lrange', `ocl:main:session:${OWNER}`, '0', '-1'), /"role":"summary"/);
});
