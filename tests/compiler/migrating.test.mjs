// The guide for moving from OpenClaw says what the programs do.
import assert from 'node:assert/strict';
import { execFileSync, spawnSync } from 'node:child_process';
import fs from 'node:fs';
import { test } from 'node:test';
import { buildDir, cleanEnv, scratch, sourceDir } from '../support/programs.mjs';

const path = `${sourceDir}/doc/migrating.md`;
const guide = fs.readFileSync(path, 'utf8');

test('its tables are those of the prelude', () => {
  const fresh = execFileSync(`${buildDir}/stdlib/prelude/tabulate`, [path], { encoding: 'utf8' });
  assert.equal(guide, fresh, 'run: make -C build migrating-tables');
});

test('its commands print what it shows', () => {
  const cwd = scratch({ 'openclaw.json': guide.match(/```json5\n(.*?)```/s)[1] });
  const env = cleanEnv(cwd, { PATH: `${buildDir}:${process.env.PATH}` });
  const examples = [...guide.matchAll(/^\$ (.*)\n((?:[^$`].*\n)*)/gm)];
  assert.ok(examples.length > 0);
  for (const [, command, shown] of examples) {
    const { status, stdout, stderr } = spawnSync('sh', ['-c', command], { cwd, env, encoding: 'utf8' });
    assert.deepEqual({ status, stdout, stderr }, { status: 0, stdout: shown, stderr: '' }, command);
  }
});
