// The cost of one lookup as the table grows.
import { execFileSync } from 'node:child_process';
import { buildDir, occ, scratch } from '../support/programs.mjs';
import { makeConfig, makeMessages } from './configs.mjs';
import { printTable } from './measure.mjs';

const MESSAGES = 200_000;

export default function run() {
  printTable('Routing', [10, 100, 1000, 10_000, 100_000].map((bindings) => {
    const input = makeMessages(bindings, MESSAGES);
    const cwd = scratch({ 'openclaw.json': makeConfig(10, bindings), messages: input });
    occ(['openclaw.json', '-o', 'gateway.bin'], { cwd });
    const report = execFileSync(`${buildDir}/tests/bench/route_bench`, ['gateway.bin', 'messages'], { cwd, encoding: 'utf8' });
    const start = performance.now();
    occ(['route', '--batch', 'gateway.bin'], { cwd, input });
    return {
      bindings,
      'ns a lookup': parseFloat(report),
      'µs a line of occ route --batch': (performance.now() - start) * 1000 / MESSAGES,
    };
  }));
}
