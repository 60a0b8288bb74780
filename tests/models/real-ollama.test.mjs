// The engine against a real Ollama, on four of its APIs.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { runDemo } from '../engine/demo.mjs';
import { Engine, TOKEN } from '../support/engine.mjs';
import { createModel, OLLAMA_URL, skipWithoutOllama, startOllama } from '../support/ollama.mjs';
import { until } from '../support/servers.mjs';

skipWithoutOllama();

const APIS = { 'openai-completions': '/v1', 'openai-responses': '/v1', 'anthropic-messages': '' };
const notes = (bytes) => `Notes: ${'lorem ipsum '.repeat(bytes / 12)}`;

async function start(t, model, providers) {
  const config = {
    gateway: { auth: { token: TOKEN } },
    models: providers && { providers },
    memory: { search: { provider: 'none' } },
    agents: { main: { model, workspace: './work', tools: ['read'] } },
  };
  const engine = await new Engine(t, { config, files: { 'work/a.txt': 'teal' } }).start();
  async function say(content) {
    const { status, text, reply, json } = await engine.chat(content);
    assert.equal(status, 200, text);
    return { reply, tokens: json.usage.prompt_tokens };
  }
  return { engine, say };
}

const startNative = (t, entry) => start(t, 'ollama/tiny', { ollama: { baseUrl: OLLAMA_URL, models: [{ id: 'tiny', name: 'tiny', ...entry }] } });

async function converse({ say }) {
  const first = await say('My dog is Bonifacy. What is his colour?');
  assert.equal(first.reply, 'It is teal.');
  assert.ok(first.tokens > 200);
  assert.equal((await say('And his name?')).reply, 'I remember.');
}

test('a real Ollama', async (suite) => {
  await startOllama(suite);

  await suite.test('answers a turn with a tool call and a follow-up on /api/chat, with no provider in the config', async (t) => {
    await converse(await start(t, 'ollama/tiny'));
  });

  await suite.test('passes doctor --live on each API, but not with a model that is missing or takes no tools', async (t) => {
    const call = '<think>I should look.</think><tool_call>{"name": "look_up", "arguments": {"thing": "door"}}</tool_call>';
    await createModel('patient', { cues: { 'colour?': call, vermilion: 'Vermilion.', 'name?': 'No.' } });
    await createModel('plain', { takesTools: false });
    const providers = Object.fromEntries(Object.entries(APIS).map(([api, path]) => (
      [api, { api, baseUrl: OLLAMA_URL + path, models: [{ id: 'patient', name: 'patient', reasoning: true }] }])));
    const fallbacks = [...Object.keys(APIS).map((api) => `${api}/patient`), 'ollama/plain', 'ollama/absent'];
    const { engine } = await start(t, { primary: 'ollama/patient', fallbacks }, providers);
    const { findings, spending } = JSON.parse((await engine.run(['doctor', '--live', '--json', 'gateway.bin'])).stdout);
    const said = findings.filter(({ check, agent }) => check === 'models' && !agent).map(({ verdict, message }) => `${verdict} ${message}`);
    assert.deepEqual(said.slice(0, 4), ['ollama', ...Object.keys(APIS)].map((name) => `ok ${name}/patient: it called a tool and used the result`));
    assert.match(said[4], /^problem ollama\/plain: it did not call the tool/);
    assert.match(said[5], /^problem ollama\/absent: .*model 'absent' not found/);
    assert.ok(spending.spent.tokens > 1000);
  });

  for (const [api, path] of Object.entries(APIS)) {
    await suite.test(`answers a turn with a tool call and a follow-up as ${api}`, async (t) => {
      const local = { api, baseUrl: OLLAMA_URL + path, apiKey: 'x', models: [{ id: 'tiny', name: 'tiny', reasoning: true }] };
      await converse(await start(t, 'local/tiny', { local }));
    });
  }

  await suite.test('left to itself, loses the start of a long history with no error', async () => {
    const messages = ['Bonifacy.', notes(5000), 'His name?'].map((content, n) => ({ role: n % 2 ? 'assistant' : 'user', content }));
    const response = await fetch(`${OLLAMA_URL}/api/chat`, { method: 'POST', body: JSON.stringify({ model: 'tiny', messages, stream: false }) });
    assert.equal((await response.json()).message.content, 'I do not know.');
  });

  await suite.test('gets the whole of such a history from the engine', async (t) => {
    const { say } = await startNative(t);
    await say('My dog is Bonifacy.');
    await say(notes(5000));
    const { reply, tokens } = await say('What is his name?');
    assert.equal(reply, 'I remember.');
    assert.ok(tokens > 5000, `${tokens} tokens`);
  });

  // The model takes a token a byte, so the window is full long before any estimate says so.
  await suite.test('refuses a history that overflows, and the engine recovers', async (t) => {
    const { engine, say } = await startNative(t, { contextWindow: 4096, maxTokens: 256 });
    for (let turn = 0; turn < 10; turn++) assert.equal((await say(notes(600))).reply, 'Noted.');
    await until(() => engine.logged('model call failed').some(({ cause }) => /exceeds the context length/.test(cause)));
    assert.equal((await say('What is the colour?')).reply, 'It is teal.');
  });

  await suite.test('answers the demo: on a model that takes tools, else on one that chats, and never on one that embeds', async (t) => {
    const remove = (model) => fetch(`${OLLAMA_URL}/api/delete`, { method: 'DELETE', body: JSON.stringify({ model }) });
    await remove('patient');
    await createModel('plain', { takesTools: false, otherwise: 'Plainly.' });
    await createModel('vectors', { embeds: true });
    for (const [model, reply] of [['tiny', 'Noted.'], ['plain', 'Plainly.']]) {
      const { output, replies } = await runDemo(t);
      assert.ok(output.includes(`so ${model}:latest answers, from the Ollama at ${OLLAMA_URL}.`), output);
      assert.deepEqual(replies, ['support', 'devbot', 'monitor'].map((agent) => `${agent}: ${reply}`));
      await remove(model);
    }
    assert.match((await runDemo(t)).output, /no model will answer/);
  });
});
