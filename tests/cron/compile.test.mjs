// What occ makes of cron jobs and heartbeats, and what it says about faulty ones.
import assert from 'node:assert/strict';
import test from 'node:test';
import { occ, scratch } from '../support/programs.mjs';

const job = (fields) => ({ name: 'report', schedule: '0 9 * * *', prompt: 'Report.', ...fields });
const withJob = (fields, agent, root) => ({ agents: { a: { cron: [job(fields)], ...agent } }, ...root });
const twoBots = { channels: { telegram: { accounts: { one: { botToken: '${A}' }, two: { botToken: '${B}' } } } } };
const run = (config, ...args) => occ([...args, 'openclaw.json'], { cwd: scratch({ 'openclaw.json': config }) });

function findings(config) {
  const { diagnostics } = JSON.parse(run(config, 'check', '--format', 'json').stdout);
  return diagnostics.filter(({ rule }) => /^cron-|^unsupported$/.test(rule));
}

const summary = (config) => findings(config).map(({ severity, rule, path }) => `${severity} ${rule} ${path.at(-1)}`);

function jobsOf(config) {
  const { status, stdout, stderr } = run(config, 'manifest');
  assert.equal(status, 0, stderr);
  return Object.entries(JSON.parse(stdout).agents).flatMap(([agent, { cron }]) => cron.map((it) => ({ agent, ...it })));
}

test('a mistake in a schedule is an error at its place in the string', () => {
  const mistakes = [
    ['0 ^24 * * *', /the hour must be from 0 to 23/],
    ['0 0 ^0 * *', /day of the month must be from 1 to 31/],
    ['0 0 * * ^MOM', /SUN to SAT/],
    ['0 0 ^L * *', /day of the month/],
    ['^99999999999999999999 * * * * *', /the second must/],
    ['*/^0 * * * *', /step for the minute/],
    ['*/^90 * * * *', /step for the minute/],
    ['0 ^22-6 * * *', /backwards/],
    ['0 1,^ 2 * * *', /value is missing/],
    ['0 1^–5 * * *', /character/],
    ['0 *^-5 * * *', /cannot stand here/],
    ['^0 9 * *', /five or six fields, not 4/],
    ['^0 0 9 * * * 2030', /not 7/],
    ['^ ', /not 0/],
    ['^@reboot', /no schedule of this name/],
    ['@daily^ 5', /nothing can follow/],
    [`^${'1,'.repeat(600)}1 * * * *`, /at most 1024 bytes/],
  ];
  for (const [marked, message] of mistakes) {
    const text = `{agents: {a: {cron: [{name: 'n', prompt: 'p', schedule:\n'${marked.replace('^', '')}'}]}}}`;
    const [found] = findings(text);
    assert.match(found.message, message);
    assert.deepEqual([found.severity, found.line, found.column], ['error', 2, marked.indexOf('^') + 2], marked);
  }
});

test('a time zone must be in tzdata, and a near miss gets a suggestion', () => {
  for (const timezone of ['Europe', 'UTC+2', '../zoneinfo/UTC', 'zone.tab', 'leapseconds', 'right/UTC']) {
    assert.deepEqual(summary(withJob({ timezone })), ['error cron-timezone timezone'], timezone);
  }
  assert.match(run(withJob({ timezone: 'america/new york' }), 'check').stdout, /did you mean 'America\/New_York'/);
});

test('a host without tzdata is named as the cause', () => {
  const cwd = scratch({ 'openclaw.json': withJob({ timezone: 'Asia/Tokyo' }) });
  assert.match(occ(['check', 'openclaw.json'], { cwd, env: { TZDIR: `${cwd}/absent` } }).stdout, /install tzdata/);
});

test("a job without a zone takes the user's", () => {
  const config = { agents: { defaults: { userTimezone: 'Asia/Tokyo' }, a: { cron: [job()] } } };
  assert.equal(jobsOf(config)[0].timezone, 'Asia/Tokyo');
});

