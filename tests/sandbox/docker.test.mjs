// Containers, through the Engine API.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import http from 'node:http';
import test from 'node:test';
import { scratch } from '../support/programs.mjs';
import { sendJson, until } from '../support/servers.mjs';
import { needsPodman, startPodman } from './podman.mjs';
import { nap, sessionOf, startAgents } from './support.mjs';

test('on podman', needsPodman, async (suite) => {
  const docker = await startPodman(suite);
  const start = (t, agents, options) => startAgents(t, agents, { ...options, env: { ...docker.env, ...options?.env } });

  await suite.test('a missing image is pulled, and calls made at once share one container', async (t) => {
    const setupCommand = 'echo once >> /tmp/setup';
    const { engine, owner } = await start(t, { a: { sandbox: docker.sandbox({ docker: { setupCommand } }) } });
    const results = await Promise.all(['x', 'y', 'z']
      .map((user) => owner('a', user).exec('cat /tmp/setup')));
    assert.deepEqual(results, ['once', 'once', 'once']);
    assert.ok(docker.registry.requests.includes('/v2/busybox/manifests/latest'));
    assert.equal((await docker.containers(engine)).length, 1);
  });

  await suite.test('commands', async (t) => {
    const data = scratch({ fact: 'mounted' });
    const settings = { memory: '64m', pidsLimit: 40, cpus: 1, env: { KEY: '${KEY}' }, binds: [`${data}:/data:ro`] };
    const { engine, exec, call } = await start(t, { a: { sandbox: docker.sandbox({ docker: settings }) } },
      { env: { KEY: 'key-5d1e' } });

    await t.test('give their output, status and files', async () => {
      assert.equal(await exec('pwd; echo made > new; exit 3'), '/workspace\n(exit code 3)');
      assert.equal(await exec('echo bad >&2'), 'bad');
      assert.equal(fs.readFileSync(engine.path('workspaces/a/new'), 'utf8'), 'made\n');
      assert.match(await exec('seq 30000'), /^1\n2\n[^]*\n30000$/);
    });

    await t.test('have the mounts, variables and limits of the config', async () => {
      assert.match(await exec('echo $KEY | rev; cat /data/fact; touch /data/new /new'),
        /^e1d5-yek\nmounted[^]*Read-only[^]*Read-only/);
      assert.match(await exec('grep -E "CapEff|NoNewPrivs" /proc/self/status'), /CapEff:\s+0+\nNoNewPrivs:\s+1/);
      const [{ HostConfig: host, Config: config }] = await docker.containers(engine);
      assert.deepEqual([host.Memory, host.PidsLimit, host.NanoCpus, host.NetworkMode], [64 << 20, 40, 1e9, 'none']);
      assert.doesNotMatch(JSON.stringify(config), /key-5d1e/);
    });

    await t.test('take input in the background', async () => {
      const sessionId = sessionOf(await exec('wc -c', { background: true }));
      await call('process', { action: 'write', sessionId, data: 'x'.repeat(500_000), eof: true });
      assert.equal(await call('process', { action: 'poll', sessionId, timeout: 20_000 }), '500000\n(exit code 0)');
    });

    await t.test('end whole at a limit, and leave the others running', async () => {
      const [victim, bystander] = [nap(), nap()];
      const sessionId = sessionOf(await exec(bystander.command, { background: true }));
      assert.match(await exec(`${victim.command} & ${victim.command}`, { timeoutSeconds: 1 }), /^Error: it timed out/);
      assert.match(await exec(victim.command, { timeoutSeconds: 0.001 }), /^Error: it timed out/);
      assert.match(await exec(`${victim.command} & yes`), /^Error: it was stopped for writing/);
      assert.equal(await exec(`${victim.command} & echo left`), 'left');
      await until(() => !victim.pids().length);
      assert.equal(bystander.pids().length, 1);
      await call('process', { action: 'kill', sessionId });
      await until(() => !bystander.pids().length);
    });

    await t.test('leave no daemon behind', async () => {
      const { command, pids } = nap();
      await until(async () => await exec(`setsid ${command} > /dev/null & sleep 0.1`) && !pids().length);
    });

    await t.test('end with the engine, whose successor finds the same container', async () => {
      const { command, pids } = nap();
      await exec(`echo kept > /tmp/mark; ${command}`, { background: true });
      await until(() => pids().length);
      await engine.restart(() => engine.stop('SIGKILL'));
      await until(() => !pids().length);
      assert.equal(await exec('cat /tmp/mark'), 'kept');
    });

    await t.test('get a new container after the old one has ended, which leaves nothing behind', async () => {
      await exec('kill -TERM 1');
      await until(async () => !(await docker.podman('ps', '-aq', '--filter',
        `label=ocl-engine.state=${engine.stateDir}`)));
      assert.equal(await exec('ls /tmp; cat new'), 'made');
    });
  });

  await suite.test('the scope "session" gives each conversation a container', async (t) => {
    const { owner } = await start(t, { a: { sandbox: docker.sandbox({ scope: 'session' }) } });
    await owner('a', 'x').exec('touch /tmp/mark');
    assert.deepEqual([await owner('a', 'x').exec('ls /tmp'), await owner('a', 'y').exec('ls /tmp')],
      ['mark', '(no output)']);
  });

  await suite.test("a guest's command is stopped when its folder is full", async (t) => {
    const { guest } = await start(t, { a: { sandbox: docker.sandbox() } }, { limits: { guest_folder_bytes: 65536 } });
    assert.match(await guest('ann').exec(`touch $(seq 20); ${nap().command}`), /^Error: .*folder.* is full/);
  });

  await suite.test("at guest_containers an idle guest's makes way, and a busy one's does not", async (t) => {
    const agents = { a: { sandbox: docker.sandbox() } };
    const { engine, guest, exec } = await start(t, agents, { limits: { guest_containers: 2 } });
    await guest('ann').exec(nap().command, { background: true });
    await until(async () => (await docker.containers(engine)).length);
    assert.equal(await guest('bob').exec('echo kept | tee file'), 'kept');
    assert.equal(await guest('cy').exec('echo in'), 'in');
    assert.equal((await docker.containers(engine)).length, 2);
    assert.equal(await guest('bob').exec('cat file'), 'kept');
    const busy = nap();
    await guest('bob').exec(busy.command, { background: true });
    await until(() => busy.pids().length);
    assert.match(await guest('cy').exec('echo in'), /^Error: nothing ran: .*guest_containers/);
    assert.equal(await exec('echo trusted'), 'trusted');
  });

  await suite.test('nothing runs without its image or its setup', async (t) => {
    const { engine, owner } = await start(t, {
      a: { sandbox: docker.sandbox({ docker: { image: `${docker.registry.address}/absent:1` } }) },
      b: { sandbox: docker.sandbox({ docker: { setupCommand: 'echo no luck; false' } }) },
    });
    assert.match(await owner('a').exec('touch ran'), /^Error: nothing ran: cannot pull the image \S+absent:1/);
    assert.equal(await owner('b').exec('touch ran'),
      "Error: nothing ran: the container's setupCommand failed: no luck");
    assert.deepEqual(await docker.containers(engine), []);
  });
});

