import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import test from 'node:test';
import { seededRandom } from '../support/programs.mjs';
import { PICTURE, startAgent } from './support.mjs';

const BOM = '\ufeff';
const edit = (path, ...pairs) => ['edit', { path, edits: pairs.map(([oldText, newText]) => ({ oldText, newText })) }];

test('the calls of a round take effect in order, and write makes folders', async (t) => {
  const { round, saved } = await startAgent(t);
  const results = await round([
    ['write', { path: 'a/b/c.txt', content: 'żółw\n' }],
    edit('a/b/c.txt', ['żółw', 'turtle']),
    ['read', { path: '/workspace/a/b/c.txt' }],
    ['ls', { path: 'a' }],
  ]);
  assert.deepEqual(results, ['Wrote 8 bytes to a/b/c.txt.', 'Edited a/b/c.txt.', 'turtle\n', '"b"/\n']);
  assert.equal(saved('a/b/c.txt'), 'turtle\n');
});

test('read shows neither a byte order mark nor carriage returns', async (t) => {
  const { call } = await startAgent(t, { files: { 'work/dos.txt': `${BOM}one\r\ntwo\r\n`, 'work/empty': '' } });
  assert.equal(await call('read', { path: 'dos.txt' }), 'one\ntwo\n');
  assert.equal(await call('read', { path: 'empty' }), '[The file is empty.]');
});

test('read takes an offset and a limit', async (t) => {
  const { call } = await startAgent(t, { files: { 'work/f': '1\n2\n3\n4\n' } });
  assert.equal(await call('read', { path: 'f', offset: 2, limit: 2 }), '2\n3\n\n[There is more: use offset=4.]');
  assert.equal(await call('read', { path: 'f', offset: 4, limit: null }), '4\n');
  assert.equal(await call('read', { path: 'f', offset: 5 }), 'Error: f: that is past its end; it has 4 lines');
});

test('following the notes on pages gives the whole of any file', async (t) => {
  const random = seededRandom(1);
  const pick = (list) => list[Math.floor(random() * list.length)];
  const line = () => Array.from({ length: pick([0, 1, 30, 170, 171, 256, 900]) }, () => pick(['a', 'ż', '😀'])).join('');
  const lines = Array.from({ length: 24 }, line);
  const files = { 'work/unix': `${lines.join('\n')}!`, 'work/dos': `${BOM}${lines.join('\r\n')}!` };
  const { call } = await startAgent(t, { files, limits: { tool_output_bytes: 1024 } });
  for (const path of ['unix', 'dos']) {
    let whole = '';
    for (let next = {}; next;) {
      const page = await call('read', { path, ...next });
      const note = page.match(/\n\[There is more: use offset=(\d+)(?: cursor=(\d+))?\.\]$/);
      whole += page.slice(0, note?.index);
      next = note && { offset: Number(note[1]), cursor: Number(note[2] ?? 0) };
    }
    assert.equal(whole, files['work/unix']);
  }
});

