// Many agents of which a few are active: start, turns, the operator's views, and reloads under load.
import { writeFiles } from '../support/programs.mjs';
import { benchEngine, chat, cost, drive, healthOf, slowestDuring } from './load.mjs';
import { memory, printTable, timed } from './measure.mjs';

const SIZES = [[10, 5], [1000, 50], [10_000, 50]];
const SKILL = { name: 'look_up', description: 'Finds an order', script: './skills/look_up.sh' };

const agentsOf = (count) => Object.fromEntries(Array.from({ length: count }, (_, n) => [`n${n}`, {
  workspace: `./workspaces/n${n}`,
  tools: ['shell', 'file_access'],
  skills: [SKILL],
  bindings: [{ channel: 'sms', users: [`u${n}`] }],
}]));

async function measure(t, agents, active) {
  const engine = await benchEngine(t, { config: { agents: agentsOf(agents) } });
  writeFiles(engine.dir, { [SKILL.script]: '' });
  const turn = (client) => chat(engine, { agent: `n${client * Math.floor(agents / active)}`, user: 'owner' });
  const load = (turns) => drive(engine, { clients: active, turns }, turn);
  const costs = {};

  const startMs = await timed(() => engine.start().then(() => turn(0)));
  const before = memory(engine.process.pid)['PSS MiB'];
  costs['first turn of a new agent'] = await cost(engine, (n) => turn(n + 1), active - 1);
  const each = (memory(engine.process.pid)['PSS MiB'] - before) / (active - 1);
  const busy = await load(40);
  for (const path of ['/metrics', '/v1/models']) costs[path] = await cost(engine, () => engine.request(path), 5);
  costs.status = await cost(engine, () => engine.command('status'), 5);
  costs['reload (CPU of the loop alone)'] = await cost(engine, () => engine.reload(), 5);

  engine.compile({ ...engine.config, agents: { ...engine.config.agents, defaults: { model: 'oa/two' } } });
  const [loaded] = await Promise.all([load(40), engine.reload()]);
  const stall = await slowestDuring(engine.reload(), healthOf(engine));
  await engine.stop();
  return {
    sizes: { agents, 'start to first turn ms': startMs, 'MiB an active agent': each, ...busy },
    costs: Object.entries(costs).map(([work, figures]) => ({ agents, work, ...figures })),
    reloads: { agents, 'p50 ms': loaded['p50 ms'], 'p99 ms': loaded['p99 ms'], 'slowest /healthz in a reload ms': stall },
  };
}

export default async function run(t) {
  const results = [];
  for (const [agents, active] of SIZES) results.push(await measure(t, agents, active));
  printTable('One client for each active agent', results.map(({ sizes }) => sizes));
  printTable('Other work', results.flatMap(({ costs }) => costs));
  printTable('The same load, with a reload that replaces every worker', results.map(({ reloads }) => reloads));
}
