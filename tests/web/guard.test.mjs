// The address guard, through web_fetch. The site listens on every address that is tried.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import {
  HOSTS, NOT_PUBLIC, PRIVATE_V6, PUBLIC_V6, bodyOf, enterOwnNetwork, json, redirect, startAgent, startSite,
} from './support.mjs';

enterOwnNetwork();

const pages = {
  '/': { headers: { 'content-type': 'text/plain' }, body: 'reached' },
  '/go': ({ query }) => redirect(query.to),
  '/search': json({ results: [] }),
};
const PRIVATE = ['127.0.0.1', 'localhost', '2130706433', '0x7f.1', '0177.0.0.1', '[::1]', '[::ffff:127.0.0.1]',
  'wiki.corp.test', HOSTS['printer.test'], `[::ffff:${HOSTS['wiki.corp.test']}]`, `[${PRIVATE_V6}]`];

async function start(t, allow, options) {
  const site = await startSite(t, pages);
  const agent = await startAgent(t, { tools: ['web_fetch', 'web_search'], network: { allow } }, options?.(site));
  return { site, agent, get: (url, who) => agent.call('web_fetch', { url }, who) };
}

test('private addresses are not dialled, however they are spelt, and public ones are', async (t) => {
  const { site, get } = await start(t, []);
  for (const host of PRIVATE) assert.match(await get(site.url('/', host)), NOT_PUBLIC, host);
  assert.deepEqual([...site.dialled], []);
  for (const host of ['shop.test', HOSTS['shop.test'], `[${PUBLIC_V6}]`]) {
    assert.equal(bodyOf(await get(site.url('/', host))), 'reached');
  }
});

test('each of them is reached once network.allow covers it', async (t) => {
  const { site, get } = await start(t, ['127.0.0.1', '::1', '10.0.0.0/8', '192.168.0.0/16', 'fd00::/8']);
  for (const host of PRIVATE) assert.equal(bodyOf(await get(site.url('/', host))), 'reached', host);
});

test('an allowed name opens neither another name nor its own address', async (t) => {
  const { site, get } = await start(t, ['wiki.corp.test']);
  assert.equal(bodyOf(await get(site.url('/', 'wiki.corp.test'))), 'reached');
  assert.match(await get(site.url('/', HOSTS['wiki.corp.test'])), NOT_PUBLIC);
  assert.match(await get(site.url('/', 'wiki.corp.test@printer.test')), NOT_PUBLIC);
});

test('each redirect is judged afresh', async (t) => {
  const { site, get } = await start(t, ['wiki.corp.test']);
  const via = (first, last) => get(site.url(`/go?to=${site.url('/', last)}`, first));
  assert.match(await via('shop.test', 'printer.test'), NOT_PUBLIC);
  assert.match(await via('wiki.corp.test', 'localhost'), NOT_PUBLIC);
  assert.deepEqual(site.to('/'), []);
  assert.equal(bodyOf(await via('shop.test', 'wiki.corp.test')), 'reached');
});

test('only http and https are fetched, at first and after a redirect', async (t) => {
  const { site, agent, get } = await start(t, []);
  const file = `file://${agent.engine.path('openclaw.json')}`;
  for (const url of [file, `ftp://shop.test:${site.port}/`, 'shop.test', '']) {
    assert.match(await get(url), /^Error: .*must be a whole http or https URL/);
  }
  assert.match(await get(site.url(`/go?to=${file}`)), /^Error: .*redirects to something other than/);
});

test('a connection that the search service has open is not lent to web_fetch', async (t) => {
  const { site, agent, get } = await start(t, [], ({ url }) => ({
    config: { tools: { web: { search: { provider: 'searxng' } } } }, env: { SEARXNG_BASE_URL: url('', 'printer.test') },
  }));
  assert.equal(await agent.call('web_search', { query: 'ink' }), 'Nothing was found.');
  assert.match(await get(site.url('/', 'printer.test')), NOT_PUBLIC);
});

test('a proxy is not a way round', async (t) => {
  const proxy = await startSite(t, {});
  const env = { http_proxy: proxy.url('', 'other.test'), no_proxy: '127.0.0.1' };
  const { site, get } = await start(t, [], () => ({ env }));
  assert.match(await get(site.url('/', 'printer.test')), NOT_PUBLIC);
  assert.equal(bodyOf(await get(site.url('/'))), 'reached');
  assert.equal(proxy.dialled.size, 0);
});

test('what one agent is allowed, another is not', async (t) => {
  const config = { agents: { b: { tools: ['web_fetch'] } } };
  const { site, get } = await start(t, ['printer.test'], () => ({ config }));
  assert.equal(bodyOf(await get(site.url('/', 'printer.test'))), 'reached');
  assert.match(await get(site.url('/', 'printer.test'), { agent: 'b' }), NOT_PUBLIC);
});
