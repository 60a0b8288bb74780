// What a failed commit must not cost. A limit on the size of files stands for the full disk.
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { test } from 'node:test';
import { childrenOf, startEngine } from '../support/engine.mjs';
import { never } from '../support/provider.mjs';
import { gate, until } from '../support/servers.mjs';
import { fillDisk, posted, startOnTelegram } from './start.mjs';

test('a stored message outlasts a start on a full disk', async (t) => {
  const { engine, telegram, provider } = await startOnTelegram(t, { script: () => never });
  telegram.say({ text: 'stored' });
  await until(() => provider.requests.length && !telegram.updates.length);
  await engine.crash();
  provider.script = ({ last }) => last.text;
  // A new job gives the start something to write. SQLite needs 32 KiB to open its log at all.
  const cron = [{ name: 'new', schedule: '0 0 29 2 *', prompt: 'Leap.' }];
  engine.compile({ ...engine.config, agents: { ...engine.config.agents, main: { cron } } });
  engine.wrap = ['prlimit', '--fsize=32768:'];
  await engine.start();
  await engine.waitForLog('cannot store');
  await engine.waitForLog(/^(turn delayed|message not taken)$/);
  for (const pid of [engine.spawnerPid, ...childrenOf(engine.spawnerPid), engine.process.pid]) {
    spawnSync('prlimit', ['--pid', pid, '--fsize=unlimited:']);
  }
  assert.deepEqual(await posted(telegram, 1), ['stored']);
});

test('a reply that waits for its turn while its commit fails is sent once', async (t) => {
  const answer = gate();
  const { engine, telegram, provider } = await startOnTelegram(t, {
    script: ({ last }) => answer.then(() => last.text), limits: { send_pace_percent: 1000, channel_backoff_ms: 1000 },
  });
  ['1', '2'].forEach((user) => telegram.say({ user, text: user }));
  await until(() => provider.requests.length === 2);
  const makeRoom = fillDisk(engine);
  answer.open();
  await engine.waitForLog('cannot store');
  await until(async () => (await engine.command('status')).agents.every(({ queued }) => queued === 0));
  makeRoom();
  await until(async () => !(await engine.command('inbox', 'list')).inbox.length);
  await until(async () => !(await engine.command('outbox', 'list')).outbox.length);
  assert.deepEqual((await posted(telegram, 2)).sort(), ['1', '2']);
});

test('a message that could not be stored does not count against its sender', async (t) => {
  const { engine, telegram } = await startOnTelegram(t, { limits: { guest_turns_per_minute: 2 } });
  const makeRoom = fillDisk(engine);
  telegram.say({ text: 'hi' });
  await until(() => engine.logged(/^message (not taken|dropped)$/).length > 2);
  makeRoom();
  assert.deepEqual(await posted(telegram, 1), ['re: hi']);
});

test('a bridged message whose answer was not recorded starts no second turn when it is repeated', async (t) => {
  const answer = gate();
  const { engine, provider } = await startEngine(t, { script: () => answer });
  const first = engine.inbound('hi', { id: 'same' });
  await until(() => provider.requests.length);
  const makeRoom = fillDisk(engine);
  answer.open('once');
  assert.equal((await first).reply, 'once');
  await engine.waitForLog('cannot store');
  makeRoom();
  assert.deepEqual([(await engine.inbound('hi', { id: 'same' })).reply, provider.requests.length], ['once', 1]);
});
