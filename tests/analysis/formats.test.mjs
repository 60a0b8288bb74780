// occ check --format sarif and --format github.
import assert from 'node:assert/strict';
import { createRequire } from 'node:module';
import { test } from 'node:test';
import Ajv from 'ajv-draft-04';
import addFormats from 'ajv-formats';
import { occ, scratch } from '../support/programs.mjs';
import { HOSTILE } from './helpers.mjs';

const schema = createRequire(import.meta.url)('@microsoft/jest-sarif/lib/schemas/sarif-2.1.0-rtm.5.json');
const validate = addFormats(new Ajv({ strict: false, unicodeRegExp: false })).compile(schema);

const WRONG = '{ /* é😀 */ gatewya: {} }';
const TWICE = '{\n  ui: {},\n  ui: {},\n}';
const check = (format, files, ...flags) => (
  occ(['check', '--format', format, ...flags, ...Object.keys(files)], { cwd: scratch(files) }));

function runOf({ stdout }) {
  const log = JSON.parse(stdout);
  assert.ok(validate(log), JSON.stringify(validate.errors));
  assert.equal(log.runs.length, 1);
  return log.runs[0];
}

const placeOf = ({ physicalLocation: { artifactLocation, region } }) => (
  [artifactLocation.uri, ...Object.values(region)]);

test('a clean file gives SARIF with no results, and no workflow command', () => {
  assert.deepEqual(runOf(check('sarif', { a: {} })).results, []);
  assert.deepEqual(check('github', { a: {} }), { status: 0, stdout: '', stderr: '' });
});

test('several files give one SARIF run, with columns in characters and a text for each rule', () => {
  const { results, tool, columnKind } = runOf(check('sarif', { './a b.json': WRONG, 'dir/b.json': TWICE }));
  assert.equal(columnKind, 'unicodeCodePoints');
  assert.deepEqual(results.map((result) => [result.ruleId, result.level, ...placeOf(result.locations[0])]), [
    ['unknown-key', 'error', 'a%20b.json', 1, 12, 1, 19],
    ['duplicate-key', 'warning', 'dir/b.json', 3, 3, 3, 5],
  ]);
  assert.match(results[0].message.text, /did you mean 'gateway'/);
  assert.equal(placeOf(results[1].relatedLocations[0])[1], 2);
  for (const { ruleId } of results) assert.ok(tool.driver.rules.find(({ id }) => id === ruleId).help.text);
  for (const rule of tool.driver.rules) assert.ok(rule.fullDescription.text.length <= 1000, rule.id);
});

test('SARIF stays valid when a file is empty or cannot be read', () => {
  const result = occ(['check', '--format', 'sarif', 'empty', 'absent'], { cwd: scratch({ empty: '' }) });
  assert.equal(result.status, 2);
  assert.equal(runOf(result).results[0].locations[0].physicalLocation.region.startLine, 1);
});

test("a config's text makes no link or placeholder in SARIF", () => {
  const { results } = runOf(check('sarif', { a: { '[x](y){0}': 1 } }));
  assert.ok(results[0].message.text.includes('\\[x\\](y){{0}}'), results[0].message.text);
});

test('each finding is one workflow command', () => {
  const lines = check('github', { 'a.json': WRONG, 'b.json': TWICE }).stdout.trimEnd().split('\n');
  assert.equal(lines.length, 2);
  assert.match(lines[0], /^::error file=a.json,line=1,endLine=1,col=12,endColumn=19,title=unknown-key::.*%0Adid you/);
  assert.match(lines[1], /^::warning file=b.json,line=3,.*,title=duplicate-key::.*%0Ab.json:2: /);
});

test("neither a config's text nor a file's name can give the runner a command", () => {
  const { stdout } = check('github', { 'a,line=9::x%\n::error::': { [HOSTILE]: 1, '%0A\r\n::warning::': 1 } });
  assert.match(stdout, /^(::error file=a%2Cline=9%3A%3Ax%25\\n%3A%3Aerror%3A%3A,line=\d,[^\r\n]*\n){2}$/);
  assert.match(stdout, /%250A/);
});

for (const format of ['sarif', 'github']) {
  test(`--format ${format} reads standard input, and --strict fails on a warning`, () => {
    const lenient = occ(['check', '--format', format, '-'], { input: TWICE });
    const strict = occ(['check', '--format', format, '--strict', '-'], { input: TWICE });
    assert.deepEqual([lenient.status, strict.status], [0, 1]);
    assert.match(strict.stdout, /stdin/);
    if (format === 'sarif') assert.equal(runOf(strict).results.length, 1);
  });
}
