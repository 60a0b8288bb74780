// A change to files that cannot be made leaves them as they were, and says why.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import { test } from 'node:test';
import { PICTURE, startAgent } from './support.mjs';

const patch = (...lines) => ['apply_patch', { input: ['*** Begin Patch', ...lines, '*** End Patch'].join('\n') }];
const change = ['*** Update File: kept', '@@', '-old', '+new'];

test('each is refused whole', async (t) => {
  const files = { 'work/kept': 'old\n', 'work/folder/inner': '', 'work/picture': PICTURE };
  const { engine, call, saved } = await startAgent(t, { files });
  fs.symlinkSync('loop', engine.path('work/loop'));
  const listing = () => fs.readdirSync(engine.path('work')).sort();
  const before = listing();
  for (const [[name, given], cause] of [
    [['write', { path: 'loop', content: 'x' }], /symbolic links/],
    [['write', { path: 'new/', content: 'x' }], /it is a folder/],
    [['write', { path: 'kept/inner', content: 'x' }], /Not a directory/],
    [['ls', { path: 'kept' }], /Not a directory/],
    [patch(...change, '*** Add File: new', 'no plus'), /starts with "\+"/],
    [patch(...change, '*** Delete File: picture', '+more'), /expected "\*\*\* Add File:"/],
    [patch(...change, '*** Delete File: folder'), /folder/],
    [patch(...change, '*** Update File: picture', '@@', '+text'), /picture/],
    [patch(...change, '*** Add File: loop', '+text'), /symbolic links/],
    [patch('*** Update File: kept', '*** Move to: ../outside', '@@', '-old', '+new'), /outside/],
  ]) {
    const result = await call(name, given);
    assert.match(result, /^Error: /);
    assert.match(result, cause);
    assert.deepEqual([saved('kept'), listing()], ['old\n', before], result);
  }
});

test('a write that is cut short leaves the old file, and no other', async (t) => {
  const wrap = ['prlimit', '--fsize=3000000'];
  const { engine, call, saved } = await startAgent(t, { wrap, files: { 'work/kept': `old${'\n'.repeat(4e6)}` } });
  const before = fs.readdirSync(engine.path('work'));
  assert.match(await call('edit', { path: 'kept', edits: [{ oldText: 'old', newText: 'new' }] }), /File too large/);
  assert.deepEqual([saved('kept').length, saved('kept').trim(), fs.readdirSync(engine.path('work'))],
    [4e6 + 3, 'old', before]);
});
