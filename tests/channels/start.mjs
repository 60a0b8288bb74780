// An engine on the Telegram stand-in, with no pacing and short waits.
import { merge, startEngine } from '../support/engine.mjs';
import { startTelegram } from './telegram.mjs';

export const QUICK = { send_pace_percent: 0, channel_backoff_ms: 10 };

export async function startOnTelegram(t, { config = {}, limits, channel = {}, mock, ...rest } = {}) {
  const telegram = await startTelegram(t, mock);
  const running = await startEngine(t, {
    config: merge({ channels: { telegram: { ...telegram.config, ...channel } } }, config),
    limits: { ...QUICK, ...limits },
    ...rest,
  });
  await running.engine.waitForLog('account up');
  return { ...running, telegram };
}
