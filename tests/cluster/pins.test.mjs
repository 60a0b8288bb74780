import assert from 'node:assert/strict';
import fs from 'node:fs';
import { test } from 'node:test';
import { until } from '../support/servers.mjs';
import { resultOf, send } from '../team/support.mjs';
import { obey } from '../tools/support.mjs';
import { startCluster } from './support.mjs';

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
