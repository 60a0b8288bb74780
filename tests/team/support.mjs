// Agents that make the calls that a message asks for, and so can be told to ask each other.
import assert from 'node:assert/strict';
import { KINDS, startRedis } from '../stores/support.mjs';
import { merge, startEngine } from '../support/engine.mjs';
import { obey } from '../tools/support.mjs';

export const SESSION_TOOLS = ['sessions_list', 'sessions_history', 'sessions_send', 'sessions_spawn'];

/** A message that makes an agent call a tool. */
export const order = (name, given = {}) => JSON.stringify([{ name, arguments: given }]);
export const send = (agentId, message, more) => order('sessions_send', { agentId, message, ...more });
export const spawn = (agentId, task) => order('sessions_spawn', { agentId, task });
export const history = (sessionKey) => order('sessions_history', { sessionKey });

// In a room, a message starts with its sender's name.
const obeyAnywhere = ({ messages, last }) => obey({ messages, last: { text: last.text.replace(/^guest: /, '') } });

/** The result of the one call behind a reply: an object, or the text of a refusal. */
export function resultOf(reply) {
  const [text] = JSON.parse(reply);
  return text.startsWith('{') ? JSON.parse(text) : text;
}

/**
 * desk takes every message, and is paired with lab; vault is paired with nobody. Turns on the channel
 * "office" are trusted. The options are startEngine's.
 */
export async function startTeam(t, { config = {}, ...rest } = {}) {
  const agent = (id) => ({ system_prompt: `You are ${id}.`, workspace: `./${id}`, tools: [...SESSION_TOOLS, 'read'] });
  const desk = { ...agent('desk'), default: true, bindings: [{ channel: 'office', trusted: true }] };
  const base = {
    agents: { desk, lab: agent('lab'), vault: agent('vault') },
    tools: { agentToAgent: { allow: ['desk', 'lab'] }, deny: ['group:memory'] },
  };
  const { engine, provider } = await startEngine(t, { script: obeyAnywhere, config: merge(base, config), ...rest });
  const read = async (pending) => {
    const answer = await pending;
    assert.equal(answer.status, 200, answer.text);
    return resultOf(answer.reply);
  };
  return {
    engine,
    provider,
    owner: (text, options) => read(engine.chat(text, options)),
    guest: (text, senderId = 'ann') => read(engine.inbound(text, { senderId })),
    room: (text) => read(engine.inbound(text, { channel: 'office', peer: { kind: 'group', id: 'hall' } })),
    /** The requests that an agent's model has had. */
    asked: (id) => provider.requests.filter(({ system }) => system.startsWith(`You are ${id}.`)),
  };
}

/** Declares a test for each kind of store. body gets the test and a value for session_store. */
export function onEveryStore(test, name, body) {
  for (const kind of KINDS) {
    test(`${name} (${kind})`, async (t) => body(t, kind === 'redis' ? (await startRedis(t)).url : kind));
  }
}
