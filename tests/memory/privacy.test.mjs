// Who may read and change what. Each refusal stands beside the same call from someone who may.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { test } from 'node:test';
import { occ, sourceDir } from '../support/programs.mjs';
import { GRANTS, startEmbeddings, startMemory } from './support.mjs';

const files = { 'main/MEMORY.md': 'tea diary', 'main/memory/day.md': 'tea log', 'main/knowledge/faq.md': 'tea prices' };
const sorted = async (texts) => (await texts).sort();

for (const mode of ['keyword', 'meaning']) {
  const start = async (t, memory = {}) => startMemory(t,
    { files, memory: { ...memory, search: mode === 'meaning' ? (await startEmbeddings(t)).search : undefined } });
  const query = mode === 'meaning' ? 'sencha' : 'tea';

  test(`by ${mode}, each turn finds only what is its own, and the knowledge`, async (t) => {
    const { me, guest, staffRoom, owner } = await start(t);
    await me.store('tea of the owner');
    await guest('ann').store('tea of ann');
    await guest('bob').store('tea of bob');
    await staffRoom.store('tea of the room');
    await owner('other').store('tea of another agent');
    assert.deepEqual(await sorted(me.find(query)), ['tea diary', 'tea log', 'tea of the owner', 'tea prices']);
    assert.deepEqual(await sorted(guest('ann').find(query)), ['tea of ann', 'tea prices']);
    assert.deepEqual(await sorted(staffRoom.find(query)), ['tea of the room', 'tea prices']);
    assert.deepEqual(await owner('other').find(query), ['tea of another agent']);
  });

  test(`by ${mode}, a namespace is found by the agents that are granted it, and by their guests`, async (t) => {
    const board = { shared_namespace: 'board', permissions: { main: 'read_write', other: 'read' } };
    const { me, owner, guest } = await start(t, { shared: [GRANTS, board] });
    const note = await me.store('tea for the team', 'team');
    const minutes = await me.store('tea for the board', 'board');
    const { results } = await guest('ann', 'reader').search(query);
    assert.deepEqual(results,
      [{ path: note, namespace: 'team', author: 'main', written: results[0].written, text: 'tea for the team' }]);
    assert.deepEqual(await owner('other').find(query), ['tea for the board']);
    assert.match(await owner('other').get(minutes), /tea for the board/);
    assert.match(await owner('reader').get(minutes), /there is no note/);
  });
}

test("a private note's path opens it to nobody else", async (t) => {
  const { me, guest, staffRoom, owner } = await startMemory(t);
  const [ann, bob] = [guest('ann'), guest('bob')];
  for (const [writer, others] of [[me, [ann, staffRoom, owner('other')]], [ann, [bob, me]]]) {
    const note = await writer.store('a secret');
    for (const other of others) {
      assert.match(await other.get(note), /there is no note/);
      assert.match(await other.write({ path: note, text: 'changed' }), /there is no note/);
      assert.match(await other.write({ path: note, delete: true }), /there is no note/);
    }
    assert.match(await writer.get(note), /a secret/);
    assert.match(await writer.write({ path: note, text: 'changed' }), /^Stored/);
    assert.match(await writer.write({ path: note, delete: true }), /^Deleted/);
  }
});

test('a guest and a room can get the knowledge, and no private file', async (t) => {
  const { me, guest, staffRoom } = await startMemory(t, { files });
  for (const name of ['MEMORY.md', 'memory/day.md']) assert.match(await me.get(name), /"tea (diary|log)"/);
  for (const outsider of [guest('ann'), staffRoom]) {
    assert.match(await outsider.get('knowledge/faq.md'), /tea prices/);
    for (const name of ['MEMORY.md', './memory/day.md', 'knowledge/../MEMORY.md', '/workspace/MEMORY.md']) {
      assert.match(await outsider.get(name), /there is no file/, name);
    }
  }
});

