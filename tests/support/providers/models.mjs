// What particular models take, by their ids. An id that is not here takes all that its API has.
import { words } from './checks.mjs';

const EFFORTS = [
  [/^gpt-5\.\d-pro/, 'medium high xhigh'],
  [/^gpt-[\d.]+-(astra|cyber)|^gpt-6\.\d-sol/, 'low medium high xhigh max'],
  [/^gpt-(5\.6|6)/, 'none low medium high xhigh max'],
  [/^gpt-5\.1/, 'none low medium high'],
  [/^gpt-5\.|^grok-4\.3/, 'none low medium high xhigh'],
  [/^gpt-5|^gemini-3(\.[1-6])?-flash|^gemini-flash-lite/, 'minimal low medium high'],
  [/^gemini-(4-(hydrogen|neon))|^grok-4\.[5-9]/, 'low medium high xhigh'],
  [/^o\d|^gpt-oss|^gemini-(3|4|flash|pro)|^mistral-large-(4|latest)|^claude-opus-4-5/, 'low medium high'],
  [/^kimi-k3|^glm-5\.[3-9]|^mistral-5/, 'low high max'],
  [/^deepseek-(flash|v4-pro)/, 'low medium high xhigh max'],
  [/^mistral-(small|medium)|^magistral/, 'none high'],
  [/^claude-\w+-4-6/, 'low medium high max'],
  [/^claude-\w+-(4-[78]|5)\b/, 'low medium high xhigh max'],
  [/^gpt-4|^kimi-k2|^gemini-2|^claude|^ministral|^codestral|^mistral-large-2/, ''],
  [/^/, 'none minimal low medium high xhigh max'],
];

const CAPS = [
  [/^gpt-4o/, 16_384],
  [/^gpt-4\.1|^gemini-4-(argon|carbon)/, 32_768],
  [/^claude-\w+-4-5/, 64_000],
  [/^gemini|^gpt-oss/, 65_536],
  [/^gpt-|^claude/, 128_000],
  [/^/, Infinity],
];

const lookUp = (table, name) => table.find(([pattern]) => pattern.test(name))[1];

function claude(name) {
  const [, family, major, minor = 0] = name.match(/^claude-([a-z]+)-(\d)(?:-(\d)\b)?/) ?? [];
  if (!family) return { thinkingTypes: words('enabled adaptive disabled') };
  const version = Number(`${major}.${minor}`);
  const alwaysThinks = family === 'fable' || (version >= 5.5 && family !== 'haiku');
  return {
    isClaude: true,
    thinkingTypes: [version < 4.7 && 'enabled', version >= 4.6 && 'adaptive', !alwaysThinks && 'disabled'].filter(Boolean),
    bindsThinking: version >= (family === 'fable' ? 5.1 : 5.5),
    refusesForcedTool: family === 'fable' && version >= 5.1,
    refusesSampling: version >= 4.7,
  };
}

function describe(id) {
  let name = id.toLowerCase().replace(/^.*\//, '').replace(/^(\w+\.)?(anthropic|openai)\./, '');
  if (name.startsWith('claude')) name = name.replaceAll('.', '-');
  const efforts = words(lookUp(EFFORTS, name)).filter(Boolean);
  const isReasoningGpt = /^(gpt-[5-9]|o\d)/.test(name);
  return {
    name,
    efforts,
    cap: lookUp(CAPS, name),
    isBlind: /^deepseek-v4-pro|^glm-5\.3$|^gpt-oss|^minimax-m2|^codestral/.test(name),
    isRetired: /^deepseek-(chat|reasoner)$/.test(id),
    isReasoningGpt,
    needsResponses: isReasoningGpt && /-pro\b|codex/.test(name),
    refusesSampling: /^kimi-k3/.test(name),
    /** Whether a GPT model reasons when it is asked for this effort, or for none in particular. */
    reasonsAt: (effort) => isReasoningGpt && (effort ? effort !== 'none' : !/^gpt-5\.[124](?!-pro)/.test(name)),
    ...claude(name),
  };
}

const known = new Map();

export function factsOf(id) {
  if (!known.has(id)) known.set(id, describe(id));
  return known.get(id);
}
