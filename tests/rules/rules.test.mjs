// The edges of each rule: where it must speak, and where it must not. The pages have the plain cases.
import assert from 'node:assert/strict';
import test from 'node:test';
import { makeConfig } from '../bench/configs.mjs';
import { CONFIG, occOn } from '../compiler/helpers.mjs';
import { seededRandom } from '../support/programs.mjs';
import { crowded, diagnose, findingsOf, placesOf } from './support.mjs';

const ENGINE = 'engine';
const OPENCLAW = 'openclaw';
const open = { telegram: { dmPolicy: 'open', allowFrom: ['*'] } };
const pair = { entries: { desk: { default: true }, lab: {} } };
const desk = (settings) => ({ entries: { desk: settings } });
const bound = (...matches) => matches.map((match) => ({ agentId: 'main', match }));
const room = (channel, id, more) => ({ channel, peer: { kind: 'channel', id }, ...more });
const mounting = (bind, docker) => ({
  entries: {
    desk: { default: true, workspace: '/srv/desk', sandbox: { mode: 'all', docker: { binds: [bind], ...docker } } },
    lab: { workspace: '/srv/lab' },
  },
});
const FIRST = ['bindings.0.match'];
const DOOR = ['channels.telegram.allowFrom'];
const BIND = ['agents.entries.desk.sandbox.docker.binds.0'];

const zoned = (userTimezone, timezone) => (
  { agents: { defaults: { userTimezone, heartbeat: { activeHours: { start: '08:00', end: '17:00', timezone } } } } });

