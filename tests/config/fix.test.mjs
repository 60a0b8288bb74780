import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { test } from 'node:test';
import { occ, seededRandom } from '../support/programs.mjs';
import { samples } from './retired-samples.mjs';
import { diagnostics, diagnosticsIn, errors, folderWith, NAME, placed, readIn } from './support.mjs';

const fix = (cwd, flags = [], env = {}) => occ(['fix', ...flags, NAME], { cwd, env });

function fixed(config, flags = []) {
  const dir = folderWith(config);
  const { status, stderr } = fix(dir, ['--write', ...flags]);
  assert.equal(status, 0, stderr);
  assert.equal(fix(dir, flags).stdout, '', 'a second run changes nothing');
  return readIn(dir);
}

for (const [before, after] of samples) {
  test(`${JSON.stringify(before)} is brought up to date`, () => {
    assert.deepEqual([...new Set(errors(before, { target: 'openclaw' }).map((d) => d.rule))], ['retired-key']);
    assert.deepEqual(errors(before), []);
    assert.deepEqual(JSON.parse(fixed(before, ['--target', 'openclaw'])), after);
  });
}

test('what OpenClaw lets pass is no error, and is still mended', () => {
  const config = { models: { providers: { openai: { contextWindow: 9, models: [{ id: 'a', name: 'a' }] } } } };
  assert.deepEqual(errors(config, { target: 'openclaw' }), []);
  assert.deepEqual(JSON.parse(fixed(config)).models.providers.openai,
    { models: [{ id: 'a', name: 'a', contextWindow: 9 }] });
});

test('an error in a moved value has the path of the file', () => {
  assert.deepEqual(placed(errors({ messages: { tts: { mode: 1 } } })), ['wrong-type messages.tts.mode']);
});

test('comments go with a moved key, and stay behind a dropped one', () => {
  assert.equal(fixed(`{
  messages: {
    // Speech.
    tts: {
      mode: "all", // Always.
    }, // Since May.
  },
  meta: {
    // By hand.
    lastTouchedAt: /* about */ "noon", // Roughly.
  },
}`), `{
  // Speech.
  tts: {
    mode: "all", // Always.
  }, // Since May.
  // By hand.
  /* about */
  // Roughly.
}`);
});

test('a byte order mark, CRLF, tabs and single quotes are kept', () => {
  assert.equal(fixed("\ufeff{\r\n\t'session': {\r\n\t\t'idleMinutes': 0x1E\r\n\t}\r\n}\r\n"),
    "\ufeff{\r\n\t'session': {\r\n\t\t'reset': {\r\n\t\t\t'mode': 'idle',\r\n"
    + "\t\t\t'idleMinutes': 0x1E\r\n\t\t}\r\n\t}\r\n}\r\n");
});

test('ids get their quotes for OpenClaw, digit for digit', () => {
  assert.equal(fixed('{channels: {discord: {dm: {allowFrom: [410000000000000077123]}}}}', ['--target', 'openclaw']),
    '{channels: {discord: {allowFrom: ["410000000000000077123"]}}}');
});

test('each file of an $include is edited in its own text, and keeps its mode', () => {
  const config = '{gateway: {$include: "g.json5"}, meta: {lastTouchedAt: "x"}}';
  const dir = folderWith(config, { 'g.json5': '{bind: "localhost"} // Here.' });
  fs.chmodSync(path.join(dir, 'g.json5'), 0o640);
  assert.equal(fix(dir, ['--write']).status, 0);
  assert.deepEqual([readIn(dir), readIn(dir, 'g.json5')],
    ['{gateway: {$include: "g.json5"}}', '{bind: "loopback"} // Here.']);
  assert.equal(fs.statSync(path.join(dir, 'g.json5')).mode & 0o777, 0o640);
});

test('a renamed key keeps its $include', () => {
  const dir = folderWith('{messages: {tts: {$include: "t"}}}', { t: '{mode: "all"}' });
  fix(dir, ['--write']);
  assert.equal(readIn(dir), '{tts: {$include: "t"}}');
});

test('a secret does not move into another file', () => {
  const config = '{tools: {$include: "private"}}';
  const dir = folderWith(config, { private: '{web: {search: {apiKey: "hunter2"}}}' });
  const { status, stderr } = fix(dir, ['--write']);
  assert.deepEqual([status, readIn(dir)], [1, config]);
  assert.match(stderr, /tools.web.search.apiKey holds a secret/);
});

test('a variable is written as it stood, never its value', () => {
  const dir = folderWith({ agents: { defaults: { workspace: '${W}' }, list: [{ id: 'a' }, { id: 'b' }] } });
  fix(dir, ['--write'], { W: 'hunter2' });
  assert.equal(JSON.parse(readIn(dir)).agents.list[0].workspace, '${W}');
});

test('every dropped value is named, however many there are', () => {
  const profiles = Object.fromEntries(Array.from({ length: 300 }, (_, i) => [`p${i}`, { cdpPort: 1, color: 'x' }]));
  assert.equal(fix(folderWith({ browser: { profiles } })).stderr.match(/its value is dropped/g).length, 300);
});

