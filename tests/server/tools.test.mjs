// A client's own tools in chat completions, through the official client.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { ON_EACH_API, read, startOn, thoughtsIn } from '../models/support.mjs';
import { startEngine } from '../support/engine.mjs';
import { chatTools as tools, clientOf, model, seenBy, stepping, user, WEATHER, weather, withResults } from './support.mjs';

const asking = (engine, common) => (messages, more) => clientOf(engine).chat.completions.create({ model, tools, messages, ...common, ...more });
const textOf = ({ choices }) => choices[0].message.content;
const offered = (provider) => provider.requests.at(-1).body.tools?.map((tool) => tool.function) ?? [];
const oneCall = stepping({ calls: [weather('Oslo')] });
const question = user('Weather?');

for (const [api, ref] of Object.entries(ON_EACH_API)) {
  test(`a loop of calls runs on ${api}, streamed and not, with a name and without`, async (t) => {
    const script = stepping({ text: 'Two cities, then.', calls: [weather('Oslo'), weather('Rome')] }, { calls: [weather('Bern')] });
    const { engine } = await startOn(t, ref, { script });
    const { completions } = clientOf(engine).chat;
    for (const [stream, name] of [[false], [true], [false, 'ann'], [true, 'bob']]) {
      const messages = [question];
      const answers = [];
      while (answers.length < 3) {
        const request = { model, tools, messages, user: name };
        const answer = await (stream ? completions.stream(request).finalChatCompletion() : completions.create(request));
        answers.push([textOf(answer), answer.choices[0].finish_reason]);
        if (answer.choices[0].message.tool_calls) messages.push(...withResults(answer));
      }
      // That API marks words before a call as commentary, which is no part of a reply.
      assert.deepEqual(answers, [[api === 'responses' ? null : 'Two cities, then.', 'tool_calls'], [null, 'tool_calls'],
        ['Got sun in Oslo, sun in Rome, sun in Bern.', 'stop']]);
    }
  });

  test(`on ${api}, a named conversation keeps its reasoning and the agent's own calls across a client's`, async (t) => {
    const script = stepping({ calls: [read('a')] }, { calls: [weather('Oslo'), read('b')] });
    const { engine, latest } = await startOn(t, ref, { script });
    const ask = asking(engine, { user: 'ann' });
    const first = await ask([question]);
    assert.deepEqual(first.choices[0].message.tool_calls.map((call) => call.function.name), ['weather']);
    await engine.restart(() => engine.crash());
    assert.equal(textOf(await ask([question, ...withResults(first)])), 'Got teal, sun in Oslo, plum.');
    assert.deepEqual(thoughtsIn(latest()), ['thought 0', 'thought 1']);
  });

  test(`on ${api}, results are taken from a request that offers no tools`, async (t) => {
    const { engine, provider } = await startOn(t, ref, { script: oneCall, agent: { tools: [] } });
    for (const name of [undefined, 'ann']) {
      const ask = asking(engine, { user: name });
      assert.equal(textOf(await ask([question, ...withResults(await ask([question]))], { tool_choice: 'none' })), 'Got sun in Oslo.');
    }
    // Thinking that is bound to the tools goes stale with them, and the turn goes on without it.
    if (api === 'anthropic') for (const reason of provider.rejected.splice(0)) assert.match(reason, /bound to a different conversation/);
  });
}

test('without a name, the model sees only the client\'s half of a mixed step again', async (t) => {
  const { engine, provider } = await startOn(t, ON_EACH_API.anthropic, { script: stepping({ calls: [read('a'), weather('Oslo')] }) });
  const ask = asking(engine);
  await ask([question, ...withResults(await ask([question]))]);
  assert.deepEqual(seenBy(provider), ['Weather?', 'weather()', 'sun in Oslo']);
});

test('an answer that comes before the agent\'s own call reaches the client once', async (t) => {
  const answer = 'It was a wet week. '.repeat(30).trim();
  const script = stepping({ text: answer, calls: [read('a')] }, { text: 'One more.', calls: [weather('Oslo')] });
  const { engine } = await startOn(t, ON_EACH_API.openai, { script });
  const ask = asking(engine, { user: 'ann' });
  const first = await ask([question]);
  assert.equal(textOf(first), `${answer}\n\nOne more.`);
  assert.equal(textOf(await ask([question, ...withResults(first)])), 'Got teal, sun in Oslo.');
});

test('a client may abandon its calls, or bring their results with its next message', async (t) => {
  const { engine, provider } = await startEngine(t, { script: oneCall });
  for (const name of [undefined, 'ann']) {
    const ask = asking(engine, { user: name });
    const [message] = withResults(await ask([question]));
    await ask([question, message, user('Never mind')]);
    assert.match(seenBy(provider).join('|'), /^Weather\?\|weather\(\)\|The call was interrupted.*\|Never mind$/);
  }
  for (const name of [undefined, 'bob']) {
    const ask = asking(engine, { user: name });
    await ask([question, ...withResults(await ask([question])), user('And?')]);
    assert.match(seenBy(provider).join('|'), /^Weather\?\|weather\(\)\|sun in Oslo\|.*And\?$/);
  }
});

