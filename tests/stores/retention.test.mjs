// What occ makes of the settings that delete sessions, and what it says of them.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { occ, scratch } from '../support/programs.mjs';

const agents = { a: { default: true }, b: {} };
const run = (config, ...args) => JSON.parse(
  occ([...args, 'openclaw.json'], { cwd: scratch({ 'openclaw.json': { agents, ...config } }) }).stdout);

function retention(config) {
  const { keepSeconds, maxSessions, oneOffSeconds } = run(config, 'manifest').agents.a.sessionStore;
  return [keepSeconds, maxSessions, oneOffSeconds];
}

const warnings = (maintenance) => run({ session: { maintenance } }, 'check', '--format', 'json').diagnostics
  .filter(({ message }) => message.includes('for good')).map(({ severity, path }) => `${severity} ${path.at(-1)}`);

test('mode "warn" deletes nothing but what cron.sessionRetention asks for', () => {
  const limits = { pruneAfter: '1h', maxEntries: 5 };
  const session = { maintenance: { ...limits, mode: 'warn' } };
  assert.deepEqual(retention({ session: { maintenance: limits } }), [3600, 5, 7 * 86_400]);
  assert.deepEqual(retention({ session }), [0, 0, 0]);
  assert.deepEqual(retention({ session, cron: { sessionRetention: '2h' } }), [0, 0, 7200]);
});

test('occ warns once that the limits delete for good', () => {
  assert.deepEqual(warnings({ pruneAfter: '30d', maxEntries: 5 }), ['warning pruneAfter']);
  assert.deepEqual(warnings({ maxEntries: 5, mode: 'enforce' }), ['warning maxEntries']);
  assert.deepEqual(warnings({ pruneAfter: '30d', maxEntries: 5, mode: 'warn' }), []);
  assert.deepEqual(warnings({}), []);
});
