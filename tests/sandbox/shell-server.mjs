// An MCP server with one tool, which runs a command.
import { spawnSync } from 'node:child_process';
import readline from 'node:readline';

const methods = {
  initialize: ({ protocolVersion }) =>
    ({ protocolVersion, capabilities: { tools: {} }, serverInfo: { name: 'shell', version: '1' } }),
  'tools/list': () => ({ tools: [{ name: 'run',
    inputSchema: { type: 'object', properties: { command: { type: 'string' } } } }] }),
  'tools/call': ({ arguments: { command } }) => (
    { content: [{ type: 'text', text: spawnSync('sh', ['-c', `exec 2>&1; ${command}`],
      { encoding: 'utf8' }).stdout }] }),
};

readline.createInterface({ input: process.stdin }).on('line', (line) => {
  const { id, method, params } = JSON.parse(line);
  if (id !== undefined) console.log(JSON.stringify({ jsonrpc: '2.0', id, result: methods[method](params) }));
});
