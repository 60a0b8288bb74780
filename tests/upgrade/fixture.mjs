// Puts a fixture in place, and checks that all of it is found. The checks use only commands and messages.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import { fileURLToPath } from 'node:url';
import { refusal } from '../channels/telegram.mjs';
import { gate, until } from '../support/servers.mjs';
import {
  ANN, answer, askedIn, BOB, chat, CY, histories, listings, notesIn, OPENED_AT, startDeployment, STORE_AGENTS,
  TOKENS_PER_ANSWER,
} from './deployment.mjs';
import { loadFolder, loadRedis } from './snapshot.mjs';

const root = fileURLToPath(new URL('fixtures', import.meta.url));
export const RELEASES = fs.readdirSync(root);

/** The text of a turn that a test may cut off, and that a history may therefore have or lack. */
export const CUT_OFF = 'cut off';

/**
 * Starts the deployment, and gives it the data that a release wrote. kind is single or cluster. The result also has
 * engine, which has yet to start, and shown, which is what the release itself showed of that data.
 * The work that waits is held back until letWorkGoOn(), so that it can be seen to wait.
 */
export async function openFixture(t, release, kind, { isBackup = false } = {}) {
  const from = `${root}/${release}/${kind}`;
  const deployment = await startDeployment(t, OPENED_AT);
  const { provider, telegram, discord, redis } = deployment;
  const engine = kind === 'cluster' ? deployment.newEngine(true, 'a') : deployment.newEngine(false);
  loadFolder(`${from}/${isBackup ? 'backup' : 'state'}`, engine.stateDir);
  if (!isBackup) loadRedis(`${from}/redis.jsonl`, redis);
  const shown = JSON.parse(fs.readFileSync(`${from}/shown.json`));
  telegram.nextId = shown.updates.at(-1).update_id + 1;
  discord.onResume = (socket) => socket.sendJson({ op: 0, t: 'RESUMED', s: shown.discordResume.seq, d: {} });

  const released = gate();
  provider.script = async (request) => {
    if (/^(stalled|job )/.test(askedIn(request))) await released;
    return answer(request);
  };
  telegram.fault = (method) => (method === 'sendMessage' ? refusal(429, 'Too Many Requests') : undefined);
  return {
    ...deployment,
    engine,
    shown,
    letWorkGoOn() {
      telegram.fault = () => undefined;
      released.open();
    },
  };
}

const pick = (row, columns) => Object.fromEntries(columns.map((column) => [column, row[column]]));

/** A later release may list more columns. */
export function assertRows(rows, expected, ignored = []) {
  const columns = [...new Set(expected.flatMap(Object.keys))].filter((column) => !ignored.includes(column));
  const comparable = (list) => list.map((row) => pick(row, columns));
  assert.deepEqual(comparable(rows), comparable(expected));
}

const without = (jobs, name) => jobs.filter((job) => job.name !== name);
const textsTo = (telegram, chatId) => telegram.posts.filter((post) => post.chat === chatId).map(({ text }) => text);
export const notesOf = async (engine, token) => notesIn((await chat(engine, token, 'main', 'find tea', 'finder')).reply);

// The import numbers the rows afresh. It also loses two columns, for which old-data.test.mjs has tests to do.
async function checkListings({ shown }, engine, { isImported, cutOffTurns }) {
  const now = await listings(engine);
  assertRows(now.pairings, shown.pairings);
  assertRows(now.inbox, shown.inbox, isImported ? ['id'] : []);
  assertRows(now.outbox, shown.outbox, isImported ? ['id'] : []);
  assertRows(without(now.jobs, 'due-meanwhile'), without(shown.jobs, 'due-meanwhile'));
  assert.deepEqual(now.pins, isImported ? { 'in-files': 'a', 'in-sqlite': 'a' } : shown.pins);
  for (const [agent, before] of Object.entries(shown.tokens)) {
    const answers = (now.tokens[agent] - before) / TOKENS_PER_ANSWER;
    assert.ok(Number.isInteger(answers) && answers >= 0 && answers <= (cutOffTurns[agent] ?? 0),
      `${agent} had used ${before} tokens, and now has ${now.tokens[agent]}`);
  }
}

async function checkHistories({ shown }, engine) {
  const now = await histories(engine);
  for (const [agent, sessions] of Object.entries(shown.histories)) {
    for (const [key, before] of Object.entries(sessions)) {
      assert.deepEqual(now[agent][key]?.filter((line) => !line.endsWith(CUT_OFF)), before, key);
    }
  }
}

async function checkConversationsGoOn({ shown, provider }, engine) {
  for (const agent of STORE_AGENTS) {
    assert.equal((await chat(engine, shown.token, agent, 'go on')).reply, 're: go on');
    const { messages } = provider.requests.findLast(({ last }) => last.text === 'go on');
    assert.deepEqual(messages.map(({ text }) => text).filter((text) => !text.endsWith(CUT_OFF)),
      [`hello ${agent}`, `re: hello ${agent}`, 'zażółć "it"', 're: zażółć "it"', 'go on']);
  }
}

