// The commands on stored data, in a cluster.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import { test } from 'node:test';
import { importText, keysOf, lastTexts, OWNER, sessions } from '../stores/support.mjs';
import { never } from '../support/provider.mjs';
import { gate, until } from '../support/servers.mjs';
import { order } from '../team/support.mjs';
import { obey } from '../tools/support.mjs';
import { outboxAt, posted, startBots } from './bots.mjs';
import { startCluster } from './support.mjs';

const forget = (node, ...who) => node.command('forget', ...who, 'gateway.bin');
const withMain = (main) => ({ agents: { entries: { main } } });
const open = { dmPolicy: 'open', allowFrom: ['*'] };

/** Every key and every value, but for the streams, which have no text. */
const contentsOf = (redis) => redis.cli('eval', `
  local all, readers = {}, { string = { 'GET' }, hash = { 'HGETALL' }, set = { 'SMEMBERS' },
    list = { 'LRANGE', 0, -1 }, zset = { 'ZRANGE', 0, -1 }, stream = { 'XLEN' } }
  for _, key in ipairs(redis.call('KEYS', '*')) do
    local reader = readers[redis.call('TYPE', key).ok]
    all[#all + 1] = { key, redis.call(reader[1], key, unpack(reader, 2)) }
  end
  return all`, '0');

/** Node a runs, and b has stopped. */
async function startWithStopped(t, options) {
  const cluster = await startCluster(t, options);
  await cluster.nodes[1].stop();
  return cluster;
}

test('a command reads the sessions of every node, and is no node itself', async (t) => {
  const { nodes: [a, b], redis } = await startWithStopped(t);
  await a.chat('hi');
  assert.deepEqual(await keysOf(b), [OWNER]);
  assert.equal((await sessions(b, 'show', 'main', OWNER)).messages.length, 2);
  assert.equal(redis.cli('hkeys', 'ocl::nodes'), 'a');
});

test('a command says that Redis is down', async (t) => {
  const { nodes: [, b], redis } = await startWithStopped(t);
  await redis.crash();
  assert.match((await b.run(['sessions', 'list', 'main', 'gateway.bin'])).stderr, /Redis at .*Connection refused/);
  await redis.start();
});

test("another node's worker follows a delete and an import", async (t) => {
  const { nodes: [a, b], provider } = await startWithStopped(t);
  await a.chat('one');
  const { stdout: exported } = await b.run(['sessions', 'export', 'main', 'gateway.bin']);
  await sessions(b, 'delete', 'main', OWNER);
  await a.chat('two');
  assert.deepEqual(lastTexts(provider), ['two']);
  await sessions(b, 'delete', 'main', OWNER);
  await importText(b, exported);
  await a.chat('three');
  assert.deepEqual(lastTexts(provider), ['one', 're: one', 'three']);
});

test('a delete waits for the turn that another node runs', async (t) => {
  const answer = gate();
  const script = ({ last }) => (last.text === 'slow' ? answer.then(() => 'done') : 'ok');
  const { nodes: [a, b], provider, redis } = await startWithStopped(t, { script });
  await a.chat('one');
  const turn = a.chat('slow');
  await until(() => provider.requests.length === 2);
  const listings = () => /zrevrange:calls=(\d+)/.exec(redis.cli('info', 'commandstats'))?.[1];
  const before = listings();
  const deletion = b.run(['sessions', 'delete', 'main', OWNER, 'gateway.bin']);
  await until(() => listings() !== before);
  answer.open();
  assert.equal((await turn).reply, 'done');
  assert.equal((await deletion).status, 0);
  await a.chat('afresh');
  assert.deepEqual(lastTexts(provider), ['afresh']);
});

test('a local store is reached only on its node, from where it can move into the cluster', async (t) => {
  const { nodes: [a, b], config } = await startWithStopped(t, { config: withMain({ session_store: 'file' }) });
  await a.chat('hi');
  assert.match((await b.run(['sessions', 'list', 'main', 'gateway.bin'])).stderr, /main \(on a\)/);
  delete config.agents.entries.main.session_store;
  [a, b].forEach((node) => node.compile(config));
  await sessions(a, 'move', 'main');
  assert.deepEqual(await keysOf(b), [OWNER]);
});

test("forget erases a person's messages, replies and sessions from Redis, and nobody else's", async (t) => {
  const { nodes: [a, b], mock, redis } = await startBots(t, 'telegram', {
    channel: open, limits: { guest_turns_per_minute: 1 },
  });
  const blocked = { ok: false, error_code: 403, description: 'Forbidden: bot was blocked by the user' };
  mock.fault = (method) => (method === 'sendMessage' ? blocked : undefined);
  for (const [user, text] of [[7770001, 'PRIVATE'], [7770002, 'UNTOUCHED']]) {
    mock.say({ user, text });
    mock.say({ user, text: `again ${text}` });
  }
  await until(async () => (await outboxAt(a)).filter((row) => /^re/.test(row.text) && row.state !== 'pending')[1]);
  const [erased] = (await forget(b, 'telegram', '7770001')).erased;
  assert.deepEqual([erased.sessions, erased.inbox], [1, 2]);
  assert.doesNotMatch(contentsOf(redis), /PRIVATE|7770001/);
  assert.match(contentsOf(redis), /re: UNTOUCHED/);
  assert.ok(!fs.existsSync(b.path('state/gateway.sqlite')));
});

test('forget erases a pairing', async (t) => {
  const { nodes: [a, b], mock } = await startBots(t, 'telegram', { channel: { dmPolicy: 'pairing', allowFrom: [] } });
  for (const user of [1, 2]) mock.say({ user, text: 'knock' });
  await posted(mock, 2);
  assert.equal((await forget(b, 'telegram', '1')).erased[0].pairings, 1);
  assert.deepEqual((await a.command('pairing', 'list')).pairings.map(({ sender }) => sender), ['2']);
});

test('forget refuses while another node runs a message of theirs', async (t) => {
  const { nodes: [a, b], mock, provider } = await startBots(t, 'telegram', { script: () => never });
  await b.stop();
  mock.say({ text: 'PRIVATE' });
  await until(() => provider.requests.length);
  assert.match((await b.run(['forget', 'telegram', '42', 'gateway.bin'])).stderr, /still under way/);
  await a.crash();
});

test('forget erases notes anywhere, and names the node that has their files', async (t) => {
  const config = withMain({ tools: ['write', 'memory_store'] });
  const { nodes: [a, b], redis } = await startWithStopped(t, { config, script: obey });
  await a.inbound(order('write', { path: 'file', content: 'PRIVATE' }));
  await a.inbound(order('memory_store', { text: 'PRIVATE' }));
  const { erased: [erased], distant } = await forget(b, 'sms', 'guest');
  assert.deepEqual([erased.notes, erased.folders], [1, 0]);
  assert.match(distant, /main \(on a\)/);
  assert.doesNotMatch(contentsOf(redis), /PRIVATE/);
  assert.equal((await forget(a, 'sms', 'guest')).erased[0].folders, 1);
});

test('a backup has the sessions of all nodes, and says what it lacks', async (t) => {
  const { nodes: [a, b] } = await startWithStopped(t);
  await a.chat('hi');
  assert.match((await b.command('backup', 'copy', 'gateway.bin')).cluster, /back up Redis too/);
  assert.equal(fs.readdirSync(b.path('copy/agents/main/sessions')).length, 1);
});
