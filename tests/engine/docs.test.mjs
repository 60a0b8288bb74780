// The manual against the tables that it describes.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { Engine } from '../support/engine.mjs';
import { occ, readSource } from '../support/programs.mjs';

test('the manual has each limit with its default', () => {
  const rows = [...readSource('stdlib/artifact/limits.def').matchAll(/^LIMIT\((\w+), (\d+), \d+, \d+, "(.*)"\)/gm)]
    .map(([, name, value, meaning]) => `| \`${name}\` | ${value} | ${meaning} |`);
  assert.ok(rows.length > 0);
  assert.deepEqual(rows.filter((row) => !readSource('doc/engine.md').includes(row)), []);
});

test('the README\'s config gives the table and the reply that it shows', async (t) => {
  const readme = readSource('README.md');
  const config = readme.match(/```json5\n(.*?)```/s)[1];
  const engine = await new Engine(t, { config, args: ['--offline'] }).start();
  assert.ok(readme.includes(occ(['table', 'gateway.bin'], { cwd: engine.dir }).stdout));
  const token = engine.generatedToken;
  const { json } = await engine.request('/v1/inbound', { token, body: readme.match(/-d '(.*?)'/)[1] });
  assert.ok(readme.includes(`\n${json.reply}\n`));
});
