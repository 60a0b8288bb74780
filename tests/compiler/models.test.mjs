// How a model is called: its API, figures, thinking, params, quirks and keys.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import test from 'node:test';
import { readSource } from '../support/programs.mjs';
import { ARTIFACT, CONFIG, compile, findings, manifest, occOn } from './helpers.mjs';

const PROXY = 'https://proxy.example/v1';
const [CHAT, RESPONSES, MESSAGES, GEMINI] =
  ['openai-completions', 'openai-responses', 'anthropic-messages', 'google-generative-ai'];

/** One agent on one model, with settings for the agent, the provider, the model's entry and the root. */
function configOf(ref, { agent, provider, entry, defaults, ...rest } = {}) {
  const [, name, id] = /^(.*?)\/(.*)$/.exec(ref);
  const providers = { [name]: { models: entry ? [{ id, name: 'M', ...entry }] : [], ...provider } };
  const agents = { defaults, a: { model: ref, ...agent } };
  return { ...rest, agents, ...((provider || entry) && { models: { providers } }) };
}

const modelOf = (...args) => manifest(configOf(...args)).agents.a.models[0];
const rulesOf = (...args) => findings(configOf(...args)).map((found) => found.split(' ')[1]);
const proxied = (entry, provider) => ({ provider: { baseUrl: PROXY, ...provider }, entry });
const told = (settings) => JSON.stringify(settings ?? '').slice(0, 150);

/** What the compiler adds to a request. It also fails if a key stands twice. */
function sent(...args) {
  const { params, thinking, options } = modelOf(...args);
  const text = `{${[params, thinking, options && `"options":{${options}}`].filter(Boolean)}}`;
  assert.equal(JSON.stringify(JSON.parse(text)), text);
  return JSON.parse(text);
}

const AZURE = 'https://r.openai.azure.com';
const DEPLOYMENT = `${AZURE}/openai/deployments/d`;
for (const [ref, provider, api, url] of [
  ['OpenAI/gpt-4o', null, RESPONSES, 'https://api.openai.com/v1'],
  ['openai/gpt-4o', { baseUrl: 'https://api.openai.com/v1/' }, RESPONSES, 'https://api.openai.com/v1'],
  ['openai/gpt-4o', { baseUrl: PROXY }, CHAT, PROXY],
  ['openai/gpt-5.4', { baseUrl: PROXY }, CHAT, PROXY],
  ['openai/gpt-5.4', { baseUrl: PROXY, params: { reasoningEffort: 'low' } }, RESPONSES, PROXY],
  ['openai/gpt-5.4-prod', { baseUrl: PROXY }, CHAT, PROXY],
  ['openai/gpt-5.4-pro', { baseUrl: PROXY }, RESPONSES, PROXY],
  ['openai/gpt-6-astra', { baseUrl: PROXY }, RESPONSES, PROXY],
  ['openai/gpt-6-astra', { baseUrl: PROXY, api: CHAT }, CHAT, PROXY],
  ['xai/grok-4.7', null, RESPONSES, 'https://api.x.ai/v1'],
  ['xai/grok-4.7', { baseUrl: PROXY }, CHAT, PROXY],
  ['openrouter/anthropic/claude-opus-5.5', null, CHAT, 'https://openrouter.ai/api/v1'],
  ['google/gemini-3.8-flash', null, GEMINI, 'https://generativelanguage.googleapis.com/v1beta'],
  ['google/m', { baseUrl: 'https://g.example' }, GEMINI, 'https://g.example/v1beta'],
  ['google/m', { baseUrl: 'https://g.example/v1beta/openai/' }, CHAT, 'https://g.example/v1beta/openai'],
  ['ollama/m', { baseUrl: 'http://box:11434/v1' }, 'ollama', 'http://box:11434'],
  ['p/m', { baseUrl: PROXY, api: RESPONSES }, RESPONSES, PROXY],
  ['p/m', { baseUrl: PROXY, api: MESSAGES }, MESSAGES, 'https://proxy.example'],
  ['p/m', { baseUrl: PROXY, api: 'google-vertex' }, 'unsupported', ''],
  ['azure-openai-responses/gpt-5.4', { baseUrl: AZURE }, RESPONSES, `${AZURE}/openai/v1`],
  ['p/m', { baseUrl: `${AZURE}/openai/`, api: 'azure-openai-responses' }, RESPONSES, `${AZURE}/openai/v1`],
  ['azure-openai-responses/gpt-4o', { baseUrl: DEPLOYMENT }, CHAT, DEPLOYMENT],
  ['azure-openai-responses/gpt-6-sol', { baseUrl: `${DEPLOYMENT}?api-version=1` }, RESPONSES, `${AZURE}/openai/v1`],
  ['amazon-bedrock/us.anthropic.claude-opus-5-5', null, MESSAGES, 'https://bedrock-runtime.us-east-1.amazonaws.com/anthropic'],
  ['amazon-bedrock/zai.glm-5', { region: 'eu-west-1' }, CHAT, 'https://bedrock-mantle.eu-west-1.api.aws/v1'],
  ['p/us.openai.gpt-6-sol', { baseUrl: 'https://bedrock-runtime.us-west-2.amazonaws.com', api: 'bedrock-converse-stream' },
    RESPONSES, 'https://bedrock-mantle.us-west-2.api.aws/openai/v1'],
  ['z-ai/glm-5.4', null, CHAT, 'https://api.z.ai/api/paas/v4'],
  ['minimax/MiniMax-M4', null, MESSAGES, 'https://api.minimax.io/anthropic'],
  ['minimax/MiniMax-M4', { baseUrl: 'https://api.minimaxi.com/anthropic' }, MESSAGES, 'https://api.minimaxi.com/anthropic'],
  ['minimax/MiniMax-M4', { baseUrl: 'https://api.minimax.io/v1' }, CHAT, 'https://api.minimax.io/v1'],
  ['moonshot/kimi-k3', null, CHAT, 'https://api.moonshot.ai/v1'],
  ['qwen/qwen4-max', null, CHAT, 'https://dashscope-intl.aliyuncs.com/compatible-mode/v1'],
]) {
  test(`${ref} with ${told(provider)} is called by ${api}`, () => {
    const model = modelOf(ref, { provider });
    assert.deepEqual([model.api, model.base.url], [api, url]);
    assert.equal(model.unusable !== '', api === 'unsupported');
  });
}

