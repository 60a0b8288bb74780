// A call that is cut off gets an error for its result, and is not made again.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import test from 'node:test';
import { until } from '../support/servers.mjs';
import { startAgent } from './support.mjs';

const WAIT = JSON.stringify([{ name: 'wait' }]);

async function startWaiter(t, { model = 'oa/one', limits } = {}) {
  const skills = [{ name: 'wait', description: 'Waits', script: './wait.sh' }];
  const files = { 'wait.sh': 'echo run >>runs; exec sleep 600' };
  const agent = await startAgent(t, { agent: { model, skills }, files, limits });
  return { ...agent,
    started: () => until(() => fs.statSync(agent.engine.path('work/runs'), { throwIfNoEntry: false })?.size) };
}

const lastResult = ({ requests }) => requests.at(-1).messages.findLast(({ role }) => role === 'tool').text;

for (const model of ['oa/one', 'an/one']) {
  test(`${model}: after kill -9 of the engine, the next turn closes the call`, async (t) => {
    const { engine, provider, started, saved } = await startWaiter(t, { model });
    const lost = assert.rejects(engine.chat(WAIT));
    await started();
    await engine.restart(() => engine.crash());
    await lost;
    assert.equal((await engine.chat('hi')).reply, 're: hi');
    assert.match(lastResult(provider), /interrupted/);
    assert.equal(saved('runs'), 'run\n');
  });
}

test('after kill -9 of the worker, the same turn goes on without running the tool again', async (t) => {
  const { engine, started, saved } = await startWaiter(t);
  const answer = engine.chat(WAIT);
  await started();
  process.kill(engine.workerPid('main'), 'SIGKILL');
  assert.match((await answer).reply, /interrupted/);
  assert.equal(saved('runs'), 'run\n');
});

test('a round that runs out of time keeps the results that it has', async (t) => {
  const { round } = await startWaiter(t, { limits: { tool_timeout_ms: 200 } });
  assert.deepEqual(await round([['write', { path: 'f', content: '' }], ['wait', {}]]),
    ['Wrote 0 bytes to f.', 'Error: the call ran out of time and was stopped.']);
});

test('a turn that runs out of time leaves a result for the next', async (t) => {
  const { engine, provider } = await startWaiter(t, { limits: { turn_timeout_ms: 1500 } });
  assert.equal((await engine.chat(WAIT)).status, 504);
  assert.equal((await engine.chat('hi')).reply, 're: hi');
  assert.match(lastResult(provider), /ran out of time/);
});

test('a running tool holds up no other conversation', async (t) => {
  const { engine, started } = await startWaiter(t);
  const lost = assert.rejects(engine.chat(WAIT));
  await started();
  assert.equal((await engine.chat('hi', { user: 'another' })).reply, 're: hi');
  await engine.crash();
  await lost;
});
