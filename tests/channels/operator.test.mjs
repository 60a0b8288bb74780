// The operator's view: subcommands, pairing, budgets and metrics.
import assert from 'node:assert/strict';
import { once } from 'node:events';
import fs from 'node:fs';
import net from 'node:net';
import { test } from 'node:test';
import { startEngine } from '../support/engine.mjs';
import { until } from '../support/servers.mjs';
import { startOnTelegram } from './start.mjs';

const pairing = { channel: { dmPolicy: 'pairing', allowFrom: undefined } };
const codeIn = ({ text }) => text.match(/code (\w{8})/)[1];

test('a stranger gets one code, is a guest once approved, and is out once revoked', async (t) => {
  const { engine, telegram, provider } = await startOnTelegram(t, pairing);
  telegram.say({ text: 'knock' });
  telegram.say({ text: 'knock again' });
  const code = codeIn((await telegram.posted())[0]);
  const [waiting] = (await engine.command('pairing', 'list')).pairings;
  assert.deepEqual([waiting.sender, waiting.state, waiting.code], ['42', 'waiting', code]);
  assert.match((await engine.run(['pairing', 'approve', 'WRONG'])).stderr, /nobody waits with that code/);

  await engine.command('pairing', 'approve', code.toLowerCase());
  await telegram.posted(2);
  await engine.restart();
  telegram.say({ text: 'hi' });
  assert.equal((await telegram.posted(3))[2].text, 're: hi');
  assert.equal(engine.logged('message routed')[0].trust, 'guest');

  await engine.command('pairing', 'revoke', 'telegram', '42');
  telegram.say({ text: 'hi' });
  assert.notEqual(codeIn((await telegram.posted(4))[3]), code);
  assert.equal(provider.requests.length, 1);
});

test('a sender who is revoked in the moment of their approval stays out', async (t) => {
  const { engine, telegram } = await startOnTelegram(t, pairing);
  telegram.say({ text: 'knock' });
  const code = codeIn((await telegram.posted())[0]);
  const answers = [];
  // Subcommands would wait for the engine one by one. This way it finds both orders in one pass of its loop.
  engine.process.kill('SIGSTOP');
  for (const [verb, ...operands] of [['approve', code], ['revoke', 'telegram', '42']]) {
    const body = JSON.stringify(operands);
    const socket = net.connect(engine.path('state/control.sock'));
    t.after(() => socket.destroy());
    answers.push(once(socket, 'data'));
    await new Promise((resolve) => socket.write(
      `POST /control/pairing/${verb} HTTP/1.1\r\nHost: localhost\r\nContent-Length: ${body.length}\r\n\r\n${body}`, resolve));
  }
  engine.process.kill('SIGCONT');
  for (const [answer] of await Promise.all(answers)) assert.match(String(answer), /^HTTP\/1.1 200/);
  assert.deepEqual((await engine.command('pairing', 'list')).pairings, []);
});

test('at most three codes wait, and a code expires', async (t) => {
  const { engine, telegram } = await startOnTelegram(t, pairing);
  const waiting = async () => (await engine.command('pairing', 'list')).pairings.length;
  for (const user of [1, 2, 3, 4]) telegram.say({ user, text: 'knock' });
  const [first] = await telegram.posted(3);
  assert.equal(await waiting(), 3);
  await engine.reload({ gateway: { limits: { pairing_code_ms: 10 } } });
  await until(async () => await waiting() === 0);
  assert.equal((await engine.run(['pairing', 'approve', codeIn(first)])).status, 1);
});

test('status shows agents, accounts, queues, errors and tokens, and no sender drives the terminal', async (t) => {
  const { engine, telegram, provider } = await startOnTelegram(t);
  await engine.chat('hi');
  provider.script = () => ({ status: 400, error: { message: 'bad' } });
  telegram.say({ text: '\x1b[2Jwiped' });
  await telegram.posted();
  await until(async () => !(await engine.command('outbox', 'list')).outbox.length);
  assert.equal((await engine.run(['status'])).stdout, `\
AGENT  WORKER   QUEUED  ANSWERED  FAILED  TOKENS TODAY  LAST ERROR
main   running  0       1         1       35            oa/one: HTTP 400: bad

AGENT  MEMORY  SEARCH         MODEL  ENTRIES  EMBEDDED  LAST ERROR
main   own     keywords only  -      0        0         -

CHANNEL   ACCOUNT  HEALTH  LAST ERROR
telegram  default  up      -

QUEUE   WAITING  SET ASIDE
inbox   0        1
outbox  0        0
`);
  assert.match((await engine.run(['inbox', 'list'])).stdout, /\\x1b\[2Jwiped\n$/);
});

test('the commands need the owner\'s socket, and say when there is no engine', async (t) => {
  const { engine } = await startEngine(t);
  assert.equal(fs.statSync(engine.path('state/control.sock')).mode & 0o077, 0);
  assert.equal((await engine.request('/control/status', { body: '[]' })).status, 404);
  assert.deepEqual([(await engine.run(['pairing'])).status, (await engine.run(['outbox', 'retry', '7'])).status], [2, 1]);
  await engine.stop();
  assert.match((await engine.run(['status'])).stderr, /no engine of yours is running/);
});

test('chat keeps one trusted conversation, a line at a time', async (t) => {
  const { engine, provider } = await startEngine(t, { script: ({ messages }) => `${messages.length}\x1b[2J\n\tnext` });
  assert.equal((await engine.run(['chat', 'main'], 'a\n\nb\n')).stdout, '1\\x1b[2J\n\tnext\n3\\x1b[2J\n\tnext\n');
  assert.deepEqual(JSON.parse((await engine.run(['chat', 'main', '--json'], 'c')).stdout), { reply: '5\x1b[2J\n\tnext' });
  assert.match((await engine.run(['chat', 'nobody'], 'a')).stderr, /names no agent/);
  assert.equal(provider.requests.length, 3);
});

test('an agent stops at its daily budget, also after a restart, and others go on', async (t) => {
  const { engine, provider } = await startEngine(t, { config: { agents: { capped: { budget: { daily_tokens: 60 } }, free: {} } } });
  const status = async (agent) => (await engine.chat('hi', { agent })).status;
  assert.deepEqual([await status('capped'), await status('capped'), await status('capped')], [200, 200, 429]);
  await engine.restart();
  assert.deepEqual([await status('capped'), await status('free'), provider.requests.length], [429, 200, 3]);
  await engine.reload({ agents: { capped: { budget: { daily_tokens: 1000 } } } });
  assert.equal(await status('capped'), 200);
});

test('/metrics counts turns, tokens, messages and accounts', async (t) => {
  const { engine, telegram } = await startOnTelegram(t);
  telegram.say({ text: 'hi' });
  await telegram.posted();
  assert.equal((await engine.request('/metrics', { token: null })).status, 401);
  const lines = (await engine.request('/metrics')).text.trimEnd().split('\n');
  assert.deepEqual(lines.filter((line) => !/^(# (HELP|TYPE) \w+ .+|\w+(\{(\w+="[\w-]+",?)+\})? [\d.]+)$/.test(line)), []);
  for (const line of [
    'ocl_turns_total{agent="main",outcome="ok"} 1',
    'ocl_tokens_total{agent="main",kind="cached"} 20',
    'ocl_messages_total{fate="routed"} 1',
    'ocl_account_up{channel="telegram",account="default"} 1',
  ]) assert.ok(lines.includes(line), line);
});
