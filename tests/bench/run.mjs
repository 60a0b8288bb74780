// Runs the benchmarks in this folder: those named on the command line, or all that need no OpenClaw.
import fs from 'node:fs';
import os from 'node:os';

const SUFFIX = '.bench.mjs';
const all = fs.readdirSync(new URL('.', import.meta.url))
  .filter((file) => file.endsWith(SUFFIX)).map((file) => file.slice(0, -SUFFIX.length));
const chosen = process.argv.length > 2 ? process.argv.slice(2) : all.filter((name) => name !== 'openclaw');

console.log(`${os.cpus().length} × ${os.cpus()[0].model}, Linux ${os.release()}, load ${os.loadavg()[0]}`);
for (const name of chosen) {
  // Stands in for a test's context, so that benchmarks can use the tests' helpers.
  const cleanups = [];
  try {
    await (await import(`./${name}${SUFFIX}`)).default({ after: (cleanup) => cleanups.push(cleanup) });
  } finally {
    for (const cleanup of cleanups) await cleanup();
  }
}
