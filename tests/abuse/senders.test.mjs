// One sender who floods the engine, or crashes a worker, harms nobody else.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { QUICK, startOnTelegram } from '../channels/start.mjs';
import { startTelegram } from '../channels/telegram.mjs';
import { startCluster } from '../cluster/support.mjs';
import { childrenOf, startEngine } from '../support/engine.mjs';
import { never } from '../support/provider.mjs';
import { gate, until } from '../support/servers.mjs';
import { assertRefused, holding, KIB, MIB } from './support.mjs';

async function startClusterOnTelegram(t, { limits, script }) {
  const telegram = await startTelegram(t);
  const { nodes: [engine], redis } = await startCluster(t, {
    size: 1, script, limits: { ...QUICK, ...limits }, config: { channels: { telegram: telegram.config } },
  });
  return { engine, telegram, redis };
}

const setAside = async (engine) => (
  (await engine.command('inbox', 'list')).inbox.filter(({ state }) => state === 'set-aside'));

for (const [inbox, start] of [['SQLite', startOnTelegram], ['Redis', startClusterOnTelegram]]) {
  test(`${inbox}: of a flood, only set_aside_per_day messages are kept, and the rest are logged`, async (t) => {
    const { engine, telegram } = await start(t, { limits: { guest_turns_per_minute: 1, set_aside_per_day: 3 } });
    for (let n = 0; n < 50; n++) telegram.say({ text: `m${n}` });
    ['a', 'b'].forEach((text) => telegram.say({ user: 7, text }));
    await until(() => engine.logged('message dropped').length === 50 && !telegram.updates.length);
    assert.deepEqual((await setAside(engine)).map(({ text }) => text), ['b', 'm3', 'm2', 'm1']);
    assert.equal(engine.logged('message dropped').filter(({ reason }) => /set_aside_per_day/.test(reason)).length, 46);
  });

  test(`${inbox}: a channel's sender who has used their share is told, and others are answered`, async (t) => {
    const { script, release } = holding();
    const { engine, telegram } = await start(t, { script, limits: { sender_queued_bytes: 4 * KIB } });
    ['hold 1', 'hold 2', 'over'].forEach((text) => telegram.say({ text }));
    telegram.say({ user: 7, text: 'hi' });
    const posts = Object.fromEntries((await telegram.posted(2)).map(({ chat, text }) => [chat, text]));
    assert.equal(posts[7], 'ok');
    assert.match(posts[42], /too many messages/);
    const [kept, ...others] = await setAside(engine);
    assert.deepEqual([kept.text, others], ['over', []]);
    assert.match(kept.reason, /sender_queued_bytes/);
    await release();
    await telegram.posted(4);
    await engine.command('inbox', 'retry', 'all');
    await telegram.posted(5);
    telegram.say({ text: 'later' });
    assert.equal((await telegram.posted(6))[5].text, 'ok');
  });
}

test('by default, a bridged sender cannot fill the queue, through however many rooms', async (t) => {
  const { script, queue, release } = holding();
  const { engine } = await startEngine(t, { script, limits: { concurrent_turns: 1 } });
  const send = (room, text) => engine.inbound(text, { peer: { kind: 'group', id: `${room}` } });
  await queue(engine, () => engine.inbound('hold'));
  const large = 'x'.repeat(4 * MIB - KIB);
  for (let room = 0; room < 4; room++) await queue(engine, () => send(room, large));
  assertRefused(await send('last', 'hi'), 429, /sender_queued_bytes/);
  await queue(engine, () => engine.inbound('hi', { senderId: 'another' }));
  assert.equal((await release()).at(-1), 200);
});

test('a sender has one share in a whole cluster, and gets it back', async (t) => {
  const { script, queue, release } = holding();
  const { nodes: [a, b] } = await startCluster(t, { script, limits: { sender_queued_bytes: 4 * KIB } });
  for (const node of [a, b]) await queue(node, () => node.inbound('hold'));
  for (const node of [a, b]) assertRefused(await node.inbound('hi'), 429, /sender_queued_bytes/);
  assert.equal((await a.inbound('hi', { senderId: 'another' })).reply, 'ok');
  assert.deepEqual(await release(), [200, 200]);
  assert.equal((await b.inbound('hi')).reply, 'ok');
});

test("a sender's files are fetched for one conversation at a time", async (t) => {
  const { script, release } = holding();
  const { telegram } = await startOnTelegram(t, {
    script, channel: { groupPolicy: 'open', groups: { '*': { requireMention: false } } },
  });
  telegram.files.set('png', Buffer.from('\x89PNG\r\n\x1a\n', 'latin1'));
  const photo = [{ file_id: 'png' }];
  telegram.say({ caption: 'hold', photo });
  for (const id of [-1, -2]) telegram.say({ caption: 'look', photo, chat: { id, type: 'group' } });
  telegram.say({ user: 7, caption: 'look', photo });
  assert.equal((await telegram.posted())[0].chat, '7');
  await until(() => telegram.callsOf('getFile').length >= 2);
  assert.equal(telegram.callsOf('getFile').length, 2);
  await release();
  await telegram.posted(4);
});

test('a turn that keeps crashing its worker fails alone', async (t) => {
  const BESIDE = 10;
  const { engine, provider } = await startEngine(t);
  const timesAsked = (text) => provider.requests.filter(({ last }) => last.text === text).length;
  const spared = gate();
  // The others are under way at both crashes that they share, and done before the poison's last.
  provider.script = async ({ last }) => {
    const round = timesAsked(last.text);
    if (last.text !== 'poison') return round < 3 ? never : 'ok';
    await (round < 3 ? until(() => provider.requests.length === round * (BESIDE + 1)) : spared);
    const [worker] = await until(() => childrenOf(engine.spawnerPid).length === 1 && childrenOf(engine.spawnerPid));
    process.kill(worker, 'SIGKILL');
    return never;
  };
  const poison = engine.chat('poison');
  const beside = await Promise.all(Array.from({ length: BESIDE }, (_, n) => engine.chat(`${n}`, { user: `${n}` })));
  assert.deepEqual(beside.map(({ reply }) => reply), Array(BESIDE).fill('ok'));
  await until(() => timesAsked('poison') === 3);
  spared.open();
  assertRefused(await poison, 503, /worker crashed/);
  assert.equal(engine.storedMessages().length, 2 * BESIDE);
});
