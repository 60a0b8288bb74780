// A gateway under load. Each phase is bounded by time, and gives { work: figure } for one product.
import { fork } from 'node:child_process';
import { once } from 'node:events';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { writeFiles } from '../../support/programs.mjs';
import { chat, healthOf, TEXT } from '../load.mjs';
import { lifetimeCpuMs, median, memory, timed } from '../measure.mjs';
import { sharedConfig } from './products.mjs';

const SCALE = Number(process.env.BENCH_SCALE ?? 1);
const SECONDS = { rest: 20, warmUp: 15, oneClient: 15, busy: 30, crowd: 3, mockAlone: 5 };
const PATIENCE_MS = 120_000;
const AGENTS = Object.keys(sharedConfig('').agents.entries);
const TURNS_A_CONVERSATION = 10;

const millisecondsOf = (phase, pace = 1) => SECONDS[phase] * 1000 * SCALE * pace;
const pssOf = (gateway) => memory(gateway.process.pid)['PSS MiB'];
const lastRequestKB = async (mock) => Number(await (await fetch(mock.url)).text()) / 1000;

export async function startMock(t) {
  const child = fork(new URL('mock.mjs', import.meta.url));
  t.after(() => child.disconnect());
  return (await once(child, 'message'))[0];
}

let conversations = 0;

/** Clients begin turns for so long, and then wait for their last answers, though not for ever. */
async function load(server, clients, milliseconds) {
  const start = performance.now();
  const counts = { sent: 0, answered: 0 };
  let firstError;
  const client = async (_, index) => {
    for (let n = 0, user; !n || performance.now() - start < milliseconds; n++) {
      if (n % TURNS_A_CONVERSATION === 0) user = `user${conversations++}`;
      counts.sent++;
      await chat(server, { agent: AGENTS[index % AGENTS.length], user }).then(() => counts.answered++, (error) => {
        firstError ??= error;
      });
    }
  };
  const patience = sleep(milliseconds + PATIENCE_MS, null, { ref: false });
  await Promise.race([Promise.all(Array.from({ length: clients }, client)), patience]);
  if (firstError) console.error(`a turn on port ${server.port} failed: ${firstError.message.slice(0, 300)}`);
  return { ...counts, perSecond: counts.answered * 1000 / (performance.now() - start) };
}

async function throughput(gateway, label, clients, milliseconds) {
  const before = lifetimeCpuMs(gateway.process.pid);
  const { sent, answered, perSecond } = await load(gateway, clients, milliseconds);
  return {
    [`${label}, turns a second`]: perSecond,
    [`${label}, CPU ms a turn`]: (lifetimeCpuMs(gateway.process.pid) - before) / answered,
    ...(answered < sent && { [`${label}, turns not answered`]: sent - answered }),
  };
}

async function starts(gateway, repeats) {
  const firstTurn = () => timed(() => gateway.start().then(() => chat(gateway, { agent: AGENTS[0], user: 'first' })));
  const fresh = await firstTurn();
  const later = [];
  while (later.length < repeats) {
    await gateway.stop();
    later.push(await firstTurn());
  }
  return {
    'start to first answered turn, new state, ms': fresh,
    'start to first answered turn, existing state, ms': median(later),
  };
}

async function atRest(gateway) {
  const withOne = pssOf(gateway);
  for (const agent of AGENTS.slice(1)) await chat(gateway, { agent, user: 'first' });
  const each = (pssOf(gateway) - withOne) / (AGENTS.length - 1);
  await sleep(millisecondsOf('rest'));
  const figures = memory(gateway.process.pid);
  return {
    'idle, 3 agents have answered, PSS MiB': figures['PSS MiB'],
    'of it anonymous': figures['of it anonymous'],
    'for each further active agent, PSS MiB': each,
  };
}

async function crowd(gateway) {
  let peak = 0;
  let slowest = 0;
  let result;
  const work = load(gateway, 200, millisecondsOf('crowd')).then((counts) => { result = counts; });
  const watch = async (look) => {
    for (; !result; await sleep(200)) await look();
  };
  await Promise.all([
    watch(() => { peak = Math.max(peak, pssOf(gateway)); }),
    watch(async () => { slowest = Math.max(slowest, await timed(() => Promise.race([healthOf(gateway)(), work]))); }),
  ]);
  return {
    '200 clients, peak PSS MiB': Math.max(peak, pssOf(gateway)),
    '200 clients, slowest /healthz ms': slowest,
    '200 clients, answered of 100 turns': 100 * result.answered / result.sent,
  };
}

export async function serving(t, product, mock) {
  const gateway = product.gateway(t, sharedConfig(mock.url));
  const figures = { ...await starts(gateway, product.repeats), ...await atRest(gateway) };
  await load(gateway, 3, millisecondsOf('warmUp', product.pace));
  Object.assign(figures,
    await throughput(gateway, 'one client', 1, millisecondsOf('oneClient', product.pace)),
    await throughput(gateway, '16 clients', 16, millisecondsOf('busy', product.pace)),
    { 'a request to the provider, kB': await lastRequestKB(mock) },
    await crowd(gateway));
  await gateway.finish();
  return figures;
}

/** OpenClaw's own prompt is about this large. */
export async function largePrompt(t, product, mock) {
  const gateway = product.gateway(t, sharedConfig(mock.url));
  const files = Object.fromEntries(['AGENTS', 'SOUL', 'IDENTITY'].map((name) => [`${name}.md`, TEXT.repeat(499)]));
  for (const agent of AGENTS) writeFiles(path.join(gateway.dir, agent), files);
  await gateway.start();
  await load(gateway, 16, millisecondsOf('warmUp', product.pace / 3));
  const figures = await throughput(gateway, '60 KB prompt, 16 clients', 16, millisecondsOf('busy', product.pace));
  await gateway.finish();
  return { ...figures, '60 KB prompt, a request to the provider, kB': await lastRequestKB(mock) };
}

/** The most that the driver can get, in turns a second, once it is warm. */
export async function throughputOfMock(mock) {
  await load(mock, 16, millisecondsOf('mockAlone') / 2);
  return (await load(mock, 16, millisecondsOf('mockAlone'))).perSecond;
}
