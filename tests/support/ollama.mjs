// A real Ollama, on its usual port in the test's network namespace, with a model that is made on the spot.
import assert from 'node:assert/strict';
import { spawn, spawnSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { once } from 'node:events';
import os from 'node:os';
import { tinyModel } from './gguf.mjs';
import { cleanEnv, scratch } from './programs.mjs';
import { until } from './servers.mjs';

export const OLLAMA_URL = 'http://127.0.0.1:11434';

/** Ends the test file as skipped, in automake's way, where there is no Ollama. */
export function skipWithoutOllama() {
  if (spawnSync('sh', ['-c', 'command -v ollama']).status === 0) return;
  console.log("skipped: ollama is not on PATH; see 'Model providers' in doc/development.md");
  process.exit(77);
}

/**
 * What the model "tiny" does, by how the last message ends. After "colour?" it thinks and calls read on a.txt, and after
 * "teal" it says so. After "name?" it tells whether "Bonifacy" is anywhere in what it was given.
 */
const TINY = {
  window: 32_768,
  cues: {
    'colour?': '<think>I should look.</think><tool_call>{"name": "read", "arguments": {"path": "a.txt"}}</tool_call>',
    teal: 'It is teal.',
    'name?': 'I do not know.',
  },
  recall: { cue: 'name?', fact: 'Bonifacy', answer: 'I remember.' },
  otherwise: 'Noted.',
};

// Ollama learns from a template that a model thinks and calls tools, and how. This one ends with the last message's text.
const TEMPLATE = `{{ .Tools }}{{ range .Messages }}
<{{ .Role }}>{{ if .Thinking }}<think>{{ .Thinking }}</think>{{ end }}{{ .Content }}
{{- if .ToolCalls }}<tool_call>{{ range .ToolCalls }}{"name": "{{ .Function.Name }}", "arguments": {{ .Function.Arguments }}}
{{- end }}</tool_call>{{ end }}{{ end }}`;

async function post(path, body) {
  const response = await fetch(OLLAMA_URL + path, { method: 'POST', body });
  assert.ok(response.ok, await response.text());
}

/** Installs a model like "tiny", but for these changes to TINY. */
export async function createModel(name, { takesTools = true, ...changes } = {}) {
  const model = tinyModel({ ...TINY, ...changes });
  const digest = `sha256:${createHash('sha256').update(model).digest('hex')}`;
  await post(`/api/blobs/${digest}`, model);
  await post('/api/create', JSON.stringify({
    model: name, files: { 'tiny.gguf': digest }, template: takesTools ? TEMPLATE : '{{ range .Messages }}{{ .Content }}{{ end }}',
    parameters: { temperature: 0, num_thread: 1 }, stream: false,
  }));
}

/** Runs until the test ends, with the model "tiny". */
export async function startOllama(t) {
  assert.deepEqual(Object.keys(os.networkInterfaces()), ['lo'], 'Ollama runs only under tests/run');
  // Left alone, it picks its default window by the machine's video memory.
  const env = cleanEnv(scratch(), { OLLAMA_NO_CLOUD: '1', OLLAMA_CONTEXT_LENGTH: '4096' });
  const server = spawn('ollama', ['serve'], { env, stdio: ['ignore', 'ignore', 'pipe'] });
  let log = '';
  server.stderr.on('data', (chunk) => { log += chunk; });
  const exited = once(server, 'exit');
  t.after(() => {
    server.kill();
    return exited;
  });
  await until(() => {
    assert.equal(server.exitCode, null, log);
    return fetch(OLLAMA_URL).then(({ ok }) => ok, () => false);
  }, 'Ollama to listen', 60_000);
  await createModel('tiny');
}
