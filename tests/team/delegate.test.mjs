// sessions_send and sessions_spawn.
import assert from 'node:assert/strict';
import test from 'node:test';
import { never } from '../support/provider.mjs';
import { until } from '../support/servers.mjs';
import { obey } from '../tools/support.mjs';
import { SESSION_TOOLS, history, order, resultOf, send, spawn, startTeam } from './support.mjs';

const CLOSED = /no agent of that name is open/;
const texts = ({ messages }) => messages.map(({ text }) => text);

test('a paired agent answers and remembers; an unpaired one looks like none at all', async (t) => {
  const { owner, asked } = await startTeam(t);
  assert.equal((await owner(send('lab', 'one'))).reply, 're: one');
  await owner(order('sessions_send', { sessionKey: 'agent:lab:main', message: 'two' }));
  assert.deepEqual(texts(asked('lab').at(-1)), ['one', 're: one', 'two']);
  assert.match(await owner(send('vault', 'x')), CLOSED);
  assert.equal(await owner(send('vault', 'x')), await owner(send('nobody', 'x')));
  assert.match(await owner(send('lab', 'x'), { agent: 'vault' }), CLOSED);
  assert.match(await owner(send('lab', ' ')), /empty/);
});

for (const [tools, isOpen] of [
  [{ agentToAgent: { allow: ['*'] } }, true],
  [{ agentToAgent: { allow: ['Desk', 'l*'] } }, true],
  [{ agentToAgent: { allow: ['lab'] } }, false],
  [{ agentToAgent: { allow: [], enabled: true } }, false],
  [{ agentToAgent: { enabled: false } }, false],
  [{ sessions: { visibility: 'agent' } }, false],
]) {
  test(`${JSON.stringify(tools)} ${isOpen ? 'opens' : 'closes'} another agent`, async (t) => {
    const { owner, asked } = await startTeam(t, { config: { tools } });
    await owner(send('lab', 'x'));
    assert.equal(asked('lab').length, Number(isOpen));
  });
}

test('a sub-agent starts afresh, as its own agent or one that allowAgents names', async (t) => {
  const config = { agents: { desk: { subagents: { allowAgents: ['vault'] } } } };
  const { owner, asked } = await startTeam(t, { config });
  assert.equal((await owner(spawn(undefined, 'own'))).reply, 're: own');
  await owner(spawn('vault', 'one'));
  await owner(spawn('vault', 'two'));
  assert.deepEqual(asked('vault').map(texts), [['one'], ['two']]);
  assert.match(await owner(spawn('lab', 'x')), CLOSED);
  assert.match(await owner(spawn('desk', 'x'), { agent: 'vault' }), CLOSED);
});

test('a sub-agent is offered no denied tool, cannot send, and at the last depth cannot spawn', async (t) => {
  const agents = {
    defaults: { subagents: { allowAgents: ['*'], maxSpawnDepth: 2 } },
    lab: { tools: [...SESSION_TOOLS, 'message', 'read', 'ls'] },
  };
  const { owner, asked } = await startTeam(t, { config: { agents, tools: { deny: ['ls', 'group:memory'] } } });
  await owner(spawn('lab', spawn('lab', send('desk', 'x'))));
  const [first, second, refused] = asked('lab');
  assert.deepEqual(first.tools, ['read', 'sessions_list', 'sessions_history', 'sessions_spawn']);
  assert.deepEqual(second.tools, ['read']);
  assert.match(refused.last.text, /sessions_send/);
  assert.equal(asked('desk').length, 2);
  await owner(send('lab', 'x'));
  assert.ok(asked('lab').at(-1).tools.includes('message'));
});

test('a guest stays a guest, and a room a room, in the agent that is reached', async (t) => {
  const files = { 'lab/MEMORY.md': 'private-memory', 'lab/plan.txt': 'private-file' };
  const config = { agents: { desk: { subagents: { allowAgents: ['lab'] } } } };
  const { owner, guest, room, asked } = await startTeam(t, { files, config });
  for (const reach of [send, spawn]) {
    const seenBy = async (caller) => {
      await caller(reach('lab', order('read', { path: 'plan.txt' })));
      return ['private-memory', 'private-file'].filter((secret) => asked('lab').at(-1).raw.includes(secret));
    };
    assert.deepEqual(await seenBy(owner), ['private-memory', 'private-file']);
    assert.deepEqual(await seenBy(room), ['private-file']);
    assert.deepEqual(await seenBy(guest), []);
  }
});

test('what is withheld from a sender stays withheld, and the other agent adds its own rule', async (t) => {
  const policy = (deny) => ({ allow: [...SESSION_TOOLS, 'read', 'ls', 'write'], toolsBySender: { '*': { deny } } });
  const agents = { desk: { tools: policy(['read']) }, lab: { tools: policy(['ls']) } };
  const { owner, guest, asked } = await startTeam(t, { config: { agents } });
  const fileTools = () => asked('lab').at(-1).tools.filter((name) => ['ls', 'read', 'write'].includes(name)).sort();
  await guest(send('lab', 'x'));
  assert.deepEqual(fileTools(), ['write']);
  await owner(send('lab', 'x'));
  assert.deepEqual(fileTools(), ['ls', 'read', 'write']);
});

