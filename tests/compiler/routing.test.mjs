// The decision table against a plain scan of the bindings, and the rules around it.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { seededRandom } from '../support/programs.mjs';
import { findings, route, routeAll } from './helpers.mjs';

const TIERS = ['peer', 'peer.parent', 'peer.wildcard', 'guild+roles', 'guild', 'team', 'account', 'channel'];

/** Few values, so that bindings overlap. */
function generator(seed) {
  const random = seededRandom(seed);
  const pick = (...values) => values[Math.floor(random() * values.length)];
  const maybe = (...values) => (random() < 0.35 ? pick(...values) : undefined);
  const peer = () => ({ kind: pick('direct', 'group', 'channel'), id: pick('1', '2', '3'), name: pick('A', 'b', 'c') });
  const roles = () => maybe(['r'], ['s'], ['r', 's']);
  const place = () => pick({}, {}, { type: pick('dm', 'group') }, { users: [pick('1', '2')] },
    { channels: [pick('1', '#a'), pick('2', '#B')] });
  return {
    topLevel: () => ({
      channel: pick('x', 'y'), accountId: pick(undefined, '*', '*', 'one'), guildId: maybe('g', 'h'),
      teamId: maybe('t'), roles: roles(), peer: maybe({ kind: pick('direct', 'group'), id: pick('1', '2', '*') }),
    }),
    nested: () => ({
      channel: pick('x', 'y'), account: maybe('one', 'default'), server: maybe('g', 'h'),
      workspace: maybe('t', 'Team'), roles: roles(), ...place(),
    }),
    message: () => ({
      channel: pick('x', 'y'), accountId: pick('default', 'one', 'two'), peer: pick(undefined, peer(), peer(), peer()),
      parentPeer: maybe(peer()), guildId: pick(undefined, 'g', 'h'), teamId: pick(undefined, 't'),
      teamName: maybe('TEAM'), memberRoleIds: roles(),
    }),
  };
}

/** A top-level match, spelt as a nested binding. */
function asNested({ channel, accountId = 'default', guildId, teamId, roles, peer }) {
  const binding = { channel, account: accountId === '*' ? undefined : accountId, server: guildId, teamId, roles };
  if (peer?.id === '*') return { ...binding, type: peer.kind === 'direct' ? 'dm' : 'group' };
  return peer ? { ...binding, [peer.kind === 'direct' ? 'users' : 'channels']: [peer.id] } : binding;
}

/** The tier in which a binding takes a message, and whether it does so by a room's name. */
function scanOne(binding, message) {
  const { account, server, workspace, teamId, roles, type, users, channels } = binding;
  const fits = binding.channel === message.channel && (!account || account === message.accountId)
    && (!server || server === message.guildId) && (!teamId || teamId === message.teamId)
    && (!workspace || workspace === message.teamId || workspace.toLowerCase() === message.teamName?.toLowerCase())
    && (!roles || roles.some((role) => message.memberRoleIds?.includes(role)));
  if (!fits) return null;
  if (users || channels) {
    for (const [tier, peer] of [['peer', message.peer], ['peer.parent', message.parentPeer]]) {
      if (!peer || (peer.kind === 'direct') !== Boolean(users)) continue;
      if ((users ?? channels).includes(peer.id)) return { tier };
      const named = channels?.some((room) => room.toLowerCase() === `#${peer.name.toLowerCase()}`);
      if (named && !(tier === 'peer' && message.parentPeer)) return { tier, byName: true };
    }
    return null;
  }
  if (type) return message.peer && (message.peer.kind === 'direct') === (type === 'dm') && { tier: 'peer.wildcard' };
  if (server) return { tier: roles ? 'guild+roles' : 'guild' };
  return { tier: (workspace || teamId) ? 'team' : account ? 'account' : 'channel' };
}

function scan(bindings, message) {
  let best = { score: Infinity, agentId: 'rest', matchedBy: 'default' };
  for (const { agentId, nested, binding } of bindings) {
    const hit = scanOne(binding, message);
    if (!hit) continue;
    const unset = ['account', 'server', 'workspace', 'roles'].filter((key) => !binding[key]).length;
    const score = TIERS.indexOf(hit.tier) * 100 + (nested ? (hit.byName ? 10 : 0) + unset : 50);
    if (score < best.score) best = { score, agentId, matchedBy: `binding.${hit.tier}` };
  }
  return [best.agentId, best.matchedBy];
}

