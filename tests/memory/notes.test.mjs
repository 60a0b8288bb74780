// Notes, and search by keyword.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import { test } from 'node:test';
import { GRANTS, startMemory } from './support.mjs';

test('a note is stored, found, read, corrected and deleted', async (t) => {
  const { me } = await startMemory(t);
  const path = await me.store('The warehouse closes at five.');
  const [hit] = (await me.search('When does the warehouse close?')).results;
  assert.deepEqual(hit, { path, author: 'main', written: hit.written, text: 'The warehouse closes at five.' });
  assert.ok(Math.abs(Date.parse(hit.written) - Date.now()) < 60_000);
  assert.deepEqual(JSON.parse(await me.get(path)), hit);

  assert.equal(await me.write({ path, text: 'The warehouse closes at six.' }), `Stored as ${path}`);
  assert.deepEqual(await me.find('warehouse'), ['The warehouse closes at six.']);
  assert.deepEqual(await me.find('five'), []);
  assert.equal(await me.write({ path, delete: true }), `Deleted ${path}`);
  assert.deepEqual(await me.find('warehouse'), []);
  assert.match(await me.get(path), /there is no note/);
});

test('a bad call says what is wrong, and loses nothing', async (t) => {
  const { me } = await startMemory(t);
  const path = await me.store('x'.repeat(8000));
  assert.match(await me.write({ path, text: ' ' }), /needs text/);
  assert.match(await me.write({ path }), /needs text/);
  assert.match(await me.write({ path, text: 'x'.repeat(8001) }), /at most 8000 bytes/);
  assert.match(await me.write({ path, text: 'x', namespace: 'team' }), /cannot be moved/);
  assert.match(await me.write({ delete: true }), /give the path/);
  assert.match(await me.write({ text: 'x', namespace: 'team' }), /no namespace "team"/);
  assert.match((await me.round([['memory_search', { query: ' ' }]]))[0], /query is empty/);
  assert.equal(JSON.parse(await me.get(path)).text.length, 8000);
});

test('a conversation that says the same twice makes one note', async (t) => {
  const ann = (await startMemory(t)).guest('ann');
  assert.equal(await ann.store('Likes oolong.'), await ann.store('Likes oolong.\n'));
});

test('keywords match without case, accents or endings', async (t) => {
  const { me } = await startMemory(t);
  const cases = {
    'Paczka czeka w Łodzi.': ['lodzi', 'ŁODZI'],
    'Klient zglosil blad.': ['błąd', 'zgłosił'],
    'Brak płatności za fakturę.': ['platnosc', 'faktura', 'płatności'.normalize('NFD')],
    'Große Straße, København': ['strasse', 'kobenhavn'],
    'Crème brûlée': ['creme'],
    'Заказ отправлен': ['ЗАКАЗ'],
    '明日は東京に行きます': ['東京'],
    'She was charged for FL-1042.': ['charges', 'fl-1042', '1042'],
  };
  await me.round(Object.keys(cases).map((text) => ['memory_store', { text }]));
  for (const [text, queries] of Object.entries(cases)) {
    for (const query of queries) assert.deepEqual(await me.find(query), [text], query);
  }
});

test('a query is text, whatever it would mean to the index', async (t) => {
  const { me } = await startMemory(t);
  await me.store('green tea');
  for (const query of ['"tea', 'tea AND', 'NOT tea', 'text:tea', 'NEAR(tea', '-tea*', "tea'; --", 'a\0tea', '^{tea}']) {
    assert.deepEqual(await me.find(query), ['green tea'], query);
  }
  for (const query of ['*', '"', '()', 'gr*', 'word '.repeat(5000)]) assert.deepEqual(await me.find(query), []);
});

test('without an embedding provider, the result and the status say so', async (t) => {
  const { me, status, engine } = await startMemory(t);
  assert.match((await me.search('tea')).notice, /keyword only/);
  assert.equal((await status()).search, 'keywords only');
  assert.match((await engine.run(['status'])).stdout, /main +own +keywords only/);
});

test('kill -9 loses no stored note, private or shared', async (t) => {
  const { me, engine } = await startMemory(t, { memory: GRANTS });
  await Promise.all([me.store('kettle one'), me.store('kettle two', 'team')]);
  await engine.restart(() => engine.crash());
  assert.deepEqual((await me.find('kettle')).sort(), ['kettle one', 'kettle two']);
});

test('a memory from a newer release is refused, and left as it is', async (t) => {
  const { me, engine } = await startMemory(t);
  await me.store('kept');
  await engine.stop();
  engine.query('agents/main/memory/memory.sqlite', 'PRAGMA user_version = 99');
  const content = () => fs.readFileSync(engine.path('state/agents/main/memory/memory.sqlite'));
  const before = content();
  await engine.start();
  assert.match(await me.write({ text: 'more' }), /out of order/);
  assert.match((await engine.waitForLog('memory failed')).cause, /version 99, from a newer release/);
  assert.deepEqual(content(), before);
});

test('an agent that does not use its memory has no file and no thread for it', async (t) => {
  const { me, engine } = await startMemory(t, { memory: GRANTS, files: { 'main/knowledge/faq.md': 'Tea.' } });
  const traces = () => [
    fs.existsSync(engine.path('state/agents/main/memory')), fs.existsSync(engine.path('state/shared-memory')),
    ...[engine.workerPid('main'), engine.process.pid].map((pid) => fs.readdirSync(`/proc/${pid}/task`).length > 1),
  ];
  await engine.chat('hello');
  assert.deepEqual(traces(), [false, false, false, false]);
  await me.search('tea');
  assert.deepEqual(traces(), [true, true, true, true]);
});
