// web_search on Brave and SearXNG.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { inside, json, startAgent, startSite } from './support.mjs';

const KEY = 'BSA-key-5d1f08c3e2a7';

async function start(t, provider, { key = KEY } = {}) {
  const site = await startSite(t, {});
  const webSearch = { baseUrl: site.url('/', '127.0.0.1') };
  const agent = await startAgent(t, { tools: ['web_search'] }, {
    config: { plugins: { entries: { [provider]: { config: { webSearch } } } } }, env: { BRAVE_API_KEY: key },
  });
  const search = (args, ...answers) => {
    site.pages[provider === 'brave' ? '/res/v1/web/search' : '/search'] = () => answers.shift();
    return agent.call('web_search', { query: 'ink', ...args });
  };
  return { site, agent, search };
}

test('Brave gets the key and the filters, and its hits are listed', async (t) => {
  const { site, search } = await start(t, 'brave');
  const results = [
    { title: 'Ink', url: 'https://a.test/', description: 'Blue\n ink', age: 'May 1' }, { title: 'B', url: 'b' }];
  const args = { query: 'c++ & é?#', count: 2, country: 'DE', language: 'de', freshness: 'week' };
  assert.equal(inside(await search(args, json({ web: { results } }))),
    '1. Ink\nhttps://a.test/\nMay 1\nBlue ink\n\n2. B\nb');
  assert.equal(site.requests[0].headers['x-subscription-token'], KEY);
  assert.deepEqual(site.requests[0].query,
    { q: args.query, count: '2', country: 'DE', search_lang: 'de', freshness: 'pw', text_decorations: 'false' });
});

test('an answer without "web" means no hits', async (t) => {
  const { search } = await start(t, 'brave');
  assert.equal(await search({}, json({ type: 'search' })), 'Nothing was found.');
});

test('a short rate limit is waited out, and a long one is reported', async (t) => {
  const { search } = await start(t, 'brave');
  assert.equal(await search({}, json({}, 429, { 'retry-after': '0.01' }), json({})), 'Nothing was found.');
  assert.match(await search({}, json({}, 429, { 'retry-after': '3600' })), /^Error: .*rate limit/);
});

test('the key is neither echoed nor sent after a redirect', async (t) => {
  const { site, agent, search } = await start(t, 'brave');
  assert.match(await search({}, json({ error: `bad key ${KEY}` }, 422)), /^Error: .*HTTP 422; its key/);
  assert.match(await search({}, json({}, 302, { location: site.url('/away', 'localhost') })), /^Error: .*HTTP 302/);
  assert.deepEqual(site.to('/away'), []);
  assert.ok(!JSON.stringify([agent.engine.log, agent.provider.requests]).includes(KEY));
});

test('an empty or overlong query is refused', async (t) => {
  const { search } = await start(t, 'brave');
  for (const query of [' ', 'é'.repeat(401)]) assert.match(await search({ query }), /^Error: .*1 to 400 characters/);
  assert.equal(await search({ query: 'é'.repeat(400) }, json({})), 'Nothing was found.');
});

test('without a key it is not offered', async (t) => {
  const { agent, search } = await start(t, 'brave', { key: '' });
  assert.match(await search({}), /not available/);
  assert.ok(!agent.provider.requests[0].tools.includes('web_search'));
  assert.match((await agent.engine.waitForLog('tool not offered')).reason, /key is not set/);
});

test('SearXNG gets no commands and no key, and its hits are cut to the count', async (t) => {
  const { site, search } = await start(t, 'searxng');
  const results = ['A', 'B'].map((title) => ({ title, url: 'u', content: 'c', publishedDate: null }));
  const args = { query: '!!g :fr a!b <3', count: 1, freshness: 'day' };
  assert.equal(inside(await search(args, json({ results }))), '1. A\nu\nc');
  assert.deepEqual(site.requests[0].query, { q: 'g fr a!b 3', format: 'json', time_range: 'day' });
  assert.ok(!JSON.stringify(site.requests).includes(KEY));
});

test('SearXNG\'s outages and its refusal of JSON are told from finding nothing', async (t) => {
  const { search } = await start(t, 'searxng');
  assert.equal(await search({}, json({ results: [], unresponsive_engines: [] })), 'Nothing was found.');
  assert.match(await search({}, json({ results: [], unresponsive_engines: [['a', 'timeout']] })), /not answering/);
  assert.match(await search({}, { status: 403 }), /search\.formats/);
  assert.match(await search({}, '<html>'), /^Error: the search failed/);
});
