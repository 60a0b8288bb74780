// Runs the manual's examples. Those of the rules are run in rules/pages.test.mjs, and the guide for
// moving from OpenClaw in compiler/migrating.test.mjs.
import assert from 'node:assert/strict';
import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import { test } from 'node:test';
import { startRedis } from '../stores/support.mjs';
import { Engine } from '../support/engine.mjs';
import { buildDir, cleanEnv, occ, readSource, scratch, sourceDir } from '../support/programs.mjs';
import { until } from '../support/servers.mjs';
import { startAgent } from '../tools/support.mjs';
import { blocks, on } from './pages.mjs';

const INCLUDED = { 'sales.json5': '{sales: {default: true}}', 'support.json5': '{support: {}}' };

/** A folder with the company's config, one for OpenClaw, and the examples as a checkout has them. */
function checkout() {
  const dir = scratch({
    'openclaw.json': readSource('examples/company/openclaw.json'),
    'expectations.json5': readSource('examples/company/expectations.json5'),
    'staging.json': { agents: { defaults: { model: 'openai/gpt-4o' } } },
  });
  fs.symlinkSync(`${sourceDir}/examples`, `${dir}/examples`);
  return dir;
}

const environment = (home, variables) => cleanEnv(home, { PATH: `${buildDir}:${process.env.PATH}`, ...variables });

function shell(script, cwd, variables) {
  const env = environment(cwd, variables);
  const { status, stdout, stderr } = spawnSync('sh', ['-ec', script], { cwd, env, encoding: 'utf8' });
  return { status, output: stdout + stderr };
}

const isConfig = (block) => !on('ci', 'migrating')(block) && !['Reported:', 'Clean:'].includes(block.caption);

for (const { place, text } of blocks('json5', isConfig)) {
  test(`the config at ${place} compiles with no warning`, () => {
    const cwd = scratch({ 'openclaw.json': text, ...INCLUDED });
    const { status, stderr } = occ(['--strict', 'openclaw.json', '-o', 'gateway.bin'], { cwd });
    assert.equal(status, 0, stderr);
  });
}

for (const { place, text } of blocks('json5', on('ci'))) {
  test(`the assertions at ${place} hold for the company`, () => {
    const cwd = scratch({ 'openclaw.json': readSource('examples/company/openclaw.json'), 'these.json5': `[${text}]` });
    const { status, stdout } = occ(['test', 'openclaw.json', 'these.json5'], { cwd });
    assert.equal(status, 0, stdout);
  });
}

for (const { place, text } of blocks('console', (block) => !on('migrating')(block))) {
  test(`the commands at ${place} print what is shown`, () => {
    const command = /^\$ ((?:.*[\\|]\n)*.*\n)/gm;
    const script = [...text.matchAll(command)].map(([, lines]) => lines).join('');
    assert.equal(shell(script, checkout()).output, text.replace(command, ''));
  });
}

for (const { place, text } of blocks('sh', (block) => /^(occ .*\n)+$/.test(block.text))) {
  test(`the commands at ${place} succeed`, () => {
    const { status, output } = shell(text, checkout());
    assert.equal(status, 0, output);
  });
}

for (const { place, text } of blocks('sh', on('http'))) {
  test(`the request at ${place} is answered`, async (t) => {
    const engine = await new Engine(t, { config: { agents: { support: {} } }, args: ['--offline'] }).start();
    const script = text.replace('curl http://127.0.0.1:18789', `curl -sS ${engine.url}`);
    const { output } = shell(script, engine.dir, { TOKEN: engine.generatedToken });
    assert.match(output, /Agent \\"support\\" got this message/);
  });
}

test('the steps to a first agent get its answer', async (t) => {
  const [init, compile, serve, chat] = blocks('sh', ({ text }) => text.startsWith('occ init\n'))[0].text.split('\n');
  const cwd = scratch();
  assert.equal(shell(`${init} && ${compile}`, cwd).status, 0);
  const engine = spawn('sh', ['-c', `exec ${serve.replace(/&$/, '2>log')}`], { cwd, env: environment(cwd) });
  t.after(() => engine.kill() && once(engine, 'close'));
  await until(() => shell('grep -s ready log', cwd).status === 0);
  assert.match(shell(chat, cwd).output, /Agent "assistant" got this message/);
});

test("the cluster's config makes one gateway of two nodes", async (t) => {
  const endings = [];
  t.after(() => Promise.all(endings.map((end) => end()))); // before Redis stops
  const options = { config: blocks('json5', on('cluster'))[0].text, env: { REDIS_URL: (await startRedis(t)).url } };
  const start = (name) => (
    new Engine({ after: (end) => endings.push(end) }, { ...options, args: ['--offline', '--node', name] }).start());
  const [first, second] = [await start('web1'), await start('web2')];
  const { reply } = await second.inbound('Hello', { token: first.generatedToken });
  assert.match(reply, /Agent "support" got this message/);
  assert.match((await first.run(['status'])).stdout, /web2/);
});

test('the patch applies', async (t) => {
  const files = { 'work/src/old.py': 'def main():\n    print("hello")\n', 'work/notes.txt': '' };
  const { engine, call, saved } = await startAgent(t, { files });
  await call('apply_patch', { input: blocks('diff', on('tools'))[0].text });
  assert.equal(saved('docs/new.md'), 'First line\n');
  assert.equal(saved('src/new.py'), 'def main():\n    print("goodbye")\n');
  assert.deepEqual(Object.keys(files).filter((name) => fs.existsSync(engine.path(name))), []);
});

test('the SKILL.md is listed', async (t) => {
  const files = { 'work/skills/release/SKILL.md': blocks('markdown', on('tools'))[0].text };
  const { greet } = await startAgent(t, { files });
  assert.match((await greet()).system, /^- release .*: Cut a release/m);
});
