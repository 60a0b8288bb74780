import assert from 'node:assert/strict';
import { test } from 'node:test';
import { never } from '../support/provider.mjs';
import { gate, until } from '../support/servers.mjs';
import { roaming, startCluster } from './support.mjs';

const texts = (request) => request.messages.map(({ text }) => text);
const asked = (provider, text) => until(() => provider.requests.find(({ last }) => last.text === text));
const waiting = async (node) => (await node.command('status')).queues.find(({ queue }) => queue === 'inbox').waiting;
const answeredBy = async (node) => (await node.command('status')).agents[0].answered;
const stream = (node, content) => node.chat(content, { stream: true });

/** A model that keeps its answer to "slow" until the gate opens. */
function slowModel() {
  const release = gate();
  return { release, script: async ({ last }) => (last.text === 'slow' && await release, `re: ${last.text}`) };
}

test('a conversation has one history, whichever nodes take its turns', async (t) => {
  const { nodes: [a, b], provider } = await startCluster(t);
  for (const [node, text] of [[a, '1'], [b, '2'], [a, '3'], [a, '4']]) await node.chat(text);
  assert.deepEqual(texts(provider.requests.at(-1)), ['1', 're: 1', '2', 're: 2', '3', 're: 3', '4']);
});

test('a turn waits for the one before it on another node', async (t) => {
  const { release, script } = slowModel();
  const { nodes: [a, b], provider } = await startCluster(t, { script });
  const first = a.inbound('slow');
  await asked(provider, 'slow');
  const second = b.inbound('next');
  await until(async () => await waiting(b) === 2);
  assert.equal(provider.requests.length, 1);
  release.open();
  assert.deepEqual([(await first).reply, (await second).reply], ['re: slow', 're: next']);
  assert.deepEqual(texts(provider.requests[1]), ['slow', 're: slow', 'next']);
});

test('an id that is repeated at any node gets the first answer, and no second turn', async (t) => {
  const { release, script } = slowModel();
  const { nodes: [a, b], provider } = await startCluster(t, { script, limits: { guest_turns_per_minute: 1 } });
  const first = a.inbound('slow', { id: 'x' });
  await asked(provider, 'slow');
  const during = b.inbound('changed', { id: 'x' });
  await b.waitForLog('message repeated');
  release.open();
  const answers = [await first, await during, await a.inbound('again', { id: 'x' })];
  assert.equal(answers[0].reply, 're: slow');
  answers.forEach(({ json }) => assert.deepEqual(json, answers[0].json));
  assert.equal(provider.requests.length, 1);
  assert.equal((await b.inbound('new', { id: 'y' })).reply, 're: new', 'a repeat is not charged');
});

test('a full node leaves work to another, which streams to its caller', async (t) => {
  const { release, script } = slowModel();
  const { nodes: [a, b], provider } = await startCluster(t, { script, limits: { cluster_node_turns: 1 } });
  const first = a.chat('slow', { user: 'one' });
  await asked(provider, 'slow');
  assert.match((await stream(a, 'hello')).text, /re: hello[^]*\[DONE\]/);
  assert.deepEqual([await answeredBy(a), await answeredBy(b)], [0, 1]);
  release.open();
  await first;
});

test('a killed node\'s turn is finished by another, for a caller who asks again', async (t) => {
  const script = ({ last }) => (script.calls++ ? `re: ${last.text}` : never);
  script.calls = 0;
  const { nodes: [a, b], provider } = await startCluster(t, { script, limits: { cluster_lease_ms: 2000 } });
  a.inbound('hello', { id: 'x' }).catch(() => {});
  await asked(provider, 'hello');
  await a.crash();
  assert.equal((await b.inbound('hello', { id: 'x' })).reply, 're: hello');
  assert.equal(b.logged('turn taken over').length, 1);
});

test('a node that was paused cannot store its late reply', async (t) => {
  const late = gate();
  const script = ({ last }) => (script.calls++ ? `re: ${last.text}` : late);
  script.calls = 0;
  const { nodes: [a, b], provider } = await startCluster(t, { script, limits: { cluster_lease_ms: 2000 } });
  const first = a.inbound('hello', { id: 'x' });
  await asked(provider, 'hello');
  a.process.kill('SIGSTOP');
  assert.equal((await b.inbound('hello', { id: 'x' })).reply, 're: hello');
  late.open('late');
  const from = a.log.length;
  a.process.kill('SIGCONT');
  // It may read the other node's result before it notices that its own lease has run out.
  const { status, reply } = await first;
  assert.ok(status === 503 || reply === 're: hello', `${status} ${reply}`);
  await Promise.all([a.waitForLog('ready', from), a.waitForLog('turn failed', from)]);
  await a.inbound('next');
  assert.deepEqual(texts(provider.requests.at(-1)), ['hello', 're: hello', 'next']);
});

test('a stream that cannot be taken back fails when its node dies', async (t) => {
  const script = ({ last }) => (last.text === 'busy' ? never : { text: ['half', never] });
  const limits = { cluster_lease_ms: 2000, cluster_node_turns: 1 };
  const { nodes: [a, b], provider } = await startCluster(t, { script, limits });
  a.chat('busy', { user: 'one' }).catch(() => {});
  await asked(provider, 'busy');
  const response = await fetch(`${a.url}/v1/chat/completions`, {
    method: 'POST',
    headers: { authorization: `Bearer ${a.config.gateway.auth.token}` },
    body: JSON.stringify({ stream: true, messages: [{ role: 'user', content: 'tell' }] }),
  });
  await b.crash();
  const text = await response.text();
  assert.match(text, /half[^]*the node that ran the turn has gone/);
  assert.doesNotMatch(text, /\[DONE\]/);
});

