// Histories as release 0.1.0 stored them open whole, and go on. version-1/record.mjs made the samples.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { test } from 'node:test';
import { merge } from '../support/engine.mjs';
import { sourceDir, writeFiles } from '../support/programs.mjs';
import { never } from '../support/provider.mjs';
import { until } from '../support/servers.mjs';
import { exportOf, filesIn, importText, keysOf, KINDS, lastTexts, OWNER, sessions, startOn } from './support.mjs';
import { configAt, FILES, onModel, REASONERS, TOOL_PICTURE, USER_PICTURE } from './version-1/setting.mjs';

const DATABASE = 'agents/main/sessions.sqlite';
const sample = (name) => path.join(sourceDir, 'tests/stores/version-1', name);
const parseLines = (text) => text.trim().split('\n').map((line) => JSON.parse(line));
const readLines = (file) => parseLines(fs.readFileSync(file, 'utf8'));
const keyOf = (user) => `agent:main:openai-user:${user}`;

/** Of lines that are headers and messages, the messages by their session. */
function bySession(lines) {
  const found = {};
  let messages;
  for (const line of lines) {
    if (line.session) messages = found[line.session] ??= [];
    else messages.push(line);
  }
  return found;
}

// Each puts its sample in place, and gives the lines that it holds.
const install = {
  sqlite({ engine }) {
    writeFiles(engine.stateDir, { [DATABASE]: fs.readFileSync(sample('sessions.sqlite')) });
    return engine.query(DATABASE, 'SELECT * FROM messages ORDER BY id').flatMap(({ session, line }) => [{ session }, JSON.parse(line)]);
  },
  file({ engine }) {
    return filesIn(sample('sessions')).flatMap((file) => {
      writeFiles(engine.path('state/agents/main/sessions'), { [path.basename(file)]: fs.readFileSync(file) });
      return readLines(file);
    });
  },
  redis({ redis }) {
    const commands = readLines(sample('redis.jsonl'));
    execFileSync('redis-cli', ['-p', redis.port], { input: commands.map((words) => words.map((word) => JSON.stringify(word)).join(' ')).join('\n') });
    return commands.filter(([verb]) => verb === 'RPUSH')
      .flatMap(([, key, line]) => [{ session: key.replace('ocl:main:session:', '') }, JSON.parse(line)]);
  },
  async export({ engine }) {
    await importText(engine, fs.readFileSync(sample('export.jsonl')));
    return readLines(sample('export.jsonl'));
  },
};

const ownersFile = (engine) => filesIn(engine.path('state/agents/main/sessions')).find((file) => /owner.*jsonl$/.test(file));
const versionOf = {
  sqlite: ({ engine }) => engine.query(DATABASE, 'PRAGMA user_version')[0].user_version,
  file: ({ engine }) => readLines(ownersFile(engine))[0].version,
  redis: ({ redis }) => Number(redis.cli('GET', 'ocl:main:version')),
};

async function startAgent(t, source, model = 'oa/one') {
  const started = await startOn(t, source === 'export' ? 'sqlite' : source, { files: FILES });
  await started.engine.reload(merge(configAt(started.provider.url), onModel(model)));
  // The samples' signatures are from another run of the stand-in.
  started.provider.seals.trustsUnknown = true;
  return started;
}

async function startWithSample(t, source, model) {
  const started = await startAgent(t, source, model);
  return { ...started, stored: bySession(await install[source](started)) };
}

