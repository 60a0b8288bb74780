// This project and OpenClaw side by side: the same configs, the same provider and the same driver.
//
//   npm install --prefix DIR openclaw@VERSION
//   OPENCLAW_DIR=DIR/node_modules/openclaw OPENCLAW_NODE=PATH_OF_NODE_24 make bench BENCH=openclaw
//
// It takes about six minutes and 3 GiB. BENCH_SCALE=0.1 shortens the timed phases, to try it out.
import os from 'node:os';
import { printTable } from './measure.mjs';
import { checking, routing } from './openclaw/offline.mjs';
import { occProduct, openclawProduct } from './openclaw/products.mjs';
import { largePrompt, serving, startMock, throughputOfMock } from './openclaw/serving.mjs';

/** In these, more is better. */
const RATES = /a second|answered of/;

/** These only describe the run. */
const NOT_COMPARED = /request to the provider|further active agent|not answered/;

function ratio(work, theirs, ours) {
  if (![theirs, ours].every((figure) => figure > 0 && figure < Infinity) || NOT_COMPARED.test(work)) return undefined;
  return RATES.test(work) ? ours / theirs : theirs / ours;
}

export default async function run(t) {
  const products = { theirs: openclawProduct(), ours: occProduct() };
  const mock = await startMock(t);
  const rows = [];
  const add = ({ theirs = {}, ours = {} }) => {
    const load = os.loadavg()[0];
    for (const work of new Set([...Object.keys(ours), ...Object.keys(theirs)])) {
      const figures = { OpenClaw: theirs[work], ours: ours[work] };
      rows.push({ work, ...figures, 'times better': ratio(work, theirs[work], ours[work]), load });
    }
  };
  const compare = async (measure) => add({
    ours: await measure(products.ours), theirs: await measure(products.theirs),
  });

  try {
    await compare((product) => checking(product, mock));
    await compare(routing);
    const ours = await serving(t, products.ours, mock);
    const alone = await throughputOfMock(mock);
    add({ ours, theirs: await serving(t, products.theirs, mock) });
    add({ ours: await largePrompt(t, products.ours, mock) });
    add({
      ours: {
        'the driver and the mock alone, 16 clients, turns a second': alone,
        'our share of that, %': 100 * ours['16 clients, turns a second'] / alone,
      },
    });
  } finally {
    printTable(`Beside OpenClaw ${products.theirs.version}; load is the average of the last minute`, rows);
  }
}
