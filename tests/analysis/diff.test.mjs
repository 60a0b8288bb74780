import assert from 'node:assert/strict';
import { test } from 'node:test';
import { occ, scratch } from '../support/programs.mjs';
import { HOSTILE } from './helpers.mjs';

const diff = (before, after, ...flags) => (
  occ(['diff', ...flags, 'before', 'after'], { cwd: scratch({ before, after }) }));
const json = (before, after) => JSON.parse(diff(before, after, '--format', 'json').stdout);

/** Each change of access as "agent +kind what". */
const access = (before, after) => json(before, after).agents.flatMap(({ id, gains, loses }) => [
  ...gains.map(({ kind, what }) => `${id} +${kind} ${what}`),
  ...loses.map(({ kind, what }) => `${id} -${kind} ${what}`),
]);

const pair = (bindings, rest) => ({ agents: { a: { default: true }, b: { bindings } }, ...rest });
const telegram = (settings) => ({ channels: { telegram: settings } });
const ROOM = { channel: 'discord', channels: ['7'] };

test('a binding that moves is shown with an example and both destinations', () => {
  const closed = { channels: { discord: { dmPolicy: 'disabled' } } };
  assert.deepEqual(diff(pair([], closed), pair([ROOM], closed)), {
    status: 1,
    stderr: '',
    stdout: `route discord: room 7
    such as --channel discord --peer channel:7
  - a, session agent:a:discord:channel:7 (no binding)
  + b, session agent:b:discord:channel:7 (agents.b.bindings[0], line 8)
`,
  });
});

test('equivalent files give no difference, however they are spelt', () => {
  const entry = { tools: { allow: ['read', 'bash'] }, sandbox: { docker: { env: { KEY: 'literal' } } } };
  const match = (id) => ({ channel: 'telegram', accountId: '*', peer: { kind: 'direct', id } });
  const before = {
    agents: { list: [{ id: 'a', default: true }, { id: 'B', ...entry }] },
    bindings: [{ agentId: 'b', match: match('1') }, { agentId: 'b', match: match('2') }],
    ...telegram({ allowFrom: ['tg:1', 2], groups: { '-5': {} } }),
  };
  const after = {
    agents: {
      entries: {
        b: { ...entry, tools: { allow: ['exec', 'read'] }, bindings: [{ channel: 'Telegram', users: [2, 1] }] },
        a: { bindings: [{ channel: 'telegram', type: 'group' }] },
      },
    },
    gateway: { default_agent: 'a' },
    bindings: [{ agentId: 'a', comment: 'shadowed', match: match('1') }],
    ...telegram({ dmPolicy: 'pairing', accounts: { default: { allowFrom: ['2', '1'] } }, groups: { '-5': {} } }),
  };
  assert.deepEqual(diff(before, after), { status: 0, stdout: '', stderr: '' });
  assert.match(diff(before, after, '--format', 'markdown').stdout, /^No conversation changes/);
});

test('a retired key and its successor give no difference', () => {
  const search = { provider: 'openai', remote: { apiKey: 'literal' } };
  assert.equal(diff({ agents: { defaults: { memorySearch: search } } }, { memory: { search } }).stdout, '');
});

test('an artifact stands for its config, and either file may be standard input', () => {
  const cwd = scratch({ before: pair([]), after: pair([ROOM], telegram({ allowFrom: ['1'] })) });
  assert.equal(occ(['after', '-o', 'after.bin'], { cwd }).status, 0);
  assert.equal(occ(['diff', 'after', 'after.bin'], { cwd }).status, 0);
  assert.deepEqual(occ(['diff', '-', 'after.bin'], { cwd, input: JSON.stringify(pair([])) }),
    occ(['diff', 'before', 'after'], { cwd }));
});

test('a change of session alone is found, also through an identity link', () => {
  const session = (settings) => ({ session: { dmScope: 'per-peer', ...settings } });
  const [scope] = json(session(), session({ dmScope: 'main' })).routes;
  assert.deepEqual([scope.old.sessionKey, scope.new.sessionKey], ['agent:main:direct:1234', 'agent:main:main']);
  const { routes } = json(session(), session({ identityLinks: { ann: ['slack:U1'] } }));
  assert.deepEqual(routes.map((change) => [change.example, change.new.sessionKey]), [
    [{ channel: 'slack', peer: { kind: 'direct', id: 'U1' } }, 'agent:main:direct:ann']]);
});

test('a binding that becomes trusted changes its route and its senders', () => {
  const open = { channels: { discord: { groupPolicy: 'open' } } };
  const sides = [pair([ROOM], open), pair([{ ...ROOM, trusted: true }], open)];
  assert.deepEqual(json(...sides).routes.map((change) => [change.old.trusted, change.new.trusted]), [[false, true]]);
  assert.deepEqual(access(...sides), [
    'b +sender anyone on discord: room 7 (trusted)', 'b -sender anyone on discord: room 7 (guest)']);
});

