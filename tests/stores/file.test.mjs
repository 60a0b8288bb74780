// Session files that were cut off, edited, or met a full disk.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import { test } from 'node:test';
import { keysOf, lastTexts, sessionFile, sessions, startOn } from './support.mjs';

const HALF_A_TURN = '{"turn":"x","createdMs":1,"role":"user","text":"lost","more":true}\n';
const changes = {
  'a torn last line': (text) => `${text}{"turn":"x","crea`,
  'an append that lacks its last line': (text) => text + HALF_A_TURN,
  'a tail of zeros': (text) => text + HALF_A_TURN + '\0'.repeat(5000),
  'a BOM, CRLF and no final newline': (text) => `\ufeff${text.trim().replaceAll('\n', '\r\n')}`,
};

for (const [name, change] of Object.entries(changes)) {
  test(`a file with ${name} keeps its answered turns, and takes more`, async (t) => {
    const { engine, provider } = await startOn(t, 'file');
    await engine.chat('one');
    await engine.stop();
    fs.writeFileSync(sessionFile(engine), change(fs.readFileSync(sessionFile(engine), 'utf8')));
    await engine.start();
    await engine.chat('two');
    await engine.restart();
    await engine.chat('three');
    assert.deepEqual(lastTexts(provider), ['one', 're: one', 'two', 're: two', 'three']);
  });
}

test('a turn that does not fit on the disk leaves the file as it was', async (t) => {
  const script = ({ last }) => (last.text === 'large' ? 'x'.repeat(600_000) : 'small');
  const { engine } = await startOn(t, 'file', { script, wrap: ['prlimit', '--fsize=500000'] });
  await engine.chat('one');
  const before = fs.readFileSync(sessionFile(engine), 'utf8');
  assert.equal((await engine.chat('large')).status, 503);
  assert.equal(fs.readFileSync(sessionFile(engine), 'utf8'), before);
  assert.equal((await engine.chat('two')).reply, 'small');
});

test('a backup fails on a file that it cannot open, and does not leave it out', async (t) => {
  const { engine } = await startOn(t, 'file');
  await engine.chat('one');
  const file = sessionFile(engine);
  // Even root cannot open a socket.
  fs.rmSync(file);
  fs.symlinkSync(engine.path('state/control.sock'), file);
  assert.match((await engine.run(['backup', 'copy', 'gateway.bin'])).stderr, /cannot open agent_main.*jsonl/);
  assert.equal(fs.existsSync(engine.path('copy')), false);
});

/** The oldest session has a damaged header, and those of the users a, b and c are sound. */
async function startWithDamagedHeader(t) {
  const { engine } = await startOn(t, 'file');
  await engine.chat('one');
  const file = sessionFile(engine);
  fs.writeFileSync(file, fs.readFileSync(file, 'utf8').replace('{', '#'));
  for (const user of 'abc') await engine.chat('hi', { user });
  return { engine, file };
}

const keyOf = (user) => `agent:main:openai-user:${user}`;

test('a damaged header is named, and the other sessions can be listed and deleted', async (t) => {
  const { engine } = await startWithDamagedHeader(t);
  await sessions(engine, 'delete', 'main', keyOf('b'));
  assert.deepEqual(await keysOf(engine), [keyOf('c'), keyOf('a')]);
  assert.match((await engine.run(['sessions', 'list', 'main', 'gateway.bin'])).stderr, /left out.*owner-\w+\.jsonl/);
});

test('retention passes over a damaged header, and does not count it', async (t) => {
  const { engine, file } = await startWithDamagedHeader(t);
  await engine.reload({ session: { maintenance: { maxEntries: 2 } } });
  await engine.chat('again', { user: 'c' });
  await engine.waitForLog('old sessions removed');
  assert.deepEqual(await keysOf(engine), [keyOf('c'), keyOf('b')]);
  assert.ok(fs.existsSync(file));
});

test('a backup or an export fails on a damaged header, and does not leave it out', async (t) => {
  const { engine } = await startWithDamagedHeader(t);
  for (const command of [['backup', 'copy'], ['sessions', 'export', 'main']]) {
    const { status, stderr } = await engine.run([...command, 'gateway.bin']);
    assert.ok(status > 0);
    assert.match(stderr, /owner-\w+\.jsonl/);
  }
});
