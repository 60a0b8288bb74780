// Loopback servers and waiting, for the counterparts that tests start.
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import http from 'node:http';
import { setTimeout as sleep } from 'node:timers/promises';
import { scratch } from './programs.mjs';

/** Polls until check() gives something truthy, and returns that. */
export async function until(check, what = String(check), timeoutMs = 20_000) {
  for (const deadline = Date.now() + timeoutMs; Date.now() < deadline; await sleep(5)) {
    const result = await check();
    if (result) return result;
  }
  throw new Error(`gave up waiting for ${what}`);
}

/** A promise with its resolve function on it. */
export function gate() {
  let open;
  return Object.assign(new Promise((resolve) => { open = resolve; }), { open });
}

/** Serves handle(request, response, body) until the test ends. */
export async function serve(t, handle, { host = '127.0.0.1', port: wanted = 0, create = http.createServer } = {}) {
  const server = create(async (request, response) => {
    const chunks = [];
    request.on('data', (chunk) => chunks.push(chunk));
    request.on('end', () => handle(request, response, Buffer.concat(chunks)));
  });
  server.keepAliveTimeout = 60_000;
  await new Promise((resolve) => server.listen({ port: wanted, host, backlog: 4096 }, resolve));
  t.after(() => {
    server.close();
    server.closeAllConnections?.();
  });
  const { port } = server.address();
  return { server, port, url: `http://${host}:${port}` };
}

/** A TLS server's key and cert for a name such as 'DNS:shop.test', and the file that a client must trust. */
export function certificate(name) {
  const dir = scratch();
  execFileSync('openssl', ['req', '-x509', '-newkey', 'ec', '-pkeyopt', 'ec_paramgen_curve:P-256', '-nodes',
    '-keyout', 'key', '-out', 'cert', '-subj', '/CN=test', '-addext', `subjectAltName=${name}`],
  { cwd: dir, stdio: 'ignore' });
  return { file: `${dir}/cert`, key: fs.readFileSync(`${dir}/key`), cert: fs.readFileSync(`${dir}/cert`) };
}

export function sendJson(response, status, value, headers = {}) {
  response.writeHead(status, { 'content-type': 'application/json', ...headers });
  response.end(JSON.stringify(value));
}
