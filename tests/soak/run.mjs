// usage: tests/run tests/soak/run.mjs [TURNS [NODES [SEED]]]
import { printTable } from '../bench/measure.mjs';
import { soak } from './soak.mjs';

const [turns = 200_000, nodes = 1, seed = 1] = process.argv.slice(2).map(Number);

// Stands in for a test's context, so that the soak can use the tests' helpers.
const cleanups = [];
try {
  const onSample = (sample) => console.error(Object.values(sample).join('\t'));
  const context = { after: (cleanup) => cleanups.push(cleanup) };
  const { traffic, samples, growing } = await soak(context, { turns, nodes, seed, onSample });
  printTable('Traffic', [traffic.tally]);
  printTable('Between bursts', samples);
  console.log(growing.length ? `\nStill growing: ${growing.join(', ')}.` : '\nEverything levelled off.');
  traffic.assertAllRight();
  process.exitCode = growing.length ? 1 : 0;
} finally {
  for (const cleanup of cleanups) await cleanup();
}
