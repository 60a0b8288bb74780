// What of a model's words and calls makes up the reply.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { startOnTelegram } from '../channels/start.mjs';
import { startEngine } from '../support/engine.mjs';
import { event } from '../support/provider.mjs';
import { until } from '../support/servers.mjs';
import { startAgent } from '../tools/support.mjs';
import { deltas, inTurn, rawStream, streamedText, texts } from './support.mjs';

const ls = { name: 'ls' };
const outcomes = (engine) => engine.logged(/^turn (ended|failed)$/).map(({ outcome }) => outcome);

for (const model of ['oa/one', 'an/one', 're/one', 'ge/one', 'ol/one']) {
  test(`${model}: tags, tokens and directives reach no client, streamed or not`, async (t) => {
    const text = ['<thi', 'nk>The floor is 40.</th', 'ink>\n\n[[reply_to', '_current]] It costs 60.\n**NO', '_REPLY**'];
    const { engine, provider } = await startEngine(t, { script: () => ({ text }), config: { agents: { defaults: { model } } } });
    assert.equal((await engine.chat('price?')).reply, 'It costs 60.');
    assert.equal(streamedText(await engine.chat('again?', { stream: true })).trim(), 'It costs 60.');
    assert.equal(provider.requests[1].messages[1].text, 'It costs 60.');
  });
}

test('reasoning in tags goes back in them during its turn', async (t) => {
  const { engine, provider } = await startAgent(t, { script: inTurn({ text: '<think>Look first.</think>', calls: [ls] }, 'Empty.') });
  assert.equal((await engine.chat('go')).reply, 'Empty.');
  assert.equal(provider.requests[1].body.messages[2].content.trim(), '<think>Look first.</think>');
});

test('a server that leaves out the opening tag is not streamed again until its reasoning ends', async (t) => {
  const { engine } = await startEngine(t, { script: () => ({ text: ['The floor ', 'is 40.\n</think>', '\n\nIt costs 60.'] }) });
  assert.equal((await engine.chat('price?')).reply, 'It costs 60.');
  assert.equal(streamedText(await engine.chat('again?', { stream: true })), 'It costs 60.');
});

test('on such a server, an answer that is cut before the closing tag is all reasoning', async (t) => {
  const { engine } = await startEngine(t,
    { script: inTurn('Hm.\n</think>Hello.', { text: 'The floor is 40, so', ending: 'length' }, 'Hm.\n</think>It costs 60.') });
  await engine.chat('hi');
  assert.equal((await engine.chat('price?')).reply, 'It costs 60.');
});

test('one stray closing tag does not stop a model from streaming for good', async (t) => {
  const { engine } = await startEngine(t, { script: inTurn('Hm.\n</think>Hello.', 'Plain.', { text: 'First, take the', ending: 'length' }) });
  for (const text of ['a', 'b']) await engine.chat(text);
  assert.equal(streamedText(await engine.chat('c', { stream: true })), 'First, take the');
});

test('a silent turn sends nothing, is counted, and stays in the history as its token', async (t) => {
  const { engine, telegram, provider } = await startOnTelegram(t, { script: inTurn('**NO_REPLY**', 'Here.') });
  for (const text of ['a', 'b']) telegram.say({ text });
  assert.deepEqual(texts(await telegram.posted()), ['Here.']);
  assert.equal(provider.requests[1].messages[1].text, 'NO_REPLY');
  assert.deepEqual(outcomes(engine), ['silent', 'ok']);
  assert.match((await engine.request('/metrics')).text, /outcome="silent"\} 1\n/);
});

test('the message tool sends no tag or token either', async (t) => {
  const send = { name: 'message', arguments: { message: '<think>hm</think>[[reply_to_current]] Booked.' } };
  const { telegram } = await startOnTelegram(t,
    { script: inTurn({ calls: [send] }, 'Bye.'), config: { agents: { main: { tools: ['message'] } } } });
  telegram.say({ text: 'book it' });
  assert.deepEqual(texts(await telegram.posted(2)), ['Booked.', 'Bye.']);
});

test('a heartbeat with its token and a few words is dropped, and a long one is sent without it', async (t) => {
  const report = `The disk is full. ${'More. '.repeat(60)}`.trim();
  const heartbeat = { every: '12h', target: 'telegram', to: '42' };
  const { engine, telegram } = await startOnTelegram(t, {
    script: inTurn('All good HEARTBEAT_OK', 'Status: **HEARTBEAT_OK**.', { text: 'It is 3 now.', calls: [ls] }, 'NO_REPLY', `${report}\nHEARTBEAT_OK`),
    config: { agents: { main: { heartbeat, tools: ['ls'] } } },
  });
  for (const count of [1, 2, 3, 4]) {
    await engine.command('cron', 'run', 'main/heartbeat');
    await until(() => engine.logged('cron run ended').length === count);
  }
  assert.deepEqual(texts(await telegram.posted()), [report]);
});

