// The company example, with only its services' addresses changed.
import assert from 'node:assert/strict';
import path from 'node:path';
import { test } from 'node:test';
import { createEmulator } from 'emulate';
import { merge } from '../support/engine.mjs';
import { occ, sourceDir } from '../support/programs.mjs';
import { bodyOf, enterOwnNetwork, inside, json, startAgent, startSite } from './support.mjs';

enterOwnNetwork();

const env = { GITHUB_TOKEN: 'ghp_3Lw8rY6dK1sV4nH7', BRAVE_API_KEY: 'BSA-key-90c4e1b7' };
const folder = path.join(sourceDir, 'examples/company');
const example = JSON.parse(occ(['parse', path.join(folder, 'openclaw.json')]).stdout);

/** Runs one of the example's agents, on the scripted model and without its channels and skills. */
function startExample(t, id, changes, config) {
  const local = { model: 'oa/one', bindings: undefined, skills: undefined };
  return startAgent(t, merge(example.agents[id], { ...local, ...changes }), { config, env });
}

test('support searches the web for a customer, and has no other web tool', async (t) => {
  const results = [{ title: 'Brewing sencha', url: 'https://tea.test/sencha', description: 'Use water at 70 °C.' }];
  const site = await startSite(t, { '/res/v1/web/search': json({ web: { results } }) });
  const { call } = await startExample(t, 'support', {},
    { plugins: { entries: { brave: { config: { webSearch: { baseUrl: site.url('') } } } } } });
  assert.match(inside(await call('web_search', { query: 'sencha' }, { guest: 'customer' })), /70 °C/);
  for (const tool of ['browser', 'github', 'web_fetch']) {
    assert.match(await call(tool, {}, { guest: 'customer' }), /is not available/);
  }
});

test('devbot reads an issue, which it may not close, and tries the page that it names', async (t) => {
  const site = await startSite(t, { '/cart': '<button onclick="this.after(\'Total: NaN\')">Add</button>' });
  const seed = {
    tokens: { [env.GITHUB_TOKEN]: { login: 'fernleaf' } },
    github: { users: [{ login: 'fernleaf' }], repos: [{ owner: 'fernleaf', name: 'shop', private: true }] },
  };
  const github = await createEmulator({ service: 'github', port: 4100, seed });
  const { call } = await startExample(t, 'devbot', { github: { apiRoot: github.url } });
  t.after(() => github.close());
  await fetch(`${github.url}/repos/fernleaf/shop/issues`, {
    method: 'POST',
    headers: { authorization: `Bearer ${env.GITHUB_TOKEN}` },
    body: JSON.stringify({ title: 'The total is wrong', body: site.url('/cart') }),
  });

  const issue = { repo: 'fernleaf/shop', number: 1 };
  const url = bodyOf(await call('github', { action: 'get_issue', ...issue }));
  assert.match(await call('github', { action: 'update_issue', ...issue, state: 'closed' }), /may only read/);
  assert.equal(bodyOf(await call('browser', { action: 'navigate', url })), '[e1 button "Add"]');
  assert.match(await call('browser', { action: 'act', kind: 'click', ref: 'e1' }), /Total: NaN/);
});
