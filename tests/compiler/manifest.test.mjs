// What each agent is given: models, tools, sandbox, folders and secrets.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { findings, manifest } from './helpers.mjs';

const MEMORY = ['memory_search', 'memory_get', 'memory_store'];
const nested = (agent, rest) => manifest({ ...rest, agents: { a: agent, ...rest?.agents } }).agents.a;
const entry = (agent, rest, ...flags) => manifest({ ...rest, agents: { entries: { a: agent } } }, ...flags).agents.a;
const provider = (settings) => ({ models: { providers: { p: { models: [{ id: 'm', name: 'M' }], ...settings } } } });
const refs = ({ models }) => models.map((model) => `${model.provider}/${model.id}`);

test('an agent with its own model inherits no fallbacks', () => {
  const defaults = { model: { primary: 'Fast', fallbacks: ['xai/grok-4'] }, models: { 'groq/q': { alias: 'fast' } } };
  assert.deepEqual(refs(nested({}, { agents: { defaults } })), ['groq/q', 'xai/grok-4']);
  assert.deepEqual(refs(nested({ model: 'gpt-4o' }, { agents: { defaults } })), ['openai/gpt-4o']);
});

test("an agent knows its users' time zone", () => {
  const zoned = (userTimezone) => ({ agents: { defaults: { userTimezone }, a: {} } });
  assert.equal(manifest(zoned('Europe/Lisbon')).agents.a.timezone, 'Europe/Lisbon');
  assert.equal(manifest(zoned('Europe/Lisbom')).agents.a.timezone, '');
  assert.deepEqual(findings(zoned('Europe/Lisbom')), ['warning cron-timezone agents.defaults.userTimezone']);
});

test('a heartbeat is told from a job', () => {
  const { cron } = nested({ cron: [{ name: 'j', schedule: '@daily', prompt: 'p' }], heartbeat: { every: '1h', target: 'none' } });
  assert.deepEqual(cron.map((job) => [job.name, job.isHeartbeat]), [['j', false], ['heartbeat', true]]);
});

test('a nested agent without tools has only memory', () => assert.deepEqual(nested({}).tools, MEMORY));

test('a list of tools is exact, less the global deny list, whatever the sandbox', () => {
  const agent = { tools: ['shell', 'file_access', 'browser'], sandbox: { mode: 'all', workspaceAccess: 'ro' } };
  assert.deepEqual(nested(agent, { tools: { profile: 'minimal', deny: ['process', 'group:memory'] } }).tools,
    ['exec', 'read', 'write', 'edit', 'browser']);
});

test('a misspelt tool gets a warning', () => {
  assert.deepEqual(findings({ agents: { a: { tools: ['shel'] } } }), ['warning unknown-tool agents.a.tools.0']);
});

test('a tool must pass every layer', () => {
  const tools = { profile: 'coding', deny: ['edit'], byProvider: { openai: { deny: ['l*'] } } };
  assert.deepEqual(entry({ tools: { allow: ['group:fs', 'message', 'bash'] } }, { tools }).tools,
    ['exec', 'read', 'write', 'apply_patch']);
});

test('a fallback model lacks what its provider is denied', () => {
  const tools = { byProvider: { groq: { deny: ['exec'] } } };
  const { models } = entry({ model: { primary: 'openai/x', fallbacks: ['groq/y'] } }, { tools });
  assert.deepEqual(models.map((model) => model.withheldTools), [[], ['exec']]);
});

test('a model that takes no tools is offered none', () => {
  const models = [{ id: 'm', name: 'M', compat: { supportsTools: false } }];
  const agent = nested({ model: 'm' }, provider({ baseUrl: 'https://p.example', models }));
  assert.deepEqual(agent.models[0].withheldTools, MEMORY);
});

test("the engine's own sandbox removes no tool, and OpenClaw has none", () => {
  const { sandbox, tools } = entry({});
  assert.deepEqual([sandbox.mode, sandbox.runtime, sandbox.workspaceAccess, sandbox.network],
    ['all', 'bubblewrap', 'rw', false]);
  assert.ok(tools.includes('browser'));
  assert.equal(entry({}, {}, '--target', 'openclaw').sandbox.mode, 'off');
});

