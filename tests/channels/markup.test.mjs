// Replies as Telegram shows them: Markdown, mentions and splitting.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { seededRandom } from '../support/programs.mjs';
import { startOnTelegram } from './start.mjs';
import { refusal } from './telegram.mjs';

/** Resolves to a function that has the model say something, and resolves to the parts that were posted. */
async function startEcho(t) {
  const { telegram, provider } = await startOnTelegram(t, { limits: { guest_turns_per_minute: 1000 } });
  const echo = async (markdown) => {
    const from = telegram.posts.length;
    provider.script = ({ last }) => (last.text === 'end' ? 'END' : markdown);
    telegram.say({ text: 'say' });
    telegram.say({ text: 'end' });
    for (let n = from + 1; telegram.posts.length === from || telegram.posts.at(-1).text !== 'END'; n++) await telegram.posted(n);
    return telegram.posts.slice(from, -1);
  };
  return { telegram, echo };
}

test('Markdown becomes Telegram\'s HTML', async (t) => {
  const { echo } = await startEcho(t);
  for (const [markdown, html] of [
    ['**b** *i* ~~s~~ `a<b`', '<b>b</b> <i>i</i> <s>s</s> <code>a&lt;b</code>'],
    ['# Title **b**\n\nline\nnext', '<b>Title b</b>\n\nline\nnext'],
    ['<b>raw</b> & <!-- c -->', '&lt;b&gt;raw&lt;/b&gt; &amp; &lt;!-- c --&gt;'],
    ['```js\nif (a < b)\n\n  c();\n```\nafter', '<pre><code class="language-js">if (a &lt; b)\n\n  c();</code></pre>\n\nafter'],
    ['- a\n  - b\n- c\n\n3. d\n4. e', '• a\n  • b\n• c\n\n3. d\n4. e'],
    ['> q\n> > r\n\nend', '<blockquote>q\n\nr</blockquote>\n\nend'],
    ['[l](https://e.example/?a=1&b="2")', '<a href="https://e.example/?a=1&amp;b=&quot;2&quot;">l</a>'],
    ['| a | b |\n|---|---|\n| 1 | 2 |', '| a | b |\n|---|---|\n| 1 | 2 |'],
    ['snake_case_name costs 2 * 3 * 4', 'snake_case_name costs 2 * 3 * 4'],
  ]) assert.deepEqual((await echo(markdown)).map((post) => post.html), [html]);
});

test('a reply pings nobody, a silent one is not sent, and a blank one becomes a notice', async (t) => {
  const { echo } = await startEcho(t);
  const [post] = await echo('@admin **@boss** @**split** @under\\_score [you](tg://user?id=1) me@mail.example');
  assert.deepEqual(post.pings, []);
  assert.match(post.text, /^@admin @boss .* you \(tg:\/\/user\?id=1\) me@mail\.example$/);
  assert.deepEqual(await echo('NO_REPLY'), []);
  assert.match((await echo(' \n')).map(({ text }) => text).join('|'), /^Sorry[^|]*$/);
});

test('when the markup is refused, the same text goes out once as plain text', async (t) => {
  const { telegram, echo } = await startEcho(t);
  telegram.fault = (method, { text }) => (text?.includes('<b>') ? refusal(400, "Bad Request: Can't parse entities: x") : undefined);
  const posts = await echo('**bold** for @admin');
  assert.deepEqual(posts.map(({ text, parse_mode, pings }) => [text, parse_mode, pings]), [['**bold** for @\u2060admin', undefined, []]]);
});

test('a long code block stays code in every part', async (t) => {
  const { echo } = await startEcho(t);
  const code = Array.from({ length: 900 }, (_, n) => `  line(${n}) < **kept**;`).join('\n');
  const posts = await echo(`\`\`\`c\n${code}\n\`\`\``);
  assert.ok(posts.length > 4 && posts.every(({ html }) => /^<pre><code class="language-c">[^<]*<\/code><\/pre>$/.test(html)));
  assert.equal(posts.map(({ text }) => text).join('\n'), code);
});

test('any long reply arrives whole and in order, in parts that Telegram takes', async (t) => {
  const { echo } = await startEcho(t);
  const random = seededRandom(5);
  const pieces = [' ', ' ', '\n', '\n\n', '\n```\n', '\n~~~~\n', '\n- ', '\n> ', '**', '`', '<&>', '@name ', 'ż', '😀', '👩‍👩‍👧'];
  const runs = ['ż', '😀', '&', 'word ', '@a '];
  const pick = (list) => list[Math.floor(random() * list.length)];
  const content = (text) => text.replace(/[^ż😀👩👧&]/gu, '');
  for (let round = 0; round < 25; round++) {
    const markdown = `ż${Array.from({ length: 1500 }, () => (random() < 0.003 ? ` ${pick(runs).repeat(random() * 6000)}` : pick(pieces))).join('')}`;
    const posts = await echo(markdown);
    assert.equal(content(posts.map(({ text }) => text).join('')), content(markdown), `round ${round}`);
    assert.ok(posts.every(({ parse_mode, pings, html }) => parse_mode && !pings.length && !html.includes('\ufffd')));
  }
});
