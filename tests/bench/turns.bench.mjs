// What a turn costs through each HTTP interface, with every turn synced to disk.
import { writeFiles } from '../support/programs.mjs';
import { AGENTS, benchEngine, drive, post } from './load.mjs';
import { median, memory, printTable } from './measure.mjs';

const TEXT = 'Where is my order? It was due on Monday.';
const TURNS_A_CONVERSATION = 10;

export default async function run(t) {
  const engine = await benchEngine(t);
  const agentOf = (client) => AGENTS[client % AGENTS.length];
  const chat = (user, client, content = TEXT, stream = false) => post(engine.port, '/v1/chat/completions',
    { model: `openclaw/${agentOf(client)}`, user, stream, messages: [{ role: 'user', content }] });

  await engine.start();
  const idle = [{ state: 'started', ...memory(engine.process.pid) }];
  await Promise.all(AGENTS.map((_, client) => chat('first', client)));
  idle.push({ state: 'three agents have answered', ...memory(engine.process.pid) });
  printTable('Memory at rest, all processes', idle);

  const starts = [];
  for (let n = 0; n < 15; n++) {
    await engine.stop();
    const start = performance.now();
    engine.spawn();
    await new Promise((resolve) => { engine.process.stderr.once('data', resolve); });
    await chat('first', 0);
    starts.push(performance.now() - start);
  }
  printTable('Start to first answered turn', [{ 'median ms': median(starts) }]);

  const rows = [];
  const measure = async (work, load, turn) => rows.push({ work, ...await drive(engine, load, (client, n) => (
    turn(`${rows.length}.${client}.${Math.floor(n / TURNS_A_CONVERSATION)}`, client, n))) });
  const busy = { clients: 16, turns: 300 };
  await drive(engine, busy, (client) => chat(undefined, client));
  await measure('chat completions', { clients: 1, turns: 1000 }, (user, client) => chat(user, client));
  await measure('chat completions', busy, (user, client) => chat(user, client));
  await measure('streamed', busy, (user, client) => chat(user, client, TEXT, true));
  await measure('/v1/inbound', busy, (senderId, client, n) => (
    post(engine.port, '/v1/inbound', { channel: agentOf(client), senderId, id: `${n}`, text: TEXT })));
  await measure('WebChat', busy, (visitor, client, n) => (
    post(engine.port, '/chat/messages', { id: `${n}`, text: TEXT }, { 'x-visitor': visitor.padEnd(32, '.') })));
  await engine.restart();
  await measure('chat completions', { clients: 200, turns: 20 }, (user, client) => chat(user, client));
  await measure('one long conversation', { clients: 1, turns: 3000 }, () => chat('long', 0));
  await measure('1 MiB messages', { clients: 1, turns: 30 }, () => chat('large', 0, TEXT.repeat(26_000)));
  await engine.restart();
  for (const id of AGENTS) {
    writeFiles(engine.path(id), Object.fromEntries(['AGENTS', 'SOUL', 'IDENTITY'].map((name) => [`${name}.md`, TEXT.repeat(499)])));
  }
  await measure('60 KB prompt', busy, (user, client) => chat(user, client));
  printTable('Turns', rows);
}
