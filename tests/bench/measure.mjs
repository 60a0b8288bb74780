// Clocks, process accounting and tables for the benchmarks.
import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import { readProc } from '../support/engine.mjs';
import { cleanEnv } from '../support/programs.mjs';

export const percentile = (values, p) => [...values].sort((a, b) => a - b)[Math.ceil(p * values.length) - 1];
export const median = (values) => percentile(values, 0.5);

export async function timed(work) {
  const start = performance.now();
  await work();
  return performance.now() - start;
}

/** Prints rows of { column: value } as a Markdown table, with numbers to three figures. */
export function printTable(title, rows) {
  const format = (value) => {
    if (typeof value !== 'number') return value ?? '';
    return (Number.isInteger(value) ? value : Number(value.toPrecision(3))).toLocaleString('en');
  };
  const columns = [...new Set(rows.flatMap(Object.keys))];
  const lines = [columns, columns.map(() => '---'), ...rows.map((row) => columns.map((name) => format(row[name])))];
  console.log(`\n### ${title}\n\n${lines.map((cells) => `| ${cells.join(' | ')} |`).join('\n')}`);
}

const quietIn = (cwd) => ({ cwd, env: cleanEnv(cwd), stdio: 'ignore' });

/** The wall time and, by GNU time, the peak memory of one run of a command. */
export function timeOnce(command, cwd) {
  const start = performance.now();
  const { status } = spawnSync('time', ['-q', '-f', '%M', '-o', '.peak', ...command], quietIn(cwd));
  if (status === null || status > 1) throw new Error(`${command.join(' ')} ended with ${status}`);
  return { ms: performance.now() - start, MiB: Number(fs.readFileSync(`${cwd}/.peak`, 'utf8')) / 1024, status };
}

/** The peak memory of a command, from a run that also warms the caches, and its median wall time, by hyperfine. */
export function timeCommand(command, cwd, { runs = 10 } = {}) {
  const { MiB, status } = timeOnce(command, cwd);
  const quoted = command.map((word) => `'${word}'`).join(' ');
  spawnSync('hyperfine', ['-N', '-i', `--runs=${runs}`, '--export-json=.times', quoted], quietIn(cwd));
  return { ms: JSON.parse(fs.readFileSync(`${cwd}/.times`)).results[0].median * 1000, MiB, status };
}

function threadsOf(pid) {
  try {
    return fs.readdirSync(`/proc/${pid}/task`);
  } catch {
    return []; // it has just ended
  }
}

/** A process and its descendants, whichever thread started them. */
export const processTree = (pid) => [pid, ...threadsOf(pid)
  .flatMap((thread) => readProc(pid, `task/${thread}/children`).split(' ').filter(Boolean).map(Number))
  .flatMap(processTree)];

const sumOverTree = (pid, figure) => processTree(pid).reduce((sum, each) => sum + figure(each), 0);
const figureIn = (file, pattern) => (pid) => Number(readProc(pid, file).match(pattern)?.[1] ?? 0);

/** User and system time of a process's living threads. */
export const ownCpuMs = (pid) => threadsOf(pid)
  .reduce((sum, thread) => sum + figureIn(`task/${thread}/schedstat`, /^(\d+)/)(pid), 0) / 1e6;

/** The same with its living descendants. */
export const cpuMs = (pid) => sumOverTree(pid, ownCpuMs);

/** The same with the threads and children that have ended, but only to 10 ms. */
export const lifetimeCpuMs = (pid) => sumOverTree(pid, (each) => readProc(each, 'stat').split(') ').at(-1).split(' ')
  .slice(11, 15).reduce((sum, ticks) => sum + 10 * Number(ticks), 0));

export const memory = (pid) => ({
  'PSS MiB': sumOverTree(pid, figureIn('smaps_rollup', /^Pss:\s+(\d+)/m)) / 1024,
  'of it anonymous': sumOverTree(pid, figureIn('smaps_rollup', /^Pss_Anon:\s+(\d+)/m)) / 1024,
});
