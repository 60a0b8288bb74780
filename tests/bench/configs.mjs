// Seeded configs of any size, in OpenClaw's own spelling, and messages for them.
import { seededRandom } from '../support/programs.mjs';

const place = (n) => ({ channel: ['discord', 'telegram', 'slack'][n % 3], id: `${410000000000 + n * 7919}` });

export function makeConfig(agentCount, bindingCount) {
  const random = seededRandom(bindingCount);
  const shapes = [
    ({ id }) => ({ peer: { kind: 'direct', id } }),
    ({ id }) => ({ peer: { kind: 'channel', id }, accountId: '*' }),
    ({ id }) => ({ guildId: id, roles: [`${id}1`, `${id}2`] }),
    ({ id }) => ({ guildId: id }),
    ({ id }) => ({ teamId: id, accountId: '*' }),
  ];
  return {
    agents: {
      ownership: 'explicit',
      defaults: { model: 'openai/gpt-4o', systemAgent: { agentId: 'agent0' } },
      entries: Object.fromEntries(Array.from({ length: agentCount }, (_, n) => (
        [`agent${n}`, { workspace: `~/workspaces/${n}`, tools: { profile: n % 2 ? 'coding' : 'messaging' } }]))),
    },
    bindings: Array.from({ length: bindingCount }, (_, n) => ({
      agentId: `agent${Math.floor(random() * agentCount)}`,
      match: { channel: place(n).channel, ...shapes[n % shapes.length](place(n)) },
    })),
  };
}

/** JSON Lines of route inputs, no two alike. About half match a binding, spread over the whole table. */
export function makeMessages(bindingCount, count) {
  const random = seededRandom(count);
  return Array.from({ length: count }, (_, n) => {
    const chosen = Math.floor(random() * bindingCount * 2);
    const { channel, id } = place(chosen);
    const room = { kind: 'channel', id: `${9e15 + n}` };
    const facts = [
      { peer: { kind: 'direct', id, name: `${n}` } },
      { peer: room, parentPeer: { kind: 'channel', id } },
      { peer: room, guildId: id, memberRoleIds: ['7', `${id}2`] },
      { peer: room, guildId: id },
      { peer: room, teamId: id },
    ];
    return `${JSON.stringify({ channel, ...facts[chosen % facts.length] })}\n`;
  }).join('');
}
