// What an agent with every default tool sends to its model: at first, and over a long conversation.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { offBy } from '../support/clock.mjs';
import { seededRandom } from '../support/programs.mjs';
import { ON_EACH_API, read, startOn } from './support.mjs';

const TURNS = 50;
const DAY_MS = 86_400_000;
const BEFORE_MIDNIGHT_MS = 5000;
const WORDS = 'the of and to order tea leaf shop price week send note green black parcel customer stock invoice late spring'.split(' ');

/**
 * A model on each API, and how it converses. Ollama's own templates leave out the thinking of earlier turns, and its default
 * window is too small for this conversation, so neither is ours to mend.
 */
export const CONVERSATIONS = Object.values(ON_EACH_API)
  .map((model) => [model, model === ON_EACH_API.ollama ? { thinks: false, entry: { contextWindow: 131_072 } } : {}]);

/** A config that lists no agent and no tool. web_search is offered only with a key; nothing here calls it. */
const byDefault = (model) => ({
  agents: { main: undefined, defaults: { model, workspace: './work' } },
  tools: { web: { search: { apiKey: 'search-key-81d3f6a0c9e2' } } },
});

/** prose(bytes) gives about so much text, in lines, and never the same twice. */
function proseWriter() {
  const random = seededRandom(1);
  const line = () => Array.from({ length: 14 }, () => WORDS[Math.floor(random() * WORDS.length)]).join(' ');
  return (bytes) => Array.from({ length: Math.ceil(bytes / 80) }, line).join('\n');
}

function sharedStart(before, after) {
  let length = 0;
  while (length < before.length && before[length] === after[length]) length++;
  return length;
}

/** The first request, from an empty workspace. */
export async function firstRequest(t, model) {
  const { say, latest } = await startOn(t, model, { config: byDefault(model) });
  await say('Hello.');
  return { bytes: Buffer.byteLength(latest().raw), tools: latest().tools.length };
}

/** The rounds of calls that the model makes in this turn. */
function roundsOf(turn, prose) {
  const remember = { name: 'edit', arguments: { path: 'MEMORY.md', edits: [{ oldText: '# Notes\n', newText: `# Notes\n${prose(160)}\n` }] } };
  if (turn % 10 === 4) return [[remember]];
  if (turn % 10 === 6) return [[{ name: 'ls', arguments: {} }], [read(`${turn}.txt`)]];
  return turn % 2 ? [] : [[read(`${turn}.txt`)]];
}

/**
 * Resolves to its requests, their bytes, and the share of those that repeat the start of the request before. Half of
 * the turns call tools. MEMORY.md is edited five times by the agent and three from outside, and midnight comes halfway.
 */
export async function longConversation(t, model, { thinks = true, entry } = {}) {
  const prose = proseWriter();
  const files = Object.fromEntries(Array.from({ length: TURNS }, (_, turn) => [`work/${turn}.txt`, prose(2000)]));
  files['work/MEMORY.md'] = `# Notes\n${prose(3000)}\n`;
  let rounds = [];
  const script = ({ mayCall }) => ({ ...(thinks && { reasoning: prose(300) }),
    ...(mayCall && rounds.length ? { calls: rounds.shift() } : { text: prose(500) }) });
  const seconds = Math.floor((DAY_MS - Date.now() % DAY_MS - BEFORE_MIDNIGHT_MS) / 1000);
  const midnight = Math.ceil((Date.now() + seconds * 1000) / DAY_MS) * DAY_MS - seconds * 1000;
  const { engine, provider, say } = await startOn(t, model, { config: byDefault(model), script, entry, files, wrap: [...offBy(seconds), 'TZ=UTC'] });

  for (let turn = 0; turn < TURNS; turn++) {
    if (turn === TURNS / 2) await sleep(Math.max(0, midnight + 100 - Date.now()));
    if (turn % 16 === 11) fs.appendFileSync(engine.path('work/MEMORY.md'), `${prose(160)}\n`);
    rounds = roundsOf(turn, prose);
    await say(prose(160));
    assert.deepEqual(rounds, []);
  }
  const { requests } = provider;
  assert.deepEqual(requests.filter(({ last }) => /^Error/.test(last.text)).map(({ last }) => last.text), []);
  const bodies = requests.map(({ raw }) => Buffer.from(raw));
  const bytes = bodies.reduce((sum, body) => sum + body.length, 0);
  const repeated = bodies.slice(1).reduce((sum, body, n) => sum + sharedStart(bodies[n], body), 0);
  return { requests, bytes, share: repeated / bytes, summaries: engine.logged('history compacted').length };
}