test("an account's options mean the same however its channel spells them", () => {
  const options = (name, block) => manifest({ channels: { [name]: block } }).gateway.accounts[0].options;
  const plain = { inboundMode: 'socket', webhookPath: '', otherBots: 'ignored', linksReplies: false, previewsLinks: false, previewsMedia: false };
  for (const [name, block, expected] of [
    ['telegram', {}, { webhookPath: '/telegram-webhook', linksReplies: true, previewsLinks: true }],
    ['telegram', { webhookPath: '/t', replyToMode: 'off', linkPreview: false }, { webhookPath: '/t' }],
    ['discord', {}, {}],
    ['discord', { allowBots: 'mentions', replyToMode: 'first', suppressEmbeds: false },
      { otherBots: 'heard-if-mentioned', linksReplies: true, previewsLinks: true }],
    ['discord', { allowBots: true, suppressEmbeds: false, accounts: { a: { allowBots: false } } }, { previewsLinks: true }],
    ['slack', { mode: 'http', signingSecret: 's', allowBots: true, unfurlMedia: true },
      { inboundMode: 'http', webhookPath: '/slack/events', otherBots: 'heard', previewsMedia: true }],
  ]) assert.deepEqual(options(name, block), { ...plain, ...expected }, JSON.stringify(block));
});

test('a non-main sandbox narrows every session but the main one', () => {
  const agent = entry({ sandbox: { mode: 'non-main', workspaceAccess: 'ro' }, tools: { allow: ['exec', 'write'] } });
  assert.deepEqual([agent.tools, agent.mainTools], [['exec'], ['exec', 'write', 'apply_patch']]);
});

for (const [agent, place] of [
  [{ tools: { exec: { ask: 'always' } } }, 'tools.exec.ask'],
  [{ sandbox: { mode: 'all', backend: 'ssh' } }, 'sandbox.backend'],
]) {
  test(`${place} cannot be enforced, so the shell is withheld`, () => {
    assert.deepEqual(findings({ agents: { entries: { a: agent } } }),
      [`warning unsupported agents.entries.a.${place}`]);
    assert.deepEqual(entry(agent).tools.filter((tool) => ['exec', 'process', 'read'].includes(tool)), ['read']);
    assert.ok(entry(agent, {}, '--target', 'openclaw').tools.includes('exec'));
  });
}

test('a shell that must run in a sandbox is withheld where there is none', () => {
  const agent = entry({ sandbox: { mode: 'non-main' }, tools: { allow: ['exec'], exec: { host: 'sandbox' } } });
  assert.deepEqual([agent.tools, agent.mainTools], [['exec'], []]);
});

test("Docker settings are merged over the defaults'", () => {
  const defaults = { sandbox: { docker: { image: 'base', memory: '1.5g', binds: ['/a:/a:ro'] } } };
  const own = { runtime: 'docker', network: true, docker: { binds: ['/b:/c'], pidsLimit: 9 } };
  const { docker, limits, mounts } = nested({ sandbox: own }, { agents: { defaults } }).sandbox;
  assert.deepEqual([docker.image, docker.network, limits.memoryBytes, limits.processes],
    ['base', 'bridge', 3 << 29, 9]);
  assert.deepEqual(mounts,
    [{ source: '/a', target: '/a', readOnly: true }, { source: '/b', target: '/c', readOnly: false }]);
});

test("a skill's parameters become a JSON Schema", () => {
  const parameters = { id: { required: true }, size: { type: 'integer', enum: [1, 2] } };
  const { skills, tools } = nested({ skills: [{ name: 'order', script: 'o.js', parameters }] });
  assert.deepEqual(tools, [...MEMORY, 'order']);
  assert.deepEqual(JSON.parse(skills[0].parameters), {
    type: 'object',
    properties: { id: { type: 'string' }, size: { type: 'integer', enum: [1, 2] } },
    required: ['id'],
    additionalProperties: false,
  });
});

