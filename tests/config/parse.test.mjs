import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { test } from 'node:test';
import { occ, seededRandom } from '../support/programs.mjs';
import { diagnostics, diagnosticsIn, errors, folderWith, NAME, placed, reportOn } from './support.mjs';

const parse = (input) => occ(['parse', '-'], { input });
const valueOf = (input) => JSON.parse(parse(input).stdout);

test('every form of number is read, and what JSON lacks becomes null', () => {
  assert.deepEqual(valueOf('[0xC8, -0Xa, +1, .5, 5., 1e3, 0.1, Infinity, -Infinity, NaN]'),
    [200, -10, 1, 0.5, 5, 1000, 0.1, null, null, null]);
});

test('a long integer keeps its digits', () => {
  assert.equal(parse('410000000000000077123').stdout, '410000000000000077123\n');
});

test('escapes, continued lines and both quotes are read', () => {
  assert.deepEqual(valueOf(String.raw`['\x41\u0142\ud83d\ude00\0\v\q"', "a\
b", '\ud800']`), ['Ał😀\0\vq"', 'ab', '\ufffd']);
});

test('a key without quotes may be a keyword, or hold any letter', () => {
  assert.deepEqual(valueOf(String.raw`{null: 1, NaN: 2, żółć: 3, a\u0062: 4, $_: 5,}`),
    { null: 1, NaN: 2, żółć: 3, ab: 4, $_: 5 });
});

test('a byte order mark, CRLF, wide spaces and comments are passed over', () => {
  assert.deepEqual(valueOf('\ufeff/* a **/{\r\n\ta\u00a0:\u20031// b\u2028,b:2/**/}// c'), { a: 1, b: 2 });
});

test('of duplicate keys the last value counts, in the place of the first', () => {
  const many = Array.from({ length: 40 }, (_, i) => `k${i}: {a: 1}`).join();
  const entries = Object.entries(valueOf(`{${many}, k3: {b: 2}}`));
  assert.deepEqual([entries.length, entries[3]], [40, ['k3', { b: 2 }]]);
});

for (const text of ['', '01', '0x', '1e2.3', '[,]', '[1 2]', '{a}', '{a:}', '{1: 2}', '{a-b: 1}', '"a\nb"', '"\\1"',
  '"\\u12"', '{} {}', '[}', '1 /*', '{a\\x41: 1}']) {
  test(`${JSON.stringify(text)} is refused`, () => {
    const { status, stdout, stderr } = parse(text);
    assert.deepEqual([status, stdout], [1, '']);
    assert.match(stderr, /^<stdin>:\d+:\d+: error: .* \[syntax\]/);
  });
}

test('UTF-16 is named as the cause, with or without its mark', () => {
  for (const text of ['\ufeff{}', '{}']) {
    assert.match(reportOn(Buffer.from(text, 'utf16le')), /UTF-16; save it as UTF-8/);
  }
});

test('a string in another encoding is an error, and a warning for OpenClaw, which reads it', () => {
  const config = '{agents: {entries: {a: {name: "caf\xe9"}}}}';
  const verdict = (comment) => diagnostics(Buffer.from(`${comment}\n${config}`, 'latin1'))
    .map((found) => `${found.severity} ${found.rule}`);
  assert.deepEqual(verdict(''), ['error encoding']);
  assert.deepEqual(verdict('// occ: target openclaw'), ['warning encoding']);
});

test('128 levels are read, and 129 refused', () => {
  assert.equal(parse('['.repeat(128) + ']'.repeat(128)).status, 0);
  assert.match(parse('['.repeat(1e6)).stderr, /more than 128 levels.*\n.*\n.*\n1 error\n$/);
});

test('a file over 64 MiB is refused', () => {
  const dir = folderWith('{}');
  fs.truncateSync(path.join(dir, NAME), 64 * 2 ** 20 + 1);
  assert.deepEqual(placed(diagnosticsIn(dir)), ['too-large']);
});

test('a column counts characters, and a byte order mark is none', () => {
  const [{ line, column }] = errors(`\ufeff{ui: {/*${'ż'.repeat(2000)}*/x: 1}}`);
  assert.deepEqual([line, column], [1, 2011]);
});

test('a file that cannot be read is exit status 2', () => {
  assert.equal(occ(['parse', 'missing.json']).status, 2);
});

test('a secret that runs on from an earlier line stays hidden', () => {
  assert.doesNotMatch(reportOn('{env: {vars: {A: "a\\\nb\\\r\n, [hunter2]: "}}, x: 1}'), /\[\*|hunter2/);
  assert.match(reportOn('{/* a\n, [hunter2] */ x: 1}'), /\| \*\*\*\*\/ x/);
});

test('a damaged config gets a verdict, and shows no secret', () => {
  const random = seededRandom(7);
  const pick = (count) => Math.floor(random() * count);
  const intact = `{gateway: {port: 1, auth: {token: "hunter2"}}, // hunter2
    agents: {list: [{id: 'a', name: "b", github: {token: 'hunter2'}}]}, env: {A: "hunter2"}, bindings: []}`;
  const slips = ['', '"', "'", '{', '}', '[', ']', ',', ':', '\n', '/*', '\\', 'x', ' '];
  for (let round = 0; round < 200; round++) {
    const at = pick(intact.length);
    const text = intact.slice(0, at) + slips[pick(slips.length)] + intact.slice(at + pick(2));
    assert.doesNotMatch(reportOn(text), /hunter2/, text);
  }
});

test('a place far into a file has its line and column, whatever ends the lines', () => {
  const lines = `{\r\n${'// żółć\r'.repeat(300)}\n/* ${'ż'.repeat(2000)} */ x: 1}`;
  assert.deepEqual(diagnostics(lines).map(({ line, column }) => [line, column]), [[302, 2008]]);
});
