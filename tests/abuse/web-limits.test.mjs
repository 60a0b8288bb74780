// The limits that the manual states for web_fetch, web_search, github and the browser.
// The groups run side by side, because most of their time is spent in waiting.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';
import { childrenOf } from '../support/engine.mjs';
import { never } from '../support/provider.mjs';
import { gate, until } from '../support/servers.mjs';
import { enterOwnNetwork, json, startAgent, startSite } from '../web/support.mjs';
import { capped, MIB, times, tryAll } from './support.mjs';

enterOwnNetwork();

const text = (body) => ({ headers: { 'content-type': 'text/plain' }, body });
const slowPages = { '/slow': () => sleep(5000, text('arrived')), '/never': () => never };

/** A parser copies each open <b> into every paragraph, so that one paragraph takes 1 MB. */
const reopening = (paragraphs) => `<p>${times(10, (n) => `<b title=${`${n}`.repeat(100_000)}>`).join('')}`
  + '<p>arrived'.repeat(paragraphs);

/** An answer that takes 5 s arrives, and one that never comes is given up after 30 s. */
async function assertPatience(get) {
  const begun = Date.now();
  const [slow, lost] = await Promise.all([get('/slow'), get('/never')]);
  assert.match(slow, /arrived/);
  assert.match(lost, /^Error: .*Timeout was reached/);
  assert.ok(Date.now() - begun >= 29_900);
}

/** The outcome of act() when the route first asks so many times for a wait of so many seconds. */
const throttled = (site, route, answer, act) => (seconds, count = 1) => {
  let asked = 0;
  site.pages[route] = () => (asked++ < count ? json({}, 429, { 'retry-after': seconds }) : json(answer));
  return act();
};

async function startFetching(t, pages, mebibytes = 256) {
  const site = await startSite(t, pages);
  const agent = await startAgent(t, { tools: ['web_fetch'] }, { wrap: capped(mebibytes) });
  return { ...agent, site, get: (route) => agent.call('web_fetch', { url: site.url(route) }, { user: route }) };
}

async function startBrowsing(t, pages) {
  const site = await startSite(t, pages);
  const agent = await startAgent(t, { tools: ['browser'] }, { wrap: capped(2048, 120) });
  const use = (user, args) => agent.call('browser', args, { user });
  return { ...agent, use, go: (user, route) => use(user, { action: 'navigate', url: site.url(route) }) };
}

