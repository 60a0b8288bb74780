// The stated limits, each from both sides.
import assert from 'node:assert/strict';
import { once } from 'node:events';
import net from 'node:net';
import { test } from 'node:test';
import { startEngine, TOKEN } from '../support/engine.mjs';
import { gate, until } from '../support/servers.mjs';

const MIB = 1 << 20;
const post = (headers) => `POST /v1/inbound HTTP/1.1\r\nHost: x\r\nAuthorization: Bearer ${TOKEN}\r\n${headers}\r\n\r\n`;

async function connect(engine) {
  const socket = net.connect(engine.port, '127.0.0.1');
  await once(socket, 'connect');
  return socket;
}

/** Sends bytes, and resolves to all that came back before the server closed the connection. */
async function exchange(engine, bytes) {
  const socket = await connect(engine);
  socket.write(bytes);
  return (await socket.toArray()).join('');
}

test('a request may have 4 MiB and no more', async (t) => {
  const { engine } = await startEngine(t, { script: ({ last }) => `${last.text.length}` });
  const body = (size) => '{"channel":"sms","senderId":"1","text":"'.padEnd(size - 2, 'x') + '"}';
  assert.equal((await engine.request('/v1/inbound', { body: body(4 * MIB) })).json.reply, `${4 * MIB - 42}`);
  assert.equal((await engine.request('/v1/inbound', { body: body(4 * MIB + 1) })).status, 413);
  assert.match(await exchange(engine, post(`Content-Length: ${2 ** 40}`)), /^HTTP\/1.1 413.*4194304 bytes/s);
  const chunks = `${MIB.toString(16)}\r\n${'x'.repeat(MIB)}\r\n`.repeat(5);
  assert.match(await exchange(engine, `${post('Transfer-Encoding: chunked\r\nConnection: close')}${chunks}0\r\n\r\n`), /^HTTP\/1.1 413/);
});

test('a request whose length is in doubt is refused', async (t) => {
  const { engine } = await startEngine(t);
  for (const headers of ['Content-Length: 2\r\nContent-Length: 3', 'Content-Length: 2\r\nTransfer-Encoding: chunked']) {
    assert.match(await exchange(engine, `${post(headers)}{}`), /^HTTP\/1.1 400.*ambiguous_length/s);
  }
});

test('connections past the cap are refused at once', async (t) => {
  const { engine } = await startEngine(t, { limits: { connections: 3 } });
  const health = 'GET /healthz HTTP/1.0\r\n\r\n';
  const held = [await connect(engine), await connect(engine), await connect(engine)];
  assert.match(await exchange(engine, health), /^HTTP\/1.1 503.*too many connections/s);
  held.forEach((socket) => socket.destroy());
  await until(async () => /^HTTP\/1.\d 200/.test(await exchange(engine, health)));
});

test('a client that is slow to send is cut off, and one that waits for a slow model is not', async (t) => {
  const answer = gate();
  const { engine, provider } = await startEngine(t, { limits: { request_timeout_ms: 500 }, script: () => answer });
  const waiting = engine.chat('hi');
  await until(() => provider.requests.length);
  const slow = ['', 'POST /v1/inb', `${post('Content-Length: 9')}{`].map((bytes) => exchange(engine, bytes));
  for (const words of await Promise.all(slow)) assert.match(words, /^HTTP\/1.1 408.*request_timeout_ms/s);
  answer.open('worth the wait');
  assert.equal((await waiting).reply, 'worth the wait');
});

test('a turn whose client has gone is finished and kept', async (t) => {
  const rest = gate();
  const { engine } = await startEngine(t, { script: () => ({ text: ['begun', rest, 'x'.repeat(500_000)] }) });
  const socket = await connect(engine);
  const body = JSON.stringify({ user: 'u', stream: true, messages: [{ role: 'user', content: 'hi' }] });
  socket.write(post(`Content-Length: ${body.length}`).replace('inbound', 'chat/completions') + body);
  await once(socket, 'data');
  socket.resetAndDestroy();
  rest.open(' and ended');
  await until(() => engine.storedMessages().length === 2);
  assert.match(engine.storedMessages()[1].text, /^begun and ended/);
});