test('read says why it cannot show what is not text', async (t) => {
  const files = { 'work/a.bin': Buffer.from([1, 0, 2]), 'work/wide.txt': Buffer.from(`${BOM}hi`, 'utf16le'),
    'work/d/f': '' };
  const { engine, call } = await startAgent(t, { files });
  fs.writeFileSync(engine.path('work/latin'), 'café', 'latin1');
  execFileSync('mkfifo', [engine.path('work/pipe')]);
  assert.match(await call('read', { path: 'a.bin' }), /^Error: a.bin: it is a binary file/);
  assert.match(await call('read', { path: 'wide.txt' }), /UTF-16; save it as UTF-8/);
  assert.match(await call('read', { path: 'latin' }), /^caf\ufffd\n\[Some bytes are not UTF-8/);
  for (const path of ['pipe', 'd', 'missing', 'a.bin\0x', '']) {
    assert.match(await call('read', { path }), /^Error: /);
  }
  assert.match(await call('write', { path: 'pipe', content: 'x' }), /^Error: /);
});

for (const model of ['oa/one', 'an/one']) {
  test(`${model} is shown a picture, in that turn and the next three`, async (t) => {
    const { engine, provider, call } = await startAgent(t, { agent: { model }, files: { 'work/p': PICTURE } });
    assert.equal(await call('read', { path: 'p' }, { user: 'u' }), `[image/png, ${PICTURE.length} bytes]`);
    assert.ok(provider.requests.at(-1).raw.includes(PICTURE.toString('base64')));
    for (let n = 0; n < 4; n++) await engine.chat('thanks', { user: 'u' });
    assert.deepEqual(provider.requests.slice(-4).map(({ pictures }) => pictures.length), [1, 1, 1, 0]);
  });
}

test('a model that takes no pictures is told that there was one', async (t) => {
  const config = { models: { providers: { oa: { models: [{ id: 'one', name: 'one' }] } } } };
  const { provider, call } = await startAgent(t, { config, files: { 'work/p.png': PICTURE } });
  assert.match(await call('read', { path: 'p.png' }), /is not shown here/);
  assert.ok(!provider.requests.at(-1).raw.includes(PICTURE.toString('base64')));
});

test('edit keeps the byte order mark, line endings, foreign bytes and the mode', async (t) => {
  const bytes = (text) => Buffer.from(text, 'latin1');
  const files = { 'work/f': bytes('\xef\xbb\xbfone\r\ntwo\r\ncaf\xe9\nlast') };
  const { engine, round, saved } = await startAgent(t, { files });
  fs.chmodSync(engine.path('work/f'), 0o750);
  assert.deepEqual(await round([edit('f', ['last', 'end'], ['one\ntwo', '1\n1.5\n2'])]), ['Edited f.']);
  assert.deepEqual(saved('f', null), bytes('\xef\xbb\xbf1\r\n1.5\r\n2\r\ncaf\xe9\nend'));
  assert.equal(fs.statSync(engine.path('work/f')).mode & 0o777, 0o750);
});

test('edit changes nothing unless every replacement has one place', async (t) => {
  const { round, saved } = await startAgent(t, { files: { 'work/f': 'one two aaa' } });
  const results = await round([
    edit('f', ['one', '1'], ['three', '3']), edit('f', ['aa', 'b']), edit('f', ['one t', '1'], ['two', '2']),
    edit('f', ['', 'x']), edit('f'),
  ]);
  [/edits\[1\]: oldText was not found/, /more than once/, /edits\[0\] and edits\[1\] overlap/, /is empty/, /give 1 to/]
    .forEach((expected, n) => assert.match(results[n], expected));
  assert.equal(saved('f'), 'one two aaa');
});

test('edit takes the other spellings that models use', async (t) => {
  const { call, saved } = await startAgent(t, { files: { 'work/f': 'one two' } });
  await call('edit', { path: 'f', oldText: 'one', newText: '1' });
  await call('edit', { path: 'f', edits: JSON.stringify([{ oldText: 'two', newText: '2' }]) });
  assert.match(await call('edit', { path: 'f', oldText: '1' }), /"newText" is required/);
  assert.equal(saved('f'), '1 2');
});

test('edit refuses a huge file, which read can still page through', async (t) => {
  const { call, round } = await startAgent(t, { files: { 'work/big': `${'0123456789abcde\n'.repeat(1 << 20)}end\n` } });
  assert.match((await round([edit('big', ['end', 'fin'])]))[0], /larger than 16 MiB/);
  assert.equal(await call('read', { path: 'big', offset: (1 << 20) + 1 }), 'end\n');
});

test('ls pages in the order of names, and quotes them', async (t) => {
  const { call } = await startAgent(t, { files: { 'work/b\nc': '', 'work/.a': '', 'work/d/e': '' } });
  assert.equal(await call('ls', { limit: 2 }), '".a"\n"b\\nc"\n[There is more: use after="b\\nc".]');
  assert.equal(await call('ls', { after: 'b\nc' }), '"d"/\n');
});

test('no path leads a file tool out of the workspace, while links within it work', async (t) => {
  const { engine, round, call, saved } = await startAgent(t,
    { files: { 'other/f': 'private\n', 'work/own/f': 'mine\n' } });
  fs.symlinkSync('../other', engine.path('work/up'));
  fs.symlinkSync(engine.path('other/f'), engine.path('work/absolute'));
  fs.symlinkSync('own/f', engine.path('work/alias'));
  for (const path of ['../other/f', 'own/../../other/f', engine.path('other/f'), 'up/f', 'absolute']) {
    const results = await round([
      ['read', { path }], edit(path, ['private', 'x']), ['write', { path, content: 'x' }],
        ['ls', { path: `${path}/..` }],
      ['apply_patch', { input: `*** Begin Patch\n*** Update File: ${path}\n+x\n*** End Patch` }],
    ]);
    results.forEach((result) => assert.match(result, /^Error: /, path));
  }
  assert.equal(saved('../other/f'), 'private\n');
  await call(...edit('alias', ['mine', 'ours']));
  assert.equal(saved('own/f'), 'ours\n');
});

test('a guest has a folder of its own, and may only read knowledge/', async (t) => {
  const { call, saved } = await startAgent(t,
    { files: { 'work/knowledge/faq.md': 'Tea.', 'work/MEMORY.md': 'private' } });
  await call('write', { path: 'note', content: 'from Ann' }, { guest: 'ann' });
  assert.equal(await call('read', { path: 'note' }, { guest: 'ann' }), 'from Ann');
  assert.match(await call('read', { path: 'note' }, { guest: 'bob' }), /^Error: /);
  assert.match(await call('read', { path: 'MEMORY.md' }, { guest: 'ann' }), /^Error: /);
  assert.equal(await call('read', { path: 'knowledge/faq.md' }, { guest: 'ann' }), 'Tea.');
  assert.match(await call('write', { path: 'knowledge/faq.md', content: 'x' }, { guest: 'ann' }), /^Error: /);
  assert.equal(saved('knowledge/faq.md'), 'Tea.');
});
