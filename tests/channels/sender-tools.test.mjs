import assert from 'node:assert/strict';
import { test } from 'node:test';
import { startOnTelegram } from './start.mjs';

test('what is denied to a name is denied to all who are not listed by id, as anyone can take the name', async (t) => {
  const toolsBySender = { 'username:eve': { deny: ['write'] }, 'id:7': { deny: ['ls'] }, '*': { deny: ['edit'] } };
  const tools = ['edit', 'ls', 'read', 'write'];
  const { telegram, provider } = await startOnTelegram(t, {
    config: { agents: { main: { tools } } },
    channel: { groupPolicy: 'open', groups: { '-1001': { requireMention: false, toolsBySender } } },
  });
  for (const [n, user] of [7, 8].entries()) {
    telegram.say({ user, text: 'hi', chat: { id: -1001, type: 'supergroup' } });
    await telegram.posted(n + 1);
  }
  assert.deepEqual(provider.requests.map((request) => tools.filter((name) => request.tools.includes(name))),
    [['edit', 'read', 'write'], ['ls', 'read']]);
});
