// Caps on what the programs may use, and clients that work on bare sockets.
import assert from 'node:assert/strict';
import { once } from 'node:events';
import fs from 'node:fs';
import net from 'node:net';
import { readProc, TOKEN } from '../support/engine.mjs';
import { enginePath } from '../support/programs.mjs';
import { gate, serve, until } from '../support/servers.mjs';

export const KIB = 1 << 10;
export const MIB = 1 << 20;

export const sanitized = fs.readFileSync(enginePath).includes('__asan_init');

/** A command under which each process has so much memory and CPU time. Sanitizers map terabytes. */
export const capped = (mebibytes = 128, seconds = 30) => (
  sanitized ? [] : ['prlimit', `--data=${mebibytes * MIB}`, `--cpu=${seconds}`]);

export const times = (count, make) => Array.from({ length: count }, (_, n) => make(n));

/** Each case is [name, limit, attempt, what it gives at the limit, what it gives one past it]. */
export async function tryAll(t, cases) {
  for (const [name, limit, attempt, taken, refused] of cases) {
    await t.test(`${name}: ${limit}`, async () => {
      for (const [size, expected] of [[limit, taken], [limit + 1, refused]]) {
        const outcome = await attempt(size);
        assert.ok(expected.test(outcome), `${size} gave: ${outcome.slice(0, 300)} ... ${outcome.slice(-200)}`);
      }
    });
  }
}

export const brief = ({ status, text }) => `${status} ${text}`;

/** Asserts the most memory that a process has ever had. */
export function assertPeak(pid, mebibytes) {
  const peak = Number(/^VmHWM:\s+(\d+)/m.exec(readProc(pid, 'status'))[1]) / KIB;
  assert.ok(sanitized || peak < mebibytes, `it took ${peak} MiB`);
}

export const descriptorsOf = (engine) => fs.readdirSync(`/proc/${engine.process.pid}/fd`).length;

/** Asserts that the request was refused with this status, and why. */
export function assertRefused({ status, json, text }, expected, cause) {
  assert.equal(status, expected, text.slice(0, 200));
  assert.match(json.error.message, cause);
}

/** A socket from an address in 127/8. It gathers what it is sent in heard, and ended resolves to that. */
export async function connect(t, engine, localAddress = '127.0.0.1') {
  const socket = net.connect({ port: engine.port, host: '127.0.0.1', localAddress });
  t.after(() => socket.destroy());
  await once(socket, 'connect');
  socket.heard = '';
  socket.on('data', (data) => { socket.heard += data; }).on('error', () => {});
  socket.ended = new Promise((resolve) => { socket.on('close', () => resolve(socket.heard)); });
  return socket;
}

export async function connectMany(t, engine, count, from) {
  const sockets = [];
  while (sockets.length < count) sockets.push(await connect(t, engine, from));
  return sockets;
}

export const AUTHORIZATION = `Authorization: Bearer ${TOKEN}\r\n`;

/** The bytes of a request for a trusted turn. */
export function chatRequest(content, fields = {}) {
  const body = JSON.stringify({ messages: [{ role: 'user', content }], ...fields });
  return `POST /v1/chat/completions HTTP/1.1\r\nHost: x\r\n${AUTHORIZATION}`
    + `Content-Length: ${body.length}\r\n\r\n${body}`;
}

/**
 * A script that keeps each message which starts with "hold" waiting, until release().
 * queue(engine, send) resolves once the engine has taken a message, and release() to their statuses.
 */
export function holding() {
  const [released, queued] = [gate(), []];
  return {
    script: ({ last }) => (last.text.startsWith('hold') ? released : 'ok'),
    async queue(engine, send) {
      const from = engine.log.length;
      queued.push(send());
      await until(() => engine.logged('message routed', from).length);
    },
    async release() {
      released.open('ok');
      return (await Promise.all(queued)).map(({ status }) => status);
    },
  };
}

/** A config with the MCP server "s". Its tools t0, t1, ... answer with size letters, in a message of padTo bytes. */
export async function withMcpServer(t, toolCount) {
  const { url } = await serve(t, (request, response, bytes) => {
    const { id, method, params } = JSON.parse(bytes.length ? bytes : '{}');
    const { size = 1, padTo = 0 } = params?.arguments ?? {};
    const inputSchema = { type: 'object', properties: { size: { type: 'number' }, padTo: { type: 'number' } } };
    const result = {
      'initialize': { protocolVersion: '2025-06-18' },
      'tools/list': { tools: Array.from({ length: toolCount }, (_, n) => ({ name: `t${n}`, inputSchema })) },
      'tools/call': { content: [{ type: 'text', text: 'x'.repeat(size) }] },
    }[method];
    if (!result) return response.writeHead(202).end();
    return response.writeHead(200, { 'content-type': 'application/json' })
      .end(JSON.stringify({ jsonrpc: '2.0', id, result }).padEnd(padTo));
  });
  return { mcp: { servers: { s: { url, transport: 'streamable-http' } } } };
}
