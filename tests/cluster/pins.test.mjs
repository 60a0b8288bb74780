import assert from 'node:assert/strict';
import fs from 'node:fs';
import { test } from 'node:test';
import { until } from '../support/servers.mjs';
import { resultOf, send } from '../team/support.mjs';
import { obey } from '../tools/support.mjs';
import { posted, startBots } from './bots.mjs';
import { roaming, startCluster } from './support.mjs';

const call = (name, given) => JSON.stringify([{ name, arguments: given }]);
const writer = (agent = {}) => ({ workspace: './work', tools: { allow: ['read', 'write'] }, ...agent });
const startWriter = (t, agent, limits) => (
  startCluster(t, { script: obey, limits, config: { agents: { entries: { main: writer(agent) } } } }));
const write = (node) => node.chat(call('write', { path: 'note.txt', content: 'kept' }));
const hasNote = (node) => fs.existsSync(node.path('work/note.txt'));

test('an agent that writes files stays with the first node that gets a message for it', async (t) => {
  const { nodes: [a, b] } = await startWriter(t);
  await write(b);
  assert.match((await a.chat(call('read', { path: 'note.txt' }), { user: 'other' })).reply, /kept/);
  assert.deepEqual([hasNote(a), hasNote(b)], [false, true]);
  assert.deepEqual((await a.command('status')).pins, [{ agent: 'main', node: 'b', state: 'running' }]);
});

test('the config may name its node, which no command then changes', async (t) => {
  const { nodes: [a, b] } = await startWriter(t, { node: 'b' });
  await write(a);
  assert.deepEqual([hasNote(a), hasNote(b)], [false, true]);
  assert.match((await a.run(['cluster', 'pin', 'main', 'a'])).stderr, /the config names the agent's node/);
});

test('a caller waits while the node restarts', async (t) => {
  const { nodes: [a, b], redis } = await startWriter(t, { node: 'b' }, { cluster_lease_ms: 600000 });
  await b.stop();
  const written = write(a);
  await until(() => redis.cli('XLEN', 'ocl::ready:b') === '1');
  await b.start();
  assert.equal((await written).status, 200);
});

test('when the node stays away, callers are told, until the operator names another', async (t) => {
  const { nodes: [a, b] } = await startWriter(t, {}, { cluster_lease_ms: 2000 });
  await write(b);
  await b.crash();
  for (const when of ['before its lease ran out', 'after']) {
    assert.match((await write(a)).json.error.message, /pinned to the node "b", which is not running/, when);
  }
  assert.match((await a.run(['cluster', 'pin', 'main', 'b'])).stderr, /no node of that name/);
  await a.command('cluster', 'pin', 'main', 'a');
  await write(a);
  assert.ok(hasNote(a));
});

test('a turn asks an agent on another node, though both nodes are full', async (t) => {
  const agent = (node) => ({ node, tools: ['sessions_send', 'write'] });
  const config = {
    agents: { entries: undefined, desk: { ...agent('a'), default: true }, lab: agent('b') },
    tools: { agentToAgent: { allow: ['desk', 'lab'] } },
  };
  const limits = { cluster_node_turns: 1, handoffs_per_turn: 2 };
  const { nodes: [a] } = await startCluster(t, { script: obey, config, limits });
  const { reply } = await a.chat(send('lab', send('desk', send('lab', '[]'))));
  assert.match(resultOf(resultOf(resultOf(reply).reply).reply), /handoffs_per_turn/);
});

/** The bot's agent is pinned to a node that never runs. Resolves once a message waits for it. */
async function startStranded(t, limits) {
  const entries = { main: roaming({ node: 'gone', default: true }), free: roaming() };
  const cluster = await startBots(t, 'telegram', { size: 1, config: { agents: { entries } }, limits });
  cluster.mock.say({ text: 'one' });
  await cluster.nodes[0].waitForLog('message routed');
  return cluster;
}

test('messages that wait for an absent node fill its own quota, and hold up no other agent', async (t) => {
  const { nodes: [a], mock, addNode } = await startStranded(t, { queued_bytes: 6000 });
  for (const text of ['two', 'three']) mock.say({ text });
  await until(() => a.logged('message routed').length === 3);
  mock.say({ text: 'four' });
  assert.match((await a.waitForLog('message not taken')).reason, /the agent's node .*queued_bytes/);
  assert.equal((await a.request('/readyz')).status, 200);
  assert.equal((await a.chat('hi', { agent: 'free' })).reply, 're: hi');
  await addNode('gone');
  assert.deepEqual(await posted(mock, 4), ['re: one', 're: two', 're: three', 're: four']);
});

for (const [change, node] of [['unpins their agent', undefined], ['names another node', 'a']]) {
  test(`messages that wait for an absent node follow a config that ${change}`, async (t) => {
    const { nodes: [a], mock } = await startStranded(t);
    mock.say({ text: 'two' });
    await until(() => a.logged('message routed').length === 2);
    await a.reload({ agents: { entries: { main: { node } } } });
    assert.deepEqual(await posted(mock, 2), ['re: one', 're: two']);
  });
}

test('they go on waiting after another change, and are set aside once their agent is gone', async (t) => {
  const { nodes: [a], provider, redis } = await startStranded(t);
  const pinnedBy = () => redis.cli('HGET', 'ocl::job:1', 'artifact');
  const former = pinnedBy();
  await a.reload({ agents: { entries: { main: { system_prompt: 'Be brief.' } } } });
  await until(() => pinnedBy() !== former);
  assert.equal(redis.cli('XLEN', 'ocl::ready:gone'), '1');
  await a.reload({ agents: { entries: { main: undefined } } });
  await until(async () => (await a.command('inbox', 'list')).inbox[0].reason === 'its agent is gone');
  assert.deepEqual(provider.requests, []);
});

test('a caller who repeats a message for an absent node is told so again', async (t) => {
  const { nodes: [a, b] } = await startWriter(t, { node: 'b' }, { cluster_lease_ms: 2000 });
  await b.crash();
  for (const when of ['first', 'again']) {
    assert.match((await a.inbound('hello', { id: 'x' })).text, /which is not running/, when);
  }
});

test('a message that is tried again does not take its agent back to a former node', async (t) => {
  const config = { agents: { entries: { main: roaming({ node: 'a' }) } } };
  const { nodes, mock, provider } = await startBots(t, 'telegram', { config, script: () => ({ status: 400 }) });
  mock.say({ text: 'hi' });
  await posted(mock, 1);
  provider.script = () => 'fine';
  for (const node of nodes) await node.reload({ agents: { entries: { main: { node: 'b' } } } });
  await nodes[0].command('inbox', 'retry', 'all');
  assert.equal((await posted(mock, 2))[1], 'fine');
  assert.equal((await nodes[0].command('status')).pins[0].node, 'b');
});

test('an agent moves to the node of a new config only once all nodes have that', async (t) => {
  const { nodes: [a, b] } = await startWriter(t, { node: 'a' });
  const moved = { agents: { entries: { main: { node: 'b' } } } };
  await write(a);
  await b.reload(moved);
  await write(b);
  assert.equal(hasNote(b), false);
  await a.reload(moved);
  await write(a);
  assert.equal(hasNote(b), true);
});
