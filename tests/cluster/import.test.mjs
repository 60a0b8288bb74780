// `cluster import`: a single node's state goes on at another node of a cluster.
import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import net from 'node:net';
import { test } from 'node:test';
import { exported, importText, keysOf, lastTexts, OWNER } from '../stores/support.mjs';
import { merge } from '../support/engine.mjs';
import { cleanEnv, enginePath, scratch } from '../support/programs.mjs';
import { never } from '../support/provider.mjs';
import { until } from '../support/servers.mjs';
import { order } from '../team/support.mjs';
import { obey } from '../tools/support.mjs';
import { outboxAt, posted, startBots } from './bots.mjs';
import { startCluster } from './support.mjs';

const IMPORT = ['cluster', 'import', 'gateway.bin'];
const withMain = (main) => ({ agents: { entries: { main } } });

/** Node a runs alone. retire() stops it and gives it the cluster's config; join() imports it too. */
async function startAlone(starting) {
  const cluster = await starting;
  const old = await cluster.newNode('a', { config: merge(cluster.config, { cluster: undefined }) }).start();
  const retire = async (end = () => old.stop()) => {
    await end();
    old.compile(cluster.config);
  };
  const join = (end) => retire(end).then(() => old.command(...IMPORT, '--node', 'a'));
  return { ...cluster, old, retire, join };
}
const alone = (t, options) => startAlone(startCluster(t, { size: 0, ...options }));
const aloneOnTelegram = (t, options) => startAlone(startBots(t, 'telegram', { size: 0, ...options }));

test('a node that was not imported refuses to start, and one that runs cannot be imported', async (t) => {
  const { old, config } = await alone(t);
  assert.match((await old.run(IMPORT)).stderr, /has no cluster/);
  old.compile(config);
  assert.match((await old.run(IMPORT)).stderr, /stop the engine first/);
  await old.stop();
  await assert.rejects(old.start(), /run 'ocl-engine cluster import GATEWAY.BIN'/);
  await old.exited;
});

test('a damaged inbox entry is imported as set aside', async (t) => {
  const { old, join, addNode } = await alone(t);
  await old.inbound('hi');
  await old.restart();
  old.query('gateway.sqlite', "UPDATE inbox SET state = 'pending', message = '{\"te'");
  await join();
  const { inbox } = await (await addNode('b')).command('inbox', 'list');
  assert.deepEqual(inbox.map(({ state, reason }) => [state, reason]), [['set-aside', 'it is damaged']]);
});

for (const store of ['sqlite', 'file']) {
  test(`sessions from ${store} go on, and the old files are kept`, async (t) => {
    const { old, join, addNode, provider } = await alone(t);
    await old.reload(withMain({ session_store: store }));
    await old.chat('one');
    assert.equal((await join()).imported[0].sessions, 1);
    await (await addNode('b')).chat('two');
    await (await old.start()).chat('three');
    assert.deepEqual(lastTexts(provider), ['one', 're: one', 'two', 're: two', 'three']);
    assert.ok(fs.existsSync(old.path('state/gateway.sqlite.before-cluster')));
    assert.match(fs.readdirSync(old.path('state/agents/main')).join(), /sessions(\.sqlite)?\.before-cluster/);
  });
}

test('notes, seen ids, the budget and the token go on', async (t) => {
  const config = {
    gateway: { auth: undefined },
    memory: { shared_namespace: 'team', permissions: { main: 'read_write' } },
    ...withMain({ tools: ['group:memory'] }),
  };
  const { old, join, addNode, provider } = await alone(t, { config, script: obey });
  const token = old.generatedToken;
  const first = await old.inbound(order('memory_store', { text: 'green tea' }), { token, id: 'one' });
  await old.inbound(order('memory_store', { text: 'black tea', namespace: 'team' }), { token });
  const [{ tokensToday }] = (await old.command('status')).agents;
  await join();
  const b = await addNode('b');
  assert.ok(tokensToday > 0);
  assert.equal((await b.command('status')).agents[0].tokensToday, tokensToday);
  const asked = provider.requests.length;
  assert.equal((await b.inbound('a repeat', { token, id: 'one' })).reply, first.reply);
  assert.equal(provider.requests.length, asked);
  const { reply } = await b.inbound(order('memory_search', { query: 'tea' }), { token, id: 'new' });
  assert.deepEqual(reply.match(/\w+ tea/g).sort(), ['black tea', 'green tea']);
});

