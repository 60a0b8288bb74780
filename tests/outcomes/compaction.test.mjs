// A summary replaces what it covers for good, so no mishap may leave a fact out of one.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { startEngine } from '../support/engine.mjs';
import { event } from '../support/provider.mjs';
import { deltas, rawStream } from './support.mjs';

const wantsSummary = ({ system }) => system === 'You summarise conversations.';
const factsIn = ({ messages }) => messages.flatMap(({ text }) => text.match(/#\d+/g) ?? []);
const upTo = (count) => Array.from({ length: count }, (_, n) => `#${n}`);
const gist = (request) => (wantsSummary(request) ? factsIn(request).join(' ') : 'ok');
const onModel = (model) => ({ agents: { defaults: { model } }, tools: { deny: ['*'] } });

async function tell(engine, count) {
  for (const fact of upTo(count)) assert.equal((await engine.chat(`${fact} ${'word '.repeat(60)}`)).reply, 'ok');
}

test('a fallback with a small window answers, and leaves the history as it is', async (t) => {
  const { engine, provider } = await startEngine(t, { script: gist, config: onModel({ primary: 'oa/one', fallbacks: ['an/small'] }) });
  await tell(engine, 40);
  provider.script = (request) => (request.api === 'openai' ? { fault: 'busy' } : gist(request));
  assert.equal((await engine.chat('now')).reply, 'ok');
  provider.script = gist;
  await engine.chat('later');
  assert.deepEqual([factsIn(provider.requests.at(-1)), provider.requests.some(wantsSummary)], [upTo(40), false]);
});

test('so does one whose window turns out to be smaller than was thought', async (t) => {
  const { engine, provider } = await startEngine(t, { script: gist, config: onModel({ primary: 'oa/one', fallbacks: ['an/one'] }) });
  await tell(engine, 40);
  provider.script = (request) => {
    if (request.api === 'openai') return { fault: 'busy' };
    return request.raw.length > 12_000 ? { fault: 'overflow' } : gist(request);
  };
  assert.equal((await engine.chat('now')).reply, 'ok');
  assert.ok(!provider.requests.some(wantsSummary));
});

test('after a change to a far smaller model, summaries catch up on all of it', async (t) => {
  const { engine, provider } = await startEngine(t, { script: gist, config: onModel('oa/one') });
  await tell(engine, 80);
  await engine.reload(onModel('oa/small'));
  for (let n = 0; n < 4; n++) await engine.chat('more');
  assert.deepEqual(factsIn(provider.requests.at(-1)), upTo(80));
});

for (const [flaw, summary] of Object.entries({
  'is cut': { text: '#0 and then', ending: 'length' },
  'is only reasoning': { reasoning: '#0 matters most.' },
  'is only reasoning in tags': '<think>#0 matters most.',
  'is refused': { text: 'I cannot', ending: 'filter' },
  'is declined in words': deltas([{ refusal: 'I cannot help with that.' }]),
  'is declined in words, on Responses': rawStream(...[
    { type: 'response.refusal.delta', delta: 'I cannot help with that.' }, { type: 'response.completed', response: {} }].map(event)),
  'is too long to make room': 'word '.repeat(1000),
})) {
  test(`a summary that ${flaw} is not accepted`, async (t) => {
    const script = (request) => (wantsSummary(request) ? summary : 'ok');
    const { engine, provider } = await startEngine(t, { script, config: onModel(/Responses/.test(flaw) ? 're/small' : 'oa/small') });
    await tell(engine, 14);
    assert.ok(engine.logged('history not compacted').length);
    provider.script = gist;
    await engine.chat('more');
    assert.deepEqual(factsIn(provider.requests.at(-1)), upTo(14));
  });
}

test('a summary that is longer than was asked for is kept whole', async (t) => {
  const script = (request) => (wantsSummary(request) ? `${'Well. '.repeat(200)}${gist(request)}` : 'ok');
  const { engine, provider } = await startEngine(t, { script, config: onModel('oa/small') });
  await tell(engine, 14);
  assert.deepEqual([factsIn(provider.requests.at(-1)), provider.requests.some(wantsSummary)], [upTo(14), true]);
});
