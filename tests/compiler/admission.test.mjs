// Who is let in, and with which tools.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { findings, route, routeAll } from './helpers.mjs';

const dm = (senderId, more) => ({ senderId, peer: { kind: 'direct', id: senderId }, ...more });
const room = (id, senderId, more) => ({ senderId, mentioned: true, peer: { kind: 'channel', id }, ...more });
const thread = (id, parent, more) => room(id, '1', { parentPeer: { kind: 'channel', id: parent }, ...more });
const quiet = { mentioned: false };
const guild = { guildId: '9' };

/** Each case is a message and its verdict, where "listed" is an admitted sender whom the config vouches for. */
function verdicts(name, channel, settings, cases, rest = {}) {
  test(name, () => {
    const messages = cases.map(([message]) => ({ channel, ...message }));
    const answers = routeAll({ channels: settings && { [channel]: settings }, ...rest }, messages);
    assert.deepEqual(answers.map(({ admission }) => (admission.listed ? 'listed' : admission.verdict)),
      cases.map(([, verdict]) => verdict));
  });
}

for (const [dmPolicy, expected] of Object.entries({
  pairing: ['listed', 'admit', 'pair'],
  allowlist: ['listed', 'drop', 'drop'],
  open: ['listed', 'drop', 'drop'],
  disabled: ['drop', 'drop', 'drop'],
})) {
  const messages = [dm('1'), dm('2', { paired: true }), dm('3')];
  verdicts(`dmPolicy ${dmPolicy}`, 'telegram', { dmPolicy, allowFrom: ['tg:1'] },
    messages.map((message, i) => [message, expected[i]]));
}

verdicts('a wildcard admits everyone and vouches for nobody', 'telegram', { dmPolicy: 'open', allowFrom: ['*', 1] },
  [[dm('2'), 'admit'], [dm('*'), 'admit'], [dm('1'), 'listed']]);

verdicts('an account inherits what it omits', 'telegram',
  { allowFrom: [1], accounts: { Own: { allowFrom: [2] }, heir: { dmPolicy: 'allowlist' }, off: { enabled: false } } },
  [[dm('2', { accountId: 'own' }), 'listed'], [dm('1', { accountId: 'own' }), 'pair'],
    [dm('1', { accountId: 'heir' }), 'listed'], [dm('2', { accountId: 'heir' }), 'drop'],
    [dm('1', { accountId: 'off' }), 'drop'], [dm('2', { accountId: 'unlisted' }), 'pair']]);

verdicts("a Telegram account's wildcard does not open what the channel's allowFrom closes", 'telegram',
  { dmPolicy: 'open', allowFrom: [1], accounts: { a: { allowFrom: ['*'] }, b: { allowFrom: ['*', 2] } } },
  [[dm('1', { accountId: 'a' }), 'listed'], [dm('3', { accountId: 'a' }), 'drop'],
    [dm('2', { accountId: 'b' }), 'listed'], [dm('1', { accountId: 'b' }), 'drop']]);

verdicts("a sole Telegram account's empty groups are the channel's", 'telegram',
  { groupPolicy: 'open', groups: { 5: {} }, accounts: { a: { groups: {} } } },
  [[room('5', '1', { accountId: 'a' }), 'admit'], [room('6', '1', { accountId: 'a' }), 'drop']]);

verdicts('an owner is vouched for in direct chats of their channel', 'telegram',
  { dmPolicy: 'open', allowFrom: ['*'], groups: { '*': {} } },
  [[dm('1'), 'listed'], [dm('2'), 'admit'], [room('9', '1'), 'admit']],
  { commands: { ownerAllowFrom: ['telegram:1', 'discord:2', '*'] } });

verdicts('an access group stands for its members', 'discord', { allowFrom: ['accessGroup:staff', '<@!3>'] },
  [[dm('1'), 'listed'], [dm('2'), 'pair'], [dm('3'), 'listed']],
  { accessGroups: { staff: { type: 'message.senders', members: { discord: ['1'], slack: ['2'] } } } });

verdicts('a channel that is not listed admits everyone', 'irc', undefined,
  [[dm('1'), 'admit'], [room('9', '1', quiet), 'admit']]);

for (const channel of ['telegram', 'discord', 'slack']) {
  verdicts(`a ${channel} bot that only a binding starts has the default policy, and a bridge none`, channel, undefined,
    [[dm('1'), 'pair'], [room('5', '1', guild), 'drop'],
      [dm('1', { bridged: true }), 'admit'], [room('5', '1', { bridged: true }), 'admit']],
    { agents: { a: { bindings: [{ channel }] } } });
}

verdicts('a bridge keeps to the policy of a channel that is listed', 'telegram', {},
  [[dm('1', { bridged: true }), 'pair']]);

verdicts('a WebChat visitor is never an owner', 'webchat', { public: true }, [[dm('1'), 'admit']],
  { commands: { ownerAllowFrom: ['1'] } });

verdicts('with no senders listed, only a Telegram group that is named admits', 'telegram',
  { groups: { 5: {}, 6: { enabled: false }, '*': { requireMention: false } } },
  [[room('5', '1', quiet), 'admit'], [room('6', '1'), 'drop'], [room('7', '1'), 'drop']]);

verdicts('groupAllowFrom replaces allowFrom in groups, where pairing never counts', 'telegram',
  { allowFrom: [1], groupAllowFrom: [2], groups: { 5: {} } },
  [[room('5', '2'), 'admit'], [room('5', '2', quiet), 'drop'], [room('6', '2'), 'drop'],
    [room('5', '1', { paired: true }), 'drop']]);

