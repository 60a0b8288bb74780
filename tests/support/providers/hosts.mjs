// The services behind the APIs: where each is, how it takes a key, and its dialect of chat completions.
import { words } from './checks.mjs';

const COMMON = `model messages stream tools tool_choice parallel_tool_calls max_tokens temperature top_p stop n
  presence_penalty frequency_penalty response_format reasoning_effort`;
const COMPATIBLE = `${COMMON} stream_options seed user logprobs top_logprobs`;
const OPENAI = `${COMPATIBLE} max_completion_tokens store metadata logit_bias modalities prediction prompt_cache_key
  prompt_cache_options prompt_cache_retention safety_identifier service_tier verbosity`;

/*
 * apis       the path under which each API is served
 * ids        the models that tell this host when the URL names none
 * keys       the headers that may carry the key
 * members    of a chat completion's body; extras are those that its messages and their parts may have besides
 * thoughts   how reasoning arrives there
 */
const ROWS = {
  openai: { apis: { openai: '/v1', responses: '/v1' }, ids: /^(gpt-\d|o\d)/, members: OPENAI, thoughts: 'hidden' },
  azure: {
    apis: { openai: '/openai/v1', responses: '/openai/v1' }, keys: 'api-key authorization', members: OPENAI, thoughts: 'hidden',
  },
  xai: { apis: { openai: '/v1', responses: '/v1' }, ids: /^grok-/, members: OPENAI, extras: 'reasoning_content' },
  anthropic: { apis: { anthropic: '' }, ids: /^claude-/, keys: 'x-api-key authorization' },
  bedrock: {
    apis: { anthropic: '/anthropic', openai: '/v1', responses: '/v1' }, keys: 'authorization x-api-key',
    members: OPENAI, extras: 'reasoning', thoughts: 'reasoning',
  },
  minimax: { apis: { anthropic: '/anthropic' }, keys: 'x-api-key authorization' },
  google: {
    apis: { gemini: '/v1beta', openai: '/v1beta/openai' }, ids: /^gemini-/, keys: 'x-goog-api-key authorization',
    members: `${COMMON} stream_options max_completion_tokens extra_body`, extras: 'extra_content', thoughts: 'hidden',
  },
  openrouter: {
    apis: { openai: '/api/v1', anthropic: '/api' }, keys: 'authorization x-api-key', thoughts: 'details', alwaysCounts: true,
    members: `${OPENAI} reasoning provider models transforms usage top_k cache_control session_id`,
    extras: 'reasoning reasoning_content reasoning_details cache_control',
  },
  deepseek: {
    apis: { openai: '' }, ids: /^deepseek-(flash|v4|chat|reasoner)/, members: `${COMPATIBLE} thinking`,
    extras: 'reasoning_content', alwaysCounts: true,
  },
  moonshot: {
    apis: { openai: '/v1' }, ids: /^kimi-k\d/, members: `${COMPATIBLE} thinking max_completion_tokens prompt_cache_key`,
    extras: 'reasoning_content',
  },
  zai: {
    apis: { openai: '/api/paas/v4' }, ids: /^glm-\d/, members: `${COMPATIBLE} thinking tool_stream`,
    extras: 'reasoning_content', alwaysCounts: true,
  },
  qwen: {
    apis: { openai: '/compatible-mode/v1' }, extras: 'reasoning_content cache_control',
    members: `${COMPATIBLE} max_completion_tokens enable_thinking thinking_budget preserve_thinking top_k`,
  },
  mistral: {
    apis: { openai: '/v1' }, ids: /^(mistral|ministral|magistral|codestral)-/, thoughts: 'chunks', alwaysCounts: true,
    members: `${COMMON} random_seed metadata prediction prompt_mode prompt_cache_key service_tier safe_prompt`,
    extras: 'prefix',
  },
  groq: {
    apis: { openai: '/openai/v1' }, extras: 'reasoning', thoughts: 'reasoning',
    members: `${COMPATIBLE} max_completion_tokens reasoning_format include_reasoning service_tier`,
  },
  together: {
    apis: { openai: '/v1' }, members: `${COMPATIBLE} reasoning chat_template_kwargs top_k`,
    extras: 'reasoning reasoning_content', thoughts: 'reasoning',
  },
  ollama: {
    apis: { ollama: '', openai: '/v1' }, keys: '', members: `${COMPATIBLE} reasoning`, extras: 'reasoning', thoughts: 'reasoning',
  },
};

const union = (column) => Object.values(ROWS).map((row) => row[column] ?? '').join(' ');

// A server of no known make takes whatever one of the others takes.
const ANY = { members: `${union('members')} reasoning_split`, extras: union('extras') };

export const HOSTS = Object.fromEntries(Object.entries({ ...ROWS, any: ANY }).map(
  ([name, { members = '', extras = '', keys = 'authorization', ...row }]) => [name, {
    thoughts: 'reasoning_content', ...row, members: [...new Set(words(members))], extras: [...new Set(words(extras))], keys: words(keys),
  }]));

export const hostOfModel = (id, api) => Object.keys(ROWS).find(
  (name) => ROWS[name].ids?.test(id) && api in ROWS[name].apis) ?? 'any';

/** The base URL at which the stand-in at url behaves as this host. api defaults to the host's first. */
export function hostAt(url, name, api = Object.keys(ROWS[name].apis)[0]) {
  return `${url}/hosts/${name}${ROWS[name].apis[api]}`;
}
