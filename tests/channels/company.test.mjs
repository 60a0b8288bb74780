// examples/company, whole, with only the addresses of its services and its container image changed.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { test } from 'node:test';
import { needsPodman, startPodman } from '../sandbox/podman.mjs';
import { Engine, merge } from '../support/engine.mjs';
import { occ, sourceDir } from '../support/programs.mjs';
import { ANTHROPIC_KEY, OPENAI_KEY, startProvider } from '../support/provider.mjs';
import { until } from '../support/servers.mjs';
import { enterOwnNetwork, startSite } from '../web/support.mjs';
import { startDiscord } from './discord.mjs';
import { BOT, startSlack } from './slack.mjs';
import { posted } from './start.mjs';
import { startTelegram } from './telegram.mjs';

enterOwnNetwork();

const DEV = 'C0100000001';
const ALERTS = '410000000000000911';
const folder = path.join(sourceDir, 'examples/company');
const example = JSON.parse(occ(['parse', path.join(folder, 'openclaw.json')]).stdout);

/** The tool that a model would call for a message, by a pattern whose first group is its argument. */
const INTENTS = [
  [/(FL-\d+)/, 'check_order', 'order_id'],
  [/(knowledge\/\S+)/, 'read', 'path'],
  [/run (.*)/, 'exec', 'command'],
  [/Fetch (\S+)/, 'web_fetch', 'url'],
];

function callThenReport({ model, last }) {
  if (last.role === 'tool') return `${model}: ${last.text}`;
  const [pattern, name, key] = INTENTS.find(([each]) => each.test(last.text));
  return { calls: [{ name, arguments: { [key]: last.text.match(pattern)[1] } }] };
}

async function startCompany(t) {
  const docker = await startPodman(t);
  const provider = await startProvider(t, callThenReport);
  const site = await startSite(t, { '/': '<p>Checkout is down.</p>' });
  const [telegram, slack, discord] = await Promise.all([startTelegram(t), startSlack(t), startDiscord(t)]);
  slack.channels.set(DEV, { id: DEV, name: 'dev', is_channel: true });
  discord.channels.set(ALERTS, { id: ALERTS, name: 'alerts', type: 0 });
  const rootOf = ({ config: { apiRoot } }) => ({ apiRoot });
  // It is run by hand, and must not also come due.
  const cron = example.agents.monitor.cron.map((job) => (
    { ...job, schedule: '0 0 29 2 *', prompt: job.prompt.replace(/https:\S+/, site.url('/')) }));
  const config = merge(example, {
    agents: { devbot: { sandbox: { docker: docker.sandbox().docker } }, monitor: { cron } },
    channels: { telegram: rootOf(telegram), slack: rootOf(slack), discord: rootOf(discord) },
    models: {
      providers: {
        openai: { baseUrl: `${provider.url}/v1`, models: [] }, anthropic: { baseUrl: provider.url, models: [] },
      },
    },
  });
  const env = {
    ...docker.env, OPENAI_API_KEY: OPENAI_KEY, ANTHROPIC_API_KEY: ANTHROPIC_KEY, GITHUB_TOKEN: 'ghp_5b1c9e7d3a',
    TELEGRAM_BOT_TOKEN: telegram.token, DISCORD_BOT_TOKEN: discord.token,
    SLACK_BOT_TOKEN: slack.botToken, SLACK_APP_TOKEN: slack.appToken,
  };
  const engine = new Engine(t, { config: {}, env });
  fs.cpSync(folder, engine.dir, { recursive: true });
  engine.compile(config);
  await engine.start();
  await until(() => engine.logged('account up').length === 3);
  return { engine, provider, telegram, slack, discord };
}

test('the company example', needsPodman, async (suite) => {
  const { engine, provider, telegram, slack, discord } = await startCompany(suite);

  await suite.test('support looks up an order for a customer on Telegram', async () => {
    telegram.say({ text: 'Where is FL-1042?' });
    assert.match((await posted(telegram, 1))[0], /^gpt-6-sol: .*"status":"shipped"/);
  });

  await suite.test('support reads the FAQ for a visitor on WebChat', async () => {
    const { text } = await engine.request('/chat/messages', {
      token: null, headers: { 'x-visitor': 'v'.repeat(32) }, body: { text: 'See knowledge/faq.md' },
    });
    assert.match(text, /gpt-6-sol: .*Fernleaf[^]*"done":true/);
  });

  await suite.test('the developer agent runs a command in its container for #dev on Slack', async () => {
    slack.say({ channel: DEV, user: 'U0100000007', text: `<@${BOT}> run echo $((6 * 7))` });
    assert.deepEqual([await posted(slack, 1), slack.posts[0].chat], [['claude-sonnet-5-5: 42'], DEV]);
  });

  await suite.test('the night monitor checks the status page and reports to #alerts on Discord', async () => {
    await engine.command('cron', 'run', 'night-check');
    assert.match((await posted(discord, 1))[0], /^gpt-6-luna: [^]*Checkout is down/);
    assert.equal(discord.posts[0].chat, ALERTS);
  });

  await suite.test("no service's rules were broken, and no message was answered twice", async () => {
    assert.equal(await engine.stop(), 0);
    assert.deepEqual([...provider.rejected, ...slack.violations, ...discord.violations], []);
    assert.deepEqual([telegram, slack, discord].map(({ posts }) => posts.length), [1, 1, 1]);
  });
});
