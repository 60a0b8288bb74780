// Starting, reloading and stopping.
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import net from 'node:net';
import { test } from 'node:test';
import { Engine, isRunning, startEngine, TOKEN } from '../support/engine.mjs';
import { cleanEnv, enginePath } from '../support/programs.mjs';
import { never } from '../support/provider.mjs';
import { gate, until } from '../support/servers.mjs';

const damages = {
  truncated: (bytes) => bytes.subarray(0, bytes.length - 9),
  altered: (bytes) => bytes.map((byte, i) => (i === bytes.length >> 1 ? byte ^ 1 : byte)),
  empty: () => '',
  'a config': () => '{agents: {}}',
};

for (const [name, damage] of Object.entries(damages)) {
  test(`an artifact that is ${name} gets one error and status 78 at start, and is refused on reload`, async (t) => {
    const { engine } = await startEngine(t);
    fs.writeFileSync(engine.path('gateway.bin'), damage(fs.readFileSync(engine.path('gateway.bin'))));
    assert.equal((await engine.chat('over a changed file')).status, 200);
    assert.match((await engine.reload()).message, /refused/);
    assert.equal((await engine.inbound('still there?')).status, 200);

    await engine.stop();
    const from = engine.log.length;
    engine.spawn();
    assert.equal(await engine.exited, 78);
    assert.equal(engine.log.length, from + 1);
    assert.match(engine.log[from].cause, /gateway\.bin/);
  });
}

test('a secrets file that is missing, or from another compile, is refused', async (t) => {
  const engine = new Engine(t, { config: { gateway: { auth: { token: 'first-token' } } } });
  const file = engine.path('gateway.bin.secrets');
  const stale = fs.readFileSync(file);
  engine.compile({ gateway: { port: 1234, auth: { token: 'second-token' } } });
  fs.writeFileSync(file, stale);
  await assert.rejects(engine.start(), /another artifact; recompile/);
  fs.rmSync(file);
  await assert.rejects(engine.start(), /gateway\.bin\.secrets/);
  assert.equal(await engine.exited, 78);
});

test('a run leaves the config and the artifact as they were', async (t) => {
  const { engine } = await startEngine(t, { env: { KEY: 'from-env' }, config: { models: { providers: { oa: { apiKey: '${KEY}' } } } } });
  const snapshot = () => ['openclaw.json', 'gateway.bin'].map((name) => fs.readFileSync(engine.path(name), 'latin1'));
  const before = snapshot();
  await engine.chat('hi');
  await engine.reload();
  await engine.stop();
  assert.deepEqual(snapshot(), before);
  assert.doesNotMatch(before.join(), /from-env/);
});

test('a reload drops no turn, keeps each conversation in order, and spares unchanged workers', async (t) => {
  const slow = gate();
  const { engine, provider } = await startEngine(t, {
    config: { agents: { a: {}, b: {} } }, script: ({ last, model }) => (last.text === 'slow' ? slow : model),
  });
  await engine.chat('hi', { agent: 'b' });
  const running = engine.chat('slow', { agent: 'a' });
  await until(() => provider.requests.length === 2);
  const [oldA, oldB] = [engine.workerPid('a'), engine.workerPid('b')];

  await engine.reload({ agents: { a: { model: 'oa/two' }, c: {} } });
  const queued = engine.chat('queued', { agent: 'a' });
  assert.equal((await engine.chat('hi', { agent: 'a', user: 'other' })).reply, 'two');
  assert.equal((await engine.chat('hi', { agent: 'c' })).reply, 'one');
  slow.open('late');
  assert.deepEqual([(await running).reply, (await queued).reply], ['late', 'two']);
  assert.deepEqual(provider.requests.at(-1).messages.map(({ text }) => text), ['slow', 'late', 'queued']);
  await until(() => !isRunning(oldA));
  assert.equal(engine.workerPid('b'), oldB);
});

test('an agent that a reload removes still answers what it had taken', async (t) => {
  const slow = gate();
  const { engine } = await startEngine(t, { config: { agents: { a: {}, b: {} } }, script: () => slow });
  const taken = [engine.chat('1', { agent: 'b' }), engine.chat('2', { agent: 'b' })];
  await until(() => engine.logged('message routed').length === 2);
  await engine.reload({ agents: { b: undefined } });
  assert.equal((await engine.chat('3', { agent: 'b' })).status, 404);
  slow.open('done');
  assert.deepEqual((await Promise.all(taken)).map(({ reply }) => reply), ['done', 'done']);
});

