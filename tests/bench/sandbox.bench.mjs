// What a sandboxed command costs beside a bare bwrap, and whether a long one delays anybody else.
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import { sessionOf, startAgents } from '../sandbox/support.mjs';
import { median, printTable } from './measure.mjs';

const RUNS = 200;

/** The median time of each piece of work. They take turns, so that all meet the same load and caches. */
async function mediansMs(works, runs = RUNS) {
  const times = works.map(() => []);
  for (let n = 0; n < runs; n++) {
    for (const [index, work] of works.entries()) {
      const start = performance.now();
      await work(n);
      times[index].push(performance.now() - start);
    }
  }
  return times.map(median);
}

/** Runs commands in one waiting shell, since Node takes milliseconds to start a process. */
function startShell(t) {
  const shell = spawn('sh', { stdio: ['pipe', 'pipe', 'inherit'] });
  t.after(() => shell.stdin.end());
  return (command) => {
    shell.stdin.write(`${command} && echo\n`);
    return once(shell.stdout, 'data');
  };
}

/** The mounts of the default sandbox, and its shell, and nothing else of it. */
function bareBwrap(workspace) {
  const pattern = '/usr /etc/{alternatives,ld.so.cache,ssl/certs,java*}';
  const system = execFileSync('bash', ['-c', `ls -d ${pattern} 2>/dev/null; true`]);
  const links = ['/bin', '/sbin', '/lib', '/lib64'].filter((name) => fs.existsSync(name));
  return ['bwrap', '--unshare-all', '--unshare-user', '--proc', '/proc', '--dev', '/dev', '--tmpfs', '/dev/shm',
    '--tmpfs', '/tmp',
    ...links.flatMap((name) => ['--symlink', fs.realpathSync(name), name]),
    ...`${system}`.trim().split('\n').flatMap((name) => ['--ro-bind', name, name]),
    '--bind', workspace, '/workspace', '--remount-ro', '/', '--remount-ro', '/dev', 'bash', '--norc', '-c', 'true'];
}

const idleTurn = (owner, name) => (n) => owner('a', `${name}.${n}`).call('process', { action: 'list' });
const execTurn = (owner) => (n) => owner('a', `exec.${n}`).exec('true');

export default async function run(t) {
  const { engine, owner } = await startAgents(t, { a: {} });
  await owner().exec('true');
  const shell = startShell(t);
  const bwrap = bareBwrap(engine.path('workspaces/a')).join(' ');
  const [idle, exec, echo, bare] = await mediansMs(
    [idleTurn(owner, 'idle'), execTurn(owner), () => shell(':'), () => shell(bwrap)]);
  printTable('A sandboxed `true`: a turn that runs it, less one whose tool does nothing',
    [{ 'bare bwrap ms': bare - echo, 'exec ms': exec - idle, ratio: (exec - idle) / (bare - echo) }]);

  const turnMs = async (name) => (await mediansMs([idleTurn(owner, name)]))[0];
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
    const [without, withExec] = await mediansMs([idleTurn(crowd.owner, 'idle'), execTurn(crowd.owner)], 20);
    rows.push({ 'workspaces hidden inside its own': nested, 'exec ms': withExec - without });
  }
  printTable('A sandbox that must hide things', rows);
}
