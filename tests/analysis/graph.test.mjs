import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { test } from 'node:test';
import { occOn, CONFIG } from '../compiler/helpers.mjs';
import { HOSTILE, HOSTILE_SHOWN, openPage } from './helpers.mjs';

function draw(config, format) {
  const { status, stdout, stderr } = occOn(config, ['graph', '--format', format, CONFIG]);
  assert.equal(status, 0, stderr);
  return stdout;
}

const shop = {
  agents: {
    desk: { model: 'openai/m', tools: ['read'], bindings: [{ channel: 'telegram', type: 'dm' }] },
    dev: {
      model: 'openai/m',
      tools: ['shell'],
      sandbox: { runtime: 'none' },
      bindings: [1, 2, 3, 4, 5, 6].map((id) => ({ channel: 'telegram', channels: [`-${id}`] })),
    },
  },
  memory: { shared_namespace: 'notes', agents: ['desk', 'dev'], permissions: { dev: 'read_write' } },
  channels: { telegram: { dmPolicy: 'open', allowFrom: ['*'] }, slack: {} },
};
const hostile = {
  agents: { a: { model: 'openai/<img src=x>', bindings: [{ channel: HOSTILE, users: ['\\N</b>'] }] } },
};

test('Mermaid links channels, agents and memory, and marks what needs a look', () => {
  const text = draw(shop, 'mermaid');
  assert.match(text, /^ {2}c0 -->\|"direct messages<br\/><i>anyone<\/i>"\| a0$/m);
  assert.match(text, /^ {2}c0 -\.->\|"room -1<br\/>.*and 2 more<br\/><i>no admitted message<\/i>"\| a1$/m);
  assert.match(text, /^ {2}a1\("<b>dev<\/b>.*no sandbox.*exec.*"\):::alert$/m);
  assert.match(text, /^ {2}a0 ---\|read\| m0\n[^]*^ {2}a1 ==>\|read, write\| m0$/m);
  assert.match(text, /^ {2}a2\("<b>nobody answers.*\n {2}c1 -->\|"all that is not bound<br\/><i>paired senders/m);
});

test("Mermaid has a config's text only as plain characters and codes", () => {
  const [, label] = draw(hostile, 'mermaid').match(/^ {2}c0\(\["(.*)"\]\)$/m);
  assert.match(label, /^([\w ,./-]|#\d+;)+$/);
  assert.equal(label.replaceAll(/#(\d+);/g, (_, code) => String.fromCodePoint(code)), HOSTILE_SHOWN);
});

test('in a browser', async (suite) => {
  const page = await openPage(suite);
  const requests = [];
  page.on('request', (request) => requests.push(request.url()));

  await suite.test("Graphviz draws the DOT, with a config's text as text", async () => {
    const render = (config) => execFileSync('dot', ['-Tsvg'], { input: draw(config, 'dot'), encoding: 'utf8' });
    await page.setContent(render(shop));
    assert.equal(await page.locator('.edge').count(), 8);
    await page.setContent(render(hostile));
    const texts = await page.locator('text').allTextContents();
    assert.ok(texts.includes(HOSTILE_SHOWN) && texts.includes('direct from \\N</b>'), texts.join('\n'));
  });

  await suite.test('the page has a row for each agent', async () => {
    await page.setContent(draw(shop, 'html'));
    assert.deepEqual(await page.locator('h2').allTextContents(), ['desk', 'dev', 'nobody answers']);
    assert.deepEqual(await page.locator('.alert h2').allTextContents(), ['dev', 'nobody answers']);
    assert.deepEqual(await page.locator('.out .box p').allTextContents(), ['read', 'read and write']);
  });

  await suite.test("the page loads nothing, and has a config's text as text", async () => {
    await page.setContent(draw(hostile, 'html'));
    assert.equal(await page.locator('.hub').textContent(), HOSTILE_SHOWN);
    assert.equal(await page.locator('.agent span').textContent(), 'openai/<img src=x>');
    assert.equal(await page.locator('img, script, link').count(), 0);
    assert.deepEqual(requests, []);
  });
});
