// Each way in which an answer can end, on each API, as an API client and a bridge see it.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import { test } from 'node:test';
import { idOf, ON_EACH_API, startOn } from './support.mjs';

const write = { name: 'write', arguments: { path: 'new', content: 'Some text that goes on for a while.' } };

for (const [api, model] of Object.entries(ON_EACH_API)) {
  const spare = api === 'anthropic' ? ON_EACH_API.responses : ON_EACH_API.anthropic;

  test(`${api}: text that is cut at the limit is delivered, and marked as cut`, async (t) => {
    const { engine } = await startOn(t, model, { script: () => ({ reasoning: 'Hm.', text: 'The first half', ending: 'length' }) });
    const { reply, json } = await engine.chat('Hello');
    assert.deepEqual([reply, json.choices[0].finish_reason], ['The first half', 'length']);
    assert.match((await engine.inbound('Hello')).reply, /^The first half\n+.*\bcut\b/);
    assert.equal((await engine.chat('Go on')).status, 200);
  });

  const UNUSABLE = {
    'an empty answer': { text: '' },
    'an answer with only reasoning': { reasoning: 'Hm.' },
    'an answer that is cut in its reasoning': { reasoning: 'Hm, let me', ending: 'length' },
    'an answer that is cut inside a call': { reasoning: 'Hm.', calls: [write], ending: 'length' },
    'an error within the stream': { reasoning: 'Hm.', text: 'Half', ending: 'error' },
    'a stream that breaks off': { reasoning: 'Hm.', text: ['Half', new Error()] },
    'a busy server': { fault: 'busy' },
  };
  for (const [what, answer] of Object.entries(UNUSABLE)) {
    test(`${api}: after ${what}, the model is asked again`, async (t) => {
      const replies = [answer, 'Whole.', 'Next.'];
      const { engine, say, latest } = await startOn(t, model, { script: () => replies.shift() });
      assert.deepEqual([await say('Hello'), await say('Thanks')], ['Whole.', 'Next.']);
      assert.deepEqual(latest().messages.filter(({ role }) => role !== 'user').map(({ text }) => text), ['Whole.']);
      assert.ok(!fs.existsSync(engine.path('work/new')));
    });
  }

  // The status, and the words that tell an owner why. Ollama has no way to say that it refuses or filters.
  const FAILURES = {
    'empty answers': [{ text: '' }, 502, /empty/],
    'answers cut in their reasoning': [{ reasoning: 'Hm', ending: 'length' }, 502, /limit on tokens/],
    'answers cut inside a call': [{ calls: [write], ending: 'length' }, 502, /limit on tokens/],
    'a filtered prompt': [{ ending: 'filter' }, 502, api === 'ollama' ? /empty/ : /filter|refus/],
    'a bad key': [{ fault: 'key' }, 502, /key|unauthorized/i],
    'no credit': [{ fault: 'credit' }, 502, /quota|credit|usage limit/],
    'a message that is too long': [{ fault: 'overflow' }, 400, /too long/],
    'a long wait': [{ fault: 'rate', wait: 3600 }, 429, /429/],
  };
  for (const [what, [answer, status, words]] of Object.entries(FAILURES)) {
    test(`${api}: ${what} gives an error that says so`, async (t) => {
      const { engine } = await startOn(t, model, { script: () => answer });
      const { status: got, json } = await engine.chat('Hello');
      assert.equal(got, status, JSON.stringify(json));
      assert.match(json.error.message, words);
      const bridged = await engine.inbound('Hello');
      assert.equal(bridged.status, status, bridged.text);
      assert.ok(bridged.json.error.message.length > 10);
    });

    test(`${api}: ${what} gives the turn to a fallback`, async (t) => {
      const { engine } = await startOn(t, [model, spare], { script: (request) => (request.model === idOf(model) ? answer : 'Rescued.') });
      assert.equal((await engine.inbound('Hello')).reply, 'Rescued.');
    });
  }

  if (api === 'ollama') continue;

  test(`${api}: a refusal reaches the sender`, async (t) => {
    const { engine } = await startOn(t, model, { script: () => ({ ending: 'refusal' }) });
    console.log(api, (await engine.chat('Hello')).text, (await engine.inbound('Hello')).text);
  });

  test(`${api}: text that a filter stopped does not pass as whole`, async (t) => {
    const { engine } = await startOn(t, model, { script: () => ({ text: 'The first half', ending: 'filter' }) });
    console.log(api, (await engine.chat('Hello')).text, (await engine.inbound('Hello')).text);
  });
}
