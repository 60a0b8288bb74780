// Clients that are slow, silent or gone, and strangers who hold connections.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { startEngine } from '../support/engine.mjs';
import { gate, until } from '../support/servers.mjs';
import {
  assertPeak, AUTHORIZATION, capped, chatRequest, connect, connectMany, descriptorsOf, MIB,
} from './support.mjs';

const PATIENT = { request_timeout_ms: 600_000 };
const stillOpen = (sockets) => sockets.filter((socket) => !socket.destroyed).length;

async function ask(socket, headers = '') {
  socket.heard = '';
  socket.write(`GET /healthz HTTP/1.1\r\nHost: x\r\n${headers}\r\n`);
  return until(() => socket.heard);
}

test('a stranger who opens more connections than there are keeps nobody out, and costs little', async (t) => {
  const { engine } = await startEngine(t, { limits: { ...PATIENT, connections: 500 }, wrap: capped() });
  const bystander = await connect(t, engine, '127.0.0.3');
  const held = await connectMany(t, engine, 700, '127.0.0.2');
  held.forEach((socket) => socket.write('GET /healthz HTTP/1.1\r\nX-Slow: '));
  assert.equal((await engine.chat('hi')).reply, 're: hi');
  assert.match(await ask(bystander), /^HTTP\/1.1 200/);
  await until(() => stillOpen(held) < 500);
  assertPeak(engine.process.pid, 40);
});

test('behind one address, idle strangers make way for the token, and not the reverse', async (t) => {
  const answer = gate();
  const { engine, provider } = await startEngine(t, {
    limits: { ...PATIENT, connections: 8, address_connections: 2 },
    config: { channels: { webchat: { public: true } } },
    script: () => answer,
  });
  const [operator, visitor, once] = await connectMany(t, engine, 3);
  await ask(operator, AUTHORIZATION);
  await ask(once, AUTHORIZATION);
  await ask(once);
  visitor.write(`POST /chat/messages HTTP/1.1\r\nHost: x\r\nX-Visitor: ${'v'.repeat(32)}\r\n`
    + 'Content-Length: 13\r\n\r\n{"text":"hi"}');
  await until(() => provider.requests.length);
  await connectMany(t, engine, 30);
  await once.ended;
  answer.open('for the visitor');
  await until(() => visitor.heard.includes('for the visitor'));
  assert.match(await ask(operator, AUTHORIZATION), /^HTTP\/1.1 200/);
});

test('while there is room, one address may have all connections', async (t) => {
  const { engine } = await startEngine(t, { limits: { ...PATIENT, connections: 100 } });
  for (const socket of await connectMany(t, engine, 100)) assert.match(await ask(socket), /^HTTP\/1.1 200/);
});

const unfinished = { headers: 'GET /healthz HTTP/1.1\r\nX-Slow: ', body: chatRequest('x'.repeat(9999)).slice(0, 200) };
for (const [part, start] of Object.entries(unfinished)) {
  test(`a client that drips its ${part} gains no time by it`, async (t) => {
    const { engine, provider } = await startEngine(t, { limits: { request_timeout_ms: 500 } });
    const socket = await connect(t, engine);
    socket.write(start);
    const drip = setInterval(() => socket.write('x'), 50);
    t.after(() => clearInterval(drip));
    await socket.ended;
    assert.deepEqual(provider.requests, []);
  });
}

test('a connection that rests after its answer is closed without another', async (t) => {
  const { engine } = await startEngine(t, { limits: { request_timeout_ms: 1000 } });
  const socket = await connect(t, engine);
  await ask(socket);
  assert.deepEqual((await socket.ended).match(/HTTP\/1.1 \d+/g), ['HTTP/1.1 200']);
});

test('a client that never reads its stream is cut off, and its turn is kept', async (t) => {
  const long = { text: Array(12).fill('x'.repeat(MIB)) };
  const { engine } = await startEngine(t, {
    limits: { reply_bytes: 16 * MIB, request_timeout_ms: 1000 },
    script: ({ last }) => (last.text === 'long' ? long : 'short'),
    wrap: capped(256),
  });
  const socket = (await connect(t, engine)).pause();
  socket.write(chatRequest('long', { user: 'deaf', stream: true }));
  assert.equal((await engine.chat('hi')).reply, 'short');
  const stored = "SELECT max(length(line ->> 'text')) AS size FROM messages";
  await until(() => engine.query('agents/main/sessions.sqlite', stored)[0].size === 12 * MIB);
  // The engine stops only once no answer is on its way out.
  assert.equal(await engine.stop(), 0);
  assert.doesNotMatch(await socket.resume().ended, /\[DONE\]/);
});

test('clients that vanish at any byte of a request leave nothing behind', async (t) => {
  const { engine, provider } = await startEngine(t, { limits: { request_timeout_ms: 2000 }, wrap: capped() });
  const [request, before] = [chatRequest('hi'), descriptorsOf(engine)];
  for (let sent = 0; sent < request.length; sent++) {
    const socket = await connect(t, engine);
    socket.write(request.slice(0, sent), () => (sent % 2 ? socket.resetAndDestroy() : socket.destroy()));
  }
  await until(() => descriptorsOf(engine) <= before);
  assert.deepEqual(provider.requests, []);
  assert.equal((await engine.chat('hi')).reply, 're: hi');
});
