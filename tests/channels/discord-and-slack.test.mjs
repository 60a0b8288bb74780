// What holds for Discord and Slack alike.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import { test } from 'node:test';
import { startEngine } from '../support/engine.mjs';
import { gate, sendJson, serve, until } from '../support/servers.mjs';
import { QUICK_FOR_GUESTS, command, fillDisk, healthOf, posted, sending, services, startOn } from './start.mjs';

const PICTURE = Buffer.from('89504e470d0a1a0a0000000d49484452', 'hex');

for (const [name, { BOT, SUPPORT, USER, limit, postRoute, lookupRoute, tokenKey, start }] of Object.entries(services)) {
  const check = (title, body) => test(`${name}: ${title}`, body);
  const unknownRoom = (mock) => (name === 'discord' ? mock.addThread(SUPPORT).id : SUPPORT);
  const withFiles = (files) => (name === 'discord' ? { attachments: files } : { subtype: 'file_share', files });
  const asBot = name === 'discord' ? { bot: true } : { bot_id: 'B0OTHER01' };

  check('a direct message is answered once, and the echo of the answer is not', async (t) => {
    const { mock, provider } = await startOn(name, t, { channel: { allowBots: true } });
    mock.say({ text: 'one' });
    await posted(mock, 1);
    mock.say({ text: 'two' });
    assert.deepEqual(await posted(mock, 2), ['re: one', 're: two']);
    assert.deepEqual([mock.posts[0].user, provider.requests.length], [USER, 2]);
  });

  check('in a room only a mention is answered, and the model does not see it', async (t) => {
    const { mock, provider } = await startOn(name, t);
    mock.say({ channel: SUPPORT, text: 'among ourselves' });
    mock.say({ channel: SUPPORT, text: `<@${BOT}> help` });
    assert.deepEqual(await posted(mock, 1), ['re: help']);
    assert.equal(mock.posts[0].chat, SUPPORT);
    assert.doesNotMatch(provider.requests[0].last.text, new RegExp(BOT));
  });

  check('a stranger gets a pairing code, and an answer once it is approved', async (t) => {
    const { engine, mock } = await startOn(name, t, { channel: { dmPolicy: 'pairing', allowFrom: [] } });
    mock.say({ text: 'hello' });
    const [notice] = await posted(mock, 1);
    command(engine, 'pairing', 'approve', notice.match(/approve (\w+)/)[1]);
    mock.say({ text: 'again' });
    await until(() => mock.posts.at(-1).text === 're: again');
  });

  check('another bot is ignored, and capped when it is allowed', async (t) => {
    const { engine, mock } = await startOn(name, t, { limits: { bot_turns_per_hour: 2 } });
    mock.say({ text: 'ignored', ...asBot });
    assert.match((await engine.waitForLog('message dropped')).reason, /allowBots/);
    const from = engine.log.length;
    await engine.reload({ channels: { [name]: { allowBots: true } } });
    await engine.waitForLog('account up', from);
    ['a', 'b', 'c'].forEach((text) => mock.say({ text, ...asBot }));
    await until(() => engine.logged('message dropped').some(({ reason }) => reason.includes('bot_turns_per_hour')));
    assert.deepEqual(await posted(mock, 2), ['re: a', 're: b']);
  });

  check('a message that was taken is answered after a crash, and only once', async (t) => {
    const held = gate();
    const { engine, mock, provider } = await startOn(name, t, { script: ({ last }) => held.then(() => last.text) });
    const message = mock.say({ text: 'before' });
    await until(() => provider.requests.length);
    await engine.crash();
    held.open();
    await engine.start();
    await posted(mock, 1);
    if (name === 'discord') mock.dispatch('MESSAGE_CREATE', message);
    else mock.dispatch(message);
    mock.say({ text: 'after' });
    assert.deepEqual(await posted(mock, 2), ['before', 'after']);
  });

  check('what is said while the engine is down is answered in order', async (t) => {
    const { engine, mock } = await startOn(name, t);
    await engine.stop();
    ['a', 'b', 'c'].forEach((text) => mock.say({ text }));
    await engine.start();
    assert.deepEqual(await posted(mock, 3), ['re: a', 're: b', 're: c']);
  });

  check('a full disk shows in status, and loses neither a message nor the order', async (t) => {
    const { engine, mock } = await startOn(name, t);
    const makeRoom = fillDisk(engine);
    mock.say({ text: 'a' });
    assert.match((await engine.waitForLog('account down')).cause, /cannot be stored/);
    assert.deepEqual(healthOf(engine), ['down']);
    makeRoom();
    mock.say({ text: 'b' });
    assert.deepEqual(await posted(mock, 2), ['re: a', 're: b']);
    assert.deepEqual(healthOf(engine), ['up']);
  });

  check('a message that a full disk refused comes again after a crash', async (t) => {
    const { engine, mock } = await startOn(name, t, { options: { heartbeatMs: 500 } });
    fillDisk(engine);
    mock.say({ text: 'refused' });
    await engine.waitForLog('account down');
    await engine.restart(() => engine.crash());
    assert.deepEqual(await posted(mock, 1), ['re: refused']);
  });

  check('a slow or failing lookup holds back its own room, in order, and no other chat', async (t) => {
    const { mock } = await startOn(name, t);
    const channel = unknownRoom(mock);
    const answer = gate();
    mock.intercept(lookupRoute, (response) => response.writeHead(502).end('<html>'), 2);
    mock.intercept(lookupRoute, (response, request, proceed) => answer.then(proceed));
    ['a', 'b'].forEach((text) => mock.say({ channel, text: `<@${BOT}> ${text}` }));
    mock.say({ text: 'direct' });
    await until(() => mock.posts.length && mock.requested(lookupRoute).length === 3);
    mock.say({ channel, text: `<@${BOT}> c` });
    answer.open();
    assert.deepEqual(await posted(mock, 4), ['re: direct', 're: a', 're: b', 're: c']);
    assert.equal(mock.requested(lookupRoute).length, 3);
  });

  check('a message that waits for a lookup outlasts a crash, though a later one was stored', async (t) => {
    const { engine, mock } = await startOn(name, t);
    mock.intercept(lookupRoute, () => {});
    mock.say({ channel: unknownRoom(mock), text: `<@${BOT}> early` });
    mock.say({ text: 'late' });
    await until(() => engine.query('gateway.sqlite', "SELECT 1 FROM outbox WHERE state = 'sent'").length);
    await engine.restart(() => engine.crash());
    assert.deepEqual(await posted(mock, 2), ['re: late', 're: early']);
  });

  check('a long reply comes in parts that fit, whole and with balanced fences', async (t) => {
    const lines = Array.from({ length: 600 }, (_, i) => `line${i} 😀 a<b`);
    const { mock } = await startOn(name, t, { script: () => `\`\`\`c\n${lines.join('\n')}\n\`\`\`\n\nend` });
    mock.say({ text: 'go' });
    await until(() => mock.posts.at(-1)?.text.endsWith('end'));
    const parts = mock.posts.map(({ text }) => text);
    assert.ok(parts.length > 2 && parts.every((part) => part.length <= limit && part.split('```').length % 2));
    assert.deepEqual(parts.join('\n').replaceAll('&lt;', '<').match(/^line.*/gm), lines);
  });

  check('after a 429 nothing is sent before the stated time, and HTML is backed off from', async (t) => {
    const { mock } = await startOn(name, t, { limits: { channel_backoff_ms: 100 } });
    mock.intercept(postRoute, (response) => response.writeHead(429).end('<html>slow down</html>'));
    mock.intercept(postRoute, (response) => sendJson(response, 429, { error: 'ratelimited' }, { 'retry-after': 1 }));
    mock.say({ text: 'patience' });
    assert.deepEqual(await posted(mock, 1), ['re: patience']);
    const [first, second, third] = mock.requested(postRoute).map(({ at }) => at);
    assert.ok(second - first >= 50 && third - second >= 1000, `${second - first} and ${third - second} ms`);
  });

  check('a burst keeps within the rate limits', async (t) => {
    const count = name === 'discord' ? 12 : 3;
    const { mock } = await startOn(name, t, {
      options: { limits: true, windowMs: 400 }, limits: { send_pace_percent: 100 },
    });
    const words = Array.from({ length: count }, (_, i) => `w${i}`);
    words.forEach((text) => mock.say({ text }));
    assert.deepEqual(await posted(mock, count), words.map((word) => `re: ${word}`));
    assert.equal(mock.requested(postRoute).length, count);
  });

  check('a socket that has gone quiet is reported, closed and replaced', async (t) => {
    const { engine, mock } = await startOn(name, t, {
      options: { heartbeatMs: 300 }, limits: { channel_silence_ms: 600 },
    });
    const dead = mock.socket;
    dead.pause();
    assert.match((await engine.waitForLog('account down')).cause, /heartbeat|silent/);
    await until(() => mock.socket !== dead);
    dead.resume();
    await until(() => dead.closedAt);
    mock.say({ text: 'alive' });
    assert.deepEqual(await posted(mock, 1), ['re: alive']);
    assert.match(command(engine, 'status').accounts[0].lastError, /heartbeat|silent/);
  });

  check('tool calls and their results are not posted', async (t) => {
    const calls = [{ name: 'read', arguments: { path: 'x' } }];
    const script = ({ last }) => (last.role === 'tool' ? 'done' : { calls });
    const { mock, provider } = await startOn(name, t, { script });
    mock.say({ text: 'look' });
    assert.deepEqual(await posted(mock, 1), ['done']);
    assert.equal(provider.requests.length, 2);
  });

  check('a picture and a text file reach the model, and a file on another host is not fetched', async (t) => {
    const { mock, provider } = await startOn(name, t);
    const strays = [];
    const other = await serve(t, (request, response) => response.end(String(strays.push(request.url))));
    const url = `${other.url}/far.txt`;
    const foreign = { ...mock.addFile('far.txt', 'text/plain', 'far'), url, url_private: url };
    mock.say({ text: '', ...withFiles([
      mock.addFile('cat.png', 'image/png', PICTURE), mock.addFile('notes.txt', 'text/plain', 'buy milk'), foreign]) });
    await posted(mock, 1);
    assert.ok(provider.requests[0].raw.includes(PICTURE.toString('base64')));
    assert.match(provider.requests[0].last.text, /notes\.txt[^]*buy milk[^]*far\.txt, which could not be fetched/);
    assert.deepEqual(strays, []);
  });

  check('the message tool reaches a channel or a user, and a bad id goes into no request', async (t) => {
    const targets = [`channel:${SUPPORT}`, `user:${USER}`, `${SUPPORT}/../../users/@me?`];
    const { engine, mock } = await startOn(name, t, {
      script: sending(...targets.map((target) => ({ channel: name, target, message: 'news' }))),
    });
    assert.match((await engine.chat('tell them')).reply, /^Delivered.\nDelivered.\n.*not a chat id/);
    assert.deepEqual(mock.posts.map(({ user, chat }) => user ?? chat).sort(), [SUPPORT, USER].sort());
    assert.equal(mock.requested(postRoute).length, 2);
    assert.deepEqual(engine.logged(/new id/), []);
  });

  check('each account answers through its own bot, and a refused one leaves the rest alone', async (t) => {
    const [one, two, refused, limited] = await Promise.all(['one', 'two', 'refused', 'limited'].map((id) => (
      start(t, { limits: false, name: id, token: `token-of-${id}` }))));
    limited.intercept(/./, (response) => response.writeHead(429, { 'retry-after': 600 }).end(), Infinity);
    const accounts = {
      one: one.config, two: two.config, limited: limited.config,
      refused: { ...refused.config, [tokenKey]: 'revoked-token' },
    };
    const config = { channels: { [name]: { accounts } } };
    const { engine } = await startEngine(t, { config, limits: QUICK_FOR_GUESTS });
    await until(() => engine.logged(/^account (up|down|off)/).length === 4);
    assert.deepEqual(healthOf(engine), ['up', 'up', 'down', 'off']);
    one.say({ text: 'first' });
    two.say({ text: 'second' });
    assert.deepEqual([await posted(one, 1), await posted(two, 1)], [['re: first'], ['re: second']]);
    assert.deepEqual([refused.requests.length, limited.requests.length], [1, 1]);
  });

  check('a token that the service echoes in its errors reaches no log, file or prompt', async (t) => {
    const echo = (status) => (response, { headers }) => (
      sendJson(response, status, { ok: false, error: headers.authorization, message: headers.authorization }));
    const { engine, mock, provider } = await startOn(name, t, {
      prepare: ({ intercept }) => [/gateway|auth\.test/, /connections/].forEach((route) => intercept(route, echo(500))),
    });
    mock.intercept(lookupRoute, echo(name === 'discord' ? 500 : 403));
    mock.intercept(postRoute, echo(400));
    mock.say({ channel: unknownRoom(mock), text: `<@${BOT}> hello` });
    await engine.waitForLog('reply set aside');
    const files = fs.readdirSync(engine.stateDir).filter((file) => file.includes('sqlite'));
    const seen = JSON.stringify([engine.log, command(engine, 'status'), provider.requests.map(({ raw }) => raw),
      files.map((file) => fs.readFileSync(`${engine.stateDir}/${file}`, 'latin1'))]);
    assert.deepEqual([mock.token, mock.botToken, mock.appToken].filter((token) => token && seen.includes(token)), []);
  });
}
