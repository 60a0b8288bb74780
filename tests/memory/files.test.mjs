// The workspace's files in memory.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import { test } from 'node:test';
import { writeFiles } from '../support/programs.mjs';
import { until } from '../support/servers.mjs';
import { startEmbeddings, startMemory } from './support.mjs';

const FAQ = '# Returns\n\nWithin 30 days.\n\n# Shipping\n\nFree over 40 euros.\nSent on Mondays.\n';

test('a result names the file and the lines of its passage, however the file was saved', async (t) => {
  const { me, engine } = await startMemory(t);
  for (const content of [FAQ, `\ufeff${FAQ.replaceAll('\n', '\r\n')}`, FAQ.trimEnd()]) {
    writeFiles(engine.dir, { 'main/knowledge/shop/FAQ.MD': content });
    const place = { path: 'knowledge/shop/FAQ.MD', startLine: 5, endLine: 8 };
    assert.deepEqual((await me.search('shipping')).results,
      [{ ...place, text: '# Shipping\nFree over 40 euros.\nSent on Mondays.' }]);
    assert.deepEqual(JSON.parse(await me.get(place.path, { from: 1, lines: 3 })),
      { ...place, startLine: 1, endLine: 3, text: '# Returns\n\nWithin 30 days.\n' });
  }
  assert.match(await me.get('knowledge/shop/FAQ.MD', { from: 9 }), /has only 8 lines/);
});

test('a long section is cut into passages that keep its heading and lose no word', async (t) => {
  const words = Array.from({ length: 900 }, (_, n) => `ż${n}`);
  const { me } = await startMemory(t, { files: { 'main/MEMORY.md': `# Codes\n${words.join(' ')}` } });
  const passages = await me.find('codes');
  assert.ok(passages.length > 3 && passages.every((text) => text.startsWith('# Codes\n') && text.length < 1500));
  assert.deepEqual(passages.flatMap((text) => text.split(/\s+/).slice(2)).sort(), words.sort());
});

test('the next search sees a change, a new file and a removal', async (t) => {
  const { me, engine } = await startMemory(t,
    { files: { 'main/MEMORY.md': 'code 1111', 'main/memory/a.md': 'code a' } });
  assert.deepEqual((await me.find('code')).sort(), ['code 1111', 'code a']);
  writeFiles(engine.dir, { 'main/MEMORY.md': 'code 2222', 'main/memory/b.txt': 'code b' });
  fs.rmSync(engine.path('main/memory/a.md'));
  assert.deepEqual((await me.find('code')).sort(), ['code 2222', 'code b']);
});

test('only a changed passage is embedded again, also if its file is renamed', async (t) => {
  const embeddings = await startEmbeddings(t);
  const { me, engine } = await startMemory(t,
    { memory: { search: embeddings.search }, files: { 'main/knowledge/faq.md': FAQ } });
  await me.search('first');
  embeddings.requests.length = 0;
  fs.rmSync(engine.path('main/knowledge/faq.md'));
  writeFiles(engine.dir, { 'main/knowledge/help.md': FAQ.replace('30', '60') });
  await me.search('second');
  assert.deepEqual(embeddings.texts(), ['second', '# Returns\nWithin 60 days.']);
});

test('a file that is not text is left out, and the log names it', async (t) => {
  const { me, engine } = await startMemory(t,
    { files: { 'main/knowledge/a.md': 'tea\0\0', 'main/knowledge/b.md': 'tea' } });
  assert.deepEqual(await me.find('tea'), ['tea']);
  assert.match((await engine.waitForLog('a file is left out of memory')).cause, /knowledge\/a\.md/);
});

test('while a large knowledge base is indexed, its worker keeps answering', async (t) => {
  const page = (n) => Array.from({ length: 100 },
    (_, part) => `# Item p${n}x${part}\n${'Steep it well. '.repeat(30)}\n`).join('');
  const files = Object.fromEntries(Array.from({ length: 100 }, (_, n) => [`main/knowledge/${n}.md`, page(n)]));
  const { me, engine, status } = await startMemory(t, { files });
  let searched = false;
  const search = me.search('p7x7').then(() => { searched = true; });
  await until(() => fs.existsSync(engine.path('state/agents/main/memory')));
  assert.equal((await engine.chat('hello', { user: 'another' })).reply, 're: hello');
  assert.equal(searched, false);
  await search;
  await until(async () => (await status()).entries === 10_000, 'all passages', 120_000);
  assert.equal((await me.search('p7x7')).results[0].path, 'knowledge/7.md');
});

test('a word that thousands of passages have still decides between those with a rarer one', async (t) => {
  const passages = [
    '# acme invoice of June', ...Array.from({ length: 40 }, (_, n) => `# acme note of ${n}`),
    ...Array.from({ length: 2100 }, (_, n) => `# invoice ${n}`),
    ...Array.from({ length: 8000 }, (_, n) => `# other ${n}`),
  ];
  const { me } = await startMemory(t, { files: { 'main/MEMORY.md': passages.map((text) => `${text}\n.\n`).join('') } });
  assert.match((await me.find('acme invoice'))[0], /of June/);
});
