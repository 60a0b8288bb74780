// Every row of limits.def, from both sides. A row that has no trial fails.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import { test } from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';
import { posted, startOn, startOnTelegram } from '../channels/start.mjs';
import { refusal } from '../channels/telegram.mjs';
import { startCluster } from '../cluster/support.mjs';
import { merge, startEngine } from '../support/engine.mjs';
import { occ, scratch, sourceDir } from '../support/programs.mjs';
import { never } from '../support/provider.mjs';
import { until } from '../support/servers.mjs';
import { send as handOff, startTeam } from '../team/support.mjs';
import { startAgent } from '../tools/support.mjs';
import { assertRefused, capped, connect, connectMany, holding, KIB, MIB, times, withMcpServer } from './support.mjs';
import { timeTrials } from './time-limits.mjs';

const read = (name) => fs.readFileSync(`${sourceDir}/${name}`, 'utf8');
const rows = [...read('stdlib/artifact/limits.def').matchAll(/^LIMIT\((\w+),\s+(\d+),\s+(\d+),\s+(\d+),/gm)]
  .map(([, name, ...numbers]) => [name, ...numbers.map(Number)]);

const TURN_BYTES = 2 * KIB; // what a turn counts for, besides its text
const start = (t, limits, options) => startEngine(t, { limits, wrap: capped(), ...options });

/** Asserts that at least so many milliseconds lie between one event and the next. */
function assertGaps(events, least) {
  const gaps = events.slice(1).map(({ at }, n) => at - events[n].at);
  assert.ok(least.every((ms, n) => gaps[n] >= 0.95 * ms), `${gaps}`);
}

/** Exactly so many of these are queued, and the next is refused with the limit's name. */
const queues = (value, fitting, status, send) => async (t, name) => {
  const { script, queue, release } = holding();
  const { engine } = await start(t, { [name]: value }, { script });
  for (let n = 0; n < fitting; n++) await queue(engine, () => send(engine, `${n}`));
  assertRefused(await send(engine, 'last'), status, new RegExp(`limits.${name}`));
  assert.deepEqual(await release(), Array(fitting).fill(200));
  assert.equal((await send(engine, 'last')).status, 200);
};

/** At a rate of two, two of three messages are answered, and one is refused for this cause. */
const admits = (cause, config, send) => async (t, name) => {
  const { engine } = await start(t, { [name]: 2 }, { config });
  const answers = await Promise.all(times(3, (n) => send(engine, n)));
  const refused = answers.filter(({ status }) => status !== 200);
  assert.equal(refused.length, 1);
  assertRefused(refused[0], 429, cause);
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
  ...timeTrials,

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
  guest_turns_per_minute: admits(/limits.guest_turns_per_minute/, {}, (engine) => engine.inbound('hi')),
  address_turns_per_minute: admits(/too many requests from this address/, { channels: { webchat: { public: true } } },
    (engine, n) => engine.request('/chat/messages',
      { token: null, body: { text: 'hi' }, headers: { 'x-visitor': `${n}`.padEnd(32, 'v') } })),

  async connections(t) {
    const { engine } = await start(t, { connections: 3, request_timeout_ms: 600_000 });
    const held = await connectMany(t, engine, 3);
    assert.match(await (await connect(t, engine)).ended, /^HTTP\/1.1 503.*limits.connections/s);
    for (const socket of held) assert.match(await socket.end('GET /healthz HTTP/1.0\r\n\r\n').ended, /^HTTP\/1.. 200/);
  },

  async concurrent_turns(t) {
    const { script, queue, release } = holding();
    const { engine, provider } = await start(t, { concurrent_turns: 2 }, { script });
    for (const user of 'abc') await queue(engine, () => engine.chat('hold', { user }));
    await until(() => provider.requests.length >= 2);
    await engine.command('status'); // time for a third to arrive
    assert.equal(provider.requests.length, 2);
    assert.deepEqual(await release(), [200, 200, 200]);
  },

  async cluster_node_turns(t) {
    const { script, release } = holding();
    const { nodes, provider } = await startCluster(t, { script, limits: { cluster_node_turns: 2 }, wrap: capped() });
    const turns = [];
    for (const user of 'abc') {
      turns.push(nodes[0].chat('hold', { user }));
      await until(() => provider.requests.length === turns.length);
      assert.equal(Boolean(nodes[1].workerPid('main')), turns.length > 2);
    }
    await release();
    for (const turn of turns) assert.equal((await turn).reply, 'ok');
  },

  async bot_turns_per_hour(t, name, most) {
    const { engine, mock } = await startOn('discord', t, { channel: { allowBots: true }, wrap: capped() });
    times(most + 1, (n) => mock.say({ text: `${n}`, bot: true }));
    await until(() => engine.logged('message dropped').some(({ reason }) => reason.includes(`limits.${name}`)));
    assert.deepEqual(await posted(mock, most), times(most, (n) => `re: ${n}`));
  },

  async handoff_depth(t, name, most) {
    const { engine } = await startTeam(t, { wrap: capped() });
    const chain = (depth, to = 'lab') => (depth ? handOff(to, chain(depth - 1, to === 'lab' ? 'desk' : 'lab')) : 'end');
    assert.match((await engine.chat(chain(most))).reply, /re: end/);
    assert.match((await engine.chat(chain(most + 1))).reply, /limits.handoff_depth/);
  },

  async handoffs_per_turn(t, name, most) {
    const { engine } = await startTeam(t, { wrap: capped() });
    const refusals = async (count) => {
      const { reply } = await engine.chat(JSON.stringify(times(count, () => JSON.parse(handOff('lab', 'hi'))[0])));
      return JSON.parse(reply).filter((result) => !result.includes('re: hi'));
    };
    assert.deepEqual(await refusals(most), []);
    assert.deepEqual((await refusals(most + 1)).map((result) => result.includes(`limits.${name}`)), [true]);
  },

  // Only a history that is not held shows what has been changed behind the worker's back.
  async history_cache_bytes(t) {
    const { engine, provider } = await start(t, { history_cache_bytes: 32 * KIB }, { script: () => 'ok' });
    for (const [size, expected] of [[KIB, /^x+$/], [33 * KIB, /^changed$/]]) {
      await engine.chat('x'.repeat(size), { user: `${size}` });
      engine.query('agents/main/sessions.sqlite', "UPDATE messages SET line = json_set(line, '$.text', 'changed')");
      await engine.chat('again', { user: `${size}` });
      assert.match(provider.requests.at(-1).messages[0].text, expected);
    }
  },

  async guest_folder_bytes(t) {
    const { call } = await startAgent(t, { limits: { guest_folder_bytes: 64 * KIB }, wrap: capped() });
    const write = (size) => call('write', { path: 'f', content: 'x'.repeat(size) }, { guest: `${size}` });
    assert.match(await write(60 * KIB), /^Wrote/); // the folder itself counts as 4 KiB
    assert.match(await write(60 * KIB + 1), /^Error: .*full/);
  },

  async guest_disk_reserve_bytes(t) {
    const wrap = [...capped(), 'unshare', '--map-root-user', '--mount', 'sh', '-c',
      'mkdir -m 700 state && mount -t tmpfs -o size=64m,mode=700 tmpfs state && exec "$@"', 'sh'];
    for (const [reserve, expected] of [[60 * MIB, /^Wrote/], [64 * MIB, /^Error: .*full/]]) {
      const { call } = await startAgent(t, { limits: { guest_disk_reserve_bytes: reserve }, wrap });
      assert.match(await call('write', { path: 'f', content: 'x' }, { guest: 'ann' }), expected);
    }
  },

  // A poll may be silent for its own length on top of channel_timeout_ms.
  async poll_seconds(t) {
    const { engine, telegram } = await startOnTelegram(t,
      { limits: { poll_seconds: 50, channel_timeout_ms: 500 }, wrap: capped() });
    await until(() => telegram.poller);
    const before = engine.log.length;
    await sleep(1000);
    assert.deepEqual([telegram.callsOf('getUpdates').at(-1).timeout, engine.logged('account down', before)], [50, []]);
    engine.compile(merge(engine.config, { gateway: { limits: { poll_seconds: 1 } } }));
    telegram.fault = (method, { timeout }) => (timeout ? never : undefined);
    await engine.restart();
    await engine.waitForLog('account down', before);
  },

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
    assertGaps(provider.requests, [200, 400]);
  },

  async worker_backoff_ms(t) {
    const { engine, provider } = await start(t, { worker_backoff_ms: 200 });
    provider.script = () => (
      provider.requests.length > 2 ? 'ok' : process.kill(engine.workerPid('main'), 'SIGKILL') && never);
    assert.equal((await engine.chat('hi')).reply, 'ok');
    assertGaps(provider.requests, [200, 400]);
  },

  async channel_backoff_ms(t) {
    const { telegram } = await startOnTelegram(t, { limits: { channel_backoff_ms: 200 }, wrap: capped() });
    const sends = () => telegram.callsOf('sendMessage');
    telegram.fault = (method) => (method === 'sendMessage' && sends().length < 3 ? refusal(500, 'down') : undefined);
    telegram.say({ text: 'hi' });
    await telegram.posted();
    assertGaps(sends(), [200, 400]);
  },

  async send_pace_percent(t) {
    const { telegram } = await startOnTelegram(t,
      { limits: { send_pace_percent: 150 }, script: () => 'word '.repeat(1000), wrap: capped() });
    telegram.say({ text: 'hi' });
    assertGaps(await telegram.posted(2), [1500]);
  },

  async reply_bytes(t, name, most) {
    const { engine } = await start(t, {}, { script: ({ last }) => 'x'.repeat(Number(last.text)) });
    assert.equal((await engine.chat(`${most}`)).reply.length, most);
    assertRefused(await engine.chat(`${most + 1}`, { user: 'other' }), 502, /limits.reply_bytes/);
  },

  async tool_rounds(t, name, most) {
    const script = ({ messages }) => (messages.filter(({ role }) => role === 'tool').length < Number(messages[0].text)
      ? { calls: [{ name: 'ls', arguments: { path: `${messages.length}` } }] } : 'done');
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
  guest_containers: ['sandbox/docker', 'at guest_containers'],
};

test('each limit has a trial', () => {
  assert.deepEqual(Object.keys({ ...trials, ...elsewhere }).sort(), rows.map(([name]) => name).sort());
  const stale = Object.entries(elsewhere).filter(([name, [file, title]]) => (
    ![name, title].every((text) => read(`tests/${file}.test.mjs`).includes(text))));
  assert.deepEqual(stale, []);
});

test('from both sides', { concurrency: 4 }, (group) => Promise.all(rows.filter(([name]) => trials[name])
  .map(([name, usual]) => group.test(name, (t) => trials[name](t, name, usual)))));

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
