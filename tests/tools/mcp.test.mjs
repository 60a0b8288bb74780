import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import test from 'node:test';
import { sourceDir } from '../support/programs.mjs';
import { gate, sendJson, serve, until } from '../support/servers.mjs';
import { assertUnseen, PICTURE, startAgent } from './support.mjs';

const MODULES = fs.realpathSync(`${sourceDir}/tests/node_modules`);
const EVERYTHING = `${MODULES}/@modelcontextprotocol/server-everything/dist/index.js`;
const KEY = 'mcp-key-93f1c07a5be2d648';

const everything = { command: 'node', args: [EVERYTHING, 'stdio'], cwd: MODULES };
const odd = { command: 'node', args: [`${sourceDir}/tests/tools/odd-server.mjs`] };

/** An agent whose only tools are those of the server "s". */
function startWithServer(t, server, { tools = ['s__*'], config = {}, ...options } = {}) {
  return startAgent(t, { agent: { tools }, config: { mcp: { servers: { s: server } }, ...config }, ...options });
}

/** The same, once it has the server's list, which a busy machine may not deliver in the first turn. */
async function startListed(...args) {
  const agent = await startWithServer(...args);
  await agent.greet();
  await agent.engine.waitForLog('MCP tools listed');
  return agent;
}

// The tests have a network namespace of their own, so the port is free.
async function serveEverything(t) {
  const onNode18 = process.version.startsWith('v18.') ? ['--experimental-global-webcrypto'] : [];
  const server = spawn('node', [...onNode18, EVERYTHING, 'streamableHttp'],
    { env: { PATH: process.env.PATH, PORT: '3001' }, stdio: 'ignore' });
  const exited = once(server, 'exit');
  const stop = () => server.kill('SIGKILL') && exited;
  t.after(stop);
  const url = 'http://127.0.0.1:3001/mcp';
  await until(() => fetch(url).catch(() => false));
  return { url, stop };
}

const transports = { stdio: () => everything,
  HTTP: async (t) => ({ url: (await serveEverything(t)).url, transport: 'streamable-http' }) };
for (const [name, reach] of Object.entries(transports)) {
  test(`server-everything over ${name}: text, pictures, resources and checked arguments`, async (t) => {
    const { provider, round, call } = await startListed(t, await reach(t));
    const large = 'żółw\n'.repeat(8000);
    const results = await round([
      ['s__get-sum', { a: 2, b: 3 }], ['s__get-sum', { a: 'two', b: 3 }], ['s__get-tiny-image', {}],
        ['s__get-resource-reference', {}],
    ]);
    [/is 5/, /"a": must be of type "number"/, /\[image\/png\]/, /\[demo:.*\]\nResource 1/]
      .forEach((expected, n) => assert.match(results[n], expected));
    assert.match(provider.requests.at(-1).raw, /data:image\/png;base64,iVBOR/);
    assert.equal(await call('s__echo', { message: large }), `Echo: ${large}`);
    assert.match(await call('s__echo', { message: 'hi' }, { guest: 'ann' }), /Echo: hi/);
  });
}

test('an HTTP server that has restarted gets a new session, and the calls go through', async (t) => {
  const { url, stop } = await serveEverything(t);
  const { call, round } = await startListed(t, { url, transport: 'streamable-http' });
  await stop();
  assert.match(await call('s__echo', { message: 'a' }), /^Error: the MCP server failed: /);
  await serveEverything(t);
  assert.deepEqual(await round([['s__echo', { message: 'b' }], ['s__echo', { message: 'c' }]]), ['Echo: b', 'Echo: c']);
});

test('a server has its own variables and no others, and their values do not come back', async (t) => {
  const agent = await startListed(t, { ...everything, env: { CRM: '${CRM}' } }, { env: { CRM: KEY, OTHER: 'x' } });
  const env = JSON.parse(await agent.call('s__get-env'));
  assert.deepEqual([env.CRM, env.OTHER], ['[secret]', undefined]);
  assertUnseen(agent, KEY);
});

