// The providers' own SDKs read what the stand-ins send, and what they send back is taken.
import assert from 'node:assert/strict';
import { once } from 'node:events';
import fs from 'node:fs';
import http2 from 'node:http2';
import { text as readAll } from 'node:stream/consumers';
import { test } from 'node:test';
import { startProvider } from '../support/provider.mjs';
import { CLIENTS, firstStep } from './clients.mjs';

const calls = [{ name: 'read', arguments: { path: 'żółw 🐢' } }, { name: 'read', arguments: {} }];

const EXPECTED = {
  openai: { model: 'one', stops: ['tool_calls', 'length', 'content_filter'], statuses: [400, 429, 429, 503, 401] },
  responses: { model: 'gpt-6-astra', stops: ['completed', 'max_output_tokens', 'content_filter'], statuses: [400, 429, 429, 503, 401] },
  anthropic: { model: 'claude-opus-5-5', stops: ['tool_use', 'max_tokens', 'refusal'], statuses: [400, 400, 429, 529, 401] },
  gemini: { model: 'gemini-3.8-flash', stops: ['STOP', 'MAX_TOKENS', 'SAFETY'], statuses: [400, 429, 429, 503, 400] },
  ollama: { model: 'qwen3:8b', stops: ['stop', 'length', 'stop'], statuses: [400, 429, 429, 503, 401] },
};

for (const [api, { model, stops: [afterCalls, atLimit, filtered], statuses }] of Object.entries(EXPECTED)) {
  async function start(t, reply) {
    const provider = await startProvider(t, () => reply);
    const client = CLIENTS[api](provider.url);
    return { provider, client, request: { model, [client.history]: [client.user('go')] } };
  }

  test(`${api}: the SDK reads reasoning, text and calls, and they go back whole`, async (t) => {
    const { provider, client } = await start(t, { reasoning: 'Hmm.', text: ['Let me ', 'look.'], calls });
    const { answer, next } = await firstStep(client, { model });
    assert.deepEqual([answer.text, answer.stop, answer.output], ['Let me look.', afterCalls, 5]);
    assert.deepEqual(answer.calls.map(({ name, json }) => ({ name, arguments: JSON.parse(json) })), calls);
    await client.send(next);
    const { messages, tools, api: seen } = provider.requests[1];
    assert.deepEqual([seen, tools, messages[1].reasoning], [api, ['read'], ['Hmm.']]);
    assert.deepEqual(messages.map(({ role, text }) => `${role} ${text.replace('\n', '')}`),
      ['user go', 'assistant Let me look.', 'tool teal', 'tool teal']);
  });

  test(`${api}: the SDK reads an answer that is not streamed`, async (t) => {
    const { client, request } = await start(t, { text: ['a', 'b'] });
    assert.equal(await client.whole(request), 'ab');
  });

  test(`${api}: the SDK reads each ending`, async (t) => {
    const { provider, client, request } = await start(t);
    for (const [reply, stop] of [
      [{ text: 'Half', ending: 'length' }, atLimit],
      [{ reasoning: 'Hm', ending: 'length' }, atLimit],
      [{ calls: calls.slice(0, 1), ending: 'length' }, atLimit],
      [{ text: 'Half', ending: 'filter' }, filtered],
      [{ ending: 'filter' }, filtered],
    ]) {
      provider.script = () => reply;
      const answer = await client.send(request);
      assert.deepEqual([answer.text, answer.stop], [reply.text ?? '', stop]);
      assert.ok(answer.calls.every(({ json }) => !json.includes('🐢')));
    }
  });

  test(`${api}: the SDK reads each error`, async (t) => {
    const { provider, client, request } = await start(t, { status: 403, error: { message: 'Not from here.' } });
    await assert.rejects(client.send(request), /Not from here/);
    const seen = [];
    for (const fault of ['overflow', 'credit', 'rate', 'busy', 'key']) {
      provider.script = () => ({ fault });
      await client.send(request).catch((error) => seen.push(error.status ?? error.status_code));
    }
    assert.deepEqual(seen, statuses);
    provider.script = () => ({ text: 'Half', ending: 'error' });
    await assert.rejects(client.send(request), /overloaded|busy/i);
  });
}

test("Ollama's SDK reads the list of models, and what one can do", async (t) => {
  const { sdk } = CLIENTS.ollama((await startProvider(t)).url);
  assert.ok((await sdk.list()).models.some(({ name }) => name === 'qwen3:8b'));
  assert.deepEqual((await sdk.show({ model: 'gemma3' })).capabilities, ['completion', 'vision']);
  await assert.rejects(sdk.show({ model: 'absent' }), /not found/);
});

test('Ollama loses the start of a long history in silence, unless num_ctx holds it', async (t) => {
  const provider = await startProvider(t);
  const client = CLIENTS.ollama(provider.url);
  const messages = [client.user('x'.repeat(20_000)), { role: 'assistant', content: 'ok' }, client.user('and?')];
  await client.send({ model: 'one', messages });
  await client.send({ model: 'one', messages, options: { num_ctx: 8192 } });
  assert.deepEqual(provider.requests.map(({ lost, messages: seen }) => [lost, seen.length]), [[1, 2], [0, 3]]);
});

test("a user message's stamp is set apart from its text", async (t) => {
  const provider = await startProvider(t);
  const client = CLIENTS.openai(provider.url);
  await client.send({ model: 'one', messages: [client.user('[Sat 2027-01-02 10:05 CET, from Ola] Ola: [a] b')] });
  const { stamp, text } = provider.requests[0].last;
  assert.deepEqual([stamp, text], ['[Sat 2027-01-02 10:05 CET, from Ola]', 'Ola: [a] b']);
});

test('a stand-in can speak HTTP/2 over TLS', async (t) => {
  const provider = await startProvider(t, undefined, { http2: true });
  const session = http2.connect(provider.url, { ca: fs.readFileSync(provider.certificate) });
  const stream = session.request({ ':method': 'POST', ':path': '/api/chat' });
  stream.end(JSON.stringify({ model: 'one', stream: false, messages: [{ role: 'user', content: 'hi' }] }));
  assert.equal(JSON.parse(await readAll(stream)).message.content, 're: hi');
  assert.deepEqual([session.alpnProtocol, provider.requests[0].httpVersion], ['h2', '2.0']);
  session.close();
  await once(session, 'close');
});
