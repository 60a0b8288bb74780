// When jobs run: by their zone, across restarts, reloads and jumps of the clock.
import assert from 'node:assert/strict';
import test from 'node:test';
import { gate, until } from '../support/servers.mjs';
import { dailyAt, EVERY_SECOND, HOUR, iso, job, now, startWithJob } from './support.mjs';

const KOLKATA = 5.5 * HOUR;

test("a job runs by its own zone, not the host's", async (t) => {
  const slot = now() + 2 * HOUR;
  const fields = { schedule: dailyAt(slot + KOLKATA), timezone: 'Asia/Kolkata' };
  const { listed } = await startWithJob(t, fields, { env: { TZ: 'America/Lima' } });
  assert.equal((await listed()).next, iso(slot));
});

test("a job without a zone runs by the host's, also beside one that has a zone", async (t) => {
  const slot = now() + 2 * HOUR;
  const cron = [job({ name: 'zoned', timezone: 'America/Lima' }),
    job({ schedule: dailyAt(slot + KOLKATA), timezone: undefined })];
  const { engine, shows } = await startWithJob(t, {}, { agent: { cron }, env: { TZ: 'Asia/Kolkata' } });
  await engine.reload();
  assert.equal((await shows('name', 'report')).next, iso(slot));
});

test('a job whose zone this host lacks says so, and does not run by UTC', async (t) => {
  const { engine, listed } = await startWithJob(t, { timezone: 'Asia/Kolkata' });
  engine.env = { TZDIR: engine.dir };
  await engine.restart();
  const { next, reason } = await listed();
  assert.deepEqual([next, reason], ['', "this host's tzdata lacks the time zone"]);
});

test('a restart before the slot runs nothing, and listing changes nothing', async (t) => {
  const { engine, listed, records, restartFrom } = await startWithJob(t);
  const before = await listed();
  await restartFrom(now() - 11 * HOUR);
  const state = () => engine.query('gateway.sqlite', 'SELECT * FROM table_cron_marks');
  const stored = state();
  assert.deepEqual(await listed(), before);
  await engine.stop();
  assert.deepEqual([records(), state()], [[], stored]);
});

test('missed slots give one catch-up run, by the zone, which is not repeated', async (t) => {
  const slot = now() - HOUR;
  const fields = { schedule: dailyAt(slot + KOLKATA), timezone: 'Asia/Kolkata' };
  const { engine, provider, records, restartFrom, shows } = await startWithJob(t, fields);
  await restartFrom(now() - 100 * HOUR);
  assert.equal((await shows('delivery', 'delivered')).next, iso(slot + 24 * HOUR));
  await engine.restart(() => engine.crash());
  await shows('status', 'ok');
  assert.deepEqual([records(), provider.requests.length], [[{ slot, status: 'ok' }], 1]);
});

test('a slot that is long past is recorded as missed', async (t) => {
  const { provider, restartFrom, shows } = await startWithJob(t);
  await restartFrom(now() - 13 * HOUR);
  await shows('status', 'missed');
  assert.equal(provider.requests.length, 0);
});

test('a clock that is set back a little repeats no slot', async (t) => {
  const { listed, restartFrom } = await startWithJob(t, { schedule: dailyAt(now() + HOUR) });
  const { next } = await listed();
  await restartFrom(now() + 2 * HOUR);
  assert.equal(Date.parse((await listed()).next) - Date.parse(next), 24 * HOUR * 1000);
});

test('a clock that was once years ahead does not silence a job', async (t) => {
  const { listed, restartFrom } = await startWithJob(t);
  const { next } = await listed();
  await restartFrom(now() + 100_000 * HOUR);
  assert.equal((await listed()).next, next);
});

test('a slot that has a record is not run again, wherever the clock has been', async (t) => {
  const { engine, records, restartFrom, shows } = await startWithJob(t, { schedule: dailyAt(now() - HOUR) });
  await restartFrom(now() - 2 * HOUR);
  await shows('status', 'ok');
  await restartFrom(now() - 2 * HOUR);
  await shows('status', 'ok');
  await engine.stop();
  assert.equal(records().length, 1);
});

test('runs do not overlap, even across a reload or by hand', async (t) => {
  const answer = gate();
  const { engine, provider, shows } = await startWithJob(t, { schedule: EVERY_SECOND }, { script: () => answer });
  await until(() => provider.requests.length);
  await engine.reload();
  assert.equal((await engine.waitForLog('cron slot skipped', engine.log.length)).status, 'overlapped');
  assert.match((await engine.run(['cron', 'run', 'report'])).stderr, /running already/);
  await shows('status', 'running');
  assert.equal(provider.requests.length, 1);
  answer.open('NO_REPLY');
  await until(() => provider.requests.length > 1);
});

test('a reload keeps an unchanged job, starts a changed one from now, and forgets one that is gone', async (t) => {
  const { engine, listed, records, restartFrom, runNow } = await startWithJob(t);
  await restartFrom(now() - 2 * HOUR);
  await runNow();
  await engine.reload({ agents: { watch: { cron: [job({ schedule: dailyAt(now() - HOUR) })] } } });
  assert.equal((await listed()).status, 'ok');
  await engine.reload({ agents: { watch: { cron: [job({ name: 'other' })] } } });
  await runNow('other');
  await engine.reload();
  assert.equal((await listed()).status, 'ok');
  assert.deepEqual([records().length, engine.logged('cron run ended').length], [1, 2]);
});

test('a drain finishes the run in progress and starts no other', async (t) => {
  const answer = gate();
  const { engine, provider, records } = await startWithJob(t, { schedule: EVERY_SECOND }, { script: () => answer });
  await until(() => provider.requests.length);
  const stopped = engine.stop();
  await engine.waitForLog('draining');
  const [second, before] = [now(), records().length];
  await until(() => now() > second);
  answer.open('NO_REPLY');
  await stopped;
  assert.deepEqual([provider.requests.length, records()[0].status, records().length], [1, 'ok', before]);
});

test('a heartbeat runs at its interval and reports to the owner', async (t) => {
  const agent = { cron: [], heartbeat: { every: '1s', prompt: 'Anything?' } };
  const { telegram } = await startWithJob(t, {}, { agent, config: { commands: { ownerAllowFrom: ['telegram:42'] } } });
  const [{ chat, text }] = await telegram.posted();
  assert.deepEqual([chat, text], ['42', 're: Anything?']);
});

test('a heartbeat waits for its active hours', async (t) => {
  const start = Math.floor(now() / 60) * 60 + 5 * HOUR;
  const local = (time) => iso(time + KOLKATA).slice(11, 16);
  const activeHours = { start: local(start), end: local(start + 18 * HOUR), timezone: 'Asia/Kolkata' };
  const agent = { cron: [], heartbeat: { every: '7m', target: 'none', activeHours } };
  const { listed } = await startWithJob(t, {}, { agent });
  assert.equal((await listed()).next, iso(start));
});

test('a job is run by hand by its name, or with its agent if that is ambiguous', async (t) => {
  const { engine, runNow } = await startWithJob(t);
  await engine.reload({ agents: { other: { cron: [job()] } } });
  assert.match((await engine.run(['cron', 'run', 'report'])).stderr, /other\/report or watch\/report/);
  assert.match((await engine.run(['cron', 'run', 'nothing'])).stderr, /no job named 'nothing'/);
  await runNow('other/report');
  assert.equal(engine.logged('cron run ended')[0].job, 'other/report');
});
