// What a turn costs through each HTTP interface, with every turn synced to disk.
import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { writeFiles } from '../support/programs.mjs';
import { AGENTS, benchEngine, chat, drive, healthOf, INTERFACES, PROTOCOLS, slowestDuring, TEXT } from './load.mjs';
import { median, memory, printTable, timed } from './measure.mjs';

const TURNS_A_CONVERSATION = 10;
const BUSY = { clients: 16, turns: 300 };
const CROWD = { clients: 200, turns: 20 };
const REST_MS = 1500;

const agentOf = (client) => AGENTS[client % AGENTS.length];
const greetAll = (engine) => Promise.all(AGENTS.map((agent) => chat(engine, { agent, user: 'first' })));

let rounds = 0;

function converse(engine, load, turn = chat) {
  const round = rounds++;
  return drive(engine, load, (client, n) => (
    turn(engine, { agent: agentOf(client), user: `${round}.${client}.${Math.floor(n / TURNS_A_CONVERSATION)}` })));
}

async function measureStart(engine) {
  await engine.start();
  const idle = [{ state: 'started', ...memory(engine.process.pid) }];
  await greetAll(engine);
  idle.push({ state: 'three agents have answered', ...memory(engine.process.pid) });
  printTable('Memory at rest, all processes', idle);

  const starts = [];
  for (let n = 0; n < 15; n++) {
    await engine.stop();
    starts.push(await timed(async () => {
      engine.spawn();
      await once(engine.process.stderr, 'data');
      await chat(engine, { user: 'first' });
    }));
  }
  printTable('Start to first answered turn', [{ 'median ms': median(starts) }]);
}

async function measureTurns(engine) {
  const rows = [];
  const measure = async (work, load, turn) => rows.push({ work, ...await converse(engine, load, turn) });
  await drive(engine, BUSY, (client) => chat(engine, { agent: agentOf(client) }));
  await measure('chat completions', { clients: 1, turns: 1000 });
  for (const [name, turn] of Object.entries(INTERFACES)) await measure(name, BUSY, turn);
  await engine.restart();
  await measure('one long conversation', { clients: 1, turns: 3000 }, () => chat(engine, { user: 'long' }));
  await measure('1 MiB messages', { clients: 1, turns: 30 }, () => (
    chat(engine, { user: 'large', text: TEXT.repeat(26_000) })));
  await engine.restart();
  const prompt = Object.fromEntries(['AGENTS', 'SOUL', 'IDENTITY'].map((name) => [`${name}.md`, TEXT.repeat(499)]));
  for (const id of AGENTS) writeFiles(engine.path(id), prompt);
  await measure('60 KB prompt', BUSY);
  printTable('Turns', rows);
}

/** The first wave makes the connections to the provider, and the rest of the load uses them. */
async function measureCrowd(t, protocol) {
  const engine = await (await benchEngine(t, { protocol })).start();
  const pss = () => memory(engine.process.pid)['PSS MiB'];
  await greetAll(engine);
  const before = pss();
  let peak = before;
  const sampler = setInterval(() => { peak = Math.max(peak, pss()); }, 100);
  const wave = await converse(engine, { ...CROWD, turns: 1 });
  const crowd = converse(engine, CROWD);
  const stall = await slowestDuring(crowd, healthOf(engine));
  clearInterval(sampler);
  await sleep(REST_MS);
  const row = {
    provider: protocol ?? 'HTTP/1.1',
    ...await crowd,
    'CPU ms in the first wave': wave['CPU ms a turn'],
    'slowest /healthz ms': stall,
    'MiB before': before,
    'at the peak': peak,
    'after a rest': pss(),
  };
  await engine.stop();
  return row;
}

export default async function run(t) {
  const engine = await benchEngine(t);
  await measureStart(engine);
  await measureTurns(engine);
  await engine.stop();
  const crowds = [];
  for (const protocol of [undefined, ...Object.keys(PROTOCOLS)]) crowds.push(await measureCrowd(t, protocol));
  printTable('200 clients at once', crowds);
}