test('each cloud gets its key in its own header', () => {
  const azure = modelOf('p/m', proxied(null, { api: 'azure-openai-responses' }));
  assert.deepEqual([azure.keyHeader, azure.keys[0].secret], ['api-key', 'AZURE_OPENAI_API_KEY']);
  const bedrock = modelOf('amazon-bedrock/anthropic.claude-opus-5-5');
  assert.deepEqual([bedrock.keyHeader, bedrock.keys[0].secret], ['bearer', 'AWS_BEARER_TOKEN_BEDROCK']);
});

test("a deployment's api-version is kept", () => {
  const { cwd } = compile(configOf('azure-openai-responses/gpt-4o', { provider: { baseUrl: `${DEPLOYMENT}/?api-version=1` } }));
  assert.ok(fs.readFileSync(path.join(cwd, `${ARTIFACT}.secrets`)).includes(`${DEPLOYMENT}?api-version=1`));
});

test('a region cannot name another host', () => {
  assert.deepEqual(rulesOf('amazon-bedrock/zai.glm-5', { provider: { region: 'x.example/' } }), ['invalid-value']);
});

test("a policy names a model as the config does, though Bedrock's mantle host spells it otherwise", () => {
  const ref = 'amazon-bedrock/us.openai.gpt-oss-20b-1:0';
  const tools = { byProvider: { [ref]: { deny: ['exec'] } } };
  const [, model] = manifest({ tools, agents: { entries: { a: { model: { primary: 'openai/gpt-4o', fallbacks: [ref] } } } } }).agents.a.models;
  assert.deepEqual([model.id, model.withheldTools], ['openai.gpt-oss-20b', ['exec']]);
});

test('embeddings stay where they were, and a provider without them gets none', () => {
  const embeddings = (...args) => manifest(configOf(...args)).agents.a.memory.embeddings.base.url;
  assert.equal(embeddings('google/gemini-4-neon'), 'https://generativelanguage.googleapis.com/v1beta/openai');
  assert.equal(embeddings('ollama/m'), 'http://127.0.0.1:11434/v1');
  assert.equal(embeddings('zai/glm-5.4', { memory: { search: { model: 'e' } } }), '');
});

// The catalogue.

