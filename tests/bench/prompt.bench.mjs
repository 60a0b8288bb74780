// The bytes that a model is sent, and how many of them a provider's cache can serve. MODELS="A B" chooses others.
import { CONVERSATIONS, firstRequest, longConversation } from '../models/prompt-cost.mjs';
import { ON_EACH_API } from '../models/support.mjs';
import { printTable } from './measure.mjs';

const API_NAMES = { openai: 'Chat completions', responses: 'Responses', anthropic: 'Messages', gemini: 'Gemini', ollama: 'Ollama' };

export default async function run(t) {
  const rows = [];
  const chosen = process.env.MODELS?.split(' ').map((model) => [model]);
  for (const [model, options] of chosen ?? [...CONVERSATIONS, [ON_EACH_API.ollama], ['anthropic/claude-sonnet-4-5']]) {
    const first = await firstRequest(t, model);
    const { requests, bytes, share, summaries } = await longConversation(t, model, options);
    rows.push({ API: API_NAMES[requests[0].api], model, tools: first.tools, 'first request kB': first.bytes / 1e3,
      requests: requests.length, summaries, 'MB sent': bytes / 1e6, '% repeated': 100 * share });
  }
  printTable('A first request, and a conversation of 50 turns', rows);
}
