// An engine whose agent has one job, with Telegram to deliver to.
import { startTelegram } from '../channels/telegram.mjs';
import { startEngine } from '../support/engine.mjs';
import { until } from '../support/servers.mjs';

export const EVERY_SECOND = '* * * * * *';
export const HOUR = 3600;
export const now = () => Math.floor(Date.now() / 1000);
export const iso = (time) => new Date(time * 1000).toISOString().replace('.000', '');

/** A schedule in UTC whose one slot of the day is at this time. */
export function dailyAt(time) {
  const date = new Date(time * 1000);
  return `${date.getUTCSeconds()} ${date.getUTCMinutes()} ${date.getUTCHours()} * * *`;
}

/** Unless it is given a schedule, it is not due while a test runs. */
export const job = (fields) => ({
  name: 'report',
  schedule: dailyAt(now() + 12 * HOUR),
  timezone: 'UTC',
  prompt: 'Report.',
  deliver: { channel: 'telegram', to: '-100' },
  ...fields,
});

export async function startWithJob(t, fields, { agent, config, ...options } = {}) {
  const telegram = await startTelegram(t);
  const agents = { watch: { cron: [job(fields)], ...agent } };
  const started = await startEngine(t, {
    config: { agents, channels: { telegram: telegram.config }, ...config }, ...options,
  });
  const { engine } = started;
  const jobs = async () => (await engine.command('cron', 'list')).jobs;
  const listed = async () => (await jobs())[0];
  return {
    ...started,
    telegram,
    listed,
    /** Resolves to the job's row, once a column has a value. */
    shows: (column, value) => until(async () => (await jobs()).find((row) => row[column] === value), value),
    records: () => engine.query('gateway.sqlite', `SELECT json ->> 'slot' AS slot, json ->> 'status' AS status
      FROM (SELECT json FROM table_cron_history UNION ALL SELECT json FROM table_cron_running)
      ORDER BY json ->> 'startedMs'`),

    async runNow(name = 'report') {
      const from = engine.log.length;
      await engine.command('cron', 'run', name);
      await engine.waitForLog('cron run ended', from);
    },

    /** Restarts the engine as if it had last looked at the clock at this time. */
    async restartFrom(time) {
      await engine.stop();
      engine.query('gateway.sqlite', `UPDATE table_cron_marks SET json = json_set(json, '$.settled', ${time})`);
      await engine.start();
    },
  };
}
