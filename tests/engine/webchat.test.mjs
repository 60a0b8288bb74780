// WebChat in Chromium. With SCREENSHOTS=FOLDER, it saves pictures of the page there.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { test } from 'node:test';
import { chromium } from 'playwright-core';
import { startEngine, TOKEN } from '../support/engine.mjs';
import { gate } from '../support/servers.mjs';

const open = { channels: { webchat: { public: true } } };
const PHONE = { viewport: { width: 360, height: 700 }, isMobile: true, hasTouch: true, colorScheme: 'dark' };
const RICH_REPLY = `Order **A-1042** left our warehouse on Monday. You can:

1. follow it on the [carrier's page](https://example.com/track), or
2. run \`track A-1042\` yourself.

| Item | Quantity | Status |
|---|---|---|
| Desk lamp | 1 | shipped |
| Spare bulb | 2 | packed |

\`\`\`sh
curl https://example.com/a/rather/long/address/that/does/not/fit/on/a/phone/A-1042
\`\`\``;

async function screenshot(page, name) {
  if (process.env.SCREENSHOTS) await page.screenshot({ path: `${process.env.SCREENSHOTS}/${name}.png` });
}

test('WebChat', async (suite) => {
  const browser = await chromium.launch({
    executablePath: execFileSync('sh', ['-c', 'command -v chromium'], { encoding: 'utf8' }).trim(),
  });
  suite.after(() => browser.close());

  async function visit(t, engine, options = { viewport: { width: 1000, height: 640 } }) {
    const page = await (await browser.newContext(options)).newPage();
    const problems = [];
    page.on('pageerror', (error) => problems.push(error.message));
    page.on('request', (request) => request.url().startsWith(engine.url) || problems.push(request.url()));
    t.after(() => assert.deepEqual(problems, []));
    await page.goto(`${engine.url}/chat`);
    return page;
  }

  const idle = (page) => page.locator('#send:enabled').waitFor();
  const bubbles = (page) => page.locator('.message').allInnerTexts();

  async function type(page, text) {
    await idle(page);
    await page.keyboard.insertText(text);
    await page.keyboard.press('Enter');
  }

  await suite.test('streams Markdown, by keyboard alone, and has its history after a reload', async (t) => {
    const rest = gate();
    const { engine } = await startEngine(t, { config: open, script: () => ({ text: ['Zażółć **bo', rest] }) });
    const page = await visit(t, engine);
    await idle(page);
    await page.keyboard.type('two');
    await page.keyboard.press('Shift+Enter');
    await type(page, 'lines');
    await page.getByText('Zażółć **bo').waitFor();
    rest.open('ld** end');
    await idle(page);
    assert.equal(await page.locator('.agent strong').innerText(), 'bold');
    await page.reload();
    await idle(page);
    assert.deepEqual(await bubbles(page), ['two\nlines', 'Zażółć bold end']);

    const stranger = await visit(t, engine);
    await idle(stranger);
    assert.deepEqual(await bubbles(stranger), []);

    await page.getByRole('button', { name: 'New conversation' }).press('Enter');
    await page.getByText('How can we help?').waitFor();
    await page.reload();
    await idle(page);
    assert.deepEqual(await bubbles(page), []);
  });

  await suite.test('shows HTML as text, and loads nothing that a reply names', async (t) => {
    const html = '<img src=x onerror="window.hacked=1"><script>window.hacked=1</script> <b>b</b>';
    const script = () => `${html}\n\n[run](javascript:window.hacked=1) ![spy](http://127.0.0.1:9/spy.png)`;
    const { engine } = await startEngine(t, { config: open, script });
    const page = await visit(t, engine);
    await type(page, html);
    for (const step of [() => page.getByText('spy').waitFor(), () => page.reload()]) {
      await step();
      await idle(page);
      assert.deepEqual(await bubbles(page), [html, `${html}\n\nrun spy`]);
      assert.equal(await page.locator('#log :is(img, script, b, a[href^="javascript"])').count(), 0);
      assert.equal(await page.evaluate(() => window.hacked), undefined);
    }
  });

  await suite.test('fits a phone and a desktop', async (t) => {
    const { engine } = await startEngine(t, { config: open, script: () => RICH_REPLY });
    for (const [name, options] of [['phone', PHONE], ['desktop', undefined]]) {
      const page = await visit(t, engine, options);
      await idle(page);
      await page.getByLabel('Message').fill('Where is my order A-1042?');
      await page.getByRole('button', { name: 'Send' }).click();
      await page.locator('.agent pre').waitFor();
      await idle(page);
      await screenshot(page, name);
      assert.ok(await page.evaluate(() => ['html', 'main'].map((tag) => document.querySelector(tag))
        .every((box) => box.scrollWidth <= box.clientWidth)));
    }
  });

  await suite.test('replaces the text of a model that broke off, and keeps a draft that failed', async (t) => {
    const cut = gate();
    const replies = [{ text: ['wrong start', cut] }, 'right', { status: 400, error: { message: 'INTERNAL' } }];
    const { engine } = await startEngine(t, { config: open, script: () => replies.shift() });
    const page = await visit(t, engine);
    await type(page, 'one');
    await page.getByText('wrong start').waitFor();
    cut.open(new Error());
    await type(page, 'two');
    await page.getByText('Sorry, the assistant could not answer.').waitFor();
    assert.deepEqual(await bubbles(page), ['one', 'right']);
    assert.equal(await page.getByLabel('Message').inputValue(), 'two');
  });

  await suite.test('waits through keep-alives for a reply, a failure or a silence', async (t) => {
    const answers = [gate(), gate(), gate()];
    const { engine } = await startEngine(t,
      { config: open, limits: { stream_silence_ms: 20 }, script: ({ last }) => answers[Number(last.text)] });
    const page = await visit(t, engine);
    for (const [n, answer] of ['late', 'NO_REPLY', { status: 400, error: { message: 'INTERNAL' } }].entries()) {
      const [response] = await Promise.all([page.waitForResponse(/messages$/), type(page, `${n}`)]);
      assert.equal(response.status(), 200);
      answers[n].open(answer);
    }
    await page.getByText('Sorry, the assistant could not answer.').waitFor();
    assert.deepEqual(await bubbles(page), ['0', 'late', '1']);
  });

  await suite.test('asks for the token unless the config opens it', async (t) => {
    const { engine } = await startEngine(t);
    const page = await visit(t, engine);
    for (const token of ['wrong', TOKEN]) {
      await page.getByLabel('token').fill(token);
      await page.keyboard.press('Enter');
      if (token !== TOKEN) await page.getByText('that token was not accepted').waitFor();
      if (token !== TOKEN) await screenshot(page, 'login');
    }
    await type(page, 'hi');
    await page.getByText('re: hi').waitFor();
  });
});
