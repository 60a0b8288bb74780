// The browser tool, on real Chromium. The first group shares one browser, with a conversation for each test.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import https from 'node:https';
import { test } from 'node:test';
import zlib from 'node:zlib';
import { familyOf } from '../support/engine.mjs';
import { scratch } from '../support/programs.mjs';
import { until } from '../support/servers.mjs';
import {
  HOSTS, NOT_PUBLIC, bodyOf, certificate, enterOwnNetwork, inside, redirect, startAgent, startSite,
} from './support.mjs';

enterOwnNetwork();

const script = (body) => ({ headers: { 'content-type': 'text/javascript' }, body });
const cookiePages = {
  '/login': ({ query }) => redirect('/me', 303, { 'set-cookie': [`user=${query.as}; HttpOnly`, 'theme=dark'] }),
  '/me': ({ headers }) => `<p>${headers.cookie ?? 'nobody'}<p><script>document.write(localStorage.seen ?? 'new');
    localStorage.seen = 'seen';</script>`,
};

function refOf(page, name) {
  const match = page.match(new RegExp(`\\[(e\\d+) (\\w+ "${name}"|clickable] ${name})`));
  assert.ok(match, `no "${name}" in ${page}`);
  return match[1];
}

/** Someone who browses. act() finds its element by name, in the last page that it saw. */
function person(agent, site, who) {
  let page;
  const use = async (args) => {
    const result = await agent.call('browser', args, who);
    if (result.startsWith('<<<')) page = result;
    return result;
  };
  return {
    use,
    go: (route, host) => use({ action: 'navigate', url: site.url(route, host) }),
    act: (kind, name, args) => use({ action: 'act', kind, ref: name && refOf(page, name), ...args }),
  };
}

const chromiumOf = (engine) => familyOf(engine.process.pid).filter((pid) => {
  try {
    return fs.readFileSync(`/proc/${pid}/comm`, 'utf8').startsWith('chrom');
  } catch {
    return false; // it has just ended
  }
});

