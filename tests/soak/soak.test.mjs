import assert from 'node:assert/strict';
import { test } from 'node:test';
import { stillGrowing } from './gauges.mjs';
import { soak } from './soak.mjs';

// So few turns show a leak of descriptors, threads or processes. One of memory takes `make soak`.
const COUNTED = /descriptors|threads|processes|clients|keys|entries/;

for (const [name, nodes, turns] of [['one node', 1, 1000], ['a cluster', 2, 500]]) {
  test(`${name} answers mixed traffic through reloads and faults, and holds on to nothing`, async (t) => {
    const { traffic, growing } = await soak(t, { turns, nodes });
    traffic.assertAllRight();
    assert.deepEqual(growing.filter((gauge) => COUNTED.test(gauge)), []);
  });
}

test('a steady rise is told from warming up, noise and a spike', () => {
  const samples = Array.from({ length: 10 }, (_, n) => (
    { rising: n * 10, warming: Math.min(n, 3) * 100, noisy: n % 2 * 100, spiking: n === 9 ? 100 : 0 }));
  const gauges = Object.fromEntries(Object.keys(samples[0]).map((name) => [name, { slack: 5 }]));
  assert.deepEqual(stillGrowing(gauges, samples), ['rising']);
});
