// Times OpenClaw's own resolver as route_bench.c times ours, and names the agents of the first messages.
// usage: NODE route.mjs OPENCLAW_DIR CONFIG INPUTS.jsonl COUNT
import fs from 'node:fs';
import { pathToFileURL } from 'node:url';

const ROUNDS = 4;

const [folder, config, inputs, count] = process.argv.slice(2);
const { resolveAgentRoute } = await import(pathToFileURL(`${folder}/dist/plugin-sdk/routing.js`));
const cfg = JSON.parse(fs.readFileSync(config));
const messages = fs.readFileSync(inputs, 'utf8').trimEnd().split('\n').map((line) => ({ cfg, ...JSON.parse(line) }));

function timeRound() {
  const start = process.cpuUsage();
  for (const message of messages) resolveAgentRoute(message);
  const { user, system } = process.cpuUsage(start);
  return (user + system) * 1000 / messages.length;
}

const ns = Math.min(...Array.from({ length: ROUNDS }, timeRound));
const agents = messages.slice(0, Number(count)).map((message) => resolveAgentRoute(message).agentId);
console.log(JSON.stringify({ ns, agents }));
