// A small internet inside the test's own namespaces, and an agent that calls tools as it is told.
import assert from 'node:assert/strict';
import { execFileSync, spawnSync } from 'node:child_process';
import path from 'node:path';
import { startEngine } from '../support/engine.mjs';
import { scratch } from '../support/programs.mjs';
import { serve } from '../support/servers.mjs';

export const HOSTS = {
  'shop.test': '11.22.33.44',
  'xn--w-uga1v8h.test': '11.22.33.46', // żółw.test
  'other.test': '11.22.33.45',
  'wiki.corp.test': '10.1.2.3',
  'printer.test': '192.168.7.7',
};
export const PUBLIC_V6 = '2a00:1234::1';
export const PRIVATE_V6 = 'fd00::7';

/** Runs this script again in new network and mount namespaces, where loopback has those addresses and names. */
export function enterOwnNetwork() {
  if (process.env.OCL_OWN_NETWORK) return;
  const names = Object.entries({ ...HOSTS, localhost: '127.0.0.1' }).map(([name, address]) => `${address} ${name}\n`);
  const hosts = path.join(scratch({ hosts: names.join('') }), 'hosts');
  const isRoot = process.getuid() === 0;
  const setUp = [
    'ip link set lo up',
    ...Object.values(HOSTS).map((address) => `ip addr add ${address} dev lo`),
    ...[PUBLIC_V6, PRIVATE_V6].map((address) => `ip addr add ${address} dev lo nodad`),
    `mount --bind ${hosts} /etc/hosts`,
    `exec ${isRoot ? '' : 'setpriv --ambient-caps=-all --inh-caps=-all'} "$@"`,
  ];
  const { status } = spawnSync('unshare', [
    '--net', '--mount', ...(isRoot ? [] : ['--map-current-user', '--keep-caps']),
    'sh', '-ec', setUp.join('\n'), 'sh', process.execPath, ...process.execArgv, ...process.argv.slice(1),
  ], { stdio: 'inherit', env: { ...process.env, OCL_OWN_NETWORK: '1' } });
  process.exit(status ?? 1);
}

/**
 * Serves pages on every address of the namespace. A page is HTML, { status, headers, body }, or a function of the
 * request that gives or promises one of those. requests lists { host, path, query, method, headers, body }.
 */
export async function startSite(t, pages, options = {}) {
  const site = { pages, requests: [] };
  const { server, port } = await serve(t, async ({ url, method, headers }, response, bytes) => {
    const { hostname: host, pathname, searchParams } = new URL(`http://${headers.host}${url}`);
    const query = Object.fromEntries(searchParams);
    const request = { host, path: pathname, query, method, headers, body: `${bytes}` };
    site.requests.push(request);
    const found = pages[pathname] ?? { status: 404 };
    const page = typeof found === 'function' ? await found(request) : found;
    const answer = typeof page === 'string' ? { body: page } : page;
    response.writeHead(answer.status ?? 200, { 'content-type': 'text/html', ...answer.headers }).end(answer.body);
  }, { host: '::', ...options });
  site.dialled = new Set();
  server.on('connection', ({ localAddress }) => site.dialled.add(localAddress.replace('::ffff:', '')));
  return Object.assign(site, {
    port,
    url: (route, host = 'shop.test') => `http://${host}:${port}${route}`,
    to: (route) => site.requests.filter((request) => request.path === route),
  });
}

export const redirect = (location, status = 302, headers = {}) => ({ status, headers: { location, ...headers } });
export const json = (value, status = 200, headers = {}) => (
  { status, headers: { 'content-type': 'application/json', ...headers }, body: JSON.stringify(value) });

/** The options for an HTTPS site for shop.test, and the certificate that an engine must trust. */
export function certificate() {
  const cwd = scratch();
  execFileSync('openssl', ['req', '-x509', '-newkey', 'ec', '-pkeyopt', 'ec_paramgen_curve:P-256', '-nodes',
    '-subj', '/CN=shop.test', '-addext', 'subjectAltName=DNS:shop.test', '-keyout', 'key', '-out', 'cert'],
  { cwd, stdio: 'ignore' });
  return { key: path.join(cwd, 'key'), cert: path.join(cwd, 'cert') };
}

// A message is a list of calls, and the reply is the list of their results.
function obey({ messages }) {
  const asked = messages.findLastIndex(({ role, text }) => role === 'user' && text.includes('[{"name"'));
  const results = messages.slice(asked).filter(({ role }) => role === 'tool').map(({ text }) => text);
  const { text } = messages[asked];
  return results.length ? JSON.stringify(results) : { calls: JSON.parse(text.slice(text.indexOf('[{"name"'))) };
}

/**
 * An engine whose agent "main" has these settings. call(tool, args, who) resolves to the tool's result, and
 * callAll(tool, [args], who) makes several calls in one round. who is { guest }, { user, agent } or left out.
 */
export async function startAgent(t, settings, { config = {}, ...rest } = {}) {
  const agents = { main: { default: true, ...settings }, ...config.agents };
  const { engine, provider } = await startEngine(t, { config: { ...config, agents }, script: obey, ...rest });
  const callAll = async (name, list, { guest, ...who } = {}) => {
    const text = JSON.stringify(list.map((args) => ({ name, arguments: args })));
    const result = await (guest ? engine.inbound(text, { senderId: guest }) : engine.chat(text, who));
    assert.equal(result.status, 200, result.text);
    return JSON.parse(result.reply);
  };
  return { engine, provider, callAll, call: async (name, args, who) => (await callAll(name, [args], who))[0] };
}

/** What stands between the marks of an untrusted result. */
export function inside(result) {
  const match = result.match(/^<<<untrusted (\w+):.*>>>\n([^]*)\n<<<end \1>>>/);
  assert.ok(match, `not marked as untrusted: ${result}`);
  return match[2];
}

/** The same, without the heading. */
export const bodyOf = (result) => inside(result).replace(/^[^]*?\n\n/, '');

export const NOT_PUBLIC = /^Error: .* is not a public address, and network.allow does not name it$/;
