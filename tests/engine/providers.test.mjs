// Calling models: wire formats, retries, fallbacks, time-outs, and what errors give away.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import http2 from 'node:http2';
import https from 'node:https';
import { test } from 'node:test';
import { startEngine, TOKEN } from '../support/engine.mjs';
import { ANTHROPIC_KEY, event, modelsAt, never, OPENAI_KEY, startProvider } from '../support/provider.mjs';
import { certificate, gate, until } from '../support/servers.mjs';

const chain = { agents: { defaults: { model: { primary: 'oa/one', fallbacks: ['oa/two', 'an/one'] } } } };
const onModel = (model) => ({ agents: { defaults: { model } } });
const called = (provider) => provider.requests.map(({ api, model }) => `${api}/${model}`);
const rawStream = (text) => (response) => response.writeHead(200, { 'content-type': 'text/event-stream' }).end(text);

test('each agent uses its own provider and key, over one connection', async (t) => {
  const { engine, provider } = await startEngine(t, { config: { agents: { a: {}, b: { model: 'an/two' } } } });
  for (const agent of ['a', 'b', 'a', 'b', 'a', 'b']) await engine.chat('hi', { agent });
  const [a, b] = provider.requests;
  assert.deepEqual([a.model, a.headers.authorization], ['one', `Bearer ${OPENAI_KEY}`]);
  assert.deepEqual([b.model, b.headers['x-api-key'], b.headers['anthropic-version']], ['two', ANTHROPIC_KEY, '2023-06-01']);
  assert.equal(provider.connections, 2);
});

test('a request repeats the one before it, with cache marks at its two ends', async (t) => {
  const { engine, provider } = await startEngine(t, { config: onModel('an/one') });
  for (const text of ['a', 'b', 'c']) await engine.chat(text);
  const [, before, after] = provider.requests.map(({ body }) => body);
  const marked = ({ content }) => content.some((block) => block.cache_control?.type === 'ephemeral');
  assert.deepEqual(after.messages.map(marked), [false, false, false, false, true]);
  assert.ok(marked({ content: after.system }));
  assert.deepEqual(after.system, before.system);
  delete before.messages.at(-1).content[0].cache_control;
  assert.deepEqual(after.messages.slice(0, 3), before.messages);
});

for (const [fault, reply] of Object.entries({
  429: { status: 429 },
  500: { status: 500 },
  'a refused key': { status: 401 },
  'a time-out': never,
  'a broken stream': { text: ['half', new Error()] },
  'an error in the stream': rawStream(event({ error: { message: 'overloaded', code: 502 } })),
  'an HTML page': (response) => response.writeHead(502).end('<html>'),
})) {
  test(`on ${fault}, each fallback is tried in order, with the history`, async (t) => {
    const { engine, provider } = await startEngine(t, { config: chain, limits: { provider_timeout_ms: 1000 } });
    await engine.chat('earlier');
    provider.script = ({ api }) => (api === 'openai' ? reply : 'rescued');
    assert.equal((await engine.chat('now')).reply, 'rescued');
    assert.deepEqual(called(provider).slice(1), ['openai/one', 'openai/two', 'anthropic/one']);
    assert.deepEqual(provider.requests.at(-1).messages.map(({ text }) => text), ['earlier', 're: earlier', 'now']);
  });
}

test('a stated limit on one model spares it and blocks no other', async (t) => {
  const limited = { status: 429, headers: { 'retry-after': '3600' } };
  const { engine, provider } = await startEngine(t, { config: chain, script: ({ model }) => (model === 'one' ? limited : 'ok') });
  await engine.chat('a');
  await engine.chat('b');
  assert.deepEqual(called(provider), ['openai/one', 'openai/two', 'openai/two']);
});

test('a retry waits as long as the provider says', async (t) => {
  const replies = [{ status: 429, headers: { 'retry-after-ms': '300' } }, 'ok'];
  const { engine, provider } = await startEngine(t, { script: () => replies.shift() });
  assert.equal((await engine.chat('hi')).reply, 'ok');
  assert.ok(provider.requests[1].at - provider.requests[0].at >= 290);
});

test('retries are bounded, and a failed turn leaves no trace in the history', async (t) => {
  const { engine, provider } = await startEngine(t, { script: () => ({ status: 529, error: { message: 'Overloaded' } }) });
  const { status, json } = await engine.chat('lost');
  assert.deepEqual([status, json.error.message, provider.requests.length], [502, 'oa/one: HTTP 529: Overloaded', 3]);
  provider.script = ({ messages }) => `${messages.length}`;
  assert.equal((await engine.chat('next')).reply, '1');
});

test('a 400 is not retried and holds nothing against the model; a quoted error is text', async (t) => {
  const quoted = 'HTTP 429 {"error":{"type":"rate_limit_error","message":"context length exceeded"}}';
  const replies = [{ status: 400, headers: { 'retry-after': '3600' } }, { status: 429, error: { code: 'insufficient_quota' } }, quoted];
  const { engine, provider } = await startEngine(t, { script: () => replies.shift() });
  assert.equal((await engine.chat('a')).status, 502);
  assert.equal((await engine.chat('b')).status, 502);
  assert.equal((await engine.chat(quoted)).reply, quoted);
  assert.equal(provider.requests.length, 3);
});

test('a stuck call holds up no other session, and ends at its deadline', async (t) => {
  const { engine, provider } = await startEngine(t, {
    limits: { turn_timeout_ms: 2000 }, script: ({ last }) => (last.text === 'stuck' ? { text: ['…', never] } : 'fine'),
  });
  const order = [];
  const stuck = engine.chat('stuck').then(({ status }) => order.push(status));
  await until(() => provider.requests.length);
  order.push((await engine.chat('hi', { user: 'other' })).reply);
  await stuck;
  assert.deepEqual(order, ['fine', 504]);
  assert.equal((await engine.chat('again')).reply, 'fine');
});

