// What the routing and access rules say of random configs, against every message that matters.
import assert from 'node:assert/strict';
import test from 'node:test';
import { routeAll } from '../compiler/helpers.mjs';
import { seededRandom } from '../support/programs.mjs';
import { diagnose, tryExample } from './support.mjs';

const SEEDS = Array.from({ length: 20 }, (_, seed) => seed + 1);

function dice(seed) {
  const random = seededRandom(seed);
  const pick = (choices) => choices[Math.floor(random() * choices.length)];
  return { pick, some: (choices) => choices.filter(() => random() < 0.5) };
}

/** Every object that has one of the given values for each key. */
const product = (choices) => Object.entries(choices).reduce(
  (made, [key, values]) => made.flatMap((object) => values.map((value) => ({ ...object, [key]: value }))), [{}]);

/** Binding n has the agent bn to itself, so an answer tells which binding won. */
function withAgents(matches, rest = {}) {
  const entries = Object.fromEntries(matches.map((_, n) => [`b${n}`, {}]));
  const bindings = matches.map((match, n) => ({ agentId: `b${n}`, match }));
  return { agents: { ownership: 'explicit', entries }, bindings, ...rest };
}

const bindingsWith = (found, rule) => found.filter((each) => each.rule === rule).map((each) => each.path[1]);
const agentOf = (explanation) => explanation.match(/^agent: +(\S+)/m)?.[1];

const discordMessages = product({
  channel: ['discord'],
  accountId: ['default', 'a', 'new'],
  peer: [undefined, ...product({ kind: ['direct', 'channel'], id: ['1', '2', '9'] })],
  parentPeer: [undefined, { kind: 'channel', id: '1' }],
  guildId: [undefined, '5', '6'],
  memberRoleIds: [[], ['7'], ['8'], ['7', '8']],
});

for (const seed of SEEDS) {
  test(`a binding is called shadowed exactly when it wins no message (seed ${seed})`, () => {
    const { pick, some } = dice(seed);
    const config = withAgents(Array.from({ length: 14 }, () => ({
      channel: 'discord',
      accountId: pick([undefined, 'a', '*', '*']),
      peer: pick([undefined, undefined, { kind: pick(['direct', 'group', 'channel']), id: pick(['1', '2', '*']) }]),
      guildId: pick([undefined, '5', '5', '6']),
      roles: some(['7', '8']),
    })));
    const found = diagnose(config).filter((each) => each.rule === 'shadowed-binding');
    const dead = bindingsWith(found, 'shadowed-binding');
    const answers = routeAll(config, discordMessages);
    const winners = new Set(answers.map((answer) => answer.agentId));
    assert.deepEqual(dead, [...config.bindings.keys()].filter((n) => !winners.has(`b${n}`)));

    const pruned = { ...config, bindings: config.bindings.filter((_, n) => !dead.includes(n)) };
    assert.deepEqual(routeAll(pruned, discordMessages), answers);

    for (const finding of found) {
      const own = config.bindings[finding.path[1]];
      assert.notEqual(agentOf(tryExample(config, finding)), own.agentId);
      assert.equal(agentOf(tryExample({ ...config, bindings: [own] }, finding)), own.agentId);
    }
  });
}

const STRANGER = '9';
const UNLISTED_GROUP = '-9';
const telegramMessages = product({
  channel: ['telegram'],
  accountId: ['a', 'b'],
  senderId: ['1', '2', STRANGER],
  group: [undefined, '-1', '-2', UNLISTED_GROUP],
}).map((message) => ({
  ...message,
  peer: message.group ? { kind: 'group', id: message.group } : { kind: 'direct', id: message.senderId },
}));

/** Telegram's access rules, for a sender who mentions the bot. */
function admits({ dmPolicy, allowFrom, groupPolicy, groups }, { group, senderId }, isPaired) {
  const isListed = allowFrom.includes(senderId) || allowFrom.includes('*');
  if (!group) return dmPolicy !== 'disabled' && (isListed || (dmPolicy === 'pairing' && isPaired));
  const hasRoom = group in groups || '*' in groups;
  if (groupPolicy === 'open') return hasRoom || Object.keys(groups).length === 0;
  return groupPolicy === 'allowlist' && hasRoom && (allowFrom.length ? isListed : group in groups);
}

function randomTelegram(seed) {
  const { pick, some } = dice(seed);
  const account = (botToken) => ({
    botToken,
    dmPolicy: pick(['pairing', 'allowlist', 'open', 'disabled']),
    allowFrom: some(['1', '2', pick(['*', '1'])]),
    groupPolicy: pick(['allowlist', 'allowlist', 'open', 'disabled']),
    groups: Object.fromEntries(some(['-1', '-2', '*']).map((id) => [id, {}])),
  });
  const peers = [
    undefined,
    ...product({ kind: ['direct'], id: ['1', '2', '*'] }),
    ...product({ kind: ['group'], id: ['-1', '-2', '*'] }),
  ];
  const matches = Array.from({ length: 6 }, () => (
    { channel: 'telegram', accountId: pick(['a', 'b', '*']), peer: pick(peers) }));
  return withAgents(matches, { channels: { telegram: { accounts: { a: account('${A}'), b: account('${B}') } } } });
}

for (const seed of SEEDS) {
  test(`findings about access agree with the messages that get through (seed ${seed})`, () => {
    const config = randomTelegram(seed);
    const found = diagnose(config, ['--target', 'openclaw']);
    const inputs = telegramMessages.map(({ channel, accountId, peer }) => ({ channel, accountId, peer }));
    const answers = routeAll(config, inputs);
    const routed = telegramMessages.map((message, n) => ({ ...message, agentId: answers[n].agentId }));
    const admitted = (isPaired) => routed.filter(
      (message) => admits(config.channels.telegram.accounts[message.accountId], message, isPaired));
    const wins = (messages, n) => messages.some((message) => message.agentId === `b${n}`);

    assert.deepEqual(bindingsWith(found, 'covered-binding').filter((n) => wins(routed, n)), []);
    assert.deepEqual(bindingsWith(found, 'unadmitted-binding').filter((n) => wins(admitted(true), n)), []);

    const unowned = admitted(true).filter((message) => !message.agentId).map((message) => message.accountId);
    const reported = found.filter((each) => each.rule === 'no-owner').map((each) => each.path[3]);
    assert.deepEqual(reported, [...new Set(unowned)]);

    const fromStrangers = admitted(false).filter(
      ({ senderId, group }) => senderId === STRANGER && (!group || group === UNLISTED_GROUP));
    const exposed = [...config.bindings.keys()].filter((n) => wins(fromStrangers, n));
    assert.deepEqual(bindingsWith(found, 'exposed-shell'), exposed);

    for (const finding of found.filter((each) => each.hint?.startsWith('try it'))) {
      const explanation = tryExample(config, finding);
      const isOwn = agentOf(explanation) === `b${finding.path[1]}`;
      const isAdmitted = /^sender: +admitted/m.test(explanation);
      const holds = {
        'shadowed-binding': !isOwn,
        'covered-binding': !isOwn,
        'unadmitted-binding': isOwn && !isAdmitted,
        'no-owner': isAdmitted && !/^agent: +b\d/m.test(explanation),
        'exposed-shell': isOwn && isAdmitted,
        'shared-history': isAdmitted && /^session: +agent:b\d:main$/m.test(explanation),
      }[finding.rule];
      assert.ok(holds, `${finding.rule}: ${finding.hint}\n${explanation}`);
    }
  });
}