const cases = {
  'unknown-timezone': [
    ['any letter case, and an offset', OPENCLAW, zoned('europe/lisbon', '+02:00'), []],
    ["an old short name, and the user's zone", OPENCLAW, zoned('PST', 'user'), []],
    ['a keyword out of place', OPENCLAW, zoned('local', 'local'), ['agents.defaults.userTimezone']],
    ['an offset from GMT', OPENCLAW, zoned('UTC', 'GMT+2'), ['agents.defaults.heartbeat.activeHours.timezone']],
  ],
  'dead-binding': [
    ['a blank peer', ENGINE, { bindings: bound(room('slack', ' ')) }, ['bindings.0.match.peer.id']],
  ],
  'unknown-channel': [
    ["a slip before a sender's id", OPENCLAW, {
      session: { identityLinks: { ann: ['telegarm:1', 'Discord:2', '@ann:example.org'] } },
      commands: { ownerAllowFrom: ['tg:1', 'user:2', 'slak:U1', 3] },
    }, ['session.identityLinks.ann.0', 'commands.ownerAllowFrom.2']],
    ["a bridge's channel", ENGINE, { bindings: bound({ channel: 'pager' }) }, []],
    ['the same without a plugin', OPENCLAW, { bindings: bound({ channel: 'pager' }) }, ['bindings.0.match.channel']],
    ['a slip', ENGINE, { bindings: bound({ channel: 'telegarm' }) }, ['bindings.0.match.channel']],
  ],
  'shadowed-binding': [
    ['two that share the roles', ENGINE, {
      bindings: bound(...[['7'], ['8'], ['7', '8']].map((roles) => ({ channel: 'discord', guildId: '1', roles }))),
    }, ['bindings.2.match']],
    ['a config that uses the id "other"', ENGINE, {
      bindings: bound({ channel: 'irc', accountId: 'other' }, { channel: 'irc', accountId: '*' }),
    }, []],
    ['a nested binding whose names still win', ENGINE, {
      agents: { desk: { bindings: [['C1'], ['C1', '#a']].map((channels) => ({ channel: 'slack', channels })) } },
    }, []],
  ],
  'covered-binding': [
    ['direct messages and rooms together', ENGINE, {
      agents: {
        desk: { default: true, bindings: [{ channel: 'slack', type: 'dm' }, { channel: 'slack', type: 'group' }] },
        lab: { bindings: [{ channel: 'slack' }] },
      },
    }, ['agents.lab.bindings.0']],
  ],
  'malformed-id': [
    ['a Slack target, which OpenClaw takes', OPENCLAW, {
      channels: { slack: {} }, bindings: bound(room('slack', 'channel:C1')),
    }, []],
    ['the same for the engine', ENGINE, { bindings: bound(room('slack', 'channel:C1')) }, ['bindings.0.match.peer.id']],
    ['a group among senders', ENGINE, {
      channels: { telegram: { allowFrom: ['tg:1', 2, '-100', '${OWNER}'] } },
    }, ['channels.telegram.allowFrom.2']],
    ['a topic', ENGINE, { bindings: bound(room('telegram', '-100:topic:3')) }, []],
  ],
  'unadmitted-binding': [
    ['a channel that is not listed, which has its note', ENGINE, { bindings: bound(room('discord', '7')) }, []],
    ['a room that its guild leaves out', ENGINE, {
      channels: { discord: { guilds: { 1: { channels: { 2: {} } } } } },
      bindings: bound(room('discord', '3'), room('discord', '2')),
    }, FIRST],
    ['a room that may be listed by name', ENGINE, {
      channels: { discord: { guilds: { 1: { channels: { help: {} } } } } }, bindings: bound(room('discord', '3')),
    }, []],
    ['a room that admits only a role', ENGINE, {
      channels: { discord: { guilds: { 1: { roles: ['7'] } } } }, bindings: bound(room('discord', '3')),
    }, []],
    ['a guild listed by its slug', OPENCLAW, {
      channels: { discord: { guilds: { shop: {} } } }, bindings: bound({ channel: 'discord', guildId: '1' }),
    }, []],
    ['a topic with senders of its own', ENGINE, {
      channels: { telegram: { groups: { '-1': { allowFrom: [], topics: { 3: { allowFrom: ['5'] } } } } } },
      bindings: bound(room('telegram', '-1')),
    }, []],
    ['an id in a variable that is not set', ENGINE, {
      channels: { telegram: { groups: { '-1': {} } } }, bindings: bound(room('telegram', '${GROUP}')),
    }, []],
    ['a channel whose plugin is off', ENGINE, {
      channels: { slack: {} },
      plugins: { entries: { slack: { enabled: false } } },
      bindings: bound({ channel: 'slack' }),
    }, FIRST],
    ['a channel that is off', ENGINE, {
      channels: { slack: { enabled: false } }, bindings: bound({ channel: 'slack' }),
    }, FIRST],
  ],
  'unreachable-agent': [
    ['an agent whose binding has a finding', ENGINE, {
      agents: pair, channels: open, bindings: [{ agentId: 'lab', match: room('telegram', 'name') }],
    }, []],
    ['a sub-agent', OPENCLAW, {
      channels: open, agents: { ...pair, defaults: { subagents: { allowAgents: ['lab'] } } },
    }, []],
    ['a config without channels', ENGINE, { agents: pair }, []],
  ],
  'shared-history': [
    ["OpenClaw's default", OPENCLAW, { channels: open }, DOOR],
    ["the engine's default", ENGINE, { channels: open }, []],
    ['one person with two ids', OPENCLAW, {
      channels: { telegram: { allowFrom: ['1', '2'] } }, session: { identityLinks: { me: ['telegram:1', '2'] } },
    }, []],
    ['two people with an agent each', OPENCLAW, {
      agents: pair,
      channels: { telegram: { allowFrom: ['1', '2'] } },
      bindings: [{ agentId: 'lab', match: { channel: 'telegram', peer: { kind: 'direct', id: '2' } } }],
    }, []],
  ],
  'duplicate-token': [
    ["the gateway's token for hooks", OPENCLAW, {
      hooks: { enabled: true, token: '${KEY}' }, gateway: { auth: { token: '${KEY}' } },
    }, ['hooks.token']],
    ['one variable, spelt in two ways', ENGINE, {
      channels: {
        discord: { token: '${T}', accounts: { b: { token: { source: 'env', provider: 'default', id: 'T' } } } },
      },
    }, ['channels.discord.token']],
  ],
  'nested-folder': [
    ['a name that only starts alike', ENGINE, {
      agents: { desk: { default: true, workspace: '/srv/a' }, lab: { workspace: '/srv/ab' } },
    }, []],
    ['a home folder, which holds the state', OPENCLAW, { agents: desk({ workspace: '~' }) }, ['agents.entries.desk']],
  ],
  'unsafe-mount': [
    ["another agent's workspace", ENGINE, { agents: mounting('/srv:/srv:ro') }, BIND],
    ['its own workspace', ENGINE, { agents: mounting('/srv/desk:/desk') }, []],
    ['keys, by a detour', ENGINE, { agents: mounting('/home/ann/x/../.ssh:/keys') }, BIND],
    ['the root', ENGINE, { agents: mounting('/:/host') }, BIND],
    ["a project in a user's home", ENGINE, { agents: mounting('/home/ann/project:/project') }, []],
  ],
  'external-mount': [
    ['with the opt-in', OPENCLAW, { agents: mounting('/opt:/opt', { dangerouslyAllowExternalBindSources: true }) }, []],
    ['a reserved target', OPENCLAW, { agents: mounting('/srv/desk/a:/workspace/a') }, BIND],
  ],
  'exposed-shell': [
    ["OpenClaw's defaults", OPENCLAW, { channels: open }, DOOR],
    ["the engine's defaults", ENGINE, { channels: open }, []],
    ['non-main, with direct messages in the main session', OPENCLAW, {
      channels: open, agents: desk({ sandbox: { mode: 'non-main' } }),
    }, DOOR],
    ['non-main, with a session each', OPENCLAW, {
      channels: open, agents: desk({ sandbox: { mode: 'non-main' } }), session: { dmScope: 'per-peer' },
    }, []],
    ['a host that leaves the sandbox', OPENCLAW, {
      channels: open, agents: desk({ sandbox: { mode: 'all' }, tools: { exec: { host: 'gateway' } } }),
    }, DOOR],
    ['approvals', OPENCLAW, { channels: open, tools: { exec: { mode: 'ask' } } }, []],
    ["a sender's tool policy", OPENCLAW, { channels: open, tools: { toolsBySender: { '*': { deny: ['exec'] } } } }, []],
    ['pairing', OPENCLAW, { channels: { telegram: {} } }, []],
    ['public WebChat', ENGINE, {
      channels: { webchat: { public: true } }, agents: desk({ sandbox: { mode: 'off' } }),
    }, ['channels.webchat.public']],
  ],
  'unknown-tool': [
    ["OpenClaw's further tools", OPENCLAW, {
      tools: { deny: ['canvas', 'group:nodes', 'mobile_*', 'whatsapp_login'] },
    }, []],
    ["the engine's alias", OPENCLAW, { tools: { deny: ['shell'] } }, ['tools.deny.0']],
    ['MCP tools', ENGINE, {
      mcp: { servers: { notes: { command: 'notes' } } }, tools: { deny: ['notes__erase', 'ntes__erase'] },
    }, ['tools.deny.1']],
    ["a plugin's tool, and a slip", OPENCLAW, {
      plugins: { entries: { shop: {} } }, tools: { deny: ['shop_refund', 'web_serch'] },
    }, ['tools.deny.1']],
  ],
  'cancelled-tool': [
    ['a profile', OPENCLAW, { tools: { profile: 'messaging', allow: ['exec', 'message'] } }, ['tools.allow.0']],
    ['a sandbox', OPENCLAW, {
      agents: desk({ sandbox: { mode: 'all' }, tools: { allow: ['read', 'web_fetch'] } }),
    }, ['agents.entries.desk.tools.allow.1']],
    ['a group that loads no plugin', OPENCLAW, {
      agents: desk({ tools: { allow: ['group:memory'] } }),
    }, ['agents.entries.desk.tools.allow.0']],
    ['an exception to a group', OPENCLAW, { tools: { allow: ['group:fs'], deny: ['write'] } }, []],
    ["one agent's exception", OPENCLAW, {
      tools: { allow: ['exec'] }, agents: desk({ tools: { deny: ['exec'] } }),
    }, []],
    ['an exact list', ENGINE, { tools: { deny: ['group:runtime'] }, agents: { desk: { tools: ['shell'] } } },
      ['agents.desk.tools.0']],
  ],
  'literal-secret': [
    ['a password or a key in a URL', OPENCLAW, {
      mcp: { servers: { a: { url: 'https://u:pw@example.org' }, b: { url: 'https://example.org?v=1&api_key=sk-1' } } },
    }, ['mcp.servers.a.url', 'mcp.servers.b.url']],
    ["a key among a program's arguments", OPENCLAW, {
      mcp: { servers: { a: { command: 'a', args: ['--api-key', 'sk-1', '--token=xoxb-1', 'postgres://u:pw@db/x'] } } },
    }, ['mcp.servers.a.args.1', 'mcp.servers.a.args.2', 'mcp.servers.a.args.3']],
    ['other arguments and URLs', OPENCLAW, {
      mcp: {
        servers: {
          a: { command: 'a', args: ['--key', 'name', '--rev', 'a1'.repeat(20), 'ssh://git@example.org:22/x'] },
          b: { command: 'b', env: { HOME_PAGE: 'https://example.org/@ann?sort_key=date' } },
        },
      },
    }, []],
    ['variables that are no secret', ENGINE, {
      env: { vars: { LANG: 'C.UTF-8', SHOP_API_KEY: 'abc' } },
    }, ['env.vars.SHOP_API_KEY']],
    ["a local server's placeholder", ENGINE, {
      models: { providers: { ollama: { apiKey: 'ollama-local', headers: { Authorization: 'Bearer ${KEY}' } } } },
    }, []],
  ],
  'incomplete-search': [
    ['hundreds of rooms on hundreds of accounts', ENGINE, crowded(300), ['channels']],
    ['dozens', ENGINE, crowded(50), []],
  ],
  'ignored-setting': [
    ['channels whose plugins are off', OPENCLAW, {
      channels: { telegram: {}, slack: {}, discord: { enabled: false } },
      plugins: { deny: ['telegram', 'discord'], entries: { slack: { enabled: false } } },
    }, ['channels.telegram', 'channels.slack']],
    ['pairs of agents while that is off', OPENCLAW, {
      tools: { agentToAgent: { enabled: false, allow: ['main'] } },
    }, ['tools.agentToAgent.allow']],
  ],
};

