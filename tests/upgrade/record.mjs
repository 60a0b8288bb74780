// Has a release write a fixture, which is never edited afterwards.
// usage: OCL_BUILD=FOLDER_WITH_ITS_PROGRAMS tests/run tests/upgrade/record.mjs tests/upgrade/fixtures/NAME
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { test } from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';
import { refusal } from '../channels/telegram.mjs';
import { writeFiles } from '../support/programs.mjs';
import { never } from '../support/provider.mjs';
import { until } from '../support/servers.mjs';
import {
  ANN, answer, askedIn, BOB, chat, CY, histories, kill, listings, notesIn, RECORDED_AT, startDeployment,
  STORE_AGENTS,
} from './deployment.mjs';
import { entriesIn, redisAsText, saveFolder } from './snapshot.mjs';

// A single node stores the tokens used every two seconds, and nothing shows that it has.
const LEDGER_WAIT_MS = 3000;

const fixture = process.argv[2];
assert.ok(fixture && !fs.existsSync(fixture), 'name a folder that does not exist yet');

function misbehave({ provider, telegram }) {
  provider.script = (request) => {
    const asked = askedIn(request);
    if (['unanswerable', 'job failing'].includes(asked)) return { status: 400, error: { message: 'not today' } };
    return asked === 'stalled' || (asked === 'job unfinished' && request.last.role === 'tool') ? never : answer(request);
  };
  telegram.fault = (_, { text }) => ({
    're: refused': refusal(403, 'Forbidden: bot was blocked by the user'),
    're: delayed': refusal(429, 'Too Many Requests', { retry_after: 60 }),
  })[text];
}

async function useTheApi(engine, token) {
  const say = async (agent, text) => assert.equal((await chat(engine, token, agent, text)).reply, `re: ${text}`);
  for (const agent of [...STORE_AGENTS, 'capped']) {
    for (const text of [`hello ${agent}`, 'zażółć "it"']) await say(agent, text);
  }
  await say('main', 'note tea for the owner');
  await say('main', 'share tea for the team');
  assert.equal((await engine.inbound('bridged', { token, id: 'seen' })).reply, 're: bridged');
}

/** Resolves to the updates that the bot took. */
async function useTelegram(engine, { telegram, provider }) {
  const updates = [];
  const say = (user, text) => updates.push(telegram.say({ user, text }));
  const nextPost = async (cause) => {
    const count = telegram.posts.length;
    await cause();
    return (await telegram.posted(count + 1))[count].text;
  };
  for (const user of [ANN, BOB, CY]) {
    const [, code] = (await nextPost(() => say(user, 'knock'))).match(/code (\w{8})/);
    if (user !== CY) await nextPost(() => engine.command('pairing', 'approve', code));
  }
  await nextPost(() => say(ANN, 'note tea for Ann alone'));
  await nextPost(() => say(ANN, 'share tea from Ann'));
  await nextPost(() => say(BOB, 'note tea for Bob alone'));
  await nextPost(() => say(ANN, 'unanswerable'));
  for (const text of ['refused', 'delayed']) say(ANN, text);
  for (const text of ['stalled', 'queued']) say(BOB, text);
  await until(() => !telegram.updates.length && provider.requests.some(({ last }) => last.text === 'stalled'));
  await until(async () => (await listings(engine)).outbox.filter(({ reason }) => reason).length === 2);
  return updates;
}

async function useDiscord({ discord }) {
  discord.say({ text: 'hello from Discord' });
  await until(() => discord.posts.length);
}

/** Resolves to the place from which the release itself resumes Discord's events. */
async function resumePoint(engine, { discord }) {
  await engine.start();
  const { session_id, seq } = (await until(() => discord.sent('resume')[0])).d;
  await kill(engine);
  return { session_id, seq };
}

async function runJobs(engine, { provider }) {
  for (const name of ['good', 'failing', 'unfinished']) await engine.command('cron', 'run', name);
  await until(() => provider.requests.some((request) => askedIn(request) === 'job unfinished' && request.last.role === 'tool'));
  await until(async () => {
    const { jobs } = await listings(engine);
    return jobs.some(({ delivery }) => delivery === 'delivered') && jobs.some(({ status }) => status === 'failed');
  });
}

/** The kernel stamps a file with the true time, and a session's file has its last activity there. */
function moveFileTimes(folder, byMs) {
  for (const { name, status } of entriesIn(folder)) {
    const time = new Date(status.mtimeMs + byMs);
    fs.utimesSync(path.join(folder, name), time, time);
  }
}

for (const kind of ['single', 'cluster']) {
  test(kind, async (t) => {
    const deployment = await startDeployment(t, RECORDED_AT);
    misbehave(deployment);
    const engine = await (kind === 'cluster' ? deployment.newEngine(true, 'a') : deployment.newEngine(false)).start();
    const token = engine.generatedToken;
    await useTheApi(engine, token);
    const updates = await useTelegram(engine, deployment);
    await useDiscord(deployment);
    await runJobs(engine, deployment);
    const notes = notesIn((await chat(engine, token, 'main', 'find tea', 'searcher')).reply);
    const shown = { token, ...await listings(engine), notes, histories: await histories(engine), updates };
    await sleep(LEDGER_WAIT_MS);
    if (kind === 'single') await engine.command('backup', 'backup', 'gateway.bin');
    await kill(engine);

    const to = path.join(fixture, kind);
    for (const folder of kind === 'single' ? ['state', 'backup'] : ['state']) {
      moveFileTimes(engine.path(folder), deployment.clockOffsetMs);
      saveFolder(engine.path(folder), path.join(to, folder));
    }
    writeFiles(to, { 'redis.jsonl': redisAsText(deployment.redis) });
    shown.discordResume = await resumePoint(engine, deployment);
    writeFiles(to, { 'shown.json': `${JSON.stringify(shown, null, 1)}\n` });
  });
}
