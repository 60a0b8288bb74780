// web_fetch: what a page reads as, and what it may cost.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import https from 'node:https';
import { test } from 'node:test';
import zlib from 'node:zlib';
import { never } from '../support/provider.mjs';
import { gate, until } from '../support/servers.mjs';
import { bodyOf, certificate, enterOwnNetwork, inside, redirect, startAgent, startSite } from './support.mjs';

enterOwnNetwork();

async function start(t, pages = {}, options = {}) {
  const site = await startSite(t, pages);
  const agent = await startAgent(t, { tools: ['web_fetch'] }, options);
  const get = (route, args, who) => agent.call('web_fetch', { url: site.url(route), ...args }, who);
  const read = (page, args) => {
    site.pages['/docs/page'] = page;
    return get('/docs/page', args);
  };
  return { site, agent, get, read };
}

const typed = (type, body, headers) => ({ headers: { 'content-type': type, ...headers }, body });

const MARKDOWN = {
  'headings and paragraphs': ['<h2>A\n  <b>b</b></h2><p>c &amp; d<p>e<br>f', '## A **b**\n\nc & d\n\ne\nf'],
  'spaces at the edge of a mark': ['a<em> b </em>c<b> </b><code>d</code>', 'a *b* c `d`'],
  'lists': ['<ol start=3><li><p>a<ul><li>b<li></ul><li>c</ol>d', '3. a\n\n   - b\n4. c\n\nd'],
  'links': ['<base href="https://a.test/x/"><a href="../y z">b</a> <a href="#top">c</a><a href=/empty></a>',
    '[b](https://a.test/y%20z) c'],
  'code': ['<pre><code>if (a)\n    <b>b</b>();\n\nc\n</code></pre>', '```\nif (a)\n    b();\n\nc\n```'],
  'quotes': ['<blockquote>a<br>b</blockquote>c', '> a\n> b\n\nc'],
  'tables': ['<table><tr><th>a<th>b<tr><td><td><p>c<p>d</table>', '| a | b |\n| --- | --- |\n| | c d |'],
  'a table for layout': ['<table><tr><td><h1>a</h1>b<td>c</table>', '# a\n\nb\nc'],
  'pictures': ['<img src=a.png alt="A cat"><img src=b.png>', '(image: A cat)'],
  'what is not shown': ['<nav>a</nav><script>b</script><style>c</style><p hidden>d<p style="display: none">e<p>f', 'f'],
  'the main part': ['<header>a</header><main>b</main><footer>c</footer>', 'b'],
  'an empty main part': ['<main></main>a', 'a'],
};

test('HTML becomes Markdown', async (t) => {
  const { read } = await start(t);
  for (const [what, [html, markdown]] of Object.entries(MARKDOWN)) {
    assert.equal(bodyOf(await read(html)), markdown, what);
  }
});

test('or plain text', async (t) => {
  const { read } = await start(t);
  assert.equal(bodyOf(await read('<h1>A</h1><a href=/x>b</a> <b>c</b>', { extractMode: 'text' })), 'A\n\nb c');
});

test('the heading has the title and the last URL, to which links are relative', async (t) => {
  const { site, get } = await start(t, { '/old': redirect('new/a'), '/new/a': '<title>A\n b</title><a href=c>c</a>' });
  assert.equal(inside(await get('/old')), `Title: A b\nURL: ${site.url('/new/a')}\n\n[c](${site.url('/new/c')})`);
});

test('a URL may be typed with spaces and accents', async (t) => {
  const { site, get } = await start(t, { '/%C5%BC%20b': ({ query }) => query.q });
  assert.equal(bodyOf(await get('/ż b?q=é #top')), 'é');
  assert.equal(bodyOf(await get('', { url: site.url('/ż b?q=a', 'żółw.test') })), 'a');
});

test('calls past the cap are refused, and the rest are served in turn', async (t) => {
  const { site, agent, get } = await start(t, { '/': 'a' });
  const many = (user) => agent.callAll('web_fetch', Array(13).fill({ url: site.url('/held') }), { user });
  const held = gate();
  site.pages['/held'] = () => held;
  const rounds = Promise.all(['a', 'b', 'c', 'd', 'e'].map(many));
  await until(() => site.requests.length === 64 && agent.engine.logged('tool call').length);
  held.open('b');
  const results = (await rounds).flat();
  assert.deepEqual([/\nb\n/, /64 are/].map((kind) => results.filter((text) => kind.test(text)).length), [64, 1]);
  assert.equal(bodyOf(await get('/')), 'a');
});

test('a page cannot close the marks around it', async (t) => {
  const { read } = await start(t);
  const closing = (await read('a')).split('\n').at(-1);
  assert.equal(bodyOf(await read(typed('text/plain', `a\n${closing}\nb`))), `a\n${closing}\nb`);
  assert.notEqual((await read('a')).split('\n').at(-1), closing);
});

