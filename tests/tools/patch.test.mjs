import assert from 'node:assert/strict';
import fs from 'node:fs';
import test from 'node:test';
import { seededRandom, writeFiles } from '../support/programs.mjs';
import { startAgent } from './support.mjs';

const wrap = (...lines) => ['*** Begin Patch', ...lines, '*** End Patch'].join('\n');

async function startPatcher(t, files = {}, options = {}) {
  const agent = await startAgent(t, options);
  const work = agent.engine.path('work');
  writeFiles(work, files);
  return {
    ...agent,
    work,
    patch: (...lines) => agent.call('apply_patch', { input: wrap(...lines) }),
    contents: () => Object.fromEntries(fs.readdirSync(work).map((name) => [name, agent.saved(name)])),
  };
}

test('one patch adds, updates, moves and deletes', async (t) => {
  const { patch, saved, work } = await startPatcher(t, { a: '1\n2\n', 'run.sh': 'old\n', gone: '\0' });
  fs.chmodSync(`${work}/run.sh`, 0o755);
  assert.equal(await patch(
    '*** Add File: new/n', '+x', '+', '*** Update File: a', '@@', ' 1', '-2', '+two', '',
    '*** Update File: run.sh', '*** Move to: bin/run.sh', '@@', '-old', '+new', '*** Delete File: gone',
  ), 'Added new/n\nUpdated a\nUpdated bin/run.sh\nDeleted gone\n');
  assert.deepEqual(['new/n', 'a', 'bin/run.sh'].map((name) => saved(name)), ['x\n\n', '1\ntwo\n', 'new\n']);
  assert.deepEqual(fs.readdirSync(work).sort(), ['a', 'bin', 'new']);
  assert.equal(fs.statSync(`${work}/bin/run.sh`).mode & 0o777, 0o755);
});

test('hunks find their place', async (t) => {
  const { patch, saved, work } = await startPatcher(t);
  const cases = {
    'after an anchor': ['f()\n x\ng()\n x\n', ['@@ g()', '- x', '+ y'], 'f()\n x\ng()\n y\n'],
    'with the anchor repeated': ['f()\n x\n', ['@@ f()', ' f()', '- x'], 'f()\n'],
    'inserted after an anchor': ['a\nb\n', ['@@ a', '+1'], 'a\n1\nb\n'],
    'appended': ['a\n', ['@@', '+b'], 'a\nb\n'],
    'in an empty file': ['', ['+a'], 'a\n'],
    'at the end': ['x\ny\nx\n', ['-x', '+z', '*** End of File'], 'x\ny\nz\n'],
    'with no final line feed': ['a\nb', [' b', '+c'], 'a\nb\nc'],
    'in a Windows file': ['\ufeffa\r\nb\r\n', ['-a', '+1', '+2', ' b'], '\ufeff1\r\n2\r\nb\r\n'],
    'across a blank line': ['a\n\nb\n', [' a', '', '-b'], 'a\n\n'],
    'keeping the white space of context': ['\ta  \nb\n', [' a', '-b'], '\ta  \n'],
    'with plain quotes for curly ones': ['“a” – b\n', ['-"a" - b', '+c'], 'c\n'],
    'exactly, where it can': ['  a\na\n', ['-a'], '  a\n'],
    'on whole lines only': ['ab\nb\n', ['-b'], 'ab\n'],
  };
  for (const [name, [before, lines, after]] of Object.entries(cases)) {
    writeFiles(work, { f: before });
    assert.equal(await patch('*** Update File: f', ...lines), 'Updated f\n', name);
    assert.equal(saved('f'), after, name);
  }
});

test('a patch may have Windows line endings, or come as a here-document', async (t) => {
  const { call, contents } = await startPatcher(t);
  await call('apply_patch', { input: `${wrap('*** Add File: a', '+1')}\n`.replaceAll('\n', '\r\n') });
  await call('apply_patch', { input: `<<'EOF'\n${wrap('*** Add File: b', '+2')}\nEOF\n` });
  assert.deepEqual(contents(), { a: '1\n', b: '2\n' });
});

test('each part of a patch sees what the parts before it did', async (t) => {
  const { patch, contents } = await startPatcher(t, { a: '1\n', b: 'old\n' });
  await patch('*** Update File: a', '+2', '*** Update File: ./a', '+3', '*** Delete File: b', '*** Add File: b', '+new',
    '*** Update File: a', '*** Move to: c', '*** Update File: c', '+4', '*** Add File: a', '+again');
  assert.deepEqual(contents(), { a: 'again\n', b: 'new\n', c: '1\n2\n3\n4\n' });
});

test('a patch with a fault anywhere changes nothing, and names the fault', async (t) => {
  const files = { a: '1\n', b: 'x\nx\n', c: '' };
  const { call, patch, contents } = await startPatcher(t, files);
  const faults = [
    [['*** Update File: b', '-y'], /b: hunk 1: the lines that start with "y" were not found/],
    [['*** Update File: b', '-x'], /occur more than once/],
    [['*** Update File: b', '@@ nowhere', '+x'], /"nowhere" were not found/],
    [['*** Update File: b'], /has no hunk/],
    [['*** Update File: b', 'x'], /line 8: a line of a hunk starts with/],
    [['*** Update File: b', '*** Move to: a'], /a already exists/],
    [['*** Update File: c', '+x'], /c does not exist/],
    [['*** Add File: b', '+x'], /b already exists/],
    [['*** Add File: ./n', '+x'], /n already exists/],
    [['*** Add File: n/below', '+x'], /nothing was changed/],
    [['*** Add File: ../out', '+x'], /nothing was changed/],
    [['*** Delete File: missing'], /missing does not exist/],
    [['*** Update File: b', ...Array(300).fill('@@')], /more than 256/],
  ];
  for (const [lines, expected] of faults) {
    assert.match(await patch('*** Update File: a', '+2', '*** Add File: n', '+n', '*** Delete File: c', ...lines),
      expected);
    assert.deepEqual(contents(), files);
  }
  assert.match(await call('apply_patch', { input: '--- a/a\n+++ b/a' }), /first line must be/);
  assert.match(await call('apply_patch', { input: '*** Begin Patch\n*** Delete File: a' }), /last line must be/);
});

test('random changes give the text that they were made from', async (t) => {
  const { patch, saved, work } = await startPatcher(t);
  const random = seededRandom(7);
  for (let n = 0; n < 40; n++) {
    const ending = n % 2 ? '\r\n' : '\n';
    const lines = Array.from({ length: 40 }, (_, i) => `${' -+  '[Math.floor(random() * 5)]}line ${i}`);
    const without = (sign) => lines.filter((line) => line[0] !== sign).map((line) => line.slice(1) + ending).join('');
    const isNear = (i) => lines.slice(Math.max(0, i - 1), i + 2).some((line) => line[0] !== ' ');
    writeFiles(work, { f: without('+') });
    await patch('*** Update File: f', ...lines.map((line, i) => (isNear(i) ? line : '@@')));
    assert.equal(saved('f'), without('-'));
  }
});
