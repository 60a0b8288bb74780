// occ diff against brute force: every message of a small universe, routed by both configs.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { jsonLines } from '../compiler/helpers.mjs';
import { occ, scratch, seededRandom } from '../support/programs.mjs';
import { product, ROUNDS } from './helpers.mjs';

const AGENTS = ['a', 'b', 'c'];

function universe() {
  const rooms = product({ kind: ['channel'], id: ['1', '2', '9'], name: ['help', undefined] });
  const directs = product({ kind: ['direct'], id: ['1', '2', '9'] });
  const threads = (peers) => product({ peer: peers.filter((peer) => !peer.name), parentPeer: peers });
  const places = [{}, ...product({ peer: [...rooms, ...directs] }), ...threads(rooms), ...threads(directs)];
  const rest = product({
    channel: ['discord'],
    accountId: ['default', 'x'],
    guildId: ['g', undefined],
    team: [{}, { teamId: 'T' }, { teamName: 't' }],
    memberRoleIds: [[], ['r'], ['s'], ['r', 's']],
  });
  return [
    ...places.flatMap((place) => rest.map(({ team, ...facts }) => ({ ...facts, ...team, ...place }))),
    ...places.map((place) => ({ channel: 'irc', ...place })),
  ];
}

function generator(seed) {
  const random = seededRandom(seed);
  const pick = (...choices) => choices[Math.floor(random() * choices.length)];
  const rarely = (...choices) => (random() < 0.25 ? pick(...choices) : undefined);
  const dmScope = () => rarely('main', 'per-peer', 'per-channel-peer');
  const topLevel = () => ({
    agentId: pick(...AGENTS),
    session: rarely({ dmScope: dmScope() }, { groupScope: 'main' }),
    match: {
      channel: 'discord',
      accountId: pick('*', '*', undefined),
      peer: pick(undefined, { kind: pick('direct', 'group'), id: pick('1', '2', '*') }),
      guildId: rarely('g'),
      teamId: rarely('T'),
      roles: rarely(['r'], ['s'], ['r', 's']),
    },
  });
  const nested = () => ({
    channel: 'discord',
    ...pick({}, { type: pick('dm', 'group') }, { users: ['1', '2'] }, { channels: pick(['#help'], ['1', '#help']) }),
    server: rarely('g'),
    workspace: rarely('T'),
    roles: rarely(['r']),
  });
  const edits = [
    (config) => config.bindings.splice(Math.floor(random() * 6), 0, topLevel()),
    (config) => config.bindings.splice(Math.floor(random() * 6), 1),
    (config) => config.bindings.reverse(),
    (config) => config.bindings.push(...config.bindings.splice(0, 1)),
    (config) => config.bindings.slice(0, 1).forEach((binding) => { binding.agentId = pick(...AGENTS); }),
    (config) => { config.agents.a.bindings = [nested(), nested()]; },
    (config) => { config.gateway.default_agent = pick(undefined, ...AGENTS); },
    (config) => { config.session.dmScope = dmScope(); },
    (config) => { config.session.identityLinks = pick({}, { ann: ['1'] }, { ann: ['discord:2'], bob: ['2'] }); },
  ];
  const edit = (config, count) => {
    const copy = structuredClone(config);
    for (let n = 0; n < count; n++) pick(...edits)(copy);
    return copy;
  };
  const bindings = Array.from({ length: pick(2, 5, 9) }, topLevel);
  const before = edit({ agents: { a: {}, b: {}, c: {} }, gateway: {}, session: {}, bindings }, 5);
  return { before, after: edit(before, pick(1, 1, 2)) };
}

function sessions(cwd, file, input) {
  const { status, stdout, stderr } = occ(['route', '--batch', file], { cwd, input });
  assert.equal(status, 0, stderr);
  return stdout.split('\n').slice(0, -1).map((line) => JSON.parse(line).sessionKey);
}

/** Whether a message has all the facts of a reported set of conversations, itself or as a thread. */
function belongs(message, { channel, peer, parentPeer, memberRoleIds = [], ...facts }) {
  const isPlace = (actual, wanted) => !wanted || Object.entries(wanted).every(([key, value]) => (
    key === 'kind' ? actual && (actual.kind === 'direct') === (value === 'direct') : actual[key] === value));
  return (!channel || channel === message.channel)
    && Object.entries(facts).every(([key, value]) => (message[key] ?? 'default') === value)
    && memberRoleIds.every((role) => message.memberRoleIds?.includes(role))
    && (message.peer ? isPlace(message.peer, peer) || isPlace(message.parentPeer, peer) : !peer?.id && !peer?.name)
    && isPlace(message.parentPeer, parentPeer);
}

test('diff reports a routing change exactly when some message routes differently', () => {
  const messages = universe();
  const input = jsonLines(messages);
  const verdicts = new Set();
  for (let seed = 1; seed <= ROUNDS; seed++) {
    const cwd = scratch(generator(seed));
    const [before, after] = ['before', 'after'].map((file) => sessions(cwd, file, input));
    const moved = messages.filter((_, n) => before[n] !== after[n]);
    const { routes } = JSON.parse(occ(['diff', '--format', 'json', 'before', 'after'], { cwd }).stdout);
    assert.equal(routes.length > 0, moved.length > 0, `seed ${seed}: ${JSON.stringify(moved[0] ?? routes[0])}`);
    verdicts.add(moved.length > 0);

    const examples = jsonLines(routes.map((change) => change.example));
    assert.deepEqual(sessions(cwd, 'before', examples), routes.map((change) => change.old.sessionKey));
    assert.deepEqual(sessions(cwd, 'after', examples), routes.map((change) => change.new.sessionKey));
    for (const change of routes) assert.notEqual(change.old.sessionKey, change.new.sessionKey, `seed ${seed}`);

    if (routes.some((change) => change.more)) continue;
    const missed = moved.find((message) => !routes.some((change) => belongs(message, change.conversations)));
    assert.equal(missed, undefined, `seed ${seed}: ${JSON.stringify(missed)} moves, and is not reported`);
  }
  assert.equal(verdicts.size, 2, 'the rounds include both changed and unchanged routing');
});
