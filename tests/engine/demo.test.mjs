// The README's demo. tests/models/real-ollama.test.mjs runs it on a real Ollama.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { startProvider } from '../support/provider.mjs';
import { runDemo } from './demo.mjs';

test('without a key, the demo reaches each agent offline and leaves WebChat up', async (t) => {
  const { output, replies } = await runDemo(t);
  assert.match(output, /no model will answer/);
  assert.deepEqual(replies.map((reply) => reply.match(/^(\w+): \[offline\]/)[1]), ['support', 'devbot', 'monitor']);
  assert.equal((await fetch(output.match(/WebChat: (\S+)/)[1])).status, 200);
});

test('it finds an Ollama however OLLAMA_HOST is written', async (t) => {
  const provider = await startProvider(t, () => 'Hello.');
  for (const host of [`${provider.url}/`, `0.0.0.0:${provider.port}`, `:${provider.port}`]) {
    const { output, stderr, replies } = await runDemo(t, { OLLAMA_HOST: host });
    assert.ok(output.includes(`so qwen3:8b answers, from the Ollama at ${provider.url}.`), output);
    assert.deepEqual([replies, stderr], [['support: Hello.', 'devbot: Hello.', 'monitor: Hello.'], '']);
  }
  assert.deepEqual(provider.rejected, []);
});
