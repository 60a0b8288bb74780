// Turns that are stopped or suspended, on one node and in a cluster.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';
import { startOnTelegram } from '../channels/start.mjs';
import { posted, SHORT_LEASE, startBots } from '../cluster/bots.mjs';
import { familyOf, merge, readProc } from '../support/engine.mjs';
import { never } from '../support/provider.mjs';
import { gate, until } from '../support/servers.mjs';

const call = (name, given = {}) => ({ calls: [{ name, arguments: JSON.stringify(given) }] });
const LOOK = call('sessions_list');
const ROAMING = ['sessions_list', 'sessions_spawn'];
const SHELL = ['exec', 'process'];

const settings = (tools, agent) => ({ config: { agents: { entries: { main: { tools: { allow: tools }, ...agent } } } } });

/** The operator's node is not the one that takes the messages. recover() resolves to a node that goes on after a crash. */
const places = {
  'one node': async (t, { tools = ROAMING, agent, ...rest }) => {
    const { telegram, engine, provider } = await startOnTelegram(t, { ...settings(tools, agent), ...rest });
    return { mock: telegram, provider, engine, operator: engine, nodes: [engine], recover: () => engine.restart(() => engine.crash()) };
  },
  'a cluster': async (t, { tools = ROAMING, agent, limits, ...rest }) => {
    const { mock, provider, nodes } = await startBots(t, 'telegram', { limits: { ...SHORT_LEASE, ...limits }, ...settings(tools, agent), ...rest });
    const recover = async () => {
      for (const node of nodes) await node.restart(() => node.crash());
    };
    return { mock, provider, engine: nodes[0], operator: nodes[1], nodes, recover };
  },
};

const said = ({ last }) => (last.role === 'tool' ? 'result' : last.text.split(/\s/).at(-1));
/** Answers a request by the last word of its message, or by "result". Any other is echoed. */
const byWord = (steps) => (request) => steps[said(request)] ?? `re: ${said(request)}`;

const turnsAt = async (node) => (await node.command('turns', 'list')).turns;
const inStates = (node, ...states) => until(async () => {
  const turns = await turnsAt(node);
  return turns.map(({ state }) => state).join() === states.join() && turns;
}, `turns that are ${states}`);
const logged = (nodes, message) => nodes.flatMap((node) => node.logged(message));
const endings = (nodes, wanted) => logged(nodes, 'turn ended').filter(({ outcome }) => outcome === wanted).length;
const asked = (provider, count) => until(() => provider.requests.length >= count);
const workersOf = (nodes) => nodes.map((node) => node.workerPid('main')).filter(Boolean);

/** Nothing is left to run, and the chat has had nothing but the answer to one more message. */
async function assertOnlyNextIsAnswered({ mock, operator }) {
  await inStates(operator);
  assert.deepEqual((await operator.command('inbox', 'list')).inbox, []);
  mock.say({ text: 'next' });
  assert.deepEqual(await posted(mock, 1), ['re: next']);
}

/** Resolves to the id of a turn whose model has asked for a call that has not run. */
async function suspendBeforeCall({ mock, provider, operator }, steps = { result: 'seen' }) {
  const answer = gate();
  provider.script = byWord({ look: answer, ...steps });
  mock.say({ user: 7, text: 'look' });
  await asked(provider, 1);
  const [{ id }] = await turnsAt(operator);
  await operator.command('turns', 'suspend', id);
  await inStates(operator, 'suspending');
  answer.open(LOOK);
  await inStates(operator, 'suspended');
  return id;
}

