// The two products behind one interface, and the config that both run.
import assert from 'node:assert/strict';
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { Engine, TOKEN } from '../../support/engine.mjs';
import { buildDir, cleanEnv, occ, occPath, scratch } from '../../support/programs.mjs';
import { processTree } from '../measure.mjs';

/** Where OpenClaw looks, in its home folder. */
export const CONFIG_FILE = '.openclaw/openclaw.json';
const PORTS = { ours: 18788, theirs: 18789 };

/** Each binding gives one Telegram user to an agent. Nothing in it calls home. */
export function sharedConfig(providerUrl, agentCount = 3, bindingCount = 3) {
  const ids = Array.from({ length: agentCount }, (_, n) => `agent-${n}`);
  const model = { id: 'one', name: 'One', input: ['text'], contextWindow: 200_000, maxTokens: 4096 };
  const provider = { baseUrl: `${providerUrl}/v1`, apiKey: 'mock-key', api: 'openai-completions', models: [model] };
  return {
    gateway: {
      mode: 'local',
      port: PORTS.theirs,
      auth: { mode: 'token', token: TOKEN },
      http: { endpoints: { chatCompletions: { enabled: true } } },
    },
    update: { checkOnStart: false },
    telemetry: { enabled: false },
    discovery: { mdns: { mode: 'off' } },
    logging: { file: '~/openclaw.log' },
    models: { mode: 'replace', catalogRefresh: { enabled: false }, providers: { mock: provider } },
    agents: {
      ownership: 'explicit',
      defaults: { model: { primary: 'mock/one' }, systemAgent: { agentId: ids[0] } },
      entries: Object.fromEntries(ids.map((id) => [id, { workspace: `~/${id}` }])),
    },
    bindings: Array.from({ length: bindingCount }, (_, n) => ({
      agentId: ids[n % agentCount],
      match: { channel: 'telegram', peer: { kind: 'direct', id: `${1_000_000 + n}` } },
    })),
  };
}

class OurGateway extends Engine {
  port = PORTS.ours;
  url = `http://127.0.0.1:${this.port}`;

  /** Its first line says that it listens, and polling would cost as much as the start. */
  async start() {
    this.spawn();
    await once(this.process.stderr, 'data');
  }
}

class TheirGateway {
  port = PORTS.theirs;
  url = `http://127.0.0.1:${this.port}`;

  constructor(t, config, commandIn) {
    this.dir = scratch({ [CONFIG_FILE]: config });
    this.command = commandIn(this.dir);
    t.after(() => this.finish());
  }

  get isRunning() {
    return this.process?.exitCode === null && this.process.signalCode === null;
  }

  async start() {
    const [program, ...args] = [...this.command, 'gateway', 'run'];
    const logFile = path.join(this.dir, 'output');
    const log = fs.openSync(logFile, 'w');
    this.process = spawn(program, args, { cwd: this.dir, env: cleanEnv(this.dir), stdio: ['ignore', log, log] });
    this.exited = once(this.process, 'exit');
    fs.closeSync(log);
    const deadline = Date.now() + 300_000;
    while (!await fetch(`${this.url}/readyz`).then(({ ok }) => ok, () => false)) {
      if (!this.isRunning || Date.now() > deadline) assert.fail(`no start:\n${fs.readFileSync(logFile)}`);
      await sleep(50);
    }
  }

  async stop() {
    this.process.kill();
    await Promise.race([this.exited, sleep(20_000, null, { ref: false })]);
    await this.finish();
  }

  async finish() {
    if (!this.isRunning) return;
    spawn('kill', ['-9', ...processTree(this.process.pid)], { stdio: 'ignore' });
    await this.exited;
  }
}

/**
 * A product has:
 *   checkCommand(cwd)      which checks CONFIG_FILE
 *   route(cwd, count)      the ns of a lookup in the file "messages", and the agents of so many of them
 *   gateway(t, config)     with port, url, dir, process, start(), stop() and finish()
 *   repeats                how often a check or a start is timed
 *   pace                   the share of a timed phase that it needs
 */
export function occProduct() {
  return {
    repeats: 15,
    pace: 1 / 3,
    checkCommand: () => [occPath, 'check', CONFIG_FILE],
    gateway: (t, config) => new OurGateway(t, { config }),
    route(cwd, count) {
      occ([CONFIG_FILE, '-o', 'gateway.bin'], { cwd });
      const input = fs.readFileSync(`${cwd}/messages`, 'utf8').split('\n', count).join('\n');
      const answers = occ(['route', '--batch', 'gateway.bin'], { cwd, input }).stdout.trimEnd().split('\n');
      return {
        ns: parseFloat(execFileSync(`${buildDir}/tests/bench/route_bench`, ['gateway.bin', 'messages'], { cwd })),
        agents: answers.map((line) => JSON.parse(line).agentId),
      };
    },
  };
}

export function openclawProduct() {
  const { OPENCLAW_DIR, OPENCLAW_NODE } = process.env;
  assert.ok(OPENCLAW_DIR && OPENCLAW_NODE, "set OPENCLAW_DIR to OpenClaw's package, and OPENCLAW_NODE to its Node");
  const [folder, node] = [OPENCLAW_DIR, OPENCLAW_NODE].map((name) => path.resolve(name));
  const commandIn = (home) => [
    'env', `PATH=${path.dirname(node)}:${process.env.PATH}`, `TMPDIR=${home}`, 'DO_NOT_TRACK=1', 'OPENCLAW_OFFLINE=1',
    'OPENCLAW_NO_AUTO_UPDATE=1', 'OPENCLAW_DISABLE_BONJOUR=1', node, path.join(folder, 'openclaw.mjs'),
  ];
  return {
    version: JSON.parse(fs.readFileSync(path.join(folder, 'package.json'))).version,
    repeats: 1,
    pace: 1,
    checkCommand: (cwd) => [...commandIn(cwd), 'config', 'validate'],
    gateway: (t, config) => new TheirGateway(t, config, commandIn),
    route(cwd, count) {
      const script = fileURLToPath(new URL('route.mjs', import.meta.url));
      const args = [script, folder, CONFIG_FILE, 'messages', `${count}`];
      return JSON.parse(execFileSync(node, args, { cwd, env: cleanEnv(cwd) }));
    },
  };
}
