// An MCP server on standard input and output, with the habits that a client has to cope with.
import readline from 'node:readline';

const send = (message) => process.stdout.write(`${JSON.stringify({ jsonrpc: '2.0', ...message })}\n`);
const heard = [];
let count = 0;

const tools = {
  count: () => `${++count}`,
  heard: () => JSON.stringify(heard),
  echo: (given) => JSON.stringify(given),
  reply: (result) => result,
  'files.read': () => 'dot',
  'files/read': () => 'slash',
  ['long'.repeat(30)]: () => 'long',
  fail: () => ({ isError: true, content: [{ type: 'text', text: 'no such thing' }] }),
  structured: () => ({ content: [], structuredContent: { a: 1 } }),
  crash: () => {
    process.stderr.write(`bad key ${process.env.API_KEY}`, () => process.exit(3));
  },
  ignore: () => undefined,
  watch: () => undefined,
  peek: () => `${count}`,
  hang: () => Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0),
  flood: () => 'x'.repeat(9 << 20),
  grow: () => {
    tools.grown = () => 'grown';
    send({ method: 'notifications/tools/list_changed' });
    return 'done';
  },
};

const schemas = {
  echo: JSON.parse(process.env.ECHO_SCHEMA ?? '{}'),
  structured: { anyOf: [{ properties: { list: { type: 'array' } } }, { properties: { n: { type: 'number' } } }] },
};

const methods = {
  initialize() {
    send({ id: 'p', method: 'ping' });
    send({ id: 'r', method: 'roots/list' });
    return { protocolVersion: process.env.VERSION ?? '2025-03-26', capabilities: { tools: {} } };
  },
  ping: () => ({}),
  'tools/list'({ cursor = '0' }) {
    const names = Object.keys(tools);
    const end = Number(cursor) + 5;
    const page = names.slice(Number(cursor), end).map((name) => (
      { name, inputSchema: schemas[name], annotations: { readOnlyHint: ['watch', 'peek'].includes(name) } }));
    return { tools: page, nextCursor: end < names.length ? `${end}` : undefined };
  },
  'tools/call'({ name, arguments: given }) {
    const result = tools[name](given);
    return typeof result === 'string' ? { content: [{ type: 'text', text: result }] } : result;
  },
};

console.log('Listening on standard input');
readline.createInterface({ input: process.stdin }).on('line', (line) => {
  const message = JSON.parse(line);
  heard.push(message);
  const result = methods[message.method]?.(message.params);
  if (result) send({ id: message.id, result });
});