for (const [place, start] of Object.entries(places)) {
  test(`${place}: a turn that waits, and one in a model call, are stopped and counted`, async (t) => {
    const setup = await start(t, { script: byWord({ first: never }) });
    const { mock, provider, operator, nodes } = setup;
    for (const text of ['first', 'second']) mock.say({ text });
    const [first, second] = await inStates(operator, 'running', 'waiting');
    await asked(provider, 1);
    assert.deepEqual(await operator.command('turns', 'stop', second.id), { message: '1 stopped' });
    assert.equal((await inStates(operator, 'running'))[0].id, first.id);
    await operator.command('turns', 'stop', first.id);
    await assertOnlyNextIsAnswered(setup);
    assert.deepEqual(provider.requests.map(said), ['first', 'next']);
    assert.equal(endings(nodes, 'stopped'), 2);
    assert.match((await operator.request('/metrics')).text, /outcome="stopped"\} [12]\n/);
    assert.equal((await operator.command('status')).agents[0].failed, 0);
    for (const id of [first.id, '']) assert.match((await operator.run(['turns', 'stop', id])).stderr, /no turn of that id/);
  });

  test(`${place}: a stop ends a turn's commands, and leaves a valid history`, async (t) => {
    const script = byWord({ work: call('exec', { command: 'sleep 4321', background: true }), result: call('exec', { command: 'sleep 4322', yieldMs: 100_000 }) });
    const setup = await start(t, { tools: SHELL, script });
    const { mock, provider, operator, nodes } = setup;
    const sleepers = () => nodes.flatMap((node) => familyOf(node.process.pid)).filter((pid) => readProc(pid, 'comm') === 'sleep\n');
    mock.say({ text: 'work' });
    await until(() => sleepers().length === 2);
    await operator.command('turns', 'stop', 'all');
    await until(() => !sleepers().length);
    await assertOnlyNextIsAnswered(setup);
    assert.match(provider.requests.at(-1).messages.findLast(({ role }) => role === 'tool').text, /the turn was stopped/);
  });

  test(`${place}: a turn that waits out an outage turns callers away, and can be stopped`, async (t) => {
    const setup = await start(t, { script: byWord({ first: { fault: 'busy' } }) });
    const { mock, operator, nodes } = setup;
    mock.say({ text: 'first' });
    const { session } = await until(() => logged(nodes, 'turn delayed')[0]);
    const { json } = await operator.chat('b', { headers: { 'x-openclaw-session-key': session } });
    assert.match(json.error.message, /HTTP 5\d\d/);
    await operator.command('turns', 'stop', 'all');
    await assertOnlyNextIsAnswered(setup);
  });

  test(`${place}: a stop takes the turn's hand-offs along, and no other turn`, async (t) => {
    const { provider, engine, operator, nodes } = await start(t,
      { script: byWord({ ask: call('sessions_spawn', { task: 'dig' }), dig: never, other: never }) });
    const other = engine.chat('other', { user: 'another' });
    await asked(provider, 1);
    const asking = engine.chat('ask');
    await asked(provider, 3);
    const [bystander, parent] = await inStates(operator, 'running', 'running', 'running');
    assert.match((await operator.run(['turns', 'suspend', parent.id])).stderr, /a caller or a schedule waits for that turn/);
    assert.deepEqual(await operator.command('turns', 'stop', parent.id), { message: '2 stopped' });
    const { status, json } = await asking;
    assert.deepEqual([status, json.error.code], [409, 'stopped']);
    assert.equal((await inStates(operator, 'running'))[0].id, bystander.id);
    await operator.command('turns', 'stop', 'all');
    await other;
    await until(() => endings(nodes, 'stopped') === 3);
  });

  for (const [loss, lose] of [
    ['its worker', (setup, workers) => workers.forEach((pid) => process.kill(pid, 'SIGKILL'))],
    ['its node', (setup) => setup.recover()],
  ]) {
    test(`${place}: a stop that the worker never read outlasts the loss of ${loss}`, async (t) => {
      const setup = await start(t, { script: byWord({ first: never }) });
      const { mock, provider, operator, nodes } = setup;
      mock.say({ text: 'first' });
      await asked(provider, 1);
      const workers = workersOf(nodes);
      for (const pid of workers) process.kill(pid, 'SIGSTOP');
      await operator.command('turns', 'stop', 'all');
      await inStates(operator, 'stopping');
      await lose(setup, workers);
      await assertOnlyNextIsAnswered(setup);
      assert.deepEqual(provider.requests.map(said), ['first', 'next']);
    });
  }

  test(`${place}: a scheduled run that is stopped is not resumed after a crash`, async (t) => {
    const cron = [{ name: 'report', schedule: '0 0 29 2 *', prompt: 'report' }];
    const { provider, operator, nodes, recover } = await start(t, { agent: { cron }, script: () => never });
    await operator.command('cron', 'run', 'report');
    await asked(provider, 1);
    for (const pid of workersOf(nodes)) process.kill(pid, 'SIGSTOP');
    await operator.command('turns', 'stop', 'all');
    await recover();
    await until(async () => JSON.stringify(await operator.command('cron', 'list')).includes('the turn was stopped'));
    await inStates(operator);
    assert.equal(provider.requests.length, 1);
  });

  test(`${place}: a suspended turn outlasts later turns, crashes and pruning, and then makes its call`, async (t) => {
    const setup = await start(t, { limits: { seen_id_seconds: 1 } });
    const { mock, provider, operator, nodes, recover } = setup;
    const id = await suspendBeforeCall(setup);
    assert.equal(endings(nodes, 'suspended'), 1);
    mock.say({ user: 7, text: 'meanwhile' });
    assert.deepEqual(await posted(mock, 1), ['re: meanwhile']);
    await sleep(1100);
    await recover();
    await sleep(400);
    await inStates(operator, 'suspended');
    assert.equal(logged(nodes, 'tool call').length, 0);

    await operator.command('turns', 'resume', id);
    assert.equal((await posted(mock, 2))[1], 'seen');
    assert.deepEqual(logged(nodes, 'tool call').map(({ outcome }) => outcome), ['ok']);
    assert.match((await operator.run(['turns', 'resume', id])).stderr, /no turn of that id is suspended/);
    await inStates(operator);
    for (const pid of workersOf(nodes)) process.kill(pid, 'SIGKILL');
    mock.say({ user: 7, text: 'after' });
    await posted(mock, 3);
    const history = provider.requests.at(-1).messages;
    assert.deepEqual(history.map(({ role }) => role), ['user', 'assistant', 'user', 'assistant', 'tool', 'assistant', 'user']);
    assert.deepEqual([history[1].text, history[5].text], ['re: meanwhile', 'seen']);
  });

  test(`${place}: a resumed turn keeps its call through a crash before it, and never repeats one that began`, async (t) => {
    const { mock, provider, operator, nodes, recover } = await start(t, {});
    const answer = gate();
    provider.script = byWord({ look: answer, ahead: never, dig: never, result: 'seen' });
    mock.say({ text: 'look' });
    await asked(provider, 1);
    const [{ id }] = await turnsAt(operator);
    await operator.command('turns', 'suspend', id);
    answer.open(call('sessions_spawn', { task: 'dig' }));
    await inStates(operator, 'suspended');
    const { session } = (await turnsAt(operator))[0];
    const ahead = nodes[0].chat('ahead', { headers: { 'x-openclaw-session-key': session } }).catch(() => {});
    await asked(provider, 2);
    await operator.command('turns', 'resume', id);
    await nodes[0].restart(() => nodes[0].crash());
    await ahead;
    await until(() => provider.requests.map(said).includes('dig'));
    await recover();
    assert.deepEqual(await posted(mock, 1), ['seen']);
    assert.equal(logged(nodes, 'agent asked').length, 1);
  });

  test(`${place}: a turn can be suspended while it waits, and a finished reply is held back`, async (t) => {
    const answer = gate();
    const { mock, provider, operator } = await start(t, { script: byWord({ first: answer }) });
    for (const text of ['first', 'second']) mock.say({ text });
    const turns = await inStates(operator, 'running', 'waiting');
    await asked(provider, 1);
    for (const { id } of turns) await operator.command('turns', 'suspend', id);
    answer.open('done');
    await inStates(operator, 'suspended', 'suspended');
    assert.equal(mock.posts.length, 0);
    for (const { id } of turns) await operator.command('turns', 'resume', id);
    assert.deepEqual(await posted(mock, 2), ['done', 're: second']);
    assert.equal(provider.requests.length, 2);
  });

  for (const words of [['turns', 'stop', 'all'], ['forget', 'telegram', '7', 'gateway.bin']]) {
    test(`${place}: ${words.slice(0, 2).join(' ')} ends a suspended turn`, async (t) => {
      const setup = await start(t, {});
      const id = await suspendBeforeCall(setup);
      await setup.operator.command(...words);
      assert.match((await setup.operator.run(['turns', 'resume', id])).stderr, /no turn of that id is suspended/);
      await assertOnlyNextIsAnswered(setup);
      assert.equal(logged(setup.nodes, 'tool call').length, 0);
    });
  }

  test(`${place}: a bridged message that is sent again repeats no tool, and stays stopped`, async (t) => {
    const { provider, engine, operator, nodes } = await start(t, { script: byWord({ look: LOOK, result: { status: 400, error: { message: 'bad' } } }) });
    assert.equal((await engine.inbound('look', { id: 'one' })).status, 502);
    provider.script = byWord({ look: LOOK, result: 'seen', wait: never });
    assert.equal((await operator.inbound('look', { id: 'one' })).reply, 'seen');
    assert.equal(logged(nodes, 'tool call').length, 1);

    const waiting = engine.inbound('wait', { id: 'two' });
    await inStates(operator, 'running');
    await operator.command('turns', 'stop', 'all');
    for (const { status, json } of [await waiting, await operator.inbound('wait', { id: 'two' })]) {
      assert.deepEqual([status, json.error.code], [409, 'stopped']);
    }
  });
}

