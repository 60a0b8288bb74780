// Whole turns of an agent with a small and a large knowledge/ folder, searched by keyword.
import assert from 'node:assert/strict';
import { seededRandom, writeFiles } from '../support/programs.mjs';
import { startAgent } from '../tools/support.mjs';
import { cost } from './load.mjs';
import { memory, printTable } from './measure.mjs';

const WORDS_A_FILE = 600;

/** Words of a vocabulary of 50,000, a few of them common. */
function article(random) {
  const word = () => `w${Math.floor(50_000 ** random()).toString(36)}`;
  return Array.from({ length: WORDS_A_FILE }, (_, n) => (n % 100 ? word() : `\n\n## ${word()}\n\n`)).join(' ');
}

async function measure(t, count) {
  const random = seededRandom(count);
  const files = Object.fromEntries(Array.from({ length: count },
    (_, n) => [`work/knowledge/${n % 100}/${n}.md`, `${article(random)} only${n}x`]));
  const { engine, call, greet } = await startAgent(t, { files });
  const finds = (query, options) => async () => assert.match(await call('memory_search', { query }, options), /knowledge/, query);
  const works = {
    'index it all': [async () => {
      while ((await call('memory_search', { query: 'w1' })).includes('still being')) continue;
    }, 1],
    'a turn without a search': [greet, 20],
    'search, rare word': [finds('only7x'), 20],
    'search, common words': [finds('w1 w2 w3'), 20],
    'search as a guest': [finds('only7x', { guest: 'guest' }), 20],
    'search after a change': [(n) => {
      writeFiles(engine.dir, { 'work/knowledge/new.md': `fresh${n}x` });
      return finds(`fresh${n}x`)();
    }, 20],
  };
  const rows = [];
  for (const [work, [run, runs]] of Object.entries(works)) {
    const { ms, 'CPU ms': cpu } = await cost(engine, run, runs);
    rows.push({ files: count, work, ms, 'CPU ms': cpu, ...memory(engine.process.pid) });
  }
  return rows;
}

export default async function run(t) {
  printTable('A knowledge folder of 3 kB files', [...await measure(t, 100), ...await measure(t, 20_000)]);
}
