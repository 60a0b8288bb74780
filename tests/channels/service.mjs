// What the mocks of Discord and Slack share: one port for HTTP and WebSockets, faults on demand, and rate windows.
import https from 'node:https';
import { WebSocketServer } from 'ws';
import { serve } from '../support/servers.mjs';

/**
 * Serves handle(request, response) and connect(socket, url). tls is { key, cert }. The result has:
 *   requests     each as { method, path, query, headers, body, at }
 *   violations   what a client did against the service's documented rules
 *   sockets      every WebSocket so far
 *   webSockets   their server
 *   intercept(pattern, answer, times)   lets answer(response, request, proceed) take "METHOD /path"
 */
export async function startService(t, { handle, connect, tls, port: wanted, socketOptions }) {
  const service = { requests: [], violations: [], sockets: [] };
  const intercepts = [];
  service.intercept = (pattern, answer, times = 1) => intercepts.push({ pattern, answer, times });

  const { server, port } = await serve(t, ({ method, url, headers }, response, bytes) => {
    const { pathname: path, searchParams: query } = new URL(url, 'http://mock');
    const request = { method, path, query, headers, body: readBody(headers, bytes), at: Date.now() };
    const proceed = () => handle(request, response);
    const intercept = intercepts.find(({ pattern, times }) => times > 0 && pattern.test(`${method} ${path}`));
    service.requests.push(request);
    if (!intercept) return proceed();
    intercept.times--;
    return intercept.answer(response, request, proceed);
  }, { port: wanted, ...(tls && { create: (listener) => https.createServer(tls, listener) }) });

  service.webSockets = new WebSocketServer({ server, ...socketOptions });
  service.webSockets.on('connection', (socket, { url, socket: { remotePort } }) => {
    socket.on('error', (error) => error.code?.startsWith('WS_ERR') && service.violations.push(error.message));
    socket.on('close', (code) => Object.assign(socket, { closeCode: code, closedAt: Date.now() }));
    socket.sendJson = (value) => socket.send(JSON.stringify(value));
    service.sockets.push(Object.assign(socket, { openedAt: Date.now(), peerPort: remotePort }));
    connect(socket, new URL(url, 'http://mock'));
  });
  t.after(() => service.sockets.forEach((socket) => socket.terminate()));

  return Object.assign(service, {
    url: `http${tls ? 's' : ''}://127.0.0.1:${port}`,
    socketUrl: `ws${tls ? 's' : ''}://127.0.0.1:${port}`,
    requested: (pattern) => service.requests.filter(({ method, path }) => pattern.test(`${method} ${path}`)),
  });
}

function readBody({ 'content-type': type = '' }, bytes) {
  if (type.startsWith('application/json') && bytes.length) return JSON.parse(bytes);
  return Object.fromEntries(new URLSearchParams(bytes.toString()));
}

/** take(key) counts one use, and gives { allowed, remaining, resetMs }. */
export function rateWindows(limit, windowMs) {
  const windows = new Map();
  return (key) => {
    const now = Date.now();
    if (!(windows.get(key)?.end > now)) windows.set(key, { end: now + windowMs, used: 0 });
    const window = windows.get(key);
    window.used++;
    return { allowed: window.used <= limit, remaining: Math.max(0, limit - window.used), resetMs: window.end - now };
  };
}
