// The next run of a schedule: examples, and random ones against a model built on Intl.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import path from 'node:path';
import test from 'node:test';
import { buildDir, seededRandom } from '../support/programs.mjs';

const [MINUTE, HOUR, DAY] = [60, 3600, 86400];
const seconds = (text) => Date.parse(text) / 1000;
const iso = (time) => new Date(time * 1000).toISOString().replace(':00.000', '').replace('.000', '');

function nextRuns(cases) {
  const input = cases.map(({ after, zone, schedule }) => `${after} ${zone} ${schedule}\n`).join('');
  const output = execFileSync(path.join(buildDir, 'tests/cron/next_runs'), { input, encoding: 'utf8' });
  return output.trim().split('\n').map((line) => (line === 'never' ? line : iso(Number(line))));
}

const next = (schedule, after, zone = 'UTC') => nextRuns([{ schedule, zone, after: seconds(after) }])[0];

test('names, lists, ranges, steps and words mean what they do in cron', () => {
  const examples = {
    '* * * * *': '2025-01-01T00:01Z',
    '*/20 * * * * *': '2025-01-01T00:00:20Z',
    ' 5/15\t9-17/4,3  * * * ': '2025-01-01T03:05Z',
    '0 0 * feb,Mar MON-fri': '2025-02-03T00:00Z',
    '0 0 ? * Thursday': '2025-01-02T00:00Z',
    '0 0 * * 7': '2025-01-05T00:00Z',
    '0 0 * * 0': '2025-01-05T00:00Z',
    '0 0 * * SAT-SUN': '2025-01-04T00:00Z',
    '0 0 13 * 5': '2025-01-03T00:00Z',
    '0 0 2 * 5': '2025-01-02T00:00Z',
    '0 0 29 2 *': '2028-02-29T00:00Z',
    '0 0 30 2 1': '2025-02-03T00:00Z',
    '0 0 30 2 *': 'never',
    '0 0 31 4,6,9,11 *': 'never',
    '@hourly': '2025-01-01T01:00Z',
    '@DAILY': '2025-01-02T00:00Z',
    '@weekly': '2025-01-05T00:00Z',
    '@monthly': '2025-02-01T00:00Z',
    '@yearly': '2026-01-01T00:00Z',
  };
  const found = Object.keys(examples).map((schedule) => [schedule, next(schedule, '2025-01-01T00:00Z')]);
  assert.deepEqual(Object.fromEntries(found), examples);
});

test('a leap day is found across a century that has none', () => {
  assert.equal(next('0 0 29 2 *', '2096-03-01T00:00Z'), '2104-02-29T00:00Z');
});

test('a repeated local time fires once, at its first occurrence', () => {
  assert.equal(next('30 2 * * *', '2022-10-29T12:00Z', 'Europe/Warsaw'), '2022-10-30T00:30Z');
  assert.equal(next('30 2 * * *', '2022-10-30T00:30Z', 'Europe/Warsaw'), '2022-10-31T01:30Z');
  assert.equal(next('30 2 * * *', '2022-10-30T01:10Z', 'Europe/Warsaw'), '2022-10-31T01:30Z');
});

test('a local time that does not exist is skipped, even a whole day of them', () => {
  assert.equal(next('30 2 * * *', '2022-03-26T12:00Z', 'Europe/Warsaw'), '2022-03-28T00:30Z');
  assert.equal(next('0 12 * * *', '2011-12-29T22:00Z', 'Pacific/Apia'), '2011-12-30T22:00Z');
});

// Years that are past, so that Node's tzdata and the system's agree.
const changes = [
  ['America/New_York', '2018-03-11T07:00Z', '2018-11-04T06:00Z'],
  ['Europe/Dublin', '2018-03-25T01:00Z', '2018-10-28T01:00Z'],
  ['Australia/Lord_Howe', '2018-03-31T15:00Z', '2018-10-06T15:30Z'],
  ['America/Sao_Paulo', '2018-02-18T02:00Z', '2018-11-04T03:00Z'],
  ['America/Havana', '2018-03-11T05:00Z', '2018-11-04T05:00Z'],
  ['America/St_Johns', '2018-03-11T05:30Z', '2018-11-04T04:30Z'],
  ['Pacific/Chatham', '2018-03-31T14:00Z', '2018-09-29T14:00Z'],
  ['Antarctica/Troll', '2018-03-25T01:00Z', '2018-10-28T01:00Z'],
  ['Pacific/Apia', '2011-12-30T10:00Z'],
].flatMap(([zone, ...times]) => times.map((time) => ({ zone, at: seconds(time) })));

/** Every quarter of an hour around a change, with its local time, less those that repeat one. */
function firstOccurrences({ zone, at }) {
  const format = new Intl.DateTimeFormat('sv', { timeZone: zone, dateStyle: 'short', timeStyle: 'short' });
  const byLocal = new Map();
  for (let time = at - 2 * DAY; time < at + 9 * DAY; time += 15 * MINUTE) {
    const local = format.format(time * 1000);
    if (!byLocal.has(local)) byLocal.set(local, { time, local: new Date(`${local.replace(' ', 'T')}Z`) });
  }
  return [...byLocal.values()];
}

test('around changes of the clocks, random schedules agree with a walk through every local time', () => {
  const random = seededRandom(5);
  const pick = (list) => list[Math.floor(random() * list.length)];
  const upTo = (count, from = 0) => Array.from({ length: count }, (_, i) => from + i);
  const some = (list) => (random() < 0.4 ? null : upTo(pick([1, 2, 3])).map(() => pick(list)));
  for (const change of changes) {
    const times = firstOccurrences(change);
    const cases = upTo(300).map(() => {
      const fields = [some([0, 15, 30, 45]) ?? [0, 15, 30, 45], some([22, 23, 0, 1, 2, 3, 4]), some(upTo(31, 1)), null];
      const [minutes, hours, days] = fields;
      const weekdays = days ? [pick(upTo(7))] : some(upTo(7));
      const after = change.at + pick([-1, 0, 1]) + 15 * MINUTE * Math.round((random() - 0.5) ** 3 * 8 * DAY / HOUR);
      const { time } = times.find(({ time: instant, local }) => instant > after
        && minutes.includes(local.getUTCMinutes()) && (hours?.includes(local.getUTCHours()) ?? true)
        && (days?.includes(local.getUTCDate()) || (weekdays?.includes(local.getUTCDay()) ?? true))) ?? {};
      return { zone: change.zone, after, time, schedule: [...fields, weekdays].map((set) => set ?? '*').join(' ') };
    }).filter(({ time }) => time);
    assert.ok(cases.length > 250);
    nextRuns(cases).forEach((found, i) => assert.equal(found, iso(cases[i].time), JSON.stringify(cases[i])));
  }
});
