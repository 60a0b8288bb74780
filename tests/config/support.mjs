// Short ways to run occ on a config that a test has just made up.
import fs from 'node:fs';
import path from 'node:path';
import { occ, scratch } from '../support/programs.mjs';

export const NAME = 'openclaw.json';

/** A folder with this config, as text or as a value, and any other files. */
export const folderWith = (config, files = {}) => scratch({ [NAME]: config, ...files });

export const readIn = (dir, name = NAME) => fs.readFileSync(path.join(dir, name), 'utf8');

export function diagnosticsIn(cwd, { target, env } = {}) {
  const flags = target ? ['--target', target] : [];
  return JSON.parse(occ(['check', '--format', 'json', ...flags, NAME], { cwd, env }).stdout).diagnostics;
}

export const diagnostics = (config, options = {}) => diagnosticsIn(folderWith(config, options.files), options);

export const errors = (config, options) => diagnostics(config, options).filter((d) => d.severity === 'error');

/** Each as "rule at.its.path". */
export const placed = (found) => found.map((d) => `${d.rule} ${d.path.join('.')}`.trim());

/** All that a check prints for people. */
export function reportOn(config, { files, env, flags = [] } = {}) {
  const { stdout, stderr } = occ(['check', ...flags, NAME], { cwd: folderWith(config, files), env });
  return stdout + stderr;
}

export function manifests(config, { files, env } = {}) {
  const { stdout, stderr } = occ(['manifest', NAME], { cwd: folderWith(config, files), env });
  if (!stdout) throw new Error(stderr);
  return JSON.parse(stdout).agents;
}