test('SIGTERM finishes the turns under way and takes no more', async (t) => {
  const slow = gate();
  const { engine, provider } = await startEngine(t, { script: () => slow });
  const running = engine.inbound('slow');
  await until(() => provider.requests.length);
  const helpers = [engine.spawnerPid, engine.workerPid('main')];
  helpers.forEach((pid) => process.kill(pid, 'SIGTERM'));
  const stopped = engine.stop();
  await engine.waitForLog('draining');
  assert.deepEqual([(await engine.request('/readyz')).status, (await engine.request('/healthz')).status], [503, 200]);
  assert.deepEqual([(await engine.chat('late')).status, (await engine.inbound('late')).status], [503, 503]);
  slow.open('finished');
  assert.equal((await running).reply, 'finished');
  assert.equal(await stopped, 0);
  assert.deepEqual(helpers.filter(isRunning), []);
});

test('a message that outlasts the drain is answered at the next start', async (t) => {
  const { engine, provider } = await startEngine(t, { limits: { drain_timeout_ms: 50 }, script: () => never });
  const cut = engine.inbound('slow', { id: 'kept' });
  await until(() => provider.requests.length);
  assert.equal(await engine.stop(), 0);
  assert.equal((await cut).status, 503);
  provider.script = () => 'at last';
  await engine.start();
  await until(() => engine.storedMessages().length === 2);
  assert.equal(engine.storedMessages()[1].text, 'at last');
});

test('--offline calls no provider, and says who got the message and why', async (t) => {
  const agents = { desk: { default: true }, lab: { bindings: [{ channel: 'irc' }] } };
  const { engine, provider } = await startEngine(t, { config: { agents }, args: ['--offline'] });
  assert.match((await engine.inbound('hi', { channel: 'irc' })).reply, /"lab".*binding\.channel.*agents\.lab\.bindings\[0\], line \d+/);
  assert.match((await engine.inbound('hi')).reply, /"desk".*default agent/);
  assert.match((await engine.chat('hi', { agent: 'lab', stream: true })).text, /offline/);
  assert.equal(provider.connections, 0);
});

test('two engines cannot share a state folder or a port', async (t) => {
  const { engine } = await startEngine(t);
  const second = new Engine(t, { config: {} });
  await assert.rejects(Object.assign(second, { stateDir: engine.stateDir }).start(), /another engine is using/);
  await assert.rejects(Object.assign(second, { stateDir: second.path('s'), port: engine.port }).start(), /already in use/);
  assert.equal(await second.exited, 69);
});

test('by default, state goes under XDG_STATE_HOME and a log line is text that stays on its line', async (t) => {
  const { dir } = new Engine(t, { config: {} });
  const run = (...args) => spawnSync(enginePath, args, { cwd: dir, env: cleanEnv(dir, { XDG_STATE_HOME: `${dir}/xdg` }), encoding: 'utf8' });
  assert.match(run('gateway.bin', '--listen', 'no\nsuch\x1b host:1').stderr,
    /^\S+Z error cannot start cause="cannot listen on no\\nsuch\\u001b host: .*"\n$/m);
  assert.ok(fs.existsSync(`${dir}/xdg/ocl-engine/token`));
  assert.deepEqual([run().status, run('a', '--nope').status, run('a', '--listen', '80').status], [2, 2, 2]);
  assert.match(run('--version').stdout, /^ocl-engine \d/);
});

test('a request that is read only as the engine stops reaches nothing that has stopped', async (t) => {
  const { engine } = await startEngine(t);
  const socket = net.connect(engine.port, '127.0.0.1').on('error', () => {});
  socket.write('GET /healthz HTTP/1.1\r\nHost: x\r\n\r\n');
  await once(socket, 'data');
  // The signal and the request are found in one pass of the loop.
  engine.process.kill('SIGSTOP');
  await until(() => /^State:\s+T/m.test(fs.readFileSync(`/proc/${engine.process.pid}/status`, 'utf8')));
  const body = JSON.stringify({ messages: [{ role: 'user', content: 'hi' }] });
  const head = `POST /v1/chat/completions HTTP/1.1\r\nHost: x\r\nAuthorization: Bearer ${TOKEN}`;
  await new Promise((resolve) => socket.write(`${head}\r\nContent-Length: ${body.length}\r\n\r\n${body}`, resolve));
  engine.process.kill('SIGTERM');
  assert.equal(await engine.stop('SIGCONT'), 0);
  assert.deepEqual(engine.logged(/^message/), []);
});