for (const [ref, window, cap, images] of [
  ['openai/gpt-6-astra', 1050000, 32000, true],
  ['openai/gpt-4o-2024-05-13', 128000, 4096, true],
  ['openai/gpt-4.1-2025-04-14', 1047576, 32000, true],
  ['openai/gpt-5', 400000, 32000, true],
  ['openai/o3', 200000, 32000, true],
  ['openai/gpt-7-nova', 1050000, 32000, true],
  ['anthropic/claude-3-5-sonnet-latest', 200000, 8192, true],
  ['anthropic/claude-opus-6', 1000000, 32000, true],
  ['google/models/gemini-flash-latest', 1048576, 32000, true],
  ['mistral/mistral-small-latest', 262144, 32000, true],
  ['groq/qwen/qwen3.8-27b', 131072, 16384, true],
  ['openrouter/moonshotai/kimi-k2.5', 262144, 32000, true],
  ['anthropic/claude-sonnet-4-5', 200000, 32000, true],
  ['openai/gpt-5.2-chat-latest', 128000, 16384, true],
  ['zai/glm-4.7', 200000, 32000, false],
  ['ollama/gpt-oss:20b', 32768, 16384, false],
  ['ollama/house-blend', 32768, 8192, false],
]) {
  test(`${ref} has a window of ${window}`, () => {
    const model = modelOf(ref);
    assert.deepEqual([model.contextWindow, model.maxTokens, model.takesImages], [window, cap, images]);
    assert.deepEqual(rulesOf(ref), []);
  });
}

for (const [ref, plain, settings] of [
  ['anthropic/claude-haiku-4-5-20251001', 'anthropic/claude-haiku-4-5'],
  ['anthropic/Claude-Opus-4.8', 'anthropic/claude-opus-4-8'],
  ['anthropic/claude-opus-4-5@20251101', 'anthropic/claude-opus-4-5'],
  ['amazon-bedrock/global.anthropic.claude-haiku-4-5-20251001-v1:0', 'amazon-bedrock/anthropic.claude-haiku-4-5'],
  ['amazon-bedrock/us.deepseek.v3.2', 'amazon-bedrock/deepseek-v3.2'],
  ['openrouter/z-ai/glm-5.4:nitro', 'openrouter/z-ai/glm-5.4'],
  ['together/moonshotai/kimi-k3-latest', 'together/moonshotai/Kimi-K3'],
  ['azure-openai-responses/prod-gpt-5.4-mini-eu', 'azure-openai-responses/gpt-5.4-mini', { provider: { baseUrl: AZURE } }],
]) {
  test(`${ref} is ${plain}`, () => {
    const { prices } = modelOf(plain, settings);
    assert.ok(prices.output > 0);
    assert.deepEqual(modelOf(ref, settings).prices, prices);
  });
}

test("every one of OpenRouter's rows in the catalogue can be found", () => {
  const row = /^MODEL\("(.+?)", OPENROUTER, (\d+),.*, (\d+), \d+, \d+\)$/gm;
  const rows = [...readSource('stdlib/prelude/catalogue/models.def').matchAll(row)];
  assert.ok(rows.length > 300);
  const [primary, ...fallbacks] = rows.map(([, name]) => `openrouter/${name}`);
  const { models } = manifest({ agents: { a: { model: { primary, fallbacks } } } }).agents.a;
  assert.deepEqual(models.map((each) => `${each.id} ${each.contextWindow} ${each.prices.output}`),
    rows.map(([, ...fields]) => fields.join(' ')));
});

test("another host has the maker's figures, without its prices or its dialect", () => {
  const settings = { ...proxied(), agent: { thinkingDefault: 'high' } };
  const { contextWindow, prices } = modelOf('p/deepseek-v4-pro', settings);
  assert.deepEqual([contextWindow, prices.input], [1000000, 0]);
  assert.deepEqual(sent('p/deepseek-v4-pro', settings), { reasoning_effort: 'high' });
  assert.equal(modelOf('openrouter/z-ai/glm-5.4:free').prices.input, 0);
});

test("a provider's own server has its dialect under any name", () => {
  const model = modelOf('p/mistral-small-latest', { provider: { baseUrl: 'https://api.mistral.ai/v1' } });
  assert.deepEqual([model.quirks.shortCallIds, model.keys], [true, []]);
});

test('an entry overrules the catalogue', () => {
  const entry = { contextWindow: 9000, input: ['text'], cost: { input: 0.25, output: 0 } };
  const model = modelOf('openai/gpt-4o', { entry });
  assert.deepEqual([model.contextWindow, model.maxTokens, model.takesImages, model.takesPdf, model.inputAssumed],
    [9000, 4500, false, false, false]);
  assert.deepEqual(model.prices, { input: 250000, output: 0, cacheRead: 1250000, cacheWrite: 0 });
});

