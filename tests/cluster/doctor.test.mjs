// What doctor says of a cluster's Redis.
import assert from 'node:assert/strict';
import { once } from 'node:events';
import net from 'node:net';
import { test } from 'node:test';
import { freePort, startRedis } from '../stores/support.mjs';
import { until } from '../support/servers.mjs';
import { startCluster } from './support.mjs';

/** The findings, a line each, with the verdict first. */
async function examine(t, redis) {
  const { newNode } = await startCluster(t, { size: 0, redis });
  const { findings } = JSON.parse((await newNode('a').run(['doctor', 'gateway.bin', '--json'])).stdout);
  return findings.filter(({ check }) => check === 'cluster').map((found) => `${found.verdict} ${found.message}`);
}

for (const [settings, expected] of [
  [[], /^ok redis:.* answers$/],
  [['--appendonly', 'no'], /^warning .*appendonly yes/],
  [['--appendfsync', 'everysec'], /^warning .*without appendfsync always/],
  [['--maxmemory-policy', 'allkeys-lru'], /^warning .*noeviction/],
  [['--rename-command', 'CONFIG', ''], /^warning .*CONFIG is refused/],
  [['--requirepass', 'unknown'], /^problem .*NOAUTH/],
  [['--user', 'default', 'on', 'nopass', '~*', 'resetchannels', '+@all'], /^problem .*NOPERM/],
]) {
  test(`a Redis with ${settings.join(' ') || 'the right settings'}`, async (t) => {
    const findings = await examine(t, await startRedis(t, settings));
    assert.match(findings.at(-1), expected);
    assert.ok(findings.length <= 2, findings.join('\n'));
  });
}

test('a Redis Cluster', async (t) => {
  const redis = await startRedis(t, ['--cluster-enabled', 'yes', '--cluster-port', await freePort()]);
  assert.match((await examine(t, redis)).join(), /^problem .*is a Redis Cluster/);
});

test('a Redis that is down', async (t) => {
  const redis = await startRedis(t);
  await redis.crash();
  assert.match((await examine(t, redis)).join(), /^problem .*Connection refused/);
});

test('a Redis that is too old', async (t) => {
  const redis = await startRedis(t);
  const proxy = net.createServer((client) => {
    const server = net.connect(redis.port, '127.0.0.1').on('error', () => {});
    client.on('error', () => {}).pipe(server);
    server.on('data', (data) => client.write(`${data}`.replace(/redis_version:\d/, 'redis_version:6')));
  }).listen(0, '127.0.0.1');
  t.after(() => proxy.close());
  await once(proxy, 'listening');
  const url = `redis://127.0.0.1:${proxy.address().port}`;
  assert.match((await examine(t, { url })).join(), /^problem .*7 or later/);
});

test('a primary with a replica needs min-replicas-to-write, and the replica will not do', async (t) => {
  const primary = await startRedis(t, ['--repl-diskless-sync-delay', '0']);
  const replica = await startRedis(t, ['--replicaof', '127.0.0.1', primary.port]);
  await until(() => primary.cli('info', 'replication').includes('state=online'));
  assert.match((await examine(t, primary)).at(-1), /^warning .*min-replicas-to-write/);
  primary.cli('config', 'set', 'min-replicas-to-write', '1');
  assert.match((await examine(t, primary)).at(-1), /^ok/);
  assert.match((await examine(t, replica)).join(), /^problem .*is a replica/);
});
