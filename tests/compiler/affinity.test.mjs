// Which agents a cluster pins, and what `occ check` says of it.
import assert from 'node:assert/strict';
import test from 'node:test';
import { diagnose } from '../rules/support.mjs';
import { occ, scratch } from '../support/programs.mjs';
import { manifest } from './helpers.mjs';

const REDIS = 'redis://cache.example';
const STORAGE = { shared_storage: '/mnt/all' };
const clustered = (entries, cluster = {}, rest = {}) => (
  { cluster: { redis: REDIS, ...cluster }, agents: { entries }, ...rest });
const said = (config, rule) => diagnose(config).filter((found) => rule.test(found.rule)).map(({ message }) => message);
const skills = [{ name: 'count', script: 'count.sh' }];
const mounting = (bind) => ({ docker: { binds: [bind] } });
const mcp = (server) => ({ mcp: { servers: { wiki: server } } });
const ROAMS = /runs on any node/;

for (const [what, agent, expected, cluster, rest] of [
  ['the default tools', {}, /can write to its workspace$/],
  ['tools without files', { tools: ['group:memory', 'message', 'group:sessions', 'group:web'] }, ROAMS],
  ['tools that read', { tools: ['read', 'ls'] }, ROAMS],
  ['a script skill', { tools: [], skills }, /can write to its workspace/],
  ['a withheld workspace', { tools: ['write'], sandbox: { workspaceAccess: 'none' } }, /its scratch folder/],
  ['commands that can write nowhere', { tools: ['exec'], sandbox: { workspaceAccess: 'ro' } }, ROAMS],
  ['those, with a mount', { tools: ['exec'], sandbox: { workspaceAccess: 'ro', ...mounting('/a:/a') } }, /its mount/],
  ['those, with /shared', { tools: ['exec'], sandbox: { workspaceAccess: 'ro', shared: 'x' } }, /its shared sandbox/],
  ['a browser', { tools: ['browser'] }, /keeps a browser/],
  ['an MCP server on stdio', { tools: ['wiki__*'] }, /MCP server's process/, {}, mcp({ command: 'wiki' })],
  ['an MCP server on HTTP', { tools: ['wiki__*'] }, ROAMS, {}, mcp({ url: 'https://wiki.example' })],
  ['a local store', { tools: [], session_store: 'sqlite' }, /session_store is not/],
  ['another Redis', { tools: [], session_store: 'redis://other.example' }, /session_store is not/],
  ["the cluster's Redis by name", { tools: [], session_store: REDIS }, ROAMS],
  ['a node', { tools: [], node: 'b' }, /pinned to the node 'b': the config names/],
  ['a shared workspace', { tools: ['file_access', 'exec'], skills, workspace: '/mnt/all/a' }, ROAMS, STORAGE],
  ['shared scratch', { tools: ['write'], sandbox: { workspaceAccess: 'none', shared: 'x' } }, ROAMS, STORAGE],
  ['a workspace beside the storage', { tools: ['write'], workspace: '/mnt/all2' }, /not in cluster.shared_s/, STORAGE],
  ['background commands', { tools: ['shell'], workspace: '/mnt/all/a' }, /'process'/, STORAGE],
  ['no sandbox', { tools: ['exec'], workspace: '/mnt/all/a', sandbox: { runtime: 'none' } }, /anywhere/, STORAGE],
  ['Docker', { tools: ['exec'], workspace: '/mnt/all/a', sandbox: { runtime: 'docker' } }, /container/, STORAGE],
]) {
  test(`an agent with ${what} ${expected === ROAMS ? 'roams' : 'is pinned'}`, () => {
    const config = clustered({ a: agent }, cluster, rest);
    assert.match(said(config, /^(pinned|roaming)-agent$/).join('\n'), expected);
    assert.equal(Boolean(manifest(config).agents.a.affinity?.pinned), expected !== ROAMS);
  });
}

const writer = (more) => ({ default: true, tools: ['write'], workspace: '/srv/a', ...more });

for (const [what, a, b] of [
  ['a workspace', writer(), { tools: [], workspace: '/srv/a' }],
  ['a folder in a workspace', writer(), { tools: ['read'], sandbox: mounting('/srv/a/out:/in:ro') }],
  ['a folder around a workspace', writer(), { tools: ['read'], sandbox: mounting('/srv:/in:ro') }],
  ['/shared', writer({ sandbox: { shared: 'x' } }), { tools: ['read'], sandbox: { shared: 'X' } }],
]) {
  test(`agents with ${what} in common must name one node, or share storage`, () => {
    const errors = (...args) => said(clustered(...args), /cluster-files/);
    assert.match(errors({ a, b }).join(), /'a' writes to the .* of 'b'/);
    assert.equal(errors({ a: { ...a, node: 'x' }, b: { ...b, node: 'y' } }).length, 1);
    assert.deepEqual(errors({ a: { ...a, node: 'x' }, b: { ...b, node: 'x' } }), []);
    assert.deepEqual(errors({ a, b }, { shared_storage: '/srv' }), []);
  });
}

test('a state folder is kept off shared storage', () => {
  assert.match(said(clustered({ a: { state_dir: '/mnt/all/a' } }, STORAGE), /cluster-files/).join(), /databases/);
});

test('a single node pins nothing', () => {
  assert.deepEqual(said({ agents: { entries: { a: { node: 'x' } } } }, /^(pinned|roaming)-agent$/), []);
});

test('the notes pass --strict, and occ diff shows a change of node', () => {
  const cwd = scratch({
    'old.json': clustered({ a: { tools: [] } }), 'new.json': clustered({ a: { tools: [], node: 'b' } }),
  });
  assert.equal(occ(['check', '--strict', 'new.json'], { cwd }).status, 0);
  const { stdout } = occ(['diff', 'old.json', 'new.json'], { cwd });
  assert.match(stdout, /\+ node b\n/);
  assert.match(stdout, /- node \(any\)\n/);
});