for (const [rule, rows] of Object.entries(cases)) {
  for (const [name, target, config, expected] of rows) {
    test(`${rule} ${expected.length ? 'reports' : 'passes'} ${name} (${target})`, () => {
      assert.deepEqual(placesOf(rule, config, target), expected);
    });
  }
}

test("the benchmarks' config has no findings", () => {
  for (const target of [ENGINE, OPENCLAW]) assert.deepEqual(diagnose(makeConfig(10, 100), ['--target', target]), []);
});

test('a name that OpenClaw has given up is answered with its successor', () => {
  const config = { agents: { defaults: { model: 'openai-codex/gpt-5' } }, tools: { deny: ['image'] } };
  assert.equal(findingsOf('unknown-provider', config, OPENCLAW)[0].hint, "did you mean 'openai'?");
  assert.equal(findingsOf('unknown-tool', config, OPENCLAW)[0].hint, "did you mean 'view_image'?");
});

test('an exposure is given as its path', () => {
  const config = { agents: pair, channels: open, bindings: [{ agentId: 'lab', match: { channel: 'telegram' } }] };
  const [found] = findingsOf('exposed-shell', config, OPENCLAW);
  assert.match(found.message, /direct message on 'telegram' -> bindings\[0\] -> agent 'lab' -> exec/);
});

