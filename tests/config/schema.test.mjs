import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { test } from 'node:test';
import Ajv from 'ajv';
import { cleanEnv, occ, occPath } from '../support/programs.mjs';
import { nest } from './retired-samples.mjs';
import { diagnostics, errors, folderWith, NAME, placed, reportOn } from './support.mjs';
import { samples } from './verdict-samples.mjs';

const openclaw = { target: 'openclaw' };

for (const { rule, bad, good } of samples) {
  test(`OpenClaw rejects ${JSON.stringify(bad)}`, () => {
    assert.deepEqual([...new Set(errors(bad, openclaw).map((d) => d.rule))], [rule]);
    assert.deepEqual(errors(good, openclaw), []);
    assert.deepEqual(errors(good), []);
  });
}

const extensions = {
  'agents.a': {},
  'agents.entries.a.system_prompt': 'x',
  'agents.entries.a.bindings': [{ channel: 'slack', trusted: true }],
  'agents.entries.a.tools': ['read'],
  'agents.entries.a.sandbox.runtime': 'docker',
  'agents.entries.a.github': { token: '${T}', write: true },
  'agents.entries.a.network': { allow: ['a.example'] },
  'agents.entries.a.budget': { daily_tokens: 5 },
  'agents.entries.a.cron': [{ name: 'n', schedule: '* * * * *', prompt: 'p' }],
  'agents.defaults.session_store': 'file',
  'agents.defaults.node': 'a',
  'agents.entries.a.node': 'a',
  'agents.defaults.state_dir': 'state',
  'channels.webchat': { public: true },
  'channels.slack.apiRoot': 'https://a.example',
  'gateway.mode': 'multi-agent',
  'gateway.default_agent': 'main',
  'gateway.bridge_token': '${T}',
  'gateway.limits': { connections: 5 },
  'memory.shared': [{ shared_namespace: 'n', agents: ['main'] }],
  cluster: { redis: 'redis://a.example', prefix: 'shop', shared_storage: '/mnt/all' },
};

for (const [path, value] of Object.entries(extensions)) {
  test(`${path} is for the engine alone`, () => {
    const config = nest({ [path]: value });
    assert.deepEqual(errors(config), []);
    assert.deepEqual(placed(errors(config, openclaw)), [`engine-only ${path}`]);
  });
}

test('a limit keeps to its range', () => {
  assert.deepEqual(placed(errors(nest({ 'gateway.limits.connections': 0 }))),
    ['invalid-value gateway.limits.connections']);
});

test('a near miss of a key of "agents" is no agent, but a short name is', () => {
  for (const key of ['default', 'entires', 'Defaults', 'lists', 'entry']) {
    assert.deepEqual(placed(errors({ agents: { [key]: {} } })), [`unknown-key agents.${key}`]);
  }
  assert.deepEqual(errors({ agents: { lisa: {} } }), []);
});

for (const [flat, hint] of [
  [{ 'agents.defaults.tools': { deny: ['exec'] } }, /at the top level/],
  [{ 'agents.a.prompt': 'x' }, /did you mean 'system_prompt'/],
  [{ 'agents.a.bindings': [{ channel: 'discord', guildId: '1' }] }, /did you mean 'server'/],
  [{ 'channels.telegram.token': 'x' }, /did you mean 'botToken'/],
  [{ 'channels.discord.botToken': 'x' }, /did you mean 'token'/],
]) {
  test(`${JSON.stringify(flat)} is told what it meant`, () => assert.match(reportOn(nest(flat)), hint));
}

test('a file has one roster', () => {
  assert.ok(placed(errors({ agents: { entries: { a: {} }, b: {} } })).includes('mixed-roster agents.b'));
  assert.ok(placed(errors({ agents: { entries: {}, list: [] } })).includes('mixed-roster agents.list'));
});

test('a bare integer is an id for the engine, but no other text', () => {
  const config = '{bindings: [{agentId: "main", match: {channel: "discord", guildId: 410000000000000077123}}]}';
  const input = '{"channel": "discord", "guildId": "410000000000000077123"}\n';
  assert.match(occ(['route', '--batch', NAME], { cwd: folderWith(config), input }).stdout, /binding\.guild/);
  assert.deepEqual(placed(errors(config, openclaw)), ['unquoted-id bindings.0.match.guildId']);
  assert.deepEqual(placed(errors({ agents: { a: { workspace: 5 } } })), ['wrong-type agents.a.workspace']);
});

test('a comment sets the target, and the command line overrides it', () => {
  const config = '// occ: target openclaw\n{agents: {a: {}}}';
  assert.deepEqual(placed(errors(config)), ['engine-only agents.a']);
  assert.deepEqual(errors(config, { target: 'engine' }), []);
  assert.equal(occ([NAME, '-o', 'gateway.bin'], { cwd: folderWith(config) }).status, 0);
});

test("a plugin's own conditions are checked", () => {
  const config = nest({ 'plugins.entries.onepassword.config.vault': 'v' });
  assert.match(errors(config)[0].message, /needs the key 'items'/);
});

test('only a later release gets a note', () => {
  const isNoted = (version) =>
    diagnostics({ meta: { lastTouchedVersion: version } }).some((d) => d.rule === 'newer-release');
  assert.deepEqual(['2026.2.1', '2026.9.6-2', '2999.10.1', 'dev'].map(isNoted), [false, false, true, false]);
});

test('a report of thousands of errors is cut short, and says so', () => {
  const config = Object.fromEntries(Array.from({ length: 6000 }, (_, i) => [`key${i}`, 1]));
  const report = reportOn(JSON.stringify(config));
  assert.match(report, /6000 errors.* not shown\)\n$/);
  assert.ok(report.split('\n').every((line) => line.length < 200));
});

test('control characters are escaped', () => {
  assert.ok(!reportOn('{"\\u001b[31m": 1, logging: {level: "\x1b[2J"}}').includes('\x1b'));
});

test("occ schema has OpenClaw's keys and ours, and no reference left", () => {
  const { stdout } = occ(['schema']);
  const { agents, gateway } = JSON.parse(stdout).properties;
  assert.ok(agents.additionalProperties.properties.system_prompt && agents.properties.list && gateway.properties.port);
  assert.equal(gateway.properties.limits.properties.connections.minimum, 1);
  assert.doesNotMatch(stdout, /"\$(ref|copy)"/);
});

test("an editor that has occ's schema takes $include and bare ids, and still finds mistakes", () => {
  const ajv = new Ajv({ strict: false, validateFormats: false, unicodeRegExp: false, code: { optimize: false } });
  const { agents, bindings } = JSON.parse(occ(['schema']).stdout).properties;
  const include = { $include: 'more.json5' };
  const binding = (match) => [{ agentId: 'a', match }];
  assert.deepEqual([include, [include], binding({ channel: 'discord', guildId: 1 }), binding({ channel: 1 }), {}]
    .map((value) => ajv.validate(bindings, value)), [true, true, true, false, false]);
  assert.deepEqual([include, { 'no good': {} }].map((value) => ajv.validate(agents.properties.entries, value)),
    [true, false]);
});

test('a report has colour on a terminal, and nowhere else', () => {
  const cwd = folderWith('{x: 1}');
  const onTerminal = (extra) => spawnSync('script', ['-qc', `'${occPath}' check ${NAME}`, '/dev/null'],
    { cwd, env: cleanEnv(cwd, extra), encoding: 'utf8' }).stdout;
  const reports = [onTerminal({}), onTerminal({ NO_COLOR: '1' }), reportOn('{x: 1}')];
  assert.deepEqual(reports.map((text) => text.includes('\x1b[')), [true, false, false]);
});
