// occ's command line: what each command prints, and how it ends.
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { test } from 'node:test';
import { occ, occPath, scratch, sourceDir } from '../support/programs.mjs';
import { ARTIFACT, CONFIG, compile, occOn } from './helpers.mjs';

const split = `{
  agents: {
    help: { default: true, bindings: [{ channel: "discord", channels: ["#błędy"] }] },
    team: {
      bindings: [
        { channel: "discord", server: 7, trusted: true },
        { channel: "discord", type: "dm" },
      ],
    },
  },
}`;
const broken = { bindings: [{ agentId: 'ghost', match: { channel: 'slack' } }] };
const withWarning = { agents: { a: {}, b: {} } };

test('--help lists commands that each have help of their own', () => {
  const names = [...occ(['--help']).stdout.matchAll(/^ {2}occ ([a-z]+)/gm)].map((match) => match[1]);
  assert.ok(names.includes('route'));
  for (const name of names) {
    assert.match(occ([name, '--help']).stdout, new RegExp(`^usage: occ ${name}`));
  }
});

test('--version names the program', () => {
  assert.match(occ(['--version']).stdout, /^occ \d+\.\d+\.\d+\n$/);
});

for (const [args, message] of [
  [[], /a file is missing/],
  [[CONFIG], /with -o/],
  [[CONFIG, '-o'], /-o needs a value/],
  [['chekc', CONFIG], /did you mean 'check'/],
  [['check', '--nope', CONFIG], /unknown option '--nope'/],
  [['check', '--strict=yes', CONFIG], /unknown option '--strict=yes'/],
  [['check', '--format', 'xml', CONFIG], /no format 'xml'/],
  [['check', '--target', 'moon', CONFIG], /'engine' or 'openclaw'/],
  [['check', 'absent.json'], /absent\.json.*No such file/],
  [['table', CONFIG, CONFIG], /unexpected/],
  [['route', CONFIG], /give --channel/],
  [['route', CONFIG, '--channel', 'x', '--peer', '5'], /direct:ID/],
  [['manifest', CONFIG, '--agent', 'ghost'], /no agent 'ghost'/],
  [[CONFIG, '-o', ARTIFACT, '--target', 'openclaw'], /always for the engine/],
]) {
  test(`'occ ${args.join(' ')}' ends with status 2 and says why`, () => {
    const { status, stderr } = occOn(split, args);
    assert.match(stderr, message);
    assert.equal(status, 2);
  });
}

test('check reports on every file, and on standard input', () => {
  const cwd = scratch({ 'good.json': { agents: { a: {} } }, 'bad.json': broken });
  const input = JSON.stringify(withWarning);
  const { status, stdout } = occ(['check', '--format', 'json', 'bad.json', 'good.json', '-'], { cwd, input });
  const reported = JSON.parse(stdout).diagnostics.filter((found) => found.severity !== 'note');
  assert.deepEqual(reported.map((found) => found.rule), ['unknown-agent', 'no-fallback']);
  assert.equal(status, 1);
});

test('a warning fails check only under --strict', () => {
  assert.equal(occOn(withWarning, ['check', CONFIG]).status, 0);
  assert.equal(occOn(withWarning, ['check', '--strict', CONFIG]).status, 1);
});

test('route names the winner, what lost and what missed', () => {
  const message = ['--channel', 'discord', '--guild', '7', '--peer', 'channel:5', '--peer-name', 'BŁĘDY'];
  assert.deepEqual(occOn(split, ['route', CONFIG, ...message]).stdout.split('\n'), [
    'agent:   help',
    'session: agent:help:discord:channel:5',
    'by:      binding.peer',
    'won:     agents.help.bindings[0] (openclaw.json:3): discord, #błędy -> help',
    'lost:    agents.team.bindings[0] (openclaw.json:6): discord, server 7 -> team [lower priority]',
    'missed:  agents.team.bindings[1] (openclaw.json:7): discord, direct messages -> team [another kind of chat]',
    '',
  ]);
});

