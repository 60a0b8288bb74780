// What needs no gateway. Each function gives { work: figure } for one product.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import { scratch } from '../../support/programs.mjs';
import { makeConfig, makeMessages } from '../configs.mjs';
import { timeCommand } from '../measure.mjs';
import { CONFIG_FILE, sharedConfig } from './products.mjs';

const MESSAGES = 200_000;
const MESSAGES_COMPARED = 2000;

export function checking(product, mock) {
  return Object.assign({}, ...[[3, 3], [1000, 10_000]].map(([agents, bindings]) => {
    const cwd = scratch({ [CONFIG_FILE]: sharedConfig(mock.url, agents, bindings) });
    const runs = Math.max(product.repeats, agents > 3 ? 1 : 3);
    const { ms, MiB, status } = timeCommand(product.checkCommand(cwd), cwd, { runs });
    assert.equal(status, 0, 'the config must be valid');
    const work = `check ${agents.toLocaleString('en')} agents, ${bindings.toLocaleString('en')} bindings`;
    return { [`${work}, ms`]: ms, [`${work}, MiB`]: MiB };
  }));
}

/** By the number of bindings, what the first product answered. */
const agentsChosen = new Map();

export function routing(product) {
  return Object.fromEntries([10, 10_000, 100_000].map((bindings) => {
    const cwd = scratch({ [CONFIG_FILE]: makeConfig(10, bindings), messages: makeMessages(bindings, MESSAGES) });
    const { ns, agents } = product.route(cwd, MESSAGES_COMPARED);
    fs.rmSync(cwd, { recursive: true });
    assert.deepEqual(agents, agentsChosen.get(bindings) ?? agents, 'both must route alike');
    agentsChosen.set(bindings, agents);
    return [`route one message, ${bindings.toLocaleString('en')} bindings, CPU ns`, ns];
  }));
}