for (let seed = 1; seed <= 25; seed++) {
  test(`the table agrees with a plain scan (seed ${seed})`, () => {
    const make = generator(seed);
    const config = { agents: { rest: { default: true } }, bindings: [] };
    const bindings = [];
    const claimed = new Set();
    for (let i = 0; i < seed * 2; i++) {
      const binding = make.nested();
      const claim = JSON.stringify({ ...binding, roles: Boolean(binding.roles), channels: Boolean(binding.channels) });
      if (!claimed.has(claim)) {
        config.agents[`n${i}`] = { bindings: [binding] };
        bindings.push({ agentId: `n${i}`, nested: true, binding });
      }
      claimed.add(claim);
      const match = make.topLevel();
      config.agents[`t${i}`] = {};
      config.bindings.push({ agentId: `t${i}`, match });
      bindings.push({ agentId: `t${i}`, binding: asNested(match) });
    }
    const messages = Array.from({ length: 400 }, make.message);
    routeAll(config, messages).forEach((answer, i) => {
      assert.deepEqual([answer.agentId, answer.matchedBy], scan(bindings, messages[i]), JSON.stringify(messages[i]));
    });
  });
}

test('each of 20,000 bindings that share a peer is found', () => {
  const peer = { kind: 'group', id: '1' };
  const owners = Array.from({ length: 20_000 }, (_, i) => (i % 3 ? 'a' : 'b'));
  const bindings = owners.map((agentId, i) => ({ agentId, match: { channel: 'x', peer, guildId: `${i}` } }));
  const messages = owners.map((_, i) => ({ channel: 'x', peer, guildId: `${i}` }));
  assert.deepEqual(routeAll({ agents: { a: {}, b: {} }, bindings }, messages).map((found) => found.agentId), owners);
});

const direct = { channel: 'Telegram', accountId: ' My Bot! ', peer: { kind: 'dm', id: 'Ann' } };

test('senders share no history on the engine, and do under OpenClaw', () => {
  assert.equal(route({}, direct).sessionKey, 'agent:main:telegram:my-bot:direct:ann');
  assert.equal(route({}, direct, '--target', 'openclaw').sessionKey, 'agent:main:main');
});

test('the first identity link that lists a sender names the session, integer names first', () => {
  const config = '{ session: { dmScope: "per-peer", identityLinks: { anna: ["ann"], "7": ["telegram:ANN"] } } }';
  assert.equal(route(config, direct).sessionKey, 'agent:main:direct:7');
  assert.equal(route(config, { ...direct, channel: 'slack' }).sessionKey, 'agent:main:direct:anna');
});

test("a Telegram topic's agentId beats the bindings, for each account that has the group", () => {
  const groups = { '-100': { topics: { 7: { agentId: 'topic' } } } };
  const peer = { kind: 'group', id: '-100:topic:7' };
  const config = {
    agents: { topic: {}, bound: { default: true, bindings: [{ channel: 'telegram', channels: [peer.id] }] } },
    channels: { telegram: { groups, accounts: { heir: {}, own: { groups: {} } } } },
  };
  const messages = ['default', 'heir', 'own'].map((accountId) => ({ channel: 'telegram', accountId, peer }));
  assert.deepEqual(routeAll(config, messages).map((found) => found.agentId), ['topic', 'topic', 'bound']);
});

test('an old list with no owner gives its configured channels, and no others, to the first agent', () => {
  const config = { agents: { list: [{ id: 'first' }, { id: 'second' }] }, channels: { slack: {} } };
  const answers = routeAll(config, [{ channel: 'slack' }, { channel: 'discord' }]);
  assert.deepEqual(answers.map((found) => found.agentId ?? found.error), ['first', 'no-owner']);
});

const bound = (...bindings) => ({ bindings });
const ids = (count) => Array.from({ length: count }, (_, i) => `${i}`);

for (const [config, finding] of [
  [{ bindings: [{ agentId: 'x', match: { channel: 'slack' } }] }, 'error unknown-agent bindings.0.agentId'],
  [{ gateway: { default_agent: 'x' } }, 'error unknown-agent gateway.default_agent'],
  [{ agents: { a: {}, A: {} } }, 'error duplicate-agent agents.A'],
  [{ agents: { a: { default: true }, b: {} }, gateway: { default_agent: 'b' } },
    'error conflicting-default gateway.default_agent'],
  [{ agents: { a: { default: true, state_dir: 'x' }, b: { state_dir: './y/../x/' } } },
    'error shared-state agents.b.state_dir'],
  [{ agents: { a: {}, b: {} } }, 'warning no-fallback agents'],
  [{ gateway: { default_agent: 'a' },
    agents: { a: bound({ channel: 'x', channels: ['1', '#A'] }), b: bound({ channel: 'X', channels: ['#a'] }) } },
  'error conflicting-binding agents.b.bindings.0'],
  [{ agents: { a: bound({ channel: 'x', type: 'dm', channels: ['1'] }) } }, 'warning dead-binding agents.a.bindings.0'],
  [{ agents: { a: bound({ channel: 'x', channels: ids(3000), roles: ids(3000) }) } },
    'error table-too-large agents.a.bindings.0'],
]) {
  test(`check finds ${finding}`, () => assert.deepEqual(findings(config), [finding]));
}

test('a list of places that has an error is not also called dead', () => {
  assert.deepEqual(findings({ agents: { a: { bindings: [{ channel: 'slack', channels: '#dev' }] } } }),
    ['error wrong-type agents.a.bindings.0.channels']);
});
