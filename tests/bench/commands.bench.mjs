// Every command of occ as the config grows. Ten times the input should take about ten times as long.
import fs from 'node:fs';
import { occ, occPath, scratch } from '../support/programs.mjs';
import { makeConfig, makeMessages } from './configs.mjs';
import { printTable, timeCommand, timeOnce } from './measure.mjs';

const SIZES = [[3, 3], [1000, 10_000], [10_000, 100_000]];

const COMMANDS = {
  compile: 'config -o gateway.bin',
  check: 'check config',
  'check, SARIF': 'check --format sarif config',
  'check, every binding wrong': 'check wrong',
  route: 'route config --channel discord --peer channel:1',
  'route, artifact': 'route config.bin --channel discord --peer channel:1',
  table: 'table config',
  manifest: 'manifest config',
  'diff, one binding': 'diff config edited',
  'diff, artifacts': 'diff config.bin edited.bin',
  'diff, order reversed': 'diff config reversed',
  'diff, every binding replaced': 'diff config replaced',
  'test, an assertion an agent': 'test config expectations',
  'graph, Mermaid': 'graph config',
  'graph, DOT': 'graph --format dot config',
  'graph, HTML': 'graph --format html config',
  'fix, every agent': 'fix retired',
  parse: 'parse config',
  explain: 'explain',
  schema: 'schema',
};

function makeFiles(agentCount, bindingCount) {
  const config = makeConfig(agentCount, bindingCount);
  const withBindings = (bindings) => ({ ...config, bindings });
  const agents = Object.entries(config.agents.entries);
  const messages = makeMessages(bindingCount, agentCount).trimEnd().split('\n').map((line) => JSON.parse(line));
  return {
    config,
    edited: withBindings(config.bindings.slice(1)),
    reversed: withBindings([...config.bindings].reverse()),
    replaced: withBindings(JSON.parse(JSON.stringify(config.bindings).replaceAll(/("T?)41/g, '$142'))),
    wrong: withBindings(config.bindings.map((binding) => ({ ...binding, agentId: `${binding.agentId}x` }))),
    retired: { ...config, agents: { list: agents.map(([id, entry]) => ({ id, ...entry })) } },
    expectations: agents.map(([agent], n) => (n % 2
      ? { message: messages[n], expect: { agent } }
      : { no: 'guest', reaches: { agent, tool: 'exec' } })),
  };
}

export default function run() {
  const rows = Object.keys(COMMANDS).map((command) => ({ command }));
  for (const [agents, bindings] of SIZES) {
    const cwd = scratch(makeFiles(agents, bindings));
    for (const file of ['config', 'edited']) occ([file, '-o', `${file}.bin`], { cwd });
    for (const row of rows) {
      const command = [occPath, ...COMMANDS[row.command].split(' ')];
      const { ms, MiB } = agents > 1000 ? timeOnce(command, cwd) : timeCommand(command, cwd, { runs: 3 });
      row[`${agents.toLocaleString('en')} agents, ms`] = ms;
      if (agents === SIZES.at(-1)[0]) row.MiB = MiB;
    }
    fs.rmSync(cwd, { recursive: true });
  }
  printTable('The commands of occ, with ten bindings an agent (the smallest config has three)', rows);
}
