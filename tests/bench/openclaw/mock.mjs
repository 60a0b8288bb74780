// A provider that answers at once, in a process of its own. A GET gives the size of the last request.
import { event } from '../../support/provider.mjs';
import { serve } from '../../support/servers.mjs';

const ANSWER = Buffer.from([
  { choices: [{ index: 0, delta: { role: 'assistant', content: 'pong' } }] },
  { choices: [{ index: 0, delta: {}, finish_reason: 'stop' }], usage: { prompt_tokens: 30, completion_tokens: 1 } },
  '[DONE]',
].map(event).join(''));

let lastBytes = 0;
const { url, port } = await serve({ after() {} }, (request, response, body) => {
  if (request.method === 'GET') return response.end(`${lastBytes}`);
  lastBytes = body.length;
  return response.writeHead(200, { 'content-type': 'text/event-stream' }).end(ANSWER);
});
process.on('disconnect', () => process.exit());
process.send({ url, port });
