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

  // The status, and the words that tell an owner why. Ollama has no filter, and no credit but a limit that ends.
  const FAILURES = {
    'empty answers': [{ text: '' }, 502, /empty/],
    'answers cut in their reasoning': [{ reasoning: 'Hm', ending: 'length' }, 502, /limit on tokens/],
    'answers cut inside a call': [{ calls: [write], ending: 'length' }, 502, /limit on tokens/],
    ...(api !== 'ollama' && {
      'a filtered prompt': [{ ending: 'filter' }, 400, /content_filter|refusal|SAFETY/],
      'text that a filter stopped': [{ text: 'The first half', ending: 'filter' }, 400, /content_filter|refusal|SAFETY/],
    }),
    'a bad key': [{ fault: 'key' }, 502, /key|unauthorized/i],
    'no credit': [{ fault: 'credit' }, api === 'ollama' ? 429 : 502, /quota|credit|usage limit/],
    'a message that is too long': [{ fault: 'overflow' }, 400, /too long/],
    'a long wait': [{ fault: 'rate', wait: 3600 }, 429, /429/],
  };
  for (const [what, [answer, status, words]] of Object.entries(FAILURES)) {
    test(`${api}: after ${what}, the error says so`, async (t) => {
      const { engine } = await startOn(t, model, { script: () => answer });
      const { status: got, json } = await engine.chat('Hello');
      assert.equal(got, status, JSON.stringify(json));
      assert.match(json.error.message, words);
      const bridged = await engine.inbound('Hello');
      assert.deepEqual([bridged.status, bridged.json.error.code, bridged.reply], [status, json.error.code, undefined]);
    });

    test(`${api}: after ${what}, a fallback has the turn`, async (t) => {
      const { engine } = await startOn(t, [model, spare], { script: (request) => (request.model === idOf(model) ? answer : 'Rescued.') });
      assert.equal((await engine.inbound('Hello')).reply, 'Rescued.');
    });
  }
}

for (const api of ['openai', 'responses']) {
  test(`${api}: a refusal in words is the reply`, async (t) => {
    const { engine, say } = await startOn(t, ON_EACH_API[api], { script: () => ({ ending: 'refusal' }) });
    assert.match(await say('Hello'), /can't help/);
    assert.match(await say('Please'), /can't help/);
    assert.match((await engine.inbound('Hello')).reply, /can't help/);
  });
}

for (const api of ['anthropic', 'gemini']) {
  test(`${api}: a refusal without words is an error, and is not asked for again`, async (t) => {
    const { engine, provider } = await startOn(t, ON_EACH_API[api], { script: () => ({ ending: 'refusal' }) });
    for (const { status, json } of [await engine.chat('Hello'), await engine.inbound('Hello')]) {
      assert.deepEqual([status, json.error.code], [400, 'content_filter']);
    }
    assert.equal(provider.requests.length, 2);
  });
}