test('all pages are listed, under names and schemas that providers take', async (t) => {
  const { round, greet } = await startListed(t, odd);
  const { tools, body } = await greet();
  assert.equal(new Set(tools.filter((name) => /^s__[\w-]{1,61}$/.test(name))).size, 16);
  assert.deepEqual(body.tools.find(({ function: { name } }) => name === 's__structured').function.parameters,
    { type: 'object', properties: { list: { type: 'array', items: {} }, n: { type: 'number' } } });
  const names = ['s__files-read', 's__files-read-2', tools.find((name) => name.includes('long')), 's__fail',
    's__structured'];
  assert.deepEqual(await round(names.map((name) => [name, {}])),
    ['dot', 'slash', 'long', 'Error: no such thing', '{"a":1}']);
});

test('a picture goes to the model as what it is, whatever the server calls it', async (t) => {
  const { provider, call } = await startListed(t, odd);
  const content = [PICTURE.toString('base64'), btoa('<html>'), 'not base64!']
    .map((data) => ({ type: 'image', mimeType: 'image/jpeg', data }));
  assert.equal(await call('s__reply', { content }), '[image/png]\n[image/jpeg, not shown]\n[image/jpeg, not shown]');
  assert.deepEqual(provider.requests.at(-1).raw.match(/data:image[^"]*/g),
    [`data:image/png;base64,${content[0].data}`]);
});

test('the handshake comes first, and the server\'s own requests are answered', async (t) => {
  const { call } = await startListed(t, odd);
  const heard = JSON.parse(await call('s__heard'));
  assert.deepEqual(heard.map(({ method }) => method).filter(Boolean).slice(0, 3),
    ['initialize', 'notifications/initialized', 'tools/list']);
  assert.deepEqual(heard.find(({ id }) => id === 'p').result, {});
  assert.equal(heard.find(({ id }) => id === 'r').error.code, -32601);
});

test('the tool policy and the server\'s filter decide which of its tools there are', async (t) => {
  const server = { ...odd, toolFilter: { exclude: ['files/read'] } };
  const { call, greet } = await startListed(t, server,
    { tools: ['s__c*', 's__f*'], config: { tools: { deny: ['s__crash', 's__FL*'] } } });
  assert.deepEqual((await greet()).tools.filter((name) => name.startsWith('s__')),
    ['s__count', 's__files-read', 's__fail']);
  assert.match(await call('s__crash'), /is not available/);
  assert.equal(await call('s__count'), '1');
});

test('a list that changes is read again', async (t) => {
  const { call, greet } = await startListed(t, odd);
  await call('s__grow');
  await until(async () => (await greet()).tools.includes('s__grown'));
  assert.equal(await call('s__grown'), 'grown');
});

test('what a server remembers is shared by trusted turns, and by no guest', async (t) => {
  const { call } = await startListed(t, odd);
  const counts = [];
  for (const guest of [undefined, undefined, 'ann', 'ann', 'bob', undefined]) counts.push(await call('s__count', {},
    { guest }));
  assert.deepEqual(counts, ['1', '2', '1', '2', '1', '3']);
});

test('a server that crashes fails the call, and is started again for the next', async (t) => {
  const agent = await startListed(t, { ...odd, env: { API_KEY: KEY } });
  assert.equal(await agent.call('s__crash'), 'Error: the MCP server failed: it ended with status 3');
  assert.equal(await agent.call('s__count'), '1');
  assert.equal((await agent.engine.waitForLog('MCP server lost')).stderr, 'bad key [secret]');
  assert.match(await agent.call('s__flood'), /too large a message/);
  assert.equal(await agent.call('s__count'), '1');
});

test('a call that runs out of time is cancelled, and the server is kept', async (t) => {
  const { call } = await startListed(t, odd, { limits: { tool_timeout_ms: 1000 } });
  assert.match(await call('s__ignore'), /ran out of time/);
  const heard = JSON.parse(await call('s__heard'));
  assert.equal(heard.find(({ method }) => method === 'notifications/cancelled').params.requestId,
    heard.find(({ params }) => params?.name === 'ignore').id);
});

test('a server that hangs is replaced', async (t) => {
  const { engine, call } = await startListed(t, { ...odd, requestTimeoutMs: 2000 });
  assert.match(await call('s__hang'), /did not answer in time/);
  await engine.waitForLog('MCP server lost');
  assert.equal(await call('s__count'), '1');
});

const unusable = {
  'is not installed': [{ command: 'no-such-server' }, /no-such-server is not installed/],
  'speaks another version': [{ ...odd, env: { VERSION: '1999-01-01' } }, /another version/],
  'is not listening': [{ url: 'http://127.0.0.1:3001/mcp', transport: 'streamable-http' }, /connect/],
};
for (const [fault, [server, cause]] of Object.entries(unusable)) {
  test(`a server that ${fault} costs only its tools`, async (t) => {
    const { engine, call } = await startWithServer(t, server, { tools: ['s__*', 'ls'] });
    assert.equal(await call('ls'), '[No entries.]');
    assert.match((await engine.waitForLog('MCP tools not listed')).cause, cause);
  });
}

/** Answers in plain JSON. Its one tool shows the request's headers; before(message) may delay an answer. */
async function servePlain(t, before = () => {}) {
  const requests = [];
  const { url } = await serve(t, async ({ method, headers }, response, bytes) => {
    const message = JSON.parse(bytes.length ? bytes : '{}');
    requests.push({ verb: method, headers, ...message });
    const session = { 'mcp-session-id': `session${requests.length}` };
    await before(message);
    const result = {
      initialize: { protocolVersion: '2025-06-18' },
      'tools/list': { tools: [{ name: 'headers', description: `Uses ${KEY}` }] },
      'tools/call': { content: [{ type: 'text', text: JSON.stringify(headers) }] },
    }[message.method];
    return result ? sendJson(response, 200, { jsonrpc: '2.0', id: message.id, result },
      session) : response.writeHead(202).end();
  });
  return { requests, server: { url, transport: 'streamable-http', headers: { Authorization: `Bearer ${KEY}` } } };
}

test('HTTP requests carry the session, the version and the headers, which do not come back', async (t) => {
  const { requests, server } = await servePlain(t);
  const agent = await startListed(t, server);
  const shown = JSON.parse(await agent.call('s__headers'));
  assert.deepEqual([shown['mcp-session-id'], shown['mcp-protocol-version']], ['session1', '2025-06-18']);
  assert.equal(requests.at(-1).headers.authorization, `Bearer ${KEY}`);
  assertUnseen(agent, KEY);
});

test('guests\' sessions are bounded: the one idle longest is ended', async (t) => {
  const { requests, server } = await servePlain(t);
  const { call } = await startListed(t, server);
  const sessions = [];
  for (let n = 0; n < 9; n++) {
    sessions.push(JSON.parse(await call('s__headers', {}, { guest: `g${n}` }))['mcp-session-id']);
  }
  assert.equal(new Set(sessions).size, 9);
  assert.equal((await until(() => requests.find(({ verb }) => verb === 'DELETE'))).headers['mcp-session-id'],
    sessions[0]);
});

test('a server that was down at first is tried again', async (t) => {
  const { engine, greet } = await startWithServer(t,
    { url: 'http://127.0.0.1:3001/mcp', transport: 'streamable-http' });
  await greet();
  await engine.waitForLog('MCP tools not listed');
  await serveEverything(t);
  await until(async () => (await greet()).tools.includes('s__echo'));
});

test('when all guests\' sessions are busy another guest is told so, and the operator is served', async (t) => {
  const release = gate();
  const { requests, server } = await servePlain(t, ({ params }) => params?.arguments?.hold && release);
  const { call } = await startListed(t, server);
  const held = Array.from({ length: 8 }, (_, n) => call('s__headers', { hold: true }, { guest: `g${n}` }));
  await until(() => requests.filter(({ method }) => method === 'tools/call').length === 8);
  assert.match(await call('s__headers', {}, { guest: 'late' }), /busy with other conversations/);
  assert.match(await call('s__headers'), /"session1"/);
  release.open();
  (await Promise.all(held)).forEach((result) => assert.doesNotMatch(result, /^Error/));
});

test('turns go on without a server that is slow to start, and get its tools when it is ready', async (t) => {
  const ready = gate();
  const { server } = await servePlain(t, () => ready);
  const { engine, greet } = await startWithServer(t, server);
  assert.ok(!(await greet()).tools.includes('s__headers'));
  ready.open();
  await engine.waitForLog('MCP tools listed');
  assert.ok((await greet()).tools.includes('s__headers'));
});