test('SIGTERM finishes the running turn, and hands on those behind it', async (t) => {
  const { release, script } = slowModel();
  const { nodes: [a, b], provider } = await startCluster(t, { script, limits: { cluster_lease_ms: 600000 } });
  const first = a.inbound('slow');
  await asked(provider, 'slow');
  const second = a.inbound('next');
  await until(async () => await waiting(b) === 2);
  const stopped = a.stop();
  await a.waitForLog('draining');
  release.open();
  assert.deepEqual([(await first).reply, (await second).reply, await stopped], ['re: slow', 're: next', 0]);
  assert.equal(await answeredBy(b), 1);
});

test('without Redis a node is not ready and takes nothing; then it recovers by itself', async (t) => {
  const { nodes: [a], redis, provider } = await startCluster(t, { size: 1 });
  await a.inbound('before');
  await redis.crash();
  await a.waitForLog('cluster lost');
  const statuses = [await a.request('/healthz'), await a.request('/readyz'), await a.inbound('x'), await a.chat('x')];
  assert.deepEqual(statuses.map(({ status }) => status), [200, 503, 503, 503]);
  await redis.start();
  await until(async () => (await a.request('/readyz')).status === 200);
  await a.inbound('after');
  assert.deepEqual(texts(provider.requests.at(-1)), ['before', 're: before', 'after']);
});

test('a budget is spent by all nodes together', async (t) => {
  const config = { agents: { entries: { main: roaming({ budget: { daily_tokens: 70 } }) } } };
  const { nodes: [a, b, c] } = await startCluster(t, { size: 3, config });
  const statuses = [await a.chat('1'), await b.chat('2'), await c.chat('3')].map(({ status }) => status);
  assert.deepEqual(statuses, [200, 200, 429]);
  assert.equal((await a.command('status')).agents[0].tokensToday, 70);
});

test('the limit on a conversation\'s turns counts those of all nodes', async (t) => {
  const { release, script } = slowModel();
  const { nodes: [a, b], provider } = await startCluster(t, { script, limits: { conversation_turns: 1 } });
  const first = a.inbound('slow');
  await asked(provider, 'slow');
  const refused = await b.inbound('more');
  assert.deepEqual([refused.status, refused.headers.get('retry-after')], [503, '1']);
  assert.match(refused.text, /conversation_turns/);
  release.open();
  await first;
});

test('a chat that the cluster has no room for is told to try again, as on a single node', async (t) => {
  const { release, script } = slowModel();
  const { nodes: [a, b], provider } = await startCluster(t, { script, limits: { queued_turns: 1 } });
  const first = a.chat('slow');
  await asked(provider, 'slow');
  for (const node of [a, b]) {
    const { status, json, headers } = await node.chat('more', { user: 'other' });
    assert.deepEqual([status, json.error.code, headers.get('retry-after'), headers.get('x-should-retry')],
      [503, 'busy', '1', null]);
  }
  release.open();
  await first;
});

test('during a rollout, a new agent\'s turns run on the nodes that have it', async (t) => {
  const { release, script } = slowModel();
  const { nodes: [a], provider } = await startCluster(t, { script, limits: { cluster_node_turns: 1 } });
  await a.reload({ agents: { entries: { main: { default: true }, fresh: roaming() } } });
  const first = a.chat('slow', { agent: 'main' });
  await asked(provider, 'slow');
  assert.equal((await a.chat('hello', { agent: 'fresh' })).reply, 're: hello');
  release.open();
  await first;
});

test('a message that failed is listed on any node, and its caller may send it again', async (t) => {
  const { nodes: [a, b], provider } = await startCluster(t, { script: () => ({ status: 400 }) });
  assert.equal((await a.inbound('é'.repeat(200), { id: 'x' })).status, 502);
  const [row] = (await b.command('inbox', 'list')).inbox;
  assert.deepEqual([row.state, row.text], ['set-aside', 'é'.repeat(60)]);
  provider.script = () => 'fine';
  assert.equal((await b.inbound('again', { id: 'x' })).reply, 'fine');
  assert.deepEqual((await a.command('inbox', 'list')).inbox, []);
});

test('two gateways share a Redis under their prefixes', async (t) => {
  const { nodes: [a], redis } = await startCluster(t, { size: 1 });
  const other = await startCluster(t, { size: 1, redis, config: { cluster: { prefix: 'other' } } });
  await a.inbound('one', { id: 'x' });
  assert.equal((await other.nodes[0].inbound('two', { id: 'x' })).reply, 're: two');
  assert.deepEqual(texts(other.provider.requests[0]), ['two']);
  assert.deepEqual([...new Set(redis.cli('KEYS', '*').split('\n').map((key) => key.split(':')[0]))].sort(),
    ['ocl', 'other']);
  await other.nodes[0].stop();
});

test('answered turns leave nothing in the queue but keys that expire', async (t) => {
  const { nodes: [a, b], redis } = await startCluster(t);
  const lasting = () => redis.cli('KEYS', 'ocl::*').split('\n').filter((key) => redis.cli('TTL', key) === '-1').sort();
  await a.inbound('first');
  const before = lasting();
  await Promise.all([...Array(20).keys()].map((n) => [a, b][n % 2].inbound('hi', { senderId: `s${n % 7}`, id: n })));
  assert.deepEqual(lasting(), before);
  assert.equal(redis.cli('XLEN', 'ocl::ready'), '0');
  assert.equal(redis.cli('HGETALL', 'ocl::queued'), '');
});
