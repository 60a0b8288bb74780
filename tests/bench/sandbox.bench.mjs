// What a sandboxed command costs beside a bare bwrap, and whether a long one delays anybody else.
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import { sessionOf, startAgents } from '../sandbox/support.mjs';
import { median, printTable, timeCommand } from './measure.mjs';

const ROUNDS = 10;
const RUNS = 20;

async function medianMs(work, runs = RUNS) {
  const times = [];
  for (let n = 0; n < runs; n++) {
    const start = performance.now();
    await work(n);
    times.push(performance.now() - start);
  }
  return median(times);
}

/** The mounts of the default sandbox, and its shell, and nothing else of it. */
function bareBwrap(workspace) {
  const system = execFileSync('bash', ['-c', 'ls -d /usr /etc/{alternatives,ld.so.cache,ssl/certs,java*} 2>/dev/null; true']);
  const links = ['/bin', '/sbin', '/lib', '/lib64'].filter((name) => fs.existsSync(name));
  return ['bwrap', '--unshare-all', '--unshare-user', '--proc', '/proc', '--dev', '/dev', '--tmpfs', '/dev/shm', '--tmpfs', '/tmp',
    ...links.flatMap((name) => ['--symlink', fs.realpathSync(name), name]),
    ...`${system}`.trim().split('\n').flatMap((name) => ['--ro-bind', name, name]),
    '--bind', workspace, '/workspace', '--remount-ro', '/', '--remount-ro', '/dev', 'bash', '--norc', '-c', 'true'];
}

/** A turn that runs a command, less one whose tool does nothing. */
async function execMs(owner, agent, round, runs) {
  const idle = await medianMs((n) => owner(agent, `idle.${round}.${n}`).call('process', { action: 'list' }), runs);
  return await medianMs((n) => owner(agent, `exec.${round}.${n}`).exec('true'), runs) - idle;
}

export default async function run(t) {
  const { engine, owner } = await startAgents(t, { a: {} });
  await owner().exec('true');
  const rounds = [];
  for (let round = 0; round < ROUNDS; round++) {
    const { ms: bare } = timeCommand(bareBwrap(engine.path('workspaces/a')), engine.dir, { runs: RUNS });
    rounds.push({ bare, exec: await execMs(owner, 'a', round) });
  }
  const [bare, exec] = ['bare', 'exec'].map((key) => median(rounds.map((round) => round[key])));
  printTable('A sandboxed `true`', [{ 'bare bwrap ms': bare, 'exec ms': exec, ratio: exec / bare }]);

  const turnMs = (name) => medianMs((n) => owner('a', `${name}.${n}`).call('process', { action: 'list' }), 200);
  const alone = await turnMs('alone');
  const slow = owner('a', 'slow').exec('until [ -e done ]; do sleep 1; done', { yieldMs: 120_000 });
  sessionOf(await owner().exec('sleep 60', { background: true }));
  printTable('A turn beside long commands', [{ 'alone ms': alone, 'beside them ms': await turnMs('beside') }]);
  await owner().exec('touch done');
  await slow;

  const rows = [];
  for (const nested of [10, 100]) {
    const others = Array.from({ length: nested }, (_, n) => [`n${n}`, {}]);
    const crowd = await startAgents(t, { a: { workspace: './workspaces' }, ...Object.fromEntries(others) });
    rows.push({ 'workspaces hidden inside its own': nested, 'exec ms': await execMs(crowd.owner, 'a', 0, 5) });
  }
  printTable('A sandbox that must hide things', rows);
}