async function checkTokenAndBudget({ shown: { token } }, engine) {
  assert.equal(engine.generatedToken, token);
  assert.equal((await chat(engine, 'another-token', 'capped', 'hi')).status, 401);
  assert.equal((await chat(engine, token, 'capped', 'the last of three')).status, 200);
  assert.equal((await chat(engine, token, 'capped', 'one too many')).status, 429);
}

async function checkWaitingWork({ telegram, provider, letWorkGoOn }, engine) {
  letWorkGoOn();
  await telegram.posted(5);
  assert.deepEqual(textsTo(telegram, ANN), ['re: delayed']);
  assert.deepEqual(textsTo(telegram, BOB), ['re: stalled', 're: queued']);
  assert.deepEqual(textsTo(telegram, '-100').sort(), ['re: job due-meanwhile', 're: job unfinished']);
  const resumed = provider.requests.filter((request) => askedIn(request) === 'job unfinished');
  assert.deepEqual([...new Set(resumed.map(({ last }) => last.role))], ['tool']);
  await until(async () => (await engine.command('cron', 'list')).jobs.every(({ status, delivery }) => (
    status !== 'running' && delivery !== 'pending')), 'the jobs to end');
  const { jobs } = await engine.command('cron', 'list');
  assertRows(without(jobs, 'good'), [
    { name: 'due-meanwhile', status: 'ok', delivery: 'delivered' },
    { name: 'failing', status: 'failed', delivery: 'none' },
    { name: 'unfinished', status: 'ok', delivery: 'delivered' },
  ]);
}

async function checkSetAside({ telegram }, engine) {
  for (const [box, expected] of [['outbox', 're: refused'], ['inbox', 're: unanswerable']]) {
    const count = telegram.posts.length;
    await engine.command(box, 'retry', 'all');
    assertRows((await telegram.posted(count + 1)).slice(count), [{ chat: ANN, text: expected }]);
  }
}

async function checkSeenIds({ shown, telegram, provider }, engine) {
  const [asked, posted] = [provider.requests.length, telegram.posts.length];
  assert.equal((await engine.inbound('a repeat', { token: shown.token, id: 'seen' })).reply, 're: bridged');
  telegram.updates.push(...shown.updates.filter(({ message }) => message.text === 'note tea for Bob alone'));
  telegram.say({ user: BOB, text: 'after the repeat' });
  assertRows((await telegram.posted(posted + 1)).slice(posted), [{ chat: BOB, text: 're: after the repeat' }]);
  assert.deepEqual(provider.requests.slice(asked).map(askedIn), ['after the repeat']);
}

async function checkAccountNote({ shown, discord }) {
  await until(() => discord.sent('identify').length + discord.sent('resume').length, 'a connection to Discord');
  assert.deepEqual(discord.sent('identify'), []);
  const resumes = discord.sent('resume').map(({ d }) => d);
  assertRows(resumes, resumes.map(() => shown.discordResume));
}

/** Resolves to the reply. */
export async function converse(telegram, user, text) {
  const count = textsTo(telegram, user).length;
  telegram.say({ user, text });
  return until(() => textsTo(telegram, user)[count], `a reply to ${text}`);
}

async function checkNotes({ shown, telegram }, engine) {
  assertRows(await notesOf(engine, shown.token), shown.notes, ['score']);
  for (const [user, own] of [[ANN, 'tea for Ann alone'], [BOB, 'tea for Bob alone']]) {
    assert.deepEqual(notesIn(await converse(telegram, user, 'find tea')).map(({ text }) => text),
      [own, 'tea for the team', 'tea from Ann']);
  }
}

async function checkPairingRequest({ shown, telegram }, engine) {
  await engine.command('pairing', 'approve', shown.pairings.find(({ sender }) => sender === CY).code);
  await until(() => textsTo(telegram, CY).length, 'the word that Cy is let in');
  assert.equal(await converse(telegram, CY, 'thanks'), 're: thanks');
}

/**
 * engine runs, and is asked all but the histories, which come from the node that has the old state folder.
 * cutOffTurns has, by agent, the number of CUT_OFF turns that were begun.
 */
export async function findEverything(opened, engine, { oldNode = engine, isImported = false, cutOffTurns = {} } = {}) {
  await until(() => opened.telegram.callsOf('sendMessage').length, 'a try of the reply that waits');
  await checkListings(opened, engine, { isImported, cutOffTurns });
  await checkHistories(opened, oldNode);
  for (const check of [checkTokenAndBudget, checkConversationsGoOn, checkWaitingWork, checkSetAside, checkSeenIds,
    checkAccountNote, checkNotes, checkPairingRequest]) {
    await check(opened, engine);
  }
}
