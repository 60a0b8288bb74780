// Streams that are silent for long, or fail.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { streamText } from 'ai';
import { startEngine, TOKEN } from '../support/engine.mjs';
import { gate, until } from '../support/servers.mjs';
import { clientOf, model, sdkOf, user } from './support.mjs';

const limits = { stream_silence_ms: 20, provider_retries: 0 };
const REFUSAL = { status: 400, error: { message: 'no such luck' } };
const FORMATS = {
  chat: {
    path: '/v1/chat/completions',
    body: { model, messages: [user('hi')] },
    open: (client, body) => client.chat.completions.stream(body),
    textOf: (stream) => stream.finalContent(),
  },
  responses: {
    path: '/v1/responses',
    body: { model, input: 'hi' },
    open: (client, body) => client.responses.stream(body),
    textOf: async (stream) => (await stream.finalResponse()).output[0].content[0].text,
  },
};

/** Resolves once the headers have come. Its text grows until it has ended. */
async function listen(engine, path, body) {
  const hangUp = new AbortController();
  const response = await fetch(engine.url + path, {
    method: 'POST', headers: { authorization: `Bearer ${TOKEN}` }, body: JSON.stringify({ ...body, stream: true }), signal: hangUp.signal,
  });
  const heard = { text: '', hangUp };
  heard.ended = (async () => {
    for await (const piece of response.body.pipeThrough(new TextDecoderStream())) heard.text += piece;
  })();
  return heard;
}

for (const [format, { path, body, open, textOf }] of Object.entries(FORMATS)) {
  test(`${format}: each silence is filled with comments`, async (t) => {
    const [first, second] = [gate(), gate()];
    const { engine } = await startEngine(t, { limits, script: () => ({ text: [first, second] }) });
    const stream = open(clientOf(engine), body);
    await stream.emitted('connect');
    const heard = await listen(engine, path, body);
    await until(() => heard.text.startsWith(': keep-alive\n\n: keep-alive\n\n'));
    first.open('one');
    await until(() => /"one".*: keep-alive/s.test(heard.text));
    second.open('two');
    await heard.ended;
    assert.equal(await textOf(stream), 'onetwo');
  });

  test(`${format}: a reply that was not streamed still comes after comments`, async (t) => {
    const answer = gate();
    const { engine, provider } = await startEngine(t, { limits, script: () => answer });
    const ahead = engine.chat('slow', { user: 'ann' });
    await until(() => provider.requests.length);
    const stream = open(clientOf(engine), { ...JSON.parse(JSON.stringify(body).replace('"hi"', '"/new"')), user: 'ann' });
    await stream.emitted('connect');
    answer.open('ok');
    assert.equal(await textOf(stream), 'Started a new conversation.');
    await ahead;
  });

  test(`${format}: an early failure keeps its status`, async (t) => {
    const { engine } = await startEngine(t, { script: () => REFUSAL });
    await assert.rejects(textOf(open(clientOf(engine), body)), { status: 502, code: 'provider_failed' });
  });

  test(`${format}: both SDKs raise a failure that comes after the headers`, async (t) => {
    const answer = gate();
    const { engine } = await startEngine(t, { limits, script: () => answer });
    const errors = [];
    const viaSdk = streamText({ model: sdkOf(engine)[format](model), prompt: 'hi', maxRetries: 0, onError: ({ error }) => errors.push(error) });
    const consumed = viaSdk.consumeStream();
    const stream = open(clientOf(engine), body);
    await stream.emitted('connect');
    const heard = await listen(engine, path, body);
    await until(() => engine.logged('message routed').length === 3 && heard.text.split('keep-alive').length > 3);
    answer.open(REFUSAL);
    await assert.rejects(textOf(stream), { status: undefined, code: 'provider_failed', message: /no such luck/ });
    await Promise.all([consumed, heard.ended]);
    assert.deepEqual(errors.map(({ message }) => /no such luck/.test(message)), [true]);
    assert.equal(/event: response.failed\n.*"status":"failed".*no such luck/.test(heard.text), format === 'responses');
  });

  test(`${format}: a turn is finished and stored when its client leaves during a silence`, async (t) => {
    const answer = gate();
    const { engine } = await startEngine(t, { limits, script: () => answer });
    const heard = await listen(engine, path, { ...body, user: 'ann' });
    heard.hangUp.abort();
    await assert.rejects(heard.ended, { name: 'AbortError' });
    answer.open('ok');
    await engine.chat('again', { user: 'ann' });
    assert.deepEqual(engine.storedMessages().map(({ text }) => text), ['hi', 'ok', 'again', 'ok']);
  });
}

test('a silent turn is an empty content', async (t) => {
  const { engine } = await startEngine(t, { script: () => 'NO_REPLY' });
  assert.equal((await engine.chat('hi')).reply, '');
  const choices = [];
  for await (const chunk of FORMATS.chat.open(clientOf(engine), FORMATS.chat.body)) choices.push(chunk.choices[0]);
  assert.deepEqual(choices.map(({ delta, finish_reason: reason }) => [delta, reason]), [[{ role: 'assistant', content: '' }, null], [{}, 'stop']]);
});
