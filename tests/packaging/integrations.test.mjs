// The man pages and completions against --help, the lists of libraries against each other, and the
// GitHub Action's script in a real repository.
import assert from 'node:assert/strict';
import { execFileSync, spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { test } from 'node:test';
import { buildDir, cleanEnv, scratch, sourceDir, writeFiles } from '../support/programs.mjs';

const empty = scratch();
const env = cleanEnv(empty, { PATH: `${buildDir}:${process.env.PATH}` });
const output = (program, ...args) => execFileSync(program, args, { cwd: empty, env, encoding: 'utf8' });
const source = (file) => path.join(sourceDir, file);
const sorted = (words) => [...new Set(words)].filter(Boolean).sort();
const found = (text, pattern) => sorted([...text.matchAll(pattern)].map((match) => match[1]));

const optionsOf = (...command) => found(output(...command, '--help'), /(?:^ +|, )(--[a-z-]+)(?=[ ,]|$)/gm);
const occCommands = found(fs.readFileSync(source('compiler/commands/commands.def'), 'utf8'), /^COMMAND\((\w+)\)/gm);
const engineCommands = found(output('ocl-engine', '--help').split('Commands:')[1], /^ {2}([a-z]+(?: [a-z]+)?)/gm);

const SHELLS = {
  bash: (...words) => output('bash', '-c', `source "$0"; COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1))
    "_\${1//-/_}" "$1"; printf '%s\\n' "\${COMPREPLY[@]}"`, source('packaging/completions/occ.bash'), ...words),
  // These two functions exist only at a prompt.
  zsh: (...words) => output('zsh', '-f', '-c', `_describe() { print -rl -- \${\${(P)2}%%:*} }; _files() { }
    file=$0; words=("$@"); CURRENT=$#; service=$1; () { source $file }`,
  source('packaging/completions/_occ'), ...words),
};

for (const [shell, run] of Object.entries(SHELLS)) {
  const complete = (...words) => sorted(run(...words).split('\n'));

  test(`${shell} completes occ's commands, options and values`, () => {
    assert.deepEqual(complete('occ', ''), occCommands.filter((command) => command !== 'compile'));
    assert.deepEqual(complete('occ', '-'), sorted([...optionsOf('occ', 'compile'), '--version']));
    for (const command of occCommands) assert.deepEqual(complete('occ', command, '-'), optionsOf('occ', command));
    assert.deepEqual(complete('occ', 'graph', '--format', ''), ['dot', 'html', 'mermaid']);
    assert.deepEqual(complete('occ', 'check', '--target', ''), ['engine', 'openclaw']);
    assert.deepEqual(complete('occ', 'explain', ''), found(output('occ', 'explain'), /^([a-z-]+) /gm));
  });

  test(`${shell} completes ocl-engine's commands and options`, () => {
    const firstWords = complete('ocl-engine', '');
    assert.deepEqual(sorted(firstWords.flatMap((first) => {
      const seconds = complete('ocl-engine', first, '');
      return seconds.length ? seconds.map((second) => `${first} ${second}`) : first;
    })), engineCommands);
    assert.deepEqual(complete('ocl-engine', '-'), optionsOf('ocl-engine'));
  });
}

const manual = (name) => fs.readFileSync(source(`man/${name}.1`), 'utf8');
const optionsIn = (text) => found(text.split('\n').filter((line) => line.startsWith('.It Fl')).join('\n'),
  / -([a-z][a-z-]+)/g).map((name) => `--${name}`);

test('occ(1) has the commands and options of --help', () => {
  const [general, ...sections] = manual('occ').split(/^\.Ss /m);
  assert.deepEqual(sorted(sections.map((section) => section.match(/^\w+/)[0])), occCommands);
  for (const section of sections) {
    const own = optionsOf('occ', section.match(/^\w+/)[0]).filter((option) => !optionsIn(general).includes(option));
    assert.deepEqual(optionsIn(section), own);
  }
});

test('ocl-engine(1) has the commands and options of --help', () => {
  assert.deepEqual(found(manual('ocl-engine'), /^\.It Cm ([a-z]+(?: [a-z]+)?)/gm), engineCommands);
  assert.deepEqual(optionsIn(manual('ocl-engine')), optionsOf('ocl-engine'));
});

test('the Debian package asks for the libraries that bootstrap installs', () => {
  const libraries = (file) => found(fs.readFileSync(source(file), 'utf8'), /\b(lib(?!c6)[\w-]+-dev)\b/g);
  assert.deepEqual(libraries('debian/control'), libraries('bootstrap'));
});

/** Commits the first set of files, and runs the action on a shallow clone that has the second. */
function runAction(before, after, inputs = {}) {
  const [origin, cwd, temp] = [scratch(), scratch(), scratch({ summary: '', outputs: '' })];
  const git = (...args) => output('git', '-C', origin, '-c', 'user.name=t', '-c', 'user.email=t@example.com', ...args);
  git('init', '-q', '-b', 'main');
  for (const files of [before, after]) {
    writeFiles(origin, files);
    git('add', '-A');
    git('commit', '-q', '--allow-empty', '-m', 'change');
  }
  git('clone', '-q', '--depth=1', `file://${origin}`, cwd);
  const result = spawnSync(source('packaging/run-action'), {
    cwd,
    encoding: 'utf8',
    env: {
      ...env,
      RUNNER_TEMP: temp,
      GITHUB_STEP_SUMMARY: `${temp}/summary`,
      GITHUB_OUTPUT: `${temp}/outputs`,
      INPUT_CONFIG: 'my bot/openclaw.json',
      INPUT_BASE: git('rev-parse', 'HEAD~').trim(),
      ...inputs,
    },
  });
  const read = (name) => fs.readFileSync(`${temp}/${name}`, 'utf8');
  return { ...result, cwd, summary: read('summary'), outputs: read('outputs') };
}

const bot = (...tools) => ({
  'my bot/openclaw.json': { agents: { $include: './agents.json5' } },
  'my bot/agents.json5': { a: { tools } },
});

test('the action fetches the base, and sums up what an included file changes', () => {
  const { status, stdout, summary, outputs, cwd } = runAction(bot('read'), bot('read', 'write'),
    { INPUT_SARIF_FILE: 'occ.sarif' });
  assert.equal(status, 0, stdout);
  assert.match(summary, /\| `a` \(changed\) \| \*\*gains\*\* tool \| `write` \|/);
  assert.match(outputs, /^changed=true\ndiff-file=\/.*\n$/);
  assert.equal(JSON.parse(fs.readFileSync(`${cwd}/occ.sarif`)).version, '2.1.0');
});

test('the action says when nothing changes, or the config is new', () => {
  assert.match(runAction(bot('read'), {}).outputs, /^changed=false\n/);
  const { status, summary, outputs } = runAction({}, bot('read'));
  assert.deepEqual([status, outputs], [0, '']);
  assert.match(summary, /^Nothing was compared/);
});

test('the action fails on a warning if strict, and on an assertion, whose output gives no commands', () => {
  const twice = { 'my bot/openclaw.json': '{ ui: {}, ui: {} }' };
  assert.deepEqual(['false', 'true'].map((strict) => runAction(twice, {}, { INPUT_STRICT: strict }).status), [0, 1]);
  const files = { ...bot('read'), expected: [{ some: 'stranger', reaches: {} }] };
  const { status, stdout } = runAction(files, {}, { INPUT_EXPECTATIONS: 'expected' });
  assert.equal(status, 1);
  assert.match(stdout, /^::stop-commands::(\w{32})\n[^]*^not ok 1[^]*^::\1::\n$/m);
});
