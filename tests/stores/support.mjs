// A Redis of the test's own, and engines on each kind of store.
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import net from 'node:net';
import path from 'node:path';
import { merge, startEngine } from '../support/engine.mjs';
import { scratch } from '../support/programs.mjs';
import { until } from '../support/servers.mjs';

export const KINDS = ['sqlite', 'file', 'redis'];
export const OWNER = 'agent:main:openai-user:owner';

export async function freePort() {
  const server = net.createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address();
  await once(server.close(), 'close');
  return port;
}

/** wrap is a command to run the server under. */
export async function startRedis(t, settings = [], { port, wrap = [] } = {}) {
  port ??= await freePort();
  const dir = scratch();
  let server;
  let exited;
  const redis = {
    port,
    dir,
    get pid() { return server.pid; },
    url: `redis://127.0.0.1:${port}`,
    cli: (...words) => execFileSync('redis-cli', ['-p', port, ...words],
      { encoding: 'utf8', maxBuffer: 1 << 30 }).trim(),
    push: (key, input) => execFileSync('redis-cli', ['-p', port, '-x', 'RPUSH', key], { input }),
    async start() {
      const [program, ...args] = [...wrap, 'redis-server', '--port', port, '--bind', '127.0.0.1', '--dir', dir,
        '--save', '', '--appendonly', 'yes', '--appendfsync', 'always', ...settings];
      server = spawn(program, args);
      exited = once(server, 'close');
      let output = '';
      server.stdout.on('data', (data) => { output += data; });
      await until(() => output.includes('Ready to accept'));
      return redis;
    },
    crash() {
      server.kill('SIGKILL');
      return exited;
    },
  };
  t.after(redis.crash);
  return redis.start();
}

export const onStore = (store) => ({ agents: { defaults: { session_store: store } } });

export async function startOn(t, kind, { config = {}, ...rest } = {}) {
  const redis = kind === 'redis' ? await startRedis(t) : undefined;
  return { redis, ...await startEngine(t, { config: merge(onStore(redis?.url ?? kind), config), ...rest }) };
}

export const lastTexts = (provider) => provider.requests.at(-1).messages.map(({ text }) => text);
export const sessions = (engine, verb, ...operands) => engine.command('sessions', verb, ...operands, 'gateway.bin');
export const keysOf = async (engine, agent = 'main') => (
  (await sessions(engine, 'list', agent)).sessions.map(({ session }) => session));

export const exportOf = async (engine) => (await engine.run(['sessions', 'export', 'main', 'gateway.bin'])).stdout;

/** Loses all that is stored, and starts again from the backup in that folder. */
export async function restore(engine, redis, backup) {
  await engine.stop();
  redis?.cli('FLUSHALL');
  fs.rmSync(engine.stateDir, { recursive: true });
  fs.renameSync(engine.path(backup), engine.stateDir);
  if (redis) await sessions(engine, 'move', 'main');
  await engine.start();
}

export const filesIn = (dir) => fs.readdirSync(dir, { withFileTypes: true }).flatMap((entry) => {
  const file = path.join(dir, entry.name);
  if (entry.isDirectory()) return filesIn(file);
  return entry.isFile() ? [file] : [];
});
export const sessionFile = (engine) => filesIn(engine.path('state/agents/main/sessions'))[0];

/** The content of a user's message. */
export const withPictures = (text, ...pictures) => [{ type: 'text', text }, ...pictures.map((bytes) => (
  { type: 'image_url', image_url: { url: `data:image/png;base64,${bytes.toString('base64')}` } }))];

/** What `sessions export` would write for a conversation of so many turns. */
export function exported(session, { turns = 1, createdMs = Date.now(), text = 'old', oneOff } = {}) {
  const lines = Array.from({ length: turns }, (_, turn) => ['user', 'assistant'].map((role) => (
    { turn: `t${turn}`, createdMs, role, text: `${text} ${turn}` })));
  return [{ version: 2, session, oneOff }, ...lines.flat()].map((line) => `${JSON.stringify(line)}\n`).join('');
}

export function importText(engine, text, agent = 'main') {
  fs.writeFileSync(engine.path('import.jsonl'), text);
  return sessions(engine, 'import', agent, 'import.jsonl');
}
