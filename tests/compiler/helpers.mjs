// Asking occ about a config that is given as a value or as text.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { occ, scratch } from '../support/programs.mjs';

export const CONFIG = 'openclaw.json';
export const ARTIFACT = 'gateway.bin';

/** Runs a command in a new folder that holds the config. */
export function occOn(config, args, options = {}) {
  const cwd = scratch({ [CONFIG]: config });
  return { cwd, ...occ(args, { cwd, ...options }) };
}

function succeed(result) {
  assert.equal(result.status, 0, result.stderr);
  return result;
}

export function compile(config, options) {
  const result = succeed(occOn(config, [CONFIG, '-o', ARTIFACT], options));
  return { ...result, bytes: fs.readFileSync(path.join(result.cwd, ARTIFACT)) };
}

export function manifest(config, ...flags) {
  return JSON.parse(succeed(occOn(config, ['manifest', ...flags, CONFIG])).stdout);
}

export const jsonLines = (values) => values.map((value) => `${JSON.stringify(value)}\n`).join('');

export function routeAll(config, messages, ...flags) {
  const { stdout } = succeed(occOn(config, ['route', '--batch', ...flags, CONFIG], { input: jsonLines(messages) }));
  return stdout.trimEnd().split('\n').map((line) => JSON.parse(line));
}

export const route = (config, message, ...flags) => routeAll(config, [message], ...flags)[0];

/** Each finding as "severity rule path". */
export function findings(config, ...flags) {
  const { diagnostics } = JSON.parse(occOn(config, ['check', '--format', 'json', ...flags, CONFIG]).stdout);
  return diagnostics.map((found) => `${found.severity} ${found.rule} ${found.path.join('.')}`);
}
