// What must hold after a run, besides what tests/channels/chats.mjs asks of each chat.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import { filesIn } from '../../stores/support.mjs';
import { JOB } from './world.mjs';

const READ_HISTORIES = `
  local found = {}
  for _, key in ipairs(redis.call('KEYS', 'ocl:main:session:*')) do found[key] = redis.call('LRANGE', key, 0, -1) end
  return cjson.encode(found)`;

/** Each session's key -> its lines, as "ROLE TEXT". */
function storedHistories({ redis }) {
  const describe = (lines) => lines.map((line) => JSON.parse(line)).map(({ role, text }) => `${role} ${text}`);
  return new Map(Object.entries(JSON.parse(redis.cli('EVAL', READ_HISTORIES, '0')))
    .map(([key, lines]) => [key.replace('ocl:main:session:', ''), describe(lines)]));
}

const echoed = (texts) => texts.flatMap((text) => [`user ${text}`, `assistant ${text}`]);

export function checkStoredHistories(world, conversations) {
  const stored = [...storedHistories(world)].filter(([key]) => !key.includes(':cron:')).map(([, lines]) => lines);
  assert.deepEqual(stored.sort(), conversations.map(({ owed }) => echoed(owed)).sort());
}

/** A node that takes a conversation back must not use the copy that it kept. */
export function checkPrompts({ provider }, conversations) {
  const places = new Map(conversations.flatMap(({ owed }) => owed.map((text, i) => [text, { owed, i }])));
  for (const { messages, last } of provider.requests.filter((request) => places.has(request.last.text))) {
    const { owed, i } = places.get(last.text);
    const seen = messages.map(({ role, text }) => `${role} ${text}`);
    assert.deepEqual(seen, echoed(owed.slice(0, i + 1)).slice(0, -1));
  }
}

/** Every run that was ever begun, oldest first, from Redis's own journal. */
function cronRuns({ redis }) {
  const journal = filesIn(redis.dir).filter((file) => file.endsWith('.incr.aof')).map((file) => fs.readFileSync(file));
  const records = journal.join('').match(/^\{"job":.*"turn":"cron:.*\}/gm).map((record) => JSON.parse(record));
  return records.filter(({ status }) => status === 'running').map(({ turn, slot }) => ({ turn, slot }));
}

/** Returns what the runs have answered, in order. */
export function checkCron(world) {
  const histories = new Map([...storedHistories(world)].filter(([key]) => key.includes(':cron:')));
  const runs = [...new Map(cronRuns(world).map((run) => [run.turn, run])).values()];
  assert.deepEqual(runs.filter(({ slot }, i) => slot <= runs[i - 1]?.slot), [], 'a slot fired again');
  assert.deepEqual([...histories.keys()].sort(), runs.map(({ turn }) => `agent:main:${turn}`).sort());
  return runs.map(({ turn }) => {
    const [, reply] = histories.get(`agent:main:${turn}`).join('\n').match(/^user tick\nassistant (tick \d+)$/) ?? [];
    return reply ?? assert.fail(`the history of ${turn} is not one turn`);
  });
}

// What a node sent while it was cut off, TCP may deliver as late again as the cut was long.
const blindUntil = ({ from, to }, leaseMs) => to + (to - from) + leaseMs;

/** A bot changes hands only when something befalls its holder, who lets go as soon as it can know. */
export function checkHolds({ events }, [channel, { holds }], leaseMs) {
  const isBlind = (node, time) => events.some((event) => (
    event.isBlind && event.node === node && event.from <= time && time <= blindUntil(event, leaseMs)));
  const wasDisturbed = (node, from, to) => events.some((event) => (
    event.node === node && event.to >= from - leaseMs && event.from <= to + leaseMs));
  let holder = holds[0];
  for (const hold of holds.slice(1)) {
    const what = `${channel}: ${JSON.stringify(hold)} after ${JSON.stringify(holder)}`;
    if (hold.node !== holder.node && !wasDisturbed(holder.node, holder.from, hold.from)) {
      assert.ok(isBlind(hold.node, hold.from), `${what}, which nothing had disturbed`);
    } else {
      const isPrompt = hold.node === holder.node || holder.to - hold.from < leaseMs;
      assert.ok(isPrompt || isBlind(holder.node, holder.to), `${what}, which did not let go`);
      holder = hold;
    }
  }
}

/** Only a fault makes a turn run again: a rolling restart or a change of config lets it finish. */
export function checkReplays({ provider, events }, leaseMs) {
  const askedAt = new Map();
  for (const { last: { text }, at } of provider.requests.filter(({ last }) => last.text !== JOB.prompt)) {
    const isExplained = ({ isFault, from, to }) => isFault && from <= at + leaseMs && to >= askedAt.get(text) - leaseMs;
    assert.ok(!askedAt.has(text) || events.some(isExplained), `the model was asked for ${text} again`);
    askedAt.set(text, at);
  }
}

/** A node may lose its cluster to a fault or to a slow machine, but not to an error of its own. */
export function checkLosses({ events }) {
  const restarts = events.filter(({ kind }) => kind === 'Redis restart');
  const isExplained = ({ cause, from }) => /lease could not be renewed|FENCED/.test(cause)
    || restarts.some((restart) => Math.abs(from - restart.from) < 1000 || (restart.from < from && from <= restart.to));
  assert.deepEqual(events.filter((event) => event.kind === 'loss' && !isExplained(event)), []);
}
