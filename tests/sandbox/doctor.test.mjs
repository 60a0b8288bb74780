// ocl-engine doctor
import assert from 'node:assert/strict';
import { execFile } from 'node:child_process';
import fs from 'node:fs';
import http from 'node:http';
import path from 'node:path';
import test from 'node:test';
import { cleanEnv, enginePath, occ, scratch } from '../support/programs.mjs';
import { sendJson } from '../support/servers.mjs';
import { withoutUserNamespaces } from './support.mjs';

const skill = (script) => ({ name: 'look_up', description: 'Looks up', script });

async function doctor(agent, { files, env, wrap = [], args = ['--json'], config } = {}) {
  const cwd = scratch({ 'openclaw.json': { ...config, agents: { a: { model: 'openai/gpt-4o', ...agent } } },
    ...files });
  assert.equal(occ(['openclaw.json', '-o', 'gateway.bin'], { cwd }).status, 0);
  const before = fs.readdirSync(cwd);
  const [program, ...rest] = [...wrap, enginePath, 'doctor', 'gateway.bin', '--state-dir', 'state', ...args];
  const options = { cwd, env: cleanEnv(cwd, { OPENAI_API_KEY: 'sk-5c7e', DOCKER_HOST: `unix://${cwd}/absent.sock`,
    ...env }) };
  const { status, stdout } = await new Promise((resolve) => {
    execFile(program, rest, options, (error, text) => resolve({ status: error?.code ?? 0, stdout: text }));
  });
  assert.deepEqual(fs.readdirSync(cwd), before);
  assert.doesNotMatch(stdout, /sk-5c7e/);
  const findings = args.length ? JSON.parse(stdout).findings : [];
  const said = (verdict) => findings.filter((each) => each.verdict === verdict)
    .map((each) => `${each.check}: ${each.message}`);
  return { status, stdout, ok: said('ok').join('\n'), problems: said('problem').join('\n'),
    warnings: said('warning').join('\n') };
}

test('a sound host passes', async () => {
  const agent = { tools: ['shell', 'browser'], skills: [skill('./skills/a.py')] };
  const { status, ok, problems } = await doctor(agent, { files: { 'skills/a.py': '' } });
  assert.deepEqual([status, problems], [0, '']);
  for (const expected of [/^landlock/m, /OPENAI_API_KEY: set/, /^bubblewrap/m, /browser: \S+chrom/,
    /look_up: \S+python3/]) {
    assert.match(ok, expected);
  }
  assert.match((await doctor({}, { args: [] })).stdout, /^ok +landlock .*\n[^]*\nNo problems.\n$/);
});

test('a local model needs no key, and web search without one is only a warning', async () => {
  const { status, ok, warnings } = await doctor({ model: 'ollama/qwen3', tools: ['web_search'] });
  assert.deepEqual([status, warnings], [0, 'keys: BRAVE_API_KEY: the variable is not set']);
  assert.match(ok, /OLLAMA_API_KEY: .*a local server needs none/);
});

const faults = {
  'a missing key': [{}, { env: { OPENAI_API_KEY: '' } }, /^models: it has no usable model\. openai\/gpt-4o: OPENAI_API_KEY is not set/],
  'a missing secret': [{ tools: ['github'], github: { token: '${GITHUB_TOKEN}' } }, {}, /^keys: GITHUB_TOKEN: the variable is not set$/],
  'a missing script': [{ skills: [skill('./skills/a.js')] }, {}, /^programs: look_up: the script .* is missing$/],
  'a missing browser': [{ tools: ['browser'] }, { config: { browser: { executablePath: './absent' } } },
    /^programs: browser: .* is missing/],
  'a missing bwrap': [{ tools: ['shell'] }, { env: { PATH: '/absent' } },
    /^bubblewrap: .*install the bubblewrap package$/],
  'no user namespaces': [{ tools: ['shell'] }, { wrap: withoutUserNamespaces },
    /^bubblewrap: bwrap: [^]*max_user_namespaces$/],
  'no Docker': [{ tools: ['shell'], sandbox: { runtime: 'docker' } }, {}, /^docker: Docker does not answer/],
  'a workspace that is a file': [{ workspace: './file' }, { files: { file: '' } },
    /^folders: the workspace .* Not a directory$/],
  'a missing mount': [{ tools: ['shell'], sandbox: { docker: { binds: ['./absent:/data'] } } }, {},
    /^folders: cannot mount/],
};

for (const [fault, [agent, options, expected]] of Object.entries(faults)) {
  test(`it finds ${fault}`, async () => {
    const { status, problems } = await doctor(agent, options);
    assert.match(problems, expected);
    assert.equal(status, 1);
  });
}

test('an image that is yet to be pulled is a warning', async (t) => {
  const socket = path.join(scratch(), 'daemon.sock');
  const server = http.createServer(({ url }, response) => (
    sendJson(response, url === '/version' || url === '/v1.44/images/here:1/json' ? 200 : 404, { ApiVersion: '1.44' })));
  await new Promise((resolve) => { server.listen(socket, resolve); });
  t.after(() => server.close());
  const withImage = (image) => (
    doctor({ tools: ['shell'], sandbox: { runtime: 'docker', docker: { image } } },
      { env: { DOCKER_HOST: `unix://${socket}` } }));
  assert.match((await withImage('here:1')).ok, /docker: the image here:1 is there/);
  const { status, warnings } = await withImage('absent');
  assert.deepEqual([status, warnings], [0, 'docker: the image absent is missing; the first command will pull it']);
});
