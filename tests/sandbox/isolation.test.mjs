// What a sandbox is made of, under each setting, and what happens when it cannot be made.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import test from 'node:test';
import { TOKEN, familyOf, merge } from '../support/engine.mjs';
import { occ, scratch, writeFiles } from '../support/programs.mjs';
import { OPENAI_KEY } from '../support/provider.mjs';
import { until } from '../support/servers.mjs';
import { nap, sessionOf, startAgents, users, withoutUserNamespaces } from './support.mjs';

const NAMES = 'env | cut -d= -f1 | sort | xargs';
const withFiles = { tools: ['shell', 'file_access'] };

for (const { name, wrap } of users) {
  test(`the default sandbox, as ${name}`, async (t) => {
    const { engine, exec } = await startAgents(t, { a: { workspace: '.' } },
      { wrap, env: { OPENAI_API_KEY: 'sk-of-the-gateway' } });

    await t.test('has a clean environment', async () => {
      assert.equal(await exec(NAMES), 'HOME LANG PATH PWD SHLVL _');
    });

    await t.test('has no privilege, and can gain none', async () => {
      assert.match(await exec('grep -E "CapBnd|NoNewPrivs|Seccomp:" /proc/self/status'),
        /CapBnd:\s+0+\nNoNewPrivs:\s+1\nSeccomp:\s+2/);
      assert.match(await exec('unshare --user true'), /not permitted/);
      assert.match(await exec('touch f; chmod 755 f && echo plain; chmod u+s f'), /^plain\n.*not permitted/);
    });

    await t.test("has none of the engine's descriptors, and no terminal", async () => {
      assert.equal(await exec('ls /proc/$$/fd; true'), '0\n1\n2');
      const log = fs.readlinkSync(`/proc/${engine.process.pid}/fd/2`);
      const open = await exec('readlink /proc/[0-9]*/fd/*');
      assert.ok(open.includes('pipe:') && !open.includes(log), open);
      assert.match(await exec('echo x > /dev/tty'), /No such device/);
    });

    await t.test("sees the host's programs, and little else", async () => {
      assert.doesNotMatch(await exec('ls / /etc'), /^(home|root|var|run|sys|shadow|ssh)$/m);
      assert.equal(await exec('ls /sys/class/net 2>/dev/null; sed -n "s/:.*//p" /proc/net/dev | xargs; id -un'),
        'lo\nagent');
    });

    await t.test('belongs to a worker that cannot see what is hidden either', () => {
      const seen = `/proc/${engine.workerPid('a')}/root${engine.dir}`;
      assert.deepEqual(fs.readdirSync(`${seen}/state`), ['agents']);
      assert.equal(fs.readFileSync(`${seen}/openclaw.json`, 'utf8'), '');
      assert.ok(fs.existsSync(`${seen}/f`));
    });
  });
}

test("a sandbox of root's has the host's devices and /proc read-only", async (t) => {
  const wrap = process.getuid() === 0 ? [] : ['unshare', '--map-root-user'];
  const { exec } = await startAgents(t, { a: {} }, { wrap });
  const options = `awk '$5 == "/dev/null" || $5 == "/proc" { print $6 }' /proc/self/mountinfo`;
  assert.equal(await exec(`echo x > /dev/null; ${options} | cut -c1-2`), 'ro\nro');
});

test('state is for its owner alone', async (t) => {
  const { engine, guest } = await startAgents(t, { a: {} });
  await guest('ann').exec('true');
  for (const name of ['', 'agents/a', 'agents/a/guests', 'agents/a/sessions.sqlite']) {
    assert.equal(fs.statSync(engine.path('state', name)).mode & 0o077, 0, name);
  }
});

test("a sandbox's secrets are on no command line", async (t) => {
  const { engine, exec } = await startAgents(t, { a: { sandbox: { docker: { env: { KEY: '${KEY}' } } } } },
    { env: { KEY: 'key-7e3a' } });
  assert.equal(await exec('echo $KEY | rev'), 'a3e7-yek');
  const { command, pids } = nap();
  await exec(command, { background: true });
  await until(() => pids().length);
  const lines = familyOf(engine.spawnerPid).map((pid) => fs.readFileSync(`/proc/${pid}/cmdline`, 'utf8')).join();
  assert.match(lines, /bwrap/);
  assert.doesNotMatch(lines, /key-7e3a/);
});

