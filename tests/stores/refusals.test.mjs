// The commands on stored data, where a mistake could lose or mix up conversations.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { test } from 'node:test';
import { startEngine } from '../support/engine.mjs';
import { writeFiles } from '../support/programs.mjs';
import { startOnTelegram } from '../channels/start.mjs';
import { exported, filesIn, importText, keysOf, lastTexts, onStore, OWNER, sessions, startOn } from './support.mjs';

async function refusal(engine, ...args) {
  const { status, stderr } = await engine.run([...args, 'gateway.bin']);
  assert.ok(status > 0, `${args.join(' ')} ended with ${status}`);
  return stderr;
}

const texts = (engine) => engine.storedMessages().map(({ text }) => text);

async function startUsed(t) {
  const running = await startEngine(t, { config: { agents: { main: {} } } });
  await running.engine.chat('mine');
  return running;
}

test('an import that is not this agent\'s, or not an export, adds nothing', async (t) => {
  const { engine } = await startUsed(t);
  const good = exported('agent:main:new');
  for (const [text, cause] of [
    [good + exported('agent:other:main'), /start with 'agent:main:'/],
    [good + good, /comes twice/],
    [good + exported('agent:main:later').replace('"version":2', '"version":99'), /version|newer/],
    [good.slice(good.indexOf('\n') + 1), /expected a session's header/],
  ]) {
    writeFiles(engine.dir, { export: text });
    assert.match(await refusal(engine, 'sessions', 'import', 'main', 'export'), cause);
    assert.deepEqual(await keysOf(engine), [OWNER]);
  }
});

test('an import leaves alone a session that the agent has', async (t) => {
  const { engine } = await startUsed(t);
  await importText(engine, exported(OWNER));
  assert.deepEqual(texts(engine), ['mine', 're: mine']);
});

test('a mistaken command says why, and changes nothing', async (t) => {
  const { engine } = await startUsed(t);
  writeFiles(engine.dir, { 'earlier/kept': '' });
  for (const [args, cause] of [
    [['backup', 'earlier/'], /exists; a backup needs a new folder/],
    [['backup', 'state/copy'], /cannot lie inside the state folder/],
    [['backup', 'absent/copy'], /cannot make a folder beside/],
    [['forget', 'openai-user', ' '], /give a channel and the sender's id/],
    [['sessions', 'delete', 'main', OWNER.slice(0, -1)], /no .*session/],
    [['sessions', 'delete', 'mian', OWNER], /has no agent 'mian'/],
    [['sessions', 'import', 'main', 'absent'], /cannot open absent/],
  ]) assert.match(await refusal(engine, ...args), cause);
  assert.deepEqual(texts(engine), ['mine', 're: mine']);
  assert.deepEqual(fs.readdirSync(engine.path('earlier')), ['kept']);
  assert.deepEqual(fs.readdirSync(engine.stateDir).filter((name) => name.includes('copy')), []);
});

test('a backup copies a link, and not what it leads to', async (t) => {
  const config = { agents: { main: { workspace: './state/workspace' } } };
  const { engine } = await startEngine(t, { config, files: { private: 'of the host', 'state/workspace/own': '' } });
  fs.symlinkSync(engine.path('private'), engine.path('state/workspace/link'));
  await engine.chat('mine');
  await engine.command('backup', 'copy', 'gateway.bin');
  assert.equal(fs.readlinkSync(engine.path('copy/workspace/link')), engine.path('private'));
});

test('a backup has each workspace that is in the state folder, wherever, and no other', async (t) => {
  const places = { inner: 'state/a/inner', outer: 'state/a', twin: 'state/a', usual: 'state/workspaces/b', away: 'c' };
  const each = (row) => Object.fromEntries(Object.entries(places).map(row));
  const { engine } = await startEngine(t, {
    config: { agents: each(([id, place]) => [id, { workspace: `./${place}` }]) },
    files: each(([id, place]) => [`${place}/${id}.md`, id]),
  });
  await engine.command('backup', 'copy', 'gateway.bin');
  const copied = filesIn(engine.path('copy')).map((file) => path.relative(engine.path('copy'), file));
  assert.deepEqual(copied.filter((file) => file.endsWith('.md')).sort(),
    ['a/inner/inner.md', 'a/outer.md', 'a/twin.md', 'workspaces/b/usual.md']);
});

test('a move to another file system brings the history and the notes, and leaves no copy', async (t) => {
  const { engine, provider } = await startUsed(t);
  const elsewhere = fs.mkdtempSync('/dev/shm/ocl-test-');
  t.after(() => fs.rmSync(elsewhere, { recursive: true }));
  provider.script = ({ last }) => (
    last.text === 'note' ? { calls: [{ name: 'memory_store', arguments: { text: 'a plum' } }] } : 'done');
  await engine.chat('note');
  await engine.reload({ agents: { main: { state_dir: elsewhere } } });
  await sessions(engine, 'move', 'main');
  await engine.chat('next');
  assert.equal(lastTexts(provider)[0], 'mine');
  const holdsNote = (folder) => filesIn(folder).some((file) => fs.readFileSync(file).includes('a plum'));
  assert.deepEqual([holdsNote(`${elsewhere}/memory`), holdsNote(engine.stateDir)], [true, false]);
});

test('a move keeps both histories of a session that is in both stores', async (t) => {
  const { engine } = await startUsed(t);
  await engine.reload(onStore('file'));
  await sessions(engine, 'accept', 'main');
  await engine.chat('in the file');
  await engine.reload(onStore('sqlite'));
  await sessions(engine, 'move', 'main');
  assert.deepEqual(texts(engine), ['mine', 're: mine']);
  assert.match(fs.readFileSync(filesIn(engine.path('state/agents/main/sessions'))[0], 'utf8'), /in the file/);
});

const BAD_NOTES = { 'cut short': '{"version":1,"st', incomplete: '{"version":1}', newer: '{"version":99}' };
for (const [what, note] of Object.entries(BAD_NOTES)) {
  test(`when the note of where a history lies is ${what}, the agent does not start another`, async (t) => {
    const { engine, provider } = await startOn(t, 'file');
    await engine.chat('mine');
    writeFiles(engine.stateDir, { 'placements/main.json': note });
    await engine.restart();
    assert.equal((await engine.chat('next')).status, 503);
    assert.match((await engine.waitForLog('turn failed')).cause, /placements\/main\.json/);
    assert.equal(provider.requests.length, 1);
  });
}

test('a session file under the name of another is not read as that one', async (t) => {
  const { engine, provider } = await startOn(t, 'file');
  for (const user of ['ann', 'bob']) await engine.chat(`secret of ${user}`, { user });
  await engine.stop();
  const fileOf = (user) => filesIn(engine.path('state/agents/main/sessions'))
    .find((file) => fs.readFileSync(file).includes(`secret of ${user}`));
  fs.copyFileSync(fileOf('ann'), fileOf('bob'));
  await engine.start();
  assert.equal((await engine.chat('hi', { user: 'bob' })).status, 503);
  assert.match((await engine.waitForLog('turn failed')).cause, /holds another session/);
  assert.equal(provider.requests.length, 2);
});

test("forget spares a room that has the person's id", async (t) => {
  const channel = { groupPolicy: 'open', groups: { '*': { requireMention: false } } };
  const { engine, telegram } = await startOnTelegram(t, { channel });
  telegram.say({ user: 42, text: 'direct' });
  telegram.say({ user: 7, text: 'in the room', chat: { id: 42, type: 'group' } });
  await telegram.posted(2);
  await engine.stop();
  await engine.command('forget', 'telegram', '42', 'gateway.bin');
  assert.deepEqual(await keysOf(engine), ['agent:main:telegram:group:42']);
});
