// What scheduled jobs add to the engine's start and to its memory.
import { Engine } from '../support/engine.mjs';
import { cpuMs, memory, printTable } from './measure.mjs';

const ZONES = ['Europe/Warsaw', 'America/New_York', 'Asia/Tokyo'];

function makeConfig(agents, jobs) {
  const cron = (i) => [{ name: 'yearly', schedule: `${i % 60} 9 1 7 *`, timezone: ZONES[i % 3], prompt: 'Report.' }];
  const entries = Array.from({ length: agents }, (_, i) => [`a${i}`, { cron: i < jobs ? cron(i) : [] }]);
  return { agents: Object.fromEntries(entries) };
}

async function measure(agents, jobs) {
  const engine = new Engine({ after() {} }, { config: makeConfig(agents, jobs), args: ['--offline'] });
  await engine.start();
  const first = cpuMs(engine.process.pid);
  await engine.restart();
  const row = { agents, jobs, 'first start, CPU ms': first, 'restart, CPU ms': cpuMs(engine.process.pid) };
  Object.assign(row, memory(engine.process.pid));
  await engine.finish();
  return row;
}

export default async function run() {
  const rows = [];
  for (const [agents, jobs] of [[3, 0], [3, 3], [10_000, 0], [10_000, 10_000]]) rows.push(await measure(agents, jobs));
  printTable('Starting with cron jobs', rows);
}
