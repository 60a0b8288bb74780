// Session files that were cut off, edited, or met a full disk.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import { test } from 'node:test';
import { lastTexts, sessionFile, startOn } from './support.mjs';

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
