// A search that is cut off while it waits for the embedding of its query.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { gate, until } from '../support/servers.mjs';
import { GRANTS, startEmbeddings, startMemory } from './support.mjs';

async function startStalled(t) {
  const embeddings = await startEmbeddings(t);
  const running = await startMemory(t, { memory: { ...GRANTS, search: embeddings.search } });
  await running.me.store('my cat');
  await running.me.store('our tea', 'team');
  await until(() => ['my cat', 'our tea'].every((note) => embeddings.texts().some((text) => text.includes(note))));
  const [asked, late] = [gate(), gate()];
  embeddings.refuse = (texts) => texts.includes('stalled') && (asked.open(), late);
  return { ...running, asked, late };
}

const search = async (me, query) => (await me.round([['memory_search', { query }]]))[0];

async function assertStillSearches({ engine, me, late }) {
  const workers = engine.logged('worker started').length;
  late.open(0);
  await until(async () => /my cat/.test(await search(me, 'cat')) && /our tea/.test(await search(me, 'tea')));
  assert.equal(engine.logged('worker started').length, workers);
}

test('by its time limit: the late answer is dropped, and memory goes on', async (t) => {
  const running = await startStalled(t);
  await running.engine.reload({ gateway: { limits: { tool_timeout_ms: 300 } } });
  assert.match(await search(running.me, 'stalled'), /ran out of time/);
  await assertStillSearches(running);
});

test('by the death of its worker: the gateway drops its share, and memory goes on', async (t) => {
  const running = await startStalled(t);
  const result = search(running.me, 'stalled');
  await running.asked;
  process.kill(running.engine.workerPid('main'), 'SIGKILL');
  assert.match(await result, /interrupted/);
  await assertStillSearches(running);
});
