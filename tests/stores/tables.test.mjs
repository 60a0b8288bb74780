// One contract holds for tables in SQLite and in Redis; tables_contract.c states it.
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import path from 'node:path';
import { test } from 'node:test';
import { buildDir, scratch } from '../support/programs.mjs';
import { startRedis } from './support.mjs';

const places = {
  SQLite: () => path.join(scratch(), 'tables.sqlite'),
  Redis: async (t) => (await startRedis(t)).url,
};

for (const [name, placeFor] of Object.entries(places)) {
  test(`tables in ${name} keep their contract`, async (t) => {
    const { status, stdout, stderr } = spawnSync(path.join(buildDir, 'tests/stores/tables_contract'), [await placeFor(t)],
      { encoding: 'utf8', timeout: 60_000 });
    assert.equal(status, 0, stdout + stderr);
  });
}
