// The exec and process tools.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import test from 'node:test';
import { until } from '../support/servers.mjs';
import { nap, sessionOf, startAgents } from './support.mjs';

test('exec', async (t) => {
  const { engine, exec } = await startAgents(t, { a: {} }, { files: { "workspaces/a/it's here/note": 'found' } });

  await t.test('returns output and errors in order, and a failing status', async () => {
    assert.equal(await exec('echo one; echo two >&2; printf three; exit 3'), 'one\ntwo\nthree\n(exit code 3)');
    assert.equal(await exec('true'), '(no output)');
    assert.equal(await exec('kill -9 $$'), '(exit code 137)');
  });

  await t.test('works in the workspace', async () => {
    assert.equal(await exec('pwd; echo made > new'), '/workspace');
    assert.equal(fs.readFileSync(engine.path('workspaces/a/new'), 'utf8'), 'made\n');
  });

  await t.test('takes workdir and env as plain text', async () => {
    assert.equal(await exec('cat note; echo " $A"', { workdir: "it's here", env: { A: '$(id) "x"' } }),
      'found $(id) "x"');
    assert.match(await exec('echo ran', { workdir: 'absent' }), /^[^]*No such file[^]*\(exit code 1\)$/);
  });

  await t.test('refuses text that would not arrive whole', async () => {
    assert.match(await exec('true', { env: { A: 'x\0--bind\0/\0/host' } }), /^Error: .* cannot hold a NUL/);
    assert.match(await exec('true', { env: { 'A=B': 'x' } }), /^Error: "A=B" cannot be the name/);
    assert.match(await exec(`: ${'x'.repeat(130_000)}`), /^Error: a command or a variable may have at most/);
  });

  await t.test('gives an empty input, and signals as a shell expects them', async () => {
    assert.equal(await exec('cat; yes | head -1'), 'y');
  });

  await t.test('keeps both ends of long output', async () => {
    assert.match(await exec('seq 30000'), /^1\n2\n[^]*\n\[\d+ bytes left out\]\n[^]*\n30000$/);
  });

  await t.test('passes on bytes that are not text', async () => {
    assert.equal(await exec(String.raw`printf 'a\377b\303\251'`), 'a\ufffdbé');
    assert.match(await exec(String.raw`printf 'a\0b'; yes`), /^Error: it was stopped .*\na.by\n/);
  });

  await t.test('can tell what system it is on, and commit to git', async () => {
    assert.match(await exec('cat /etc/os-release'), /^ID=/m);
    assert.equal(await exec('git init -q r && cd r && git commit -q --allow-empty -m a && git log --format="%an %ae"'),
      'Agent agent@sandbox.localhost');
  });

  await t.test('ends what the command left behind', async () => {
    const { command, pids } = nap();
    assert.equal(await exec(`setsid ${command} & sleep 0.05; echo started`), 'started');
    assert.deepEqual(pids(), []);
  });
});

test('process', async (t) => {
  const { exec, call, owner, guest } = await startAgents(t, { a: {}, only: { tools: ['exec'] } });
  const start = async (command) => {
    const sessionId = sessionOf(await exec(command, { background: true }));
    return (action, rest) => call('process', { action, sessionId, ...rest });
  };

  await t.test('writes to a job and polls only its new output', async () => {
    const job = await start('while read -r line; do echo "got $line"; done; exit 4');
    await job('submit', { data: 'one' });
    await until(async () => (await job('poll', { timeout: 20 })).startsWith('got one\n(still running'));
    await job('write', { data: 'two\n', eof: true });
    assert.equal(await job('poll', { timeout: 20_000 }), 'got two\n(exit code 4)');
    assert.match(await job('write', { data: 'late' }), /^Error: its input is closed/);
    assert.equal(await job('log', { offset: 1 }), 'got two\n(1 of 2 lines, from offset 1; exit code 4)');
    assert.equal(await job('clear'), 'Removed.');
    assert.equal(await call('process', { action: 'list' }), 'There are no jobs.');
  });

  await t.test('takes over a command that outlasts yieldMs, and kills it', async () => {
    const { command, pids } = nap();
    const sessionId = sessionOf(await exec(command, { yieldMs: 20 }));
    await until(() => pids().length);
    assert.equal(await call('process', { action: 'list' }), `${sessionId} (running): ${command}`);
    assert.match(await call('process', { action: 'clear', sessionId }), /^Error: it is still running/);
    assert.equal(await call('process', { action: 'kill', sessionId }), 'Killed.');
    await until(() => !pids().length);
    assert.equal(await call('process', { action: 'poll', sessionId }), 'Error: it was killed');
  });

  await t.test('shows a job to its own conversation alone', async () => {
    const sessionId = sessionOf(await guest('ann').exec('echo mine; cat', { background: true }));
    for (const other of [guest('bob'), owner('a', 'another')]) {
      assert.equal(await other.call('process', { action: 'list' }), 'There are no jobs.');
      assert.match(await other.call('process', { action: 'kill', sessionId }), /^Error: this conversation has no job/);
    }
    assert.equal(await guest('ann').call('process', { action: 'remove', sessionId }), 'Killed and removed.');
  });

  await t.test('caps the jobs of one conversation', async () => {
    const busy = guest('busy');
    for (let i = 0; i < 8; i++) sessionOf(await busy.exec('cat', { background: true }));
    assert.match(await busy.exec('cat', { background: true }), /^Error: too many jobs/);
    assert.equal(await busy.exec('sleep 0.1; echo waited', { yieldMs: 10 }), 'waited');
    sessionOf(await guest('calm').exec('cat', { background: true }));
  });

  await t.test('is needed for a command to be left running', async () => {
    assert.equal(await owner('only').exec('sleep 0.1; echo waited', { background: true, yieldMs: 10 }), 'waited');
  });
});

test('a long command delays no other conversation', async (t) => {
  const { owner } = await startAgents(t, { a: {} });
  const waiting = owner('a', 'slow').exec('touch started; until [ -e done ]; do sleep 0.02; done; echo slow');
  assert.equal(await owner('a', 'quick').exec('until [ -e started ]; do sleep 0.02; done; touch done; echo quick'),
    'quick');
  assert.equal(await waiting, 'slow');
});

test('cutting long output leaves no part of a secret', async (t) => {
  const a = { sandbox: { docker: { env: { SHOP_KEY: 'QZ7WX9VK3JQ5ZX8WK2VJ4QZ6XW1KV0JQZ9X' } } } };
  const { exec } = await startAgents(t, { a });
  assert.doesNotMatch(await exec('yes "$SHOP_KEY" | head -7000'), /[A-Z]/);
});
