// Where the engine finds a secret.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import { test } from 'node:test';
import { startTelegram } from '../channels/telegram.mjs';
import { startEngine } from '../support/engine.mjs';
import { scratch, writeFiles } from '../support/programs.mjs';
import { until } from '../support/servers.mjs';

const withKey = (apiKey, rest = {}) => ({ models: { providers: { oa: { apiKey } } }, ...rest });

async function keyInUse({ engine, provider }) {
  const { status, json } = await engine.chat('hi');
  return status === 200 ? provider.requests.at(-1).headers.authorization.replace('Bearer ', '') : json.error.message;
}

function withProgram(script, settings = {}) {
  const command = `${scratch({ program: `#!/bin/sh\n${script}\n` })}/program`;
  fs.chmodSync(command, 0o700);
  const providers = { vault: { source: 'exec', command, ...settings } };
  return withKey({ source: 'exec', provider: 'vault', id: 'oa/key' }, { secrets: { providers } });
}

test('a variable comes from the environment, then .env, then env.vars; a reload reads .env again', async (t) => {
  const running = await startEngine(t, { config: withKey('key-${KEY}', { env: { vars: { KEY: 'config' } } }) });
  const { engine } = running;
  assert.equal(await keyInUse(running), 'key-config');
  writeFiles(engine.dir, { '.env': 'KEY="dotenv"\r\n' });
  await engine.reload();
  assert.equal(await keyInUse(running), 'key-dotenv');
  engine.env.KEY = 'environment\n';
  await engine.restart();
  assert.equal(await keyInUse(running), 'key-environment');
});

test('a reload that can no longer find the API token is refused', async (t) => {
  const config = { gateway: { auth: { token: '${API_TOKEN}' } } };
  const { engine } = await startEngine(t, { config, files: { '.env': 'API_TOKEN=from-the-dotenv-file\n' } });
  writeFiles(engine.dir, { '.env': '' });
  assert.match((await engine.reload()).cause, /the API token, .*API_TOKEN.*: the variable is not set/);
  assert.equal((await engine.request('/v1/models', { token: 'from-the-dotenv-file' })).status, 200);
});

test('a secret comes from a file, whole or by JSON pointer', async (t) => {
  const providers = {
    whole: { source: 'file', path: './key.txt', mode: 'singleValue' },
    json: { source: 'file', path: '~/keys.json', mode: 'json' },
  };
  const running = await startEngine(t, {
    files: { 'key.txt': 'whole-key\r\n', 'keys.json': { oa: { key: 'pointed-key' } } },
    config: withKey({ source: 'file', provider: 'whole', id: 'value' }, { secrets: { providers } }),
  });
  assert.equal(await keyInUse(running), 'whole-key');
  await running.engine.reload(withKey({ provider: 'json', id: '/oa/key' }));
  assert.equal(await keyInUse(running), 'pointed-key');
});

test('a secret comes from a program, which sees only the variables that it is passed', async (t) => {
  const script = `grep -q '"provider":"vault","ids":\\["oa/key"\\]' && echo "{\\"values\\":{\\"oa/key\\":\\"$1-$SET-$PASSED-$HIDDEN\\"}}"`;
  const config = withProgram(script, { args: ['argument'], env: { SET: 'set' }, passEnv: ['PASSED'] });
  assert.equal(await keyInUse(await startEngine(t, { config, env: { PASSED: 'yes', HIDDEN: 'no' } })), 'argument-set-yes-');
});

test('one run of a program gives all of its secrets, and one that it lacks spoils no other', async (t) => {
  const requests = `${scratch()}/requests`;
  const config = withProgram(`cat >>${requests}; echo '{"values":{"oa/key":"shared"}}'`);
  const from = (id) => ({ source: 'exec', provider: 'vault', id });
  config.models.providers.oa.headers = { 'x-same': from('oa/key') };
  config.gateway = { bridge_token: from('absent') };
  const running = await startEngine(t, { config });
  assert.deepEqual(JSON.parse(fs.readFileSync(requests, 'utf8')).ids.sort(), ['absent', 'oa/key']);
  assert.equal(await keyInUse(running), 'shared');
  assert.equal(running.provider.requests[0].headers['x-same'], 'shared');
  assert.match(running.engine.logged(/^secret missing/)[0].cause, /no value for "absent"/);
});

for (const [script, cause] of [['echo leaked >&2; exit 3', /status 3/], ['sleep 60', /no answer in 300 ms/], ['echo bare', /no value/]]) {
  test(`a program that does "${script}" leaves the secret missing`, async (t) => {
    const running = await startEngine(t, { config: withProgram(script, { timeoutMs: script === 'sleep 60' ? 300 : 20_000 }) });
    assert.match(running.engine.logged(/^secret missing/)[0].cause, cause);
    assert.match(await keyInUse(running), /is not set/);
  });
}

test('a program that a reload runs gets none of the gateway\'s connections', async (t) => {
  const telegram = await startTelegram(t);
  const config = withProgram('echo "sockets-$(ls -l /proc/self/fd | grep -c socket:)"', { jsonOnly: false });
  const running = await startEngine(t, { config: { ...config, channels: { telegram: telegram.config } } });
  await until(() => telegram.callsOf('getUpdates').length);
  await running.engine.reload();
  assert.equal(await keyInUse(running), 'sockets-0');
});

/** A program that answers with the file `key` in its folder, once the file `hold` is gone. */
async function startHeld(t) {
  const dir = scratch({ key: 'first' });
  const script = `cd ${dir}; key=$(cat key); touch asked; while [ -e hold ]; do sleep 0.01; done; echo $key`;
  const running = await startEngine(t, { config: withProgram(script, { jsonOnly: false, timeoutMs: 20_000 }) });
  fs.rmSync(`${dir}/asked`);
  writeFiles(dir, { key: 'second', hold: '' });
  running.engine.process.kill('SIGHUP');
  await until(() => fs.existsSync(`${dir}/asked`));
  return { ...running, dir, release: () => fs.rmSync(`${dir}/hold`) };
}

test('the old config keeps serving while a reload waits for a program', async (t) => {
  const running = await startHeld(t);
  assert.equal(await keyInUse(running), 'first');
  running.release();
  await running.engine.waitForLog('reloaded');
  assert.equal(await keyInUse(running), 'second');
});

test('a SIGHUP during a reload is followed by another reload', async (t) => {
  const running = await startHeld(t);
  writeFiles(running.dir, { key: 'third' });
  running.engine.process.kill('SIGHUP');
  assert.equal(await keyInUse(running), 'first');
  running.release();
  await until(() => running.engine.logged('reloaded').length === 2);
  assert.equal(await keyInUse(running), 'third');
});

test('a stop during a reload drops the new config', async (t) => {
  const { engine, release } = await startHeld(t);
  const stopped = engine.stop();
  await engine.waitForLog('draining');
  release();
  assert.deepEqual([await stopped, engine.logged('reloaded')], [0, []]);
});

test('a key with a line break in it is never sent', async (t) => {
  const running = await startEngine(t, { config: withKey('${KEY}'), env: { KEY: 'a\r\nX-Injected: b' } });
  assert.match(await keyInUse(running), /line break/);
  assert.equal(running.provider.connections, 0);
});