test('a cap in params stops at what the model can give', () => {
  assert.equal(modelOf('openai/gpt-4o', { agent: { params: { maxTokens: 60000 } } }).maxTokens, 16384);
  assert.equal(modelOf('openai/gpt-6-sol', { agent: { params: { maxTokens: 60000 } } }).maxTokens, 60000);
});

test('an unknown model gets one warning, which says what is assumed', () => {
  const agents = { a: { model: 'groq/auto' }, b: { model: 'groq/auto', params: { seed: 1 } } };
  assert.deepEqual(findings({ agents }).filter((found) => /model/.test(found)), ['warning unknown-model agents.a.model']);
  assert.match(occOn({ agents }, ['check', CONFIG]).stdout, /window of 32768 tokens, answers of up to 4096, and no pictures/);
  assert.deepEqual(rulesOf('p/m', proxied({ contextWindow: 9000 })), []);
  assert.deepEqual(findings({ agents: { defaults: { model: 'groq/auto' } } }, '--target', 'openclaw'), []);
});

test('a PDF goes only where the API and the model take one', () => {
  const takes = ['openai/gpt-6-sol', 'anthropic/claude-opus-5', 'google/gemini-4-neon', 'openrouter/anthropic/claude-opus-5'];
  for (const ref of takes) assert.ok(modelOf(ref).takesPdf, ref);
  for (const ref of ['minimax/MiniMax-M4', 'moonshot/kimi-k3', 'xai/grok-4.7']) assert.ok(!modelOf(ref).takesPdf, ref);
  assert.ok(!modelOf('openai/gpt-4o', proxied()).takesPdf);
});

// Thinking.

const STATELESS = { store: false, include: ['reasoning.encrypted_content'] };
const BOUND = { type: 'adaptive', block_binding: { prefix_mismatch_behavior: 'drop_block' } };
const gemini = (thinkingConfig) => ({ options: { thinkingConfig } });
for (const [ref, level, members, settings] of [
  ['openai/gpt-6-astra', undefined, STATELESS],
  ['openai/gpt-6-astra', 'off', { ...STATELESS, reasoning: { effort: 'low' } }],
  ['openai/gpt-6-sol', 'off', { ...STATELESS, reasoning: { effort: 'none' } }],
  ['openai/gpt-6-sol', 'minimal', { ...STATELESS, reasoning: { effort: 'low' } }],
  ['openai/gpt-5.1', 'ultra', { ...STATELESS, reasoning: { effort: 'high' } }],
  ['openai/gpt-4o', 'high', { store: false }],
  ['xai/grok-4-fast', 'high', STATELESS],
  ['anthropic/claude-opus-4-8', undefined, {}],
  ['anthropic/claude-opus-4-8', 'off', { thinking: { type: 'disabled' } }],
  ['anthropic/claude-opus-4-8', 'adaptive', { thinking: { type: 'adaptive' } }],
  ['anthropic/claude-opus-5-5', undefined, { thinking: BOUND }],
  ['anthropic/claude-opus-5-5', 'max', { thinking: BOUND, output_config: { effort: 'max' } }],
  ['anthropic/claude-opus-5-5', 'low', { thinking: { type: 'adaptive' }, output_config: { effort: 'low' } }, proxied()],
  ['anthropic/claude-haiku-4-5', 'medium', { thinking: { type: 'enabled', budget_tokens: 8192 } }],
  ['anthropic/claude-haiku-4-5', 'high', { thinking: { type: 'enabled', budget_tokens: 2976 } }, { entry: { maxTokens: 4000 } }],
  ['anthropic/claude-haiku-4-5', 'high', {}, { entry: { maxTokens: 1500 } }],
  ['google/gemini-3.8-flash', 'off', gemini({ thinkingLevel: 'LOW' })],
  ['google/gemini-2.5-flash', 'off', gemini({ thinkingBudget: 0 })],
  ['google/gemini-2.5-pro', 'off', gemini({ thinkingBudget: 2048 })],
  ['google/gemini-2.5-pro', 'adaptive', gemini({ thinkingBudget: -1 })],
  ['openrouter/anthropic/claude-opus-5.5', 'high', { reasoning: { effort: 'high' } }],
  ['deepseek/deepseek-v4-pro', 'low', { thinking: { type: 'enabled' }, reasoning_effort: 'high' }],
  ['deepseek/deepseek-v4-pro', 'off', { thinking: { type: 'disabled' } }],
  ['moonshot/kimi-k2.6', 'high', { thinking: { type: 'enabled' } }],
  ['moonshot/kimi-k3', 'medium', { reasoning_effort: 'high' }],
  ['zai/glm-4.7', 'high', { thinking: { type: 'enabled' } }],
  ['zai/glm-5.4', 'max', { tool_stream: true, thinking: { type: 'enabled' }, reasoning_effort: 'max' }],
  ['qwen/qwen3.7-plus', 'off', { enable_thinking: false }],
  ['together/moonshotai/Kimi-K3', 'low', { reasoning: { enabled: true } }],
  ['mistral/mistral-small-latest', 'low', { reasoning_effort: 'high' }],
  ['minimax/MiniMax-M3', 'off', { thinking: { type: 'enabled', budget_tokens: 2048 } }],
  ['minimax/MiniMax-M3', undefined, { reasoning_split: true }, proxied()],
  ['ollama/house-blend', 'off', { think: false }],
  ['ollama/house-blend', 'high', {}],
  ['ollama/house-blend', 'high', { think: true }, { entry: { reasoning: true } }],
  ['ollama/deepseek-coder', 'high', {}],
  ['ollama/gpt-oss:20b', 'max', { think: 'high' }],
  ['p/m', 'high', {}, proxied()],
  ['p/m', 'max', { reasoning_effort: 'high' }, proxied({ reasoning: true })],
  ['p/kimi-k3', 'high', {}, proxied({ reasoning: false })],
  ['p/m', 'high', { reasoning_effort: 'deep' }, proxied({ reasoning: true, thinkingLevelMap: { high: null, xhigh: 'deep' } })],
  ['p/m', 'high', { reasoning_effort: 'hard' }, proxied({ reasoning: true, compat: { reasoningEffortMap: { high: 'hard' } } })],
  ['p/m', 'high', { reasoning_effort: 'low' }, proxied({ reasoning: true, compat: { supportedReasoningEfforts: ['low'] } })],
  ['p/m', 'high', {}, proxied({ reasoning: true, compat: { supportsReasoningEffort: false } })],
  ['p/m', 'off', { chat_template_kwargs: { enable_thinking: false } },
    proxied({ reasoning: true, compat: { thinkingFormat: 'qwen-chat-template' } })],
]) {
  test(`${ref} with ${told(settings)} is asked for the level ${level}`, () => {
    assert.deepEqual(sent(ref, { ...settings, defaults: { thinkingDefault: level } }), members);
  });
}