test('route says whether a sender is admitted', () => {
  const config = { channels: { telegram: { allowFrom: [42] } } };
  const ask = (sender) => occOn(config, ['route', CONFIG, '--channel', 'telegram', '--sender', sender]).stdout;
  assert.match(ask('42'), /^sender: +admitted, trusted/m);
  assert.match(ask('43'), /^sender: +asked to pair/m);
});

test('route --batch answers every line, however bad', () => {
  const lines = ['{"channel":"x"}\r', 'nonsense', '', '{"channel":[]}', `{"channel":"${'x'.repeat(600)}"}`,
    'x'.repeat(3 << 20), '{"channel":"x","peer":{"kind":"room","id":"1"}}', '{"channel":"x"}'];
  const { status, stdout } = occOn(split, ['route', '--batch', CONFIG], { input: lines.join('\n') });
  const answers = stdout.trimEnd().split('\n').map((line) => JSON.parse(line));
  assert.deepEqual(answers.map((answer) => answer.agentId ?? answer.error),
    ['help', ...Array(6).fill('bad-input'), 'help']);
  assert.equal(status, 1);
});

test('table draws the rows in order of priority', () => {
  assert.equal(occOn(split, ['table', CONFIG]).stdout, `\
╭────────────────┬─────────┬─────────────────┬────────────────┬──────╮
│ Priority       │ Channel │ Matches         │ Agent          │ Line │
├────────────────┼─────────┼─────────────────┼────────────────┼──────┤
│ 1 exact place  │ discord │ #błędy          │ help           │    3 │
├────────────────┼─────────┼─────────────────┼────────────────┼──────┤
│ 2 kind of chat │ discord │ direct messages │ team           │    7 │
├────────────────┼─────────┼─────────────────┼────────────────┼──────┤
│ 3 general      │ discord │ server 7        │ team (trusted) │    6 │
├────────────────┼─────────┼─────────────────┼────────────────┼──────┤
│ 4 default      │ any     │ everything else │ help           │      │
╰────────────────┴─────────┴─────────────────┴────────────────┴──────╯
`);
});

test('table escapes control characters', () => {
  const config = { agents: { a: { bindings: [{ channel: 'x', channels: ['a\u001b[2Jb'] }] } } };
  assert.ok(occOn(config, ['table', CONFIG]).stdout.includes('a\\x1b[2Jb'));
});

test('an artifact has the table and the manifests of its config', () => {
  const { cwd } = compile(split);
  for (const command of ['table', 'manifest']) {
    assert.deepEqual(occ([command, ARTIFACT], { cwd }), occ([command, CONFIG], { cwd }));
  }
});

test('output that cannot be written is an error', () => {
  const cwd = scratch({ [CONFIG]: split });
  const stdio = ['ignore', fs.openSync('/dev/full', 'w'), 'pipe'];
  const { status, stderr } = spawnSync(occPath, ['table', CONFIG], { cwd, stdio, encoding: 'utf8' });
  assert.match(stderr, /cannot write the output: No space left/);
  assert.equal(status, 2);
});

test('occ does not link libcurl', () => {
  const { stdout } = spawnSync('ldd', [occPath], { encoding: 'utf8' });
  assert.match(stdout, /libc\.so/);
  assert.doesNotMatch(stdout, /libcurl/);
});

const example = (name) => path.join(sourceDir, 'examples', name, CONFIG);

for (const name of ['single', 'two-bots', 'openclaw', 'company']) {
  test(`the ${name} example is clean, and holds no secret`, () => {
    const { status, stdout } = occ(['check', '--strict', example(name)]);
    assert.equal(status, 0, stdout);
    assert.equal(JSON.parse(occ(['manifest', example(name)]).stdout).gateway.hasSecretsFile, false);
  });
}

test('the openclaw example is clean for OpenClaw too', () => {
  assert.equal(occ(['check', '--strict', '--target', 'openclaw', example('openclaw')]).status, 0);
});
