// A key from a file or a program is asked for again when a provider refuses it.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import test from 'node:test';
import { scratch } from '../support/programs.mjs';
import { until } from '../support/servers.mjs';
import { assertUnseen, obey, startAgent } from '../tools/support.mjs';

const [OLD, NEW] = ['sk-old-3e9a71c5d2b8', 'sk-new-84f0b6d17c2e'];

/** The program counts its runs, waits while the file "held" exists, and prints the file "key". */
async function startWithKey(t, source, limits) {
  const dir = scratch({ key: OLD, runs: '',
    program: '#!/bin/sh\ncd "$DIR"; printf x >>runs; while [ -e held ]; do sleep 0.01; done; cat "$1"\n' });
  fs.chmodSync(`${dir}/program`, 0o700);
  const vault = source === 'exec'
    ? { source, command: `${dir}/program`, args: ['key'], passEnv: ['DIR'], jsonOnly: false, timeoutMs: 20_000 }
    : { source, path: `${dir}/key`, mode: 'singleValue' };
  const config = {
    secrets: { providers: { vault } }, models: { providers: { oa: { apiKey: { source, provider: 'vault', id: 'value' } } } } };
  const script = (request) => (request.key === NEW ? obey(request) : { fault: 'key' });
  return {
    ...await startAgent(t, { config, limits, script, env: { DIR: dir }, files: { 'work/notes': NEW } }),
    runs: () => fs.statSync(`${dir}/runs`).size,
    put: (name, content = '') => fs.writeFileSync(`${dir}/${name}`, content),
    remove: (name) => fs.rmSync(`${dir}/${name}`),
  };
}

for (const source of ['file', 'exec']) {
  test(`a new key from "${source}" is used, hidden from tools, and given to the next worker`, async (t) => {
    const agent = await startWithKey(t, source, { worker_idle_ms: 100 });
    const { engine, provider } = agent;
    agent.put('key', NEW);
    assert.equal(await agent.call('read', { path: 'notes' }), '[secret]');
    await engine.waitForLog('worker stopped');
    assert.equal((await engine.chat('hi')).reply, 're: hi');
    assert.deepEqual(provider.requests.map(({ key }) => key), [OLD, NEW, NEW, NEW]);
    assertUnseen(agent, NEW);
  });
}

test('one run of a slow program serves all who wait, and holds up nothing else', async (t) => {
  const { engine, provider, runs, put, remove } = await startWithKey(t, 'exec');
  put('held');
  put('key', NEW);
  const turns = Promise.all(['a', 'b', 'c'].map((user) => engine.chat('hi', { user })));
  await until(() => provider.requests.length === 3 && runs() === 2);
  assert.equal((await engine.request('/v1/models')).status, 200);
  remove('held');
  assert.deepEqual([(await turns).map(({ reply }) => reply), runs()], [Array(3).fill('re: hi'), 2]);
});

for (const [fault, cause] of [['gives the same key', /has not changed/], ['fails', /status 1/]]) {
  test(`a program that ${fault} is not run for every turn`, async (t) => {
    const { engine, runs, remove } = await startWithKey(t, 'exec');
    if (fault === 'fails') remove('key');
    for (const user of ['a', 'b', 'c']) assert.notEqual((await engine.chat('hi', { user })).status, 200);
    assert.match((await engine.waitForLog('secret not renewed')).cause, cause);
    assert.equal(runs(), 2);
  });
}

test('what a reload brings meanwhile outranks what the program then says', async (t) => {
  const { engine, runs, put, remove } = await startWithKey(t, 'exec');
  put('held');
  put('key', 'sk-stale-5b1d09e7');
  const turn = engine.chat('hi');
  await until(() => runs() === 2);
  const reloaded = await engine.reload({ secrets: { providers: { vault: { command: '/bin/echo', args: [NEW] } } } });
  assert.equal(reloaded.message, 'reloaded');
  remove('held');
  assert.equal((await turn).reply, 're: hi');
});

test('the engine stops cleanly while the program runs', async (t) => {
  const { engine, runs, put, remove } = await startWithKey(t, 'exec', { drain_timeout_ms: 1 });
  put('held');
  const turn = engine.chat('hi').catch(() => {});
  await until(() => runs() === 2);
  const stopped = engine.stop();
  await turn;
  remove('held');
  assert.equal(await stopped, 0);
});

test("a key that a reload brings for another server is not given to the old one's worker", async (t) => {
  const { engine, provider, runs, put, remove } = await startWithKey(t, 'exec');
  put('held');
  const turn = engine.chat('hi');
  await until(() => runs() === 2);
  await engine.reload({
    secrets: { providers: { vault: { command: '/bin/echo', args: [NEW] } } },
    models: { providers: { oa: { baseUrl: `${provider.url}/other/v1` } } },
  });
  remove('held');
  assert.deepEqual([(await turn).status, provider.requests.map(({ key }) => key)], [502, [OLD]]);
});