test('one browser', async (group) => {
  const site = await startSite(group, { ...cookiePages });
  const { key, cert } = certificate();
  const agent = await startAgent(group, { tools: ['browser'], network: { allow: ['wiki.corp.test'] } },
    { config: { agents: { second: { tools: ['browser'] } } }, env: { SSL_CERT_FILE: cert } });
  const it = (name, pages, body) => group.test(name, () => {
    Object.assign(site.pages, pages);
    return body(person(agent, site, { user: name }), { user: name });
  });

  await it('starts nothing until a page is opened', {}, async ({ use }) => {
    assert.match(await use({ action: 'snapshot' }), /^Error: no page is open/);
    assert.deepEqual(chromiumOf(agent.engine), []);
  });

  await it('shows what scripts have made, with a ref for all that can be used', {
    '/': `<title>Shop</title><h1>Ink</h1><p hidden>no<p>See <a href=/more>more</a>.<p id=price></p>
      <label>Name <input value=Ann></label><input type=password value=hush aria-label=Pin>
      <div id=host></div><iframe src=/inner></iframe><script src=/app.js></script>`,
    '/app.js': script(`host.attachShadow({ mode: 'open' }).innerHTML = '<button disabled>Buy</button>';
      fetch('/price').then((r) => r.text()).then((text) => { price.textContent = text; });`),
    '/price': { headers: { 'content-encoding': 'gzip', 'x-empty': '' }, body: zlib.gzipSync('€5') },
    '/inner': '<input type=checkbox checked title=Gift>',
  }, async ({ go }) => {
    assert.equal(inside(await go('/')), [
      'Title: Shop', `URL: ${site.url('/')}`, '', '# Ink', 'See [e1 link "more" /more] .', '€5',
      'Name [e2 textbox "Name" value: "Ann"] [e3 textbox "Pin" filled]', '[e4 button "Buy" disabled]',
      '[e5 checkbox "Gift" checked]'].join('\n'));
  });

  await it('fills in a form and posts it through a redirect', {
    '/form': `<meta charset=utf-8><form method=post action=/moved><input name=who value=old><input name=day type=date>
      <select name=size><option>S<option value=l>Large</select><label><input type=checkbox name=gift>Gift</label>
      <button>Order</button></form>`,
    '/moved': redirect('/order', 307),
    '/order': ({ method, body }) => `<plaintext>${method} ${body}`,
  }, async ({ go, act }) => {
    await go('/form');
    await act('type', 'who', { text: 'Zoë & "co"' });
    await act('type', 'day', { text: '2030-01-02' });
    await act('select', 'size', { values: ['Large'] });
    await act('click', 'Gift');
    assert.equal(bodyOf(await act('click', 'Order')), 'POST who=Zo%C3%AB+%26+%22co%22&day=2030-01-02&size=l&gift=on');
  });

  await it('takes the calls of one round in order, and presses keys', {
    '/keys': '<form action=/found><input name=q></form>',
    '/found': ({ query }) => `found ${query.q}`,
  }, async (_, who) => {
    const press = (key) => ({ action: 'act', kind: 'press', key });
    const results = await agent.callAll('browser', [
      { action: 'navigate', url: site.url('/keys') }, { action: 'act', kind: 'type', ref: 'e1', text: 'gone' },
      ...['Control+a', 'i', 'n', 'x', 'Backspace', 'k', 'Warp', 'Enter'].map(press)], who);
    assert.match(results.at(-2), /^Error: "key" must be/);
    assert.equal(bodyOf(results.at(-1)), 'found ink');
  });

  await it('hovers, double-clicks and waits', {
    '/mouse': `<button onmouseover="out.append('over ')" onclick="out.append('click ')"
      ondblclick="out.append('double '); setTimeout(() => out.append('late'), 500)">Pad</button><p id=out>`,
  }, async ({ go, act }) => {
    await go('/mouse');
    assert.match(bodyOf(await act('hover', 'Pad')), /\nover$/);
    assert.match(bodyOf(await act('click', 'Pad', { doubleClick: true })), /\nover click click double/);
    assert.match(bodyOf(await act('wait', undefined, { timeMs: 600 })), /double late$/);
  });

  await it('opens https as a secure page, if the certificate is for the name', {}, async ({ use }) => {
    const create = (handle) => https.createServer({ key: fs.readFileSync(key), cert: fs.readFileSync(cert) }, handle);
    const { port } = await startSite(group, {
      '/': redirect('/me', 303, { 'set-cookie': 'id=7; Secure' }),
      '/me': ({ headers }) => `${headers.cookie} <script>document.write(isSecureContext)</script>`,
    }, { create });
    const open = (host) => use({ action: 'navigate', url: `https://${host}:${port}/` });
    assert.equal(bodyOf(await open('shop.test')), 'id=7 true');
    assert.match(await open('other.test'), /^Error: .*certificate/);
  });

  await it('sends bodies that scripts make', {
    '/send': `<script>const form = new FormData(); form.append('f', new Blob(['in a blob']), 'f.txt');
      fetch('/put', { method: 'PUT', body: new Uint8Array([104, 0, 105]) });
      fetch('/upload', { method: 'POST', body: form });</script>`,
  }, async ({ go }) => {
    await go('/send');
    const [put, upload] = await until(() => site.to('/put')[0] && site.to('/upload')[0]
      && [...site.to('/put'), ...site.to('/upload')]);
    assert.deepEqual([put.method, put.body, put.headers['content-type']], ['PUT', 'h\0i', undefined]);
    assert.match(upload.body, /in a blob/);
  });

  await it('tells pages that they are online', { '/net': '<script>document.write(navigator.onLine)</script>' },
    async ({ go }) => assert.equal(bodyOf(await go('/net')), 'true'));

  await it('refuses a ref that is stale or covered', {
    '/cover': '<a href=/me>Under</a><div style="position:fixed;inset:0" onclick="this.remove()">Banner</div>',
  }, async ({ go, act, use }) => {
    const ref = refOf(await go('/cover'), 'Under');
    assert.match(await act('click', 'Under'), /^Error: .*covered/);
    await act('click', 'Banner');
    assert.match(await act('click', 'Under'), /nobody/);
    await go('/cover');
    assert.match(await use({ action: 'act', kind: 'click', ref }), /^Error: .*not on the page/);
  });

  await it('dismisses a question unless it is told to accept', {
    '/ask': '<button onclick="answer.textContent = confirm(\'Sure?\')">Delete</button><p id=answer>',
  }, async ({ go, act }) => {
    await go('/ask');
    assert.match(await act('click', 'Delete'), /Dialog \(confirm, dismissed\): Sure\?[^]*\nfalse\n/);
    assert.match(await act('click', 'Delete', { accept: true }), /\ntrue\n/);
  });

  await it('follows a pop-up, and comes back when it closes', {
    '/opener': '<button onclick="window.open(\'/popup\')">Open</button><a target=_blank href=/me>New</a>',
    '/popup': '<button onclick="window.close()">Done</button>',
  }, async ({ go, act }) => {
    await go('/opener');
    await act('click', 'Open');
    await act('click', 'Done');
    assert.match(await act('click', 'New'), /nobody/);
  });

  await it('gives the model a picture', { '/tall': '<div style="height:2000px">a</div>' }, async ({ go, use }) => {
    await go('/tall');
    const heightOf = async (fullPage) => {
      await use({ action: 'screenshot', fullPage });
      const data = [...agent.provider.requests.at(-1).raw.matchAll(/image\/jpeg;base64,([^"]+)/g)].at(-1)[1];
      const jpeg = Buffer.from(data, 'base64');
      return jpeg.readUInt16BE(jpeg.indexOf('ffc00011', 'hex') + 5);
    };
    assert.deepEqual([await heightOf(false), await heightOf(true)], [720, 2016]);
  });

  await it('keeps cookies and storage for a conversation, and from every other', {}, async () => {
    const [ann, bob, owner, neighbour] = [{ guest: 'ann' }, { guest: 'bob' }, {}, { agent: 'second' }]
      .map((who) => person(agent, site, who));
    assert.equal(bodyOf(await ann.go('/login?as=ann')), 'user=ann; theme=dark\nnew');
    assert.match(await bob.use({ action: 'snapshot' }), /no page is open/);
    assert.equal(bodyOf(await bob.go('/me')), 'nobody\nnew');
    assert.equal(bodyOf(await owner.go('/login?as=owner')), 'user=owner; theme=dark\nnew');
    assert.equal(bodyOf(await neighbour.go('/me')), 'nobody\nnew');
    await neighbour.use({ action: 'close' });
    assert.equal(bodyOf(await ann.go('/me')), 'user=ann; theme=dark\nseen');
    await ann.use({ action: 'close' });
    assert.equal(bodyOf(await ann.go('/me')), 'nobody\nnew');
  });

  await it('keeps the same-origin rule', {
    '/peek': ({ query }) => `<p id=out></p><script>fetch('${site.url(query.at, 'other.test')}').then((r) => r.text())
      .catch(() => 'blocked').then((text) => { out.textContent = text; });</script>`,
    '/closed': 'secret',
    '/open': { headers: { 'access-control-allow-origin': '*' }, body: 'shared' },
  }, async ({ go }) => {
    assert.equal(bodyOf(await go('/peek?at=/closed')), 'blocked');
    assert.equal(bodyOf(await go('/peek?at=/open')), 'shared');
  });

  await it('opens a private host only if it is allowed, by any road', {
    '/hop': ({ query }) => redirect(site.url('/me', query.to)),
    '/link': ({ query }) => `<a href="${site.url('/me', query.to)}">On</a>`,
  }, async ({ go, act }) => {
    const outcomes = { 'printer.test': NOT_PUBLIC, 'localhost': NOT_PUBLIC, 'wiki.corp.test': /nobody/ };
    for (const [host, expected] of Object.entries(outcomes)) {
      assert.match(await go('/me', host), expected);
      assert.match(await go(`/hop?to=${host}`), expected);
      await go(`/link?to=${host}`);
      assert.match(await act('click', 'On'), expected);
    }
  });

  const from = (road) => ['printer.test', 'wiki.corp.test'].map((host) => site.url(`/from/${road}`, host));
  const fetches = (road) => from(road).map((url) => `fetch('${url}', { mode: 'no-cors' });`).join('');
  await it('guards what pictures, frames, workers and pop-ups ask for', {
    '/busy': `${from('img').map((url) => `<img src=${url}>`)}<iframe src=${site.url('/frame', 'other.test')}></iframe>
      <button onclick="window.open('/window')">Open</button>
      <script>${fetches('page')} new Worker('/worker.js'); new SharedWorker('/shared.js');
        new WebSocket('ws://printer.test:${site.port}/');</script>`,
    '/frame': `<script>${fetches('frame')}</script>`,
    '/window': `<script>${fetches('window')}</script>`,
    '/worker.js': script(fetches('worker')),
    '/shared.js': script(fetches('shared')),
  }, async ({ go, act }) => {
    await go('/busy');
    await act('click', 'Open');
    for (const road of ['img', 'page', 'frame', 'window', 'worker', 'shared']) {
      await until(() => site.to(`/from/${road}`).length, `the request from ${road}`);
    }
    assert.ok(!site.dialled.has(HOSTS['printer.test']) && !site.dialled.has('127.0.0.1'));
  });

  await it('opens no file and no page of its own', { '/file': redirect('file:///usr/') }, async ({ go, use }) => {
    for (const url of ['file:///usr/', 'chrome://version', 'javascript:1', `view-source:${site.url('/')}`]) {
      assert.match(await use({ action: 'navigate', url }), /^Error: "url" must be a whole http/);
    }
    assert.match(await go('/file'), /^Error: cannot load the page/);
  });

  await it('holds eight conversations, and drops the one that was used longest ago', {}, async () => {
    const people = Array.from({ length: 9 }, (_, n) => person(agent, site, { user: `crowd${n}` }));
    for (const { go } of people.slice(0, 2)) await go('/me');
    await Promise.all(people.slice(2, 8).map(({ go }) => go('/me')));
    await people[8].go('/me');
    assert.match(await people[0].use({ action: 'snapshot' }), /no page is open/);
    assert.match(await people[1].use({ action: 'snapshot' }), /nobody/);
  });

  await it('leaves Chromium its own sandbox', {}, () => {
    assert.doesNotMatch(fs.readFileSync(`/proc/${chromiumOf(agent.engine)[0]}/cmdline`, 'utf8'), /--no-sandbox/);
  });

  await it('starts again after Chromium has died', {}, async ({ go }) => {
    await go('/me');
    process.kill(chromiumOf(agent.engine)[0], 'SIGKILL');
    await agent.engine.waitForLog('browser failed');
    assert.match(await go('/me'), /nobody/);
  });
});

test('an idle browser stops, although its worker is busy', async (t) => {
  const site = await startSite(t, cookiePages);
  const agent = await startAgent(t, { tools: ['browser'] }, { limits: { worker_idle_ms: 300 } });
  const { script: obey } = agent.provider;
  agent.provider.script = async (request) => {
    if (request.last.role === 'tool') await until(() => agent.engine.logged('browser stopped').length);
    return obey(request);
  };
  assert.match(await person(agent, site).go('/me'), /nobody/);
  await until(() => !chromiumOf(agent.engine).length);
});

test('a page that hangs is closed, and the next one opens', async (t) => {
  const site = await startSite(t, { ...cookiePages, '/spin': '<button onclick="for (;;);">Spin</button>' });
  const { go, act } = person(await startAgent(t, { tools: ['browser'] }, { limits: { tool_timeout_ms: 2000 } }), site);
  // On a busy host, Chromium may need more than one round to start.
  const opens = (route) => until(async () => !(await go(route)).startsWith('Error'), route);
  await opens('/spin');
  assert.match(await act('click', 'Spin'), /ran out of time/);
  await opens('/me');
});

test('Chromium runs without its own sandbox if it refuses to run with it, and the log says so', async (t) => {
  const executablePath = `${scratch({ chrome: '#!/bin/sh\nexec unshare --map-root-user chromium "$@"\n' })}/chrome`;
  fs.chmodSync(executablePath, 0o755);
  const site = await startSite(t, cookiePages);
  const agent = await startAgent(t, { tools: ['browser'] }, { config: { browser: { executablePath } } });
  assert.match(await person(agent, site).go('/me'), /nobody/);
  await agent.engine.waitForLog(/own sandbox cannot work/);
});

test('pages see the time zone', async (t) => {
  const site = await startSite(t, { '/': '<script>document.write(Intl.DateTimeFormat().resolvedOptions().timeZone)</script>' });
  const agent = await startAgent(t, { tools: ['browser'] }, { env: { TZ: 'Asia/Tokyo' } });
  assert.match(await person(agent, site).go('/'), /Asia\/Tokyo/);
});

test('a Chromium that is missing is named', async (t) => {
  const agent = await startAgent(t, { tools: ['browser'] }, { config: { browser: { executablePath: '/no/chrome' } } });
  assert.match(await agent.call('browser', { action: 'navigate', url: 'http://shop.test/' }), /^Error: .*\/no\/chrome/);
});
