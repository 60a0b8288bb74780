// occ init, and the config that it writes.
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import { test } from 'node:test';
import { Engine } from '../support/engine.mjs';
import { occ, occPath, scratch } from '../support/programs.mjs';

const config = occ(['init', '-']).stdout;
const read = (dir, name) => fs.readFileSync(`${dir}/${name}`, 'utf8');

function assertClean(text) {
  const { status, stdout } = occ(['check', '--strict', '--format', 'json', '-'], { input: text });
  assert.deepEqual([status, JSON.parse(stdout).diagnostics], [0, []]);
}

test('it writes openclaw.json, or the file that is named', () => {
  const cwd = scratch();
  assert.deepEqual([occ(['init'], { cwd }).status, occ(['init', 'other.json5'], { cwd }).status], [0, 0]);
  assert.deepEqual(fs.readdirSync(cwd).map((name) => [name, read(cwd, name)]),
    [['openclaw.json', config], ['other.json5', config]]);
});

test('the config has no finding', () => assertClean(config));

test('nor has it with the examples in its comments switched on', () => {
  const whole = config.replace(/^( +)\/\/ (?=\w+: \{| {2}|\})/gm, '$1');
  assert.match(whole, /^ +support: [^]*^ +channels: /m);
  assertClean(whole);
});

test('its agent answers', async (t) => {
  const engine = await new Engine(t, { config, args: ['--offline'] }).start();
  const { status, stdout } = await engine.run(config.match(/\| ocl-engine (.*)/)[1].split(' '), 'Hello\n');
  assert.equal(status, 0);
  assert.match(stdout, /Agent "assistant" got this message/);
});

test('a file, a folder and a link that leads nowhere are left alone', () => {
  const cwd = scratch({ 'openclaw.json': 'mine', 'folder/file': '' });
  fs.symlinkSync('absent', `${cwd}/link`);
  for (const names of [[], ['folder'], ['link']]) {
    const { status, stderr } = occ(['init', ...names], { cwd });
    assert.equal(status, 2);
    assert.match(stderr, /exists already/);
  }
  assert.equal(read(cwd, 'openclaw.json'), 'mine');
  assert.deepEqual(fs.readdirSync(cwd), ['folder', 'link', 'openclaw.json']);
});

test('a missing folder is named as the cause', () => {
  const { status, stderr } = occ(['init', 'absent/openclaw.json']);
  assert.equal(status, 2);
  assert.match(stderr, /cannot create absent\/openclaw.json: No such file/);
});

test('a write that fails leaves no part of the file', () => {
  const cwd = scratch();
  const { status, stderr } = spawnSync('sh', ['-c', 'trap "" XFSZ; exec prlimit --fsize=100 "$0" init', occPath],
    { cwd, encoding: 'utf8' });
  assert.deepEqual([status, fs.readdirSync(cwd)], [2, []]);
  assert.match(stderr, /openclaw.json: .*File too large/);
});