test('an agent gets only the MCP servers that its policy reaches, with their filters', () => {
  const mcp = { servers: { crm: { command: 'crm' }, bank: { command: 'bank', env: { KEY: '${BANK_KEY}' } } } };
  const { mcpServers, secrets } = nested({ tools: ['crm__get_*'] }, { mcp });
  assert.deepEqual(mcpServers.map(({ name, filters }) => [name, filters]),
    [['crm', [{ allow: ['crm__get_*'], deny: [] }]]]);
  assert.ok(!secrets.includes('BANK_KEY'));
});

test("a worker gets its own keys, but neither GitHub's nor Redis's", () => {
  const agent = nested({
    model: 'anthropic/x', tools: ['github', 'web_search'], github: { token: '${HUB}' }, session_store: 'redis://:p@h',
  });
  assert.deepEqual(agent.secrets, ['ANTHROPIC_API_KEY', 'BRAVE_API_KEY']);
  assert.deepEqual([agent.github.token, agent.sessionStore.redis.secret], ['HUB', 'agents.a.session_store']);
});

test('a shared sandbox is one, however its name is typed', () => {
  const { agents } = manifest({ agents: { a: { sandbox: { shared: 'Team' } }, b: { sandbox: { shared: 'team' } } } });
  assert.deepEqual([agents.a.sandbox.shared, agents.b.sandbox.shared], ['team', 'team']);
});

test('shared memory is read-only unless permissions say more', () => {
  const memory = { shared_namespace: 'n', agents: ['a', 'b'], permissions: { b: 'read_write' } };
  const { agents } = manifest({ memory, agents: { a: {}, b: {}, c: {} } });
  assert.deepEqual(Object.values(agents).map((agent) => agent.memory.shared),
    [[{ name: 'n', write: false }], [{ name: 'n', write: true }], []]);
});

for (const [written, kept] of [
  [undefined, '$STATE/workspaces/a'], ['w', './w'], ['.', './'], ['./a//b/../c/', './a/c'], ['a/../..', '../'],
  ['../../w', '../../w'], ['~', '~/'], ['~/w/.', '~/w'], ['/../w', '/w'],
]) {
  test(`the workspace ${written} is kept as ${kept}`, () => {
    assert.equal(nested({ workspace: written }).workspace, kept);
  });
}

test('the password is the token in password mode, and nothing is without one', () => {
  const token = (auth) => manifest({ gateway: { auth } }).gateway.token;
  assert.equal(token({ mode: 'password', password: '${WORD}', token: '${OTHER}' }), 'WORD');
  assert.equal(token({ mode: 'none' }), '');
});

test('the accounts to run are those that are listed, and the default one of a bound channel', () => {
  const { accounts } = manifest({
    agents: { a: { bindings: [{ channel: 'discord' }] } },
    channels: { telegram: { accounts: { Shop: { botToken: '${SHOP}' }, off: { enabled: false } } } },
  }).gateway;
  assert.deepEqual(accounts.map(({ channel, account, tokens }) => [channel, account, tokens[0].secret]),
    [['telegram', 'shop', 'SHOP'], ['discord', 'default', 'DISCORD_BOT_TOKEN']]);
});

test("a variable that its provider's allowlist lacks is not read", () => {
  const config = (id) => ({
    secrets: { providers: { some: { source: 'env', allowlist: ['LISTED'] } } },
    gateway: { bridge_token: { source: 'env', provider: 'some', id } },
  });
  const isRead = (id) => manifest(config(id)).gateway.secrets.some(({ ids }) => ids.includes(id));
  assert.deepEqual(['LISTED', 'OTHER'].map(isRead), [true, false]);
  assert.deepEqual(findings(config('OTHER')), ['warning secret-ref gateway.bridge_token.id']);
});

test('a manifest says what the tools of any session need', () => {
  assert.deepEqual(nested({ tools: ['exec'] }).needs, { shell: true, browser: false, memoryIndex: true });
  const { tools, needs } = entry({ sandbox: { mode: 'non-main' }, tools: { allow: ['browser'] } });
  assert.deepEqual([tools, needs], [[], { shell: false, browser: true, memoryIndex: false }]);
});
