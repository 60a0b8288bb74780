// A provider that never stops sending.
import assert from 'node:assert/strict';
import { Readable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { test } from 'node:test';
import { startEngine } from '../support/engine.mjs';
import { event } from '../support/provider.mjs';
import { until } from '../support/servers.mjs';
import { assertPeak, assertRefused, capped } from './support.mjs';

const FILLER = 'x'.repeat(1000);
const openAi = (delta) => event({ choices: [{ delta }] });
const call = (index, fields) => openAi({ tool_calls: [{ index, function: fields }] });
const block = (type) => event({ type: 'content_block_start', index: 0, content_block: { type, id: 'a', name: 'b' } });
const more = (delta) => event({ type: 'content_block_delta', index: 0, delta });

const TOO_LARGE = [502, /reply_bytes/];
const NO_END = [502, /event that is larger than 8 MiB/];
const OUT_OF_TIME = [504, /turn_timeout_ms/];

const floods = {
  'text': { piece: () => openAi({ content: FILLER }), refusal: TOO_LARGE },
  'reasoning': { piece: () => openAi({ reasoning_content: FILLER }), refusal: TOO_LARGE },
  'arguments': { piece: () => call(0, { name: 'read', arguments: FILLER }), refusal: TOO_LARGE },
  'calls': { piece: (n) => call(n, { name: 'read' }), refusal: [502, /too many tool calls/] },
  'comments': { piece: () => `: ${FILLER}\n\n`, refusal: OUT_OF_TIME },
  'empty events': { piece: () => openAi({}), refusal: OUT_OF_TIME },
  'one line': { start: 'data: ', piece: () => FILLER, refusal: NO_END },
  'lines of one event': { piece: () => `data: ${FILLER}\n`, refusal: NO_END },
  'one JSON document': { type: 'application/json', start: '{"a":"', piece: () => FILLER, refusal: NO_END },
  'an error page': { status: 400, type: 'text/html', piece: () => FILLER, refusal: [502, /400/] },
  "Anthropic's text": {
    model: 'an/one', start: block('text'), piece: () => more({ text: FILLER }), refusal: TOO_LARGE,
  },
  "Anthropic's arguments": {
    model: 'an/one', start: block('tool_use'), piece: () => more({ partial_json: FILLER }), refusal: TOO_LARGE,
  },
  "Anthropic's pings": { model: 'an/one', piece: () => event({ type: 'ping' }), refusal: OUT_OF_TIME },
};

function* endless({ start = '', piece }) {
  yield start;
  for (let n = 0; ; n += 64) yield Array.from({ length: 64 }, (_, i) => piece(n + i)).join('');
}

/** Between two writes the rest of the test gets a turn. */
const paced = (pieces) => Readable.from(pieces)
  .map((piece) => new Promise((resolve) => { setImmediate(resolve, piece); }));

for (const [name, flood] of Object.entries(floods)) {
  test(`${name} without end: the turn fails with the cause, and the worker goes on`, async (t) => {
    const { model = 'oa/one', status = 200, type = 'text/event-stream', refusal } = flood;
    let hungUp = 0;
    const pour = (response) => (
      pipeline(paced(endless(flood)), response.writeHead(status, { 'content-type': type })).catch(() => hungUp++));
    const { engine } = await startEngine(t, {
      config: { agents: { defaults: { model } } },
      limits: refusal === OUT_OF_TIME ? { turn_timeout_ms: 3000 } : {},
      script: ({ last }) => (last.text === 'flood' ? pour : 'ok'),
      wrap: capped(),
    });
    const [flooded, beside] = await Promise.all([engine.chat('flood'), engine.chat('hi', { user: 'other' })]);
    assertRefused(flooded, ...refusal);
    assert.equal(beside.reply, 'ok');
    assert.equal(await until(() => hungUp), 1);
    assertPeak(engine.workerPid('main'), 40);
    assert.deepEqual(engine.logged('worker lost'), []);
  });
}