test("an agent's level beats a model's, which beats the default", () => {
  const ref = 'groq/openai/gpt-oss-20b';
  const defaults = { model: ref, thinkingDefault: 'low', models: { [ref]: { params: { thinking: 'medium' } } } };
  const { agents } = manifest({ agents: { defaults, a: {}, b: { thinkingDefault: 'high' }, c: { model: 'groq/openai/gpt-oss-120b' } } });
  assert.deepEqual(Object.values(agents).map(({ models }) => models[0].thinking.split(':')[1]), ['"medium"', '"high"', '"low"']);
});

test('the beta header goes only where drop_block does', () => {
  const quirks = (settings) => modelOf('anthropic/claude-fable-5-1', settings).quirks;
  assert.deepEqual([quirks().bindsThinking, quirks().betas], [true, 'thinking-binding-controls-2026-08-01']);
  assert.deepEqual([quirks(proxied()).bindsThinking, quirks(proxied()).betas], [true, '']);
});

test('a budget in extra_body is known to the engine', () => {
  const params = { extra_body: { thinking: { type: 'enabled', budget_tokens: 3000 } } };
  const model = modelOf('anthropic/claude-haiku-4-5', { agent: { params, thinkingDefault: 'low' } });
  assert.deepEqual([model.params, model.thinking, model.thinkingBudget], ['', '"thinking":{"type":"enabled","budget_tokens":3000}', 3000]);
});

// Params.

