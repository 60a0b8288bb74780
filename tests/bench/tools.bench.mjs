// What a round of tool calls adds to a turn, and the file tools on small and large files.
import assert from 'node:assert/strict';
import { sourceDir } from '../support/programs.mjs';
import { FILE_TOOLS, startAgent } from '../tools/support.mjs';
import { cpuMs, median, printTable } from './measure.mjs';

const lines = (count) => Array.from({ length: count },
  (_, n) => `${n}: the quick brown fox jumps over the lazy dog\n`).join('');
const SIZES = { '1 kB': 20, '1 MB': 20_000, '15 MB': 300_000 };

function fileWork(size, count) {
  const line = (n) => `${n}: the quick brown fox jumps over the lazy dog`;
  const last = count - 1;
  const patch = (indent, step) => ['*** Begin Patch', `*** Update File: ${size}`,
    ...Array.from({ length: count / step }, (_, n) => `@@\n-${indent}${line(n * step)}\n+${line(n * step)}`),
      '*** End Patch'].join('\n');
  return {
    [`read, last lines of ${size}`]: ['read', { path: size, offset: count - 10 }],
    [`edit, ${size}`]: ['edit', { path: size, edits: [{ oldText: `\n${last}:`, newText: `\n${last}:` }] }],
    [`apply_patch, 20 hunks, ${size}`]: ['apply_patch', { input: patch('', count / 20) }],
    [`apply_patch, 20 inexact hunks, ${size}`]: ['apply_patch', { input: patch(' ', count / 20) }],
  };
}

export default async function run(t) {
  const files = {
    'skills/true.sh': '',
    ...Object.fromEntries(Object.entries(SIZES).map(([size, count]) => [`work/${size}`, lines(count)])),
    ...Object.fromEntries(Array.from({ length: 10_000 }, (_, n) => [`work/many/${n}`, ''])),
  };
  const agent = { tools: [...FILE_TOOLS, 's__*'],
    skills: [{ name: 'true', description: 'Nothing', script: './skills/true.sh' }] };
  const config = { mcp: { servers: { s: { command: 'node', args: [`${sourceDir}/tests/tools/odd-server.mjs`] } } } };
  const { engine, call, greet } = await startAgent(t, { agent, config, files });
  const work = {
    'no call': undefined,
    'write, 1 kB': ['write', { path: 'new', content: lines(20) }],
    'ls, 10,000 files': ['ls', { path: 'many' }],
    'shell skill': ['true', {}],
    'MCP call': ['s__count', {}],
    ...Object.assign(...Object.entries(SIZES).map(([size, count]) => fileWork(size, count))),
  };
  await greet();
  const rows = [];
  for (const [name, wanted] of Object.entries(work)) {
    const times = [];
    const cpuBefore = cpuMs(engine.workerPid('main'));
    while (times.length < (name.includes('MB') ? 10 : 100)) {
      const start = performance.now();
      if (wanted) assert.doesNotMatch(await call(...wanted), /^Error/);
      else await greet();
      times.push(performance.now() - start);
    }
    rows.push({ call: name, 'p50 ms': median(times),
      'worker CPU ms': (cpuMs(engine.workerPid('main')) - cpuBefore) / times.length });
  }
  printTable('A whole turn with one tool call', rows);
}
