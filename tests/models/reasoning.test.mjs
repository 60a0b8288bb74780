// Reasoning and its signatures go back to the model that made them, and to no other.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import { test } from 'node:test';
import { sourceDir } from '../support/programs.mjs';
import { until } from '../support/servers.mjs';
import { idOf, ON_EACH_API, read, reader, startOn, thoughtsIn } from './support.mjs';

const MODELS = [...Object.values(ON_EACH_API), 'openrouter/anthropic/claude-opus-5.5'];
const stepsSoFar = ({ messages }) => messages.slice(messages.findLastIndex(({ role }) => role === 'user'))
  .filter(({ role }) => role === 'assistant').length;

/** Makes one call a step, and then answers. Each thought tells whose it is. */
const stepper = (calls) => (request) => {
  const step = stepsSoFar(request);
  return { reasoning: `${request.model} ${step}`, ...(step < calls.length ? { calls: [calls[step]] } : { text: 'Done.' }) };
};

for (const model of MODELS) {
  test(`${model} gets the reasoning of every step of its turn, and no client sees it`, async (t) => {
    const { engine, latest } = await startOn(t, model, { script: stepper([read('a'), read('b')]) });
    const { text } = await engine.chat('Go', { stream: true });
    assert.deepEqual(thoughtsIn(latest()), [`${idOf(model)} 0`, `${idOf(model)} 1`]);
    assert.match(text, /Done\./);
    assert.ok(!text.includes(`${idOf(model)} `));
  });

  test(`${model} gets the same history after a restart as without one`, async (t) => {
    const { engine, say, latest } = await startOn(t, model);
    // Thinking that is bound to its prompt is not loaded again.
    const seen = () => latest().messages.map(({ text, reasoning }) => [text, model === ON_EACH_API.anthropic || reasoning]);
    for (const user of ['ann', 'bob']) await say('Read a b', { user });
    await say('Thanks', { user: 'ann' });
    const before = seen();
    await engine.restart(() => engine.crash());
    assert.equal(await say('Thanks', { user: 'bob' }), 're: Thanks');
    assert.deepEqual(seen(), before);
  });
}

/** Runs turns with a tool call until there have been two summaries. */
async function compact(t, model, options) {
  const isSummary = ({ mayCall }) => !mayCall;
  const script = (request) => (isSummary(request) ? { reasoning: 'In short.', text: 'The gist.' } : reader(request));
  const { provider, say, latest } = await startOn(t, model,
    { script, entry: { contextWindow: 6000, maxTokens: 1500 }, files: { 'work/long': 'word '.repeat(500) }, ...options });
  for (let turn = 0; provider.requests.filter(isSummary).length < 2; turn++) {
    assert.ok(turn < 40, 'the conversation is summarised');
    assert.match(await say(`${'Some notes. '.repeat(100)}\nRead long`), /^It says word/);
  }
  await say('Read a');
  assert.match(latest().messages[0].text, /The gist/);
  assert.equal(thoughtsIn(latest()).at(-1), 'I must look.');
  assert.ok(!latest().raw.includes('In short.'));
  return provider;
}

for (const model of [...MODELS.filter((each) => each !== ON_EACH_API.anthropic), 'anthropic/claude-sonnet-4-6']) {
  test(`${model} goes on calling tools through compactions`, (t) => compact(t, model));
}

test('thinking that a compaction has made stale is dropped by a server that can', async (t) => {
  const thinking = { type: 'adaptive', block_binding: { prefix_mismatch_behavior: 'drop_block' } };
  const { requests } = await compact(t, 'anthropic/claude-opus-5-5',
    { agent: { params: { thinking } }, settings: () => ({ headers: { 'anthropic-beta': 'thinking-binding-controls-2026-08-01' } }) });
  assert.ok(requests.some(({ dropped }) => dropped));
});

test('where a server refuses thinking that a compaction has made stale, the turn goes on without it', async (t) => {
  const { rejected } = await compact(t, 'amazon-bedrock/anthropic.claude-opus-5-5');
  assert.ok(rejected.length > 0);
  for (const reason of rejected.splice(0)) assert.match(reason, /bound to a different conversation/);
});

for (const model of ['openai/gpt-6-astra', 'anthropic/claude-opus-5-5', 'google/gemini-3.8-flash', 'deepseek/deepseek-flash']) {
  test(`${model} gets the reasoning of earlier turns too`, async (t) => {
    const { say, latest } = await startOn(t, model);
    await say('Read a');
    await say('Thanks');
    assert.deepEqual(thoughtsIn(latest()), ['I must look.', 'Now I know.']);
  });
}

for (const model of ['openai/gpt-6-astra', 'anthropic/claude-opus-5-5', 'openrouter/anthropic/claude-opus-5.5']) {
  test(`${model} gets reasoning back in its place, also where it has no text`, async (t) => {
    const script = (request) => (stepsSoFar(request) ? 'Done.' : { reasoning: ['First.', '', 'Third.'], text: 'Looking.', calls: [read('a')] });
    const { say, latest } = await startOn(t, model, { script });
    assert.match(await say('Go'), /Done\.$/);
    assert.deepEqual(latest().messages[1].reasoning, ['First.', '', 'Third.']);
  });
}

const CHANGES = {
  'a restart': ({ engine }) => engine.restart().then(() => {}),
  'a line from the client': () => [{ role: 'system', content: 'Be brief.' }],
  'a new skill': ({ engine }) => {
    fs.mkdirSync(engine.path('work/skills/brew'), { recursive: true });
    fs.writeFileSync(engine.path('work/skills/brew/SKILL.md'), '---\nname: brew\ndescription: Brews tea.\n---\nBoil water.');
  },
  'a result that had to be shortened': ({ say }) => say('Read long').then(() => {}),
};

