// Asking occ for its findings, and trying their examples.
import assert from 'node:assert/strict';
import { CONFIG, occOn } from '../compiler/helpers.mjs';

export function diagnose(config, flags = [], options = {}) {
  return JSON.parse(occOn(config, ['check', '--format', 'json', ...flags, CONFIG], options).stdout).diagnostics;
}

/** The findings of one rule, each with its path joined by dots as `at`. */
export function findingsOf(rule, config, target = 'engine') {
  return diagnose(config, ['--target', target])
    .filter((found) => found.rule === rule)
    .map((found) => ({ ...found, at: found.path.join('.') }));
}

export const placesOf = (...args) => findingsOf(...args).map((found) => found.at);

/** So many accounts, each with so many rooms that withhold the shell. */
export function crowded(count) {
  const many = (entry) => Object.fromEntries(Array.from({ length: count }, (_, n) => entry(n + 1)));
  const groups = many((n) => [`-${n}`, { tools: { deny: ['exec'] } }]);
  return { channels: { telegram: { dmPolicy: 'disabled', groups, accounts: many((n) => [`bot${n}`, {}]) } } };
}

/** The options of the `occ route` command in a finding's hint. */
export function exampleOptions(finding) {
  const [, options] = finding.hint.match(/^try it: occ route FILE (.*)$/);
  return options.split(' ');
}

/** What `occ route` says of a finding's example. */
export function tryExample(config, finding) {
  const { stdout, stderr } = occOn(config, ['route', CONFIG, ...exampleOptions(finding)]);
  assert.notEqual(stdout, '', stderr);
  return stdout;
}