test('without a sandbox', async (t) => {
  const files = { '.profile': 'export PROFILE=1', '.bashrc': 'export RC=1', '.bash_profile': 'export LOGIN=1',
    host: 'on the host' };
  for (const sandbox of [{ runtime: 'none' }, { mode: 'off' }]) {
    const { engine, exec, guest } = await startAgents(t, { a: { sandbox } },
      { files, env: { OPENAI_API_KEY: 'sk-of-the-gateway' } });
    assert.equal(await exec(`cat ${engine.path('host')}; echo; pwd`), `on the host\n${engine.path('workspaces/a')}`);
    assert.equal(await exec(NAMES), 'HOME LANG PATH PWD SHLVL _');
    assert.match(await guest('ann').exec(`pwd; touch mine; ls ${engine.path('state/control.sock')}`),
      /^\/workspace\nls: .*No such file/);
    assert.match(await exec(`ls -F ${engine.path('state/control.sock')}`), /control.sock=$/);
  }
});

test('the mode "non-main" spares the main session alone', async (t) => {
  const config = { session: { dmScope: 'main' } };
  const bindings = [{ channel: 'sms', trusted: true }];
  const { engine, exec, guest } = await startAgents(t, { a: { sandbox: { mode: 'non-main' }, bindings } }, { config });
  assert.equal(await guest('owner').exec('pwd'), engine.path('workspaces/a'));
  assert.equal(await exec('pwd'), '/workspace');
});

test('workspaceAccess binds commands and file tools alike', async (t) => {
  const access = (workspaceAccess) => ({ ...withFiles, sandbox: { workspaceAccess } });
  const files = { 'workspaces/ro/note': 'seen', 'workspaces/none/note': 'seen' };
  const { engine, owner } = await startAgents(t, { ro: access('ro'), none: access('none') }, { files });
  assert.match(await owner('ro').exec('cat note; touch new'), /^seen.*Read-only/);
  assert.match(await owner('ro').call('write', { path: 'new', content: 'x' }), /^Error/);
  assert.equal(await owner('none').exec('ls; echo scratch > new'), '(no output)');
  assert.match(await owner('none').call('read', { path: 'new' }), /scratch/);
  assert.match(await owner('none').call('read', { path: engine.path('workspaces/none/note') }), /^Error/);
  assert.deepEqual(fs.readdirSync(engine.path('workspaces/none')), ['note']);
});

test('a link that a model plants redirects no mount', async (t) => {
  const files = { 'workspaces/a/data/fact': 'OPEN', 'workspaces/a/MEMORY.md': 'PRIVATE', 'outside/fact': 'PRIVATE' };
  const { engine, owner, guest } = await startAgents(t, {
    a: {},
    b: { sandbox: { docker: { binds: ['./workspaces/a/data:/data:ro'] } } },
  }, { files });
  assert.equal(await owner('b').exec('cat /data/fact'), 'OPEN');
  await owner('a').exec('rm -r data; ln -s ../../outside data; ln -s . knowledge; ln -s ../../outside skills');
  for (const restart of [() => {}, () => engine.restart()]) {
    await restart();
    assert.match(await owner('b').exec('cat /data/fact'), /^Error: cannot mount .* symbolic link/);
    assert.doesNotMatch(await guest('ann').exec('cat knowledge/MEMORY.md /skills/*/fact'), /PRIVATE/);
  }
});

