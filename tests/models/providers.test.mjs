// The main job, on every built-in provider: a turn with tool calls, and a follow-up.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { test } from 'node:test';
import { Engine, merge, TOKEN } from '../support/engine.mjs';
import { occ, readSource, sourceDir } from '../support/programs.mjs';
import { hostAt, startProvider } from '../support/provider.mjs';
import { idOf, keyOf, ON_EACH_API, pointAt, providerOf, reader, startOn, thoughtsIn } from './support.mjs';

// The API that each is reached by, and whether its reasoning must go back within the turn.
const MODELS = {
  'openai/gpt-6-astra': ['responses', true],
  'openai/gpt-5.6-sol': ['responses', true],
  'openai/gpt-5.4-pro': ['responses', true],
  'openai/gpt-4o': ['responses'],
  'xai/grok-4.7': ['responses', true],
  'azure-openai-responses/gpt-6-sol': ['responses', true],
  'anthropic/claude-opus-5-5': ['anthropic', true],
  'anthropic/claude-fable-5-1': ['anthropic', true],
  'anthropic/claude-sonnet-4-6': ['anthropic', true],
  'anthropic/claude-haiku-4-5': ['anthropic', true],
  'amazon-bedrock/anthropic.claude-opus-5-5': ['anthropic', true],
  'minimax/MiniMax-M3': ['anthropic', true],
  'google/gemini-4-argon': ['gemini', true],
  'google/gemini-flash-latest': ['gemini', true],
  'google/gemini-2.5-pro': ['gemini', true],
  'ollama/qwen3:8b': ['ollama', true],
  'ollama/llama3.2': ['ollama'],
  'openrouter/anthropic/claude-opus-5.5': ['openai', true],
  'openrouter/openai/gpt-6-sol': ['openai', true],
  'deepseek/deepseek-v4-pro': ['openai', true],
  'moonshot/kimi-k3': ['openai', true],
  'moonshot/kimi-k2.6': ['openai', true],
  'zai/glm-5.4': ['openai', true],
  'qwen/qwen3.7-plus': ['openai', true],
  'mistral/mistral-medium-latest': ['openai'],
  'groq/openai/gpt-oss-120b': ['openai'],
  'together/moonshotai/Kimi-K3': ['openai'],
};

// At their own hosts these speak Responses. At any other URL they must be told to.
const NEED_API = ['openai/gpt-4o', 'xai/grok-4.7'];

const withoutReasoning = (request) => ({ ...reader(request), reasoning: [] });

for (const [model, [api, returnsReasoning]] of Object.entries(MODELS)) {
  for (const thinkingDefault of [undefined, 'high']) {
    test(`${model} calls tools and takes a follow-up${thinkingDefault ? ', thinking hard' : ''}`, async (t) => {
      const script = /gpt-4o|llama3/.test(model) ? withoutReasoning : reader;
      const { provider, say, latest } = await startOn(t, model, {
        script, settings: () => NEED_API.includes(model) && { api: 'openai-responses' }, config: { agents: { defaults: { thinkingDefault } } },
      });
      assert.equal(await say('Read a b'), 'It says teal and plum.');
      if (returnsReasoning) assert.deepEqual(thoughtsIn(latest()), ['I must look.']);
      assert.equal(await say('Read b'), 'It says plum.');
      assert.deepEqual(latest().messages.map(({ role, text }) => `${role}: ${text}`), ['user: Read a b', 'assistant: ',
        'tool: teal', 'tool: plum', 'assistant: It says teal and plum.', 'user: Read b', 'assistant: ', 'tool: plum']);
      assert.deepEqual(provider.requests.map((request) => [request.api, request.model, request.key]),
        Array(4).fill([api, idOf(model), keyOf(providerOf(model))]));
    });
  }
}

test('every provider in the manual is among those', () => {
  const table = readSource('doc/models.md').split('\n## Providers\n')[1].split('\n#')[0];
  assert.deepEqual(new Set(Object.keys(MODELS).map(providerOf)), new Set(table.match(/(?<=^\| `)[^`]+/gm)));
});

