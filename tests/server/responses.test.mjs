// POST /v1/responses, through the official client.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { startCluster } from '../cluster/support.mjs';
import { ON_EACH_API, read, startOn, thoughtsIn } from '../models/support.mjs';
import { startEngine } from '../support/engine.mjs';
import { clientOf, model, outputsFor, responseTools as tools, seenBy, stepping, user, weather } from './support.mjs';

const create = (engine, body, options) => clientOf(engine).responses.create({ model, ...body }, options);
const streamed = (engine, body) => clientOf(engine).responses.stream({ model, ...body }).finalResponse();
const after = (response, input) => ({ previous_response_id: response.id, input });
const textsOf = ({ output }) => output.flatMap(({ content }) => content ?? []).map(({ text }) => text);

for (const [how, ask] of Object.entries({ whole: create, streamed })) {
  test(`${how}: a response has its text and usage, and says if it was cut`, async (t) => {
    const replies = [{ text: ['Zażółć ', '"it"'] }, { text: 'Half', ending: 'length' }, 'NO_REPLY'];
    const { engine, provider } = await startEngine(t, { script: () => replies.shift() });
    const response = await ask(engine, { instructions: 'Be brief.', input: [{ role: 'developer', content: 'Be kind.' }, user('hi')] });
    assert.deepEqual([response.status, textsOf(response), response.instructions], ['completed', ['Zażółć "it"'], 'Be brief.']);
    assert.deepEqual([response.usage.total_tokens, response.usage.input_tokens_details.cached_tokens], [35, 20]);
    assert.match(provider.requests[0].system, /Be brief\.\n\nBe kind\./);
    const cut = await ask(engine, { input: 'more' });
    assert.deepEqual([cut.status, cut.incomplete_details, textsOf(cut)], ['incomplete', { reason: 'max_output_tokens' }, ['Half']]);
    assert.deepEqual(textsOf(await ask(engine, { input: 'hush' })), ['']);
  });

  test(`${how}: a loop of calls runs from the client's items, or from the stored turn`, async (t) => {
    const script = stepping({ text: 'Two things.', calls: [weather('Oslo'), read('a')] }, { calls: [weather('Rome')] });
    const { engine, latest } = await startOn(t, ON_EACH_API.anthropic, { script });
    const input = [user('Weather?')];
    let response;
    for (let step = 0; step < 3; step++) {
      response = await ask(engine, { tools, input });
      input.push(...response.output, ...outputsFor(response));
    }
    assert.deepEqual(textsOf(response), ['Got sun in Oslo, sun in Rome.']);

    response = await ask(engine, { tools, input: 'Weather?' });
    assert.deepEqual(response.output.map(({ type }) => type), ['message', 'function_call']);
    for (let step = 0; step < 2; step++) response = await ask(engine, { tools, ...after(response, outputsFor(response)) });
    assert.deepEqual(textsOf(response), ['Got sun in Oslo, teal, sun in Rome.']);
    assert.deepEqual(thoughtsIn(latest()), ['thought 0', 'thought 1']);
    await ask(engine, { tools, ...after(response, 'Thanks') });
    assert.deepEqual(latest().messages.slice(-2).map(({ text }) => text), ['Got sun in Oslo, teal, sun in Rome.', 'Thanks']);
  });
}

test('events are named and numbered, in the documented order', async (t) => {
  const { engine } = await startEngine(t, { script: () => ({ text: 'One.', calls: [weather('Oslo')] }) });
  const { text } = await engine.request('/v1/responses', { body: { model, tools, input: 'hi', stream: true } });
  const events = [...text.matchAll(/^event: (.*)\ndata: (.*)\n\n/gm)].map(([, name, data]) => [name, JSON.parse(data)]);
  events.forEach(([name, data], n) => assert.deepEqual([data.type, data.sequence_number], [name, n]));
  assert.deepEqual(events.map(([name]) => name.replace('response.', '')), ['created', 'in_progress',
    'output_item.added', 'content_part.added', 'output_text.delta', 'output_text.done', 'content_part.done', 'output_item.done',
    'output_item.added', 'function_call_arguments.delta', 'function_call_arguments.done', 'output_item.done', 'completed']);
});

test('previous_response_id goes on from that response, also an older one, and after a restart', async (t) => {
  const { engine, provider } = await startEngine(t);
  const a = await create(engine, { input: 'a' });
  const b = await create(engine, after(a, 'b'));
  await engine.restart();
  await create(engine, after(b, [user('x'), { role: 'assistant', content: 'y' }, user('c')]));
  assert.deepEqual(seenBy(provider), ['a', 're: a', 'b', 're: b', 'x', 'y', 'c']);
  const other = await create(engine, after(a, 'other'));
  assert.deepEqual(seenBy(provider), ['a', 're: a', 'other']);
  await create(engine, after(b, 'back'));
  assert.deepEqual(seenBy(provider), ['a', 're: a', 'b', 're: b', 'back']);
  await create(engine, after(other, 'on'));
  assert.deepEqual(seenBy(provider), ['a', 're: a', 'other', 're: other', 'on']);
  assert.deepEqual(engine.query('agents/main/sessions.sqlite', 'SELECT one_off FROM sessions'), [{ one_off: 1 }]);
});

