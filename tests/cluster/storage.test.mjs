// cluster.shared_storage: the nodes have one folder in common, and a state folder each.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { test } from 'node:test';
import { script } from '../sandbox/support.mjs';
import { filesIn, sessions } from '../stores/support.mjs';
import { merge } from '../support/engine.mjs';
import { scratch } from '../support/programs.mjs';
import { startCluster } from './support.mjs';

const WRITE = (file) => JSON.stringify({ name: 'write', arguments: { path: file, content: 'kept' } });
const READ = (file) => JSON.stringify({ name: 'read', arguments: { path: file } });

const sharing = (storage, workspace = path.join(storage, 'desk')) => ({
  cluster: { shared_storage: storage },
  agents: { entries: { main: { tools: ['file_access'], workspace, sandbox: { shared: 'lab' } } } },
});

test("a workspace, a guest's folder and /shared are the same on the next node, and hold no database", async (t) => {
  const storage = scratch();
  const { nodes: [a, b] } = await startCluster(t, { config: sharing(storage), script });
  const callers = (node) => [[(text) => node.chat(text), 'own'], [(text) => node.chat(text), '/shared/common'],
    [(text) => node.inbound(text), 'guest']];
  for (const [say, file] of callers(a)) await say(WRITE(file));
  await a.stop();
  b.nextId = a.nextId;
  for (const [say, file] of callers(b)) assert.match((await say(READ(file))).reply, /kept/);
  assert.deepEqual(filesIn(storage).map((file) => path.basename(file)).sort(), ['common', 'guest', 'own']);
});

test("a workspace around the guests' folders does not show them", async (t) => {
  const storage = scratch();
  const { nodes: [a] } = await startCluster(t, { size: 1, config: sharing(storage, storage), script });
  await a.inbound(WRITE('guest'));
  const file = filesIn(storage).find((each) => each.endsWith('/guest'));
  assert.match((await a.chat(READ(path.relative(storage, file)))).reply, /Error/);
});

test('a node that lacks the folder does not make one of its own', async (t) => {
  const storage = path.join(scratch(), 'unmounted');
  const { nodes: [a] } = await startCluster(t, { size: 1, config: sharing(storage), script });
  assert.equal((await a.chat(WRITE('own'))).status, 503);
  assert.match((await a.run(['doctor', 'gateway.bin'])).stdout, /unmounted is not mounted/);
  assert.ok(!fs.existsSync(storage));
});

test('a state folder on shared storage is refused', async (t) => {
  const { nodes: [a] } = await startCluster(t, { size: 1, config: { cluster: { shared_storage: '.' } } });
  assert.equal((await a.chat('hi')).status, 503);
  assert.match((await a.run(['doctor', 'gateway.bin'])).stdout, /databases and locks/);
});

test("guests' folders are not left behind when storage becomes shared", async (t) => {
  const shared = sharing(scratch());
  const { nodes: [a], config } = await startCluster(t, { size: 1, config: { agents: shared.agents }, script });
  await a.inbound(WRITE('guest'));
  await a.stop();
  a.compile(merge(config, shared));
  assert.match((await a.run(['doctor', 'gateway.bin'])).stdout, /sessions move main/);
  await sessions(a, 'move', 'main');
  await a.start();
  assert.match((await a.inbound(READ('guest'))).reply, /kept/);
});