test('results that are sent again get the same answer, with no second call of the model', async (t) => {
  const { engine, provider } = await startEngine(t, { script: stepping({ calls: [weather('Oslo')] }, { calls: [weather('Rome')] }) });
  const ask = asking(engine, { user: 'ann' });
  const messages = [question, ...withResults(await ask([question]))];
  const second = await ask(messages);
  assert.deepEqual((await ask(messages)).choices, second.choices);
  messages.push(...withResults(second));
  assert.equal(textOf(await ask(messages)), 'Got sun in Oslo, sun in Rome.');
  const again = clientOf(engine).chat.completions.stream({ model, tools, messages, user: 'ann' });
  assert.equal(await again.finalContent(), 'Got sun in Oslo, sun in Rome.');
  assert.equal(provider.requests.length, 3);
});

test('another model\'s calls are made fit to send', async (t) => {
  const { engine, latest } = await startOn(t, ON_EACH_API.anthropic);
  const round = (name, result) => [question,
    { role: 'assistant', content: '', tool_calls: [{ id: 'call_0', type: 'function', function: { name, arguments: '' } }] },
    { role: 'tool', tool_call_id: 'call_0', content: [{ type: 'text', text: result }] }, { role: 'assistant', content: 'So.' }];
  await asking(engine)([...round('get.time', 'noon'), ...round('weather', 'rain'), user('Thanks')]);
  const calls = latest().messages.flatMap((message) => message.calls ?? []);
  assert.deepEqual(calls.map(({ name }) => name), ['get-time', 'weather']);
  assert.notEqual(calls[0].id, calls[1].id);
  assert.deepEqual(latest().messages.filter(({ role }) => role === 'tool').map(({ text }) => text), ['noon', 'rain']);
});

test('tool_choice narrows the offer, and a demand is put in words', async (t) => {
  const { engine, provider } = await startOn(t, ON_EACH_API.openai, { agent: { tools: { allow: ['read'] } } });
  const clock = { type: 'function', function: { name: 'clock' } };
  const ask = asking(engine, { tools: [...tools, clock] });
  for (const [choice, names, demand] of [
    ['none', ['read']],
    ['required', ['read', 'weather', 'clock'], 'one of these tools: weather, clock.'],
    [clock, ['read', 'clock'], 'this tool: clock.'],
    [{ type: 'allowed_tools', allowed_tools: { mode: 'auto', tools: [clock] } }, ['read', 'clock']],
    ['auto', ['read', 'weather', 'clock']],
  ]) {
    await ask([question], { tool_choice: choice });
    assert.deepEqual(offered(provider).map(({ name }) => name), names);
    assert.equal(provider.requests.at(-1).system.match(/You must call (.*)/)?.[1], demand);
  }
  assert.deepEqual(offered(provider).slice(1).map(({ parameters }) => parameters), [WEATHER.parameters, { type: 'object', properties: {} }]);
});

test('a client\'s tool takes the place of the agent\'s own of that name', async (t) => {
  const { engine } = await startOn(t, ON_EACH_API.openai);
  const answer = await asking(engine)([user('Read a')], { tools: [{ type: 'function', function: { name: 'read' } }] });
  assert.deepEqual(answer.choices[0].message.tool_calls[0].function, { name: 'read', arguments: '{"path":"a"}' });
});

test('bad tools, calls and results are told their cause', async (t) => {
  const { engine, provider } = await startEngine(t);
  const tool = (changes) => ({ type: 'function', function: { ...WEATHER, ...changes } });
  const many = (count, make) => Array.from({ length: count }, (_, n) => make(`n${n}`));
  const asker = (...ids) => ({ role: 'assistant', tool_calls: ids.map((id) => ({ id, function: { name: 'weather' } })) });
  const result = { role: 'tool', tool_call_id: 'c1', content: 'sun' };
  for (const [changes, cause] of [
    [{ tools: {} }, /tools must be a list/],
    [{ tools: [{ type: 'web_search' }] }, /tools\[0\]: type must be "function"/],
    ...['', 'a b', 'a'.repeat(65)].map((name) => [{ tools: [tool({ name })] }, /name must be 1 to 64/]),
    [{ tools: [tool(), tool()] }, /tools\[1\]: another tool is already named "weather"/],
    [{ tools: many(129, (name) => tool({ name })) }, /at most 128 tools/],
    ...['text', { type: 'array' }].map((parameters) => [{ tools: [tool({ parameters })] }, /JSON Schema of type "object"/]),
    [{ tools: [tool({ parameters: { properties: [] } })] }, /properties must be an object/],
    [{ tool_choice: 'any' }, /tool_choice: it must be/],
    [{ tool_choice: 'required', tools: [] }, /no tool is offered/],
    [{ tool_choice: tool({ name: 'other' }) }, /no function named "other"/],
    [{ messages: [question, asker('c2'), result] }, /messages\[2\]: .* no tool call "c1"/],
    [{ messages: [question, asker('c1', 'c1'), result] }, /two tool calls have the id "c1"/],
    [{ messages: [question, asker(...many(129, String))] }, /at most 128 tool calls/],
    [{ messages: [question, asker('c'.repeat(257))] }, /1 to 256 bytes/],
    [{ messages: [question, asker('c1')] }, /must end with a user message .* or with a tool's result/],
    [{ messages: [result] }, /answer no call/],
    [{ messages: [result], user: 'ann' }, /answer no call/],
  ]) {
    await assert.rejects(asking(engine)([question], changes), { status: 400, message: cause });
  }
  assert.equal(provider.requests.length, 0);
  await asking(engine)([question], { tools: many(128, (name) => tool({ name })) });
  assert.equal(offered(provider).length, 128);
});