const THOUGHTS = ['First thought.', 'Second thought.'];
const signaturesIn = (value) => [...JSON.stringify(value).matchAll(/signature\\*":\\*"([^"\\]+)/g)].map(([, token]) => token);

/** What a line of either version says, in one shape. */
function gist(line) {
  const { turn, createdMs, role, text, speaker, callId, isError, firstKept, model } = line;
  const parts = (type) => (line.parts ?? []).filter((part) => part.type === type);
  const reasoning = JSON.stringify([line.replay, parts('reasoning')]);
  return {
    turn, createdMs, role, text, speaker, callId, isError, firstKept, model,
    pictures: (line.images ?? parts('picture')).map(({ mediaType, base64 }) => [mediaType, base64]),
    calls: (line.calls ?? parts('call')).map((call) => [call.id, call.name, call.arguments ?? call.text, call.replay]),
    signatures: signaturesIn(line),
    thoughts: ['First', 'Second'].filter((word) => reasoning.includes(word)),
  };
}

const gists = (lines) => Object.fromEntries(Object.entries(lines).map(([key, messages]) => [key, messages.map(gist)]));

for (const source of [...KINDS, 'export']) {
  test(`${source}: every message is exported and shown`, async (t) => {
    const { engine, stored } = await startWithSample(t, source);
    assert.equal(Object.keys(stored).length, 7);
    assert.deepEqual(gists(bySession(parseLines(await exportOf(engine)))), gists(stored));
    for (const [key, messages] of Object.entries(stored)) {
      const shown = messages.map(({ role, speaker, text = '', images = [], calls = [] }) => [role, [
        speaker ? `${speaker}: ${text}` : text, ...images.map(({ mediaType }) => `[${mediaType}]`),
        ...calls.map((call) => `[${call.name} ${call.arguments}]`)].join(' ').trim()]);
      assert.deepEqual((await sessions(engine, 'show', 'main', key)).messages.map(({ role, text }) => [role, text]), shown);
    }
  });

  for (const model of ['oa/one', 'an/two', 're/one', 'ge/one', 'ol/one']) {
    test(`${source}: each conversation goes on with ${model}`, async (t) => {
      const { engine, provider, stored } = await startWithSample(t, source, model);
      const goOn = async (user) => {
        assert.equal((await engine.chat('go on', { user })).reply, 're: go on');
        return provider.requests.at(-1);
      };
      const { messages, pictures } = await goOn('owner');
      assert.equal(messages[0].text, 'read nothing');
      assert.deepEqual(messages.flatMap(({ calls }) => calls.map((call) => call.arguments.path)),
        ['absent', ...Array(4).fill('chart.png')]);
      assert.deepEqual(pictures.map(({ data }) => Buffer.from(data, 'base64')), [TOOL_PICTURE, TOOL_PICTURE, USER_PICTURE]);
      assert.match((await goOn('talker')).messages[0].text, /They listed words/);
      for (const user of Object.keys(REASONERS)) {
        assert.match((await goOn(user)).messages.find(({ role }) => role === 'tool').text, /interrupted/);
      }
      await engine.inbound('and I', { senderName: 'Cy', peer: { kind: 'group', id: 'club' } });
      assert.deepEqual(lastTexts(provider), ['Ann: I am Ann', 'Noted.', 'Bob: I am Bob', 'Noted.', 'Cy: and I']);
      const sent = provider.requests.map(({ raw }) => raw).join();
      assert.deepEqual(signaturesIn(stored).filter((token) => sent.includes(token)), []);
    });
  }
}

for (const kind of KINDS) {
  test(`${kind}: reading leaves version 1, and the first turn makes it 2 and loses nothing`, async (t) => {
    const started = await startWithSample(t, kind);
    const { engine, stored } = started;
    await keysOf(engine);
    await sessions(engine, 'show', 'main', OWNER);
    await exportOf(engine);
    await engine.command('backup', 'copy', 'gateway.bin');
    assert.equal(versionOf[kind](started), 1);
    await engine.chat('go on');
    assert.equal(versionOf[kind](started), 2);
    const now = bySession(parseLines(await exportOf(engine)));
    assert.deepEqual(now[OWNER].splice(-2).map(({ text }) => text), ['go on', 're: go on']);
    assert.deepEqual(gists(now), gists(stored));
  });

  test(`${kind}: a session of version 1 can be deleted`, async (t) => {
    const { engine, stored } = await startWithSample(t, kind);
    await sessions(engine, 'delete', 'main', OWNER);
    assert.deepEqual((await keysOf(engine)).sort(), Object.keys(stored).filter((key) => key !== OWNER).sort());
  });
}

for (const [style, model] of Object.entries(REASONERS)) {
  test(`a turn that was cut off in a tool is taken up with its picture and its ${style}`, async (t) => {
    const { engine, provider } = await startAgent(t, 'sqlite', model);
    provider.script = () => never;
    const lost = assert.rejects(engine.inbound('wait'));
    await until(() => provider.requests.length);
    await Promise.all([engine.crash(), lost]);
    // The message that waits in the inbox becomes the one whose turn the sample has.
    fs.rmSync(engine.path('state/agents/main'), { recursive: true });
    const [, step] = bySession(install.sqlite({ engine }))[keyOf(style)];
    engine.query('gateway.sqlite', `UPDATE inbox SET session = '${keyOf(style)}', turn = '${step.turn}'`);
    provider.script = () => 'done';
    await engine.start();
    await until(() => engine.storedMessages().at(-1).text === 'done');

    const { body, pictures, last } = provider.requests.at(-1);
    assert.match(last.text, /interrupted/);
    assert.deepEqual(pictures.map(({ data }) => data), [USER_PICTURE.toString('base64')]);
    const sent = body.messages.find(({ role }) => role === 'assistant');
    assert.deepEqual(signaturesIn(sent), signaturesIn(step));
    const [words, expected] = {
      thinking: () => [sent.content.flatMap((block) => block.thinking ?? []), THOUGHTS],
      reasoning_content: () => [sent.reasoning_content, THOUGHTS.join('')],
      reasoning_details: () => [sent.reasoning_details.map(({ text }) => text), THOUGHTS],
      extra_content: () => [sent.tool_calls[0].extra_content, JSON.parse(step.calls[0].replay)],
    }[style]();
    assert.deepEqual(words, expected);
  });
}

test('a file whose header was laid out afresh is raised to version 2 as well', async (t) => {
  const started = await startWithSample(t, 'file');
  const file = ownersFile(started.engine);
  fs.writeFileSync(file, fs.readFileSync(file, 'utf8').replace(/.*/, `{ "note": 1, "session": "${OWNER}", "version": 1 }`));
  await started.engine.chat('go on');
  assert.deepEqual(readLines(file)[0], { note: 1, session: OWNER, version: 2 });
});

test('a database whose upgrade fails stays at version 1, and is upgraded by a later turn', async (t) => {
  const started = await startWithSample(t, 'sqlite');
  const { engine } = started;
  engine.query(DATABASE, 'CREATE TABLE blobs (in_the_way)');
  assert.equal((await engine.chat('lost')).status, 503);
  await engine.crash();
  assert.equal(versionOf.sqlite(started), 1);
  engine.query(DATABASE, 'DROP TABLE blobs');
  await engine.start();
  assert.equal((await engine.chat('go on')).status, 200);
  assert.equal(versionOf.sqlite(started), 2);
});