verdicts('an open groupPolicy keeps to the groups that are listed', 'telegram',
  { groupPolicy: 'open', allowFrom: [1], groups: { 5: {} } }, [[room('5', '2'), 'admit'], [room('6', '2'), 'drop']]);

verdicts('a disabled groupPolicy drops every room', 'slack', { groupPolicy: 'disabled', channels: { C1: {} } },
  [[room('C1', 'U1'), 'drop']]);

verdicts('a topic inherits from its group what it omits', 'telegram',
  { groups: { 5: { allowFrom: [1], topics: { 2: { requireMention: false }, 3: { allowFrom: [2] } } } } },
  [[room('5:topic:2', '1', quiet), 'admit'], [room('5:topic:2', '2'), 'drop'], [room('5:topic:3', '2'), 'admit'],
    [room('5:topic:4', '1'), 'admit'], [room('5:topic:4', '1', quiet), 'drop']]);

verdicts("a guild's channels narrow it, and a thread follows its parent, not its own name", 'discord',
  { guilds: { 9: { channels: { 5: {}, help: {}, 8: { enabled: false } } } } },
  [[room('5', '1', guild), 'admit'], [room('6', '1', guild), 'drop'], [room('5', '1', { guildId: '8' }), 'drop'],
    [thread('7', '5', guild), 'admit'], [thread('8', '5', guild), 'drop'],
    [room('6', '1', { ...guild, peer: { kind: 'channel', id: '6', name: 'Help' } }), 'admit'],
    [thread('7', '6', { ...guild, peer: { kind: 'channel', id: '7', name: 'help' } }), 'drop']]);

verdicts('an open groupPolicy keeps to the guilds that are listed', 'discord',
  { groupPolicy: 'open', guilds: { 9: {} }, accounts: { anywhere: { guilds: {} } } },
  [[room('5', '1', guild), 'admit'], [room('5', '1', { guildId: '8' }), 'drop'],
    [room('5', '1', { guildId: '8', accountId: 'anywhere' }), 'admit']]);

verdicts("a guild's users or roles suffice", 'discord', { guilds: { 9: { users: ['1'], roles: ['r'] } } },
  [[room('5', '1', guild), 'admit'], [room('5', '2', { ...guild, memberRoleIds: ['q', 'r'] }), 'admit'],
    [room('5', '2', { ...guild, memberRoleIds: ['q'] }), 'drop']]);

verdicts('Slack rooms have their own users, and group chats are closed', 'slack',
  { groupPolicy: 'open', channels: { C1: { users: ['u1'] } } },
  [[room('C1', 'U1'), 'admit'], [room('C1', 'U2'), 'drop'], [room('C2', 'U2'), 'admit'],
    [room('G1', 'U1', { peer: { kind: 'group', id: 'G1' } }), 'drop']]);

verdicts('beside a guild that is keyed by its slug, only those with an id are heard', 'discord',
  { guilds: { 'my-server': { users: ['1'] }, 9: {}, '*': {} } },
  [[room('5', '2', guild), 'admit'], [room('5', '2', { guildId: '8' }), 'drop']]);

verdicts('beside a Slack room with a qualified key, only those with an id are heard', 'slack',
  { groupPolicy: 'open', channels: { 'team:T1:channel:C2': { users: ['U1'] }, C1: {} } },
  [[room('C1', 'U2'), 'admit'], [room('C2', 'U2'), 'drop']]);

test('a guild that is keyed by its slug gets a warning', () => {
  const found = findings({ channels: { discord: { guilds: { 'my-server': {} } } } });
  assert.ok(found.includes('warning unsupported channels.discord.guilds.my-server'), found.join());
});

verdicts('any other channel has the generic form', 'whatsapp', { allowFrom: ['+481'] },
  [[dm('+481'), 'listed'], [dm('+482'), 'pair'], [room('5', '+481'), 'admit'], [room('5', '+482'), 'drop']]);

test("a thread has its room's prompt and tool policy, which a sender's own replaces", () => {
  const policy = { systemPrompt: 'Be calm.', tools: { deny: ['group:runtime'] }, toolsBySender: { 'id:2': {} } };
  const config = { channels: { discord: { guilds: { 9: { channels: { 5: policy } } } } } };
  const ask = (senderId) => route(config, { channel: 'discord', ...thread('7', '5', { ...guild, senderId }) });
  assert.equal(ask('1').admission.roomPrompt, 'Be calm.');
  assert.deepEqual(ask('1').admission.withheldTools, ['exec', 'process']);
  assert.deepEqual(ask('2').admission.withheldTools, []);
});

test("a room's allow list withholds skills and MCP servers too", () => {
  const config = {
    agents: { a: { skills: [{ name: 'refund', script: 'r.js' }, { name: 'track', script: 't.js' }] } },
    mcp: { servers: { crm: { command: 'crm' } } },
    channels: { slack: { channels: { C1: { tools: { allow: ['read', 'track'] } } } } },
  };
  const { withheldTools } = route(config, { channel: 'slack', ...room('C1', 'U1') }).admission;
  assert.deepEqual(['read', 'track', 'exec', 'refund', 'crm__*'].filter((tool) => withheldTools.includes(tool)),
    ['exec', 'refund', 'crm__*']);
});

test("an agent's toolsBySender beats the global one", () => {
  const config = {
    tools: { toolsBySender: { '*': { deny: ['exec'] } } },
    agents: { entries: { a: { tools: { toolsBySender: { 'channel:irc:1': { deny: ['read'] } } } } } },
  };
  const answers = routeAll(config, [dm('1', { channel: 'irc' }), dm('1', { channel: 'sms' })]);
  assert.deepEqual(answers.map(({ admission }) => admission.withheldFromSender), [['read'], ['exec']]);
});