for (const [api, model] of Object.entries(ON_EACH_API)) {
  test(`${api}: the tokens of every step are counted, with those cached and those spent on reasoning`, async (t) => {
    const usage = { input: 1000, cached: 700, written: 100, output: 50, reasoning: 30 };
    const { engine } = await startOn(t, model, { script: (request) => ({ ...reader(request), usage }) });
    const counted = (await engine.chat('Read a')).json.usage;
    assert.deepEqual([counted.prompt_tokens, counted.prompt_tokens_details.cached_tokens, counted.completion_tokens],
      [2000, api === 'ollama' ? 0 : 1400, 100]);
  });

  test(`${api}: a turn runs over HTTP/2 and TLS, on one connection`, async (t) => {
    const { provider, say } = await startOn(t, model, { http2: true });
    assert.equal(await say('Read a'), 'It says teal.');
    assert.deepEqual([provider.requests.map(({ httpVersion }) => httpVersion), provider.connections], [['2.0', '2.0'], 1]);
  });
}

test('a config that names no model answers a turn with a tool call, with every default tool on offer', async (t) => {
  const provider = await startProvider(t, reader);
  const { models, env } = pointAt(provider.url, ['openai']);
  const config = { gateway: { auth: { token: TOKEN } }, models, agents: { defaults: { workspace: './work' } } };
  const engine = await new Engine(t, { config, env, files: { 'work/a': 'teal' } }).start();
  assert.equal((await engine.chat('Read a')).reply, 'It says teal.');
  assert.deepEqual([provider.rejected, provider.requests[0].api], [[], 'responses']);
  assert.ok(provider.requests[0].tools.length > 5);
});

for (const model of [...Object.values(ON_EACH_API), 'moonshot/kimi-k3', 'mistral/mistral-medium-latest']) {
  test(`${model} takes the schemas of all default tools`, async (t) => {
    const { say, latest } = await startOn(t, model, { agent: { tools: { profile: 'full' } } });
    assert.equal(await say('Read a'), 'It says teal.');
    assert.ok(latest().tools.length > 5);
  });
}

test('each agent of the company example answers a turn with a tool call', async (t) => {
  const folder = path.join(sourceDir, 'examples/company');
  const example = JSON.parse(occ(['parse', path.join(folder, 'openclaw.json')]).stdout);
  const calls = {
    support: [{ name: 'check_order', arguments: { order_id: 'FL-1042' } }, /"status":"shipped"/],
    devbot: [{ name: 'read', arguments: { path: 'AGENTS.md' } }, /^# How to work/],
    monitor: [{ name: 'web_fetch', arguments: { url: 'not a URL' } }, /^Error: /],
  };
  const provider = await startProvider(t, ({ last }) => (
    last.role === 'tool' ? last.text : { reasoning: 'A tool will tell.', calls: [calls[last.text][0]] }));
  const { models, env } = pointAt(provider.url, ['openai', 'anthropic']);
  const engine = new Engine(t, { config: {}, env: { ...env, GITHUB_TOKEN: 'ghp_5b1c9e7d3a' } });
  fs.cpSync(folder, engine.dir, { recursive: true });
  // Its bots have no tokens here, and so stay off.
  engine.compile(merge(example, { models, gateway: { auth: { token: TOKEN } } }));
  await engine.start();
  for (const [agent, [, result]] of Object.entries(calls)) assert.match((await engine.chat(agent, { agent })).reply, result);
  assert.deepEqual(provider.rejected, []);
});

for (const [model, host, api] of [
  ['google/gemini-3.8-flash', 'google', 'openai'],
  ['amazon-bedrock/openai.gpt-oss-120b', 'bedrock', 'openai'],
  ['amazon-bedrock/openai.gpt-6-sol', 'bedrock', 'responses'],
]) {
  test(`${model} calls tools and takes a follow-up at its host's OpenAI-style URL`, async (t) => {
    const { say, latest } = await startOn(t, model, { settings: (url) => ({ baseUrl: hostAt(url, host, api) }) });
    assert.deepEqual([await say('Read a b'), await say('Read b'), latest().api], ['It says teal and plum.', 'It says plum.', api]);
  });
}
