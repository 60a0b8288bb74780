// Clients of the OpenAI-compatible API, with a tool of their own.
import { createOpenAI } from '@ai-sdk/openai';
import OpenAI from 'openai';
import { TOKEN } from '../support/engine.mjs';

export const model = 'openclaw';
export const clientOf = (engine) => new OpenAI({ baseURL: `${engine.url}/v1`, apiKey: TOKEN, maxRetries: 0 });
export const sdkOf = (engine) => createOpenAI({ baseURL: `${engine.url}/v1`, apiKey: TOKEN });
export const user = (content) => ({ role: 'user', content });

export const WEATHER = {
  name: 'weather',
  description: 'The weather in a city.',
  parameters: { type: 'object', properties: { city: { type: 'string' } }, required: ['city'] },
};
export const chatTools = [{ type: 'function', function: WEATHER }];
export const responseTools = [{ type: 'function', ...WEATHER }];
export const weather = (city) => ({ name: 'weather', arguments: { city } });

/** Takes these steps after each user message, thinking before each, and then reports the results. */
export const stepping = (...steps) => ({ messages }) => {
  const since = messages.slice(messages.findLastIndex(({ role }) => role === 'user'));
  const step = since.filter(({ role }) => role === 'assistant').length;
  const results = since.filter(({ role }) => role === 'tool').map(({ text }) => text);
  return { reasoning: `thought ${step}`, ...(steps[step] ?? { text: `Got ${results.join(', ')}.` }) };
};

/** What the model saw last, with a call as the name of its tool. */
export const seenBy = (provider) => provider.requests.at(-1).messages
  .map(({ text, calls }) => (calls?.length ? calls.map(({ name }) => `${name}()`).join(' ') : text));

const forecast = (json) => `sun in ${JSON.parse(json).city}`;

/** The assistant's message of a chat completion, and the results of its calls. */
export const withResults = ({ choices: [{ message }] }) => [message,
  ...message.tool_calls.map((call) => ({ role: 'tool', tool_call_id: call.id, content: forecast(call.function.arguments) }))];

/** The results of a response's calls. */
export const outputsFor = ({ output }) => output.filter(({ type }) => type === 'function_call')
  .map((call) => ({ type: 'function_call_output', call_id: call.call_id, output: forecast(call.arguments) }));