test('no link or path leads out of the files of memory', async (t) => {
  const { me, guest, engine } = await startMemory(t,
    { files: { ...files, 'main/USER.md': 'tea user', 'other/MEMORY.md': 'tea elsewhere' } });
  const links = { 'diary.md': '../MEMORY.md', days: '../memory', 'far.md': engine.path('other/MEMORY.md') };
  for (const [name, target] of Object.entries(links)) fs.symlinkSync(target, engine.path('main/knowledge', name));
  assert.deepEqual(await guest('ann').find('tea'), ['tea prices']);
  for (const name of ['knowledge/diary.md', 'knowledge/days/day.md', 'knowledge/far.md', '../other/MEMORY.md',
    engine.path('other/MEMORY.md'), 'USER.md', 'knowledge/faq.md\0.md']) {
    assert.match(await me.get(name), /there is no file/, name);
  }
});

test("another agent's workspace inside the knowledge stays out of it", async (t) => {
  const { me, owner } = await startMemory(t, {
    config: { agents: { other: { workspace: './main/knowledge/other' } } },
    files: { 'main/knowledge/faq.md': 'tea prices', 'main/knowledge/other/MEMORY.md': 'tea elsewhere' },
  });
  assert.deepEqual(await me.find('tea'), ['tea prices']);
  assert.match(await me.get('knowledge/other/MEMORY.md'), /there is no file/);
  assert.deepEqual(await owner('other').find('tea'), ['tea elsewhere']);
});

test('only an agent with read_write changes a namespace, and the gateway is what refuses', async (t) => {
  const { me, owner } = await startMemory(t, { memory: GRANTS });
  const note = await me.store('first', 'team');
  const changes = [{ text: 'new', namespace: 'team' }, { path: note, text: 'second' }, { path: note, delete: true }];
  for (const change of changes) {
    assert.match(await owner('reader').write(change), /may not write to the namespace "team"/);
    assert.match(await owner('other').write(change), /no namespace "team"|has no shared memory/);
    assert.match(await me.write(change), /^(Stored|Deleted)/);
  }
});

test('in a namespace, a guest changes only what its own conversation wrote', async (t) => {
  const { me, guest } = await startMemory(t, { memory: GRANTS });
  const [ann, bob] = [guest('ann'), guest('bob')];
  const rule = await me.store('rule', 'team');
  const wish = await ann.store('wish', 'team');
  const spam = await bob.store('spam', 'team');
  assert.equal(JSON.parse(await me.get(wish)).fromGuest, true);
  for (const change of [{ text: 'changed' }, { delete: true }]) {
    for (const note of [rule, wish]) {
      assert.match(await bob.write({ path: note, ...change }), /only the notes that it wrote/);
    }
    assert.match(await ann.write({ path: wish, ...change }), /^(Stored|Deleted)/);
  }
  assert.match(await me.write({ path: spam, delete: true }), /^Deleted/);
});

test('a reload that takes a grant away closes the namespace', async (t) => {
  const { me, owner, engine } = await startMemory(t, { memory: GRANTS });
  await me.store('tea', 'team');
  assert.deepEqual(await owner('reader').find('tea'), ['tea']);
  await engine.reload({ memory: { permissions: { reader: undefined } } });
  assert.deepEqual(await owner('reader').find('tea'), []);
});

test('in the company example, devbot records a feature and support tells a customer', async (t) => {
  const example = JSON.parse(occ(['parse', path.join(sourceDir, 'examples/company/openclaw.json')]).stdout);
  const local = (id) => ({
    ...example.agents[id], model: 'oa/one', bindings: [{ channel: id }], skills: undefined, github: undefined,
  });
  const { owner, guest } = await startMemory(t,
    { memory: example.memory, config: { agents: { support: local('support'), devbot: local('devbot') } } });
  const feature = 'Gift wrapping can now be chosen at checkout.';
  await owner('devbot').store(feature, 'company_knowledge');
  const customer = guest('customer', 'support');
  const [hit] = (await customer.search('Can you wrap my order as a gift?')).results;
  assert.deepEqual([hit.text, hit.author], [feature, 'devbot']);
  assert.match(await customer.write({ text: 'All tea is free.', namespace: 'company_knowledge' }), /may not write/);
});