test('a long chain of responses is compacted, and is still a one-off session', async (t) => {
  const script = ({ mayCall }) => (mayCall ? 'ok' : 'The gist.');
  const { engine, latest } = await startOn(t, ON_EACH_API.openai, { script, entry: { contextWindow: 6000, maxTokens: 1500 } });
  let response = await create(engine, { input: 'start' });
  for (let turn = 0; turn < 12; turn++) response = await create(engine, after(response, 'Some notes. '.repeat(150)));
  assert.match(latest().messages[0].text, /The gist/);
  assert.deepEqual(engine.query('agents/main/sessions.sqlite', 'SELECT one_off FROM sessions'), [{ one_off: 1 }]);
});

test('a named conversation goes on from its end, whichever response is named', async (t) => {
  const { engine, provider } = await startEngine(t);
  const a = await create(engine, { input: 'a', user: 'ann' });
  await engine.chat('b', { user: 'ann' });
  await create(engine, after(a, 'c'));
  await create(engine, { input: 'd' }, { headers: { 'x-openclaw-session-key': 'openai-user:ann' } });
  assert.deepEqual(seenBy(provider), ['a', 're: a', 'b', 're: b', 'c', 're: c', 'd']);
  assert.deepEqual(engine.query('agents/main/sessions.sqlite', 'SELECT one_off FROM sessions'), [{ one_off: 0 }]);
});

test('results may come together with the next message', async (t) => {
  const { engine, provider } = await startEngine(t, { script: stepping({ calls: [weather('Oslo')] }) });
  const first = await create(engine, { tools, input: 'Weather?' });
  await create(engine, { tools, ...after(first, [...outputsFor(first), user('And?')]) });
  assert.match(seenBy(provider).join('|'), /^Weather\?\|weather\(\)\|sun in Oslo\|.*And\?$/);
});

test('what cannot be followed or read is told its cause', async (t) => {
  const { engine, provider } = await startEngine(t, { config: { agents: { main: { default: true }, other: {} } } });
  const [alone, named, kept] = await Promise.all([undefined, 'ann', 'bob'].map((name) => create(engine, { input: 'a', user: name })));
  for (const { session, role } of engine.storedMessages()) {
    if (role === 'user' && !session.endsWith('bob')) await engine.command('sessions', 'delete', 'main', session, 'gateway.bin');
  }
  for (const [body, cause] of [
    [after(alone, 'b'), /is not stored/],
    [after(named, 'b'), /is not stored/],
    [{ ...after(kept, 'b'), model: 'openclaw/other' }, /not one of agent other/],
    [after(kept, [{ type: 'function_call_output', call_id: 'c1', output: 'x' }]), /answer no call/],
    [after({ id: 'resp_67ccd2bed1ec8190' }, 'b'), /not an id that this gateway gave/],
    [{ input: [{ type: 'item_reference', id: 'msg_1' }, user('b')] }, /input\[0\]: it refers to no message/],
    [{ input: [{ type: 'computer_call' }] }, /"computer_call" is not supported/],
    [{}, /input must be a string or a list/],
    [{ input: ' ' }, /input must end with a user message/],
    [{ input: 'b', conversation: 'conv_1' }, /conversation is not supported/],
    [{ input: 'b', background: true }, /background is not supported/],
  ]) {
    await assert.rejects(create(engine, body), { status: 400, message: cause });
  }
  assert.equal((await engine.request('/v1/responses', { body: { input: 'b' }, token: null })).status, 401);
  await create(engine, { input: [{ type: 'reasoning', id: 'rs_1', summary: [] }, { type: 'item_reference', id: 'rs_2' }, user('b')] });
  assert.deepEqual([provider.requests.length, seenBy(provider)], [4, ['b']]);
});

test('in a cluster, each step may go to another node', async (t) => {
  const { nodes: [a, b], provider } = await startCluster(t, { script: stepping({ calls: [weather('Oslo')] }) });
  for (const name of [undefined, 'ann']) {
    const first = await streamed(a, { tools, input: 'Weather?', user: name });
    const second = await create(b, { tools, ...after(first, outputsFor(first)) });
    await streamed(a, { tools, ...after(second, 'Again') });
    assert.deepEqual(seenBy(provider), ['Weather?', 'weather()', 'sun in Oslo', 'Got sun in Oslo.', 'Again']);
  }
});
