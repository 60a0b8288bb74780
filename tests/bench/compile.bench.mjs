// Time and memory of checking and compiling as the config grows.
import fs from 'node:fs';
import { occPath, scratch } from '../support/programs.mjs';
import { makeConfig } from './configs.mjs';
import { printTable, timeCommand } from './measure.mjs';

export default function run() {
  printTable('Checking and compiling', [3, 100, 1000, 10_000].map((agents) => {
    const bindings = agents > 3 ? agents * 10 : 3;
    const cwd = scratch({ 'openclaw.json': makeConfig(agents, bindings) });
    const check = timeCommand([occPath, 'check', 'openclaw.json'], cwd);
    const compile = timeCommand([occPath, 'openclaw.json', '-o', 'gateway.bin'], cwd);
    return {
      agents,
      bindings,
      'check ms': check.ms,
      'check MiB': check.MiB,
      'compile ms': compile.ms,
      'compile MiB': compile.MiB,
      'artifact KiB': fs.statSync(`${cwd}/gateway.bin`).size / 1024,
    };
  }));
}
