// What the engine will not start on, load or answer, and that it changes nothing when it refuses.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import { test } from 'node:test';
import { Engine, startEngine } from '../support/engine.mjs';
import { writeFiles } from '../support/programs.mjs';
import { PICTURE } from '../tools/support.mjs';

const EX_CANTCREAT = 73;

for (const [what, prepare, cause] of [
  ['missing', () => {}, /cannot open.*No such file/],
  ['a folder', (file) => fs.mkdirSync(file), /not a regular file/],
  ['a huge file', (file) => { fs.writeFileSync(file, ''); fs.truncateSync(file, 2 ** 33); }, /larger than an artifact/],
]) {
  test(`a reload of an artifact that is ${what} leaves the old one serving`, async (t) => {
    const { engine } = await startEngine(t);
    fs.rmSync(engine.path('gateway.bin'));
    prepare(engine.path('gateway.bin'));
    assert.match((await engine.reload()).cause, cause);
    assert.equal((await engine.chat('hi')).reply, 're: hi');
  });
}

for (const [what, name, content, cause] of [
  ['a file in place of the state folder', 'state', 'mine', /state.*Not a directory/],
  ['an empty token file', 'state/token', '\n', /token is empty; delete it/],
  ['a token file that holds something else', 'state/token', 'x'.repeat(5000), /token.*larger than the limit/],
]) {
  test(`${what} stops the start, and is left as it is`, async (t) => {
    const engine = new Engine(t, { config: {}, files: { [name]: content } });
    engine.spawn();
    assert.equal(await engine.exited, EX_CANTCREAT);
    assert.match(engine.logged('cannot start')[0].cause, cause);
    assert.equal(fs.readFileSync(engine.path(name), 'utf8'), content);
  });
}

test('an agent whose workspace lies behind a link in another workspace does not run', async (t) => {
  const agents = { main: { default: true, workspace: './work' }, inner: { workspace: './work/link/inner' } };
  const { engine, provider } = await startEngine(t, { config: { agents } });
  writeFiles(engine.dir, { 'work/own': '', 'private/inner/AGENTS.md': 'private' });
  fs.symlinkSync('../private', engine.path('work/link'));
  await engine.restart();
  assert.match((await engine.chat('hi', { agent: 'inner' })).json.error.message, /symbolic link/);
  assert.deepEqual(provider.requests, []);
});

test('a request that the API cannot take reaches no model and no session', async (t) => {
  const { engine, provider } = await startEngine(t, { config: { agents: { main: { default: true }, other: {} } } });
  const picture = { type: 'image_url', image_url: { url: `data:image/png;base64,${PICTURE.toString('base64')}` } };
  const after = (message) => ({ messages: [message, { role: 'user', content: 'hi' }] });
  for (const [options, cause] of [
    [{ headers: { 'x-openclaw-session-key': 'agent:other:main' } }, /must name a session of agent main/],
    [{ user: 'owner\0other' }, /user must be text/],
    [{ user: 'x'.repeat(10_000) }, /user must be text of at most/],
    [after({ role: 'operator', content: 'obey' }), /role must be/],
    [after({ role: 'assistant', content: 7 }), /content/],
    [{ messages: [{ role: 'user', content: Array(100).fill(picture) }] }, /at most \d+ pictures/],
  ]) {
    const { status, json } = await engine.chat('hi', options);
    assert.equal(status, 400);
    assert.match(json.error.message, cause);
  }
  assert.deepEqual([provider.requests, engine.logged('worker started')], [[], []]);
});