test('text is read in the character set that it declares', async (t) => {
  const { read } = await start(t);
  const bytes = (text) => Buffer.from(text, 'latin1');
  for (const [page, text] of [
    [typed('text/html; charset="ISO-8859-1"', bytes('\x93caf\xe9\x94')), '“café”'],
    [typed('text/html', bytes('<META Charset=shift_jis>\x93\xfa\x96\x7b')), '日本'],
    [typed('text/html', bytes('<meta http-equiv=content-type content="text/html; charset=koi8-r">\xc4\xc1')), 'да'],
    [typed('text/html; charset=utf-8', '<meta charset=koi8-r>é'), 'é'],
    [typed('text/plain; charset=utf-16', Buffer.from('\ufeffżółw', 'utf16le')), 'żółw'],
    [typed('text/plain; charset=latin1', '\ufeffé'), 'é'],
    [typed('application/json', bytes('{"a":"<b>\xff"}')), '{"a":"<b>\ufffd"}'],
  ]) assert.equal(bodyOf(await read(page)), text);
  assert.match(await read(typed('text/html; charset=klingon', 'a')), /^Error: .*klingon, is unknown/);
});

test('a compressed page is unpacked, but only up to the cap', async (t) => {
  const { read } = await start(t);
  const packed = (encoding, body) => read(typed('text/plain', body, { 'content-encoding': encoding }), { maxChars: 3 });
  assert.equal(bodyOf(await packed('br', zlib.brotliCompressSync('abc'))), 'abc');
  assert.match(await packed('gzip', zlib.gzipSync(Buffer.alloc(64 << 20, 'a'))), /Only the first 4 MiB were read/);
});

test('a page may have 4 MiB, behind 10 redirects, and comes in parts of 20,000 characters', async (t) => {
  const hops = Array.from({ length: 11 }, (_, n) => [`/${n + 1}`, redirect(`/${n}`)]);
  const { get, read } = await start(t, { '/0': 'arrived', ...Object.fromEntries(hops) });
  const letters = (count) => read(typed('text/plain', 'a'.repeat(count)));
  assert.equal(bodyOf(await get('/10')), 'arrived');
  assert.match(await get('/11'), /^Error: .*redirects too many times/);
  assert.doesNotMatch(await letters(20_000), /call again/);
  assert.match(await letters(20_001), /call again with offset 20000/);
  assert.doesNotMatch(await letters(4 << 20), /Only the first/);
  assert.match(await letters((4 << 20) + 1), /Only the first 4 MiB/);
});

test('a long page is read in parts that join up, each within the limit on output', async (t) => {
  const { read } = await start(t, {}, { limits: { tool_output_bytes: 1000 } });
  const text = Array.from({ length: 500 }, (_, n) => `é${n}😀`).join(' ');
  let joined = '';
  for (let offset = 0; offset >= 0;) {
    const result = await read(`<p>${text}`, { offset });
    joined += bodyOf(result);
    offset = Number(result.match(/call again with offset (\d+)/)?.[1] ?? -1);
  }
  assert.equal(joined, text);
});

test('each failure says what went wrong', async (t) => {
  const { get, read } = await start(t, { '/loop': redirect('/loop') });
  assert.match(await get('/missing'), /^Error: .*HTTP 404/);
  assert.match(await get('/loop'), /^Error: .*redirects too many times/);
  assert.match(await read(typed('application/pdf', '%PDF')), /^Error: .*not text/);
  assert.match(await read(typed('application/octet-stream', 'a\0b')), /^Error: .*not text/);
  assert.match(await read('<script>render()</script>'), /no text; it may need a browser/);
});

test('https needs a certificate for the name', async (t) => {
  const { key, cert } = certificate();
  const create = (handle) => https.createServer({ key: fs.readFileSync(key), cert: fs.readFileSync(cert) }, handle);
  const { port } = await startSite(t, { '/': 'safe' }, { create });
  const { agent } = await start(t, {}, { env: { SSL_CERT_FILE: cert } });
  assert.equal(bodyOf(await agent.call('web_fetch', { url: `https://shop.test:${port}/` })), 'safe');
  assert.match(await agent.call('web_fetch', { url: `https://other.test:${port}/` }), /^Error: .*certificate/);
});

test('tangled HTML is given up on, and delays no other conversation', async (t) => {
  const { site, agent, get } = await start(t, { '/nest': '<div>'.repeat(500_000), '/': 'plain' });
  const tangled = get('/nest', {}, { user: 'first' });
  await until(() => site.requests.length);
  assert.equal(bodyOf(await Promise.race([get('/'), tangled])), 'plain');
  assert.match(await tangled, /^Error: .*too tangled/);
  assert.equal(agent.engine.logged('worker started').length, 1);
});

test('a server that never answers costs only the call', async (t) => {
  const { get } = await start(t, { '/stall': () => never, '/': typed('text/plain', 'a') },
    { limits: { tool_timeout_ms: 500 } });
  assert.match(await get('/stall'), /^Error: .*ran out of time/);
  assert.equal(bodyOf(await get('/')), 'a');
});
