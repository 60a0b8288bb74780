// An engine on the stand-in for Telegram, Discord or Slack, with no pacing and short waits.
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { merge, startEngine } from '../support/engine.mjs';
import { cleanEnv, enginePath, occ } from '../support/programs.mjs';
import { until } from '../support/servers.mjs';
import * as discordMock from './discord.mjs';
import * as slackMock from './slack.mjs';
import { startTelegram } from './telegram.mjs';

export const QUICK = { send_pace_percent: 0, channel_backoff_ms: 10 };
export const QUICK_FOR_GUESTS = { ...QUICK, guest_turns_per_minute: 100_000 };

export async function startOnTelegram(t, { config = {}, limits, channel = {}, mock, ...rest } = {}) {
  const telegram = await startTelegram(t, mock);
  const running = await startEngine(t, {
    config: merge({ channels: { telegram: { ...telegram.config, ...channel } } }, config),
    limits: { ...QUICK, ...limits },
    ...rest,
  });
  await running.engine.waitForLog('account up');
  return { ...running, telegram };
}

export const services = {
  discord: { ...discordMock, start: discordMock.startDiscord, limit: 2000, postRoute: /^POST .*\/messages$/,
    lookupRoute: /^GET .*\/channels\//, tokenKey: 'token' },
  slack: { ...slackMock, start: slackMock.startSlack, limit: 4000, postRoute: /chat\.postMessage/,
    lookupRoute: /conversations\.info/, tokenKey: 'botToken' },
};

/**
 * Starts on Discord or Slack, with every room open.
 * channel is merged into the channel's config, and options go to the mock, which prepare(mock) may then change.
 * The model answers "re: " and the last word. The test fails if the engine breaks one of the service's rules.
 */
export async function startOn(name, t, { config = {}, channel, limits, options, prepare, up = true, ...rest } = {}) {
  const mock = await services[name].start(t, { limits: false, ...options });
  await prepare?.(mock);
  const { engine, provider } = await startEngine(t, {
    config: merge({ channels: { [name]: { ...mock.config, groupPolicy: 'open', ...channel } } }, config),
    limits: { ...QUICK_FOR_GUESTS, ...limits },
    script: ({ last }) => `re: ${last.text.split(' ').at(-1)}`,
    ...rest,
  });
  t.after(() => assert.deepEqual(mock.violations, []));
  if (up) await engine.waitForLog('account up');
  return { engine, provider, mock };
}

/** Resolves to the texts that were posted, once there are this many. */
export async function posted(mock, count) {
  await until(() => mock.posts.length >= count, `${count} posts`);
  return mock.posts.map(({ text }) => text);
}

export function command(engine, ...words) {
  const options = { encoding: 'utf8', env: cleanEnv(engine.dir) };
  const args = [...words, '--state-dir', engine.stateDir, '--json'];
  const { status, stdout, stderr } = spawnSync(enginePath, args, options);
  assert.equal(status, 0, stderr);
  return JSON.parse(stdout);
}

export const healthOf = (engine) => command(engine, 'status').accounts.map(({ health }) => health);

/** What occ says of a message with these facts. */
export function predict(engine, facts) {
  return JSON.parse(occ(['route', '--batch', 'gateway.bin'], { cwd: engine.dir, input: JSON.stringify(facts) }).stdout);
}

export const sessionsOf = (engine, agent) => [...new Set(engine.storedMessages(agent).map(({ session }) => session))];

/** Makes each of the gateway's writes fail, until the result is called. */
export function fillDisk(engine) {
  const limit = (size) => spawnSync('prlimit', ['--pid', engine.process.pid, `--fsize=${size}:`]).status;
  assert.equal(limit(1), 0);
  return () => assert.equal(limit('unlimited'), 0);
}

/** A script that calls the message tool with each of these, and then answers with the results. */
export const sending = (...orders) => ({ last, messages }) => (last.role === 'user'
  ? { calls: orders.map((order) => ({ name: 'message', arguments: order })) }
  : messages.filter(({ role }) => role === 'tool').map(({ text }) => text).join('\n'));

export const agentsOf = (engine) => engine.logged('message routed').map(({ agent }) => agent);
