// The JSON file beside a built-in tool is what a model is told, and the build refuses a faulty one.
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { test } from 'node:test';
import { buildDir, scratch, sourceDir } from '../support/programs.mjs';
import { startAgent } from './support.mjs';

test('a model is told what the files say, with the names of the channels filled in', async (t) => {
  const { engine, provider } = await startAgent(t, { agent: { tools: ['apply_patch', 'message'] } });
  await engine.chat('hello');
  const filed = ['files/apply_patch', 'message/message'].map((file) => ({
    name: path.basename(file),
    ...JSON.parse(fs.readFileSync(path.join(sourceDir, 'engine/tools', `${file}.json`), 'utf8')),
  }));
  filed[1].parameters.properties.channel.description = 'telegram, discord or slack';
  const offered = provider.requests[0].body.tools.map((tool) => tool.function);
  for (const spec of filed) assert.deepEqual(offered.find(({ name }) => name === spec.name), spec);
});

const taking = (members) => `{ "description": "d", "parameters": { "type": "object", ${members} } }`;

for (const [fault, text, message] of [
  ['broken syntax', '{ "description": ', /odd\.json: /],
  ['no description', '{ "parameters": { "type": "object" } }', /must have a description/],
  ['a repeated key', taking('"properties": {}, "properties": {}'), /repeats a key/],
  ['an unknown type', taking('"properties": { "a": { "type": "text" } }'), /parameters: a: its type/],
  ['an unknown type of item', taking('"properties": { "a": { "type": "array", "items": {} } }'), /a: items: its type/],
  ['a keyword that is not enforced', taking('"properties": { "a": { "type": "string", "pattern": "x" } }'), /"pattern"/],
  ['a required name that is no property', taking('"required": ["b"], "properties": {}'), /"b" is required/],
]) {
  test(`the build refuses a file with ${fault}`, () => {
    const result = spawnSync(path.join(buildDir, 'engine/tools/generate_specs'), ['odd.json'],
      { cwd: scratch({ 'odd.json': text }), encoding: 'utf8' });
    assert.equal(result.status, 1);
    assert.match(result.stderr, message);
    assert.equal(result.stdout, '');
  });
}
