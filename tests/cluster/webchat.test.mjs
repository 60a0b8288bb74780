// A visitor is a secret in the browser, and their history is a session, so no node keeps either.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { startCluster } from './support.mjs';

const visitor = (letter) => ({ token: null, headers: { 'x-visitor': letter.repeat(32) } });
const say = (node, who, id, text) => node.request('/chat/messages', { ...who, body: { id, text } });
const history = async (node, who) => (await node.request('/chat/history', who)).json.messages;

test('a WebChat visitor has one conversation, through whichever node', async (t) => {
  const { nodes: [a, b], provider } = await startCluster(t, { config: { channels: { webchat: { public: true } } } });
  const ann = visitor('a');
  for (const [node, text] of [[a, 'one'], [b, 'two'], [a, 'three']]) {
    assert.match((await say(node, ann, text, text)).text, /"done":true/);
  }
  assert.deepEqual(provider.requests.at(-1).messages.map(({ text }) => text),
    ['one', 're: one', 'two', 're: two', 'three']);
  assert.equal((await history(b, ann)).length, 6);
  assert.deepEqual(await history(a, ann), await history(b, ann));
  assert.deepEqual(await history(b, visitor('b')), []);
});

test('a message that the page sends again, to another node, is answered once', async (t) => {
  const { nodes, provider } = await startCluster(t, { config: { channels: { webchat: { public: true } } } });
  for (const node of nodes) await say(node, visitor('a'), 'm1', 'hello');
  assert.equal(provider.requests.length, 1);
});
