// What can befall a cluster. Each takes { world, node, random, leaseMs, takenOver } and resolves when it is over.
// takenOver() resolves once a lease has passed and the other nodes have answered all that was waiting.
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { setTimeout as sleep } from 'node:timers/promises';
import { familyOf } from '../../support/engine.mjs';

async function kill({ world, node, random, takenOver }) {
  const dead = node.crash();
  const over = world.noteFault('kill', [node]);
  await dead;
  if (random() < 0.5) await takenOver();
  await node.start();
  over();
}

// Sometimes the workers run on, as if only the gateway hung.
async function pause({ world, node, random, takenOver }) {
  const pids = random() < 0.7 ? familyOf(node.process.pid) : [node.process.pid];
  spawnSync('kill', ['-STOP', ...pids]);
  const over = world.noteFault('pause', [node], { isBlind: true });
  await takenOver().finally(() => spawnSync('kill', ['-CONT', ...pids]));
  over();
}

// The channels go first, so that the node is left with sends that are written and not delivered.
async function cutOff({ world, node, random, takenOver }) {
  node.host.cut(['channels']);
  const over = world.noteFault('cut', [node], { isBlind: true });
  await sleep(random() * 300);
  node.host.cut();
  await takenOver().finally(node.host.mend);
  over();
}

async function cutFromRedis({ world, node, takenOver }) {
  node.host.cut(['redis']);
  const over = world.noteFault('cut from Redis', [node]);
  await takenOver()
    .then(async () => assert.equal((await node.request('/readyz')).status, 503))
    .finally(node.host.mend);
  over();
}

// It keeps its lease, and so its accounts.
async function cutFromChannels({ world, node, leaseMs }) {
  node.host.cut(['channels']);
  const over = world.noteFault('cut from the channels', [node], { isBlind: true });
  await sleep(1.5 * leaseMs);
  node.host.mend();
  over();
}

async function restartRedis({ world, random }) {
  await world.redis.crash();
  const over = world.noteFault('Redis restart', world.nodes);
  await sleep(random() * 1000);
  await world.redis.start();
  await world.allReady();
  over();
}

async function rollingRestart({ world }) {
  for (const node of world.nodes) {
    const over = world.note('restart', [node]);
    assert.equal(await node.stop(), 0);
    await node.start();
    over();
  }
}

async function rollingChange({ world }) {
  const isChanged = world.nodes[0].config.agents.defaults.model === 'oa/two';
  const changes = {
    agents: { defaults: { model: isChanged ? 'oa/one' : 'oa/two' } },
    channels: { telegram: { linkPreview: isChanged } },
  };
  for (const node of world.nodes) {
    const over = world.note('reload', [node]);
    assert.equal((await node.reload(changes)).message, 'reloaded');
    await sleep(200);
    over();
  }
}

export const FAULTS = {
  kill, pause, cutOff, cutFromRedis, cutFromChannels, restartRedis, rollingRestart, rollingChange,
};
