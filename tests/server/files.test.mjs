// Pictures and files in a client's messages.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { ON_EACH_API, startOn } from '../models/support.mjs';
import { clientOf, model, user } from './support.mjs';

const base64 = (text) => Buffer.from(text, 'latin1').toString('base64');
const PDF = base64(`%PDF-1.4 ${'a page '.repeat(30)}`);
const png = (n = 0) => base64(`\x89PNG\r\n\x1a\n${n}`);
const FORMATS = {
  chat: {
    file: (file) => ({ type: 'file', file }),
    picture: (url) => ({ type: 'image_url', image_url: { url } }),
    ask: (engine, messages) => clientOf(engine).chat.completions.create({ model, messages }),
  },
  responses: {
    file: (file) => ({ type: 'input_file', ...file }),
    picture: (url) => ({ type: 'input_image', image_url: url }),
    ask: (engine, input) => clientOf(engine).responses.create({ model, input }),
  },
};

for (const [format, { file, picture, ask }] of Object.entries(FORMATS)) {
  test(`${format}: the bytes decide what a file is`, async (t) => {
    const { engine, latest } = await startOn(t, ON_EACH_API.anthropic);
    await ask(engine, [user([
      file({ filename: 'a.pdf', file_data: `data:application/pdf;base64,${PDF}` }),
      file({ file_data: PDF.replace(/.{76}/g, '$&\r\n') }),
      file({ filename: 'notes.csv', file_data: `data:text/csv;charset=utf-8;base64,${Buffer.from('żółć,1').toString('base64')}` }),
      file({ filename: 'shot', file_data: png(1) }),
      picture(`data:image/jpeg;base64,${png(2)}`),
    ])]);
    assert.deepEqual(latest().files.map(({ type, data }) => [type, data]), Array(2).fill(['application/pdf', PDF]));
    assert.deepEqual(latest().pictures, [1, 2].map((n) => ({ type: 'image/png', data: png(n) })));
    assert.equal(latest().last.text, '[Attached: notes.csv, whose text follows]\nżółć,1\n[End of notes.csv]');
  });

  test(`${format}: what cannot be read is refused, and is neither sent nor stored`, async (t) => {
    const { engine, provider, say } = await startOn(t, ON_EACH_API.openai);
    for (const [parts, cause] of [
      [file({ file_data: PDF }), /no model of agent main takes a PDF/],
      [file({ filename: 'a.zip', file_data: base64('PK\x03\x04\0') }), /part 0: a.zip is not a PDF, a picture or text/],
      [file({ file_data: `data:application/pdf;base64,${base64('words')}` }), /not a PDF, though its type says so/],
      ...['a*cd', 'abcde', 'aGk=-aGk='].map((data) => [file({ file_data: data }), /not valid base64/]),
      [file({ file_data: 'data:text/plain,words' }), /must be in base64/],
      [file({ file_id: 'file-1' }), /not fetched/],
      [picture(`${provider.url}/a.png`), /not fetched/],
      [picture(`data:image/png;base64,${base64('<svg/>')}`), /not a PNG, JPEG, GIF or WebP/],
      [{ type: 'input_audio' }, /not of type "input_audio"/],
      [Array(9).fill(picture(png())), /at most 8 pictures and PDFs/],
    ]) {
      await assert.rejects(ask(engine, [user([parts].flat())]), { status: 400, message: cause });
    }
    await say('hi');
    assert.deepEqual([provider.requests.length, engine.storedMessages().length], [1, 2]);
  });

  test(`${format}: the newest pictures of earlier messages stay visible`, async (t) => {
    const { engine, latest } = await startOn(t, ON_EACH_API.anthropic);
    const earlier = (...urls) => [user(urls.map(picture)), { role: 'assistant', content: 'Nice.' }];
    await ask(engine, [...[1, 2, 3, 4].flatMap((n) => earlier(png(n))), user('And?')]);
    assert.deepEqual(latest().pictures.map(({ data }) => data), [2, 3, 4].map(png));
    assert.match(latest().messages[0].text, /A picture was attached/);

    await ask(engine, [...earlier(png(1)), ...earlier(png(2), 'not base64'), user(Array(7).fill(picture(png(3))))]);
    assert.deepEqual(latest().pictures.map(({ data }) => data), [2, ...Array(7).fill(3)].map(png));
    assert.match(latest().messages[2].text, /Something was attached/);
  });
}

test('a picture stays visible in the responses that follow it, on each branch', async (t) => {
  const { engine, latest } = await startOn(t, ON_EACH_API.anthropic);
  const { picture, ask } = FORMATS.responses;
  const { id } = await ask(engine, [user([picture(png())])]);
  for (const input of ['And?', 'Or?']) {
    await clientOf(engine).responses.create({ model, previous_response_id: id, input });
    assert.deepEqual([latest().messages.length, latest().pictures], [3, [{ type: 'image/png', data: png() }]]);
  }
});
