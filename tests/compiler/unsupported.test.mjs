// A setting that the engine lacks gets one warning, and what it restricts is withheld.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { nest } from '../config/retired-samples.mjs';
import { findings, manifest } from './helpers.mjs';

const lacking = (flat, ...flags) => findings(nest(flat), ...flags)
  .filter((found) => found.startsWith('warning unsupported ')).map((found) => found.split(' ')[2]);
const tools = (flat) => manifest(nest(flat)).agents.main.tools;

/** Each is a place, a value that the engine lacks, and one that asks for what it does anyway. */
for (const [place, lacked, harmless] of [
  ['agents.defaults.compaction.notifyUser', true, false],
  ['agents.entries.a.fastModeDefault', true, false],
  ['agents.entries.a.subagents.requireAgentId', true, false],
  ['memory.search.extraPaths', ['/notes'], []],
  ['gateway.http.endpoints.chatCompletions.enabled', false, true],
  ['channels.telegram.accounts.a.webhookPort', 8787, undefined],
  ['channels.telegram.historyLimit', 20, 0],
  ['channels.slack.mode', 'relay', 'socket'],
  ['channels.discord.guilds.1.channels.2.skills', [], undefined],
]) {
  test(`${place} gets one warning`, () => {
    assert.deepEqual(lacking({ [place]: lacked }), [place]);
    assert.deepEqual(lacking({ [place]: harmless }), []);
    assert.deepEqual(lacking({ [place]: lacked }, '--target', 'openclaw'), []);
  });
}

test("a channel's proxy is supported", () => {
  assert.deepEqual(lacking({ 'channels.telegram.proxy': 'http://proxy.example' }), []);
});

for (const place of [
  'tools.message.crossContext.allowWithinProvider',
  'channels.telegram.actions.sendMessage',
  'channels.discord.accounts.a.actions.messages',
]) {
  test(`${place} cannot be enforced, so the message tool is withheld`, () => {
    assert.deepEqual([false, true].map((value) => tools({ [place]: value }).includes('message')), [false, true]);
    assert.deepEqual(lacking({ [place]: false }), [place]);
  });
}

for (const [flat, left] of [
  [{ 'plugins.enabled': false }, []],
  [{ 'plugins.deny': ['browser'] }, ['memory_get']],
  [{ 'plugins.entries.memory-core.enabled': false }, ['browser']],
  [{ 'plugins.allow': ['telegram'] }, ['memory_get']],
  [{ 'plugins.allow': ['telegram'], 'browser.enabled': true }, ['browser', 'memory_get']],
]) {
  test(`of the plugins' tools, ${JSON.stringify(flat)} leaves [${left}]`, () => {
    assert.deepEqual(tools(flat).filter((tool) => ['browser', 'memory_get'].includes(tool)), left);
  });
}

test('a channel whose plugin is switched off runs no bot', () => {
  const config = { channels: { telegram: {}, discord: {} }, plugins: { entries: { telegram: { enabled: false } } } };
  assert.deepEqual(manifest(config).gateway.accounts.map(({ channel }) => channel), ['discord']);
});