test('a value that loses to its new place is named', () => {
  const { stderr } = fix(folderWith({ env: { A: 'old', vars: { A: 'new' } } }));
  assert.match(stderr, /the value of 'A' is dropped/);
  assert.doesNotMatch(stderr, /"old"|"new"/);
});

test('nothing is changed if the text would not load as intended', () => {
  const config = '{meta: {lastTouchedAt: "a", migrations: {}, lastTouchedAt: "b"}}';
  const dir = folderWith(config);
  assert.deepEqual([fix(dir, ['--write']).status, readIn(dir)], [1, config]);
});

test('what can be mended is, and the other errors are listed', () => {
  const dir = folderWith('{gateway: {bind: "::", prot: 1}}');
  const { status, stderr } = fix(dir, ['--write']);
  assert.deepEqual([status, readIn(dir)], [1, '{gateway: {bind: "lan", prot: 1}}']);
  assert.match(stderr, /unknown key 'prot'/);
});

test('a config that needs no change still fails for its other errors', () => {
  const { status, stdout } = fix(folderWith({ bindings: [{ agentId: 'x', match: { channel: 'slack' } }] }));
  assert.deepEqual([status, stdout], [1, '']);
});

test('a patch leaves out the secrets near a change, and still applies', () => {
  const dir = folderWith({ gateway: { auth: { token: 'hunter2' }, bind: '::' } });
  const { stdout } = fix(dir);
  assert.doesNotMatch(stdout, /hunter2/);
  assert.equal(spawnSync('git', ['apply'], { cwd: dir, input: stdout }).status, 0);
  assert.deepEqual(JSON.parse(readIn(dir)).gateway, { auth: { token: 'hunter2' }, bind: 'lan' });
});

test('a patch masks a secret on a changed line, and says so', () => {
  const { stdout, stderr } = fix(folderWith({ env: { KEY: 'hunter2' } }));
  assert.doesNotMatch(stdout + stderr, /hunter2/);
  assert.match(stderr, /masked/);
});

test('an old list gives its configured channels to the first agent, and no others', () => {
  const config = { agents: { list: [{ id: 'a' }, { id: 'b' }] }, channels: { slack: {}, discord: { enabled: false } } };
  const input = '{"channel": "slack", "accountId": "x"}\n{"channel": "discord"}\n';
  const answers = occ(['route', '--batch', NAME], { cwd: folderWith(config), input }).stdout.trim().split('\n');
  assert.deepEqual(answers.map(JSON.parse).map((answer) => answer.agentId ?? answer.error), ['a', 'no-owner']);
  assert.ok(placed(diagnostics(config)).includes('roster-ownership agents'));
});

test('on random old configs, the patch and --write agree, and every route is kept', () => {
  const random = seededRandom(11);
  const pick = (...choices) => choices[Math.floor(random() * choices.length)];
  const channels = ['discord', 'slack', 'telegram'];
  const messages = channels.flatMap((channel) => ['default', 'x'].flatMap((accountId) =>
    ['direct', 'channel'].flatMap((kind) =>
      ['1', '2', '3'].map((id) => ({ channel, accountId, guildId: '9', peer: { kind, id } })))));
  const input = messages.map((message) => `${JSON.stringify(message)}\n`).join('');
  const routes = (cwd) => occ(['route', '--batch', NAME], { cwd, input }).stdout;
  const binding = () => ({
    agentId: pick('ops', 'b', 'c'),
    match: {
      channel: pick(...channels),
      accountId: pick(undefined, '*', 'x'),
      peer: pick(undefined, { kind: pick('dm', 'direct', 'channel'), id: pick('1', '2', '*') }),
    },
  });
  const room = () => ({ allow: pick(undefined, true), agentId: pick(undefined, 'b', 'c') });
  const guilds = () => ({ 9: { channels: { 1: room(), 3: room() } } });
  for (let round = 0; round < 40; round++) {
    const config = JSON.stringify({
      meta: pick(undefined, { lastTouchedAt: 'x' }),
      agents: { list: [{ id: pick('ops', 'Ops') }, { id: 'b', default: pick(undefined, true) }, { id: 'c' }] },
      bindings: pick(undefined, Array.from({ length: pick(0, 1, 6) }, binding)),
      session: pick(undefined, { idleMinutes: 5, dmScope: 'per-peer' }),
      channels: {
        discord: pick(undefined, { guilds: guilds(), accounts: { x: { guilds: guilds() } } }),
        slack: pick(undefined, { dm: { policy: 'pairing' } }, { enabled: false }),
      },
    }, null, pick(0, 2, '\t'));
    const [patched, written] = [folderWith(config), folderWith(config)];
    const before = routes(written);
    spawnSync('git', ['apply'], { cwd: patched, input: fix(patched).stdout });
    fix(written, ['--write']);
    assert.equal(readIn(patched), readIn(written), config);
    assert.equal(routes(written), before, config);
    assert.equal(before.split('\n').length, messages.length + 1, config);
    assert.deepEqual(diagnosticsIn(written, { target: 'openclaw' }).filter((d) => d.severity === 'error'), [], config);
    assert.doesNotThrow(() => JSON.parse(readIn(written)), config);
  }
});
