import assert from 'node:assert/strict';
import path from 'node:path';
import { test } from 'node:test';
import { crowded } from '../rules/support.mjs';
import { occ, scratch, sourceDir } from '../support/programs.mjs';
import { HOSTILE, HOSTILE_SHOWN, openPage } from './helpers.mjs';

const config = {
  agents: {
    desk: { default: true, tools: ['web_search'] },
    dev: {
      tools: ['shell'],
      bindings: [{ channel: 'telegram', users: ['1'] }, { channel: 'telegram', type: 'group' }],
    },
  },
  channels: {
    telegram: { allowFrom: ['1'], groups: { '-5': {}, '-6': { tools: { deny: ['exec'] } } }, groupAllowFrom: ['*'] },
  },
};
const run = (expected, ...flags) => (
  occ(['test', ...flags, 'config', 'expected'], { cwd: scratch({ config, expected }) }));
const from = (senderId, rest) => ({ channel: 'telegram', senderId, ...rest });
const room = (id, rest) => from('2', { peer: { kind: 'group', id }, ...rest });

test("the example's expectations hold", () => {
  const { status, stdout } = occ(['test', 'openclaw.json', 'expectations.json5'],
    { cwd: path.join(sourceDir, 'examples/company') });
  assert.equal(status, 0, stdout);
});

test('true assertions pass', () => {
  const { status, stdout } = run([
    { message: { channel: 'irc' }, expect: { agent: 'Desk', session: 'agent:desk:main' } },
    { message: from(1), expect: { agent: 'dev', admitted: true, trusted: true, with: ['exec'], without: ['read'] } },
    { message: from('2'), expect: { agent: null, admitted: false } },
    { message: from('2', { paired: true }), expect: { agent: 'desk', trusted: false } },
    { message: room('-5', { mentioned: false }), expect: { admitted: false } },
    { message: room('-6'), expect: { agent: 'dev', without: ['exec'] } },
    { no: 'paired', reaches: { tool: 'shell' } },
    { no: 'sender', reaches: { tool: 'exec', sandboxed: false } },
    { no: 'guest', reaches: { channel: 'slack' } },
    { some: 'listed', reaches: { agent: 'dev', channel: 'telegram' } },
  ]);
  assert.equal(status, 0, stdout);
  assert.match(stdout, /^TAP version 13\n1\.\.10\n(ok \d+ - .*\n){10}# 10 passed, 0 failed\n$/);
});

const FALSE_ASSERTIONS = [
  [{ message: from('1'), expect: { agent: 'desk' } }, /reaches dev instead of desk: agents.dev.bindings\[0\], line/],
  [{ message: from('2'), expect: { agent: 'desk' } }, /reaches nobody instead of desk: dmPolicy is \\"pairing/],
  [{ message: from('1'), expect: { session: 'x' } }, /the session is agent:dev:telegram:default:direct:1/],
  [{ message: room('-5'), expect: { admitted: false } }, /the sender is admitted: groupPolicy/],
  [{ message: room('-5'), expect: { trusted: true } }, /the sender is not trusted/],
  [{ message: room('-5'), expect: { without: ['shell'] } }, /the turn has shell/],
  [{ message: room('-6'), expect: { with: ['exec'] } }, /the turn lacks exec/],
  [{ no: 'guest', reaches: { tool: 'exec' } }, /reaches dev with exec: --channel telegram --peer group:-5 --sender/],
  [{ some: 'stranger', reaches: { agent: 'desk' } }, /no stranger does/],
];
for (const [assertion, reason] of FALSE_ASSERTIONS) {
  test(`${JSON.stringify(assertion)} fails, and says why`, () => {
    const { status, stdout } = run([assertion]);
    assert.equal(status, 1);
    assert.match(stdout, /^not ok 1 - .*\n {2}---\n {2}file: "expected"\n {2}line: 2\n/m);
    assert.match(stdout, reason);
  });
}

const MISTAKES = {
  '[{no: "guest" reaches: {}}]': /^expected:1:\d+: error: .*\[syntax\]/,
  '[]': /^expected:1:1: error: this must be a list of one or more assertions/,
  '{}': /^expected:1:1: error: this must be a list/,
  '[{no: "guest", reaches: {tool: "exce"}}]': /^expected:1:32: error: there is no tool 'exce'[^]*did you mean 'exec'/,
  '[{no: "guest", reaches: {agent: "dve"}}]': /no agent 'dve'[^]*did you mean 'dev'/,
  '[{no: "guest", reaches: {channel: "irc"}}]': /there is no channel 'irc'/,
  '[{no: "guests", reaches: {}}]': /'no' must be 'sender', 'guest'/,
  '[{no: "guest"}]': /'reaches' is missing/,
  '[{no: "guest", reaches: {tool: "exec", tool: "read"}}]': /duplicate-key/,
  '[{mesage: {}, expect: {agent: "dev"}}]': /unknown key 'mesage'[^]*did you mean 'message'/,
  '[{message: {channel: "telegarm"}, expect: {agent: "desk"}}]': /did you mean 'telegram'/,
  '[{message: {channel: "x"}, expect: {}}]': /an empty 'expect' asserts nothing/,
  '[{message: {channel: "x"}, expect: {admitted: false}}]': /'admitted' needs a 'senderId'/,
  '[{message: {channel: "x", senderId: 1}, expect: {admitted: "no"}}]': /'admitted' must be true or false/,
};
for (const [text, message] of Object.entries(MISTAKES)) {
  test(`${text} is refused`, () => {
    const { status, stdout, stderr } = run(text);
    assert.deepEqual([status, stdout], [1, '']);
    assert.match(stderr, message);
  });
}

test('a name cannot add a line or a directive to TAP', () => {
  const { stdout } = run([{ name: 'x # SKIP\nok 2', some: 'stranger', reaches: { agent: 'desk' } }]);
  assert.match(stdout, /^not ok 1 - x \\# SKIP\\\\nok 2$/m);
});

test('JUnit is XML, whatever the names hold', async (t) => {
  const { stdout } = run([
    { name: `${HOSTILE}\uffff`, no: 'guest', reaches: { tool: 'exec' } },
    { name: 'fine', no: 'guest', reaches: { tool: 'read' } },
  ], '--format', 'junit');
  const parsed = await (await openPage(t)).evaluate((xml) => {
    const root = new globalThis.DOMParser().parseFromString(xml, 'text/xml');
    const values = (selector, name) => [...root.querySelectorAll(selector)].map((node) => node.getAttribute(name));
    return [values('parsererror'), values('testsuite', 'failures'), values('testcase', 'name'),
      values('failure').length];
  }, stdout);
  assert.deepEqual(parsed, [[], ['1'], [`${HOSTILE_SHOWN}\ufffd`, 'fine'], 1]);
});

test('"no guest reaches exec" holds only if every kind of message was tried', () => {
  const expected = [{ no: 'guest', reaches: { tool: 'exec' } }];
  const judge = (size) => occ(['test', 'config', 'expected'], { cwd: scratch({ config: crowded(size), expected }) });
  assert.equal(judge(50).status, 0);
  const { status, stdout } = judge(300);
  assert.equal(status, 1);
  assert.match(stdout, /undecided/);
});
