// What ocl-engine doctor says of models, and what doctor --live tries.
import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import { test } from 'node:test';
import { startChannels } from '../channels/everywhere.mjs';
import { EMBEDDING_KEY, startEmbeddings } from '../memory/support.mjs';
import { Engine, merge, TOKEN } from '../support/engine.mjs';
import { cleanEnv, enginePath, scratch, sourceDir } from '../support/programs.mjs';
import { never, startProvider } from '../support/provider.mjs';
import { gate, serve, until } from '../support/servers.mjs';
import { keyOf, ON_EACH_API, pointAt, providerOf, PROVIDERS, thoughtsIn } from './support.mjs';

const { responses: GPT, anthropic: CLAUDE } = ON_EACH_API;
const LOOK_UP = { name: 'look_up', arguments: { thing: 'door' } };
const PASSED = 'it called a tool and used the result';

const obedient = ({ last }) => (
  last.role === 'tool' ? { reasoning: 'Now I know.', text: `${last.text.toUpperCase()}.` } : { reasoning: 'I must look.', calls: [LOOK_UP] });

/** An agent for each of these values of "model", with every built-in provider pointed at the stand-in. */
async function setUp(t, agentModels, { script = obedient, agent, config = {}, env, files } = {}) {
  const provider = await startProvider(t, script);
  t.after(() => assert.deepEqual(provider.rejected, []));
  const refs = agentModels.flatMap((model) => (model.primary ? [model.primary, ...model.fallbacks] : model));
  const pointed = pointAt(provider.url, refs.map(providerOf).filter((name) => PROVIDERS[name]));
  const agents = Object.fromEntries(agentModels.map((model, n) => [`a${n}`, { model, tools: ['read'], default: n === 0, ...agent }]));
  const temporary = scratch();
  const engine = new Engine(t, {
    config: merge({ gateway: { auth: { token: TOKEN } }, models: pointed.models, memory: { search: { provider: 'none' } }, agents }, config),
    env: { ...pointed.env, TMPDIR: temporary, ...env },
    files,
  });

  async function run(...options) {
    const before = fs.readdirSync(engine.dir);
    const result = await engine.run(['doctor', 'gateway.bin', ...options]);
    assert.deepEqual([fs.readdirSync(engine.dir), fs.readdirSync(temporary)], [before, []]);
    assert.doesNotMatch(result.stdout + result.stderr, /key-for-/);
    return result;
  }

  /** said(check) gives that check's findings, less those of single agents if it is live. */
  async function doctor(...options) {
    const result = await run('--json', ...options);
    const report = JSON.parse(result.stdout);
    assert.equal(result.status, report.ok ? 0 : 1);
    const said = (check) => report.findings.filter((each) => each.check === check && !(options.length && each.agent))
      .map(({ verdict, message }) => `${verdict} ${message}`);
    return { ...result, ...report, said };
  }
  return { engine, provider, temporary, run, doctor, live: () => doctor('--live') };
}

