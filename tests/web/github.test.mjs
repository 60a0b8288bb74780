// The github tool, against the emulate package, and against scripted answers for what that lacks.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import { test } from 'node:test';
import { createEmulator } from 'emulate';
import { never } from '../support/provider.mjs';
import { inside, json, redirect, startAgent, startSite } from './support.mjs';

const TOKEN = 'ghp_8Qk2vN5xT7mB1cZ9';
const repo = 'octo/shop';
const WRITES = {
  create_issue: { title: 'a' },
  update_issue: { number: 1, state: 'closed' },
  add_comment: { number: 1, body: 'a' },
  create_pull: { title: 'a', head: 'fix', base: 'main' },
  create_branch: { ref: 'fix', sha: 'abc' },
  put_file: { path: 'a', message: 'a', content: 'a', branch: 'fix' },
};

async function connect(t, apiRoot, settings, options) {
  const agent = await startAgent(t, { tools: ['github'], github: { apiRoot, ...settings } },
    { env: { GITHUB_TOKEN: TOKEN }, ...options });
  return { agent, github: (action, args) => agent.call('github', { action, repo, ...args }) };
}

let nextPort = 4100;

async function emulated(t) {
  const repos = [{ owner: 'octo', name: 'shop', private: true, auto_init: true }];
  const github = { users: [{ login: 'octo' }], repos };
  const emulator = await createEmulator(
    { service: 'github', port: nextPort++, seed: { tokens: { [TOKEN]: { login: 'octo' } }, github } });
  const connected = await connect(t, emulator.url, { write: true });
  t.after(() => emulator.close());
  return async (action, args) => inside(await connected.github(action, args));
}

async function scripted(t, pages, settings, options) {
  const site = await startSite(t, pages);
  return { site, ...await connect(t, site.url('/api', '127.0.0.1'), settings, options) };
}

