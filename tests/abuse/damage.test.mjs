// Stored data that is damaged: the cause is named, the rest goes on, and the remains are left for repair.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import { test } from 'node:test';
import { startOnTelegram } from '../channels/start.mjs';
import { startCluster } from '../cluster/support.mjs';
import { startMemory } from '../memory/support.mjs';
import { filesIn, startOn } from '../stores/support.mjs';
import { startEngine } from '../support/engine.mjs';
import { never } from '../support/provider.mjs';
import { until } from '../support/servers.mjs';
import { assertRefused } from './support.mjs';

const PAGE = 4096;
const MALFORMED = 'sqlite: (file is not a database|database disk image is malformed)';

const damages = {
  'overwritten': (bytes) => bytes.fill('garbage'),
  'overwritten after its first page': (bytes) => bytes.fill('garbage', PAGE),
  'cut short': (bytes) => bytes.subarray(0, PAGE + 100),
};

/** Returns the bytes before and after. */
function harm(file, damage) {
  const sound = fs.readFileSync(file);
  const damaged = damage(Buffer.from(sound));
  fs.writeFileSync(file, damaged);
  return { sound, damaged };
}

/** Has SQLite move all into the file itself, and forget the pages that it holds. */
function harmInUse(engine, name) {
  engine.query(name, 'VACUUM');
  engine.query(name, 'PRAGMA wal_checkpoint(TRUNCATE)');
  return harm(`${engine.stateDir}/${name}`, damages['overwritten after its first page']);
}

for (const [how, damage] of Object.entries(damages)) {
  test(`gateway.sqlite ${how} stops the start, and is left as it is`, async (t) => {
    const { engine } = await startEngine(t);
    await engine.inbound('hi');
    await engine.stop();
    const file = engine.path('state/gateway.sqlite');
    const { damaged } = harm(file, damage);
    await assert.rejects(engine.start(), new RegExp(`gateway.${MALFORMED}`));
    assert.ok([73, 74].includes(await engine.exited));
    assert.ok(fs.readFileSync(file).equals(damaged));
  });

  test(`sessions.sqlite ${how} fails only its agent, whose messages wait for the repair`, async (t) => {
    const { engine, telegram } = await startOnTelegram(t, { config: { agents: { main: { default: true }, b: {} } } });
    await engine.chat('hi');
    await engine.stop();
    const file = engine.path('state/agents/main/sessions.sqlite');
    await until(() => !fs.existsSync(`${file}-wal`));
    const { sound, damaged } = harm(file, damage);
    await engine.start();
    telegram.say({ text: 'waits' });
    await engine.waitForLog('turn delayed');
    assertRefused(await engine.chat('hi'), 503, new RegExp(`sessions.${MALFORMED}`));
    assert.equal((await engine.chat('hi', { agent: 'b' })).reply, 're: hi');
    await engine.stop('SIGKILL');
    assert.ok(fs.readFileSync(file).equals(damaged));
    fs.writeFileSync(file, sound);
    await engine.start();
    assert.equal((await telegram.posted())[0].text, 're: waits');
  });

  test(`memory.sqlite ${how} fails only the memory tools of its agent`, async (t) => {
    const { engine, me, owner } = await startMemory(t);
    await me.store('the cat is grey');
    await engine.stop();
    const file = engine.path('state/agents/main/memory/memory.sqlite');
    engine.query('agents/main/memory/memory.sqlite', 'PRAGMA wal_checkpoint(TRUNCATE)');
    const { damaged } = harm(file, damage);
    await engine.start();
    for (const result of await me.round([['memory_search', { query: 'cat' }], ['memory_store', { text: 'more' }]])) {
      assert.match(result, /^Error: memory is out of order/);
    }
    assert.match((await engine.waitForLog('memory failed')).cause, /not a database|malformed/);
    await owner('other').store('the tea is green');
    assert.ok(fs.readFileSync(file).equals(damaged));
  });
}

test('gateway.sqlite damaged in use: nothing more is acknowledged, and the engine is not ready', async (t) => {
  const { engine, telegram } = await startOnTelegram(t);
  harmInUse(engine, 'gateway.sqlite');
  telegram.say({ text: 'hi' });
  assert.match((await engine.waitForLog('message not taken')).reason, new RegExp(`gateway.${MALFORMED}`));
  assertRefused(await engine.inbound('hi'), 503, new RegExp(`gateway.${MALFORMED}`));
  assert.equal(telegram.updates.length, 1);
  await until(async () => (await engine.request('/readyz')).status === 503);
  assert.equal((await engine.chat('hi')).reply, 're: hi');
});

/** Overwrites the pages of a stopped engine's gateway.sqlite that hold the text. Returns their repair. */
function harmPagesWith(engine, text) {
  engine.query('gateway.sqlite', 'VACUUM');
  engine.query('gateway.sqlite', 'PRAGMA wal_checkpoint(TRUNCATE)');
  const file = engine.path('state/gateway.sqlite');
  const { sound, damaged } = harm(file, (bytes) => {
    for (let at; (at = bytes.indexOf(text)) >= 0;) bytes.fill(0xff, at - at % PAGE, at - at % PAGE + PAGE);
    return bytes;
  });
  assert.ok(!sound.equals(damaged));
  return () => fs.writeFileSync(file, sound);
}

test('a budget that cannot be read is not taken for unspent', async (t) => {
  const { engine, provider } = await startEngine(t, { config: { agents: { thrifty: { budget: { daily_tokens: 1 } } } } });
  await engine.chat('spend');
  await engine.stop();
  const repair = harmPagesWith(engine, 'thrifty');
  await engine.start();
  assertRefused(await engine.chat('more'), 503, new RegExp(`gateway.${MALFORMED}`));
  await engine.restart(() => engine.stop().then(repair));
  assertRefused(await engine.chat('more'), 429, /daily_tokens/);
  assert.equal(provider.requests.length, 1);
});