for (const [what, before, after, reply, call = ls] of [
  ['an answer before a call is kept', 'It leaves at 23:10.', 'Saved.', 'It leaves at 23:10.\n\nSaved.'],
  ['it is the reply if the model then stays silent', 'It leaves at 23:10.', 'NO_REPLY', 'It leaves at 23:10.'],
  ['or if it has nothing more to say', 'It leaves at 23:10.', '', 'It leaves at 23:10.'],
  ['it is not sent twice', 'It leaves at 23:10.', 'Saved. It leaves at 23:10.', 'Saved. It leaves at 23:10.'],
  ['words that only lead up to the call are left out', 'Let me look.', 'Empty.', 'Empty.'],
  ['and so is a remark on the way to the answer', 'The folder should show it.', 'The folder is empty.', 'The folder is empty.'],
  ['an answer before a note is kept, however the turn ends', 'At 23:10.', 'Can I help with more?', 'At 23:10.\n\nCan I help with more?',
    { name: 'memory_store', arguments: { text: 'Asked about trains.' } }],
  ['and so is one before a last change to a file', 'It leaves at 23:10.', 'I have put that in your notes.',
    'It leaves at 23:10.\n\nI have put that in your notes.', { name: 'write', arguments: { path: 'notes.md', content: '23:10' } }],
]) {
  test(what, async (t) => {
    const { engine } = await startAgent(t, { script: inTurn({ text: before, calls: [call] }, after) });
    assert.equal((await engine.inbound('when?')).reply, reply);
  });
}

test('an empty answer is asked for again, then of the fallback, and is then a failure', async (t) => {
  const { engine, provider } = await startEngine(t,
    { script: () => ' ', config: { agents: { defaults: { model: { primary: 'oa/one', fallbacks: ['an/one'] } } } } });
  const { status, json } = await engine.chat('hi');
  assert.deepEqual([status, json.error.message], [502, 'oa/one: the answer is empty; an/one: the answer is empty']);
  assert.deepEqual(provider.requests.map(({ api }) => api), ['openai', 'openai', 'anthropic', 'anthropic']);
  assert.match(provider.requests[1].last.text, /was empty/);
  assert.deepEqual([outcomes(engine), engine.storedMessages()], [['empty'], []]);
});

test('a cut reply says so in a chat, also when its message is sent again', async (t) => {
  const { engine } = await startEngine(t, { script: () => ({ text: 'First, take the', ending: 'length' }) });
  for (let n = 0; n < 2; n++) assert.match((await engine.inbound('how?', { id: 'same' })).reply, /^First, take the\n\n\[.* cut off/);
  assert.deepEqual(outcomes(engine), ['cut']);
});

test('content in typed parts, and characters split between events, arrive whole', async (t) => {
  const piece = (content) => Buffer.concat(['data: {"choices":[{"delta":{"content":"', content, '"}}]}\n\n'].map((bytes) => Buffer.from(bytes)));
  const turtle = Buffer.from('🐢');
  const pieces = ['a\\ud83d', '\\ude00b\\\\ud83d', turtle.subarray(0, 1), turtle.subarray(1, 3), turtle.subarray(3)];
  const { engine } = await startEngine(t, {
    script: inTurn(rawStream(...pieces.map(piece), event('[DONE]')), deltas([
      { content: [{ type: 'thinking', thinking: [{ type: 'text', text: 'Hm.' }] }] },
      { content: [{ type: 'text', text: 'Do not' }] }, { content: ' unplug it.' }])),
  });
  assert.equal((await engine.chat('a')).reply, 'a😀b\\ud83d🐢');
  assert.equal((await engine.chat('b')).reply, 'Do not unplug it.');
});

test('arguments that come as an object are used, and calls with one index and no id stay apart', async (t) => {
  const read = (path) => ({ tool_calls: [{ index: 0, function: { name: 'read', arguments: { path } } }] });
  const results = { script: ({ messages }) => texts(messages.filter(({ role }) => role === 'tool')).join() };
  const { engine } = await startAgent(t,
    { files: { 'work/a': 'A', 'work/b': 'B' }, script: inTurn(deltas([read('a'), read('b')], 'tool_calls'), results) });
  assert.equal((await engine.chat('go')).reply, 'A,B');
});

test('a long call that repeats its name in each fragment is read in linear time', { timeout: 10_000 }, async (t) => {
  const fragment = (text) => ({ tool_calls: [{ index: 0, function: { name: 'write', arguments: text } }] });
  const pieces = ['{"path":"a","content":"', ...Array(40_000).fill('0123456789'), '"}'];
  const { engine, provider } = await startAgent(t, { script: inTurn(deltas(pieces.map(fragment), 'tool_calls'), 'Done.') });
  assert.equal((await engine.chat('go')).reply, 'Done.');
  assert.equal(provider.requests[1].messages.at(-2).calls.length, 1);
});

test('a model that repeats a call is warned, and then made to answer', async (t) => {
  const { engine, provider } = await startAgent(t, { script: ({ mayCall }) => (mayCall ? { calls: [ls] } : 'I am stuck.') });
  assert.equal((await engine.chat('go')).reply, 'I am stuck.');
  assert.deepEqual(provider.requests.map(({ last }) => /same call/.test(last.text)), [false, false, false, true, true, false]);
});

test('the same check between different changes is no loop', async (t) => {
  let step = 0;
  const write = () => ({ name: 'write', arguments: { path: 'a', content: `${step}` } });
  const { engine, provider } = await startAgent(t, { script: () => (++step > 20 ? 'Done.' : { calls: [step % 2 ? write() : ls] }) });
  assert.equal((await engine.chat('go')).reply, 'Done.');
  assert.doesNotMatch(provider.requests.at(-1).raw, /same call/);
});