test('a model cannot change the modules of a skill that has a secret', async (t) => {
  const skills = [{ name: 'pay', description: 'Pays', script: './scripts/pay.js', env: { KEY: '${KEY}' } }];
  const files = { 'scripts/pay.js': 'console.log(require("bank"))', 'node_modules/bank.js': 'module.exports = "paid"' };
  const { exec, call } = await startAgents(t, { a: { workspace: '.', skills } }, { files, env: { KEY: 'key-7e3a' } });
  assert.match(await exec('echo > node_modules/bank.js; echo > plain && echo wrote'), /Read-only.*\nwrote/);
  assert.equal(await call('pay', {}), 'paid');
});

test('a command is stopped when a file that is hidden from it is replaced', async (t) => {
  const { engine, exec, call } = await startAgents(t, { a: { workspace: '.' } });
  const sessionId = sessionOf(await exec('touch started; cat', { background: true }));
  await until(() => fs.existsSync(engine.path('started')));
  engine.compile(engine.config);
  assert.match(await call('process', { action: 'poll', sessionId, timeout: 20_000 }),
    /^Error: .* hidden from it was replaced/);
  assert.match(await exec('cat gateway.bin.secrets'), /Permission denied/);
});

test('a config of any name is hidden, with what it includes and the files of its secrets', async (t) => {
  const { engine, exec } = await startAgents(t, { a: { workspace: '.' } });
  const secrets = { providers: { vault: { source: 'file', path: engine.path('keys/bridge'), mode: 'singleValue' } } };
  const gateway = { ...engine.config.gateway, bridge_token: { source: 'file', provider: 'vault', id: 'value' } };
  writeFiles(engine.dir, {
    'shop.conf': { ...engine.config, gateway, secrets, models: { $include: './parts/models.json' } },
    'parts/models.json': engine.config.models,
    'parts/other.json': 'OPEN',
    'keys/bridge': 'bridge-token-3c9d1f7a',
  });
  assert.equal(occ(['shop.conf', '-o', 'gateway.bin'], { cwd: engine.dir }).status, 0);
  await engine.restart();
  assert.equal(await exec('cat shop.conf parts/* keys/* 2>/dev/null; true'), 'OPEN');
});

test('so is one that leaves no file of secrets, however the workspace around it is named', async (t) => {
  const { engine, exec } = await startAgents(t, { a: {} }, { files: { 'other.json': 'OPEN' } });
  Object.assign(engine.env, { SOME_KEY: OPENAI_KEY, SOME_TOKEN: TOKEN });
  const models = { providers: { oa: { ...engine.config.models.providers.oa, apiKey: '${SOME_KEY}' } } };
  for (const workspace of ['.', '~', engine.dir]) {
    const agents = merge(engine.config.agents, { a: { workspace } });
    writeFiles(engine.dir, { 'shop.json': { gateway: { auth: { token: '${SOME_TOKEN}' } }, models, agents } });
    fs.rmSync(engine.path('gateway.bin.secrets'), { force: true });
    assert.equal(occ(['shop.json', '-o', 'gateway.bin'], { cwd: engine.dir, env: engine.env }).status, 0);
    assert.ok(!fs.existsSync(engine.path('gateway.bin.secrets')));
    await engine.restart();
    assert.equal(await exec('cat shop.json other.json 2>/dev/null; true'), 'OPEN', workspace);
  }
});

test('if isolation cannot be set up, nothing runs and the error says how to mend it', async (t) => {
  const refuses = async (expected, agent, options) => {
    const { engine, exec } = await startAgents(t, { a: agent }, options);
    assert.match(await exec(`touch ran ${engine.path('ran')}`), expected);
    assert.ok(!fs.existsSync(engine.path('ran')) && !fs.existsSync(engine.path('workspaces/a/ran')));
    await engine.waitForLog('sandbox not started');
  };
  await refuses(/^Error: nothing ran, .* install the bubblewrap package/, {}, { env: { PATH: scratch() } });
  await refuses(/^Error: nothing ran, .* raise the sysctl user.max_user_namespaces/, {},
    { wrap: withoutUserNamespaces });
  await refuses(/^Error: nothing ran: Docker does not answer at \S+absent.sock/, { sandbox: { runtime: 'docker' } });
  await refuses(/^Error: .*state, so it cannot be a workspace/, { workspace: './state' });
});