test('cluster import brings a suspended turn, whose call then runs', async (t) => {
  const { mock, provider, config, newNode, addNode } = await startBots(t, 'telegram', { size: 0, ...settings(ROAMING) });
  const old = await newNode('a', { config: merge(config, { cluster: undefined }) }).start();
  const id = await suspendBeforeCall({ mock, provider, operator: old });
  await old.stop();
  old.compile(config);
  await old.command('cluster', 'import', 'gateway.bin', '--node', 'a');
  const node = await addNode('b');
  await inStates(node, 'suspended');
  await node.command('turns', 'resume', id);
  assert.deepEqual(await posted(mock, 1), ['seen']);
  assert.deepEqual(node.logged('tool call').map(({ outcome }) => outcome), ['ok']);
});

test('a job that is started while its stopped run winds down has its run', async (t) => {
  const cron = [{ name: 'report', schedule: '0 0 29 2 *', prompt: 'report' }];
  const { provider, operator, nodes } = await places['one node'](t, { agent: { cron }, script: () => never });
  await operator.command('cron', 'run', 'report');
  await asked(provider, 1);
  const workers = workersOf(nodes);
  for (const pid of workers) process.kill(pid, 'SIGSTOP');
  await operator.command('turns', 'stop', 'all');
  provider.script = () => 'done';
  await operator.command('cron', 'run', 'report');
  for (const pid of workers) process.kill(pid, 'SIGCONT');
  await until(async () => (await operator.command('cron', 'list')).jobs[0].status === 'ok');
  assert.equal(provider.requests.length, 2);
});