const groups = {
  'web_fetch: time for a download': async (t) => assertPatience((await startFetching(t, slowPages)).get),

  async 'web_fetch: calls'(t) {
    // The cap counts the whole stack of each thread that looks up a name.
    const { site, callAll, get } = await startFetching(t, { '/': text('arrived') }, 1024);
    const atOnce = async (count) => {
      const [answer, route] = [gate(), `/held${count}`];
      site.pages[route] = () => answer;
      const held = callAll('web_fetch', Array(count - 1).fill({ url: site.url(route) }), { user: route });
      await until(() => site.to(route).length);
      const last = await get('/');
      answer.open(text('arrived'));
      (await held).forEach((result) => assert.match(result, /arrived/));
      return last;
    };
    await tryAll(t, [['at once', 64, atOnce, /arrived/, /^Error: .*64/]]);
  },

  async web_search(t) {
    const site = await startSite(t, {});
    const webSearch = { baseUrl: site.url('/', '127.0.0.1') };
    const config = { plugins: { entries: { searxng: { config: { webSearch } } } } };
    const { call } = await startAgent(t, { tools: ['web_search'] }, { config, wrap: capped() });
    const search = throttled(site, '/search', {}, () => call('web_search', { query: 'ink' }));
    await tryAll(t, [
      ['seconds of a rate limit', 5, search, /^Nothing was found/, /^Error: .*rate limit/],
      ['rate limits in a row', 2, (count) => search(0.01, count), /^Nothing was found/, /^Error: .*rate limit/],
    ]);
  },

  async github(t) {
    const site = await startSite(t, {});
    const github = { apiRoot: site.url('', '127.0.0.1') };
    const { call } = await startAgent(t, { tools: ['github'], github }, { wrap: capped() });
    const ask = (action, args) => call('github', { action, repo: 'a/b', ...args });
    // GitHub itself leaves out the content of a file over 1 MB.
    const getFile = (size) => {
      const content = Buffer.from('arrived'.padStart(size)).toString('base64').replace(/.{60}/g, '$&\n');
      site.pages['/repos/a/b/contents/f'] = json({ type: 'file', path: 'f', size,
        ...(size > MIB ? { encoding: 'none', content: '' } : { encoding: 'base64', content }) });
      return ask('get_file', { path: 'f', offset: size > MIB ? 0 : size - 100 });
    };
    const list = throttled(site, '/repos/a/b/issues', [], () => ask('list_issues'));
    await tryAll(t, [
      ['seconds of a rate limit', 10, list, /\(none\)/, /^Error: .*try again in 11 s/],
      ['bytes of a file', MIB, getFile, /arrived/, /too large/],
    ]);
  },

  async browser(t) {
    const { go, use, provider } = await startBrowsing(t, {
      '/': 'arrived',
      '/sized': ({ query }) => '<p>arrived<!--'.padEnd(query.bytes, 'x'),
      '/tall': ({ query }) => `<!doctype html><body style="margin: 0; height: ${query.height}px">`,
    });
    const pictureHeight = async (height) => {
      await go('one', `/tall?height=${height}`);
      await use('one', { action: 'screenshot', fullPage: true });
      const [, data] = [...JSON.stringify(provider.requests.at(-1).raw).matchAll(/base64,([\w+/=]+)/g)].at(-1);
      const jpeg = Buffer.from(data, 'base64');
      return `${jpeg.readUInt16BE(jpeg.indexOf('ffc00011', 0, 'hex') + 5)}`;
    };
    const firstOf = async (count) => {
      for (let n = 0; n < count; n++) await go(`user${n}`, '/');
      return use('user0', { action: 'snapshot' });
    };
    await tryAll(t, [
      ['bytes of an answer', 16 * MIB, (size) => go('one', `/sized?bytes=${size}`), /arrived/, /^Error: .*16 MiB/],
      ['height of a picture', 4000, pictureHeight, /^4000$/, /^4000$/],
      ['conversations', 8, firstOf, /arrived/, /^Error: no page is open/],
    ]);
  },

  async 'browser: time for an answer'(t) {
    const { go } = await startBrowsing(t, slowPages);
    await assertPatience((route) => go(route, route));
  },
};

test('web tools', { concurrency: true }, (t) => Promise.all(
  Object.entries(groups).map(([name, group]) => t.test(name, { concurrency: 1 }, group))));

// By itself, so that only the page decides which limit strikes.
test('web_fetch: time, memory and places for parsing', async (t) => {
  const { engine, site, get, callAll } = await startFetching(t, {
    '/nested': `${'<div>'.repeat(1000)}arrived`,
    '/too-nested': '<div>'.repeat(500_000),
    '/reopened': reopening(10),
    '/too-reopened': reopening(1000),
  });
  for (const route of ['/nested', '/reopened']) assert.match(await get(route), /arrived/);
  assert.match(await get('/too-reopened'), /^Error: .*160 MiB/);

  const begun = Date.now();
  const tangled = callAll('web_fetch', Array(4).fill({ url: site.url('/too-nested') }));
  const parsers = () => childrenOf(engine.spawnerPid).flatMap(childrenOf);
  await until(() => parsers().length === 4);
  assert.match(await get('/nested'), /arrived/);
  assert.ok(Date.now() - begun >= 3900, 'a fifth did not wait for a place');
  (await tangled).forEach((result) => assert.match(result, /^Error: .*within 4 s/));
});
