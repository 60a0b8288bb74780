// A search of 100,000 notes of 1,536 dimensions, against an exact scan of floats that are already in memory.
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import { buildDir, scratch } from '../support/programs.mjs';
import { printTable } from './measure.mjs';

const NOTES = 100_000;

export default function run() {
  printTable('Memory search, in processor time', [[1000, 1], [100, 0.7], [100, 0.3]].map(([clusters, spread]) => {
    const folder = scratch({});
    const { exact, index, first, whole, recall } = JSON.parse(
      execFileSync(`${buildDir}/tests/bench/memory_bench`, [folder, NOTES, clusters, spread].map(String)));
    fs.rmSync(folder, { recursive: true });
    return {
      clusters,
      spread,
      'exact scan ms': exact,
      'index ms': index,
      'times faster': exact / index,
      'recall@10': recall,
      'index ms when not yet mapped': first,
      'with keywords and texts ms': whole,
    };
  }));
}
