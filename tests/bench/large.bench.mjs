// Large messages and replies, through each interface.
import { startChannels, userOf } from '../channels/everywhere.mjs';
import { until } from '../support/servers.mjs';
import { benchEngine, chat, cost, healthOf, INTERFACES, slowestDuring, streamOf } from './load.mjs';
import { memory, printTable } from './measure.mjs';

const MB = 1_000_000;
const TEXTS = {
  prose: 'Your **order** left the warehouse on Monday, and `A-17` is its [number](https://shop.test/a).\n\n',
  Chinese: '您的订单已于周一离开仓库，预计三天内送达。',
  code: '```c\nif (a < b && b > c)\n\treturn "<none>";\n```\n',
  markup: '<&>*_[',
  'one word': 'a',
};

const filled = (unit, bytes) => unit.repeat(bytes / Buffer.byteLength(unit));
const inPieces = (text, size) => text.match(new RegExp(`[^]{1,${size}}`, 'g'));

async function throughHttp(t) {
  let stream;
  const engine = await (await benchEngine(t, { answer: () => stream })).start();
  const rows = [];
  const measure = async (work, turn, text) => rows.push({
    work, ...await cost(engine, (n) => turn(engine, { user: `${rows.length}.${n}`, text }), 5),
    ...memory(engine.process.pid),
  });
  for (const [name, turn] of Object.entries(INTERFACES)) {
    for (const tokens of [500, 50_000]) {
      stream = streamOf(inPieces(filled(TEXTS.prose, 4 * tokens), 4));
      await measure(`${name}, a reply in ${tokens} events`, turn);
    }
    stream = streamOf(inPieces(filled(TEXTS.prose, MB), 1000));
    await measure(`${name}, a reply of 1 MB`, turn);
    stream = streamOf([]);
    if (name !== 'WebChat') await measure(`${name}, a message of 1 MB`, turn, filled(TEXTS.prose, MB));
  }
  await measure('chat completions, a message of 1 MB in Chinese', chat, filled(TEXTS.Chinese, MB));
  printTable('One turn', rows);
}

async function throughChannels(t) {
  let stream;
  const { mocks, config } = await startChannels(t);
  const engine = await (await benchEngine(t, { config, answer: () => stream })).start();
  await until(() => engine.logged('account up').length === 3);
  const rows = [];
  for (const [channel, mock] of Object.entries(mocks)) {
    for (const [text, unit] of Object.entries(TEXTS)) {
      stream = streamOf([...inPieces(filled(unit, MB), 1000), '\n\n']);
      let parts = 0;
      const delivery = cost(engine, () => new Promise((resolve) => {
        mock.posts.push = (sent) => ++parts && JSON.stringify(sent).includes('pong') && resolve();
        mock.say({ user: userOf(channel, rows.length), text: 'Tell me everything' });
      }));
      const stall = await slowestDuring(delivery, healthOf(engine));
      rows.push({ channel, text, parts, ...await delivery, 'slowest /healthz ms': stall });
    }
  }
  printTable('A reply of 1 MB, until its last part is posted', rows);
}

export default async function run(t) {
  await throughHttp(t);
  await throughChannels(t);
}