test('two guests never share a session in the other agent, nor does the owner share a guest\'s', async (t) => {
  const { engine, owner, guest, asked } = await startTeam(t);
  const { sessionKey } = await guest(send('lab', 'from ann'), 'ann');
  const annsOwn = sessionKey.split(':from:')[1];
  await guest(send('lab', 'from bob'), 'bob');
  await owner(send('lab', 'from the owner'), { headers: { 'x-openclaw-session-key': annsOwn } });
  assert.deepEqual(asked('lab').map(texts), [['from ann'], ['from bob'], ['from the owner']]);

  const into = (key) => order('sessions_send', { sessionKey: key, message: 'psst' });
  for (const key of [sessionKey, annsOwn]) {
    assert.match(await owner(into(key)), /cannot be written to/);
    assert.match(await guest(into(key), 'bob'), /cannot be written to/);
  }
  assert.equal((await guest(into(sessionKey), 'ann')).reply, 're: psst');
  assert.equal(engine.logged('agent asked').length, 4);
});

test('no message can be routed into a derived session', async (t) => {
  const { engine, guest } = await startTeam(t);
  const { sessionKey } = await guest(send('desk', 'x'));
  const channel = sessionKey.replace('agent:desk:', '').replace(':default:direct:ann', '');
  const { json } = await engine.inbound('x', { channel, senderId: 'ann' });
  assert.notEqual(json.sessionKey, sessionKey);
});

test('agents that ask each other at once do not deadlock, even with one turn at a time', async (t) => {
  const { owner } = await startTeam(t, { config: { agents: { defaults: { maxConcurrent: 1 } } } });
  const results = await Promise.all([['desk', 'lab'], ['lab', 'desk']].map(([agent, other]) => (
    owner(send(other, send(agent, history())), { agent }))));
  for (const { reply } of results) assert.equal(resultOf(resultOf(reply).reply).status, 'ok');
});

test('a message passes through only so many agents', async (t) => {
  const { owner } = await startTeam(t, { limits: { handoff_depth: 2 } });
  const twice = (message) => send('lab', send('desk', message));
  assert.equal(resultOf((await owner(twice('x'))).reply).reply, 're: x');
  assert.match((await owner(twice(send('lab', 'x')))).reply, /handoff_depth/);
});

test('agents that never stop asking are cut off, and the next message starts a new count', async (t) => {
  const script = ({ system, last }) => (/limits.handoff/.test(last.text) ? 'done' : {
    calls: JSON.parse(send(system.startsWith('You are desk') ? 'lab' : 'desk', 'again')),
  });
  const { engine } = await startTeam(t, { script, limits: { handoffs_per_turn: 5 } });
  for (const total of [5, 10]) {
    assert.equal((await engine.chat('go')).reply, 'done');
    assert.equal(engine.logged('agent asked').length, total);
  }
});

test('a wait is bounded, the work goes on, and its reply can be read later', async (t) => {
  let release;
  const late = new Promise((resolve) => { release = resolve; });
  const script = (request) => (request.last.text === 'slow' ? late : obey(request));
  const { owner } = await startTeam(t, { script, limits: { handoff_wait_ms: 1500 } });
  assert.equal((await owner(send('lab', 'slow', { timeoutSeconds: 0 }))).status, 'running');
  const { status, sessionKey } = await owner(send('lab', 'next', { timeoutSeconds: 1e6 }));
  assert.equal(status, 'running');
  release('at last');
  await owner(send('lab', 'last'));
  assert.equal((await owner(history(sessionKey))).messages[1].text, 'at last');
});

test('the other agent\'s budget and queue limit apply', async (t) => {
  const config = { agents: { lab: { budget: { daily_tokens: 1 } } } };
  const { owner } = await startTeam(t, { config, limits: { queued_turns: 1 } });
  assert.equal((await owner(send('lab', 'x'))).status, 'ok');
  assert.match(await owner(send('lab', 'x')), /over-budget/);
  assert.match(await owner(spawn('desk', 'x')), /queued_turns/);
});

for (const [what, crash] of [
  ['the asking worker', (engine) => process.kill(engine.workerPid('desk'), 'SIGKILL')],
  ['the whole engine', (engine) => engine.restart(() => engine.crash())],
]) {
  test(`when ${what} crashes in the middle, nothing is sent twice`, async (t) => {
    const script = (request) => (request.last.text === 'slow' ? never : obey(request));
    const { engine, asked } = await startTeam(t, { script, limits: { drain_timeout_ms: 10 } });
    const ask = () => engine.inbound(send('lab', 'slow'), { id: 'same' });
    const first = ask().catch(() => {});
    await until(() => asked('lab').length, 'the other agent to be asked');
    await crash(engine);
    await first;
    assert.match((await ask()).reply, /interrupted/);
    assert.equal(asked('lab').length, 1);
  });
}

test('when the asked worker crashes, its turn is finished and stored once', async (t) => {
  let tries = 0;
  const script = (request) => (request.last.text === 'slow' && !tries++ ? never : obey(request));
  const { engine, owner } = await startTeam(t, { script });
  const pending = owner(send('lab', 'slow'));
  await until(() => tries, 'the other agent to be asked');
  process.kill(engine.workerPid('lab'), 'SIGKILL');
  const { sessionKey } = await pending;
  assert.deepEqual(texts(await owner(history(sessionKey))), ['slow', 're: slow']);
});