for (const [ref, params, members, leftOut, settings] of [
  ['anthropic/claude-haiku-4-5', { temperature: 0.5, topP: 0.9, stop: 'END' }, { temperature: 0.5, stop_sequences: ['END'] }, 1],
  ['anthropic/claude-haiku-4-5', { temperature: 0.5, thinking: 'low' }, { thinking: { type: 'enabled', budget_tokens: 2048 } }, 1],
  ['anthropic/claude-opus-4-7', { temperature: 0.5, topK: 5 }, {}, 2],
  ['moonshot/kimi-k3', { temperature: 0.5, seed: 1 }, { seed: 1 }, 1],
  ['openai/gpt-6-sol', { temperature: 0.5 }, STATELESS, 1],
  ['openai/gpt-6-sol', { temperature: 0.5, reasoningEffort: 'none' }, { ...STATELESS, temperature: 0.5, reasoning: { effort: 'none' } }, 0],
  ['openai/gpt-4o', { topP: 0.5, stop: ['x'], seed: 1, presencePenalty: 1, reasoningEffort: 'low' }, { store: false, top_p: 0.5 }, 4],
  ['openai/gpt-6-sol', { extra_body: { reasoning_effort: 'low', store: true, stream: false } },
    { ...STATELESS, store: true, reasoning: { effort: 'low' } }, 1],
  ['openai/gpt-6-sol', { thinking: 'low', extra_body: { reasoning: { summary: 'auto' } } }, { ...STATELESS, reasoning: { summary: 'auto' } }, 0],
  ['google/gemini-2.5-flash', { topP: 0.5, extra_body: { generationConfig: { topP: 0.7, maxOutputTokens: 9, responseMimeType: 't' }, safetySettings: [] } },
    { safetySettings: [], options: { topP: 0.7, responseMimeType: 't' } }, 0],
  ['ollama/m', { num_ctx: 9, keep_alive: '1h', think: false, num_gpu: 2, top_k: 5, extra_body: { options: { mirostat: 1, num_predict: 9 } } },
    { keep_alive: '1h', think: false, options: { num_gpu: 2, top_k: 5, mirostat: 1 } }, 0],
  ['groq/openai/gpt-oss-20b', { num_ctx: 9, thinking: 'very' }, { reasoning_effort: 'very' }, 1],
  ['p/m', { reasoningEffort: 'minimal', seed: 1, extra_body: { seed: 2, max_tokens: 9 } },
    { seed: 2, reasoning_effort: 'minimal' }, 0, proxied({ contextWindow: 9000 })],
  ['deepseek/deepseek-flash', { temperature: null, topP: 'n/a' }, {}, 1, { defaults: { params: { temperature: 1 } } }],
  ['p/gpt-5', { temperature: 1 }, { temperature: 1 }, 0, proxied({ compat: { supportsTemperature: true } })],
  ['p/gpt-4o', { temperature: 1 }, {}, 1, proxied({ compat: { supportsTemperature: false } })],
]) {
  test(`${ref} is given ${told(params)}, less ${leftOut}`, () => {
    assert.deepEqual(sent(ref, { ...settings, agent: { params } }), members);
    assert.deepEqual(rulesOf(ref, { ...settings, agent: { params } }), Array(leftOut).fill('unsent-parameter'));
  });
}

test("an agent's params beat the defaults, and no other agent gets them", () => {
  const defaults = { model: 'deepseek/deepseek-flash', params: { temperature: 1, maxTokens: 100 } };
  const { a, b } = manifest({ agents: { defaults, a: { params: { temperature: 0.5 } }, b: {} } }).agents;
  assert.deepEqual([a, b].map(({ models: [model], secrets }) => [model.params, model.maxTokens, secrets]),
    [['"temperature":0.5', 100, ['DEEPSEEK_API_KEY']], ['"temperature":1', 100, ['DEEPSEEK_API_KEY']]]);
});

test("Ollama's window is the config's, wherever it is written", () => {
  const window = (settings) => modelOf('ollama/kimi-k3', settings).contextWindow;
  assert.equal(window(), 32768);
  assert.equal(window({ entry: { contextWindow: 65536 } }), 65536);
  assert.equal(window({ entry: { contextWindow: 65536, params: { num_ctx: 8192 } } }), 8192);
  assert.equal(window({ agent: { params: { extra_body: { options: { num_ctx: 4096 } } } } }), 4096);
});

// Quirks.

for (const [ref, settings, quirks] of [
  ['openai/gpt-6-sol', {}, { cacheKey: true }],
  ['openai/gpt-4o', proxied(), { cacheKey: false, maxTokensField: 'max_completion_tokens' }],
  ['openrouter/anthropic/claude-opus-5', {}, { cacheMarks: true }],
  ['openrouter/openai/gpt-5.4', {}, { cacheMarks: false }],
  ['p/kimi-k2.5', proxied(), { replaysReasoning: true, loneReferences: true }],
  ['together/deepseek-ai/DeepSeek-V4.1-Flash', {}, { replaysReasoning: true }],
  ['mistral/mistral-large-4', {}, { shortCallIds: true, assistantAfterResult: true, usageInStream: false }],
  ['google/gemini-3.8-flash', {}, { signsCalls: true }],
  ['google/gemini-2.5-pro', {}, { signsCalls: false }],
]) {
  test(`${ref} has the quirks ${told(quirks)}`, () => {
    const found = modelOf(ref, settings).quirks;
    assert.deepEqual(found, { ...found, ...quirks });
  });
}

