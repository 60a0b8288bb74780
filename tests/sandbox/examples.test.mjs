// The examples that use sandboxes, with a scripted model and the tests' image in place of theirs.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import test from 'node:test';
import { merge } from '../support/engine.mjs';
import { occ, sourceDir } from '../support/programs.mjs';
import { needsPodman, startPodman } from './podman.mjs';
import { startAgents } from './support.mjs';

function agentOf(example, id, changes) {
  const { agents } = JSON.parse(occ(['parse', path.join(sourceDir, 'examples', example, 'openclaw.json')]).stdout);
  return merge(agents[id], { model: 'oa/one', bindings: [], ...changes });
}

async function workTogether(t, sandbox, env) {
  const agents = Object.fromEntries(['coder', 'tester'].map((id) => [id, agentOf('shared-sandbox', id, { sandbox })]));
  const stranger = { sandbox: { ...sandbox, shared: 'another' } };
  const { engine, owner, guest } = await startAgents(t, { ...agents, stranger }, { env });
  const [coder, tester] = [owner('coder'), owner('tester')];
  await coder.call('write', { path: '/shared/add.sh', content: 'echo $(($1 + $2))' });
  await coder.call('write', { path: '/workspace/MEMORY.md', content: 'PRIVATE' });
  assert.equal(await tester.exec('sh /shared/add.sh 2 3 | tee /shared/REPORT.md'), '5');
  assert.match(await coder.call('read', { path: '/shared/REPORT.md' }), /5/);
  assert.equal(fs.readFileSync(engine.path('workspaces/coder/MEMORY.md'), 'utf8'), 'PRIVATE');
  assert.doesNotMatch(await tester.exec(`cat MEMORY.md /workspace/* ${engine.path('workspaces/coder/MEMORY.md')}`),
    /PRIVATE/);
  assert.equal(await owner('stranger').exec('ls /shared'), '(no output)');
  assert.equal(await guest('ann').exec('pwd; ls /shared'), '/workspace\nREPORT.md\nadd.sh');
  return { coder, tester };
}

test('under bubblewrap, one agent tests what another wrote', (t) => workTogether(t, {}));

test('under Docker', needsPodman, async (suite) => {
  const docker = await startPodman(suite);

  await suite.test('they do so in one container', async (t) => {
    const { coder, tester } = await workTogether(t, docker.sandbox(), docker.env);
    await coder.call('write', { path: 'relative', content: 'found' });
    await coder.exec('cp relative /tmp/built');
    assert.equal(await tester.exec('cat /tmp/built'), 'found');
  });

  await suite.test("the company's developer agent edits code and runs it in a container", async (t) => {
    const devbot = agentOf('company', 'devbot', { sandbox: { docker: docker.sandbox().docker } });
    const { engine, exec, call } = await startAgents(t, { devbot },
      { env: { ...docker.env, GITHUB_TOKEN: 'ghp_5b1c9e7d3a' } });
    await call('write', { path: 'total.sh', content: 'echo $((6 + 7))' });
    assert.equal(await exec('sh total.sh'), '13');
    await call('edit', { path: 'total.sh', edits: [{ oldText: '+', newText: '*' }] });
    assert.equal(await exec('sh total.sh; env | grep -c ghp_; true'), '42\n0');
    assert.equal((await docker.containers(engine)).length, 1);
  });
});
