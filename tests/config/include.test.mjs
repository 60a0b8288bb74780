import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { test } from 'node:test';
import { scratch } from '../support/programs.mjs';
import { diagnosticsIn, errors, folderWith, manifests, placed, reportOn } from './support.mjs';

const messageFor = (config, files) => errors(config, { files }).map((d) => d.message).join();

test('files merge in order under the sibling keys, and arrays are joined', () => {
  const files = {
    'one.json5': '{a: {tools: ["read"], system_prompt: "first", default: true}}',
    'parts/two.json5': '{a: {tools: ["write"], system_prompt: {$include: "text.json5"}}}',
    'parts/text.json5': '"second"',
  };
  const { a } = manifests('{agents: {$include: ["one.json5", "parts/two.json5"], a: {tools: ["edit"]}}}', { files });
  assert.equal(a.prompt.text, 'second');
  assert.deepEqual(['read', 'write', 'edit'].filter((tool) => !a.tools.includes(tool)), []);
});

test('an error in an included file has its own place, the whole path, and the trail', () => {
  const config = '{gateway: {$include: "./g.json5"}}';
  const files = { 'g.json5': '{\n  prot: 1}' };
  const [{ file, line, path: at }] = errors(config, { files });
  assert.deepEqual([file, line, at], ['g.json5', 2, ['gateway', 'prot']]);
  assert.match(reportOn(config, { files }), /In file included from openclaw.json:1:22:\ng.json5:2:3: error/);
});

test('an unknown key whose value is included is marked where the key is', () => {
  const [{ file, column }] = errors('{gatway: {$include: "g"}}', { files: { g: '{}' } });
  assert.deepEqual([file, column], ['openclaw.json', 2]);
});

test('a cycle is an error', () => {
  assert.match(messageFor({ $include: 'a' }, { a: { $include: 'openclaw.json' } }), /includes itself/);
});

test('ten levels are followed, and eleven refused', () => {
  const chain = (levels) => Object.fromEntries(
    Array.from({ length: levels }, (_, i) => [`f${i}`, i + 1 < levels ? { $include: `f${i + 1}` } : {}]));
  assert.equal(messageFor({ $include: 'f0' }, chain(10)), '');
  assert.match(messageFor({ $include: 'f0' }, chain(11)), /more than 10 deep/);
});

test('includes that multiply are refused', () => {
  const files = Object.fromEntries(
    Array.from({ length: 9 }, (_, i) => [`f${i}`, { $include: Array(50).fill(`f${i + 1}`) }]));
  assert.deepEqual(errors({ $include: 'f0' }, { files: { ...files, f9: {} } }).map((d) => d.rule), ['too-large']);
});

test('a file that is missing, too large or no object beside siblings is an error', () => {
  assert.match(messageFor({ $include: 'none' }), /cannot read none/);
  assert.match(messageFor({ $include: 'big' }, { big: `{}${' '.repeat(2 ** 21)}` }), /over 2 MiB/);
  assert.match(messageFor({ ui: { $include: 'list', prefs: {} } }, { list: [] }), /must give an object/);
  assert.match(messageFor({ $include: 5 }), /expected a path/);
});

test('a link out of the folder is followed only under OPENCLAW_INCLUDE_ROOTS', () => {
  const outside = scratch({ part: {} });
  const dir = folderWith({ $include: 'link' });
  fs.symlinkSync(path.join(outside, 'part'), path.join(dir, 'link'));
  const found = (env) => placed(diagnosticsIn(dir, { env }).filter((d) => d.severity === 'error'));
  assert.deepEqual(found({}), ['include $include']);
  assert.deepEqual(found({ OPENCLAW_INCLUDE_ROOTS: `/none:${outside}` }), []);
});

test('a file with hard links is refused', () => {
  const dir = folderWith({ $include: 'part' }, { part: {} });
  fs.linkSync(path.join(dir, 'part'), path.join(dir, 'twin'));
  assert.match(diagnosticsIn(dir)[0].message, /hard links/);
});
