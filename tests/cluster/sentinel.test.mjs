// A real Sentinel, a primary and its replica.
import assert from 'node:assert/strict';
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import path from 'node:path';
import { test } from 'node:test';
import { freePort, lastTexts, onStore, OWNER, startRedis } from '../stores/support.mjs';
import { startEngine } from '../support/engine.mjs';
import { scratch } from '../support/programs.mjs';
import { gate, until } from '../support/servers.mjs';
import { startCluster } from './support.mjs';

const PASSWORD = 'w@tch&word';
const LOGIN = `?sentinel_password=${encodeURIComponent(PASSWORD)}`;
const USER = ['--user', 'bot', 'on', '>p@ss', '~ocl:*', '&ocl::*', '+@all'];

async function startPair(t) {
  const primary = await startRedis(t, ['--repl-diskless-sync-delay', '0', ...USER]);
  const replica = await startRedis(t, ['--replicaof', '127.0.0.1', primary.port, ...USER]);
  primary.cli('set', 'probe', '1');
  await until(() => replica.cli('get', 'probe') === '1');
  return { primary, replica };
}

/** The URL's first Sentinel is not there. */
async function startWatched(t) {
  const { primary, replica } = await startPair(t);
  const [port, absent] = [await freePort(), await freePort()];
  const dir = scratch({ 'sentinel.conf': [`port ${port}`, 'bind 127.0.0.1', `requirepass "${PASSWORD}"`,
    `sentinel monitor shop 127.0.0.1 ${primary.port} 1`, 'sentinel down-after-milliseconds shop 2000', '',
  ].join('\n') });
  const sentinel = spawn('redis-sentinel', [path.join(dir, 'sentinel.conf')], { cwd: dir });
  const exited = once(sentinel, 'close');
  t.after(() => sentinel.kill('SIGKILL') && exited);
  let log = '';
  sentinel.stdout.on('data', (data) => { log += data; });
  const ask = (...words) => execFileSync('redis-cli', ['-p', port, 'sentinel', ...words],
    { encoding: 'utf8', env: { ...process.env, REDISCLI_AUTH: PASSWORD } });
  await until(() => log.includes('+slave') && /master-link-status\nok/.test(ask('replicas', 'shop')));
  const hosts = `redis+sentinel://127.0.0.1:${absent},localhost:${port}`;
  const url = `${hosts.replace('//', '//bot:p%40ss@')}/shop/2${LOGIN}`;
  const hasPromoted = () => log.includes('+promoted-slave');
  return { primary, replica, hosts, url, hasPromoted, failOver: () => ask('failover', 'shop') };
}

const failovers = {
  'the primary dies': ({ primary }) => primary.crash(),
  'it is replaced by hand and stays up': ({ failOver }) => assert.match(failOver(), /OK/),
};

const deployments = {
  'a session store': async (t, url) => [(await startEngine(t, { config: onStore(url) })).engine],
  'a cluster': async (t, url) => (await startCluster(t, { redis: { url } })).nodes,
};

for (const [what, start] of Object.entries(deployments)) {
  for (const [when, fail] of Object.entries(failovers)) {
    test(`${what} keeps every answered turn when ${when}`, async (t) => {
      const watched = await startWatched(t);
      const nodes = await start(t, watched.url);
      const stored = () => watched.replica.cli('-n', '2', 'lrange', `ocl:main:session:${OWNER}`, '0', '-1');
      const answered = [];
      let turns = 0;
      const answers = async () => {
        const text = `turn ${++turns}.`;
        return (await nodes[turns % nodes.length].chat(text)).status === 200 && answered.push(text);
      };
      assert.ok(await answers() && await answers());
      await fail(watched);
      await until(async () => await answers() && watched.hasPromoted());
      for (let more = 0; more < 4; more++) await until(answers);
      assert.deepEqual(stored().match(/(?<=re: )turn \d+\./g).filter((text) => answered.includes(text)), answered);
    });
  }
}

test('a cluster answers only once its replica has the turn', async (t) => {
  const { primary, replica } = await startPair(t);
  const limits = { cluster_lease_ms: 60000 };
  const { nodes: [a], provider } = await startCluster(t, { size: 1, redis: primary, limits });
  replica.cli('client', 'pause', '60000', 'write');
  let answered = false;
  const turn = a.chat('hi').finally(() => { answered = true; });
  await until(() => /flags=b .*cmd=wait/.test(primary.cli('client', 'list')));
  assert.ok(!answered);
  replica.cli('client', 'unpause');
  assert.equal((await turn).status, 200);
  assert.deepEqual(lastTexts(provider), ['hi']);
  assert.equal(replica.cli('llen', `ocl:main:session:${OWNER}`), '2');
});

test('a cluster withholds a reply that its replica lacks, though that has the question', async (t) => {
  const { primary, replica } = await startPair(t);
  const reply = gate();
  const options = { size: 1, redis: primary, limits: { cluster_lease_ms: 60000 }, script: () => reply };
  const { nodes: [a], provider } = await startCluster(t, options);
  const turn = a.chat('hi');
  await until(() => provider.requests.length);
  replica.cli('client', 'pause', '60000', 'write');
  reply.open('unsafe');
  await until(() => !primary.cli('keys', 'ocl::job:*'));
  await primary.crash();
  assert.equal((await turn).status, 503);
});

test('a mistake in the URL is named, and no password is shown', async (t) => {
  const { hosts } = await startWatched(t);
  const { engine } = await startEngine(t);
  for (const [url, cause] of [
    [`${hosts}/shop?sentinel_password=MISTAKEN`, /Sentinel refuses: WRONGPASS/],
    [`${hosts}/shoe${LOGIN}`, /knows no such service/],
    [`${hosts.split(',')[0]}/shop`, /no Sentinel answers: Connection refused/],
    [`${hosts}?sentinel_password=MISTAKEN`, /a Sentinel URL is/],
    [`${hosts.replace('//', '//:MISTAKEN/x@')}/shop`, /a Sentinel URL is/],
  ]) {
    engine.compile({ ...engine.config, cluster: { redis: url } });
    const { stderr } = await engine.run(['sessions', 'list', 'main', 'gateway.bin']);
    assert.match(stderr, cause);
    assert.doesNotMatch(stderr, /MISTAKEN|tch/);
  }
});
