// What the soak measures, and what counts as levelling off.
import fs from 'node:fs';
import { familyOf, readProc } from '../support/engine.mjs';

const sum = (list, figure) => list.reduce((total, each) => total + figure(each), 0);
const status = (name) => (pid) => Number(readProc(pid, 'status').match(`${name}:\\s+(\\d+)`)?.[1] ?? 0);
const everyProcess = (nodes) => nodes.flatMap((node) => familyOf(node.process.pid));
const isWorker = (pid) => readProc(pid, 'comm').startsWith('ocl:');

function descriptors(pid) {
  try {
    return fs.readdirSync(`/proc/${pid}/fd`).map((fd) => fs.readlinkSync(`/proc/${pid}/fd/${fd}`));
  } catch {
    return []; // it is ending, or has just closed one
  }
}

const filesOf = (nodes) => everyProcess(nodes).flatMap(descriptors);
const sizeOf = (file) => fs.statSync(file, { throwIfNoEntry: false })?.size ?? 0;
const anonymousKib = (pids) => sum(pids, status('RssAnon'));

/** Each has a way to read it, and the rise that it may show from noise alone. */
export const GAUGES = {
  'gateway KiB': { slack: 1024, read: ({ nodes }) => anonymousKib(nodes.map((node) => node.process.pid)) },
  'spawner KiB': { slack: 64, read: ({ nodes }) => anonymousKib(nodes.map((node) => node.spawnerPid)) },
  'workers KiB': { slack: 2048, read: ({ nodes }) => anonymousKib(everyProcess(nodes).filter(isWorker)) },
  descriptors: { slack: 32, read: ({ nodes }) => filesOf(nodes).length },
  threads: { slack: 2, read: ({ nodes }) => sum(everyProcess(nodes), status('Threads')) },
  processes: { slack: 1, read: ({ nodes }) => everyProcess(nodes).length },
  'largest WAL KiB': {
    slack: 4096,
    read: ({ nodes }) => Math.max(0, ...filesOf(nodes).filter((file) => file.endsWith('-wal')).map(sizeOf)) >> 10,
  },
};

// Keys that never expire, but for the conversations with their indexes, and the notes' log, which is trimmed late.
const COUNT_LASTING = `
  local keys, entries = 0, 0
  local kept = { session = true, lasting = true, ['one-off'] = true, ['notes-log'] = true }
  local sizes = { hash = 'HLEN', list = 'LLEN', set = 'SCARD', zset = 'ZCARD', stream = 'XLEN', string = 'EXISTS' }
  for _, key in ipairs(redis.call('KEYS', '*')) do
    if redis.call('TTL', key) == -1 and not kept[string.match(key, '^ocl:[^:]*:([^:]*)')] then
      keys, entries = keys + 1, entries + redis.call(sizes[redis.call('TYPE', key).ok], key)
    end
  end
  return { keys, entries }`;
const lasting = (redis) => redis.cli('EVAL', COUNT_LASTING, '0').split('\n').map(Number);

export const CLUSTER_GAUGES = {
  'Redis clients': { slack: 2, read: ({ redis }) => redis.cli('CLIENT', 'LIST').split('\n').length },
  'lasting keys': { slack: 16, read: ({ redis }) => lasting(redis)[0] },
  'their entries': { slack: 64, read: ({ redis }) => lasting(redis)[1] },
};

/** The gauges whose lowest value in the last third of the samples is well above their highest in the first half. */
export function stillGrowing(gauges, samples) {
  const [early, late] = [samples.slice(0, samples.length / 2), samples.slice(-samples.length / 3)];
  return Object.keys(gauges).filter((name) => {
    const values = (some) => some.map((sample) => sample[name]);
    return Math.min(...values(late)) > Math.max(...values(early)) + gauges[name].slack;
  });
}