test('names are unique within an agent', () => {
  const taken = ['error cron-name name'];
  assert.deepEqual(summary({ agents: { a: { cron: [job(), job()] }, b: { cron: [job()] } } }), taken);
  assert.deepEqual(summary(withJob({ name: 'heartbeat' }, { heartbeat: { target: 'none' } })), taken);
});

test("a delivery without an account uses the agent's own, or the only one", () => {
  const deliver = { channel: 'Telegram', to: -100 };
  const bound = withJob({ deliver }, { bindings: [{ channel: 'telegram', account: 'two' }] }, twoBots);
  assert.deepEqual(jobsOf(bound)[0].deliver, { channel: 'telegram', account: 'two', to: '-100', direct: false });
  assert.equal(jobsOf(withJob({ deliver }))[0].deliver.account, 'default');
});

test('a delivery that could not be made is reported', () => {
  const to = (deliver, root) => summary(withJob({ deliver: { channel: 'telegram', to: '7', ...deliver } }, {}, root));
  assert.deepEqual(to({}, twoBots), ['error cron-delivery channel']);
  assert.deepEqual(to({ account: 'three' }, twoBots), ['error cron-delivery account']);
  assert.deepEqual(to({ channel: 'discord', to: 'user:' }), ['error cron-delivery to']);
  assert.deepEqual(to({}, { channels: { telegram: { enabled: false } } }), ['warning cron-delivery channel']);
  assert.deepEqual(to({ channel: 'signal' }), ['warning unsupported channel']);
});

const beating = (heartbeat, root, entries = { a: { default: true } }) => (
  { agents: { defaults: { heartbeat }, entries }, ...root });

test('a heartbeat runs for the agents that have one, else the one named, else all, and only if set', () => {
  const agents = (shared, b) => jobsOf(beating(shared, {}, { a: { default: true }, b })).map(({ agent }) => agent);
  assert.deepEqual(agents(undefined, {}), []);
  assert.deepEqual(agents({ target: 'none' }, {}), ['a', 'b']);
  assert.deepEqual(agents({ target: 'none', agentId: 'B' }, {}), ['b']);
  assert.deepEqual(agents({ target: 'none' }, { heartbeat: { every: '1h' } }), ['b']);
  assert.deepEqual(agents({ target: 'none', every: '0m' }, {}), []);
  assert.deepEqual(jobsOf(beating({ target: 'none' }, { cron: { enabled: false } })), []);
});

test("a heartbeat's interval is read as OpenClaw reads it", () => {
  const interval = (every) => jobsOf(beating({ target: 'none', every }))[0].compiled.interval;
  assert.deepEqual([undefined, '45', '1h30m', '1.5H', '90s', '2d'].map(interval), [1800, 2700, 5400, 5400, 90, 172800]);
});

test('a heartbeat reports to the owner, or else to the first listed sender', () => {
  const channels = { telegram: { dmPolicy: 'open', allowFrom: ['*', 'tg:11'] } };
  const deliver = (heartbeat, root) => jobsOf(beating(heartbeat, { channels, ...root }))[0].deliver;
  assert.deepEqual(deliver({}), { channel: 'telegram', account: 'default', to: '11', direct: true });
  assert.equal(deliver({}, { commands: { ownerAllowFrom: ['discord:5', 'telegram:22'] } }).to, '22');
  assert.equal(deliver({ target: 'telegram', to: '-5:topic:3' }).to, '-5:topic:3');
  assert.equal(deliver({ directPolicy: 'block' }).channel, '');
});

test('what the engine cannot do of a heartbeat is a warning', () => {
  assert.deepEqual(summary(beating({})), ['warning unsupported heartbeat']);
  assert.deepEqual(summary(beating({ target: 'last' })), ['warning unsupported target']);
  assert.deepEqual(jobsOf(beating({ target: 'last' })), []);
  assert.deepEqual(summary(beating({ target: 'none', lightContext: true, isolatedSession: true })),
    ['warning unsupported lightContext']);
});
