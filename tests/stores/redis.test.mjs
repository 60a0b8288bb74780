// Reaching Redis, and doing without it.
import assert from 'node:assert/strict';
import { once } from 'node:events';
import net from 'node:net';
import { test } from 'node:test';
import { startOnTelegram } from '../channels/start.mjs';
import { startEngine } from '../support/engine.mjs';
import { lastTexts, onStore, OWNER, startOn, startRedis } from './support.mjs';

async function startProxy(t, onClient) {
  const server = net.createServer((client) => onClient(client.on('error', () => {}))).listen(0, '127.0.0.1');
  t.after(() => server.close());
  await once(server, 'listening');
  return server.address().port;
}

test('an ACL user with only the agent\'s prefix works, by host name and in its database', async (t) => {
  const redis = await startRedis(t, ['--user', 'bot', 'on', '>p@ss', '~ocl:main:*', '+@all']);
  const { engine } = await startEngine(t, { config: onStore(`redis://bot:p%40ss@localhost:${redis.port}/3`) });
  assert.equal((await engine.chat('hi')).reply, 're: hi');
  assert.deepEqual([redis.cli('-n', '3', 'LLEN', `ocl:main:session:${OWNER}`), redis.cli('DBSIZE')], ['2', '0']);
  assert.match((await engine.run(['doctor', 'gateway.bin'])).stdout, /ok +sessions +main: redis:\/\/localhost/);
});

test('a Redis that has forgotten its scripts is given the script again', async (t) => {
  const { engine, redis } = await startOn(t, 'redis');
  await engine.chat('one');
  redis.cli('SCRIPT', 'FLUSH');
  assert.equal((await engine.chat('two')).reply, 're: two');
  assert.equal(redis.cli('LLEN', `ocl:main:session:${OWNER}`), '4');
});

test('a wrong password is named as the cause, and not shown', async (t) => {
  const redis = await startRedis(t, ['--requirepass', 'right']);
  const { engine } = await startEngine(t, { config: onStore(`redis://:MISTAKEN@127.0.0.1:${redis.port}`) });
  assert.equal((await engine.chat('hi')).status, 503);
  assert.match((await engine.waitForLog('turn failed')).cause, /WRONGPASS/);
  assert.doesNotMatch(JSON.stringify(engine.log), /MISTAKEN/);
  await engine.reload(onStore(`redis://:right@127.0.0.1:${redis.port}`));
  assert.equal((await engine.chat('hi')).reply, 're: hi');
});

test('rediss:// never falls back to plain text', async (t) => {
  let received = '';
  const port = await startProxy(t, (client) => client.on('data', (data) => { received += data; }));
  const config = onStore(`rediss://:SECRET@127.0.0.1:${port}`);
  const { engine } = await startEngine(t, { config, limits: { store_wait_ms: 200 } });
  assert.equal((await engine.chat('hi')).status, 503);
  assert.doesNotMatch(received, /SECRET|SELECT/);
});

test('while Redis is down its agent gives 503 and another goes on; then it recovers', async (t) => {
  const redis = await startRedis(t);
  const config = { agents: { main: { default: true, session_store: redis.url }, other: {} } };
  const { engine, provider } = await startEngine(t, { config, limits: { store_wait_ms: 1500 } });
  await engine.chat('one');
  await redis.crash();
  const refused = engine.chat('lost');
  assert.equal((await engine.chat('hi', { agent: 'other' })).reply, 're: hi');
  assert.equal((await refused).status, 503);
  const waiting = engine.chat('two');
  await redis.start();
  assert.equal((await waiting).status, 200);
  assert.deepEqual(lastTexts(provider), ['one', 're: one', 'two']);
});

test('an append whose answer was lost is not doubled', async (t) => {
  const redis = await startRedis(t);
  let appends = 0;
  const port = await startProxy(t, (client) => {
    const server = net.connect(redis.port, '127.0.0.1').on('error', () => {});
    let cut = false;
    client.on('close', () => server.destroy()).on('data', (data) => {
      if (data.includes('\r\nappend\r\n')) cut = ++appends === 1;
      server.write(data);
    });
    server.on('data', (data) => (cut ? client.destroy() : client.write(data)));
  });
  const { engine } = await startEngine(t, { config: onStore(`redis://127.0.0.1:${port}`) });
  assert.equal((await engine.chat('hi')).reply, 're: hi');
  assert.deepEqual([appends, redis.cli('LLEN', `ocl:main:session:${OWNER}`)], [2, '2']);
});

test('a channel\'s message waits for Redis, and is then answered once', async (t) => {
  const redis = await startRedis(t);
  await redis.crash();
  const limits = { store_wait_ms: 200, channel_backoff_ms: 10 };
  const { engine, telegram } = await startOnTelegram(t, { config: onStore(redis.url), limits });
  telegram.say({ text: 'hi' });
  await engine.waitForLog('turn delayed');
  await redis.start();
  assert.deepEqual((await telegram.posted(1)).map(({ text }) => text), ['re: hi']);
});
