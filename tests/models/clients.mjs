// The providers' own SDKs, pointed at a stand-in, behind one interface.
import Anthropic from '@anthropic-ai/sdk';
import { GoogleGenAI } from '@google/genai';
import { Ollama } from 'ollama';
import OpenAI from 'openai';
import { hostAt } from '../support/provider.mjs';

export const TOOL = { name: 'read', description: 'Reads a file.' };
export const SCHEMA = { type: 'object', properties: { path: { type: 'string' } } };

const apiKey = 'key-of-the-test';
const user = (content) => ({ role: 'user', content });

async function collect(stream) {
  const chunks = [];
  for await (const chunk of await stream) chunks.push(chunk);
  return chunks;
}

/*
 * Each gives a client with these members:
 *   history, tools       the name of a request's list of messages, and a list of one tool
 *   user(text)           an entry of that list
 *   send(request)        streams it, and resolves to { text, calls, stop, output, step }; step is what goes back
 *   whole(request)       resolves to the text of an answer that is not streamed
 *   results(calls)       the entries that answer the calls
 */
export const CLIENTS = {
  openai(url, host = 'together') {
    const { completions } = new OpenAI({ baseURL: hostAt(url, host, 'openai'), apiKey, maxRetries: 0 }).chat;
    return {
      history: 'messages',
      tools: [{ type: 'function', function: { ...TOOL, parameters: SCHEMA } }],
      user,
      async send(request) {
        const counts = host !== 'mistral' && { stream_options: { include_usage: true } };
        const stream = completions.stream({ ...counts, ...request });
        let reasoning = '';
        stream.on('chunk', ({ choices }) => { reasoning += choices[0]?.delta.reasoning ?? ''; });
        const { choices: [{ message: { role, content, tool_calls: calls }, finish_reason: stop }], usage } = await stream.finalChatCompletion();
        return {
          text: content ?? '', stop, output: usage.completion_tokens,
          calls: (calls ?? []).map(({ id, function: { name, arguments: json } }) => ({ id, name, json })),
          step: [{ role, content, tool_calls: calls, ...(reasoning && { reasoning }) }],
        };
      },
      whole: async (request) => (await completions.create(request)).choices[0].message.content,
      results: (calls) => calls.map(({ id }) => ({ role: 'tool', tool_call_id: id, content: 'teal' })),
    };
  },

  responses(url, host = 'openai') {
    const { responses } = new OpenAI({ baseURL: hostAt(url, host, 'responses'), apiKey, maxRetries: 0 });
    const withoutParsed = (items) => JSON.parse(JSON.stringify(items, (name, value) => (name.startsWith('parsed') ? undefined : value)));
    return {
      history: 'input',
      tools: [{ type: 'function', ...TOOL, parameters: SCHEMA, strict: false }],
      user,
      async send(request) {
        const base = { store: false, include: ['reasoning.encrypted_content'], reasoning: { summary: 'auto' } };
        const { output, status, incomplete_details: details, usage, error } = await responses.stream({ ...base, ...request }).finalResponse();
        if (error) throw new Error(error.message);
        return {
          text: output.flatMap(({ content = [] }) => content).map(({ text }) => text).join(''),
          calls: output.filter(({ call_id: id }) => id).map(({ call_id: id, name, arguments: json }) => ({ id, name, json })),
          stop: details?.reason ?? status, output: usage.output_tokens, step: withoutParsed(output),
        };
      },
      whole: async (request) => (await responses.create(request)).output_text,
      results: (calls) => calls.map(({ id }) => ({ type: 'function_call_output', call_id: id, output: 'teal' })),
    };
  },

  anthropic(url, host = 'anthropic') {
    const { messages } = new Anthropic({ baseURL: hostAt(url, host, 'anthropic'), apiKey, authToken: null, maxRetries: 0 });
    return {
      history: 'messages',
      tools: [{ ...TOOL, input_schema: SCHEMA }],
      user,
      async send({ headers, ...request }) {
        const { content, stop_reason: stop, usage } = await messages.stream({ max_tokens: 2000, ...request }, { headers }).finalMessage();
        return {
          text: content.map(({ text }) => text).join(''), stop, output: usage.output_tokens,
          calls: content.filter(({ id }) => id).map(({ id, name, input }) => ({ id, name, json: JSON.stringify(input) })),
          step: [{ role: 'assistant', content: JSON.parse(JSON.stringify(content)) }],
        };
      },
      whole: async (request) => (await messages.create({ max_tokens: 2000, ...request })).content[0].text,
      results: (calls) => [user(calls.map(({ id }) => ({ type: 'tool_result', tool_use_id: id, content: 'teal' })))],
    };
  },

  gemini(url) {
    const baseUrl = hostAt(url, 'google').replace('/v1beta', '');
    const { models } = new GoogleGenAI({ apiKey, httpOptions: { baseUrl } });
    return {
      history: 'contents',
      tools: [{ functionDeclarations: [{ ...TOOL, parametersJsonSchema: SCHEMA }] }],
      user: (text) => ({ role: 'user', parts: [{ text }] }),
      async send({ model, contents, ...config }) {
        const chunks = await collect(models.generateContentStream(
          { model, contents, config: { thinkingConfig: { includeThoughts: true }, ...config } }));
        const parts = chunks.flatMap(({ candidates }) => candidates?.[0].content.parts ?? []);
        const { candidates, promptFeedback, usageMetadata: usage } = chunks.at(-1);
        return {
          text: parts.map(({ text, thought }) => (thought ? '' : text)).join(''),
          calls: chunks.flatMap((chunk) => chunk.functionCalls ?? []).map(({ name, args }) => ({ name, json: JSON.stringify(args) })),
          stop: candidates?.[0].finishReason ?? promptFeedback?.blockReason,
          output: usage?.candidatesTokenCount + (usage?.thoughtsTokenCount ?? 0), step: [{ role: 'model', parts }],
        };
      },
      whole: async (request) => (await models.generateContent(request)).text,
      results: (calls) => [{ role: 'user', parts: calls.map(({ name }) => ({ functionResponse: { name, response: { output: 'teal' } } })) }],
    };
  },

  ollama(url) {
    const sdk = new Ollama({ host: url });
    return {
      sdk,
      history: 'messages',
      tools: [{ type: 'function', function: { ...TOOL, parameters: SCHEMA } }],
      user,
      async send(request) {
        const chunks = await collect(sdk.chat({ ...request, stream: true }));
        const joined = (name) => chunks.map(({ message }) => message[name]).join('');
        const calls = chunks.flatMap(({ message }) => message.tool_calls ?? []);
        return {
          text: joined('content'), stop: chunks.at(-1).done_reason, output: chunks.at(-1).eval_count,
          calls: calls.map(({ function: { name, arguments: given } }) => ({ name, json: JSON.stringify(given) })),
          step: [{ role: 'assistant', content: joined('content'), thinking: joined('thinking'), tool_calls: calls }],
        };
      },
      whole: async (request) => (await sdk.chat(request)).message.content,
      results: (calls) => calls.map(({ name }) => ({ role: 'tool', tool_name: name, content: 'teal' })),
    };
  },
};

/** Asks once with the tool on offer, and gives the answer and the request that would follow it. */
export async function firstStep(client, request) {
  const first = { tools: client.tools, [client.history]: [client.user('go')], ...request };
  const answer = await client.send(first);
  const next = { ...first, [client.history]: [...first[client.history], ...answer.step, ...client.results(answer.calls)] };
  return { answer, next: structuredClone(next) };
}
