// What a run sees, what becomes of its reply, and how it outlives a crash.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import test from 'node:test';
import { fillDisk, services, startOn } from '../channels/start.mjs';
import { refusal } from '../channels/telegram.mjs';
import { never } from '../support/provider.mjs';
import { gate, until } from '../support/servers.mjs';
import { EVERY_SECOND, job, startWithJob } from './support.mjs';

const write = { calls: [{ name: 'write', arguments: { path: 'note', content: 'written' } }] };

test('a reply counts as delivered only once the channel confirms it', async (t) => {
  const { telegram, runNow, listed, shows } = await startWithJob(t);
  const confirmation = gate();
  telegram.fault = (method) => (method === 'sendMessage' ? confirmation : undefined);
  await runNow();
  const { status, delivery } = await listed();
  assert.deepEqual([status, delivery], ['ok', 'pending']);
  confirmation.open();
  await shows('delivery', 'delivered');
  assert.deepEqual(telegram.posts.map(({ chat, text }) => [chat, text]), [['-100', 're: Report.']]);
});

test('a run that succeeds and cannot be delivered shows both', async (t) => {
  const { telegram, runNow, shows } = await startWithJob(t);
  telegram.fault = (method) => (method === 'sendMessage' ? refusal(400, 'Bad Request: chat not found') : undefined);
  await runNow();
  const { status, reason } = await shows('delivery', 'failed');
  assert.equal(status, 'ok');
  assert.match(reason, /chat not found/);
});

test('a run that fails says why, and sends nothing', async (t) => {
  const { runNow, listed } = await startWithJob(t, {}, { script: () => ({ status: 401 }) });
  await runNow();
  const { status, delivery, reason } = await listed();
  assert.deepEqual([status, delivery], ['failed', 'none']);
  assert.match(reason, /401/);
});

test('the model is told how to stay silent, and then nothing is sent', async (t) => {
  const { provider, telegram, runNow, listed } = await startWithJob(t, {}, { script: () => 'NO_REPLY\n' });
  await runNow();
  assert.match(provider.requests[0].system, /reply with just NO_REPLY/);
  assert.deepEqual([(await listed()).delivery, telegram.posts], ['silent', []]);
});

test('offline, nothing is delivered, then or later', async (t) => {
  const { engine, runNow, listed } = await startWithJob(t, {}, { args: ['--offline'] });
  await runNow();
  assert.equal((await listed()).delivery, 'offline');
  assert.deepEqual(engine.query('gateway.sqlite', 'SELECT * FROM outbox'), []);
});

test('each run starts with no history, and records are pruned', async (t) => {
  const { provider, records, runNow } = await startWithJob(t, { deliver: undefined });
  for (let i = 0; i < 22; i++) await runNow();
  assert.deepEqual(provider.requests.map(({ messages }) => messages.length), Array(22).fill(1));
  await until(() => records().length <= 20, 'the oldest record to go');
  assert.equal(records().length, 20);
});

test('private prompt files reach a run that goes to a direct chat, and not one that goes to a room', async (t) => {
  const cron = [job(), job({ name: 'direct', deliver: { channel: 'telegram', to: '42' } })];
  const options = { agent: { cron, workspace: './work' }, files: { 'work/USER.md': 'Likes quinces.' } };
  const { provider, runNow } = await startWithJob(t, {}, options);
  await runNow('report');
  await runNow('direct');
  assert.deepEqual(provider.requests.map(({ system }) => system.includes('quinces')), [false, true]);
});

test('a denied tool is not offered to a run, and a call to it is refused', async (t) => {
  const { engine, provider, runNow } = await startWithJob(t, {}, {
    agent: { tools: ['file_access'], workspace: './work' },
    config: { tools: { deny: ['write'] } },
    script: ({ last }) => (last.role === 'user' ? write : 'done'),
  });
  await runNow();
  assert.deepEqual(['read', 'write'].map((name) => provider.requests[0].tools.includes(name)), [true, false]);
  assert.equal(fs.existsSync(engine.path('work/note')), false);
});

const endings = { 'a crash': (engine) => engine.crash(), 'a drain that runs out': (engine) => engine.stop() };

for (const [how, end] of Object.entries(endings)) {
  test(`a run that is cut off by ${how} goes on, without running its tool again`, async (t) => {
    const { engine, provider, telegram, records, shows } = await startWithJob(t, {}, {
      agent: { tools: ['file_access'], workspace: './work' },
      limits: { drain_timeout_ms: 0 },
      script: ({ last }) => (last.role === 'user' ? write : never),
    });
    await engine.command('cron', 'run', 'report');
    await until(() => provider.requests.length === 2);
    await end(engine);
    fs.rmSync(engine.path('work/note'));
    provider.script = ({ last }) => (last.role === 'user' ? write : 'done');
    await engine.start();
    await shows('delivery', 'delivered');
    assert.deepEqual([telegram.posts.map(({ text }) => text), records().length], [['done'], 1]);
    assert.equal(fs.existsSync(engine.path('work/note')), false);
  });
}

test('more jobs than may run at once all get their turn', async (t) => {
  const cron = Array.from({ length: 100 }, (_, i) => job({ name: `n${i}`, prompt: `p${i}`, schedule: EVERY_SECOND }));
  const answer = gate();
  const { engine, provider } = await startWithJob(t, {}, { agent: { cron }, script: () => answer });
  await until(() => provider.requests.length >= 64);
  await engine.waitForLog('cron slot skipped');
  assert.equal(provider.requests.length, 64);
  answer.open('NO_REPLY');
  await until(() => new Set(provider.requests.map(({ last }) => last.text)).size === 100);
});

for (const [channel, { SUPPORT, USER }] of Object.entries(services)) {
  test(`a run reports to a room or a user on ${channel}, and only the user's has private files`, async (t) => {
    const cron = Object.entries({ room: SUPPORT, user: `user:${USER}` })
      .map(([name, to]) => job({ name, deliver: { channel, to } }));
    const { engine, mock } = await startOn(channel, t, {
      config: { agents: { watch: { workspace: './w', cron } } },
      files: { 'w/MEMORY.md': 'PRIVATE' },
      script: ({ system }) => (system.includes('PRIVATE') ? 'private' : 'public'),
    });
    for (const [index, { name }] of cron.entries()) {
      await engine.command('cron', 'run', name);
      await until(async () => (await engine.command('cron', 'list')).jobs[index].delivery === 'delivered');
    }
    assert.deepEqual(mock.posts.map(({ user, chat, text }) => [user ?? chat, text]),
      [[SUPPORT, 'public'], [USER, 'private']]);
  });
}

test('a run whose start or end cannot be stored waits for room, and is delivered once', async (t) => {
  const answer = gate();
  const { engine, telegram, provider, shows, records } = await startWithJob(t, {}, { script: () => answer });
  await engine.waitForLog('account up');
  let makeRoom = fillDisk(engine);
  await engine.run(['cron', 'run', 'report']);
  await engine.waitForLog('cannot store');
  assert.equal(provider.requests.length, 0);
  makeRoom();
  await until(() => provider.requests.length);

  const from = engine.log.length;
  makeRoom = fillDisk(engine);
  answer.open('All is well.');
  await engine.waitForLog('cannot store', from);
  makeRoom();
  await shows('delivery', 'delivered');
  assert.deepEqual([telegram.posts.length, provider.requests.length, records()], [1, 1, [{ slot: 0, status: 'ok' }]]);
});
