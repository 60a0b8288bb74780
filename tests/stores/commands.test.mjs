// Moving a history, and what the commands refuse.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import { test } from 'node:test';
import { startEngine } from '../support/engine.mjs';
import { scratch } from '../support/programs.mjs';
import { exported, filesIn, keysOf, lastTexts, onStore, OWNER, sessions, startRedis } from './support.mjs';

test('a changed store or folder is refused until the history is moved', async (t) => {
  const redis = await startRedis(t);
  const { engine, provider } = await startEngine(t, { config: { agents: { main: {} } } });
  await engine.chat('first');
  const changes = [onStore('file'), onStore(redis.url), { agents: { main: { state_dir: './moved' } } }, onStore('sqlite')];
  for (const [step, change] of changes.entries()) {
    await engine.reload(change);
    const from = engine.log.length;
    assert.equal((await engine.chat('refused')).status, 503);
    assert.match((await engine.waitForLog('turn failed', from)).cause, /ocl-engine sessions move main/);
    await sessions(engine, 'move', 'main');
    await engine.chat('next');
    assert.deepEqual([lastTexts(provider)[0], lastTexts(provider).length], ['first', 2 * step + 3]);
  }
  assert.equal(redis.cli('KEYS', 'ocl:main:session:*'), '');
});

test('accepting a changed store starts the agent afresh', async (t) => {
  const { engine, provider } = await startEngine(t);
  await engine.chat('one');
  await engine.reload(onStore('file'));
  await sessions(engine, 'accept', 'main');
  await engine.chat('two');
  assert.deepEqual(lastTexts(provider), ['two']);
});

test('two engines cannot share an agent\'s own state_dir', async (t) => {
  const config = { agents: { main: { state_dir: scratch() } } };
  const [first, second] = [(await startEngine(t, { config })).engine, (await startEngine(t, { config })).engine];
  assert.equal((await first.chat('hi')).status, 200);
  assert.equal((await second.chat('hi')).status, 503);
  assert.match((await second.waitForLog('turn failed')).cause, /another engine is using/);
  await first.stop();
  assert.equal((await second.chat('hi')).status, 200);
});

test('an import with a bad line names it, and adds nothing', async (t) => {
  const { engine } = await startEngine(t, { files: { 'bad.jsonl': `${exported('agent:main:a')}{"role":` } });
  assert.match((await engine.run(['sessions', 'import', 'main', 'bad.jsonl', 'gateway.bin'])).stderr, /bad.jsonl:4/);
  assert.deepEqual(await keysOf(engine), []);
});

test('a guest\'s notes and files are backed up, and forget erases them with the engine stopped', async (t) => {
  const calls = [
    { name: 'write', arguments: { path: 'a.txt', content: 'PRIVATE file' } },
    { name: 'memory_store', arguments: { text: 'PRIVATE note' } },
  ];
  const script = ({ last }) => (last.role === 'user' ? { calls } : 'done');
  const { engine } = await startEngine(t, { config: { agents: { main: { tools: ['file_access'] } } }, script });
  const holding = (dir) => filesIn(dir).filter((file) => fs.readFileSync(file).includes('PRIVATE'));
  await engine.inbound('hi');
  await engine.command('backup', 'copy', 'gateway.bin');
  assert.deepEqual(holding(engine.path('copy')).map((file) => file.split('/').at(-1)).sort(),
    ['a.txt', 'memory.sqlite', 'sessions.sqlite']);
  await engine.stop();
  const [erased] = (await engine.command('forget', 'sms', 'guest', 'gateway.bin')).erased;
  assert.deepEqual([erased.sessions, erased.notes, erased.folders], [1, 1, 1]);
  assert.deepEqual(holding(engine.stateDir), []);
});

test('show has what came before a reset, and names a session that is not there', async (t) => {
  const { engine } = await startEngine(t);
  await engine.chat('one');
  await engine.chat('/new');
  const { messages } = await sessions(engine, 'show', 'main', OWNER);
  assert.deepEqual(messages.map(({ role, text }) => `${role} ${text}`), ['user one', 'assistant re: one', 'reset ']);
  assert.match((await engine.run(['sessions', 'show', 'main', 'x', 'gateway.bin'])).stderr, /no session 'x'/);
});
