// What the config says of thinking, sampling and a server's habits, as it goes over the wire.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { startEngine } from '../support/engine.mjs';
import { sourceDir } from '../support/programs.mjs';
import { until } from '../support/servers.mjs';
import { PICTURE } from '../tools/support.mjs';
import { ON_EACH_API, reader, startOn } from './support.mjs';

const at = (value, path) => path.split('.').reduce((inner, name) => inner?.[name], value);
const pick = (body, paths) => Object.fromEntries(Object.keys(paths).map((path) => [path, at(body, path)]));
const LEVELS = ['off', 'minimal', 'low', 'medium', 'high', 'xhigh', 'adaptive', 'max', 'ultra'];

// Where the level is sent, what it is for "off" and for "high", and the entry of a model that the catalogue lacks.
const THINKING = {
  'openai/gpt-6-astra': ['reasoning.effort', 'low', 'high'],
  'openai/gpt-6-sol': ['reasoning.effort', 'none', 'high'],
  'xai/grok-4.7': ['reasoning_effort', 'low', 'high'],
  'anthropic/claude-opus-5-5': ['output_config.effort', 'low', 'high'],
  'anthropic/claude-sonnet-4-6': ['thinking.type', 'disabled', 'adaptive'],
  'anthropic/claude-haiku-4-5': ['thinking.budget_tokens', undefined, 16_384],
  'google/gemini-3.8-flash': ['generationConfig.thinkingConfig.thinkingLevel', 'LOW', 'HIGH'],
  'google/gemini-2.5-flash': ['generationConfig.thinkingConfig.thinkingBudget', 0, 16_384],
  'google/gemini-2.5-pro': ['generationConfig.thinkingConfig.thinkingBudget', 2048, 16_384],
  'ollama/qwen3:8b': ['think', false, true, { reasoning: true }],
  'ollama/llama3.2': ['think', undefined, undefined],
  'openrouter/openai/gpt-6-sol': ['reasoning.effort', 'none', 'high'],
  'deepseek/deepseek-flash': ['thinking.type', 'disabled', 'enabled'],
  'moonshot/kimi-k2.6': ['thinking.type', 'disabled', 'enabled'],
  'moonshot/kimi-k3': ['reasoning_effort', 'low', 'high'],
  'zai/glm-5.4': ['reasoning_effort', 'low', 'high'],
  'qwen/qwen3.7-plus': ['enable_thinking', false, true],
  'mistral/mistral-medium-latest': ['reasoning_effort', 'none', 'high'],
  'groq/openai/gpt-oss-120b': ['reasoning_effort', 'low', 'high'],
};

for (const [model, [path, off, high, entry]] of Object.entries(THINKING)) {
  test(`${model} is asked for each level of thinking in words that it takes, whatever sampling is set`, async (t) => {
    const params = { temperature: 0.3, topP: 0.9, topK: 20, seed: 7, stop: ['END'], frequencyPenalty: 0.1, presencePenalty: 0.1 };
    const agents = Object.fromEntries(LEVELS.map((level) => [level, { model, thinkingDefault: level, params, workspace: `./${level}`, tools: ['read'] }]));
    const { say, latest } = await startOn(t, model, { entry, config: { agents } });
    const sent = {};
    for (const agent of LEVELS) {
      assert.equal(await say('Hello', { agent }), 're: Hello');
      sent[agent] = at(latest().body, path);
    }
    assert.deepEqual([sent.off, sent.high], [off, high]);
  });
}

test('Mistral gets a seed under its own name for it', async (t) => {
  const { say, latest } = await startOn(t, 'mistral/mistral-medium-latest', { agent: { params: { seed: 7 } } });
  await say('Hello');
  assert.equal(latest().body.random_seed, 7);
});

test("a model's reasoningEffort beats the default level", async (t) => {
  const defaults = { thinkingDefault: 'low', models: { 'openai/gpt-6-astra': { params: { reasoningEffort: 'xhigh' } } } };
  const { say, latest } = await startOn(t, 'openai/gpt-6-astra', { config: { agents: { defaults } } });
  await say('Hello');
  assert.equal(latest().effort, 'xhigh');
});

for (const [provider, path] of Object.entries(
  { oa: 'temperature', re: 'temperature', an: 'temperature', ge: 'generationConfig.temperature', ol: 'options.temperature' })) {
  test(`${provider}/one gets its temperature and its cap`, async (t) => {
    const config = { agents: { defaults: { model: `${provider}/one`, params: { temperature: 0.25, maxTokens: 321 } } } };
    const { engine, provider: { requests } } = await startEngine(t, { config });
    await engine.chat('Hello');
    assert.deepEqual([at(requests[0].body, path), requests[0].cap], [0.25, 321]);
  });
}

