// A guest's folder has a size and a lifetime.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import test from 'node:test';
import { until } from '../support/servers.mjs';
import { nap, startAgents, users } from './support.mjs';

const FULL = /^Error: .*this conversation's folder, or the disk that it is on, is full/;
const agents = { a: { tools: ['shell', 'file_access'] } };
const write = ({ call }, path, bytes) => call('write', { path, content: 'x'.repeat(bytes) });

test('a folder has a size', async (t) => {
  const { owner, guest } = await startAgents(t, agents,
    { wrap: users.at(-1).wrap, limits: { guest_folder_bytes: 100_000 } });

  await t.test('that binds file tools, in that conversation alone', async () => {
    const ann = guest('ann');
    assert.match(await write(ann, 'one', 60_000), /^Wrote/);
    assert.match(await write(ann, 'deep/two', 60_000), FULL);
    assert.match(await write(guest('bob'), 'two', 60_000), /^Wrote/);
    assert.match(await write(owner(), 'large', 200_000), /^Wrote/);
    assert.match(await write(ann, 'one', 10), /^Wrote/);
    assert.match(await write(ann, 'deep/two', 60_000), /^Wrote/);
  });

  await t.test('that no file of a command passes', async () => {
    assert.match(await guest('cat').exec('head -c 200000 /dev/zero > /tmp/big'), /File size limit exceeded/);
    assert.equal(await owner().exec('head -c 200000 /dev/zero > big'), '(no output)');
  });

  await t.test('at which a command is stopped, after which commands can only clear it', async () => {
    const { exec } = guest('dan');
    assert.match(await exec(`touch {1..30}; ${nap().command}`), FULL);
    assert.match(await exec('seq 9 > 1; wc -c < 1'), /File size limit exceeded.*\n0$/);
    assert.equal(await exec('sleep 0.1; rm *'), '(no output)');
    assert.equal(await exec('echo room > 1; cat 1'), 'room');
  });

  await t.test('that a folder which cannot be read does not evade', async () => {
    assert.match(await guest('eve').exec(`mkdir -m 300 dark; ${nap().command}`), FULL);
  });
});

test('guests leave a reserve of the disk free', async (t) => {
  const wrap = ['unshare', '--map-root-user', '--mount', 'sh', '-c',
    'mkdir -m 700 state && mount -t tmpfs -o size=64m,mode=700 tmpfs state && exec "$@"', 'sh'];
  for (const [megabytes, expected] of [[1, /^Wrote/], [64, FULL]]) {
    const { guest } = await startAgents(t, agents, { wrap, limits: { guest_disk_reserve_bytes: megabytes << 20 } });
    assert.match(await write(guest('ann'), 'note', 1), expected);
  }
});

test('a folder that has gone unchanged is removed, but not what it links to', async (t) => {
  const files = { 'workspaces/a/kept': '' };
  const limits = { guest_folder_seconds: 2, worker_idle_ms: 100 };
  const { engine, guest, call } = await startAgents(t, agents, { wrap: users.at(-1).wrap, limits, files });
  const guests = engine.path('state/agents/a/guests');
  await write(guest('busy'), 'deep/note', 1);
  const [busy] = fs.readdirSync(guests);
  const writer = setInterval(() => fs.writeFileSync(`${guests}/${busy}/deep/note`, 'new'), 50);
  t.after(() => clearInterval(writer));
  await guest('gone').exec(`mkdir -p a/b; touch a/b/c; chmod 500 a/b; ln -s ${engine.path('workspaces/a')} link`);
  assert.equal(fs.readdirSync(guests).length, 2);
  await until(async () => {
    await until(() => !engine.workerPid('a'));
    await call('process', { action: 'list' });
    return fs.readdirSync(guests).length < 2;
  });
  assert.deepEqual(fs.readdirSync(guests), [busy]);
  assert.ok(fs.existsSync(engine.path('workspaces/a/kept')));
});