test('a pairing that cannot be read is not taken for none, and the message waits for the repair', async (t) => {
  const { engine, telegram } = await startOnTelegram(t, { channel: { dmPolicy: 'pairing', allowFrom: undefined } });
  telegram.say({ text: 'knock' });
  await telegram.posted();
  const [{ code, name }] = (await engine.command('pairing', 'list')).pairings;
  await engine.command('pairing', 'approve', code);
  await telegram.posted(2);
  await engine.stop();
  const repair = harmPagesWith(engine, name);
  await engine.start();
  for (const words of [['list'], ['revoke', 'telegram', '42']]) {
    assert.match((await engine.run(['pairing', ...words])).stderr, new RegExp(`gateway.${MALFORMED}`));
  }
  telegram.say({ text: 'hi' });
  assert.match((await engine.waitForLog('message not taken')).reason, new RegExp(`gateway.${MALFORMED}`));
  await engine.restart(() => engine.stop().then(repair));
  assert.equal((await telegram.posted(3))[2].text, 're: hi');
});

test('sessions.sqlite damaged in use: no turn is reported as answered', async (t) => {
  const { engine } = await startEngine(t);
  await engine.chat('hi');
  harmInUse(engine, 'agents/main/sessions.sqlite');
  for (const user of ['owner', 'new']) {
    assertRefused(await engine.chat('again', { user }), 503, new RegExp(`sessions.${MALFORMED}`));
  }
});

test('memory.sqlite damaged in use: no note is reported as stored', async (t) => {
  const { engine, me } = await startMemory(t);
  await me.store('the cat is grey');
  harmInUse(engine, 'agents/main/memory/memory.sqlite');
  assert.match(await me.write({ text: 'more' }), /^Error: memory is out of order/);
  assert.match((await engine.waitForLog('memory failed')).cause, /malformed/);
  assert.deepEqual(engine.logged('worker lost'), []);
});

test('a damaged inbox entry is set aside, and those around it are answered', async (t) => {
  const { engine, telegram, provider } = await startOnTelegram(t, { script: () => never });
  ['1', '2', '3'].forEach((text) => telegram.say({ text }));
  await until(() => provider.requests.length && !telegram.updates.length);
  await engine.crash();
  engine.query('gateway.sqlite', 'UPDATE inbox SET message = substr(message, 1, 20) WHERE id = 2');
  provider.script = ({ last }) => last.text;
  await engine.start();
  assert.deepEqual((await telegram.posted(2)).map(({ text }) => text), ['1', '3']);
  await engine.run(['inbox', 'retry', 'all']);
  const [entry, ...others] = (await engine.command('inbox', 'list')).inbox;
  assert.deepEqual([entry.id, entry.state, others], [2, 'set-aside', []]);
  assert.match(entry.reason, /damaged/);
});

test('a damaged message in a cluster is set aside, and the next is answered', async (t) => {
  const { nodes: [node], provider, redis } = await startCluster(t, { size: 1, script: () => never });
  node.inbound('hi').catch(() => {});
  await until(() => provider.requests.length);
  await node.crash();
  redis.cli('HSET', redis.cli('KEYS', '*::job:*'), 'body', '{"te');
  provider.script = () => 'ok';
  await node.start();
  assert.equal((await node.inbound('next')).reply, 'ok');
  const [entry, ...others] = (await node.command('inbox', 'list')).inbox;
  assert.deepEqual([entry.state, others], ['set-aside', []]);
  assert.equal(entry.reason, 'no node can read it');
});

const spoilFirstMessage = {
  sqlite: ({ engine }) => engine.query('agents/main/sessions.sqlite',
    "UPDATE messages SET line = '{\"ro' WHERE id = 1"),
  file: ({ engine }) => filesIn(engine.path('state/agents/main/sessions'))
    .forEach((file) => harm(file, (bytes) => bytes.toString().replace('"role"', '"ro'))),
  redis: ({ redis }) => redis.cli('EVAL', `for _, key in ipairs(redis.call('KEYS', '*owner')) do
    redis.pcall('LSET', key, 0, '{"ro') end`, '0'),
};

for (const [kind, spoil] of Object.entries(spoilFirstMessage)) {
  test(`${kind}: a damaged message fails only its conversation, which can start afresh`, async (t) => {
    const started = await startOn(t, kind);
    const { engine } = started;
    await engine.chat('hi');
    await engine.restart(() => engine.stop().then(() => spoil(started)));
    assertRefused(await engine.chat('again'), 503, /stored message of this conversation is damaged/);
    assert.equal((await engine.chat('hi', { user: 'other' })).reply, 're: hi');
    assert.equal((await engine.chat('/new hello')).reply, 're: hello');
    await engine.restart();
    assert.equal((await engine.chat('again')).reply, 're: again');
  });
}

test('a session file that is overwritten in use is named and left, and others go on', async (t) => {
  const { engine } = await startOn(t, 'file');
  await engine.chat('hi');
  const [file] = filesIn(engine.path('state/agents/main/sessions'));
  const { damaged } = harm(file, (bytes) => bytes.fill('garbage\n'));
  assertRefused(await engine.chat('again'), 503, /owner-\w+\.jsonl has no format version/);
  assert.equal((await engine.chat('hi', { user: 'other' })).reply, 're: hi');
  assert.ok(fs.readFileSync(file).equals(damaged));
  assert.match((await engine.run(['sessions', 'list', 'main', 'gateway.bin'])).stderr, /owner-\w+\.jsonl/);
});
