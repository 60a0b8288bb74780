// Every id has a page, and the examples on a page are the rule's fixtures.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import test from 'node:test';
import { occ, readSource, sourceDir } from '../support/programs.mjs';
import { diagnose } from './support.mjs';

const captures = (text, pattern) => [...text.matchAll(pattern)].map((match) => match[1]);

function sourcesIn(folder) {
  return fs.readdirSync(path.join(sourceDir, folder), { withFileTypes: true }).flatMap((entry) => {
    const name = path.join(folder, entry.name);
    return entry.isDirectory() ? sourcesIn(name) : name.endsWith('.c') ? [readSource(name)] : [];
  });
}

/** Their fixtures are generated, in rules.test.mjs. */
const TOO_LARGE_TO_SHOW = ['incomplete-search'];

const listed = captures(occ(['explain']).stdout, /^(\S+) /gm);
const lintRules = captures(readSource('compiler/lint/rules.def'), /^LINT_RULE\(\w+, "(.+?)"/gm);
const emitted = new Set([
  ...lintRules,
  ...captures(readSource('compiler/config/rules.def'), /^CONFIG_RULE\(\w+, "(.+?)"/gm),
  ...captures(
    sourcesIn('compiler').join('\n'),
    /(?:(?:lower_error|lower_warning|lower_note|report)\(\s*lowering|SEVERITY_(?:ERROR|WARNING|NOTE)),\s*"([a-z-]+)"/g,
  ),
  'unused-ignore',
]);

test('the rules that occ lists are those that it can report, once each', () => {
  assert.deepEqual([...listed].sort(), [...emitted].sort());
});

test('a misspelt rule gets a suggestion', () => {
  const { status, stderr } = occ(['explain', 'shadowed-bindng']);
  assert.equal(status, 2);
  assert.match(stderr, /did you mean 'shadowed-binding'/);
});

for (const rule of listed) {
  test(`the page of ${rule} is true`, () => {
    const page = occ(['explain', rule]).stdout;
    assert.match(page, new RegExp(`^${rule}: .+\\.\\n\\n.+`));
    const [reported, clean] = captures(page, /^(?:Reported|Clean):\n\n```json5\n(.*?)```/gms);
    assert.ok(reported || !lintRules.includes(rule) || TOO_LARGE_TO_SHOW.includes(rule),
      'a lint rule needs its two examples');
    if (!reported) return;
    assert.ok(diagnose(reported).some((found) => found.rule === rule));
    assert.deepEqual(diagnose(clean).filter((found) => found.rule === rule || found.severity === 'error'), []);
  });
}

for (const example of fs.readdirSync(path.join(sourceDir, 'examples'))) {
  const config = path.join(sourceDir, 'examples', example, 'openclaw.json');
  if (!fs.existsSync(config)) continue;
  test(`the example ${example} is clean under --strict`, () => {
    const { status, stdout } = occ(['check', '--strict', config]);
    assert.equal(status, 0, stdout);
  });
}