test("a variable's value stays out of findings and their examples", () => {
  const twice = room('telegram', '${GROUP}');
  const config = { channels: { telegram: { allowFrom: ['${ME}', '2'] } }, bindings: bound(twice, twice) };
  const { stdout } = occOn(config, ['check', '--target', OPENCLAW, CONFIG], { env: { GROUP: '-4242', ME: '4242' } });
  assert.match(stdout, /shadowed-binding/);
  assert.doesNotMatch(stdout, /4242/);
});

test('an example is quoted for a shell', () => {
  const twice = room('irc', "$(it's)");
  const [found] = findingsOf('shadowed-binding', { bindings: bound(twice, twice) });
  assert.ok(found.hint.endsWith("--peer 'group:$(it'\\''s)'"), found.hint);
});

test('invalid-pattern reports only what JavaScript refuses, and most of that', () => {
  const random = seededRandom(1);
  const pieces = [...'ab1é @-^$.|()[]*+?\\', '\\b', '\\d', '{2}', '{3,1}', '(?:', '(?=', '(?i)'];
  const pick = () => pieces[Math.floor(random() * pieces.length)];
  const mentionPatterns = Array.from({ length: 3000 }, (_, n) => Array.from({ length: 1 + n % 6 }, pick).join(''));
  const isRefused = (pattern) => {
    try {
      return !new RegExp(pattern.trim(), 'i');
    } catch {
      return true;
    }
  };
  const reported = findingsOf('invalid-pattern', { messages: { groupChat: { mentionPatterns } } }, OPENCLAW)
    .map(({ path }) => mentionPatterns[path.at(-1)]);
  assert.deepEqual(reported.filter((pattern) => !isRefused(pattern)), []);
  assert.ok(reported.length > 0.9 * mentionPatterns.filter(isRefused).length);
});