test('an issue is opened, discussed, found and closed', async (t) => {
  const github = await emulated(t);
  assert.match(await github('create_issue', { title: 'Cart "breaks"', body: 'At\ncheckout', labels: ['bug'] }),
    /^Done. #1 /);
  await github('add_comment', { number: 1, body: 'Me too' });
  assert.match(await github('get_issue', { number: 1 }),
    /^#1 Cart "breaks" \(open, by octo, labels: bug, comments: 1\) \S+\nOpened \S+\n\nAt\ncheckout$/);
  assert.match(await github('list_comments', { number: 1 }), /^octo, \S+\nMe too/);
  assert.match(await github('search_issues', { q: `repo:${repo} cart` }), /^1 found\n#1 Cart/);
  await github('update_issue', { number: 1, state: 'closed', labels: [] });
  assert.equal(await github('list_issues'), '(none)');
  assert.match(await github('list_issues', { state: 'closed' }), /^#1 Cart "breaks" \(closed, by octo, comments/);
});

test('a branch becomes a pull request', async (t) => {
  const github = await emulated(t);
  const [, sha] = (await github('list_branches')).match(/^main (\w+)/);
  assert.match(await github('create_branch', { ref: 'fix', sha }), /refs\/heads\/fix/);
  await github('create_pull', { title: 'Mend it', head: 'fix', base: 'main' });
  assert.match(await github('list_pulls'), /^#1 Mend it \(open/);
  assert.match(await github('get_pull', { number: 1 }), /From octo:fix at \w+ into main/);
  assert.equal(await github('list_reviews', { number: 1 }), '(none)');
  assert.match(await github('search_repositories', { q: 'shop' }), /octo\/shop/);
});

test('a list says when it has another page', async (t) => {
  const link = { link: '<http://elsewhere.test/?page=3>; rel="next"' };
  const { site, github } = await scripted(t, {
    '/api/repos/octo/shop/issues': ({ query }) => json([{ number: 1 }], 200, query.page === '2' ? link : {}),
  });
  assert.match(await github('list_issues', { page: 2, per_page: 1, labels: ['a b', 'c'] }), /again with page 3\.$/);
  assert.deepEqual(site.requests[0].query, { page: '2', per_page: '1', labels: 'a b,c' });
  assert.doesNotMatch(await github('list_issues', { page: 3 }), /again/);
});

test('files are decoded, listed and written', async (t) => {
  const file = (bytes) => json({
    type: 'file', path: 'p', sha: 'abc', encoding: 'base64', content: btoa(bytes).replace(/.{1,60}/g, '$&\n'),
  });
  const { site, github } = await scripted(t, {
    '/api/repos/octo/shop/contents/': json([{ type: 'dir', path: 'src' }, { type: 'file', path: 'a', size: 3 }]),
    '/api/repos/octo/shop/contents/src/a%20%23%3F.c': file('x'.repeat(100)),
    '/api/repos/octo/shop/contents/logo': file('\x89PNG\0'),
    '/api/repos/octo/shop/contents/new': json({ content: { sha: 'def' } }, 201),
    '/api/repos/octo/shop/pulls/2/files': json([{ filename: 'a', status: 'added', additions: 1, patch: '+x' }]),
  }, { write: true });
  assert.equal(inside(await github('get_file')), 'dir src\nfile a (3 bytes)\n');
  assert.equal(inside(await github('get_file', { path: './src/a #?.c' })),
    `file p, sha abc\n\n${'x'.repeat(100)}`);
  assert.match(await github('get_file', { path: 'logo' }), /\(not text\)/);
  assert.equal(inside(await github('list_pull_files', { number: 2 })), 'a (added, +1)\n+x\n\n');
  assert.match(await github('put_file', { path: 'new', content: 'é', message: 'Add', branch: 'fix' }),
    /File sha: def/);
  const { method, body } = site.requests.at(-1);
  assert.deepEqual([method, JSON.parse(body)], ['PUT', { message: 'Add', content: 'w6k=', branch: 'fix' }]);
});

test('code is found, and the comments of a review say where they stand', async (t) => {
  const comment = { user: { login: 'octo' }, created_at: 'today', path: 'cart.c', body: 'Why?' };
  const items = [{ path: 'src/cart.c', repository: { full_name: repo } }];
  const { site, github } = await scripted(t, {
    '/api/search/code': json({ total_count: 7, incomplete_results: true, items }),
    '/api/repos/octo/shop/pulls/2/comments': json([{ ...comment, line: 12 }, { ...comment, line: null }]),
  });
  assert.equal(inside(await github('search_code', { q: `c++ repo:${repo}` })),
    '7 found\nThe search was cut short: true\nocto/shop: src/cart.c\n');
  assert.deepEqual(site.requests[0].query, { q: 'c++ repo:octo/shop' });
  assert.equal(inside(await github('list_review_comments', { number: 2 })),
    'octo, today, on cart.c:12\nWhy?\n\nocto, today, on cart.c\nWhy?\n\n');
});

test('nothing is written unless write is set', async (t) => {
  for (const write of [false, true]) {
    const { site, github } = await scripted(t, {}, { write });
    for (const [action, args] of Object.entries(WRITES)) {
      assert.match(await github(action, args), write ? /HTTP 404/ : /^Error: .*github\.write is not set/);
    }
    assert.equal(site.requests.length, write ? Object.keys(WRITES).length : 0);
  }
});

test('the actions that are offered are those that the gateway has', async (t) => {
  const { agent, github } = await scripted(t, {});
  await github('list_issues');
  const table = fs.readFileSync(new URL('../../engine/wire/github/operations.def', import.meta.url), 'utf8');
  const { parameters } = agent.provider.requests[0].body.tools.find((tool) => tool.function.name === 'github').function;
  assert.deepEqual(parameters.properties.action.enum, [...table.matchAll(/^OPERATION\((\w+)/gm)].map((m) => m[1]));
});

test('an argument cannot lead to another endpoint', async (t) => {
  const { site, github } = await scripted(t, {}, { write: true });
  assert.match(await github('get_file', { path: '../../../../user' }), /cannot hold "\.\."/);
  for (const name of ['../user', 'octo', 'octo/shop/keys', 'octo/.']) {
    assert.match(await github('list_issues', { repo: name }), /owner\/name/);
  }
  assert.match(await github('get_issue'), /"number" is required/);
  assert.match(await github('create_issue'), /"title" is required/);
  assert.deepEqual(site.requests, []);
  await github('list_issues', { repo: 'octo/%2e%2e?' });
  assert.equal(site.requests[0].path, '/api/repos/octo/%252e%252e%3F/issues');
});

test('the token follows a redirect within the API, and no other', async (t) => {
  const elsewhere = await startSite(t, {});
  const { site, github } = await scripted(t, {
    '/api/repos/octo/shop/issues/1': () => redirect(site.url('/api/repositories/7/issues/1', '127.0.0.1'), 301),
    '/api/repos/octo/shop/issues/2': redirect(elsewhere.url('/api/x', '127.0.0.1'), 301),
    '/api/repositories/7/issues/1': json({ title: 'Moved' }),
  });
  assert.match(await github('get_issue', { number: 1 }), /Moved/);
  assert.equal(site.requests[1].headers.authorization, `Bearer ${TOKEN}`);
  assert.match(await github('get_issue', { number: 2 }), /^Error: .*HTTP 301/);
  assert.deepEqual(elsewhere.requests, []);
});

test('the token reaches neither the model nor the log, even if GitHub repeats it', async (t) => {
  const { agent, github } = await scripted(t, {
    '/api/repos/octo/shop/issues/1': json({ title: `Leaked ${TOKEN}` }),
    '/api/repos/octo/shop/issues/2': json({ message: `Bad credentials ${TOKEN}` }, 401),
  });
  assert.match(await github('get_issue', { number: 1 }), /Leaked \*+ /);
  assert.match(await github('get_issue', { number: 2 }), /HTTP 401: Bad credentials/);
  assert.ok(!JSON.stringify([agent.engine.log, agent.provider.requests]).includes(TOKEN));
});

test('a short rate limit is waited out, a long one is reported, and a refusal is neither', async (t) => {
  const reset = Math.round(Date.now() / 1000) + 650;
  const answers = [json({}, 403, { 'retry-after': '0.01' }), json([]),
    json({}, 403, { 'x-ratelimit-remaining': 0, 'x-ratelimit-reset': reset }), json({ message: 'Not yours' }, 403)];
  const { github } = await scripted(t, { '/api/repos/octo/shop/issues': () => answers.shift() });
  assert.equal(inside(await github('list_issues')), '(none)');
  assert.match(await github('list_issues'), /rate limit is used up; try again in 6\d\d s/);
  assert.match(await github('list_issues'), /HTTP 403: Not yours/);
});

test('a call that hangs ends with its round, and does not keep the engine from stopping', async (t) => {
  const { github } = await scripted(t, { '/api/repos/octo/shop/issues': () => never }, {},
    { limits: { tool_timeout_ms: 100 } });
  assert.match(await github('list_issues'), /ran out of time/);
});
