// Each golden/NAME.json5 must print exactly NAME.err, and its twin NAME.clean.json5 no error. To write
// the .err files afresh: make -C build update-goldens, and read the diff.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { test } from 'node:test';
import { occ, readSource, sourceDir } from '../support/programs.mjs';

const cwd = path.join(sourceDir, 'tests/config/golden');
const names = fs.readdirSync(cwd).filter((file) => file.endsWith('.clean.json5')).map((file) => file.split('.')[0]);
const rules = readSource('compiler/config/rules.def');

/** The report without its count, and without the findings of later stages. */
function reportOn(file) {
  const { stdout, stderr } = occ(['check', file], { cwd });
  const findings = (stdout + stderr).replace(/.*\n$/, '').split(/^(?=\S.* \[[a-z-]+\]$)/m);
  return findings.filter((finding) => rules.includes(`"${finding.match(/\[([a-z-]+)\]$/m)?.[1]}"`)).join('');
}

for (const name of names) {
  test(`${name} is reported as recorded`, () => {
    const golden = path.join(cwd, `${name}.err`);
    if (process.env.UPDATE_GOLDENS) fs.writeFileSync(golden, reportOn(`${name}.json5`));
    assert.equal(reportOn(`${name}.json5`), fs.readFileSync(golden, 'utf8'));
  });

  test(`${name} has a clean twin`, () => {
    assert.equal(occ(['check', `${name}.clean.json5`], { cwd }).status, 0);
    assert.equal(reportOn(`${name}.clean.json5`), '');
  });
}