for (const [compat, change, api] of [
  [{ supportsPromptCacheKey: true }, { cacheKey: true }],
  [{ supportsUsageInStreaming: false }, { usageInStream: false }],
  [{ maxTokensField: 'max_completion_tokens' }, { maxTokensField: 'max_completion_tokens' }],
  [{ requiresStringContent: true }, { stringContent: true }],
  [{ strictMessageKeys: true }, { refusesReasoning: true }],
  [{ requiresToolResultName: true }, { namesResults: true }],
  [{ requiresAssistantAfterToolResult: true }, { assistantAfterResult: true }],
  [{ requiresThinkingAsText: true }, { thinkingAsText: true }],
  [{ requiresReasoningContentOnAssistantMessages: true }, { replaysReasoning: true }],
  [{ toolSchemaProfile: 'llamacpp', unsupportedToolSchemaKeywords: ['not'] }, { refusedKeywords: ['not', 'pattern', 'maxLength'] }],
  [{ cacheControlFormat: 'anthropic' }, { cacheMarks: true }],
  [{ sendSessionAffinityHeaders: true }, { sessionHeaders: true }],
  [{ sendSessionIdHeader: true }, { sessionHeaders: true }, RESPONSES],
  [{ supportsInstructions: false }, { refusesInstructions: true }, RESPONSES],
  [{ supportsStrictMode: false }, { refusesStrict: true }, RESPONSES],
]) {
  test(`compat ${told(compat)} changes its quirk alone`, () => {
    assert.deepEqual(modelOf('p/m', proxied({ compat, api })).quirks, { ...modelOf('p/m', proxied({ api })).quirks, ...change });
  });
}

test('compat adds members to a request', () => {
  const compat = { supportsStore: true, zaiToolStream: true, openRouterRouting: { zdr: true }, vercelGatewayRouting: { only: ['a'] } };
  assert.deepEqual(sent('p/m', proxied({ compat })),
    { store: false, tool_stream: true, provider: { zdr: true }, providerOptions: { gateway: { only: ['a'] } } });
  assert.deepEqual(sent('p/m', proxied({ api: RESPONSES, compat: { supportsStore: false } })), {});
});

test('a compat key that cannot be honoured is reported', () => {
  for (const compat of [{ toolCallArgumentsEncoding: 'html-entities' }, { toolSchemaProfile: 'x' }, { strictMessageKeys: true }]) {
    assert.deepEqual(rulesOf('p/gpt-4o', proxied({ compat })), ['unsupported']);
  }
  assert.deepEqual(rulesOf('p/gpt-4o', proxied({ compat: { strictMessageKeys: true, supportsTools: false } })), []);
});

test('the manual speaks of every compat key', () => {
  const { providers } = JSON.parse(readSource('stdlib/prelude/schema/openclaw.json')).properties.models.properties;
  const keys = Object.keys(providers.additionalProperties.properties.models.items.properties.compat.properties);
  assert.ok(keys.length > 30);
  assert.deepEqual(keys.filter((key) => !readSource('doc/models.md').includes(`\`${key}`)), []);
});

// Keys.

