// A turn through each channel: from the stand-in's event to its post, with pacing off.
import { startChannels, userOf } from '../channels/everywhere.mjs';
import { until } from '../support/servers.mjs';
import { benchEngine, drive } from './load.mjs';
import { printTable } from './measure.mjs';

export default async function run(t) {
  const { mocks, config } = await startChannels(t);
  const engine = await (await benchEngine(t, { config })).start();
  await until(() => engine.logged('account up').length === 3);

  const rows = [];
  for (const [channel, mock] of Object.entries(mocks)) {
    const waiting = new Map();
    mock.posts.push = ({ user }) => waiting.get(user)();
    const turn = (client, n) => new Promise((resolve) => {
      waiting.set(userOf(channel, client), resolve);
      mock.say({ user: userOf(channel, client), text: n % 10 ? 'Where is my order?' : '/new Hello' });
    });
    for (const load of [{ clients: 1, turns: 300 }, { clients: 16, turns: 100 }]) {
      rows.push({ channel, ...await drive(engine, load, turn) });
    }
  }
  printTable('A turn through each channel', rows);
}
