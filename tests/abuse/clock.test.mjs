// The wall clock jumps, by libfaketime. The steady clock does not, as on a real host.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { startOnTelegram } from '../channels/start.mjs';
import { refusal } from '../channels/telegram.mjs';
import { dailyAt, HOUR, now, startWithJob } from '../cron/support.mjs';
import { keysOf, OWNER } from '../stores/support.mjs';
import { offBy, settableClock } from '../support/clock.mjs';
import { startEngine } from '../support/engine.mjs';
import { never } from '../support/provider.mjs';
import { gate, until } from '../support/servers.mjs';
import { assertRefused } from './support.mjs';

const DAY = 24 * HOUR;
const YEAR = 365 * DAY;

const count = (engine, table) => engine.query('gateway.sqlite', `SELECT count(*) AS n FROM ${table}`)[0].n;

for (const jump of [YEAR, -YEAR]) {
  const direction = jump > 0 ? 'forward' : 'back';

  test(`a jump ${direction} ends no turn, and lifts no rate limit`, async (t) => {
    const [{ wrap, set }, answer] = [settableClock(), gate()];
    const { engine, provider } = await startEngine(t, {
      wrap, script: () => answer, limits: { guest_turns_per_minute: 1 },
    });
    const running = engine.inbound('hi');
    await until(() => provider.requests.length);
    set(jump);
    const refused = await engine.inbound('hi');
    assertRefused(refused, 429, /guest_turns_per_minute/);
    assert.ok(refused.headers.get('retry-after') <= 60);
    const loggedAt = Date.parse((await engine.waitForLog('message dropped')).time) / 1000;
    assert.ok(Math.abs(loggedAt - now() - jump) < HOUR);
    answer.open('in time');
    assert.equal((await running).reply, 'in time');
  });

  test(`a jump ${direction} and its correction leave the day's budget spent`, async (t) => {
    const noon = DAY / 2 - now() % DAY;
    const { wrap, set } = settableClock();
    set(noon);
    const { engine } = await startEngine(t, { wrap, config: { agents: { main: { budget: { daily_tokens: 10 } } } } });
    await engine.chat('hi');
    set(noon + jump);
    assert.equal((await engine.chat('on another day')).status, 200);
    set(noon);
    assertRefused(await engine.chat('hi'), 429, /daily_tokens/);
  });
}

test('a daily job runs once for a jump over many slots, and not again when the clock is set back', async (t) => {
  const { wrap, set } = settableClock();
  const { engine, provider, records } = await startWithJob(t, { schedule: dailyAt(now() + HOUR) }, { wrap });
  set(10 * DAY + HOUR + 30);
  await engine.reload(); // or the scheduler would look at the clock only within a minute
  await engine.waitForLog('cron run ended');
  set(10 * DAY + HOUR - 1);
  await engine.reload();
  set(10 * DAY + HOUR + 60);
  await engine.reload();
  await engine.stop();
  assert.deepEqual([records().length, provider.requests.length], [1, 1]);
});

test('a reply that a jump forward makes too old is set aside, and can still be sent', async (t) => {
  const { wrap, set } = settableClock();
  const { engine, telegram } = await startOnTelegram(t, { wrap });
  telegram.fault = (method) => (method === 'sendMessage' ? refusal(500, 'down') : undefined);
  telegram.say({ text: 'hi' });
  await until(() => telegram.callsOf('sendMessage').length);
  set(YEAR);
  await until(async () => (await engine.command('outbox', 'list')).outbox[0].state === 'set-aside');
  await engine.restart();
  await until(() => count(engine, 'inbox') === 0); // old rows have been pruned
  telegram.fault = () => undefined;
  await engine.command('outbox', 'retry', 'all');
  assert.equal((await telegram.posted())[0].text, 're: hi');
});

test('a message that fails after a year in the inbox is kept, while old ids are forgotten', async (t) => {
  const { engine, telegram, provider } = await startOnTelegram(t);
  await engine.inbound('answered');
  provider.script = () => never;
  telegram.say({ text: 'waits' });
  await until(() => provider.requests.length === 2);
  await engine.crash();
  provider.script = () => ({ status: 400 });
  engine.wrap = offBy(YEAR);
  await engine.start();
  await telegram.posted();
  await engine.stop();
  engine.query('gateway.sqlite', "UPDATE outbox SET state = 'sent', created_ms = 0");
  await engine.start();
  await until(() => count(engine, 'outbox') === 0);
  assert.deepEqual(engine.query('gateway.sqlite', 'SELECT state FROM inbox'), [{ state: 'set-aside' }]);
});

test('an id is still known after a jump back', async (t) => {
  const { wrap, set } = settableClock();
  const { engine, provider } = await startEngine(t, { wrap });
  await engine.inbound('hi', { id: 'same' });
  set(-YEAR);
  await engine.restart();
  assert.deepEqual([(await engine.inbound('hi', { id: 'same' })).reply, provider.requests.length], ['re: hi', 1]);
});

test('entries from a time when the clock was ahead do not keep later ones from being pruned', async (t) => {
  const { engine } = await startEngine(t, { limits: { seen_id_seconds: 1 } });
  engine.query('gateway.sqlite', `INSERT INTO inbox (received_ms, state, agent, session, matched_by, turn)
    SELECT ${(now() + YEAR) * 1000}, 'answered', '', '', '', '' FROM generate_series(1, 3000)`);
  await engine.inbound('hi');
  await until(() => count(engine, 'inbox') === 3000);
});

test('a jump forward removes one-off sessions and no lasting one, whose order a jump back keeps', async (t) => {
  const { engine, provider } = await startEngine(t);
  await engine.chat('one-off', { user: null });
  await engine.chat('now');
  for (const [text, jump] of [['earlier', -YEAR], ['later', YEAR]]) {
    engine.wrap = offBy(jump);
    await engine.restart();
    await engine.chat(text);
  }
  await engine.waitForLog('old sessions removed');
  assert.deepEqual(await keysOf(engine), [OWNER]);
  const asked = provider.requests.at(-1).messages.filter(({ role }) => role === 'user');
  assert.deepEqual(asked.map(({ text }) => text), ['now', 'earlier', 'later']);
});
