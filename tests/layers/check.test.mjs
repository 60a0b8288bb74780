// The checker of includes, on small made-up trees.
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { test } from 'node:test';
import { scratch, sourceDir } from '../support/programs.mjs';

const TABLE = `
.:
    app tool # peers
    lib
app:
    main.c
    plugins
    .
app/plugins:
    *
    .
`;

const SOUND = {
  'app/main.c': ['app/plugins/a/a.h', 'app/app.h', 'lib/x/x.h'],
  'app/app.h': ['lib/lib.h'],
  'app/plugins/plugin.h': ['app/app.h'],
  'app/plugins/a/a.h': ['app/plugins/plugin.h'],
  'app/plugins/b/b.h': ['app/plugins/plugin.h'],
  'tool/tool.c': ['lib/y/y.h', 'lib/made.gen.h'],
  'lib/lib.h': ['lib/x/x.h'],
  'lib/x/x.h': ['lib/y/y.h'],
  'lib/y/y.h': [],
};

/** The offences in the sound tree with these files added. A file's includes start on its second line. */
function offences(added, rules = '') {
  const sources = Object.entries({ ...SOUND, ...added }).map(([file, targets]) => (
    [file, `#include <stdio.h>\n${targets.map((target) => `#include "${target}"\n`).join('')}`]));
  const cwd = scratch({ table: TABLE + rules, ...Object.fromEntries(sources) });
  const args = [`${sourceDir}/tests/layers/check.mjs`, 'table', ...sources.map(([file]) => file)];
  const { status, stderr } = spawnSync(process.execPath, args, { cwd, encoding: 'utf8' });
  assert.equal(status, stderr ? 1 : 0);
  return stderr.split('\n').slice(0, -1);
}

test('includes that point down pass', () => {
  assert.deepEqual(offences({}), []);
});

test('an include that points up is refused, in each kind of source', () => {
  const files = ['c', 'h', 'def', 'l', 'y'].map((kind) => `lib/up.${kind}`);
  const added = Object.fromEntries([...files, 'lib/up.md'].map((file) => [file, ['lib/lib.h', 'app/app.h']]));
  assert.deepEqual(offences(added), files.map((file) => `${file}:3: lib/ includes app/, which is above it`));
});

test("a folder's own files have a layer, and a listed file has its own", () => {
  assert.deepEqual(offences({ 'app/app.c': ['app/plugins/plugin.h', 'app/main.c'] }), [
    'app/app.c:2: app/*.* includes app/plugins/, which is above it',
    'app/app.c:3: app/*.* includes app/main.c, which is above it',
  ]);
});

test('peers do not include each other', () => {
  assert.deepEqual(offences({ 'tool/peer.c': ['app/app.h'], 'app/plugins/a/a.c': ['app/plugins/b/b.h'] }), [
    'tool/peer.c:2: tool/ includes its peer app/',
    'app/plugins/a/a.c:2: app/plugins/a/ includes its peer app/plugins/b/',
  ]);
});

test('a circle is found where no layers are listed, at any depth', () => {
  assert.deepEqual(offences({ 'lib/y/y.c': ['lib/lib.h'], 'lib/z/z.c': ['lib/lib.h'] }), [
    'lib/lib.h:2: closes the circle lib/*.* -> lib/x/ -> lib/y/ -> lib/*.*',
    'lib/x/x.h:2: closes the circle lib/x/ -> lib/y/ -> lib/*.* -> lib/x/',
    'lib/y/y.c:2: closes the circle lib/y/ -> lib/*.* -> lib/x/ -> lib/y/',
  ]);
  assert.deepEqual(offences({ 'lib/x/p/p.h': ['lib/x/q/q.h'], 'lib/x/q/q.h': ['lib/x/p/p.h'] }), [
    'lib/x/p/p.h:2: closes the circle lib/x/p/ -> lib/x/q/ -> lib/x/p/',
    'lib/x/q/q.h:2: closes the circle lib/x/q/ -> lib/x/p/ -> lib/x/q/',
  ]);
});

test('a folder or a file that the table does not place is refused', () => {
  assert.deepEqual(offences({ 'app/new/a.c': [], 'app/new/b.c': [], 'stray.c': [] }),
    ['table: app/new/ has no layer', 'table: *.* has no layer']);
});

test('a path cannot be spelt so as to evade the layers', () => {
  assert.deepEqual(offences({ 'lib/a.c': ['lib/../app/app.h', 'x/x.h'] }), [
    'lib/a.c:2: lib/../app/app.h is not spelt from the root of the tree',
    'lib/a.c:3: x/x.h is not spelt from the root of the tree',
  ]);
});

test('"forbid" refuses an include that points down', () => {
  assert.deepEqual(offences({}, 'forbid tool lib/x lib/y'), ['tool/tool.c:2: tool must not include lib/y']);
});

test('a mistake in the table is refused', () => {
  assert.deepEqual(offences({}, 'tool:\n    . gone\n    .\nforbid tool lbi\nallow lib app'), [
    'table:13: there is no source at tool/gone',
    'table:14: . is listed twice',
    'table:15: there is no source at lbi',
    'table:16: this is no folder, layer or rule',
  ]);
});
