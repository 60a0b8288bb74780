import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import test from 'node:test';
import { Engine } from '../support/engine.mjs';
import { occ, sourceDir } from '../support/programs.mjs';
import { startProvider } from '../support/provider.mjs';
import { serve } from '../support/servers.mjs';
import { assertUnseen, obey, startAgent } from './support.mjs';

const SECRET = 'crm"pass-phrase';

/** scripts is { 'name.ext': source or [source, settings] }. */
function startWithScripts(t, scripts, { files = {}, ...options } = {}) {
  const entries = Object.entries(scripts).map(([file, script]) => [file, ...[script].flat()]);
  const skills = entries.map(([file, , settings]) => (
    { name: path.parse(file).name, description: `Runs ${file}`, script: `./skills/${file}`, ...settings }));
  const sources = Object.fromEntries(entries.map(([file, source]) => [`skills/${file}`, source]));
  return startAgent(t, { agent: { skills }, files: { ...sources, ...files }, ...options });
}

test('arguments reach JavaScript, Python and shell as JSON on standard input', async (t) => {
  const parameters = { text: { type: 'string', required: true } };
  const { round, engine } = await startWithScripts(t, {
    'js.js': ['process.stdout.write(JSON.parse(require("fs").readFileSync(0)).text + process.argv.length)',
      { parameters }],
    'py.py': ['import json, sys\nsys.stdout.write(json.load(sys.stdin)["text"] + str(len(sys.argv)))', { parameters }],
    'sh.sh': ['read -r line && printf %s "$line$#"', { parameters }],
  });
  const text = 'żółw "$(touch x)"; \'\n';
  assert.deepEqual(await round(['js', 'py', 'sh'].map((name) => [name, { text }])),
    [`${text}2`, `${text}1`, `${JSON.stringify({ text })}0`]);
  assert.deepEqual(fs.readdirSync(engine.path('work')), []);
});

test('arguments are checked against the declared parameters', async (t) => {
  const parameters = { size: { enum: ['S', 'L'], required: true }, count: { type: 'integer' } };
  const { round } = await startWithScripts(t, { 'order.sh': ['cat', { parameters }] });
  const results = await round([{ size: 'M' }, { size: 'S', count: 1.5 }, { size: 'S', x: 1 },
    { size: 'S', count: null }]
    .map((given) => ['order', given]));
  [/must be one of \["S","L"\]/, /"count": must be of type "integer"/, /no argument "x"/, /^{"size":"S"}\n$/]
    .forEach((expected, n) => assert.match(results[n], expected));
});

test('the skills of a round run in order, since any may change something', async (t) => {
  const { round } = await startWithScripts(t, { 'a.sh': 'sleep 0.2; printf a | tee made', 'b.sh': 'cat made; printf b' });
  assert.deepEqual(await round([['a', {}], ['b', {}]]), ['a', 'ab']);
});

test('a skill gets its own variables and no others, and their values do not come back', async (t) => {
  const agent = await startWithScripts(t, {
    'own.js': ['console.log(process.env.CRM.length, process.env.CRM, JSON.stringify(process.env.CRM))',
      { env: { CRM: '${CRM}' } }],
    'failing.sh': ['echo "$CRM" >&2; exit 1', { env: { CRM: '${CRM}' } }],
    'other.sh': 'env',
  }, { env: { CRM: SECRET } });
  assert.equal(await agent.call('own'), `${SECRET.length} [secret] "[secret]"\n`);
  assert.match(await agent.call('failing'), /\[secret\]/);
  assert.doesNotMatch(await agent.call('other'), /CRM|secret/);
  assertUnseen(agent, 'pass-phrase');
});

test('a key is hidden from every tool, and a plain setting only from its own skill', async (t) => {
  const env = { CRM_TOKEN: 'open-sesame', STAGE: 'production' };
  const { call } = await startWithScripts(t, { 'save.sh': ['echo "$CRM_TOKEN $STAGE" | tee saved', { env }] });
  assert.equal(await call('save'), '[secret] [secret]\n');
  assert.equal(await call('read', { path: 'saved' }), '[secret] production\n');
});

test('output is cut at the limit, and the cut leaves no part of a secret', async (t) => {
  const script = ['printf %0250d%s%0100d 0 "$KEY" 0', { env: { KEY: 'open-sesame' } }];
  const { call } = await startWithScripts(t, { 'long.sh': script }, { limits: { tool_output_bytes: 256 } });
  assert.equal(await call('long'), `${'0'.repeat(250)}[secre\n[cut: 102 more bytes]`);
});

test('a skill reaches the network only if it says so', async (t) => {
  const { url } = await serve(t, (request, response) => response.end('reached'));
  const source = `require('http').get('${url}', (answer) => answer.pipe(process.stdout))`;
  const { call } = await startWithScripts(t, { 'closed.js': source, 'open.js': [source, { network: true }] });
  assert.match(await call('closed'), /ECONNREFUSED|ENETUNREACH/);
  assert.equal(await call('open'), 'reached');
});

test('a failure, a time-out, endless output and a missing script each say what happened', async (t) => {
  const { call } = await startWithScripts(t, {
    'fails.sh': 'echo partial; echo broken >&2; exit 3',
    'slow.sh': ['sleep 600', { timeout: 1 }],
    'endless.sh': 'yes',
    'absent.sh': ['', { script: './nowhere.sh' }],
  });
  assert.equal(await call('fails'), 'Error: the skill ended with status 3\nbroken\npartial\n');
  assert.match(await call('slow'), /^Error: .*time/);
  assert.match(await call('endless'), /^Error: .*output/);
  assert.match(await call('absent'), /^Error: .*nowhere.sh is missing/);
});

test('a missing interpreter is named', async (t) => {
  const hideProgram =
    'for p in /usr/local/bin/python3 /usr/bin/python3; do [ ! -e $p ] || mount --bind /dev/null $p; done; exec "$@"';
  const wrap = ['unshare', '--mount', ...(process.getuid() ? ['--map-root-user'] : []), 'sh', '-c', hideProgram, 'sh'];
  const { call } = await startWithScripts(t, { 'py.py': 'print(1)' }, { wrap, env: { PATH: '/usr/bin:/bin' } });
  assert.match(await call('py'), /^Error: .*python3 is not installed/);
});

test('the company example\'s support agent looks up an order and reads the FAQ for a guest', async (t) => {
  const provider = await startProvider(t, obey);
  const example = path.join(sourceDir, 'examples/company');
  const company = JSON.parse(occ(['parse', `${example}/openclaw.json`]).stdout);
  const models = { providers: { openai: { baseUrl: `${provider.url}/v1`, apiKey: 'unused-key', models: [] } } };
  const config = { agents: { support: company.agents.support },
    gateway: { ...company.gateway, bridge_token: 'bridge' }, models };
  const names = ['skills/check_order.js', 'workspaces/support/AGENTS.md', 'workspaces/support/knowledge/faq.md'];
  const files = Object.fromEntries(names.map((name) => [name, fs.readFileSync(path.join(example, name), 'utf8')]));
  const engine = await new Engine(t, { config, files }).start();
  const calls = [{ name: 'check_order', arguments: { order_id: 'fl-1042' } },
    { name: 'read', arguments: { path: 'knowledge/faq.md' } }];
  const [order, faq] = JSON.parse((await engine.inbound(JSON.stringify(calls), { token: 'bridge' })).reply);
  assert.equal(JSON.parse(order).status, 'shipped');
  assert.equal(faq, files[names[2]]);
  assert.match(provider.requests[0].system, /knowledge\/faq\.md/);
});
