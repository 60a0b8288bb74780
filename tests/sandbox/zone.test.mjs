// What runs in a sandbox keeps the user's time.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import test from 'node:test';
import { sourceDir } from '../support/programs.mjs';
import { needsPodman, startPodman } from './podman.mjs';
import { startAgents } from './support.mjs';

// In January and in July of 2030.
const OFFSETS = 'date -d @1894000000 +%z; date -d @1910000000 +%z';
const [WARSAW, TOKYO] = ['+0100\n+0200', '+0900\n+0900'];

const sources = {
  'the engine\'s TZ': { env: { TZ: ':Europe/Warsaw' } },
  userTimezone: { env: { TZ: 'America/Lima' }, config: { agents: { defaults: { userTimezone: 'Europe/Warsaw' } } } },
};

for (const [source, options] of Object.entries(sources)) {
  test(`${source} reaches commands, skills and MCP servers, unless they have their own`, async (t) => {
    const server = { command: 'node', args: [fs.realpathSync(`${sourceDir}/tests/sandbox/shell-server.mjs`)] };
    const skill = { description: 'Tells the offsets', script: './offsets.sh' };
    const env = { TZ: 'Asia/Tokyo' };
    const { engine, exec, call, guest, owner } = await startAgents(t, {
      a: { tools: ['shell', 's__*'], skills: [{ name: 'plain', ...skill }, { name: 'own', env, ...skill }] },
      b: { sandbox: { runtime: 'bubblewrap', docker: { env } } },
    }, { ...options, config: { ...options.config, mcp: { servers: { s: server } } }, files: { 'offsets.sh': OFFSETS } });
    assert.deepEqual([await exec(OFFSETS), await guest('ann').exec(OFFSETS), await call('plain', {})], Array(3).fill(WARSAW));
    await engine.waitForLog('MCP tools listed');
    assert.equal(await call('s__run', { command: OFFSETS }), WARSAW);
    assert.deepEqual([await call('own', {}), await owner('b').exec(OFFSETS)], [TOKYO, TOKYO]);
  });
}

test('an image without tzdata gets the zone\'s rule', needsPodman, async (t) => {
  const docker = await startPodman(t);
  await t.test('unless the config sets TZ', async (inner) => {
    const { exec, owner } = await startAgents(inner, {
      a: { sandbox: docker.sandbox() },
      b: { sandbox: docker.sandbox({ docker: { env: { TZ: 'JST-9' } } }) },
    }, { env: { ...docker.env, TZ: 'Europe/Warsaw' } });
    assert.deepEqual([await exec(OFFSETS), await owner('b').exec(OFFSETS)], [WARSAW, TOKYO]);
  });
});
