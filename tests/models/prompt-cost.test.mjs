// Tokens are the operator's bill: a first request is small, and later ones start as the one before did.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { CONVERSATIONS, firstRequest, longConversation } from './prompt-cost.mjs';
import { ON_EACH_API } from './support.mjs';

test('with every default tool, a first request is at most 15 kB', async (t) => {
  for (const model of Object.values(ON_EACH_API)) {
    const { bytes, tools } = await firstRequest(t, model);
    assert.ok(bytes <= 15_000 && tools >= 18, `${model}: ${bytes} bytes, ${tools} tools`);
  }
});

test("97% of a long conversation's bytes repeat the start of the request before", { concurrency: true }, (suite) => (
  Promise.all(CONVERSATIONS.map(([model, options]) => suite.test(model, async (t) => {
    const { requests, share } = await longConversation(t, model, options);
    const dayOf = ({ messages }) => messages.findLast(({ stamp }) => stamp).stamp.match(/\d{4}-\d\d-\d\d/)[0];
    assert.notEqual(dayOf(requests[0]), dayOf(requests.at(-1)));
    assert.ok(share >= 0.97, `only ${share}`);
  })))));
