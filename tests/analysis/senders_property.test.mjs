// The senders of occ diff against brute force: every sender in every place of a small universe.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { jsonLines } from '../compiler/helpers.mjs';
import { occ, scratch, seededRandom } from '../support/programs.mjs';
import { product, ROUNDS } from './helpers.mjs';

const senders = { senderId: ['1', '2', '9'], paired: [false, true], mentioned: [true] };
const rooms = (kind, ids) => ids.map((id) => ({ kind, id }));
const messages = [
  ...product({ channel: ['telegram', 'discord'], ...senders })
    .map((message) => ({ ...message, peer: { kind: 'direct', id: message.senderId } })),
  ...product({ channel: ['telegram'], peer: rooms('group', ['5', '6', '9']), ...senders }).flatMap((message) => [
    message, { ...message, parentPeer: message.peer, peer: { kind: 'group', id: `${message.peer.id}:topic:1` } }]),
  ...product({
    channel: ['discord'], guildId: ['3', '4', '9'], peer: rooms('channel', ['5', '6', '9']),
    memberRoleIds: [[], ['7']], ...senders,
  }),
];

function generator(seed) {
  const random = seededRandom(seed);
  const pick = (...choices) => choices[Math.floor(random() * choices.length)];
  const ids = () => pick(undefined, ['1'], ['2'], ['1', '2'], ['*']);
  const some = (keys, make) => Object.fromEntries(keys.filter(() => random() < 0.5).map((key) => [key, make()]));
  const policy = () => ({
    dmPolicy: pick('pairing', 'disabled'), allowFrom: ids(), groupPolicy: pick('open', 'allowlist', 'allowlist'),
  });
  const group = () => ({ allowFrom: ids(), topics: some(['1'], () => ({ allowFrom: ids() })) });
  const guild = () => ({
    users: ids(), roles: pick(undefined, ['7']), channels: some(['5', '6'], () => ({ users: ids() })),
  });
  const binding = () => pick(
    { channel: 'telegram', ...pick({ users: ['1'] }, { channels: ['5'] }, { type: 'group' }) },
    { channel: 'discord', ...pick({ channels: ['6'] }, { server: '3' }, { server: '4', roles: ['7'] }) },
    { channel: 'discord', type: 'dm' });
  const parts = {
    telegram: policy,
    groups: () => ({ groups: some(['5', '6', '*'], group) }),
    groupAllowFrom: () => ({ groupAllowFrom: ids() }),
    discord: policy,
    guilds: () => ({ guilds: some(['3', '4', '*'], guild) }),
    bindings: () => [binding(), binding()],
  };
  const assemble = (chosen) => ({
    agents: { a: { default: true }, b: { bindings: chosen.bindings } },
    channels: {
      telegram: { ...chosen.telegram, ...chosen.groups, ...chosen.groupAllowFrom },
      discord: { ...chosen.discord, ...chosen.guilds },
    },
  });
  const chosen = Object.fromEntries(Object.entries(parts).map(([name, make]) => [name, make()]));
  const edited = pick(...Object.keys(parts));
  return { before: assemble(chosen), after: assemble({ ...chosen, [edited]: parts[edited]() }) };
}

/** For each message, the agent that takes it and whether it trusts the sender. */
function receptions(cwd, file) {
  const { status, stdout, stderr } = occ(['route', '--batch', file], { cwd, input: jsonLines(messages) });
  assert.equal(status, 0, stderr);
  return stdout.trimEnd().split('\n').map((line) => JSON.parse(line))
    .map(({ agentId, admission }) => admission.verdict === 'admit' && `${agentId} ${admission.listed}`);
}

test('an agent is said to gain or lose senders exactly when it does', () => {
  for (let seed = 1; seed <= ROUNDS; seed++) {
    const cwd = scratch(generator(seed));
    const [before, after] = ['before', 'after'].map((file) => receptions(cwd, file));
    const onlyIn = (these, those) => these.filter((met, n) => met && met !== those[n]).map((met) => met.split(' ')[0]);
    const expected = [...onlyIn(after, before).map((id) => `+${id}`), ...onlyIn(before, after).map((id) => `-${id}`)];
    const { agents } = JSON.parse(occ(['diff', '--format', 'json', 'before', 'after'], { cwd }).stdout);
    const reported = agents.flatMap(({ id, gains, loses }) => [
      ...gains.map(() => `+${id}`), ...loses.map(() => `-${id}`)]);
    assert.deepEqual(new Set(reported), new Set(expected), `seed ${seed}`);
  }
});