test('queues are capped for each conversation and each agent, and turns run a few at a time', async (t) => {
  const go = gate();
  const { engine, provider } = await startEngine(t, {
    config: { agents: { a: { default: true }, b: { model: 'oa/two' } } },
    limits: { conversation_turns: 2, queued_turns: 4, concurrent_turns: 2 },
    script: ({ model }) => (model === 'one' ? go : 'free'),
  });
  const taken = [];
  const take = async (user) => {
    taken.push(engine.chat('hi', { user }));
    await until(() => engine.logged('message routed').length === taken.length);
  };
  await take('1');
  await take('1');
  assert.match((await engine.chat('hi', { user: '1' })).json.error.message, /conversation_turns/);
  await take('2');
  await take('3');
  const refused = await engine.inbound('hi');
  assert.deepEqual([refused.status, refused.headers.get('retry-after')], [503, '1']);
  assert.equal((await engine.chat('hi', { agent: 'b' })).reply, 'free');
  await until(() => provider.requests.length >= 3);
  assert.equal(provider.requests.length, 3);
  go.open('ok');
  assert.deepEqual((await Promise.all(taken)).map(({ reply }) => reply), ['ok', 'ok', 'ok', 'ok']);
});

test('a guest gets 30 turns a minute; the token\'s holder has no such limit', async (t) => {
  const { engine } = await startEngine(t);
  for (let n = 0; n < 30; n++) assert.equal((await engine.inbound('hi')).status, 200);
  const refused = await engine.inbound('hi', { peer: { kind: 'group', id: 'elsewhere' } });
  assert.equal(refused.status, 429);
  assert.ok(refused.headers.get('retry-after') > 0);
  assert.equal((await engine.inbound('hi', { id: 'm1' })).status, 200);
  assert.equal((await engine.inbound('hi', { senderId: 'another' })).status, 200);
  for (let n = 0; n < 40; n++) assert.equal((await engine.chat('hi')).status, 200);
});

test('visitors are also counted by address, which only a trusted proxy may state', async (t) => {
  const { engine } = await startEngine(t, { limits: { address_turns_per_minute: 2 }, config: { channels: { webchat: { public: true } } } });
  let visitors = 0;
  const visit = async (from) => (await engine.request('/chat/messages', {
    token: null, body: { text: 'hi' }, headers: { 'x-visitor': `${visitors++}`.padEnd(32, 'v'), 'x-forwarded-for': from },
  })).status;
  assert.deepEqual([await visit('192.0.2.1'), await visit('192.0.2.2'), await visit('192.0.2.3')], [200, 200, 429]);
  await engine.reload({ gateway: { trustedProxies: ['127.0.0.0/9'] } });
  assert.deepEqual([await visit('192.0.2.1'), await visit('192.0.2.8, 192.0.2.1'), await visit('192.0.2.9, 192.0.2.1')], [200, 200, 429]);
  assert.equal(await visit('192.0.2.2'), 200);
});

const swelling = {
  references: `[a]: http://x.example/${'u'.repeat(16_000)}\n\n${'[a] '.repeat(8000)}`,
  cells: `${'a|'.repeat(100)}\n${'---|'.repeat(100)}\n${'x|\n'.repeat(8000)}`,
};
for (const [name, markdown] of Object.entries(swelling)) {
  test(`a reply whose ${name} would swell it is shown as text`, async (t) => {
    const { engine } = await startEngine(t, { script: () => `${markdown}<b>` });
    const headers = { 'x-visitor': 'v'.repeat(32) };
    await engine.request('/chat/messages', { headers, body: { text: 'hi' } });
    const { json } = await engine.request('/chat/history', { headers });
    assert.ok(json.messages[1].html === `<pre>${markdown}&lt;b&gt;</pre>`);
  });
}
