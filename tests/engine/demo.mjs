// Runs the README's demo.
import { execFile } from 'node:child_process';
import fs from 'node:fs';
import { promisify } from 'node:util';
import { isRunning } from '../support/engine.mjs';
import { cleanEnv, enginePath, occPath, scratch, sourceDir } from '../support/programs.mjs';
import { until } from '../support/servers.mjs';

/** Resolves to its output, and to each agent's reply as "AGENT: TEXT". Its engine runs until the test ends. */
export async function runDemo(t, env) {
  const build = scratch();
  fs.symlinkSync(occPath, `${build}/occ`);
  fs.symlinkSync(enginePath, `${build}/ocl-engine`);
  const { stdout: output, stderr } = await promisify(execFile)(`${sourceDir}/examples/demo`, [build], { env: cleanEnv(build, env) });
  const pid = Number(output.match(/kill (\d+)/)[1]);
  t.after(() => process.kill(pid) && until(() => !isRunning(pid)));
  return { output, stderr, replies: output.split('== Messages')[1].match(/(?<=^ {2})\w+: .*/gm) };
}
