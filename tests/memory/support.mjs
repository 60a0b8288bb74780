// Agents that obey, an embeddings endpoint, and shorthand for the memory tools.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { merge, startEngine } from '../support/engine.mjs';
import { sendJson, serve } from '../support/servers.mjs';
import { obey } from '../tools/support.mjs';

export const EMBEDDING_KEY = 'sk-embed-5d1f8c3a7e92b046';
export const GRANTS = { shared_namespace: 'team', permissions: { main: 'read_write', reader: 'read' } };

const TOPICS = [/cat|kitten/i, /tea|sencha/i, /rain|storm/i, /car|lorry/i];

/** A model that knows four topics. Each model name has them in other dimensions. */
export function byTopic(text, model) {
  const vector = [...TOPICS.map((topic) => Number(topic.test(text))), 0.1];
  return model === 'second' ? vector.reverse() : vector;
}

/** Serves embed(text, model). Set its refuse(texts) to give, or promise, a status to fail with. */
export async function startEmbeddings(t, embed = byTopic) {
  const endpoint = {
    embed, requests: [], refuse: () => 0, texts: () => endpoint.requests.flatMap(({ input }) => input),
  };
  const { url } = await serve(t, async (request, response, bytes) => {
    const { model, input } = JSON.parse(bytes);
    if (request.url !== '/v1/embeddings' || request.headers.authorization !== `Bearer ${EMBEDDING_KEY}`) {
      return sendJson(response, 401, { error: { message: 'wrong path or key' } });
    }
    const status = await endpoint.refuse(input);
    if (status) return sendJson(response, status, { error: { message: `no, ${EMBEDDING_KEY}` } });
    endpoint.requests.push({ model, input });
    const vectors = await Promise.all(input.map((text) => endpoint.embed(text, model)));
    return sendJson(response, 200, { data: vectors.map((embedding, index) => ({ index, embedding })).reverse() });
  });
  const search = { provider: 'openai', model: 'first', remote: { baseUrl: `${url}/v1`, apiKey: EMBEDDING_KEY } };
  return Object.assign(endpoint, { search });
}

/** send(text) runs a turn. The result makes tool calls through it. */
export function speaker(send) {
  const round = async (calls) => {
    const answer = await send(JSON.stringify(calls.map(([name, given]) => ({ name, arguments: given }))));
    assert.equal(answer.status, 200, answer.text);
    return JSON.parse(answer.reply);
  };
  const call = async (name, given) => (await round([[name, given]]))[0];
  const search = async (query, more) => JSON.parse(await call('memory_search', { query, ...more }));
  const write = (given) => call('memory_store', given);
  return {
    round,
    search,
    write,
    get: (where, more) => call('memory_get', { path: where, ...more }),
    find: async (query) => (await search(query)).results.map(({ text }) => text),
    /** Resolves to the note's path. */
    async store(text, namespace) {
      const result = await write({ text, namespace });
      assert.match(result, /^Stored as /);
      return result.slice('Stored as '.length);
    },
  };
}

/** In a room, the speaker's name comes before the calls. */
export const obeyInRooms = (request) => obey({ ...request, last: { text: request.last.text.replace(/^.*?(?=\[\{)/s, '') } });

/** The agents main, reader and other, each with a workspace and a bridged channel of its name. */
export async function startMemory(t, { memory = {}, config = {}, limits, ...rest } = {}) {
  const agents = Object.fromEntries(['main', 'reader', 'other'].map((id) => [id,
    { workspace: `./${id}`, bindings: [{ channel: id }, { channel: `${id}-staff`, trusted: true }] }]));
  const { engine, provider } = await startEngine(t, {
    script: obeyInRooms,
    config: merge({ gateway: { default_agent: 'main' }, agents, memory }, config),
    limits: { guest_turns_per_minute: 100_000, ...limits },
    ...rest,
  });
  let conversations = 0;
  const owner = (agent = 'main') => speaker((text) => engine.chat(text, { agent, user: `owner${++conversations}` }));
  return {
    engine,
    provider,
    owner,
    me: owner(),
    guest: (senderId, channel = 'main') => speaker((text) => engine.inbound(text, { channel, senderId })),
    staffRoom: speaker((text) => engine.inbound(text, { channel: 'main-staff', peer: { kind: 'group', id: 'g1' } })),
    status: async (agent = 'main', which = 'own') => (
      (await engine.command('status')).memory.find((row) => row.agent === agent && row.memory === which)),
  };
}

/** The names of the files in a folder that hold this text. */
export const filesWith = (folder, text) => (
  fs.readdirSync(folder).filter((name) => fs.readFileSync(path.join(folder, name)).includes(text)));
