// Comments that silence one rule at one place.
import assert from 'node:assert/strict';
import test from 'node:test';
import { ARTIFACT, CONFIG, occOn } from '../compiler/helpers.mjs';
import { occ, scratch } from '../support/programs.mjs';
import { diagnose } from './support.mjs';

const IGNORE = '// occ: ignore unknown-tool';
const said = (text, flags) => diagnose(text, flags).map((found) => `${found.rule} ${found.line}`);

for (const [behaviour, lines, expected] of [
  ['at the end of a line', ['tools: { deny: [', `"zzz", ${IGNORE}`, '"yyy"] },'], ['unknown-tool 4']],
  ['above a line', ['tools: { deny: [', IGNORE, '"zzz",', '"yyy"] },'], ['unknown-tool 5']],
  ['above a value that holds the findings', [IGNORE, 'tools: {', 'deny: ["zzz",', '"yyy"] },'], []],
  ['with a reason, and other comments below', [`${IGNORE}: a plugin's`, '// why', '', 'tools: { deny: ["zzz"] },'], []],
  ['in a block comment', ['/* occ: ignore unknown-tool */ tools: { deny: ["zzz"] },'], []],
  ['for its own rule only', [IGNORE, 'tools: { deny: ["zzz", "read"], allow: ["read"] },'], ['cancelled-tool 3']],
  ['for a rule of loading', ['tools: {},', '// occ: ignore duplicate-key', 'tools: {},'], []],
  ['nowhere else', [IGNORE, 'session: {},', 'tools: { deny: ["zzz"] },'], ['unused-ignore 2', 'unknown-tool 4']],
  ['no error', ['// occ: ignore unknown-key', 'tols: {},'], ['unused-ignore 2', 'unknown-key 3']],
]) {
  for (const lineEnd of ['\n', '\r\n']) {
    test(`a comment silences ${behaviour} (${JSON.stringify(lineEnd)})`, () => {
      assert.deepEqual(said(['{', ...lines, '}'].join(lineEnd)), expected);
    });
  }
}

test('a comment above the root does not silence the whole file', () => {
  assert.deepEqual(said(`${IGNORE}\n{\ntools: { deny: ["zzz"] }\n}`), ['unused-ignore 1', 'unknown-tool 3']);
});

test('a rule that does not exist is reported, with the likely one', () => {
  const [found] = diagnose('{\n// occ: ignore unknown-tol\n}');
  assert.match(found.message, /no rule 'unknown-tol'/);
  assert.match(found.hint, /'unknown-tool'/);
});

test('a comment for the other target is not called unused', () => {
  const config = '{ commands: { ownerAllowFrom: [410000000000000077] } // occ: ignore imprecise-id\n}';
  assert.deepEqual([said(config), said(config, ['--target', 'openclaw'])], [[], []]);
});

test('a comment works in an included file', () => {
  const included = `{ deny: ["zzz"] } ${IGNORE}`;
  const cwd = scratch({ [CONFIG]: { tools: { $include: 'tools.json5' } }, 'tools.json5': included });
  assert.equal(occ(['check', '--strict', CONFIG], { cwd }).status, 0);
});

test('a silenced warning does not stop a strict compile', () => {
  const compile = (comment) => occOn(`{ tools: { deny: ["zzz"] } } ${comment}`, [CONFIG, '-o', ARTIFACT, '--strict']);
  assert.deepEqual([compile('').status, compile(IGNORE).status], [1, 0]);
});
