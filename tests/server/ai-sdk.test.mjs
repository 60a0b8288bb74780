// Vercel's AI SDK with its defaults, on both of its OpenAI providers.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { generateText, jsonSchema, stepCountIs, streamText, tool } from 'ai';
import { ON_EACH_API, startOn } from '../models/support.mjs';
import { model, sdkOf, seenBy, stepping, user, WEATHER, weather } from './support.mjs';

const tools = { weather: tool({ inputSchema: jsonSchema(WEATHER.parameters), execute: ({ city }) => `sun in ${city}` }) };
const SCRIPTS = {
  'only calls': stepping({ calls: [weather('Oslo'), weather('Rome')] }, { calls: [weather('Bern')] }),
  'speaks and calls': stepping({ text: 'Two cities.', calls: [weather('Oslo'), weather('Rome')] }, { calls: [weather('Bern')] }),
};
const ANSWER = 'Got sun in Oslo, sun in Rome, sun in Bern.';
const turnOn = (question) => [question, 'weather() weather()', 'sun in Oslo', 'sun in Rome', 'weather()', 'sun in Bern'];

for (const format of ['chat', 'responses']) {
  for (const [habit, script] of Object.entries(SCRIPTS)) {
    test(`${format}: two turns of several steps, with a model that ${habit}`, async (t) => {
      const { engine, provider } = await startOn(t, ON_EACH_API.anthropic, { script });
      for (const [run, name] of [[generateText], [streamText], [generateText, 'ann'], [streamText, 'bob']]) {
        const messages = [];
        for (const question of ['Today?', 'Tomorrow?']) {
          messages.push(user(question));
          const result = await run({
            model: sdkOf(engine)[format](model), tools, messages, stopWhen: stepCountIs(5), providerOptions: { openai: { user: name } },
          });
          assert.deepEqual([await result.text, await result.finishReason, (await result.totalUsage).totalTokens], [ANSWER, 'stop', 105]);
          messages.push(...(await result.response).messages);
        }
        assert.deepEqual(seenBy(provider), [...turnOn('Today?'), ANSWER, ...turnOn('Tomorrow?')]);
      }
    });
  }

  test(`${format}: an answer that is made again does not see the one it replaces`, async (t) => {
    const { engine, provider } = await startOn(t, ON_EACH_API.responses);
    const ask = (messages) => generateText({ model: sdkOf(engine)[format](model), messages });
    const messages = [user('a'), ...(await ask([user('a')])).response.messages, user('b')];
    await ask(messages);
    await ask(messages);
    assert.deepEqual(seenBy(provider), ['a', 're: a', 'b']);
  });

  test(`${format}: a PDF reaches the model`, async (t) => {
    const { engine, latest } = await startOn(t, ON_EACH_API.responses);
    const data = Buffer.from('%PDF-1.4 a page');
    await generateText({ model: sdkOf(engine)[format](model), messages: [user([{ type: 'file', mediaType: 'application/pdf', data }])] });
    assert.deepEqual(latest().files, [{ name: 'part-0.pdf', type: 'application/pdf', data: data.toString('base64') }]);
  });
}
