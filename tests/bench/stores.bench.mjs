// Whether a turn's cost depends on how much is stored. The window is small, so the bytes sent are alike.
import { exported, importText, KINDS, onStore, sessions, startRedis } from '../stores/support.mjs';
import { until } from '../support/servers.mjs';
import { benchEngine, post, slowestDuring } from './load.mjs';
import { median, printTable, timed } from './measure.mjs';

const SESSIONS = Number(process.env.SESSIONS ?? 100_000);
const SAMPLES = 15;
const TEXT = 'Where is my order? It was due on Monday. '.repeat(5);
const SMALL_WINDOW = { providers: { oa: { models: [{ id: 'one', name: 'one', contextWindow: 8000, maxTokens: 1000 }] } } };

async function sweepHalf(engine, turn) {
  await engine.reload({ session: { maintenance: { maxEntries: SESSIONS / 2 } } });
  const removed = () => engine.logged('old sessions removed').reduce((sum, line) => sum + line.sessions, 0);
  const sweep = timed(() => until(() => removed() >= SESSIONS / 2, 'the sweep', 600_000));
  return { 'slowest turn in a sweep': await slowestDuring(sweep, turn), 'sweep of half': await sweep };
}

async function measure(t, kind) {
  const store = kind === 'redis' ? (await startRedis(t)).url : kind;
  const defaults = { ...onStore(store).agents.defaults, compaction: { enabled: false } };
  const engine = await (await benchEngine(t, { config: { models: SMALL_WINDOW, agents: { defaults } } })).start();
  const chat = (user) => post(engine.port, '/v1/chat/completions',
    { model: 'openclaw/a', user, messages: [{ role: 'user', content: TEXT }] });
  const history = (user, turns) => exported(`agent:a:openai-user:${user}`, { turns, text: TEXT });
  await importText(engine, history(100, 100) + history(10_000, 10_000), 'a');

  const times = { 'cold 100': [], 'cold 10000': [], 'warm 100': [], 'warm 10000': [] };
  for (let n = 0; n < SAMPLES; n++) {
    await engine.restart();
    await chat('starts the worker');
    for (const [name, samples] of Object.entries(times)) samples.push(await timed(() => chat(name.split(' ')[1])));
  }
  const turns = Object.fromEntries(Object.entries(times).map(([name, samples]) => [name, median(samples)]));

  const many = Array.from({ length: SESSIONS }, (_, user) => history(`u${user}`, 1)).join('');
  const importMs = await timed(() => importText(engine, many, 'a'));
  await engine.stop();
  const startMs = await timed(() => engine.start().then(() => chat('starts the worker')));
  const cold = [];
  for (let n = 0; n < SAMPLES; n++) cold.push(await timed(() => chat(`u${n}`)));
  const showMs = await timed(() => sessions(engine, 'show', 'a', 'agent:a:openai-user:u0'));
  const listMs = await timed(() => sessions(engine, 'list', 'a'));
  return [{ store: kind, ...turns }, {
    store: kind, 'start to first turn': startMs, 'cold turn': median(cold), import: importMs, show: showMs,
    list: listMs, ...await sweepHalf(engine, () => chat('beside the sweep')),
  }];
}

export default async function run(t) {
  const rows = [];
  for (const kind of KINDS) rows.push(await measure(t, kind));
  printTable('A turn after so many others, median ms', rows.map(([turns]) => turns));
  printTable(`With ${SESSIONS} sessions, ms`, rows.map(([, many]) => many));
}
