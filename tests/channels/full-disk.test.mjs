// What a failed commit must not cost. A limit on the size of files stands for the full disk.
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { test } from 'node:test';
import { fillDisk, posted } from '../chat/start.mjs';
import { childrenOf } from '../support/engine.mjs';
import { never } from '../support/provider.mjs';
import { gate, until } from '../support/servers.mjs';
import { startOnTelegram } from './start.mjs';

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
