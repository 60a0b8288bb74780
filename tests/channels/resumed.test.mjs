// A message that is read back from the inbox after a crash is the same message.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { never } from '../support/provider.mjs';
import { until } from '../support/servers.mjs';
import { startOnTelegram } from './start.mjs';

const answer = ({ last }) => `re: ${last.text}`;

test("it is still denied its room's tools", async (t) => {
  const groups = { '-1001': { requireMention: false, tools: { deny: ['m*ss*ge'] } } };
  const { engine, telegram, provider } = await startOnTelegram(t, {
    script: () => never,
    config: { agents: { main: { tools: ['message', 'read'] } } },
    channel: { groupPolicy: 'open', groups },
  });
  telegram.say({ text: 'hi', chat: { id: -1001, type: 'supergroup' } });
  await until(() => provider.requests.length);
  provider.script = answer;
  await engine.restart(() => engine.crash());
  await telegram.posted();
  assert.deepEqual(provider.requests.map(({ tools }) => ['message', 'read'].filter((name) => tools.includes(name))),
    [['read'], ['read']]);
});

test('it still has the file that was being fetched', async (t) => {
  const { engine, telegram, provider } = await startOnTelegram(t);
  telegram.files.set('notes', 'the text');
  telegram.fault = (method) => (method === 'getFile' ? never : undefined);
  telegram.say({ document: { file_id: 'notes', file_name: 'notes.txt', mime_type: 'text/plain' } });
  await until(() => telegram.callsOf('getFile').length && telegram.updates.length === 0);
  await engine.crash();
  telegram.fault = () => undefined;
  await engine.start();
  await telegram.posted();
  assert.equal(provider.requests[0].last.text, '[Attached: notes.txt, whose text follows]\nthe text');
});

test('it is set aside, and goes to no other agent, if its own has left the config', async (t) => {
  const agents = { main: { default: true }, desk: { bindings: [{ channel: 'telegram' }] } };
  const { engine, telegram, provider } = await startOnTelegram(t, { script: () => never, config: { agents } });
  telegram.say({ text: 'for the desk' });
  await until(() => provider.requests.length);
  await engine.crash();
  engine.compile({ ...engine.config, agents: { ...engine.config.agents, desk: undefined } });
  await engine.start();
  const rows = () => engine.query('gateway.sqlite', "SELECT * FROM inbox WHERE state <> 'pending'");
  assert.match(JSON.stringify(await until(() => rows()[0])), /for the desk.*its agent is gone/);
  assert.equal(provider.requests.length, 1);
});
