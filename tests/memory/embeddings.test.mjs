// Search by meaning, and what becomes of vectors when things change or fail.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import { test } from 'node:test';
import { gate, until } from '../support/servers.mjs';
import { loadModel } from './model.mjs';
import { EMBEDDING_KEY, GRANTS, byTopic, startEmbeddings, startMemory } from './support.mjs';

const NOTES = ['The cat sleeps.', 'The tea is hot.', 'The rain stopped.', 'The car is red.'];

async function start(t, { namespace, ...options } = {}) {
  const embeddings = await startEmbeddings(t);
  const memory = await startMemory(t, { memory: { ...GRANTS, search: embeddings.search }, ...options });
  const storeAll = (texts) => memory.me.round(texts.map((text) => ['memory_store', { text, namespace }]));
  const progress = () => memory.status('main', namespace ? 'shared' : 'own');
  const embedded = (count) => until(async () => (await progress()).embedded === count, `${count} vectors`);
  const best = async (query) => (await memory.me.find(query))[0];
  return { ...memory, embeddings, storeAll, progress, embedded, best };
}

test('with a real model, a question finds the note that shares no word with it', async (t) => {
  const { embeddings, storeAll, embedded, best } = await start(t);
  embeddings.embed = await loadModel();
  const answers = {
    'What do I know about payment problems?': 'The customer was charged twice.',
    'Does anyone keep a pet?': 'The new intern has a puppy and two cats.',
    'How was the weather?': 'Heavy snow and strong wind all Tuesday.',
    'FL-2077': 'Parcel FL-2077 left on Monday.',
  };
  await storeAll([...Object.values(answers), 'Parcel FL-2078 left on Monday.', 'Sencha is brewed at 70 degrees.']);
  await embedded(6);
  for (const [question, answer] of Object.entries(answers)) assert.equal(await best(question), answer);
});

for (const [where, namespace] of [['own', undefined], ['shared', 'team']]) {
  test(`${where}: a failing provider costs no note, and they are embedded later, in batches`, async (t) => {
    const { embeddings, storeAll, progress, embedded, best, me, engine } = await start(t, { namespace });
    embeddings.refuse = () => 503;
    await storeAll([...NOTES, ...Array.from({ length: 60 }, (_, n) => `Note ${n}`)]);
    assert.equal(await best('rain'), 'The rain stopped.');
    assert.match((await me.search('storm')).notice, /keyword only.*still being indexed/);
    const failing = await until(async () => {
      const now = await progress();
      return now.lastError && now.entries === 64 && now;
    });
    assert.deepEqual([failing.entries, failing.embedded], [64, 0]);
    assert.match(failing.lastError, /HTTP 503/);
    assert.ok(!JSON.stringify([failing, engine.log]).includes(EMBEDDING_KEY));

    embeddings.refuse = () => 0;
    await embedded(64);
    assert.deepEqual(embeddings.requests.map(({ input }) => input.length), [32, 32]);
    assert.equal(await best('storm'), 'The rain stopped.');
    assert.equal((await progress()).lastError, '');
  });

  test(`${where}: a new model embeds everything again, and its queries meet no old vector`, async (t) => {
    const { embeddings, storeAll, progress, embedded, best, me, engine } = await start(t, { namespace });
    await storeAll(NOTES);
    await embedded(4);
    await engine.reload({ memory: { search: { model: 'second' } } });
    assert.deepEqual(await progress(), { ...await progress(), model: 'second', entries: 4, embedded: 0 });
    embeddings.refuse = (texts) => (texts.length > 1 ? 503 : 0);
    assert.deepEqual(await me.search('lorry'),
      { notice: 'Memory is still being indexed, so something may be missing.', results: [] });
    embeddings.refuse = () => 0;
    await embedded(4);
    assert.equal(await best('lorry'), 'The car is red.');
  });
}

test('vectors of a new size under the old name replace the old ones', async (t) => {
  const { embeddings, storeAll, embedded, best } = await start(t);
  await storeAll(NOTES);
  await embedded(4);
  embeddings.embed = (text) => [0, 0, ...byTopic(text)];
  assert.equal(await best('kitten'), 'The cat sleeps.');
});

test('a text is embedded once, across conversations and restarts', async (t) => {
  const { embeddings, storeAll, embedded, guest, engine } = await start(t);
  await storeAll(NOTES);
  await embedded(4);
  await engine.restart(() => engine.crash());
  await guest('ann').store(NOTES[0]);
  assert.deepEqual(await guest('ann').find('kitten'), [NOTES[0]]);
  assert.deepEqual(embeddings.texts(), [...NOTES, 'kitten']);
});

test('a text that the provider refuses holds up no other', async (t) => {
  const { embeddings, storeAll, embedded, best } = await start(t);
  embeddings.refuse = (texts) => (texts.includes('unwelcome') ? 400 : 0);
  await storeAll(['unwelcome', ...NOTES]);
  await embedded(4);
  assert.equal(await best('unwelcome'), 'unwelcome');
});

test('an answer that holds no vectors is a failure like any other', async (t) => {
  const { embeddings, storeAll, embedded, progress, me } = await start(t);
  for (const nonsense of [[], [0, 0], ['1', 2], 'AAAA', null]) {
    embeddings.embed = () => nonsense;
    assert.match((await me.search('tea')).notice, /keyword only/);
  }
  await storeAll(NOTES);
  await until(async () => /vector for each text/.test((await progress()).lastError));
  embeddings.embed = byTopic;
  await embedded(4);
});

test('a silent provider holds up neither a store nor the engine’s exit', async (t) => {
  const { embeddings, storeAll, engine } = await start(t, { namespace: 'team' });
  const asked = gate();
  embeddings.refuse = () => new Promise(() => { asked.open(); });
  await storeAll(NOTES);
  await asked;
  assert.equal(await engine.stop(), 0);
});

test('agents that share a namespace each search it with their own model, which sees no other', async (t) => {
  const { embeddings, me, owner } = await start(t, {
    config: {
      agents: { reader: { memory: { search: { model: 'second' } } } },
      memory: { shared: [{ shared_namespace: 'board', permissions: { main: 'read_write' } }] },
    },
  });
  for (const text of NOTES) await me.store(text, 'team');
  await me.store('Minutes.', 'board');
  for (const agent of ['reader', 'main']) assert.equal((await owner(agent).find('lorry'))[0], 'The car is red.');
  assert.deepEqual(embeddings.requests.filter(({ model }) => model === 'second').flatMap(({ input }) => input),
    ['lorry', ...NOTES]);
});

test('an index file that is missing, cut short or out of date is made again', async (t) => {
  const { storeAll, embedded, best, engine } = await start(t);
  const index = engine.path('state/agents/main/memory/main.index');
  await storeAll(NOTES.slice(0, 3));
  await embedded(3);
  const older = fs.readFileSync(index);
  await storeAll(NOTES.slice(3));
  await embedded(4);
  const spoilers = [() => fs.rmSync(index), () => fs.truncateSync(index, 30), () => fs.writeFileSync(index, older)];
  for (const spoil of spoilers) {
    spoil();
    assert.equal(await best('lorry'), 'The car is red.');
  }
});

test('an idle worker lets go of the index', async (t) => {
  const { storeAll, best, engine } = await start(t);
  const mapped = () => fs.readFileSync(`/proc/${engine.workerPid('main')}/maps`, 'utf8').includes('main.index');
  await storeAll(NOTES);
  assert.equal(await best('lorry'), 'The car is red.');
  assert.ok(mapped());
  await until(() => !mapped());
});
