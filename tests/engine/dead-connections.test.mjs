// A connection can die without a reset, and HTTP/2 would put every later call on it.
import assert from 'node:assert/strict';
import { once } from 'node:events';
import http2 from 'node:http2';
import net from 'node:net';
import test from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';
import { startEngine } from '../support/engine.mjs';
import { modelsAt, startProvider } from '../support/provider.mjs';
import { certificate, gate, until } from '../support/servers.mjs';

/** Passes TCP on. After mute(), the connections so far swallow all that comes, and stay open. */
async function startRelay(t, port) {
  const pairs = [];
  const server = net.createServer((near) => {
    const far = net.connect(port, '127.0.0.1');
    pairs.push([near, far]);
    for (const [from, to] of [[near, far], [far, near]]) from.on('error', () => {}).pipe(to);
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  t.after(() => [...pairs.flat().map((socket) => socket.destroy()), server.close()]);
  return {
    port: server.address().port,
    made: () => pairs.length,
    open: () => pairs.filter(([near]) => !near.readableEnded && !near.destroyed).length,
    mute: () => pairs.flat().forEach((socket) => socket.unpipe().resume()),
  };
}

async function startBehindRelay(t, { script, limits }) {
  const tls = certificate('IP:127.0.0.1');
  const provider = await startProvider(t, script, { create: (handle) => http2.createSecureServer(tls, handle) });
  const relay = await startRelay(t, provider.port);
  const models = modelsAt(`https://127.0.0.1:${relay.port}`);
  const { engine } = await startEngine(t, { config: { models }, limits, env: { SSL_CERT_FILE: tls.file } });
  assert.equal((await engine.chat('hi')).reply, 're: hi');
  return { engine, provider, relay };
}

test('after a silence the next try takes a new connection, and the dead one is closed', async (t) => {
  const { engine, relay } = await startBehindRelay(t, { limits: { provider_timeout_ms: 1000 } });
  relay.mute();
  await engine.chat('lost');
  for (const text of ['one', 'two']) assert.equal((await engine.chat(text)).reply, `re: ${text}`);
  assert.equal(relay.made(), 2);
  await until(() => relay.open() === 1);
});

test('so does the turn after one that its deadline ended', async (t) => {
  const { engine, relay } = await startBehindRelay(t, { limits: { turn_timeout_ms: 1000 } });
  relay.mute();
  assert.equal((await engine.chat('lost')).status, 504);
  assert.equal((await engine.chat('one')).reply, 're: one');
});

test('a call that shares its connection with a stalled one goes on, but no new call joins it', async (t) => {
  const released = gate();
  const answers = { stalled: gate(), healthy: released.then(() => 'done') };
  const script = ({ last }) => answers[/stalled|healthy/.exec(last.text)] ?? `re: ${last.text}`;
  const { engine, provider, relay } = await startBehindRelay(t, { script, limits: { turn_timeout_ms: 3000 } });
  const stalled = engine.chat('stalled', { user: 'a' });
  await sleep(1500); // so that the next turn's deadline is that much later
  const healthy = engine.chat('healthy', { user: 'b' });
  assert.equal((await stalled).status, 504);
  assert.equal((await engine.chat('new', { user: 'c' })).reply, 're: new');
  assert.deepEqual([relay.made(), relay.open()], [2, 2]);
  released.open();
  assert.equal((await healthy).reply, 'done');
  assert.equal(provider.requests.length, 4);
  await until(() => relay.open() === 1);
});
