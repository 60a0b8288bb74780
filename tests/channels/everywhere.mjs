// One engine on the stand-ins of all three channels.
import { startDiscord } from './discord.mjs';
import { startSlack } from './slack.mjs';
import { QUICK } from './start.mjs';
import { startTelegram } from './telegram.mjs';

/** Resolves to the stand-ins by name, and the part of a config that uses them without any limit on rates. */
export async function startChannels(t) {
  const options = { limits: false };
  const mocks = {
    telegram: await startTelegram(t, options),
    discord: await startDiscord(t, options),
    slack: await startSlack(t, options),
  };
  const config = {
    gateway: { limits: { ...QUICK, guest_turns_per_minute: 1e8 } },
    channels: Object.fromEntries(Object.entries(mocks).map(([name, mock]) => [name, mock.config])),
  };
  return { mocks, config };
}

/** The id of the nth user, in the form that the channel has. */
export const userOf = (channel, n) => ({ telegram: `${700 + n}`, discord: `4100000000000007${10 + n}`, slack: `U0700${10 + n}` })[channel];