// The API, the entry's compat, and what the second request of a tool call then holds. Without it, each differs.
const COMPAT = [
  ['oa', { maxTokensField: 'max_completion_tokens' }, { max_completion_tokens: 32_000 }],
  ['oa', { supportsUsageInStreaming: false }, { stream_options: undefined }],
  ['oa', { supportsStore: true }, { store: false }],
  ['oa', { supportsTemperature: false }, { temperature: undefined }],
  ['oa', { supportsReasoningEffort: false }, { reasoning_effort: undefined }],
  ['oa', { reasoningEffortMap: { high: 'max' } }, { reasoning_effort: 'max' }],
  ['oa', { thinkingFormat: 'qwen-chat-template' }, { 'chat_template_kwargs.enable_thinking': true }],
  ['oa', { requiresToolResultName: true }, { 'messages.3.name': 'read' }],
  ['oa', { requiresThinkingAsText: true }, { 'messages.2.reasoning_content': undefined }],
  ['oa', { zaiToolStream: true }, { tool_stream: true }],
  ['oa', { openRouterRouting: { only: ['groq'] } }, { provider: { only: ['groq'] } }],
  ['oa', { cacheControlFormat: 'anthropic' }, { 'messages.0.content.0.cache_control.type': 'ephemeral' }],
  ['oa', { unsupportedToolSchemaKeywords: ['required'] }, { 'tools.0.function.parameters.required': undefined }],
  ['re', { supportsInstructions: false }, { instructions: undefined }],
  ['re', { supportsStore: false }, { store: undefined }],
];

async function startWithCompat(t, provider, compat) {
  const entry = (id, more) => ({ id, name: id, reasoning: true, contextWindow: 100_000, maxTokens: 32_000, input: ['text', 'image'], ...more });
  const agent = (id) => ({
    model: `${provider}/${id}`, workspace: './work', tools: ['read'], thinkingDefault: 'high', params: { temperature: 0.5 },
  });
  const { engine, provider: { requests } } = await startEngine(t, {
    script: reader,
    files: { 'work/a': 'teal', 'work/p': PICTURE },
    config: {
      models: { providers: { [provider]: { models: [entry('plain'), entry('odd', { compat })] } } },
      agents: { defaults: { model: undefined }, plain: agent('plain'), odd: agent('odd') },
    },
  });
  return async (id, content) => {
    assert.equal((await engine.chat(content, { agent: id })).status, 200);
    return requests.at(-1);
  };
}

for (const [provider, compat, expected] of COMPAT) {
  test(`compat's ${Object.keys(compat)} changes the request to ${provider}`, async (t) => {
    const ask = await startWithCompat(t, provider, compat);
    assert.deepEqual(pick((await ask('odd', 'Read a')).body, expected), expected);
    assert.notDeepEqual(pick((await ask('plain', 'Read a')).body, expected), expected);
  });
}

test("compat's supportsTools takes the tools away", async (t) => {
  const ask = await startWithCompat(t, 'oa', { supportsTools: false });
  assert.deepEqual((await ask('odd', 'Hello')).tools, []);
  assert.ok((await ask('plain', 'Hello')).tools.includes('read'));
});

test("compat's requiresAssistantAfterToolResult parts a result from the picture that follows it", async (t) => {
  const ask = await startWithCompat(t, 'oa', { requiresAssistantAfterToolResult: true });
  const roles = async (id) => (await ask(id, 'Read p')).messages.map(({ role }) => role).join(' ');
  assert.deepEqual([await roles('odd'), await roles('plain')], ['user assistant tool assistant user', 'user assistant tool user']);
});

const ODD_SCHEMA = {
  type: 'object',
  additionalProperties: false,
  $defs: { id: { type: 'integer', exclusiveMinimum: 0 } },
  properties: {
    kind: { const: 'order' },
    id: { $ref: '#/$defs/id', description: 'The order.' },
    note: { type: 'string', anyOf: [{ minLength: 1 }, { const: '' }] },
  },
};

for (const model of [...Object.values(ON_EACH_API), 'moonshot/kimi-k3']) {
  test(`${model} takes the odd names and schemas of an MCP server's tools`, async (t) => {
    const server = { command: 'node', args: [`${sourceDir}/tests/tools/odd-server.mjs`], env: { ECHO_SCHEMA: JSON.stringify(ODD_SCHEMA) } };
    const { say, latest } = await startOn(t, model, { agent: { tools: ['*__*'] }, config: { mcp: { servers: { '1st': server } } } });
    await until(() => say('Hello').then(() => latest().tools.some((name) => name.endsWith('echo'))));
    assert.match(latest().raw, /"kind":/);
  });
}