const unusable = {
  'a key that is not set': [GPT, { env: { OPENAI_API_KEY: '' } }, /OPENAI_API_KEY is not set: set it in the engine's environment, or in \.env/],
  'a key whose file is missing': [GPT, { config: {
    secrets: { providers: { disk: { source: 'file', path: './absent', mode: 'singleValue' } } },
    models: { providers: { openai: { apiKey: { source: 'file', provider: 'disk', id: 'value' } } } },
  } }, /mend the secret models.providers.openai.apiKey: .*absent/],
  'a subscription': ['openai-codex/gpt-6-sol', {}, /needs a sign-in.*OPENAI_API_KEY/],
  'an API that the engine lacks': ['lab/one', { config: {
    models: { providers: { lab: { baseUrl: 'http://127.0.0.1:9', api: 'google-vertex', models: [{ id: 'one', name: 'one' }] } } },
  } }, /does not speak .*google-vertex.*: give its provider another api/],
};

for (const [cause, [model, options, expected]] of Object.entries(unusable)) {
  test(`${cause} is a problem for an only model, and a warning for a fallback`, async (t) => {
    const alone = await (await setUp(t, [model], options)).doctor();
    assert.equal(alone.status, 1);
    assert.match(alone.said('models')[0], /^problem it has no usable model\. /);
    assert.match(alone.said('models')[0], expected);

    const { doctor, live, provider } = await setUp(t, [{ primary: CLAUDE, fallbacks: [model] }], options);
    const { status, said } = await doctor();
    assert.deepEqual([status, said('models')[0], provider.connections], [0, `ok it can call ${CLAUDE}`, 0]);
    assert.match(said('models')[1], /^warning it skips /);
    assert.match(said('models')[1], expected);
    assert.deepEqual((await live()).said('models'), [`ok ${CLAUDE} with ANTHROPIC_API_KEY: ${PASSED}`]);
  });
}

test('each API gets two steps with its reasoning sent back, all at once, and a shared model only once', async (t) => {
  const models = Object.values(ON_EACH_API);
  const { live, provider } = await setUp(t, [...models, ...models]);
  provider.script = async (request) => {
    await until(() => provider.requests.length >= models.length);
    return obedient(request);
  };
  const { status, said, spending } = await live();
  assert.deepEqual(said('models').map((line) => line.replace(/ with [^:]+/, '')), models.map((model) => `ok ${model}: ${PASSED}`));
  assert.equal(status, 0);
  for (const api of Object.keys(ON_EACH_API)) {
    const [first, second, ...more] = provider.requests.filter((request) => request.api === api);
    assert.deepEqual([first.cap, thoughtsIn(second), more], [2048, ['I must look.'], []], api);
    assert.ok(first.raw.length < 1500, api);
  }
  assert.equal(provider.requests.find(({ api }) => api === 'ollama').body.options.num_ctx, 32_768);
  assert.deepEqual([spending.expected.calls, spending.spent.tokens, spending.unpriced], [10, 350, ['ollama/one']]);
});

test('a budget for thinking fits under the cap', async (t) => {
  const { live, provider } = await setUp(t, ['anthropic/claude-haiku-4-5'], { agent: { thinkingDefault: 'medium' } });
  assert.equal((await live()).status, 0);
  assert.deepEqual(provider.requests.map(({ body }) => [body.thinking.budget_tokens, body.max_tokens]), [[8192, 10_240], [8192, 10_240]]);
});

test('it says what it may spend before any answer, and what it did spend', async (t) => {
  const cost = { input: 10, output: 100, cacheRead: 1, cacheWrite: 0 };
  const config = { models: { providers: { openai: { models: [{ id: 'gpt-6-astra', name: 'astra', cost }] } } } };
  const answers = gate();
  const script = async (request) => await answers && { ...obedient(request), usage: { input: 300, cached: 100, output: 50 } };
  const { engine } = await setUp(t, [GPT, 'ollama/one'], { config, script });
  const child = spawn(enginePath, ['doctor', '--live', 'gateway.bin'], { cwd: engine.dir, env: cleanEnv(engine.dir, engine.env) });
  let output = '';
  child.stdout.on('data', (chunk) => { output += chunk; });
  await until(() => output);
  assert.equal(output, 'This will make 4 calls to models, for about 1800 tokens. '
    + 'At the most: 8 paid calls, 30976 tokens and $0.8922. No price is known for ollama/one.\n');
  answers.open(true);
  assert.deepEqual(await once(child, 'close'), [0, null]);
  assert.match(output, /\nSpent 1400 tokens and \$0\.0142\. No price is known for ollama\/one\.\nNo problems\.\n$/);
});

test('each key is tried alone, and a refusal has the provider\'s words but not the key', async (t) => {
  const profile = { provider: 'openai', mode: 'api_key' };
  const script = (request) => (
    request.key === keyOf('work') ? { status: 401, error: { message: `Incorrect API key provided: ${request.key}` } } : obedient(request));
  const { live } = await setUp(t, [GPT], {
    script, config: { auth: { profiles: { 'openai:work': profile, 'openai:default': profile } } }, env: { OPENAI_API_KEY_WORK: keyOf('work') },
  });
  const { status, said } = await live();
  assert.match(said('models')[0], /^problem \S+ with OPENAI_API_KEY_WORK: .*401.*Incorrect API key provided: \[secret\]$/);
  assert.deepEqual([status, said('models').slice(1)], [1, [`ok ${GPT} with OPENAI_API_KEY: ${PASSED}`]]);
});

const atSecondStep = (reply) => (request) => (request.last.role === 'tool' ? reply : obedient(request));
const endings = {
  'calls no tool': [() => 'Red.', /^problem .*: it did not call the tool, and said "Red\."$/, 1],
  'ignores the result': [atSecondStep('Blue.'), /^problem .*: it did not use the tool's result, and said "Blue\."$/, 2],
  'keeps calling': [() => ({ calls: [LOOK_UP] }), /^problem .*: it called the tool again/, 2],
  'refuses the result': [atSecondStep({ status: 400, error: { message: 'no such role' } }), /^problem .*: it called the tool, but then: .*no such role$/, 2],
  'is busy': [() => ({ fault: 'busy' }), /^problem .*\(this may pass; a turn would try again\)$/, 1],
  'says nothing': [() => ({}), /^problem .*the answer is empty$/, 2],
  'thinks past the small cap': [() => ({ reasoning: 'Hm.', ending: 'length', usage: { output: 2048 } }),
    /^warning .*used up this trial's 2048 tokens; a turn gives it more/, 2],
};

for (const [behaviour, [script, expected, calls]] of Object.entries(endings)) {
  test(`a model that ${behaviour}`, async (t) => {
    const { live, provider } = await setUp(t, [GPT], { script });
    assert.match((await live()).said('models').join('\n'), expected);
    assert.equal(provider.requests.length, calls);
  });
}

test('a refusal that a turn gets round is a warning with the provider\'s words', async (t) => {
  const script = (request) => (
    request.body.temperature ? { status: 400, error: { message: 'Unsupported parameter: temperature' } } : obedient(request));
  const { live } = await setUp(t, ['groq/new-model'], { script, agent: { params: { temperature: 0.5 } } });
  const { status, said } = await live();
  assert.match(said('models')[0], new RegExp(`^warning .*${PASSED}; the engine first got round this: .*Unsupported parameter: temperature$`));
  assert.equal(status, 0);
});

test('a model that no agent gives tools has only to answer', async (t) => {
  const { live, provider } = await setUp(t, ['ollama/gemma3'], { script: () => 'Hello.', agent: { tools: { deny: ['*'] } } });
  assert.match((await live()).said('models')[0], /^ok .*it answered; no agent gives it tools$/);
  assert.equal(provider.requests.length, 1);
});

test('an interrupt ends the trials, and leaves nothing behind', async (t) => {
  const { engine, provider, temporary } = await setUp(t, [GPT], { script: () => never });
  const child = spawn(enginePath, ['doctor', '--live', 'gateway.bin'], { cwd: engine.dir, env: cleanEnv(engine.dir, engine.env) });
  let output = '';
  child.stdout.on('data', (chunk) => { output += chunk; });
  await until(() => provider.requests.length);
  child.kill('SIGINT');
  assert.deepEqual(await once(child, 'close'), [1, null]);
  assert.match(output, /interrupted before it answered/);
  assert.deepEqual(fs.readdirSync(temporary), []);
});

test('--live is refused with another command, and with --offline', async (t) => {
  const { engine } = await setUp(t, [GPT]);
  for (const args of [['status'], ['gateway.bin'], ['doctor', 'gateway.bin', '--offline']]) {
    assert.equal((await engine.run([...args, '--live'])).status, 2);
  }
});

test('an embedding model gives a vector, or its own message', async (t) => {
  const embeddings = await startEmbeddings(t);
  const { doctor, live } = await setUp(t, [GPT, GPT], { agent: { tools: ['memory_search'] }, config: { memory: { search: embeddings.search } } });
  await doctor();
  assert.match((await live()).said('embeddings').join('\n'), /^ok openai\/first: it gave a vector of \d+ dimensions$/);
  assert.equal(embeddings.requests.length, 1);
  embeddings.refuse = () => 403;
  const { said, stdout } = await live();
  assert.deepEqual(said('embeddings'), ['problem openai/first: HTTP 403: no, [secret] (memory is searched by keyword alone)']);
  assert.ok(!stdout.includes(EMBEDDING_KEY));
});

test('each MCP server lists its tools, or says why not', async (t) => {
  const refusing = await serve(t, (_, response) => response.writeHead(403).end());
  const servers = {
    odd: { command: 'node', args: [`${sourceDir}/tests/tools/odd-server.mjs`] },
    broken: { command: 'sh', args: [`${scratch({ 'server.sh': 'echo "$API_KEY has expired" >&2; exit 3' })}/server.sh`], env: { API_KEY: keyOf('server') } },
    far: { url: refusing.url, transport: 'streamable-http' },
  };
  const agent = { tools: ['odd__*', 'broken__*', 'far__*'], sandbox: { mode: 'all' } };
  const { doctor, live } = await setUp(t, [GPT, GPT], { agent, config: { mcp: { servers } } });
  assert.deepEqual((await doctor()).said('servers'), []);
  const [odd, broken, far, ...more] = (await live()).said('servers').sort();
  assert.match(odd, /^ok odd: it lists (at least )?\d+ tools$/);
  assert.match(broken, /^problem broken: it ended with status 3.*\[secret\] has expired$/);
  assert.match(far, /^problem far: .*403/);
  assert.deepEqual(more, []);
});

test('each bot\'s token is checked beside a running engine, which goes on undisturbed', async (t) => {
  const { mocks, config } = await startChannels(t);
  const { engine, provider, live } = await setUp(t, [GPT], { config });
  await live();
  assert.deepEqual(mocks.telegram.calls.map(({ method }) => method), ['getMe']);

  await engine.start();
  await until(() => engine.logged('account up').length === 3);
  const logged = engine.log.length;
  const { status, said } = await live();
  assert.deepEqual(said('bots').sort(), [
    'ok discord/default: its token works, for the bot deskbot',
    'ok slack/default: its appToken works',
    'ok slack/default: its botToken works, for the bot deskbot',
    'ok telegram/default: its botToken works, for the bot Desk_bot',
  ]);
  assert.equal(status, 0);
  assert.deepEqual(engine.log.slice(logged), []);

  provider.script = () => 'still here';
  mocks.telegram.say({ user: '700', text: 'hi' });
  await until(() => mocks.telegram.posts.length);
});

test('a token that is refused, or missing, is a problem', async (t) => {
  const { config } = await startChannels(t);
  const { botToken } = config.channels.slack;
  const wrong = { telegram: { botToken: `1:${keyOf('telegram')}` }, discord: { token: keyOf('discord') }, slack: { appToken: botToken } };
  const { live } = await setUp(t, [GPT], { config: merge(config, { channels: wrong }) });
  assert.deepEqual((await live()).said('bots').filter((line) => !line.startsWith('ok')).sort(), [
    'problem discord/default: its token got HTTP 401: 401: Unauthorized',
    'problem slack/default: its appToken got HTTP 200: not_allowed_token_type',
    'problem telegram/default: its botToken got HTTP 401: Unauthorized',
  ]);

  const channels = { slack: { ...config.channels.slack, appToken: undefined }, telegram: { ...config.channels.telegram, apiRoot: 'http://127.0.0.1:9' } };
  const [slack, telegram] = (await (await setUp(t, [GPT], { config: { channels } })).live()).said('bots').sort();
  assert.equal(slack, 'problem slack/default: its appToken is not set');
  assert.match(telegram, /^problem telegram\/default: its botToken could not be checked: /);
});