for (const [change, make] of Object.entries(CHANGES)) {
  test(`after ${change}, a server that refuses stale thinking is sent none`, async (t) => {
    const started = await startOn(t, 'amazon-bedrock/anthropic.claude-opus-5-5',
      { entry: { contextWindow: 20_000, maxTokens: 2000 }, files: { 'work/long': 'word '.repeat(3500) },
        script: (request) => ({ ...reader(request), ...(request.last.role === 'tool' && { text: 'Read.' }) }) });
    await started.say('Read a');
    const first = await make(started) ?? [];
    for (const content of ['Read b', 'Thanks']) await started.say(content, { messages: [...first, { role: 'user', content }] });
    assert.deepEqual(started.provider.rejected, []);
    assert.deepEqual(thoughtsIn(started.latest()).slice(-2), ['I must look.', 'Now I know.']);
  });
}

test('a message on Responses keeps its phase', async (t) => {
  const script = (request) => (request.last.text === 'Go' ? { text: 'Looking.', calls: [read('a')] } : 'Done.');
  const { say, latest } = await startOn(t, 'openai/gpt-6-astra', { script });
  await say('Go');
  await say('Thanks');
  assert.deepEqual(latest().messages.flatMap(({ phase }) => phase ?? []), ['commentary', 'final_answer']);
});

const PAIRS = [
  ...Object.values(ON_EACH_API).flatMap((from, _, all) => all.filter((to) => to !== from).map((to) => [from, to])),
  ['openai/gpt-6-astra', 'openai/gpt-6-sol'],
  ['openai/gpt-6-sol', 'xai/grok-4.7'],
  ['google/gemini-3.8-flash', 'google/gemini-4-argon'],
  ['minimax/MiniMax-M3', 'anthropic/claude-opus-5-5'],
  ['anthropic/claude-opus-5-5', 'anthropic/claude-haiku-4-5'],
  ['openrouter/anthropic/claude-opus-5.5', 'openrouter/openai/gpt-6-sol'],
  ['moonshot/kimi-k3', 'anthropic/claude-haiku-4-5'],
  ['moonshot/kimi-k3', 'mistral/mistral-medium-latest'],
  ['anthropic/claude-opus-5-5', 'moonshot/kimi-k3'],
];

// Thinking with a budget cannot start in mid-turn, and Mistral needs none back.
const GET_NO_REASONING = ['anthropic/claude-haiku-4-5', 'mistral/mistral-medium-latest'];

for (const [from, to] of PAIRS) {
  test(`${to} finishes a turn that ${from} began, which then has the next`, async (t) => {
    const steps = stepper([read('a'), read('b')]);
    const script = (request) => (request.model === idOf(from) && stepsSoFar(request) ? { fault: 'busy' } : steps(request));
    const { engine, provider, say, latest } = await startOn(t, [from, to], { script, agent: { thinkingDefault: 'high' } });
    assert.equal(await say('Go'), 'Done.');
    assert.equal(latest().model, idOf(to));
    assert.deepEqual(latest().messages.filter(({ role }) => role === 'tool').map(({ text }) => text), ['teal', 'plum']);
    assert.deepEqual(thoughtsIn(latest()), GET_NO_REASONING.includes(to) ? [] : [`${idOf(to)} 1`]);

    // A new engine holds nothing against the first model.
    await engine.restart();
    provider.script = steps;
    assert.equal(await say('Again'), 'Done.');
    assert.equal(latest().model, idOf(from));
    assert.deepEqual(thoughtsIn(latest()).filter((thought) => !thought.startsWith(idOf(from))), []);
  });
}

const remember = { name: 'write', arguments: { path: 'MEMORY.md', content: 'Has a dog called Bo.' } };

for (const model of ['anthropic/claude-opus-5-5', 'anthropic/claude-fable-5-1', 'amazon-bedrock/anthropic.claude-opus-5-5']) {
  test(`${model} keeps its thinking when it edits MEMORY.md in mid-turn, and later turns know the edit`, async (t) => {
    const { provider, say, latest } = await startOn(t, model,
      { script: stepper([remember, read('a')]), files: { 'work/MEMORY.md': 'Likes tea.' } });
    assert.equal(await say('Remember Bo'), 'Done.');
    assert.equal(thoughtsIn(latest()).length, 2);
    provider.script = reader;
    assert.equal(await say('Read a'), 'It says teal.');
    assert.equal(thoughtsIn(latest()).at(-1), 'I must look.');
    await say('Hello', { user: 'other' });
    assert.match(latest().raw, /dog called Bo/);
  });

  test(`${model} finishes a turn in which the tools change, and has the new ones in the next`, async (t) => {
    const mcp = { servers: { s: { command: 'node', args: [`${sourceDir}/tests/tools/odd-server.mjs`] } } };
    const { provider, say, latest } = await startOn(t, model, { agent: { tools: ['read', 's__*'] }, config: { mcp } });
    const offers = (name) => until(() => say('Hello', { user: `other${provider.requests.length}` }).then(() => latest().tools.includes(name)));
    await offers('s__grow');
    const steps = stepper([{ name: 's__grow' }, read('a')]);
    provider.script = async (request) => {
      if (request.messages[0].text !== 'Grow') return reader(request);
      if (stepsSoFar(request) === 1) await offers('s__grown');
      return steps(request);
    };
    assert.equal(await say('Grow'), 'Done.');
    provider.script = reader;
    assert.equal(await say('Read a'), 'It says teal.');
    assert.ok(latest().tools.includes('s__grown'));
  });
}
