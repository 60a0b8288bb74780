// What the engine tells a service manager.
import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import fs from 'node:fs';
import readline from 'node:readline';
import { test } from 'node:test';
import { startAgents } from '../sandbox/support.mjs';
import { Engine, startEngine } from '../support/engine.mjs';
import { scratch } from '../support/programs.mjs';

// Node has no Unix datagram sockets.
const LISTENER = `
import json, re, socket, sys
manager = socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM)
manager.bind(re.sub("^@", "\\0", sys.argv[1]))
print("{}", flush=True)
while True:
    print(json.dumps(dict(line.split("=", 1) for line in manager.recv(4096).decode().split("\\n"))), flush=True)`;

/** Gives env for the engine, and next(), which resolves to the fields of one notification. */
async function startManager(t, name = `${scratch()}/notify`) {
  const listener = spawn('python3', ['-c', LISTENER, name], { stdio: ['ignore', 'pipe', 'inherit'] });
  t.after(() => listener.kill());
  const lines = readline.createInterface({ input: listener.stdout })[Symbol.asyncIterator]();
  const next = async () => JSON.parse((await lines.next()).value);
  await next();
  return { env: { NOTIFY_SOCKET: name }, next };
}

const SERVING = { READY: '1', STATUS: 'Serving' };
const microseconds = () => process.hrtime.bigint() / 1000n;

test('it reports the start, a reload and the stop', async (t) => {
  const { env, next } = await startManager(t);
  const { engine } = await startEngine(t, { env, limits: { drain_timeout_ms: 200_000 } });
  assert.deepEqual(await next(), SERVING);

  const asked = microseconds();
  await engine.reload();
  const { RELOADING, MONOTONIC_USEC } = await next();
  assert.equal(RELOADING, '1');
  assert.ok(asked <= BigInt(MONOTONIC_USEC) && BigInt(MONOTONIC_USEC) <= microseconds());
  assert.deepEqual(await next(), SERVING);

  await engine.stop();
  const { STOPPING, EXTEND_TIMEOUT_USEC } = await next();
  assert.deepEqual([STOPPING, EXTEND_TIMEOUT_USEC], ['1', '210000000']);
});

test('a refused reload ends too, and the status says so', async (t) => {
  const { env, next } = await startManager(t, '@manager');
  const { engine } = await startEngine(t, { env });
  await next();
  fs.rmSync(engine.path('gateway.bin'));
  await engine.reload();
  assert.equal((await next()).RELOADING, '1');
  assert.deepEqual(await next(), { READY: '1', STATUS: 'Serving the old config, since the reload was refused' });
});

test('an engine that cannot start is never ready', async (t) => {
  const { env, next } = await startManager(t);
  const failing = new Engine(t, { config: {}, env, files: { state: 'not a folder' } });
  failing.spawn();
  assert.equal(await failing.exited, 73);
  await (await startEngine(t, { env })).engine.stop();
  assert.deepEqual([await next(), (await next()).STOPPING], [SERVING, '1']);
});

test('a socket that cannot be reached is a warning', async (t) => {
  for (const [name, cause] of [[`${scratch()}/absent`, /No such file/], [`/${'x'.repeat(108)}`, /too long/]]) {
    const { engine } = await startEngine(t, { env: { NOTIFY_SOCKET: name } });
    assert.match((await engine.waitForLog('cannot notify the service manager')).cause, cause);
    assert.equal((await engine.chat('hi')).reply, 're: hi');
  }
});

test('neither the spawner nor a command learns of the socket', async (t) => {
  const { env } = await startManager(t);
  const { engine, exec } = await startAgents(t, { main: {} }, { env });
  assert.equal(await exec('echo "${NOTIFY_SOCKET-unset}"'), 'unset');
  assert.doesNotMatch(fs.readFileSync(`/proc/${engine.spawnerPid}/environ`, 'utf8'), /NOTIFY_SOCKET/);
});
