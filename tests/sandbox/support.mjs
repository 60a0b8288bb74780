// An engine whose model makes whatever tool call its message spells out.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { isRunning, startEngine } from '../support/engine.mjs';
import { enginePath, scratch } from '../support/programs.mjs';

const NOBODY = 65534;
const PATIENCE_MS = 120_000; // so that a busy host sends no command to the background

/** A message is one call or a list of them, and the reply is the list of their results. */
export function script({ messages, last }) {
  if (last.role !== 'tool') return { calls: [JSON.parse(last.text.split('\n').at(-1))].flat() };
  const results = messages.slice(messages.findLastIndex(({ role }) => role !== 'tool') + 1);
  return `=${JSON.stringify(results.map(({ text }) => text))}`;
}

function asNobody() {
  const dir = scratch();
  fs.copyFileSync(enginePath, path.join(dir, 'ocl-engine'));
  [dir, path.dirname(dir)].forEach((folder) => fs.chmodSync(folder, 0o755));
  const drop = `setpriv --reuid=${NOBODY} --regid=${NOBODY} --clear-groups`;
  return ['sh', '-c', `chown -R ${NOBODY}:${NOBODY} . && shift && exec ${drop} "$0/ocl-engine" "$@"`, dir];
}

/** Who to run the engine as. Only root can be both. */
export const users = process.getuid() === 0
  ? [{ name: 'root', uid: 0, wrap: [] }, { name: 'an ordinary user', uid: NOBODY, wrap: asNobody() }]
  : [{ name: 'an ordinary user', uid: process.getuid(), wrap: [] }];

/** Runs a program in a user namespace of its own, where no further one may be made. */
export const withoutUserNamespaces = [
  'unshare', '--map-root-user', 'sh', '-c', 'echo 0 > /proc/sys/user/max_user_namespaces && exec "$@"', 'sh'];

/** Each function resolves to results as the model saw them. callAll([[name, args]]) takes one round. */
function toolsOver(send) {
  const callAll = async (calls) => {
    const { reply, text } = await send(JSON.stringify(calls.map(([name, args]) => ({ name, arguments: args }))));
    assert.match(reply ?? text, /^=/);
    return JSON.parse(reply.slice(1)).map((result) => result.trimEnd());
  };
  const call = async (name, args) => (await callAll([[name, args]]))[0];
  return { call, callAll, exec: (command, rest) => call('exec', { command, yieldMs: PATIENCE_MS, ...rest }) };
}

/**
 * Agents get a shell and ./workspaces/ID unless they say otherwise. owner(agent) makes trusted
 * calls, and guest(sender) makes a guest's calls to the first agent.
 */
export async function startAgents(t, agents, { config = {}, limits, env, ...rest } = {}) {
  const ids = Object.keys(agents);
  const defaults = { compaction: { enabled: false }, ...config.agents?.defaults }; // the script cannot summarise
  const entry = (id) => ({ workspace: `./workspaces/${id}`, tools: ['shell'], default: id === ids[0], ...agents[id] });
  const { engine, provider } = await startEngine(t, {
    config: { ...config, agents: { defaults, ...Object.fromEntries(ids.map((id) => [id, entry(id)])) } },
    limits: { guest_turns_per_minute: 10_000, ...limits },
    env: { DOCKER_HOST: `unix://${scratch()}/absent.sock`, ...env },
    script,
    ...rest,
  });
  const owner = (agent = ids[0], user = 'owner') => toolsOver((text) => engine.chat(text, { agent, user }));
  const guest = (senderId) => toolsOver((text) => engine.inbound(text, { senderId }));
  return { engine, provider, owner, guest, ...owner() };
}

export const sessionOf = (result) => /sessionId "(\w+)"/.exec(result)?.[1] ?? assert.fail(result);

let naps = 0;

/** A command that sleeps for long, and the processes on this host that are running it. */
export function nap() {
  const seconds = `${900_000_000 + process.pid * 100 + naps++ % 100}`;
  const runsIt = (pid) => {
    try {
      return fs.readFileSync(`/proc/${pid}/cmdline`, 'utf8') === `sleep\0${seconds}\0` && isRunning(pid);
    } catch {
      return false; // it has just ended, or is not a process
    }
  };
  return { command: `sleep ${seconds}`, pids: () => fs.readdirSync('/proc').filter(runsIt) };
}