/** A daemon that has these versions, whose container runs, and whose execs send these bytes one by one. */
async function startDaemon(t, versions, bytes) {
  const paths = [];
  const server = http.createServer(({ url }, response) => {
    paths.push(url);
    if (url === '/version') sendJson(response, 200, versions);
    else sendJson(response, url.endsWith('/exec') ? 201 : 200, { Id: 'e1', Running: false, ExitCode: 0 });
  });
  server.on('upgrade', async (_, socket) => {
    socket.resume().write('HTTP/1.1 101 UPGRADED\r\n\r\n');
    for (const byte of bytes) {
      await new Promise((resolve) => { socket.write(Buffer.of(byte), () => setImmediate(resolve)); });
    }
    socket.end();
  });
  const socket = `${scratch()}/daemon.sock`;
  await new Promise((resolve) => { server.listen(socket, resolve); });
  t.after(() => server.close());
  const { exec } = await startAgents(t, { a: { sandbox: { runtime: 'docker' } } },
    { env: { DOCKER_HOST: `unix://${socket}` } });
  return { exec, paths };
}

const frame = (stream, text) => Buffer.concat([Buffer.of(stream, 0, 0, 0, 0, 0, 0, text.length), Buffer.from(text)]);

const negotiations = [['1.41', '1.24', '1.41'], ['1.60', '1.44', '1.56'], ['1.70', '1.60', '1.60']];

for (const [ApiVersion, MinAPIVersion, chosen] of negotiations) {
  test(`a daemon of ${MinAPIVersion} to ${ApiVersion} is asked in ${chosen}, and may split its frames`, async (t) => {
    const bytes = Buffer.concat([frame(1, '7\none '), frame(2, 'two '), frame(1, ''), frame(1, 'three')]);
    const { exec, paths } = await startDaemon(t, { ApiVersion, MinAPIVersion }, bytes);
    assert.equal(await exec('true'), 'one two three');
    assert.equal(paths.at(-1), `/v${chosen}/exec/e1/json`);
  });
}

test('a daemon that is too old is refused', async (t) => {
  const { exec } = await startDaemon(t, { ApiVersion: '1.39', MinAPIVersion: '1.12' }, []);
  assert.match(await exec('true'), /^Error: nothing ran: this Docker is too old/);
});
