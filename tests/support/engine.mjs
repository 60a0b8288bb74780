// Compiles a config, runs ocl-engine on it and talks to it.
import assert from 'node:assert/strict';
import { execFile, execFileSync, spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import path from 'node:path';
import readline from 'node:readline';
import { cleanEnv, enginePath, occ, scratch, writeFiles } from './programs.mjs';
import { modelsAt, startProvider } from './provider.mjs';
import { until } from './servers.mjs';

export const TOKEN = 'operator-token-7c1e9a4b';

const isObject = (value) => value?.constructor === Object;

/** Objects merge deeply; anything else, undefined included, replaces. */
export function merge(base, changes) {
  const keys = new Set([...Object.keys(base), ...Object.keys(changes)]);
  const pick = (key) => {
    if (isObject(base[key]) && isObject(changes[key])) return merge(base[key], changes[key]);
    return key in changes ? changes[key] : base[key];
  };
  return Object.fromEntries([...keys].map((key) => [key, pick(key)]));
}

export const readProc = (pid, name) => {
  try {
    return fs.readFileSync(`/proc/${pid}/${name}`, 'utf8');
  } catch {
    return ''; // it has just ended
  }
};

export const childrenOf = (pid) => readProc(pid, `task/${pid}/children`).split(' ').filter(Boolean).map(Number);
export const familyOf = (pid) => [pid, ...childrenOf(pid).flatMap(familyOf)];
export const isRunning = (pid) => /^State:\s+[^Z]/m.test(readProc(pid, 'status'));

export class Engine {
  /** The log of every run so far, parsed. */
  log = [];
  nextId = 1;

  /** wrap is a command to run the engine under, such as ['prlimit', '--fsize=1000']. */
  constructor(t, { config, files = {}, env = {}, args = [], wrap = [] }) {
    Object.assign(this, { dir: scratch(files), env, args, wrap });
    this.stateDir = this.path('state');
    this.compile(config);
    t.after(() => this.finish());
  }

  path(...parts) {
    return path.join(this.dir, ...parts);
  }

  compile(config) {
    this.config = config;
    writeFiles(this.dir, { 'openclaw.json': config });
    const { status, stderr } = occ(['openclaw.json', '-o', 'gateway.bin'], { cwd: this.dir, env: this.env });
    assert.equal(status, 0, stderr);
  }

  /** Starts the process, without waiting for it to be ready. */
  spawn() {
    const [program, ...args] = [...this.wrap, enginePath, 'gateway.bin', '--state-dir', this.stateDir,
      '--listen', `127.0.0.1:${this.port ?? 0}`, '--log-format', 'json', ...this.args];
    this.process = spawn(program, args, {
      cwd: this.dir, env: cleanEnv(this.dir, this.env), stdio: ['ignore', 'ignore', 'pipe'],
    });
    readline.createInterface({ input: this.process.stderr }).on('line', (line) => {
      this.log.push(line.startsWith('{') ? JSON.parse(line) : { message: 'stray output', line });
    });
    this.exited = once(this.process, 'close').then(([status, signal]) => {
      if (signal) this.log.push({ message: 'killed', cause: signal });
      return status ?? signal;
    });
  }

  async start() {
    const from = this.log.length;
    this.spawn();
    const outcome = await this.waitForLog(/^(ready|cannot start|killed)$/, from);
    assert.equal(outcome.message, 'ready', outcome.cause);
    this.url = `http://${outcome.address}`;
    this.port = Number(new URL(this.url).port);
    return this;
  }

  /** Resolves to the exit status, or the signal's name. */
  stop(signal = 'SIGTERM') {
    this.process.kill(signal);
    return this.exited;
  }

  /** Kills every process at once, as a crash of the machine would. */
  crash() {
    const helpers = childrenOf(this.process.pid).flatMap((pid) => [...childrenOf(pid), pid]);
    this.process.kill('SIGSTOP');
    spawnSync('kill', ['-9', ...helpers]);
    return this.stop('SIGKILL');
  }

  async restart(how = () => this.stop()) {
    await how();
    return this.start();
  }

  /** Recompiles with these changes, if any, and resolves to the log line of the reload. */
  reload(changes) {
    if (changes) this.compile(merge(this.config, changes));
    const from = this.log.length;
    this.process.kill('SIGHUP');
    return this.waitForLog(/^reload/, from);
  }

  // No test may leave behind a sanitizer's report, or an engine that cannot stop cleanly.
  async finish() {
    const running = this.process && this.process.exitCode === null && this.process.signalCode === null;
    if (running) this.process.kill('SIGINT');
    const status = running ? await this.stop() : 0;
    assert.equal(this.logged('stray output').map(({ line }) => line).join('\n'), '');
    assert.equal(status, 0);
  }

  logged(message, from = 0) {
    return this.log.slice(from).filter((line) => (message.test?.(line.message) ?? line.message === message));
  }

  async waitForLog(message, from = 0) {
    try {
      return await until(() => this.logged(message, from)[0], `the log line ${message}`);
    } catch (error) {
      throw new Error(`${error.message}\n${this.log.map((line) => JSON.stringify(line)).join('\n')}`);
    }
  }

  /** The token that it made, if the config has none. */
  get generatedToken() {
    return fs.readFileSync(this.path('state/token'), 'utf8').trim();
  }

  get spawnerPid() {
    return childrenOf(this.process.pid).find((pid) => readProc(pid, 'comm') === 'ocl-spawner\n');
  }

  workerPid(agent) {
    return childrenOf(this.spawnerPid).find((pid) => readProc(pid, 'comm') === `ocl:${agent}\n` && isRunning(pid));
  }

  /** Resolves to { status, headers, text, json }. A null token sends none. */
  async request(route, { body, token = TOKEN, headers = {}, method } = {}) {
    const response = await fetch(this.url + route, {
      method: method ?? (body === undefined ? 'GET' : 'POST'),
      headers: { ...(token && { authorization: `Bearer ${token}` }), ...headers },
      body: isObject(body) ? JSON.stringify(body) : body,
    });
    const text = await response.text();
    const isJson = text && response.headers.get('content-type') === 'application/json';
    return { status: response.status, headers: response.headers, text, json: isJson ? JSON.parse(text) : undefined };
  }

  /** A trusted turn. The result also has the reply. */
  async chat(content, { agent = 'default', user = 'owner', headers, ...rest } = {}) {
    const body = { model: `openclaw/${agent}`, user, messages: [{ role: 'user', content }], ...rest };
    const result = await this.request('/v1/chat/completions', { body, headers });
    return { ...result, reply: result.json?.choices?.[0].message.content };
  }

  /** A bridged message. The result also has the reply. */
  async inbound(text, { token, ...fields } = {}) {
    const body = { channel: 'sms', id: `m${this.nextId++}`, senderId: 'guest', text, ...fields };
    const result = await this.request('/v1/inbound', { body, token });
    return { ...result, reply: result.json?.reply };
  }

  /** Runs a subcommand, and resolves to { status, stdout, stderr }. */
  run(args, input = '') {
    return new Promise((resolve) => {
      const options = { cwd: this.dir, env: cleanEnv(this.dir, this.env), maxBuffer: 1 << 30 };
      execFile(enginePath, [...args, '--state-dir', this.stateDir], options,
        (error, stdout, stderr) => resolve({ status: error?.code ?? error?.signal ?? 0, stdout, stderr }))
        .stdin.on('error', () => {}).end(input);
    });
  }

  /** The JSON answer of a subcommand that must succeed. */
  async command(...args) {
    const { status, stdout, stderr } = await this.run([...args, '--json']);
    assert.equal(status, 0, stderr);
    return JSON.parse(stdout);
  }

  /** Rows from an SQLite file in the state folder. */
  query(file, sql) {
    const options = { encoding: 'utf8', maxBuffer: 1 << 30 };
    return JSON.parse(execFileSync('sqlite3', ['-json', '-cmd', '.timeout 5000', path.join(this.stateDir, file), sql], options) || '[]');
  }

  storedMessages(agent = 'main') {
    return this.query(`agents/${agent}/sessions.sqlite`,
      "SELECT session, line ->> 'role' AS role, coalesce(line ->> 'text', '') AS text FROM messages ORDER BY id");
  }
}

/**
 * A running engine and its scripted provider. config is merged over one with the providers of
 * modelsAt(), the model oa/one, the token, and short waits; limits go under gateway.limits.
 */
export async function startEngine(t, { config = {}, limits = {}, script, ...rest } = {}) {
  const provider = await startProvider(t, script);
  const base = {
    gateway: { auth: { token: TOKEN }, limits: { provider_backoff_ms: 1, worker_backoff_ms: 1, ...limits } },
    models: modelsAt(provider.url),
    agents: { defaults: { model: 'oa/one' } },
  };
  const engine = new Engine(t, { config: merge(base, config), ...rest });
  t.after(() => assert.deepEqual(provider.rejected, []));
  return { engine: await engine.start(), provider };
}
