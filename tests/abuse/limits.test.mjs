// Every row of limits.def, from both sides. A row that has no trial fails.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import { test } from 'node:test';
import { startOnTelegram } from '../channels/start.mjs';
import { startEngine } from '../support/engine.mjs';
import { occ, scratch, sourceDir } from '../support/programs.mjs';
import { never } from '../support/provider.mjs';
import { until } from '../support/servers.mjs';
import { startAgent } from '../tools/support.mjs';
import { assertRefused, capped, connect, connectMany, holding, KIB, withMcpServer } from './support.mjs';

const read = (name) => fs.readFileSync(`${sourceDir}/${name}`, 'utf8');
const rows = [...read('stdlib/artifact/limits.def').matchAll(/^LIMIT\((\w+),\s+(\d+),\s+(\d+),\s+(\d+),/gm)]
  .map(([, name, ...numbers]) => [name, ...numbers.map(Number)]);

const TURN_BYTES = 2 * KIB; // what a turn counts for, besides its text
const start = (t, limits, options) => startEngine(t, { limits, wrap: capped(), ...options });

/** Exactly so many of these are queued, and the next is refused with the limit's name. */
const queues = (value, fitting, status, send) => async (t, name) => {
  const { script, queue, release } = holding();
  const { engine } = await start(t, { [name]: value }, { script });
  for (let n = 0; n < fitting; n++) await queue(engine, () => send(engine, `${n}`));
  assertRefused(await send(engine, 'last'), status, new RegExp(`limits.${name}`));
  assert.deepEqual(await release(), Array(fitting).fill(200));
  assert.equal((await send(engine, 'last')).status, 200);
};

/** A model that never answers is given up, and no sooner than the limit says. */
const timesOut = (status, more) => async (t, name) => {
  const { engine } = await start(t, { [name]: 1000, ...more }, { script: () => never });
  const begun = Date.now();
  assertRefused(await engine.chat('hi'), status, new RegExp(`limits.${name}`));
  assert.ok(Date.now() - begun >= 990);
};

/** A file of the default size reaches the model, and one with a byte more does not. */
const attaches = (head, fields, taken) => async (t, name, most) => {
  const { telegram, provider } = await startOnTelegram(t, { script: () => 'ok', wrap: capped() });
  for (const size of [most, most + 1]) {
    telegram.files.set(`${size}`, Buffer.from(head.padEnd(size, 'x'), 'latin1'));
    telegram.say({ user: size, ...fields(`${size}`) });
    await telegram.posted(size - most + 1);
  }
  assert.match(provider.requests[0].last.text, taken);
  assert.match(provider.requests[1].last.text, /too large to read/);
};

/** Each gets the test, the limit's name and its default. */
const trials = {
  async request_bytes(t) {
    const { engine } = await start(t, { request_bytes: 2000 });
    const send = (size) => engine.request('/v1/inbound',
      { body: '{"channel":"c","senderId":"1","text":"a"}'.padEnd(size) });
    assert.equal((await send(2000)).status, 200);
    assertRefused(await send(2001), 413, /limit of 2000 bytes/);
  },

  async address_connections(t, name, share) {
    const { engine } = await start(t, { connections: share + 1, request_timeout_ms: 600_000 });
    const [oldest] = await connectMany(t, engine, share + 1, '127.0.0.2');
    await connect(t, engine, '127.0.0.3');
    assert.match(await oldest.ended, /^HTTP\/1.1 503.*limits.address_connections/s);
    assert.match(await (await connect(t, engine, '127.0.0.4')).ended, /^HTTP\/1.1 503.*limits.connections/s);
  },

  queued_turns: queues(3, 3, 503, (engine, user) => engine.chat('hold', { user })),
  conversation_turns: queues(3, 3, 503, (engine) => engine.chat('hold')),
  queued_bytes: queues(2 * (TURN_BYTES + 4) + 1, 3, 503, (engine, user) => engine.chat('hold', { user })),
  sender_queued_bytes: queues(2 * (TURN_BYTES + 4), 2, 429, (engine) => engine.inbound('hold')),
  turn_timeout_ms: timesOut(504),
  provider_timeout_ms: timesOut(504, { provider_retries: 0 }),

  async provider_retries(t, name, retries) {
    let failures = retries;
    const { engine, provider } = await start(t, {}, { script: () => (failures-- > 0 ? { status: 500 } : 'ok') });
    assert.equal((await engine.chat('hi')).reply, 'ok');
    failures = retries + 1;
    assertRefused(await engine.chat('hi'), 502, /500/);
    assert.equal(provider.requests.length, 2 * (retries + 1));
  },

  async provider_backoff_ms(t) {
    const { engine, provider } = await start(t, { provider_backoff_ms: 200 }, { script: () => ({ status: 500 }) });
    await engine.chat('hi');
    const [first, second, third] = provider.requests.map(({ at }) => at);
    assert.ok(second - first >= 195 && third - second >= 395, `${second - first}, ${third - second}`);
  },

  async reply_bytes(t, name, most) {
    const { engine } = await start(t, {}, { script: ({ last }) => 'x'.repeat(Number(last.text)) });
    assert.equal((await engine.chat(`${most}`)).reply.length, most);
    assertRefused(await engine.chat(`${most + 1}`, { user: 'other' }), 502, /limits.reply_bytes/);
  },

  async tool_rounds(t, name, most) {
    const script = ({ messages }) => (messages.filter(({ role }) => role === 'tool').length < Number(messages[0].text)
      ? { calls: [{ name: 'ls' }] } : 'done');
    const { engine } = await startAgent(t, { script, wrap: capped() });
    assert.equal((await engine.chat(`${most}`)).reply, 'done');
    assertRefused(await engine.chat(`${most + 1}`, { user: 'other' }), 502, /limits.tool_rounds/);
  },

  async tool_output_bytes(t, name, most) {
    const { call } = await startAgent(t, {
      agent: { tools: ['s__*'] }, config: await withMcpServer(t, 1), wrap: capped(),
    });
    await until(async () => await call('s__t0', { size: 1 }) === 'x');
    assert.equal((await call('s__t0', { size: most })).length, most);
    assert.equal((await call('s__t0', { size: most + 1 })).slice(most), '\n[cut: 1 more bytes]');
  },

  async set_aside_per_day(t, name, most) {
    const { engine } = await start(t, { guest_turns_per_minute: 1000 }, { config: { agents: { a: {}, b: {} } } });
    const ownerless = await Promise.all(Array.from({ length: most }, () => engine.inbound('hi')));
    ownerless.forEach((answer) => assertRefused(answer, 404, /no default agent$/));
    assertRefused(await engine.inbound('hi'), 404, /limits.set_aside_per_day/);
    await until(async () => (await engine.command('inbox', 'list')).inbox.length === most);
  },

  attachment_image_bytes: attaches('\x89PNG\r\n\x1a\n', (id) => ({ photo: [{ file_id: id }] }), /a picture\]/),
  attachment_text_bytes: attaches('', (id) => ({ document: { file_id: id, mime_type: 'text/plain' } }), /text follows/),
};

