// The deployment whose data the fixtures hold: its config, its counterparts and its clock.
import assert from 'node:assert/strict';
import { startDiscord } from '../channels/discord.mjs';
import { QUICK } from '../channels/start.mjs';
import { startTelegram } from '../channels/telegram.mjs';
import { startRedis } from '../stores/support.mjs';
import { redisOffBy, tidyAfter, variablesOffBy } from '../support/clock.mjs';
import { Engine, familyOf } from '../support/engine.mjs';
import { modelsAt, startProvider } from '../support/provider.mjs';

/** The engines and Redis are told that it is one of these, so nothing in a fixture ever expires. */
export const RECORDED_AT = '2027-01-01T10:00:00Z';
export const OPENED_AT = '2027-01-01T10:20:00Z';

/** Telegram's users. Ann and Bob are paired, and Cy has asked. */
export const [ANN, BOB, CY] = ['7770001', '7770002', '7770003'];
export const STORE_AGENTS = ['in-sqlite', 'in-files', 'in-redis'];
export const TOKENS_PER_ANSWER = 35;

// The stored data names these ports. They are free, since each test file has a network of its own.
const [REDIS_PORT, DISCORD_PORT] = [6379, 6380];

const job = (name, schedule = '0 0 1 6 *') => (
  { name, schedule, timezone: 'UTC', prompt: `job ${name}`, deliver: { channel: 'telegram', to: '-100' } });

function configOf({ provider, telegram, discord, redis }, isCluster) {
  const tools = { allow: ['memory_search', 'memory_get', 'memory_store'] };
  const cron = [job('good'), job('failing'), job('unfinished'), job('due-meanwhile', '10 10 * * *')];
  return {
    ...(isCluster && { cluster: { redis: redis.url } }),
    gateway: { limits: { ...QUICK, provider_backoff_ms: 1, worker_backoff_ms: 1, drain_timeout_ms: 2000 } },
    models: modelsAt(provider.url),
    session: { dmScope: 'per-channel-peer' },
    channels: { telegram: { ...telegram.config, dmPolicy: 'pairing', allowFrom: undefined }, discord: discord.config },
    memory: { shared_namespace: 'team', permissions: { main: 'read_write' } },
    agents: {
      defaults: { model: 'oa/one' },
      entries: {
        main: { tools, default: true, cron },
        capped: { tools, budget: { daily_tokens: 3 * TOKENS_PER_ANSWER } },
        'in-sqlite': { tools, session_store: 'sqlite' },
        'in-files': { tools, session_store: 'file' },
        'in-redis': { tools, session_store: redis.url },
      },
    },
  };
}

/** What the user last wrote. */
export const askedIn = ({ messages }) => messages.findLast(({ role }) => role === 'user').text;

/** The model obeys "note TEXT", "share TEXT" and "find WORD", and echoes the rest. One job takes a note first. */
export function answer(request) {
  const asked = askedIn(request);
  const [, verb, text] = asked.match(/^(\S*) ?(.*)/);
  const call = asked === 'job unfinished' ? ['memory_store', { text: 'tea for the job' }] : {
    note: ['memory_store', { text }],
    share: ['memory_store', { text, namespace: 'team' }],
    find: ['memory_search', { query: text, maxResults: 20 }],
  }[verb];
  if (call && request.last.role === 'user') return { calls: [{ name: call[0], arguments: call[1] }] };
  return verb === 'find' ? request.last.text : `re: ${asked}`;
}

/** Starts the counterparts. newEngine(isCluster, node) gives an engine that has yet to start. */
export async function startDeployment(t, time) {
  const seconds = Math.round((Date.parse(time) - Date.now()) / 1000);
  // Hooks run in the order in which they were added, and the engines must stop before Redis does.
  const endings = [];
  t.after(() => Promise.all(endings.map((end) => end())));
  const counterparts = {
    redis: await startRedis(t, ['--rdbcompression', 'no'], { port: REDIS_PORT, wrap: redisOffBy(seconds) }),
    provider: await startProvider(t, answer),
    telegram: await startTelegram(t),
    discord: await startDiscord(t, { port: DISCORD_PORT, limits: false }),
  };
  t.after(() => tidyAfter(counterparts.redis.pid));
  t.after(() => assert.deepEqual(counterparts.provider.rejected, []));
  const newEngine = (isCluster, node) => new Engine({ after: (end) => endings.push(end) }, {
    config: configOf(counterparts, isCluster), env: variablesOffBy(seconds), args: node ? ['--node', node] : [],
  });
  return { ...counterparts, newEngine, clockOffsetMs: seconds * 1000 };
}

/** Sends SIGKILL to all of an engine's processes. It is quicker than Engine.crash(), and a migration is short. */
export async function kill(engine) {
  for (const pid of familyOf(engine.process.pid)) {
    try {
      process.kill(pid, 'SIGKILL');
    } catch (error) {
      assert.equal(error.code, 'ESRCH');
    }
  }
  await engine.exited;
  tidyAfter(engine.process.pid);
}

/** A turn of the token's holder. */
export const chat = (engine, token, agent, text, user = 'owner') => (
  engine.chat(text, { agent, user, headers: { authorization: `Bearer ${token}` } }));

/** The notes in the reply to "find WORD". */
export const notesIn = (reply) => JSON.parse(reply).results.sort((a, b) => a.text.localeCompare(b.text));

/** What the operator's commands list. */
export async function listings(engine) {
  const [{ agents, pins = [] }, ...lists] = await Promise.all([engine.command('status'),
    ...['pairing', 'cron', 'inbox', 'outbox'].map((what) => engine.command(what, 'list'))]);
  return Object.assign({
    tokens: Object.fromEntries(agents.map(({ agent, tokensToday }) => [agent, tokensToday])),
    pins: Object.fromEntries(pins.map(({ agent, node }) => [agent, node])),
  }, ...lists);
}

/** Each agent's conversations, as "ROLE: TEXT" by their keys. */
export async function histories(engine) {
  const historyOf = async (agent) => {
    const { status, stdout, stderr } = await engine.run(['sessions', 'export', agent, 'gateway.bin']);
    assert.equal(status, 0, stderr);
    const found = {};
    let messages;
    for (const { session, role, text = '' } of stdout.split('\n').filter(Boolean).map((line) => JSON.parse(line))) {
      if (session) messages = found[session] = [];
      else messages.push(`${role}: ${text}`);
    }
    return [agent, found];
  };
  return Object.fromEntries(await Promise.all(['main', 'capped', ...STORE_AGENTS].map(historyOf)));
}
