// What occ says of agents that work together.
import assert from 'node:assert/strict';
import test from 'node:test';
import { CONFIG, compile, occOn } from '../compiler/helpers.mjs';
import { findingsOf, placesOf } from '../rules/support.mjs';
import { merge } from '../support/engine.mjs';
import { occ, scratch } from '../support/programs.mjs';

const apart = {
  agents: {
    desk: { default: true, tools: ['sessions_send', 'sessions_spawn'] },
    middle: { tools: ['sessions_spawn'] },
    ops: { tools: ['shell'], sandbox: { runtime: 'none' } },
  },
  channels: { telegram: { dmPolicy: 'open', allowFrom: ['*'] } },
  memory: { shared_namespace: 'facts', agents: ['desk', 'ops'], permissions: { ops: 'read_write' } },
};
const pair = (...allow) => merge(apart, { tools: { agentToAgent: { allow } } });
const paired = pair('desk', 'ops');
const chained = merge(pair('desk', 'middle'), { agents: { middle: { subagents: { allowAgents: ['ops'] } } } });
const shellPaths = (config) => (
  findingsOf('exposed-shell', config).map(({ message }) => message.match(/agent '.*exec/)[0]));

test("a stranger's path through other agents to a shell is reported as that path", () => {
  assert.deepEqual(shellPaths(paired), ["agent 'desk' -> sessions_send -> agent 'ops' -> exec"]);
  assert.deepEqual(shellPaths(chained),
    ["agent 'desk' -> sessions_send -> agent 'middle' -> sessions_spawn -> agent 'ops' -> exec"]);
});

for (const [what, config] of Object.entries({
  'no pairing': apart,
  'a pairing of others': pair('middle', 'ops'),
  'no tool to ask with': merge(paired, { agents: { desk: { tools: [] } } }),
  'narrow visibility': merge(paired, { tools: { sessions: { visibility: 'agent' } } }),
  'a shell withheld from the sender': merge(paired, { tools: { toolsBySender: { '*': { deny: ['exec'] } } } }),
  'a shorter limit on depth': merge(chained, { gateway: { limits: { handoff_depth: 1 } } }),
})) {
  test(`there is no such path with ${what}`, () => assert.deepEqual(shellPaths(config), []));
}

test("a stranger's write to shared memory through another agent is reported", () => {
  const [{ message }] = findingsOf('exposed-data', merge(paired, { agents: { ops: { tools: [] } } }));
  assert.match(message, /write to shared memory: .* agent 'ops' -> memory_store/);
});

test('a pairing that names an unknown agent is reported', () => {
  const config = merge(pair('desk', 'opz'), { agents: { desk: { subagents: { allowAgents: ['ops', 'midle'] } } } });
  assert.deepEqual(placesOf('unknown-agent', config).sort(),
    ['agents.desk.subagents.allowAgents.1', 'tools.agentToAgent.allow.1']);
});

test('occ test follows these edges, and knows shared memory', () => {
  const run = (config, ...expected) => occ(['test', 'config', 'expected'], { cwd: scratch({ config, expected }) });
  for (const reaches of [{ tool: 'exec' }, { agent: 'ops' }, { writes: 'facts' }]) {
    assert.equal(run(apart, { no: 'stranger', reaches }).status, 0);
    const { status, stdout } = run(paired, { no: 'stranger', reaches });
    assert.equal(status, 1);
    assert.match(stdout, /agent 'desk' -> sessions_send -> agent 'ops'/);
  }
  assert.equal(run(apart, { some: 'stranger', reaches: { reads: 'facts' } }).status, 0);
  assert.match(run(apart, { no: 'stranger', reaches: { reads: 'fact' } }).stderr, /there is no shared memory/);
});

test('occ diff says who gains which agent', () => {
  const { stdout } = occ(['diff', 'apart', 'chained'], { cwd: scratch({ apart, chained }) });
  assert.match(stdout, /agent desk \(changed\)\n {2}\+ paired agent middle\n/);
  assert.match(stdout, /agent middle \(changed\)\n {2}\+ sub-agent ops\n/);
});

test('occ graph draws the groups', () => {
  const draw = (config, format) => occOn(config, ['graph', '--format', format, CONFIG]).stdout;
  for (const format of ['mermaid', 'dot', 'html']) {
    for (const label of ['paired agents', 'asks and answers', 'sub-agents of middle', 'is started']) {
      assert.deepEqual([apart, chained].map((config) => draw(config, format).includes(label)), [false, true], label);
    }
  }
});

test('the artifact grows in step with the roster, when everyone may reach everyone', () => {
  const sizeFor = (count) => {
    const ids = Array.from({ length: count }, (_, n) => `a${n + 1000}`);
    const entries = Object.fromEntries(ids.map((id) => [id, {}]));
    const agents = { defaults: { subagents: { allowAgents: ids } }, entries };
    return compile({ agents, tools: { agentToAgent: { allow: ['*'] } } }).bytes.length;
  };
  assert.ok(sizeFor(1000) < sizeFor(100) * 10.5);
});
