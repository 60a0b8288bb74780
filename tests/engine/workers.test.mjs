// Workers: what they hold, and what happens when one dies.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import { test } from 'node:test';
import { isRunning, startEngine, TOKEN } from '../support/engine.mjs';
import { ANTHROPIC_KEY, never, OPENAI_KEY } from '../support/provider.mjs';
import { until } from '../support/servers.mjs';

const agents = { a: { system_prompt: 'PROMPT-OF-A' }, b: { model: 'an/one', system_prompt: 'PROMPT-OF-B' } };

/** Which of these texts are in the memory of a process. Sanitizers map terabytes that are left out. */
function foundInMemory(pid, texts) {
  const memory = fs.openSync(`/proc/${pid}/mem`);
  const found = new Set();
  for (const [, from, to] of fs.readFileSync(`/proc/${pid}/maps`, 'utf8').matchAll(/^(\w+)-(\w+) rw/gm)) {
    const size = parseInt(to, 16) - parseInt(from, 16);
    const bytes = Buffer.alloc(size < 1 << 25 ? size : 0);
    fs.readSync(memory, bytes, 0, bytes.length, BigInt(`0x${from}`));
    texts.filter((text) => bytes.includes(text)).forEach((text) => found.add(text));
  }
  fs.closeSync(memory);
  return texts.filter((text) => found.has(text));
}

test('a worker holds its own key and prompt, and the spawner holds nothing', async (t) => {
  const { engine } = await startEngine(t, { config: { agents }, env: { UNRELATED: 'ENVIRONMENT-SECRET' } });
  await engine.chat('hi', { agent: 'b' });
  await engine.chat('hi', { agent: 'a' });
  for (const pid of [engine.spawnerPid, engine.workerPid('a')]) {
    assert.doesNotMatch(fs.readFileSync(`/proc/${pid}/environ`, 'utf8'), /ENVIRONMENT-SECRET/);
  }
  // AddressSanitizer keeps a copy of the environment of its own, from before main().
  const sanitized = fs.readFileSync(`/proc/${engine.spawnerPid}/maps`, 'utf8').includes('asan');
  const secrets = [OPENAI_KEY, ANTHROPIC_KEY, TOKEN, ...(sanitized ? [] : ['ENVIRONMENT-SECRET'])];
  assert.deepEqual(foundInMemory(engine.workerPid('a'), [...secrets, 'PROMPT-OF-A', 'PROMPT-OF-B']), [OPENAI_KEY, 'PROMPT-OF-A']);
  assert.deepEqual(foundInMemory(engine.spawnerPid, secrets), []);
  assert.deepEqual(foundInMemory(engine.process.pid, secrets), secrets);
  assert.match(fs.readFileSync(`/proc/${engine.workerPid('a')}/status`, 'utf8'), /NoNewPrivs:\s+1\nSeccomp:\s+2/);
});

test('a worker starts on the first message and stops when idle', async (t) => {
  const { engine, provider } = await startEngine(t, { limits: { worker_idle_ms: 50 } });
  assert.deepEqual(engine.logged('worker started'), []);
  await engine.chat('first');
  await until(() => !engine.workerPid('main'));
  await engine.chat('second');
  assert.equal(provider.requests[1].messages.length, 3);
  assert.deepEqual(engine.logged('worker lost'), []);
});

for (const [signal, reason] of [['SIGKILL', 'it crashed'], ['SIGSTOP', 'it hung']]) {
  test(`after ${signal} a worker is replaced and its turn answered, and other agents do not notice`, async (t) => {
    const { engine, provider } = await startEngine(t, { config: { agents }, limits: { worker_hang_ms: 2000 } });
    await engine.chat('hi', { agent: 'b' });
    const bystander = engine.workerPid('b');
    provider.script = () => never;
    const turn = engine.chat('in flight', { agent: 'a' });
    await until(() => provider.requests.length === 2);
    provider.script = () => 'answered';
    process.kill(engine.workerPid('a'), signal);
    assert.equal((await engine.chat('hi', { agent: 'b' })).reply, 'answered');
    assert.equal((await turn).reply, 'answered');
    assert.deepEqual(engine.logged('worker lost').map((line) => [line.agent, line.reason]), [['a', reason]]);
    assert.equal(engine.workerPid('b'), bystander);
    assert.equal(engine.storedMessages('a').length, 2);
  });
}

test('a worker that keeps crashing is replaced ever more slowly, and its turn is given up', async (t) => {
  const { engine, provider } = await startEngine(t, { limits: { worker_backoff_ms: 20 } });
  provider.script = ({ last }) => (last.text === 'poison' ? process.kill(engine.workerPid('main'), 'SIGKILL') && never : 'ok');
  assert.equal((await engine.chat('poison')).status, 503);
  assert.equal((await engine.chat('harmless')).reply, 'ok');
  const waits = engine.logged('worker lost').map((line) => line.restart_ms);
  assert.deepEqual(waits.map((ms, n) => ms >= 20 << n && ms < 25 << n), [true, true, true], `${waits}`);
});

test('a worker that cannot start says why', async (t) => {
  const { engine } = await startEngine(t, { files: { blocked: 'a file' }, config: { agents: { main: { workspace: './blocked/w' } } } });
  assert.match((await engine.chat('hi')).json.error.message, /cannot create .*blocked\/w: Not a directory/);
  fs.rmSync(engine.path('blocked'));
  assert.equal((await engine.chat('hi')).status, 200);
});

test('nothing outlives the gateway, and the gateway does not outlive the spawner', async (t) => {
  const { engine } = await startEngine(t);
  await engine.chat('hi');
  const helpers = [engine.spawnerPid, engine.workerPid('main')];
  await engine.stop('SIGKILL');
  await until(() => !helpers.some(isRunning));
  await engine.start();
  process.kill(await until(() => engine.spawnerPid), 'SIGKILL');
  assert.equal(await engine.exited, 70);
});
