// What a call of each web tool costs, on small and large pages. A time is that of a whole turn with one call in it.
import { json, startAgent, startSite } from '../web/support.mjs';
import { median, memory, printTable } from './measure.mjs';

const repeat = (count, make) => Array.from({ length: count }, (_, n) => make(n));
const article = (sections) => `<title>Manual</title><main>${repeat(sections, (n) => `<section class="part">
  <h2 id="s${n}">Part ${n}</h2><p>${'Orders ship within <b>two</b> days of payment. '.repeat(8)}</p>
  <ul>${repeat(4, (i) => `<li><a href="/item/${n}/${i}">Item ${i}</a></li>`).join('')}</ul>
  <table><tr><th>Size<th>Price<tr><td>Small<td>5</table></section>`).join('')}</main>`;
const issues = (count) => json(repeat(count, (number) => (
  { number, title: 'The cart breaks', state: 'open', user: { login: 'octo' }, body: 'Steps. '.repeat(700) })));
const hits = (count) => json({ results: repeat(count, (n) => (
  { title: `Hit ${n}`, url: 'u', content: 'Ink. '.repeat(200) })) });

export default async function run(t) {
  const site = await startSite(t, {
    '/8-KB': article(12),
    '/280-KB': article(400),
    '/3.5-MB': article(5000),
    '/nested': '<div>'.repeat(100_000),
    '/100-pictures': repeat(100, (n) => `<img src="/picture?${n}">`).join(''),
    '/picture': { body: Buffer.alloc(30_000) },
    '/search': ({ query }) => hits(Number(query.q)),
    '/repos/a/b/issues': ({ query }) => issues(Number(query.per_page)),
  });
  const url = (route) => site.url(route, '127.0.0.1');
  const { engine, call } = await startAgent(t, {
    tools: ['web_fetch', 'web_search', 'browser', 'github'],
    network: { allow: ['127.0.0.1'] },
    github: { apiRoot: url('') },
  }, { config: { tools: { web: { search: { provider: 'searxng' } } } }, env: { SEARXNG_BASE_URL: url('') } });

  const rows = [];
  async function measure(tool, work, args, runs, user) {
    const times = [];
    let result;
    while (times.length < runs) {
      const start = performance.now();
      result = await call(tool, args, { user: user ?? `${rows.length}.${times.length}` });
      times.push(performance.now() - start);
    }
    const outcome = result.startsWith('Error') ? 'refused' : `${result.length} characters`;
    rows.push({ tool, work, 'median ms': median(times), outcome, 'PSS MiB': memory(engine.process.pid)['PSS MiB'] });
  }

  const pages = ['/8-KB', '/280-KB', '/3.5-MB'];
  await measure('none', 'a refused call, for comparison', {}, 21);
  for (const count of [5, 500]) await measure('web_search', `${count} hits`, { query: `${count}` }, 21);
  for (const per_page of [1, 100]) {
    await measure('github', `${per_page} issues`, { action: 'list_issues', repo: 'a/b', per_page }, 21);
  }
  for (const page of pages) await measure('web_fetch', page, { url: url(page) }, 9);
  await measure('web_fetch', '/nested', { url: url('/nested') }, 1);

  const browse = (work, args, runs = 3) => measure('browser', work, args, runs, 'browsing');
  await browse('first page, with the start', { action: 'navigate', url: url(pages[0]) }, 1);
  await browse('click', { action: 'act', kind: 'click', ref: 'e1' }, 1);
  await browse('/100-pictures', { action: 'navigate', url: url('/100-pictures') });
  for (const page of pages) {
    await browse(page, { action: 'navigate', url: url(page) });
    await browse('its snapshot', { action: 'snapshot' });
    await browse('its screenshot', { action: 'screenshot' });
  }
  printTable('Web tools', rows);
}
