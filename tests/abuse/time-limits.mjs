// The rows of limits.def that bound a time. Each trial runs twice: with a delay far inside the limit,
// so that a busy host passes, and with one that lasts until the limit has struck.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { startOn as startOnChat, startOnTelegram } from '../channels/start.mjs';
import { refusal } from '../channels/telegram.mjs';
import { startCluster } from '../cluster/support.mjs';
import { startOn as startOnStore } from '../stores/support.mjs';
import { startEngine, TOKEN } from '../support/engine.mjs';
import { gate, until } from '../support/servers.mjs';
import { send, startTeam } from '../team/support.mjs';
import { obey, startAgent } from '../tools/support.mjs';
import { json, startSite } from '../web/support.mjs';
import { brief, capped, connect } from './support.mjs';

const [DELAY_MS, AMPLE_MS, TIGHT_MS] = [500, 20_000, 1000];

/**
 * attempt(t, options, clock) starts an engine with the options, and resolves to what came of the delay.
 * clock() is called before the limit starts to count. It gives delay(struck), which lets the time pass.
 */
const bothSides = (within, past, attempt) => async (t, name) => {
  const options = (ms) => ({ limits: { [name]: name.endsWith('_seconds') ? ms / 1000 : ms }, wrap: capped() });
  assert.match(await attempt(t, options(AMPLE_MS), () => () => sleep(DELAY_MS)), within);
  assert.match(await attempt(t, options(TIGHT_MS), () => {
    const begun = Date.now();
    return async (struck) => {
      await until(struck);
      assert.ok(Date.now() - begun >= 0.9 * TIGHT_MS, `it struck after ${Date.now() - begun} ms`);
    };
  }), past);
};

async function outage(t, options, clock) {
  const { telegram, provider } = await startOnTelegram(t, { ...options, script: () => ({ fault: 'busy' }) });
  const delay = clock();
  telegram.say({ text: 'hi' });
  await delay(() => telegram.posts.length);
  provider.script = () => 'back';
  return (await telegram.posted())[0].text;
}

function hasSettled(promise) {
  let settled = false;
  Promise.allSettled([promise]).then(() => { settled = true; });
  return () => settled;
}

/** The outcome of act(), whose counterpart is held up until release(). */
async function heldUp(clock, act, release) {
  const delay = clock();
  const outcome = act();
  await delay(hasSettled(outcome));
  await release();
  return outcome;
}

const withLimits = (options, limits) => ({ ...options, limits: { ...options.limits, ...limits } });

async function slowModel(t, options, clock) {
  const answer = gate();
  const { engine } = await startEngine(t, { ...withLimits(options, { provider_retries: 0 }), script: () => answer });
  return heldUp(clock, () => engine.chat('hi').then(brief), () => answer.open('ok'));
}

/** Resolves to why the account went down, or else to the reply to a message. */
async function silentChannel(engine, service, delay, release) {
  await delay(() => engine.logged('account down').length);
  release();
  const [down] = engine.logged('account down');
  if (down) return down.cause;
  service.say({ text: 'hi' });
  return (await until(() => service.posts[0])).text;
}

