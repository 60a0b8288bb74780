// Commands to run an engine under, so that its wall clock is wrong, by libfaketime. The steady clock is left alone.
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import { scratch } from './programs.mjs';

const FOR_GOOD = 1e9;

const library = execFileSync('faketime', ['-m', '-f', '+0', 'printenv', 'LD_PRELOAD'], { encoding: 'utf8' }).trim();
const faked = (...settings) => ['env', `LD_PRELOAD=${library}`, 'FAKETIME_DONT_FAKE_MONOTONIC=1', 'NO_FAKE_STAT=1',
  'ASAN_OPTIONS=exitcode=99:verify_asan_link_order=0', ...settings];
const offset = (seconds) => (seconds < 0 ? `${seconds}` : `+${seconds}`);

/** For all processes, from the start. Workers have no variables, so they must not look again. */
export const offBy = (seconds) => faked(`FAKETIME=${offset(seconds)}`, `FAKETIME_CACHE_DURATION=${FOR_GOOD}`);

/** The same as variables, which also reach occ and the engine's subcommands. */
export const variablesOffBy = (seconds) => Object.fromEntries(offBy(seconds).slice(1).map((setting) => (
  setting.match(/(\w+)=(.*)/).slice(1))));

/** The same for Redis. libfaketime cannot start on jemalloc, so the C library's malloc is put before that. */
export const redisOffBy = (seconds) => [...offBy(seconds), `LD_PRELOAD=${library} libc.so.6`];

/** A clock that can be set, in seconds from the true time, while the gateway runs. */
export function settableClock() {
  const file = `${scratch({ offset: '+0' })}/offset`;
  return {
    wrap: faked(`FAKETIME_TIMESTAMP_FILE=${file}`, 'FAKETIME_NO_CACHE=1'),
    set(seconds) {
      fs.writeFileSync(`${file}.new`, offset(seconds));
      fs.renameSync(`${file}.new`, file);
    },
  };
}

/** Removes what libfaketime leaves of a process that was killed. It would stop a later faketime with the same id. */
export function tidyAfter(pid) {
  for (const name of [`faketime_shm_${pid}`, `sem.faketime_sem_${pid}`]) fs.rmSync(`/dev/shm/${name}`, { force: true });
}
