// How often memory_search has the right note among its first five, through the engine, with a real model.
import assert from 'node:assert/strict';
import { loadModel } from '../memory/model.mjs';
import { startEmbeddings, startMemory } from '../memory/support.mjs';
import { until } from '../support/servers.mjs';
import { printTable } from './measure.mjs';
import { REPORTED, TUNING, makeNotes } from './memory-corpus.mjs';

const NOTES = 1000;
const CALLS_A_ROUND = 50;

// A query in disguise has no word that any note has, but is embedded as the question was.
const disguise = (question) => `0x${Buffer.from(question).toString('hex')}`;
const reveal = (text) => (text.startsWith('0x') ? Buffer.from(text.slice(2), 'hex').toString() : text);

export default async function run(t) {
  const embed = await loadModel();
  const embeddings = await startEmbeddings(t, (text) => embed(reveal(text)));
  const { me, status } = await startMemory(t, { memory: { search: embeddings.search } });
  const notes = makeNotes(NOTES);
  for (let n = 0; n < NOTES; n += CALLS_A_ROUND) {
    await me.round(notes.slice(n, n + CALLS_A_ROUND).map((text) => ['memory_store', { text }]));
  }
  await until(async () => (await status()).embedded === NOTES, 'the vectors', 600_000);

  async function recall(rows, column, mode) {
    await Promise.all(rows.map((row) => embed(row[column])));
    embeddings.refuse = () => (mode === 'keywords' ? 503 : 0);
    let found = 0;
    for (const row of rows) {
      const { results } = await me.search(mode === 'vectors' ? disguise(row[column]) : row[column], { maxResults: 5 });
      found += results.some(({ text }) => text === row[0]);
    }
    return found / rows.length;
  }

  const table = [];
  for (const [set, rows] of Object.entries({ tuning: TUNING, reported: REPORTED })) {
    const [sharing, apart, all] = [['share a word', 1], ['share none', 1], ['all', 2]].map(([questions, each]) => (
      { set, questions, count: each * rows.length }));
    for (const mode of ['keywords', 'vectors', 'both']) {
      sharing[mode] = await recall(rows, 1, mode);
      apart[mode] = await recall(rows, 2, mode);
      all[mode] = (sharing[mode] + apart[mode]) / 2;
    }
    table.push(sharing, apart, all);
  }
  printTable(`Recall@5 over ${NOTES} notes, on model-labelled questions`, table);
  const { keywords, vectors, both } = table.at(-1);
  assert.ok(both >= Math.max(keywords, vectors), 'the fusion loses to one of its parts');
}
