// Loopback servers and waiting, for the counterparts that tests start.
import http from 'node:http';
import { setTimeout as sleep } from 'node:timers/promises';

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
export async function serve(t, handle, { host = '127.0.0.1', create = http.createServer } = {}) {
  const server = create(async (request, response) => {
    const chunks = [];
    request.on('data', (chunk) => chunks.push(chunk));
    request.on('end', () => handle(request, response, Buffer.concat(chunks)));
  });
  server.keepAliveTimeout = 60_000;
  await new Promise((resolve) => server.listen({ port: 0, host, backlog: 4096 }, resolve));
  t.after(() => {
    server.close();
    server.closeAllConnections();
  });
  const { port } = server.address();
  return { server, port, url: `http://${host}:${port}` };
}

export function sendJson(response, status, value, headers = {}) {
  response.writeHead(status, { 'content-type': 'application/json', ...headers });
  response.end(JSON.stringify(value));
}