export const timeTrials = {
  request_timeout_ms: bothSides(/^HTTP\/1.. 200/, /^HTTP\/1.. 408.*request_timeout_ms/s, async (t, options, clock) => {
    const { engine } = await startEngine(t, options);
    const delay = clock();
    const socket = await connect(t, engine);
    socket.write('GET /healthz HTTP/1.0\r\n');
    await delay(() => socket.heard);
    socket.write('\r\n');
    return socket.ended;
  }),

  stream_silence_ms: bothSides(/^data: /, /^: keep-alive\n\n.*"ok"/s, async (t, options, clock) => {
    const answer = gate();
    const { engine } = await startEngine(t, { ...options, script: () => answer });
    const body = JSON.stringify({ stream: true, messages: [{ role: 'user', content: 'hi' }] });
    const ask = () => fetch(`${engine.url}/v1/chat/completions`, { method: 'POST', headers: { authorization: `Bearer ${TOKEN}` }, body });
    return (await heldUp(clock, ask, () => answer.open('ok'))).text();
  }),

  turn_timeout_ms: bothSides(/^200/, /^504.*limits.turn_timeout_ms/, slowModel),
  provider_timeout_ms: bothSides(/^200/, /^504.*limits.provider_timeout_ms/, slowModel),

  tool_timeout_ms: bothSides(/\(none\)/, /^Error: .*ran out of time/, async (t, options, clock) => {
    const answer = gate();
    const site = await startSite(t, { '/repos/a/b/issues': () => answer });
    const agent = { tools: ['github'], github: { apiRoot: site.url('', '127.0.0.1') } };
    const { call } = await startAgent(t, { ...options, agent });
    return heldUp(clock, () => call('github', { action: 'list_issues', repo: 'a/b' }), () => answer.open(json([])));
  }),

  handoff_wait_ms: bothSides(/^at last$/, /^running$/, async (t, options, clock) => {
    const answer = gate();
    const script = (request) => (request.last.text === 'slow' ? answer : obey(request));
    const { owner } = await startTeam(t, { ...options, script });
    const { reply, status } = await heldUp(clock,
      () => owner(send('lab', 'slow', { timeoutSeconds: 1e6 })), () => answer.open('at last'));
    return reply ?? status;
  }),

  worker_idle_ms: bothSides(/^1 started/, /^2 started/, async (t, options, clock) => {
    const { engine } = await startEngine(t, options);
    const delay = clock();
    await engine.chat('hi');
    await delay(() => !engine.workerPid('main'));
    assert.equal((await engine.chat('again')).reply, 're: again');
    await engine.stop();
    return `${engine.logged('worker started').length} started`;
  }),

  worker_hang_ms: bothSides(/^kept$/, /^it hung$/, async (t, options, clock) => {
    const answer = gate();
    const { engine, provider } = await startEngine(t, { ...options, script: () => answer });
    const [delay, turn] = [clock(), engine.chat('hi')];
    await until(() => provider.requests.length);
    const worker = engine.workerPid('main');
    process.kill(worker, 'SIGSTOP');
    await delay(() => engine.logged('worker lost').length);
    const [lost] = engine.logged('worker lost');
    if (!lost) process.kill(worker, 'SIGCONT');
    answer.open('ok');
    assert.equal((await turn).reply, 'ok');
    return lost?.reason ?? 'kept';
  }),

  store_wait_ms: bothSides(/^200/, /^503.*Redis.*does not answer/, async (t, options, clock) => {
    const { engine, redis } = await startOnStore(t, 'redis', options);
    await engine.chat('hi');
    process.kill(redis.pid, 'SIGSTOP');
    return heldUp(clock, () => engine.chat('hi').then(brief), () => process.kill(redis.pid, 'SIGCONT'));
  }),

  drain_timeout_ms: bothSides(/^200/, /^503.*stop/, async (t, options, clock) => {
    const answer = gate();
    const { engine, provider } = await startEngine(t, { ...options, script: () => answer });
    const turn = engine.chat('hi').then(brief);
    await until(() => provider.requests.length);
    assert.equal(await heldUp(clock, () => engine.stop(), () => answer.open('ok')), 0);
    return turn;
  }),

  seen_id_seconds: bothSides(/^re: first$/, /^re: second$/, async (t, options, clock) => {
    const { engine } = await startEngine(t, options);
    const delay = clock();
    await engine.inbound('first', { id: 'same' });
    await delay(() => !engine.query('gateway.sqlite', 'SELECT id FROM inbox').length);
    return (await engine.inbound('second', { id: 'same' })).reply;
  }),

  guest_folder_seconds: bothSides(/^kept$/, /^Error: /, async (t, options, clock) => {
    const { engine, call } = await startAgent(t, withLimits(options, { worker_idle_ms: 10 }));
    const delay = clock();
    await call('write', { path: 'f', content: 'kept' }, { guest: 'ann' });
    const isSwept = async () => {
      await until(() => !engine.workerPid('main')); // a worker sweeps when it starts
      await call('ls');
      return !fs.readdirSync(engine.path('state/agents/main/guests')).length;
    };
    await delay(isSwept);
    await isSwept();
    return call('read', { path: 'f' }, { guest: 'ann' });
  }),

  channel_timeout_ms: bothSides(/^re: hi$/, /silen|timed? ?out/i, async (t, options, clock) => {
    const [delay, answer] = [clock(), gate()];
    const { engine, telegram } = await startOnTelegram(t, withLimits(options, { poll_seconds: 0 }));
    telegram.fault = () => answer;
    return silentChannel(engine, telegram, delay, answer.open);
  }),

  channel_silence_ms: bothSides(/^re: hi$/, /silent/, async (t, options, clock) => {
    const delay = clock();
    const { engine, mock, mock: { socket } } = await startOnChat('slack', t, options);
    socket.pause();
    return silentChannel(engine, mock, delay, () => socket.resume());
  }),

  outbox_max_age_ms: bothSides(/^re: hi$/, /limits.outbox_max_age_ms/, async (t, options, clock) => {
    const { engine, telegram } = await startOnTelegram(t, options);
    const delay = clock();
    telegram.fault = (method) => (method === 'sendMessage' ? refusal(500, 'down') : undefined);
    telegram.say({ text: 'hi' });
    await until(() => telegram.callsOf('sendMessage').length || engine.logged('reply set aside').length);
    await delay(() => engine.logged('reply set aside').length);
    telegram.fault = () => undefined;
    return until(() => engine.logged('reply set aside')[0]?.reason ?? telegram.posts[0]?.text);
  }),

  outage_wait_ms: bothSides(/^back$/, /^Sorry/, outage),
  outage_notice_ms: bothSides(/^back$/, /is kept/, outage),

  pairing_code_ms: bothSides(/^0/, /^1.*code/, async (t, options, clock) => {
    const { engine, telegram } = await startOnTelegram(t,
      { ...options, channel: { dmPolicy: 'pairing', allowFrom: undefined } });
    const delay = clock();
    telegram.say({ text: 'knock' });
    const [, code] = (await telegram.posted())[0].text.match(/code (\w{8})/);
    await delay(async () => !(await engine.command('pairing', 'list')).pairings.length);
    const { status, stderr } = await engine.run(['pairing', 'approve', code]);
    return `${status} ${stderr}`;
  }),

  cluster_lease_ms: bothSides(/^a b$/, /^a$/, async (t, options, clock) => {
    const { nodes: [a], addNode } = await startCluster(t, { ...options, size: 1 });
    const members = async () => (await a.command('status')).nodes.map(({ node }) => node).join(' ');
    const delay = clock();
    await (await addNode('b')).crash();
    await delay(async () => await members() === 'a');
    return until(members);
  }),
};
