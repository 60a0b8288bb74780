// An agent on the built-in providers, each pointed at a stand-in that behaves as its host.
import assert from 'node:assert/strict';
import { Engine, merge, TOKEN } from '../support/engine.mjs';
import { hostAt, startProvider } from '../support/provider.mjs';

/** Each built-in provider's host, and the variable that holds its key. */
export const PROVIDERS = {
  openai: ['openai', 'OPENAI_API_KEY'],
  anthropic: ['anthropic', 'ANTHROPIC_API_KEY'],
  google: ['google', 'GEMINI_API_KEY'],
  ollama: ['ollama', 'OLLAMA_API_KEY'],
  xai: ['xai', 'XAI_API_KEY'],
  'azure-openai-responses': ['azure', 'AZURE_OPENAI_API_KEY'],
  'amazon-bedrock': ['bedrock', 'AWS_BEARER_TOKEN_BEDROCK'],
  openrouter: ['openrouter', 'OPENROUTER_API_KEY'],
  deepseek: ['deepseek', 'DEEPSEEK_API_KEY'],
  groq: ['groq', 'GROQ_API_KEY'],
  mistral: ['mistral', 'MISTRAL_API_KEY'],
  together: ['together', 'TOGETHER_API_KEY'],
  zai: ['zai', 'ZAI_API_KEY'],
  minimax: ['minimax', 'MINIMAX_API_KEY'],
  moonshot: ['moonshot', 'MOONSHOT_API_KEY'],
  qwen: ['qwen', 'QWEN_API_KEY'],
};

/** A current model on each API, which reasons, calls tools and sees pictures. */
export const ON_EACH_API = {
  openai: 'deepseek/deepseek-flash',
  responses: 'openai/gpt-6-astra',
  anthropic: 'anthropic/claude-opus-5-5',
  gemini: 'google/gemini-3.8-flash',
  ollama: 'ollama/one',
};

export const providerOf = (model) => model.split('/')[0];
export const idOf = (model) => model.slice(model.indexOf('/') + 1);
export const keyOf = (name) => `key-for-${name}-5e1d7c3b9a`;

export const read = (path) => ({ name: 'read', arguments: { path } });

// Where a result cannot hold a picture, a message from the user brings it, under a note in brackets.
const isFromPerson = ({ role, text, pictures }) => role === 'user' && !(pictures.length && text.startsWith('['));

/** Answers a last line "Read NAME NAME…" with a call for each, and then with what it read. It always thinks first. */
export function reader({ messages }) {
  const [asked, ...since] = messages.slice(messages.findLastIndex(isFromPerson));
  const results = since.filter(({ role }) => role === 'tool');
  if (results.length) return { reasoning: 'Now I know.', text: `It says ${results.map(({ text }) => text).join(' and ')}.` };
  const names = asked.text.match(/(?:^|\n)Read (.*)$/)?.[1].split(' ');
  return names ? { reasoning: 'I must look.', calls: names.map(read) } : { reasoning: 'Easy.', text: `re: ${asked.text}` };
}

export const thoughtsIn = ({ messages }) => messages.flatMap(({ reasoning }) => reasoning).filter(Boolean);

/** The "models" section and the environment for these providers. */
export function pointAt(url, names) {
  const settings = (name) => ({ baseUrl: hostAt(url, PROVIDERS[name][0]), models: [] });
  return {
    models: { providers: Object.fromEntries(names.map((name) => [name, settings(name)])) },
    env: Object.fromEntries(names.map((name) => [PROVIDERS[name][1], keyOf(name)])),
  };
}

/**
 * The agent "main" on these models, the first and its fallbacks. entry adds to the first one's entry under its provider,
 * and settings(url of the stand-in) to that provider.
 */
export async function startOn(t, refs, { script = reader, agent = {}, entry, settings, config = {}, files = {}, http2, wrap } = {}) {
  const [primary, ...fallbacks] = [refs].flat();
  const provider = await startProvider(t, script, { http2 });
  const { models, env } = pointAt(provider.url, [primary, ...fallbacks].map(providerOf));
  Object.assign(models.providers[providerOf(primary)], settings?.(provider.url),
    entry && { models: [{ id: idOf(primary), name: 'model', ...entry }] });
  const engine = new Engine(t, {
    config: merge({
      gateway: { auth: { token: TOKEN }, limits: { provider_backoff_ms: 1 } },
      models,
      memory: { search: { provider: 'none' } },
      agents: { main: { model: { primary, fallbacks }, workspace: './work', tools: ['read', 'write'], ...agent } },
    }, config),
    files: { 'work/a': 'teal', 'work/b': 'plum', ...files },
    env: { ...env, ...(http2 && { SSL_CERT_FILE: provider.certificate }) },
    wrap,
  });
  t.after(() => assert.deepEqual(provider.rejected, []));
  await engine.start();

  /** Resolves to the reply of a turn that must succeed. */
  async function say(content, options) {
    const { status, text, reply } = await engine.chat(content, options);
    assert.equal(status, 200, text);
    return reply;
  }

  return { engine, provider, say, latest: () => provider.requests.at(-1) };
}