test('a room that could be in any of many servers lists a few, and says that there are more', () => {
  const servers = Array.from({ length: 20 }, (_, n) => ({ channel: 'discord', server: `${n}` }));
  const agents = (bindings) => ({ agents: { a: { default: true, bindings }, b: { bindings: servers } } });
  const { routes } = json(agents([ROOM]), agents([]));
  assert.deepEqual(routes.map((change) => change.more), [true, ...Array(5).fill(undefined)]);
});

test('tools, mounts, memory and secrets are listed for each agent', () => {
  const agent = (settings, permission) => ({
    agents: { a: settings },
    memory: { shared_namespace: 'notes', agents: ['a'], permissions: { a: permission } },
  });
  const sandbox = (binds) => ({ runtime: 'docker', docker: { binds } });
  const before = agent({ tools: ['read'], sandbox: sandbox(['/srv/a:/a:ro']) }, 'read');
  const after = agent(
    { tools: ['github'], github: { token: '${GH}' }, sandbox: sandbox(['/srv/a:/a:rw']) }, 'read_write');
  assert.deepEqual(access(before, after), [
    'a +tool github', 'a +mount /srv/a at /a (rw)', 'a +memory notes (write)', 'a +secret GH',
    'a -tool read', 'a -mount /srv/a at /a (ro)']);
});

test('a literal secret is named by its use, and never shown', () => {
  const { stdout } = diff({ agents: { a: { tools: ['github'] } } },
    { agents: { a: { tools: ['github'], github: { token: 'hunter2' } } } });
  assert.match(stdout, /\+ secret a literal token for GitHub\n/);
  assert.doesNotMatch(stdout, /hunter2/);
});

test('a change of model, prompt or job is a difference, and the text is not shown', () => {
  const cron = (schedule) => [{ name: 'report', schedule, prompt: 'Report.' }];
  const agent = (settings) => ({ agents: { a: { model: 'openai/gpt-4o', cron: cron('0 9 * * 1'), ...settings } } });
  const gains = (settings) => access(agent(), agent(settings)).filter((line) => line.startsWith('a +')).join('\n');
  assert.equal(gains({ model: 'openai/gpt-5' }), 'a +model openai/gpt-5 at https://api.openai.com/v1 by openai-responses');
  assert.match(gains({ system_prompt: 'Be brief.' }), /^a \+prompt of \d+ bytes \(digest \w{8}\)$/);
  assert.match(gains({ cron: cron('0 9 * * 2') }), /^a \+job report /);
  assert.equal(gains({ cron: cron('0 9 * * MON') }), '');
});

test('agents that come and go are marked', () => {
  const { agents } = json({ agents: { a: {} } }, { agents: { b: {} } });
  assert.deepEqual(agents.map(({ id, status }) => `${id} ${status}`), ['a removed', 'b added']);
});

const SENDER_CASES = {
  'an id in allowFrom': [{ dmPolicy: 'allowlist', allowFrom: ['1'] }, { dmPolicy: 'allowlist', allowFrom: ['1', '2'] },
    ['main +sender 2 on telegram: direct messages (trusted)']],
  pairing: [{ dmPolicy: 'disabled' }, {}, ['main +sender anyone, if paired, on telegram: direct messages (guest)']],
  'a room': [{}, { groups: { '-5': {} } }, ['main +sender anyone on telegram: room -5 (guest)']],
  "a room's list": [{ groups: { '-5': { allowFrom: ['1', '2'] } } }, { groups: { '-5': { allowFrom: ['1'] } } },
    ['main -sender 2 on telegram: room -5 (guest)']],
  "a room's tools": [{ groups: { '-5': { tools: { deny: ['exec'] } } } }, { groups: { '-5': {} } },
    ['main +sender anyone on telegram: room -5 (guest)',
      'main -sender anyone on telegram: room -5 (guest, without exec)']],
  'an account': [{ accounts: { x: {} } }, { accounts: { x: {}, y: { dmPolicy: 'open', allowFrom: ['*'] } } },
    ['main +sender anyone on telegram: direct messages, account y (guest)']],
};
for (const [name, [before, after, expected]] of Object.entries(SENDER_CASES)) {
  test(`senders change with ${name}`, () => assert.deepEqual(access(telegram(before), telegram(after)), expected));
}

test('senders change with a new channel, a public WebChat, a role or an owner', () => {
  assert.deepEqual(access({}, telegram({ dmPolicy: 'open', allowFrom: ['*'] })),
    ['main +sender anyone on telegram: direct messages (guest)']);
  assert.deepEqual(access({}, { channels: { webchat: { public: true } } }),
    ['main +sender anyone on webchat: direct messages (guest)']);
  const guild = (roles) => ({ channels: { discord: { guilds: { 1: { roles } } } } });
  assert.deepEqual(access(guild(['5']), guild(['5', '6'])),
    ['main +sender role 6 on discord: any room, server 1 (guest)']);
  const open = telegram({ dmPolicy: 'open', allowFrom: ['*'] });
  assert.deepEqual(access(open, { ...open, commands: { ownerAllowFrom: ['telegram:9'] } }), [
    'main +sender 9 on telegram: direct messages (trusted)', 'main -sender 9 on telegram: direct messages (guest)']);
});

