import assert from 'node:assert/strict';
import fs from 'node:fs';
import test from 'node:test';
import { sourceDir } from '../support/programs.mjs';
import { gate } from '../support/servers.mjs';
import { obey, startAgent } from './support.mjs';

const agent = { tools: ['read', 'write', 'exec'] };

test('a write does not overtake the command before it, nor a read the write', async (t) => {
  const { round, saved } = await startAgent(t, { agent, files: { 'work/a': 'old' } });
  const results = await round([
    ['read', { path: 'a' }], ['exec', { command: 'sleep 0.2; cp a backup' }], ['read', { path: 'backup' }],
    ['write', { path: 'a', content: 'new' }], ['nonesuch', {}], ['read', { path: 'a' }],
  ]);
  assert.deepEqual([results[0], results[2], results[5], saved('backup')], ['old', 'old', 'new', 'old']);
});

test('commands run one after another, also after one that fails', async (t) => {
  const { round, saved } = await startAgent(t, { agent });
  await round(['sleep 0.2; echo 1 >>log', 'sleep 0.1; echo 2 >>log; false', 'echo 3 >>log']
    .map((command) => ['exec', { command }]));
  assert.equal(saved('log'), '1\n2\n3\n');
});

test('a call whose turn never came says that it was not run', async (t) => {
  const { engine, round } = await startAgent(t, { agent, limits: { tool_timeout_ms: 300 } });
  const results = await round([['exec', { command: 'sleep 60' }], ['write', { path: 'late', content: '' }]]);
  assert.match(results[0], /ran out of time/);
  assert.match(results[1], /was not run/);
  assert.ok(!fs.existsSync(engine.path('work/late')));
});

test('sub-agents work at once, after the write before them and before the write after them', async (t) => {
  const both = gate();
  const seen = [];
  const { provider, round, saved } = await startAgent(t, { agent: { tools: ['write', 'sessions_spawn'] } });
  provider.script = async (request) => {
    if (!request.last.text.endsWith('a task')) return obey(request);
    if (seen.push(saved('f')) === 2) both.open();
    await both;
    return saved('f');
  };
  const spawn = ['sessions_spawn', { task: 'a task' }];
  const write = (content) => ['write', { path: 'f', content }];
  const results = await round([write('before'), spawn, spawn, write('after')]);
  assert.deepEqual(seen, ['before', 'before']);
  results.slice(1, 3).forEach((result) => assert.match(result, /before/));
});

test('MCP tools overlap only if all of them say that they read', async (t) => {
  const config = { mcp: { servers: { s: { command: 'node', args: [`${sourceDir}/tests/tools/odd-server.mjs`] } } } };
  const { engine, greet, round } = await startAgent(t,
    { agent: { tools: ['s__*'] }, config, limits: { tool_timeout_ms: 1000 } });
  await greet();
  await engine.waitForLog('MCP tools listed');
  // The server never answers watch, which reads, or ignore, which may not.
  const [, overlapping, changing, later] = await round(['watch', 'peek', 'count', 'peek'].map((name) => [`s__${name}`, {}]));
  assert.equal(overlapping, '0');
  assert.match(changing, /was not run/);
  assert.match(later, /was not run/);
  assert.match((await round([['s__ignore', {}], ['s__peek', {}]]))[1], /was not run/);
});
