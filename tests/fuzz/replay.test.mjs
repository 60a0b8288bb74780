// Gives each fuzz target its seeds, and the inputs on which it once failed.
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { test } from 'node:test';
import { targets, writeInputs } from './inputs.mjs';

for (const name of Object.keys(targets)) {
  test(`the target ${name} holds for its inputs`, (t) => {
    const cwd = fs.mkdtempSync(path.join(os.tmpdir(), 'fuzz-'));
    t.after(() => fs.rmSync(cwd, { recursive: true }));
    const inputs = writeInputs(name, cwd);
    assert.ok(inputs.length > 0);
    const program = path.join(process.env.OCL_BUILD, 'tests/fuzz', name);
    const { status, stderr } = spawnSync(program, inputs, { cwd, env: {}, encoding: 'utf8' });
    assert.equal(status, 0, stderr?.slice(stderr.lastIndexOf('Running: ')));
  });
}
