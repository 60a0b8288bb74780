// The mocks are faithful enough for the clients that most bots use.
import assert from 'node:assert/strict';
import { once } from 'node:events';
import { test } from 'node:test';
import { SocketModeClient } from '@slack/socket-mode';
import { Client, Partials } from 'discord.js';
import { until } from '../support/servers.mjs';
import { BOT, BOT_ROLE, SUPPORT, USER, startDiscord } from './discord.mjs';
import { startSlack } from './slack.mjs';

async function connectDiscordJs(t, options) {
  const client = new Client({ intents: 37377, partials: [Partials.Channel] });
  t.after(() => client.destroy());
  const discord = await startDiscord(t, options);
  client.rest.options.api = `${discord.url}/api`;
  await Promise.all([once(client, 'clientReady'), client.login(discord.token)]);
  return { discord, client };
}

test('discord.js logs in, beats, and reads channels, roles, threads and direct messages', async (t) => {
  const { discord, client } = await connectDiscordJs(t, { heartbeatMs: 200 });
  discord.say({ channel: SUPPORT, text: `<@${BOT}> hello` });
  const [message] = await once(client, 'messageCreate');
  assert.equal(message.channel.name, 'support');
  assert.ok(message.mentions.users.has(client.user.id));
  assert.equal(message.guild.roles.botRoleFor(client.user).id, BOT_ROLE);
  assert.equal((await client.channels.fetch(discord.addThread(SUPPORT).id)).parent.name, 'support');

  discord.say({ text: 'in private' });
  const [direct] = await once(client, 'messageCreate');
  await direct.author.send('and back');
  assert.deepEqual(discord.posts.map(({ user, text }) => [user, text]), [[USER, 'and back']]);
  await until(() => client.ws.ping >= 0);
  assert.deepEqual(discord.violations, []);
});

test('discord.js resumes and gets what it missed', async (t) => {
  const { discord, client } = await connectDiscordJs(t);
  discord.socket.terminate();
  discord.say({ channel: SUPPORT, text: 'missed' });
  const [message] = await once(client, 'messageCreate');
  assert.equal(message.content, 'missed');
  assert.deepEqual([discord.sent('identify').length, discord.sent('resume').length], [1, 1]);
});

test('discord.js keeps to the rate bucket by its headers, and a nonce posts once', async (t) => {
  const { discord, client } = await connectDiscordJs(t, { windowMs: 300 });
  const channel = client.channels.cache.get(SUPPORT);
  for (const nonce of 'abcdefgg') await channel.send({ content: nonce, nonce, enforceNonce: true });
  assert.equal(discord.posts.map(({ text }) => text).join(''), 'abcdefg');
  await assert.rejects(channel.send('x'.repeat(2001)), { code: 50035 });
  assert.deepEqual(discord.violations, []);
});

test("Slack's client connects, acknowledges, and after a refresh gets what it did not acknowledge", async (t) => {
  const slack = await startSlack(t);
  const client = new SocketModeClient({
    appToken: slack.appToken, clientPingTimeout: 300, logLevel: 'error',
    clientOptions: { slackApiUrl: `${slack.url}/api/` },
  });
  await client.start();
  try {
    slack.say({ text: 'hello' });
    const [first] = await once(client, 'message');
    assert.deepEqual([first.event.text, first.retry_num], ['hello', 0]);

    slack.socket.sendJson({ type: 'disconnect', reason: 'refresh_requested' });
    const [again] = await once(client, 'message');
    assert.deepEqual([again.body.event_id, again.retry_num], [first.body.event_id, 1]);
    await again.ack();
    await until(() => slack.unacknowledged.size === 0);
    assert.deepEqual(slack.violations, []);
  } finally {
    await client.disconnect();
  }
});