test('a paired sender, a waiting message and waiting and set-aside replies go on', async (t) => {
  let stalls = true;
  const { old, join, addNode, mock, provider } = await aloneOnTelegram(t, {
    channel: { dmPolicy: 'pairing', allowFrom: undefined },
    script: ({ last }) => (stalls && last.text === 'stalled' ? never : `re: ${last.text}`),
  });
  mock.say({ text: 'knock' });
  await old.command('pairing', 'approve', (await posted(mock, 1))[0].match(/code (\w{8})/)[1]);
  await posted(mock, 2);
  const refusals = { 're: refused': 403, 're: delayed': 429 };
  mock.fault = (_, { text }) => refusals[text] && { ok: false, error_code: refusals[text], description: 'No' };
  for (const text of ['refused', 'delayed', 'stalled']) mock.say({ text });
  await until(async () => provider.requests.length === 3 && (await outboxAt(old)).length === 2);
  await join(() => old.crash());
  stalls = false;
  mock.fault = () => undefined;
  const b = await addNode('b');
  mock.say({ text: 'new' });
  assert.deepEqual((await posted(mock, 5)).slice(2), ['re: delayed', 're: stalled', 're: new']);
  assert.deepEqual((await outboxAt(b)).filter(({ state }) => state === 'set-aside').map(({ text }) => text),
    ['re: refused']);
});

test("a cron job's last run goes on", async (t) => {
  const config = withMain({ cron: [{ name: 'yearly', schedule: '0 0 29 2 *', prompt: 'go' }] });
  const { old, join, addNode } = await alone(t, { config });
  const jobAt = async (node) => Object.values(await node.command('cron', 'list'))[0][0];
  const fresh = JSON.stringify(await jobAt(old));
  await old.command('cron', 'run', 'yearly');
  await old.waitForLog('cron run ended');
  const ran = await jobAt(old);
  assert.notEqual(JSON.stringify(ran), fresh);
  await join();
  assert.deepEqual(await jobAt(await addNode('b')), ran);
});

test('a pinned agent stays with its files, whichever node is asked first', async (t) => {
  const { old, join, addNode } = await alone(t, { config: withMain({ tools: ['file_access'] }), script: obey });
  await old.chat(order('write', { path: 'file', content: 'kept' }));
  assert.match((await join()).pinned, /main/);
  const b = await addNode('b');
  await old.start();
  assert.match((await b.chat(order('read', { path: 'file' }))).reply, /kept/);
});

test("guests' folders and /shared move to shared storage", async (t) => {
  const storage = scratch();
  const main = { tools: ['file_access'], workspace: `${storage}/desk`, sandbox: { shared: 'lab' } };
  const config = { cluster: { shared_storage: storage }, ...withMain(main) };
  const { old, join, addNode } = await alone(t, { config, script: obey });
  const files = ['own', '/shared/common'];
  for (const path of files) await old.inbound(order('write', { path, content: 'kept' }));
  await join();
  const b = await addNode('b');
  for (const path of files) assert.match((await b.inbound(order('read', { path }), { id: path })).reply, /kept/);
});

test('a conversation that the cluster has already is named, and neither history is lost', async (t) => {
  const { old, join, addNode, redis } = await alone(t);
  await old.chat('alone');
  await (await addNode('b')).chat('clustered');
  assert.match((await join()).clashes, new RegExp(OWNER));
  assert.doesNotMatch(redis.cli('lrange', `ocl:main:session:${OWNER}`, '0', '-1'), /alone/);
  assert.equal(old.query('agents/main/sessions.sqlite.before-cluster', 'SELECT id FROM messages').length, 2);
});

test('an import that is cut off after each of its steps in turn copies everything once', async (t) => {
  const { old, retire, config, redis, addNode } = await alone(t);
  await old.inbound('hi');
  await importText(old, exported(OWNER, { turns: 3 }));
  const keys = (await keysOf(old)).sort();
  const [{ tokensToday }] = (await old.command('status')).agents;
  await retire();

  // Once so many answers have passed, the command learns nothing more of what Redis has done.
  let answersLeft = 0;
  let command;
  const proxy = net.createServer((client) => {
    const server = net.connect(redis.port, '127.0.0.1').on('error', () => {});
    client.on('error', () => {}).on('close', () => server.destroy()).pipe(server);
    server.on('data', (data) => (answersLeft-- > 0 ? client.write(data) : command.kill('SIGKILL')));
  }).listen(0, '127.0.0.1');
  t.after(() => proxy.close());
  await once(proxy, 'listening');
  old.compile(merge(config, { cluster: { redis: `redis://127.0.0.1:${proxy.address().port}` } }));
  let kills = 0;
  for (; ; kills++) {
    answersLeft = kills;
    command = spawn(enginePath, [...IMPORT, '--state-dir', old.stateDir], { cwd: old.dir, env: cleanEnv(old.dir) });
    const [status, signal] = await once(command, 'close');
    if (!signal) {
      assert.equal(status, 0);
      break;
    }
  }
  assert.ok(kills > 8);
  const b = await addNode('b');
  assert.deepEqual((await keysOf(b)).sort(), keys);
  assert.equal(redis.cli('llen', `ocl:main:session:${OWNER}`), '6');
  assert.equal((await b.command('status')).agents[0].tokensToday, tokensToday);
});
