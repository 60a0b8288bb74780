// The WebSocket client, by way of Slack's Socket Mode.
import assert from 'node:assert/strict';
import { once } from 'node:events';
import net from 'node:net';
import { test } from 'node:test';
import { certificate, sendJson, serve, until } from '../support/servers.mjs';
import { startSlack } from './slack.mjs';
import { posted, startOn } from './start.mjs';

const start = (t, options) => startOn('slack', t, options);
const offer = (url) => (mock) => (
  mock.intercept(/connections\.open/, (response) => sendJson(response, 200, { ok: true, url })));

/** The cause that the engine gives for this socket, once it has gone on to a good one. */
async function refusalOf(t, url, options) {
  const { engine } = await start(t, { prepare: offer(url), ...options });
  return engine.logged('account down')[0].cause;
}

test('over TLS, a large message in fragments with a ping among them arrives whole', async (t) => {
  const tls = certificate('IP:127.0.0.1');
  const { mock } = await start(t, { options: { tls }, env: { SSL_CERT_FILE: tls.file } });
  const { socket } = mock;
  socket.sendJson = (value) => {
    socket.send(`{"padding":"${'é'.repeat(1_500_000)}",`, { fin: false });
    socket.ping('between');
    socket.send(JSON.stringify(value).slice(1));
  };
  mock.say({ text: 'large' });
  assert.equal(String(await once(socket, 'pong')), 'between');
  assert.deepEqual([await posted(mock, 1), mock.sockets.length], [['re: large'], 1]);
});

test('a certificate that is unknown, or for another name, is refused', async (t) => {
  const [unknown, misnamed] = ['IP:127.0.0.1', 'DNS:other.test'].map(certificate);
  for (const tls of [unknown, misnamed]) {
    const other = await startSlack(t, { tls });
    assert.match(await refusalOf(t, other.socketUrl, { env: { SSL_CERT_FILE: misnamed.file } }), /certificate/);
    assert.deepEqual(other.sockets, []);
  }
});

const UPGRADE = 'HTTP/1.1 101 Switching Protocols\r\nConnection: Upgrade\r\nUpgrade: websocket\r\n';
for (const [what, answer, cause] of [
  ['a wrong proof', `${UPGRADE}Sec-WebSocket-Accept: AAAA\r\n\r\n`, /did not accept/],
  ['an error page', 'HTTP/1.1 503 Busy\r\n\r\n', /did not accept/],
  ['headers without end', UPGRADE + 'X: y\r\n'.repeat(10_000), /did not accept/],
  ['nothing', '', /no greeting/],
]) {
  test(`a handshake that is answered with ${what} fails`, async (t) => {
    const { server, port } = await serve(t, () => {});
    server.on('upgrade', (request, socket) => {
      socket.on('error', () => {}).on('end', socket.destroy).resume().write(answer);
    });
    assert.match(await refusalOf(t, `ws://127.0.0.1:${port}`, { limits: { channel_timeout_ms: 1000 } }), cause);
  });
}

test('an address of another kind is refused', async (t) => {
  assert.match(await refusalOf(t, 'ftp://127.0.0.1/'), /not that of a WebSocket/);
});

for (const [what, bytes] of [
  ['over the cap', Buffer.alloc(17 << 20, ' ')],
  ['that is not UTF-8', Buffer.from([0xff])],
]) {
  test(`a message ${what} ends the socket, and the next one works`, async (t) => {
    const { engine, mock } = await start(t);
    mock.socket.send(bytes, { binary: false });
    assert.match((await engine.waitForLog('account down')).cause, /malformed or oversized/);
    mock.say({ text: 'still' });
    assert.deepEqual(await posted(mock, 1), ['re: still']);
  });
}

test('a quiet server that answers pings is kept', async (t) => {
  const { mock } = await start(t, { limits: { channel_silence_ms: 600 } });
  let pings = 0;
  mock.socket.on('ping', () => pings++);
  await until(() => pings === 3);
  assert.equal(mock.sockets.length, 1);
});

test("a socket goes through the account's proxy", async (t) => {
  const tls = certificate('IP:127.0.0.1');
  const proxy = await serve(t, () => {});
  const tunnels = new Set();
  proxy.server.on('connect', ({ url }, client) => {
    const upstream = net.connect(url.split(':')[1], '127.0.0.1', () => {
      tunnels.add(upstream.localPort);
      client.write('HTTP/1.1 200 OK\r\n\r\n');
      client.on('error', () => upstream.destroy()).pipe(upstream).on('error', () => client.destroy()).pipe(client);
    });
  });
  const { mock } = await startOn('discord', t, {
    options: { tls }, channel: { proxy: proxy.url }, env: { SSL_CERT_FILE: tls.file },
  });
  mock.say({ text: 'tunnelled' });
  assert.deepEqual(await posted(mock, 1), ['re: tunnelled']);
  assert.ok(tunnels.has(mock.socket.peerPort));
});