test('of accounts with one policy, each whose routes change is looked at', () => {
  const accounts = telegram({ dmPolicy: 'allowlist', allowFrom: ['1'], accounts: { x: {}, y: {} } });
  assert.deepEqual(access(pair([], accounts), pair([{ channel: 'telegram', account: 'y' }], accounts)), [
    'a -sender 1 on telegram: direct messages, account y (trusted)',
    'b +sender 1 on telegram: direct messages, account y (trusted)']);
});

const many = (count, entry) => Object.fromEntries(Array.from({ length: count }, (_, n) => entry(n + 1)));

test('a binding for any account is tried on the last of many', () => {
  const agents = { a: {}, b: { bindings: [ROOM] } };
  const accounts = many(20, (n) => [`bot${n}`, {}]);
  const config = (z) => ({ agents, channels: { discord: { accounts: { ...accounts, z } } } });
  assert.deepEqual(access(config({}), config({ groupPolicy: 'open' })),
    ['b +sender anyone on discord: room 7, account z (guest)']);
});

test('a room for any server is tried in the last of many', () => {
  const agents = { a: {}, b: { bindings: [ROOM] } };
  const guilds = many(20, (n) => [n, {}]);
  const config = (more) => ({ agents, channels: { discord: { guilds: { ...guilds, ...more } } } });
  assert.deepEqual(access(config({}), config({ 99: {} })), ['b +sender anyone on discord: room 7, server 99 (guest)']);
});

const inherited = (rooms, own = () => ({})) => (
  telegram({ groups: many(rooms, (n) => [`-${n}`, {}]), accounts: many(1000, (n) => [`bot${n}`, own(n)]) }));

test('a room added to a list that many accounts inherit is found for each', () => {
  const { agents, incomplete } = json(inherited(1000), inherited(1001));
  assert.deepEqual([agents[0].gains.length, incomplete], [1000, undefined]);
});

test('a search that runs out of tries says so, but equal policies need none', () => {
  const own = (n) => ({ allowFrom: [`${n}`] });
  assert.equal(diff(inherited(1000, own), inherited(1000, own)).status, 0);
  assert.equal(json(inherited(1000, own), inherited(1001, own)).incomplete, true);
});

test("lifting a sender's tool policy is a change", () => {
  assert.deepEqual(access({ tools: { toolsBySender: { 'id:9': { deny: ['exec'] } } } }, {}),
    ['main -sender policy for 9', 'main -restriction 9 may not use exec']);
});

test("a config's text stays text", () => {
  const sides = [pair([]), pair([{ channel: 'irc', channels: [HOSTILE] }])];
  assert.equal(json(...sides).routes[0].example.peer.id, HOSTILE);
  assert.doesNotMatch(diff(...sides).stdout, /^::/m);
  const outsideCode = diff(...sides, '--format', 'markdown').stdout.replaceAll(/`[^`|\n]+`/g, '');
  assert.doesNotMatch(outsideCode, /[<@`&]|::/);
});

test('Markdown fits in a comment, and says what it leaves out', () => {
  const rooms = Array.from({ length: 3000 }, (_, n) => `${n}`);
  const { stdout } = diff(pair([]), pair([{ channel: 'irc', channels: rooms }]), '--format', 'markdown');
  assert.ok(stdout.length < 65_536);
  assert.match(stdout, /\nAnd \d+ more/);
});

test('errors and bad usage print no report', () => {
  const broken = diff({}, '{ agents: ');
  assert.deepEqual([broken.status, broken.stdout], [1, '']);
  assert.match(broken.stderr, /^after:1:\d+: error/);
  assert.equal(diff({}, {}, '--format', 'yaml').status, 2);
  assert.equal(occ(['diff', '-', '-']).status, 2);
  assert.equal(occ(['diff', 'absent', 'absent']).status, 2);
});

test("a change of a model's API, or of the order of its keys, is a difference", () => {
  const profiles = { 'p:a': { provider: 'p', mode: 'api_key' }, 'p:b': { provider: 'p', mode: 'api_key' } };
  const config = (api, order) => ({
    agents: { a: { model: 'p/gpt-4o' } },
    models: { providers: { p: { baseUrl: 'https://p.example', api, models: [] } } },
    auth: { profiles, order: { p: order } },
  });
  const gains = (...args) => access(config('openai-completions', ['p:a', 'p:b']), config(...args))[0];
  const model = 'a +model p/gpt-4o at https://p.example';
  assert.equal(gains('openai-responses', ['p:a', 'p:b']), `${model} by openai-responses with P_API_KEY_A, then P_API_KEY_B`);
  assert.equal(gains('openai-completions', ['p:b', 'p:a']), `${model} by openai-completions with P_API_KEY_B, then P_API_KEY_A`);
});
