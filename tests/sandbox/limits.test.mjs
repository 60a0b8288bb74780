// Time, output, memory and processes are capped, and nothing outlives its limit or its engine.
import assert from 'node:assert/strict';
import test from 'node:test';
import { until } from '../support/servers.mjs';
import { nap, startAgents, users } from './support.mjs';

const hold = (megabytes) => (
  `python3 -c 'import time; held = b"x" * (${megabytes} << 20); time.sleep(0.2); print("held")'`);

for (const runtime of ['bubblewrap', 'none']) {
  for (const { name, wrap } of users) {
    test(`limits under the runtime ${runtime}, as ${name}`, async (t) => {
      const sandbox = { runtime, docker: { memory: '96m', pidsLimit: 20 } };
      const { exec } = await startAgents(t, { a: { sandbox } }, { wrap, env: { PATH: '/usr/bin:/bin' } });
      const stopsAll = async (command, expected, options) => {
        const bystander = nap();
        assert.match(await exec(`setsid ${bystander.command} & ${command}`, options), expected);
        await until(() => !bystander.pids().length);
      };

      await t.test('time', async () => {
        await stopsAll('trap "" TERM; echo began; wait', /^Error: it timed out after 0.5 s.*\nbegan$/,
          { timeoutSeconds: 0.5 });
        assert.equal(await exec('echo in time', { timeoutSeconds: 20 }), 'in time');
      });

      await t.test('output', async () => {
        await stopsAll('yes', /^Error: it was stopped for writing more than 262144 bytes/);
        assert.doesNotMatch(await exec('yes | head -c 262144'), /Error/);
      });

      await t.test('memory, of all its processes together', async () => {
        const hog = hold(40).replace('0.2', '60');
        await stopsAll(`${hog} & ${hog} & ${hog}`, /^Error: it was stopped for using more than 96 MiB/);
        assert.equal(await exec(hold(40)), 'held');
      });

      await t.test('processes', async () => {
        const { command, pids } = nap();
        await stopsAll(`for i in {1..60}; do ${command} & done; wait`, /^Error: .* more than 20 processes/);
        assert.deepEqual(pids(), []);
        assert.equal(await exec('for i in {1..15}; do sleep 0.1 & done; wait; echo fine'), 'fine');
      });
    });
  }

  for (const victim of ['worker', 'spawner', 'gateway']) {
    test(`under the runtime ${runtime}, commands end when the ${victim} is killed`, async (t) => {
      const { engine, exec } = await startAgents(t, { a: { sandbox: { runtime } } });
      const { command, pids } = nap();
      await exec(`setsid ${command} & ${command}`, { background: true });
      await until(() => pids().length === 2);
      process.kill({ worker: engine.workerPid('a'), spawner: engine.spawnerPid, gateway: engine.process.pid }[victim],
        'SIGKILL');
      await until(() => !pids().length);
      if (victim !== 'worker') await engine.exited;
    });
  }
}

test("the config's time limit is one that a call cannot raise", async (t) => {
  const { exec } = await startAgents(t, { a: {} }, { config: { tools: { exec: { timeoutSeconds: 1 } } } });
  assert.match(await exec(nap().command, { timeoutSeconds: 600 }), /^Error: it timed out after 1 s/);
});

test('a command ends with its round of calls', async (t) => {
  const { exec } = await startAgents(t, { a: {} }, { limits: { tool_timeout_ms: 200 } });
  const { command, pids } = nap();
  assert.match(await exec(command), /^Error: the call ran out of time/);
  await until(() => !pids().length);
});

test('folders in memory have a size', async (t) => {
  const { exec } = await startAgents(t, { a: { sandbox: { docker: { memory: '16m' } } } });
  assert.match(await exec('head -c 9M /dev/zero > /tmp/big'), /No space left/);
  assert.match(await exec('head -c 9M /dev/zero > /dev/shm/big'), /No space left/);
  assert.match(await exec('touch /big /dev/big'), /Read-only[^]*Read-only/);
  assert.equal(await exec('head -c 1M /dev/zero > /tmp/small'), '(no output)');
});
