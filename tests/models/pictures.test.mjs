// Pictures and documents reach the model on each API, from people and from tools.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { PICTURE } from '../tools/support.mjs';
import { ON_EACH_API, reader, startOn } from './support.mjs';

const picture = { type: 'image/png', data: PICTURE.toString('base64') };
const withPicture = (text) => [{ type: 'text', text }, { type: 'image_url', image_url: { url: `data:image/png;base64,${picture.data}` } }];
const files = { 'work/p': PICTURE };

for (const model of [...Object.values(ON_EACH_API), 'mistral/mistral-medium-latest', 'google/gemini-2.5-pro']) {
  test(`${model} sees a person's picture, and still does for a follow-up`, async (t) => {
    const { say, latest } = await startOn(t, model);
    await say(withPicture('What is this?'));
    assert.deepEqual(latest().last.pictures, [picture]);
    await say('And its colour?');
    assert.deepEqual(latest().messages.map(({ pictures }) => pictures), [[picture], [], []]);
  });

  test(`${model} sees a tool's picture among other results, and still does for a follow-up`, async (t) => {
    const { say, latest } = await startOn(t, model, { files });
    assert.match(await say('Read p a'), /image\/png.* and teal/s);
    assert.deepEqual(latest().pictures, [picture]);
    await say('And its colour?');
    assert.deepEqual(latest().pictures, [picture]);
  });
}

for (const model of ['deepseek/deepseek-v4-pro', 'minimax/MiniMax-M2.7', 'ollama/qwen3:8b']) {
  test(`${model}, which sees no pictures, is told of one that the model before it saw`, async (t) => {
    const script = (request) => (request.api === 'responses' && request.last.role === 'tool' ? { fault: 'busy' } : reader(request));
    const { provider, say, latest } = await startOn(t, ['openai/gpt-6-astra', model], { script, files });
    assert.match(await say(withPicture('Read p')), /^It says/);
    assert.deepEqual([provider.requests[1].pictures, latest().pictures], [[picture, picture], []]);
    assert.match(latest().messages[0].text, /picture|image/);
  });
}

for (const model of ['openai/gpt-6-astra', 'anthropic/claude-opus-5-5', 'google/gemini-3.8-flash', 'openrouter/openai/gpt-6-sol']) {
  test(`${model} gets a person's PDF`, async (t) => {
    const data = Buffer.from('%PDF-1.4\n%%EOF\n').toString('base64');
    const { say, latest } = await startOn(t, model);
    await say([{ type: 'text', text: 'Sum it up' }, { type: 'file', file: { filename: 'a.pdf', file_data: `data:application/pdf;base64,${data}` } }]);
    assert.deepEqual(latest().files.map((file) => [file.type, file.data]), [['application/pdf', data]]);
  });
}
