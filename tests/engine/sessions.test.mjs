// Conversations: their prompt, their order, their window, and what survives a crash.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import { test } from 'node:test';
import { startEngine } from '../support/engine.mjs';
import { writeFiles } from '../support/programs.mjs';
import { never } from '../support/provider.mjs';
import { gate, until } from '../support/servers.mjs';

const lastTexts = (provider) => provider.requests.at(-1).messages.map(({ text }) => text);
const inWorkspace = { agents: { main: { workspace: './w', system_prompt: 'OPENING' } } };

test('the prompt is the config\'s text, then the workspace\'s files as they are now', async (t) => {
  const { engine, provider } = await startEngine(t, {
    config: inWorkspace, files: { 'w/SOUL.md': '\ufeffSOUL\r\n', 'w/AGENTS.md': 'RULES', 'w/TOOLS.md': 'UNREAD' },
  });
  await engine.chat('hi');
  assert.match(provider.requests[0].system, /^OPENING\n\n## AGENTS.md\n\nRULES\n\n## SOUL.md\n\nSOUL\n\nThe operator writes /);
  writeFiles(engine.dir, { 'w/AGENTS.md': 'ż'.repeat(30_000) });
  await engine.chat('hi');
  assert.equal(provider.requests[1].system.match(/ż/g).length, 20_000);
});

test('a worker keeps its last 256 histories ready, and reads an older one from the store again', async (t) => {
  const { engine, provider } = await startEngine(t);
  for (const user of ['older', 'newer']) await engine.chat('first', { user });
  await Promise.all([...Array(255).keys()].map((n) => engine.chat('hi', { user: `${n}` })));
  engine.query('agents/main/sessions.sqlite', "UPDATE messages SET line = json_set(line, '$.text', 'changed')");
  for (const [user, expected] of [['newer', 'first'], ['older', 'changed']]) {
    await engine.chat('again', { user });
    assert.equal(lastTexts(provider)[0], expected);
  }
});

test('a busy worker lets go of a history that rests, and reads it from the store again', async (t) => {
  const { engine, provider } = await startEngine(t, { limits: { worker_idle_ms: 200 } });
  await engine.chat('first');
  const rested = Date.now() + 200;
  engine.query('agents/main/sessions.sqlite', "UPDATE messages SET line = replace(line, 'first', 'reread')");
  while (Date.now() <= rested) await engine.chat('busy', { user: 'other' });
  await engine.chat('still busy', { user: 'other' });
  await engine.chat('second');
  assert.deepEqual(lastTexts(provider), ['reread', 're: reread', 'second']);
});

test('a prompt file cannot lead out of the workspace', async (t) => {
  const { engine, provider } = await startEngine(t, { config: inWorkspace, files: { 'w/real.md': 'INSIDE', 'outside.md': 'OUTSIDE' } });
  fs.symlinkSync('../outside.md', engine.path('w/AGENTS.md'));
  fs.symlinkSync('real.md', engine.path('w/SOUL.md'));
  await engine.chat('hi');
  assert.deepEqual(provider.requests[0].system.match(/INSIDE|OUTSIDE/g), ['INSIDE']);
});

test('each agent has its own workspace and store, for the owner alone', async (t) => {
  const { engine } = await startEngine(t, { config: { agents: { a: {}, b: { state_dir: './elsewhere' } } } });
  await engine.chat('for a', { agent: 'a' });
  await engine.chat('for b', { agent: 'b' });
  assert.deepEqual(engine.storedMessages('a').map(({ text }) => text), ['for a', 're: for a']);
  for (const name of ['state', 'state/agents/a/sessions.sqlite', 'state/workspaces/b', 'elsewhere/sessions.sqlite']) {
    assert.equal(fs.statSync(engine.path(name)).mode & 0o077, 0, name);
  }
});

test('/new starts afresh and keeps what was stored', async (t) => {
  const { engine, provider } = await startEngine(t);
  await engine.chat('old');
  assert.equal((await engine.chat(' /NEW ')).reply, 'Started a new conversation.');
  await engine.chat('/newer is a message');
  assert.deepEqual(lastTexts(provider), ['/newer is a message']);
  await engine.chat('/new and this');
  await engine.chat('more');
  await engine.restart();
  await engine.chat('last');
  assert.deepEqual(lastTexts(provider), ['and this', 're: and this', 'more', 're: more', 'last']);
  assert.equal(engine.storedMessages()[0].text, 'old');
});

for (const model of ['oa/small', 'an/small']) {
  test(`history is trimmed to the window of ${model}, and stored whole`, async (t) => {
    const { engine, provider } = await startEngine(t, {
      config: { tools: { deny: ['*'] }, agents: { defaults: { model, compaction: { enabled: false } } } },
      script: () => 'ok',
    });
    const text = (n) => `${n} ${'word '.repeat(40)}`;
    for (let n = 0; n < 40; n++) {
      if (n === 30) await engine.restart();
      await engine.chat(text(n));
      assert.ok(provider.requests.at(-1).raw.length < 1500 * 4);
      const sent = lastTexts(provider).filter((line) => line !== 'ok');
      assert.ok(sent.length > Math.min(n, 7));
      assert.deepEqual(sent, sent.map((_, i) => text(n + 1 - sent.length + i)));
    }
    const starts = new Set(provider.requests.map(({ messages }) => messages[0].text));
    assert.ok(starts.size < 12, 'the start of the prompt moves seldom, so that it stays cached');
    assert.equal(engine.storedMessages().length, 80);
  });
}

test('when the model says that the prompt is too long, less history is sent', async (t) => {
  const overflow = { status: 400, error: { code: 'context_length_exceeded' } };
  const { engine } = await startEngine(t, {
    config: { tools: { deny: ['*'] } }, script: ({ raw }) => (raw.length > 5000 ? overflow : 'ok'),
  });
  for (let n = 0; n < 10; n++) assert.equal((await engine.chat('x'.repeat(1000))).reply, 'ok');
  const { status, json } = await engine.chat('x'.repeat(6000));
  assert.deepEqual([status, json.error.code], [400, 'context_length_exceeded']);
  assert.equal((await engine.chat('short')).reply, 'ok');
});

test('many conversations run at once, each in order', async (t) => {
  const go = gate();
  const { engine, provider } = await startEngine(t, { script: ({ messages }) => go.then(() => `${messages.length}`) });
  const senders = Array.from({ length: 20 }, (_, n) => `s${n}`);
  const turns = [];
  for (const round of [1, 2, 3]) {
    turns.push(...senders.map((senderId) => engine.inbound(`round ${round}`, { senderId })));
    await until(() => engine.logged('message routed').length === turns.length);
  }
  await until(() => provider.requests.length >= senders.length);
  assert.ok(provider.requests.every(({ last }) => last.text === 'round 1'));
  go.open();
  assert.deepEqual((await Promise.all(turns)).map(({ reply }) => reply), ['1', '3', '5'].flatMap((n) => senders.map(() => n)));
});

test('every answered turn survives kill -9 under load', async (t) => {
  const { engine } = await startEngine(t);
  const answered = [];
  const clients = Array.from({ length: 8 }, async (_, client) => {
    for (let n = 0; ; n++) answered.push((await engine.chat(`${client}.${n}`, { user: `u${client}` })).reply);
  }).map((client) => client.catch(() => {}));
  await until(() => answered.length > 100);
  await engine.crash();
  await Promise.all(clients);
  const stored = new Set(engine.storedMessages().map(({ text }) => text));
  assert.deepEqual(answered.filter((reply) => !stored.has(reply)), []);
});

test('stored messages are answered after a crash, in order', async (t) => {
  const { engine, provider } = await startEngine(t, { script: () => never });
  for (const id of ['1', '2', '3']) {
    engine.inbound(`message ${id}`, { id }).catch(() => {});
    await until(() => engine.query('gateway.sqlite', 'SELECT id FROM inbox').length === Number(id));
  }
  await engine.crash();
  provider.script = ({ messages }) => `${messages.length}`;
  await engine.start();
  assert.equal((await engine.inbound('message 3', { id: '3' })).reply, '5');
  assert.deepEqual(engine.storedMessages().map(({ text }) => text), ['message 1', '1', 'message 2', '3', 'message 3', '5']);
});

test('a store from a newer release is refused and left as it is', async (t) => {
  const { engine } = await startEngine(t);
  await engine.chat('hi');
  await engine.stop();
  engine.query('agents/main/sessions.sqlite', 'PRAGMA user_version = 99');
  const before = fs.readFileSync(engine.path('state/agents/main/sessions.sqlite'));
  await engine.start();
  assert.match((await engine.chat('hi')).json.error.message, /format version 99, from a newer release/);
  assert.deepEqual(fs.readFileSync(engine.path('state/agents/main/sessions.sqlite')), before);
});

test('a turn that cannot be stored is not reported as answered', async (t) => {
  const { engine } = await startEngine(t, { wrap: ['prlimit', '--fsize=300000'], script: () => 'ok' });
  const large = 'x'.repeat(400_000);
  assert.equal((await engine.chat(large)).status, 503);
  assert.equal((await engine.inbound(large)).status, 503);
  assert.equal((await engine.request('/readyz')).status, 503);
  await until(async () => (await engine.request('/readyz')).status === 200);
  assert.equal((await engine.inbound('small')).reply, 'ok');
  assert.deepEqual(engine.storedMessages().map(({ text }) => text), ['small', 'ok']);
});