test('text that a client has been sent is never sent again', async (t) => {
  const { engine, provider } = await startEngine(t, { config: chain, script: () => ({ text: ['half', new Error()] }) });
  const { text } = await engine.chat('hi', { stream: true });
  assert.equal(text.match(/half/g).length, 1);
  assert.match(text, /"error"/);
  assert.doesNotMatch(text, /\[DONE\]/);
  assert.equal(provider.requests.length, 1);
});

test('streams are read however servers frame them', async (t) => {
  const chunk = JSON.stringify({ choices: [{ delta: { content: 'żó' }, finish_reason: 'length' }] });
  const byteByByte = (response) => {
    response.writeHead(200, { 'content-type': 'text/event-stream' });
    for (const byte of Buffer.from(`: comment\r\n\r\nevent: x\r\ndata:${chunk}\r\n\r\n`)) response.write(Buffer.of(byte));
    response.end();
  };
  const plainJson = (response) => response.writeHead(200, { 'content-type': 'application/json' })
    .end(chunk.replace('delta', 'message'));
  const leftOpen = (response) => response.writeHead(200).write(event(chunk) + event('[DONE]'));
  const replies = [byteByByte, plainJson, leftOpen, rawStream(`data: ${chunk}\n`)];
  const { engine } = await startEngine(t, { script: () => replies.shift() });
  while (replies.length) {
    const { reply, json } = await engine.chat('hi');
    assert.deepEqual([reply, json.choices[0].finish_reason], ['żó', 'length']);
  }
});

test('an answer without end is cut off', async (t) => {
  const { engine } = await startEngine(t, { limits: { reply_bytes: 1000 }, script: () => ({ text: ['x'.repeat(2000), never] }) });
  assert.match((await engine.chat('hi')).json.error.message, /reply_bytes/);
});

test('a missing key disables only the agent that needs it, and says so', async (t) => {
  const { engine } = await startEngine(t, { config: { agents: { a: {}, b: { model: 'anthropic/claude-sonnet-4-6' } } } });
  assert.equal(engine.logged(/^secret missing/)[0].secret, 'ANTHROPIC_API_KEY');
  const { status, json } = await engine.chat('hi', { agent: 'b' });
  assert.equal(status, 503);
  assert.match(json.error.message, /ANTHROPIC_API_KEY is not set/);
  assert.equal((await engine.chat('hi', { agent: 'a' })).status, 200);
});

test('a confined worker resolves names, and checks certificates', async (t) => {
  const tls = certificate('DNS:localhost');
  const { port } = await startProvider(t, undefined, { create: (handle) => https.createServer(tls, handle) });
  const { engine } = await startEngine(t, { config: { models: modelsAt(`https://localhost:${port}`) } });
  assert.match((await engine.chat('hi')).json.error.message, /certificate/);
  engine.env.SSL_CERT_FILE = tls.file;
  await engine.restart();
  assert.equal((await engine.chat('hi')).reply, 're: hi');
});

for (const [protocol, server, connections] of [['2', http2.createSecureServer, 1], ['1.1', https.createServer, 8]]) {
  test(`eight first turns over HTTP/${protocol} run at once, on ${connections} TLS connections`, async (t) => {
    const [tls, all] = [certificate('IP:127.0.0.1'), gate()];
    const provider = await startProvider(t, () => all.then(() => 'ok'), { create: (handle) => server(tls, handle) });
    const config = { models: modelsAt(`https://127.0.0.1:${provider.port}`) };
    const { engine } = await startEngine(t, { config, env: { SSL_CERT_FILE: tls.file } });
    const turns = Promise.all(Array.from({ length: 8 }, (_, n) => engine.chat('hi', { user: `u${n}` })));
    await until(() => provider.requests.length === 8);
    all.open();
    assert.deepEqual([(await turns).map(({ reply }) => reply), provider.connections], [Array(8).fill('ok'), connections]);
  });
}

test('after forced errors, no secret is in a log, the state, the artifact, a prompt or a reply', async (t) => {
  const secrets = [OPENAI_KEY, TOKEN, 'header-secret-61d0c8', 'url-password-3e77a2'];
  const { engine, provider } = await startEngine(t, { config: { models: { providers: { oa: { headers: { 'X-Key': secrets[2] } } } } } });
  const replies = [];
  for (const status of [401, 403, 400, 500]) {
    provider.script = () => ({ status, error: { message: `bad ${OPENAI_KEY.slice(0, 18)}*** and ${secrets[2]}` } });
    replies.push((await engine.chat('hi')).text, (await engine.inbound('hi')).text);
  }
  assert.equal(provider.requests[0].headers['x-key'], secrets[2]);
  await engine.reload({ models: { providers: { oa: { baseUrl: `http://me:${secrets[3]}@127.0.0.1:1/v1` } } } });
  replies.push((await engine.chat('hi')).text);
  await engine.stop();

  const files = execFileSync('find', [engine.stateDir, engine.path('gateway.bin'), '-type', 'f'], { encoding: 'utf8' });
  const everything = [JSON.stringify(engine.log), ...replies, ...provider.requests.map(({ raw }) => raw),
    ...files.trim().split('\n').map((file) => fs.readFileSync(file, 'latin1'))].join();
  assert.match(everything, /HTTP 403: bad \[secret\]/);
  for (const secret of secrets) assert.ok(!everything.includes(secret.slice(6, 18)), secret);
});