const profile = (more) => ({ provider: 'openai', mode: 'api_key', ...more });
const THREE = { 'openai:work': profile(), 'openai:default': profile(), 'openai:own': profile({ key: '${OWN}' }) };
for (const [what, auth, pin, secrets] of [
  ['no profile', {}, '', ['OPENAI_API_KEY']],
  ['a sole profile', { profiles: { 'openai:work': profile() } }, '', ['OPENAI_API_KEY']],
  ['several profiles', { profiles: THREE }, '', ['OPENAI_API_KEY_WORK', 'OPENAI_API_KEY', 'OWN']],
  ['no default profile', { profiles: { 'openai:a-1': profile(), 'openai:b': profile() } }, '',
    ['OPENAI_API_KEY_A_1', 'OPENAI_API_KEY_B', 'OPENAI_API_KEY']],
  ['an order', { profiles: THREE, order: { openai: ['openai:own', 'openai:work'] } }, '', ['OWN', 'OPENAI_API_KEY_WORK']],
  ["a sign-in and another provider's key", {
    profiles: { 'openai:me': profile({ mode: 'oauth' }), 'xai:a': profile({ provider: 'xai', key: '${X}' }), ...THREE },
    order: { openai: ['openai:me', 'xai:a', 'openai:default'] },
  }, '', ['OPENAI_API_KEY']],
  ['a pin', { profiles: THREE }, '@work', ['OPENAI_API_KEY_WORK']],
  ['a pin by the whole id', { profiles: THREE }, '@openai:own', ['OWN']],
]) {
  test(`the keys of ${what}`, () => {
    const agent = manifest(configOf(`openai/gpt-4o${pin}`, { auth, memory: { search: { provider: 'none' } } })).agents.a;
    assert.deepEqual([agent.models[0].id, agent.models[0].keys.map((key) => key.secret), agent.secrets], ['gpt-4o', secrets, secrets]);
    assert.deepEqual(rulesOf(`openai/gpt-4o${pin}`, { auth }), []);
  });
}

test('a pin that names no profile is reported', () => assert.deepEqual(rulesOf('openai/gpt-4o@wrok'), ['unsupported']));

test('a key from a program can be renewed', () => {
  const secrets = { providers: { vault: { source: 'exec', command: '/bin/vault' } } };
  const profiles = { 'openai:a': profile({ key: { source: 'exec', provider: 'vault', id: 'a' } }) };
  assert.deepEqual(modelOf('openai/gpt-4o', { secrets, auth: { profiles } }).keys.map((key) => key.renewable), [true, false]);
});

test("a profile's key is in neither the artifact nor a report", () => {
  const config = configOf('openai/gpt-4o', { auth: { profiles: { 'openai:a': profile({ key: 'correct horse battery' }) } } });
  const { bytes, stdout, stderr } = compile(config);
  assert.match(stderr, /literal-secret/);
  for (const text of [bytes, stdout, stderr, JSON.stringify(manifest(config))]) assert.ok(!text.includes('horse'));
});

test('a local server under the name of a provider needs no key', () => {
  assert.equal(modelOf('qwen/m', { provider: { baseUrl: 'http://127.0.0.1:8000/v1' } }).keyOptional, true);
  assert.equal(modelOf('qwen/m').keyOptional, false);
});

const signIn = (provider) => ({ auth: { profiles: { [`${provider}:default`]: { provider, mode: 'oauth' } } } });
for (const [ref, settings, variable, usable] of [
  ['openai-codex/gpt-6-sol', signIn('openai-codex'), 'OPENAI_API_KEY', false],
  ['github-copilot/claude-opus-5', { agent: { params: { temperature: 1 } } }, 'ANTHROPIC_API_KEY', false],
  ['claude-cli/opus', {}, 'ANTHROPIC_API_KEY', false],
  ['p/m', proxied(null, { api: 'openai-chatgpt-responses', auth: 'oauth' }), 'OPENAI_API_KEY', false],
  ['minimax-portal/m', { ...proxied(), ...signIn('minimax-portal') }, 'MINIMAX_API_KEY', false],
  ['anthropic/claude-opus-5', signIn('anthropic'), 'ANTHROPIC_API_KEY', true],
  ['anthropic/claude-opus-5', { entry: { agentRuntime: { id: 'claude-cli' } } }, 'ANTHROPIC_API_KEY', true],
  ['amazon-bedrock/zai.glm-5', { provider: { auth: 'aws-sdk' } }, 'AWS_BEARER_TOKEN_BEDROCK', true],
]) {
  test(`${ref} gets one finding, which names ${variable}`, () => {
    assert.deepEqual(rulesOf(ref, settings), ['subscription-model']);
    assert.match(occOn(configOf(ref, settings), ['check', CONFIG]).stdout, new RegExp(`set ${variable}`));
    const { api, unusable } = modelOf(ref, settings);
    assert.deepEqual([api !== 'unsupported', unusable.includes(variable)], [usable, !usable]);
  });
}

test('a sign-in beside a key, or a proxy under its name, is no fault', () => {
  assert.deepEqual(rulesOf('anthropic/claude-opus-5', { ...signIn('anthropic'), provider: { apiKey: '${K}' } }), []);
  assert.deepEqual(rulesOf('github-copilot/gpt-4o', proxied()), []);
});