/** Limits that are tried beside their feature: the file, which must set the limit, and words of the test's title. */
const elsewhere = {
  request_timeout_ms: ['engine/limits', 'a client that is slow to send is cut off'],
  connections: ['engine/limits', 'connections past the cap'],
  concurrent_turns: ['engine/limits', 'turns run a few at a time'],
  guest_turns_per_minute: ['channels/delivery', 'a flooding guest is told once'],
  address_turns_per_minute: ['engine/limits', 'visitors are also counted by address'],
  history_cache_bytes: ['tools/loop', 'wherever the history is cut'],
  tool_timeout_ms: ['tools/interruption', 'a round that runs out of time'],
  guest_folder_bytes: ['sandbox/guest-folders', 'a folder has a size'],
  guest_folder_seconds: ['sandbox/guest-folders', 'a folder that has gone unchanged'],
  guest_disk_reserve_bytes: ['sandbox/guest-folders', 'guests leave a reserve'],
  guest_containers: ['sandbox/docker', 'at guest_containers'],
  handoff_depth: ['team/delegate', 'passes through only so many agents'],
  handoffs_per_turn: ['team/delegate', 'agents that never stop asking'],
  handoff_wait_ms: ['team/delegate', 'a wait is bounded'],
  worker_idle_ms: ['engine/workers', 'stops when idle'],
  worker_hang_ms: ['engine/workers', 'a worker is replaced and its turn answered'],
  worker_backoff_ms: ['engine/workers', 'replaced ever more slowly'],
  store_wait_ms: ['stores/redis', 'while Redis is down'],
  drain_timeout_ms: ['engine/lifecycle', 'a message that outlasts the drain'],
  seen_id_seconds: ['engine/inbound', 'an id is forgotten after its time'],
  channel_timeout_ms: ['channels/telegram', 'a poll that gets no answer'],
  channel_silence_ms: ['chat/websocket', 'a quiet server that answers pings'],
  channel_backoff_ms: ['chat/discord', 'resumes that keep failing come further apart'],
  poll_seconds: ['channels/telegram', 'a poll that gets no answer'],
  send_pace_percent: ['channels/delivery', 'sends keep to the channel'],
  outbox_max_age_ms: ['channels/delivery', 'a reply that has waited too long'],
  bot_turns_per_hour: ['chat/both', 'capped when it is allowed'],
  pairing_code_ms: ['channels/operator', 'a code expires'],
  cluster_lease_ms: ['cluster/members', 'once its lease runs out'],
  cluster_node_turns: ['cluster/queue', 'a full node leaves work to another'],
};

test('each limit has a trial', () => {
  assert.deepEqual(Object.keys({ ...trials, ...elsewhere }).sort(), rows.map(([name]) => name).sort());
  const stale = Object.entries(elsewhere).filter(([name, [file, title]]) => (
    ![name, title].every((text) => read(`tests/${file}.test.mjs`).includes(text))));
  assert.deepEqual(stale, []);
});

for (const [name, usual] of rows.filter(([name]) => trials[name])) test(name, (t) => trials[name](t, name, usual));

const everyLimit = (pick) => Object.fromEntries(rows.map(([name, , least, most]) => [name, pick(least, most)]));

for (const [end, atEnd, pastEnd] of [
  ['least', (least) => least, (least) => least - 1],
  ['most', (least, most) => most, (least, most) => most + 1],
]) {
  test(`occ takes the ${end} of each limit, and names each that is one past it`, () => {
    const check = (pick) => occ(['check', 'c.json'],
      { cwd: scratch({ 'c.json': { gateway: { limits: everyLimit(pick) } } }) });
    assert.equal(check(atEnd).status, 0);
    const { status, stdout } = check(pastEnd);
    const errors = stdout.split('\n').filter((line) => line.includes('error:')).join('\n');
    assert.equal(status, 1);
    assert.deepEqual(rows.map(([name]) => name).filter((name) => !new RegExp(`\\b${name}\\b`).test(errors)), []);
  });
}

test('with every limit at its most, the engine answers in no more memory', async (t) => {
  const { engine, telegram } = await startOnTelegram(t, { limits: everyLimit((least, most) => most), wrap: capped() });
  telegram.say({ text: 'hi' });
  assert.equal((await telegram.posted())[0].text, 're: hi');
  assert.equal((await engine.chat('hi')).reply, 're: hi');
});
