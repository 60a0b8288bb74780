// The README's demo.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import { test } from 'node:test';
import { isRunning } from '../support/engine.mjs';
import { cleanEnv, enginePath, occPath, scratch, sourceDir } from '../support/programs.mjs';
import { until } from '../support/servers.mjs';

test('without a key, the demo reaches each agent offline and leaves WebChat up', async (t) => {
  const build = scratch();
  fs.symlinkSync(occPath, `${build}/occ`);
  fs.symlinkSync(enginePath, `${build}/ocl-engine`);
  const output = execFileSync(`${sourceDir}/examples/demo`, [build], { env: cleanEnv(build), encoding: 'utf8' });
  const pid = Number(output.match(/kill (\d+)/)[1]);
  t.after(() => process.kill(pid) && until(() => !isRunning(pid)));

  assert.match(output, /no model will answer/);
  assert.deepEqual([...output.matchAll(/^ {2}(\w+): \[offline\]/gm)].map((match) => match[1]), ['support', 'devbot', 'monitor']);
  assert.equal((await fetch(output.match(/WebChat: (\S+)/)[1])).status, 200);
});
