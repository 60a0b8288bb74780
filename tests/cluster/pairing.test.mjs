// Pairings are the same on all nodes.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { until } from '../support/servers.mjs';
import { holderSeenBy, outboxAt, posted, startBots } from './bots.mjs';

const channel = { dmPolicy: 'pairing', allowFrom: undefined };
const codeIn = (text) => text.match(/code (\w{8})/)[1];
const pairingsAt = async (node) => (await node.command('pairing', 'list')).pairings;

test('a stranger gets one code, and is approved and revoked on another node', async (t) => {
  const { nodes: [, b], mock } = await startBots(t, 'telegram', { channel });
  mock.say({ text: 'knock' });
  const code = codeIn((await posted(mock, 1))[0]);
  await until(async () => !(await outboxAt(b)).length);
  mock.say({ text: 'knock again' });
  await until(() => !mock.updates.length);
  const [{ asked, ...waiting }] = await pairingsAt(b);
  assert.deepEqual(waiting,
    { channel: 'telegram', account: 'default', sender: '42', name: 'user 42', state: 'waiting', code });
  assert.ok(Math.abs(Date.parse(asked) - Date.now()) < 60_000);
  assert.match((await b.run(['pairing', 'approve', 'WRONG'])).stderr, /nobody waits with that code/);

  await b.command('pairing', 'approve', code.toLowerCase());
  assert.match((await posted(mock, 2))[1], /let in/);
  mock.say({ text: 'hi' });
  assert.equal((await posted(mock, 3))[2], 're: hi');

  await b.command('pairing', 'revoke', 'telegram', '42');
  assert.match((await b.run(['pairing', 'revoke', 'telegram', '42'])).stderr, /not paired/);
  mock.say({ text: 'hi' });
  assert.notEqual(codeIn((await posted(mock, 4))[3]), code);
});

test('a node that joins later knows who is approved', async (t) => {
  const { nodes: [a], mock, addNode } = await startBots(t, 'telegram', { channel, size: 1 });
  mock.say({ text: 'knock' });
  await a.command('pairing', 'approve', codeIn((await posted(mock, 1))[0]));
  await posted(mock, 2);
  await a.stop();
  assert.equal(await holderSeenBy(await addNode('b')), 'b');
  mock.say({ text: 'hi' });
  assert.equal((await posted(mock, 3))[2], 're: hi');
});

test('at most three codes wait, and one that expires leaves nothing behind', async (t) => {
  const { nodes: [, b], mock, redis } = await startBots(t, 'telegram', { channel });
  for (const user of [1, 2, 3, 4]) mock.say({ user, text: 'knock' });
  const [first] = await posted(mock, 3);
  assert.deepEqual((await pairingsAt(b)).map(({ sender }) => sender).sort(), ['1', '2', '3']);
  await b.reload({ gateway: { limits: { pairing_code_ms: 10 } } });
  await until(() => redis.cli('KEYS', '*::*:pairing_requests') === '');
  assert.equal((await b.run(['pairing', 'approve', codeIn(first)])).status, 1);
});
