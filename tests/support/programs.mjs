// Where the built programs are, scratch folders, and running occ.
import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { fileURLToPath } from 'node:url';

export const sourceDir = fileURLToPath(new URL('../..', import.meta.url));
export const buildDir = path.resolve(process.env.OCL_BUILD ?? path.join(sourceDir, 'build'));
export const occPath = path.join(buildDir, 'occ');
export const enginePath = path.join(buildDir, 'ocl-engine');

export const readSource = (name) => fs.readFileSync(path.join(sourceDir, name), 'utf8');

// A sanitizer's finding must not pass for an expected exit status.
const sanitizerOptions = { ASAN_OPTIONS: 'exitcode=99', UBSAN_OPTIONS: 'exitcode=99' };

/** An environment with nothing of the developer's in it. */
export function cleanEnv(home, extra = {}) {
  return { PATH: process.env.PATH, HOME: home, ...sanitizerOptions, ...extra };
}

const scratchRoot = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), 'ocl-test-')));
process.on('exit', () => fs.rmSync(scratchRoot, { recursive: true, force: true }));

/** Writes files, given as { relativePath: text, bytes or a value to save as JSON }. */
export function writeFiles(dir, files) {
  for (const [name, content] of Object.entries(files)) {
    const file = path.join(dir, name);
    const isRaw = typeof content === 'string' || Buffer.isBuffer(content);
    fs.mkdirSync(path.dirname(file), { recursive: true });
    fs.writeFileSync(file, isRaw ? content : JSON.stringify(content, null, 2));
  }
}

/** A new folder with these files in it, removed when the test file ends. */
export function scratch(files = {}) {
  const dir = fs.mkdtempSync(path.join(scratchRoot, 'case-'));
  writeFiles(dir, files);
  return dir;
}

/** Runs occ to its end. Throws if it crashed. */
export function occ(args, { cwd = scratchRoot, env, input } = {}) {
  const { status, signal, stdout, stderr, error } = spawnSync(occPath, args, {
    cwd, input, env: cleanEnv(cwd, env), encoding: 'utf8', maxBuffer: 1 << 30, timeout: 120_000,
  });
  if (status === null || status > 2) {
    throw new Error(`occ ${args.join(' ')} ended with ${status ?? signal ?? error}\n${stderr}`);
  }
  return { status, stdout, stderr };
}

/** A seeded generator of numbers in [0, 1), for property tests. */
export function seededRandom(seed) {
  let state = BigInt(seed);
  return () => {
    state = BigInt.asUintN(64, state * 6364136223846793005n + 1442695040888963407n);
    return Number(state >> 32n) / 2 ** 32;
  };
}
