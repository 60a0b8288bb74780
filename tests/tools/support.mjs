// An agent whose model makes the calls that a message asks for, and replies with their results.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import { merge, startEngine } from '../support/engine.mjs';

export const FILE_TOOLS = ['read', 'write', 'edit', 'ls', 'apply_patch'];

export const PICTURE = Buffer.from(
  'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg==', 'base64');

/** A message that is a JSON list of { name, arguments } is answered by those calls. */
export function obey({ messages, last }) {
  const asking = messages.findLastIndex(({ role }) => role === 'assistant');
  const results = messages.slice(asking + 1).filter(({ role }) => role === 'tool');
  if (results.length) return JSON.stringify(results.map(({ text }) => text));
  return last.text.startsWith('[{') ? { calls: JSON.parse(last.text) } : `re: ${last.text}`;
}

/** The agent "main", with the workspace ./work. The other options are startEngine's. */
export async function startAgent(t, { agent = {}, config = {}, ...rest } = {}) {
  const main = { default: true, workspace: './work', tools: FILE_TOOLS, ...agent };
  const { engine, provider } = await startEngine(t,
    { script: obey, config: merge({ agents: { main } }, config), ...rest });
  let conversations = 0;

  /** Makes calls in one round: as the operator in a new conversation, or as the named guest. */
  async function round(calls, { guest, user = `owner${++conversations}` } = {}) {
    const text = JSON.stringify(calls.map(([name, given]) => ({ name, arguments: given })));
    const answer = await (guest ? engine.inbound(text, { senderId: guest }) : engine.chat(text, { user }));
    assert.equal(answer.status, 200, answer.text);
    return JSON.parse(answer.reply);
  }

  return {
    engine,
    provider,
    round,
    call: async (name, given = {}, options = {}) => (await round([[name, given]], options))[0],
    saved: (name, encoding = 'utf8') => fs.readFileSync(engine.path('work', name), encoding),
    /** The request that the model gets for a plain message. */
    async greet() {
      await engine.chat('hello', { user: `owner${++conversations}` });
      return provider.requests.at(-1);
    },
  };
}

/** Asserts that the text reached neither the model, the log nor the store. */
export function assertUnseen({ engine, provider }, secret) {
  const places = { prompts: provider.requests.map(({ raw }) => raw), log: engine.log, store: engine.storedMessages() };
  for (const [place, content] of Object.entries(places)) {
    assert.ok(!JSON.stringify(content).includes(secret), `${secret} is in the ${place}`);
  }
}
