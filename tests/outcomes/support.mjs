// Scripts for the tests of how turns end.
import { event } from '../support/provider.mjs';

/** Its nth request gets the nth step, and later ones the last. A step may be a script of its own. */
export function inTurn(...steps) {
  let count = 0;
  return (request) => {
    const step = steps[Math.min(count++, steps.length - 1)];
    return step.script ? step.script(request) : step;
  };
}

export const rawStream = (...frames) => (response) => (
  response.writeHead(200, { 'content-type': 'text/event-stream' }).end(Buffer.concat(frames.map((frame) => Buffer.from(frame)))));

/** A stream of chat completions' deltas, for what the stand-in would not send. */
export const deltas = (list, finish_reason = 'stop') => rawStream(
  ...[...list.map((delta) => ({ choices: [{ delta }] })), { choices: [{ delta: {}, finish_reason }] }, '[DONE]'].map(event));

export const streamedText = ({ text }) => text.split('\n').filter((line) => line.startsWith('data: {'))
  .map((line) => JSON.parse(line.slice(6)).choices?.[0]?.delta.content ?? '').join('');

export const texts = (posts) => posts.map(({ text }) => text);
