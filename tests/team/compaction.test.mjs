import assert from 'node:assert/strict';
import test from 'node:test';
import { merge, startEngine } from '../support/engine.mjs';
import { seededRandom } from '../support/programs.mjs';
import { history, onEveryStore, resultOf } from './support.mjs';
import { obey } from '../tools/support.mjs';

const wantsSummary = ({ system }) => system === 'You summarise conversations.';
const numbersIn = ({ messages }) => messages.flatMap(({ text }) => text.match(/#\d+/g) ?? []);
const upTo = (last) => Array.from({ length: last + 1 }, (_, n) => `#${n}`);
const line = (n) => `#${n} ${'word '.repeat(40)}`;

// Its summaries list the numbers that it was shown, so a turn that is lost or repeated shows.
const summariser = (otherwise = () => 'ok') => (request) => (
  wantsSummary(request) ? `gist ${numbersIn(request).join(' ')}` : otherwise(request));

function start(t, { defaults = {}, tools = [], config = {}, script = summariser(), ...rest } = {}) {
  const main = { workspace: './work', tools: { allow: tools } };
  const agents = { defaults: { model: 'oa/small', ...defaults }, main };
  const closed = { tools: { deny: tools.length ? [] : ['*'] } };
  return startEngine(t, { config: merge({ agents, ...closed }, config), script, ...rest });
}

onEveryStore(test, 'every turn reaches the model once, in the summary or after it', async (t, store) => {
  const { engine, provider } = await start(t, { defaults: { session_store: store } });
  for (let n = 0; n < 50; n++) {
    if (n % 20 === 19) await engine.restart(() => engine.crash());
    assert.equal((await engine.chat(line(n))).reply, 'ok');
    assert.deepEqual(numbersIn(provider.requests.at(-1)), upTo(n));
  }
  const { system, messages } = provider.requests.at(-1);
  assert.match(messages[0].text, /^\[Summary.*\ngist #0 /);
  assert.doesNotMatch(system, /gist/);
  assert.ok(provider.requests.filter(wantsSummary).length <= 5, 'it happens seldom');
  assert.ok(provider.requests.every(({ raw }) => raw.length < 1500 * 3.5));
});

for (const model of ['oa/small', 'an/small']) {
  // The provider refuses any request in which a call and its result are parted.
  test(`${model} gets whole pairs and every turn, when tools fill the window`, async (t) => {
    const random = seededRandom(model.charCodeAt(0));
    const below = (limit) => Math.floor(random() * limit);
    const files = Object.fromEntries(Array.from({ length: 20 }, (_, n) => [`work/${n}`, 'x'.repeat(n ** 2 * 4)]));
    const script = summariser(({ last }) => (
      last.role === 'user' && below(3) ? { calls: [{ name: 'read', arguments: { path: `${below(20)}` } }] } : 'ok'));
    const limits = { history_cache_bytes: 0 };
    const { engine, provider } = await start(t, { defaults: { model }, tools: ['read'], files, script, limits });
    for (let n = 0; n < 60; n++) {
      if (n === 30) await engine.reload({ gateway: { limits: { history_cache_bytes: 1 << 20 } } });
      const from = provider.requests.length;
      assert.equal((await engine.chat(`#${n} ${'y'.repeat(below(100))}`)).reply, 'ok');
      assert.deepEqual(numbersIn(provider.requests.slice(from).find((each) => !wantsSummary(each))), upTo(n));
    }
    assert.ok(provider.requests.some(wantsSummary));
  });
}

test('a summary is not streamed, counts in usage, and is made without the private prompt', async (t) => {
  const { engine, provider } = await start(t, { files: { 'work/MEMORY.md': 'private-memory' } });
  let answer;
  for (let n = 0; !provider.requests.some(wantsSummary); n++) {
    answer = await engine.chat(line(n), { stream: true, stream_options: { include_usage: true } });
  }
  assert.doesNotMatch(answer.text, /gist/);
  assert.match(answer.text, /"completion_tokens":10\b/);
  assert.deepEqual(provider.requests.slice(-2).map(({ raw }) => raw.includes('private-memory')), [false, true]);
});

for (const [how, failure] of [['fails', { status: 500 }], ['is empty', ' ']]) {
  test(`if a summary ${how}, the turn goes on trimmed, and a later one loses nothing`, async (t) => {
    const script = (request) => (wantsSummary(request) ? failure : 'ok');
    const { engine, provider } = await start(t, { script });
    for (let n = 0; n < 22; n++) assert.equal((await engine.chat(line(n))).reply, 'ok');
    assert.ok(!numbersIn(provider.requests.at(-1)).includes('#0'));
    provider.script = summariser();
    await engine.chat(line(22));
    assert.deepEqual(numbersIn(provider.requests.at(-1)), upTo(22));
  });
}

test('it can be turned off, and catches up when it is turned on', async (t) => {
  const { engine, provider } = await start(t, { defaults: { compaction: { enabled: false } } });
  for (let n = 0; n < 30; n++) await engine.chat(line(n));
  assert.ok(!provider.requests.some(wantsSummary));
  await engine.reload({ agents: { defaults: { compaction: { enabled: true } } } });
  await engine.chat(line(30));
  assert.deepEqual(numbersIn(provider.requests.at(-1)), upTo(30));
});

test('a reader gets all that was said and no summary, and /new leaves the summary behind', async (t) => {
  const { engine, provider } = await start(t, { tools: ['sessions_history'], script: summariser(obey) });
  for (let n = 0; n < 12; n++) await engine.chat(line(n));
  assert.ok(provider.requests.some(wantsSummary));
  await engine.reload({ agents: { defaults: { model: 'oa/one' } } });
  const { messages } = resultOf((await engine.chat(history())).reply);
  assert.deepEqual(numbersIn({ messages }), upTo(11).flatMap((number) => [number, number]));
  await engine.chat('/new hello');
  await engine.restart();
  await engine.chat('again');
  assert.deepEqual(provider.requests.at(-1).messages.map(({ text }) => text), ['hello', 're: hello', 'again']);
});
