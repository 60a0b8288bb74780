// A generated API token is the same on every node.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { TOKEN } from '../support/engine.mjs';
import { until } from '../support/servers.mjs';
import { startCluster } from './support.mjs';

const config = { gateway: { auth: undefined } };
const OLD = 'a-token-from-before-the-cluster';
const withOldToken = { files: { 'state/token': `${OLD}\n` } };
const statusWith = async (node, token) => (await node.request('/v1/models', { token })).status;

test("the first node's token is that of all, also after a reload", async (t) => {
  const { nodes: [a, b], addNode } = await startCluster(t, { config });
  const token = a.generatedToken;
  const c = await addNode('c', withOldToken);
  await b.reload();
  for (const node of [a, b, c]) {
    assert.deepEqual([node.generatedToken, await statusWith(node, token), await statusWith(node, OLD)],
      [token, 200, 401]);
  }
});

test('a node takes no token until it has joined', async (t) => {
  const { newNode, redis } = await startCluster(t, { config, size: 0 });
  await redis.crash();
  const node = newNode('a', withOldToken);
  node.spawn();
  node.url = `http://${(await node.waitForLog('listening')).address}`;
  assert.equal(await statusWith(node, OLD), 503);
  await redis.start();
  await node.waitForLog('ready');
  assert.equal(await statusWith(node, OLD), 200);
});

test('the token outlasts a Redis that has lost its data', async (t) => {
  const { nodes: [a], redis, addNode } = await startCluster(t, { config, size: 1 });
  const token = a.generatedToken;
  const from = a.log.length;
  redis.cli('FLUSHALL');
  await a.waitForLog('ready', from);
  assert.equal((await addNode('b')).generatedToken, token);
});

test('when a reload takes the token out of the config, the nodes agree on one', async (t) => {
  const { nodes } = await startCluster(t);
  await Promise.all(nodes.map((node) => node.reload(config)));
  await nodes[0].waitForLog(/API token/);
  await until(async () => await statusWith(nodes[1], nodes[0].generatedToken) === 200);
  assert.equal(await statusWith(nodes[1], TOKEN), 401);
});
