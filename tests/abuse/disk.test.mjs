// A disk that is really full: the state lies on a small file system that only the engine sees.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import { test } from 'node:test';
import { startMemory } from '../memory/support.mjs';
import { lastTexts, startOn, startRedis } from '../stores/support.mjs';
import { startEngine } from '../support/engine.mjs';
import { until } from '../support/servers.mjs';
import { assertRefused, MIB } from './support.mjs';

const FULL = /disk is full|No space left/;
const LONG = 'x'.repeat(20_000); // more than the last block of a file has room for
const onSmallDisk = ['unshare', '--mount', 'sh', '-c',
  'mkdir -p state && mount -t tmpfs -o size=4m,mode=700 small state && exec "$@"', 'sh'];

/** Returns the function that makes room again. */
function fill(engine) {
  const ballast = `/proc/${engine.process.pid}/root${engine.stateDir}/ballast`;
  assert.throws(() => fs.writeFileSync(ballast, Buffer.alloc(4 * MIB)), { code: 'ENOSPC' });
  return () => fs.rmSync(ballast);
}

for (const kind of ['sqlite', 'file']) {
  test(`${kind}: on a full disk a turn is refused, and afterwards the history is whole`, async (t) => {
    const { engine, provider } = await startOn(t, kind, { wrap: onSmallDisk });
    await engine.chat('before');
    const makeRoom = fill(engine);
    for (const user of ['owner', 'new']) assertRefused(await engine.chat(LONG, { user }), 503, FULL);
    assertRefused(await engine.inbound(LONG), 503, FULL);
    assert.equal((await engine.request('/readyz')).status, 503);
    makeRoom();
    await engine.chat('after');
    assert.deepEqual(lastTexts(provider), ['before', 're: before', 'after']);
    await until(async () => (await engine.request('/readyz')).status === 200);
  });

  test(`${kind}: an agent whose first turn meets a full disk works once there is room`, async (t) => {
    const { engine } = await startOn(t, kind, { wrap: onSmallDisk });
    const makeRoom = fill(engine);
    assertRefused(await engine.chat('hi'), 503, FULL);
    makeRoom();
    assert.equal((await engine.chat('hi')).reply, 're: hi');
  });
}

test('redis: out of memory, a turn is refused, and afterwards the history is whole', async (t) => {
  const { engine, provider, redis } = await startOn(t, 'redis');
  await engine.chat('before');
  redis.cli('CONFIG', 'SET', 'maxmemory', '1');
  assertRefused(await engine.chat('during'), 503, /maxmemory/);
  redis.cli('CONFIG', 'SET', 'maxmemory', '0');
  await engine.chat('after');
  assert.deepEqual(lastTexts(provider), ['before', 're: before', 'after']);
});

test('on a full disk a note is refused, and earlier ones are still found', async (t) => {
  const redis = await startRedis(t); // so that the turns themselves can be stored
  const { engine, me } = await startMemory(t, {
    wrap: onSmallDisk, config: { agents: { defaults: { session_store: redis.url } } },
  });
  await me.store('the cat is grey');
  const makeRoom = fill(engine);
  assert.match(await me.write({ text: 'the cat is lost' }), /^Error: memory is out of order/);
  assert.match((await engine.waitForLog('memory failed')).cause, FULL);
  assert.deepEqual(await me.find('cat'), ['the cat is grey']);
  makeRoom();
  await me.store('the cat is back');
  assert.deepEqual((await me.find('cat')).sort(), ['the cat is back', 'the cat is grey']);
});

const logs = {
  'is on a full disk': 'exec "$@" 2>/dev/full',
  'has lost its reader': 'mkfifo log && { true <log & } && exec 2>log && wait && exec "$@"',
};
for (const [fault, command] of Object.entries(logs)) {
  test(`turns are answered while the log ${fault}`, async (t) => {
    const { engine } = await startEngine(t);
    await engine.stop();
    engine.wrap = ['sh', '-c', command, 'sh'];
    engine.spawn();
    await until(() => engine.request('/readyz').catch(() => false));
    assert.equal((await engine.inbound('hi')).reply, 're: hi');
  });
}
