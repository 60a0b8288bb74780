// Seeded configs of any size, in OpenClaw's own spelling and free of findings, and messages for them.
import { seededRandom } from '../support/programs.mjs';

const idOf = (n) => `${410000000000 + n * 7919}`;
const room = (id) => ({ kind: 'channel', id });

/** For an id: the match of a binding, and a message that it takes, which `other` makes unlike any other. */
const SHAPES = [
  (id, other) => ({
    match: { channel: 'telegram', peer: { kind: 'direct', id } },
    message: { channel: 'telegram', peer: { kind: 'direct', id, name: other } },
  }),
  (id, other) => ({
    match: { channel: 'discord', peer: room(id), accountId: '*' },
    message: { channel: 'discord', peer: room(other), parentPeer: room(id) },
  }),
  (id, other) => ({
    match: { channel: 'discord', guildId: id, roles: [`${id}1`, `${id}2`] },
    message: { channel: 'discord', peer: room(other), guildId: id, memberRoleIds: ['7', `${id}2`] },
  }),
  (id, other) => ({
    match: { channel: 'discord', guildId: id },
    message: { channel: 'discord', peer: room(other), guildId: id },
  }),
  (id, other) => ({
    match: { channel: 'slack', teamId: `T${id}`, accountId: '*' },
    message: { channel: 'slack', peer: room(`C${other}`), teamId: `T${id}` },
  }),
];
const shapeOf = (n, other) => SHAPES[n % SHAPES.length](idOf(n), other);

/** Anyone may write in a room, and what no binding takes goes to agent0, which has next to no tools. */
export function makeConfig(agentCount, bindingCount) {
  const random = seededRandom(bindingCount);
  const profile = (n) => (n ? ['messaging', 'coding'][n % 2] : 'minimal');
  return {
    agents: {
      ownership: 'explicit',
      defaults: { model: 'openai/gpt-4o', systemAgent: { agentId: 'agent0' } },
      entries: Object.fromEntries(Array.from({ length: agentCount }, (_, n) => (
        [`agent${n}`, { workspace: `~/workspaces/${n}`, tools: { profile: profile(n) } }]))),
    },
    session: { dmScope: 'per-channel-peer' },
    channels: { discord: { groupPolicy: 'open' }, slack: { groupPolicy: 'open' }, telegram: {} },
    bindings: Array.from({ length: bindingCount }, (_, n) => ({
      agentId: `agent${n < agentCount ? n : Math.floor(random() * agentCount)}`,
      match: shapeOf(n).match,
    })),
  };
}

/** JSON Lines of route inputs, no two alike. About half match a binding, spread over the whole table. */
export function makeMessages(bindingCount, count) {
  const random = seededRandom(count);
  return Array.from({ length: count }, (_, n) => (
    `${JSON.stringify(shapeOf(Math.floor(random() * bindingCount * 2), `${9e15 + n}`).message)}\n`)).join('');
}
