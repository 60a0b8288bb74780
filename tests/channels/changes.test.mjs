// What a bot has posted is remembered by the service's id, and can be edited, deleted and reacted to.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { startBots } from '../cluster/bots.mjs';
import { until } from '../support/servers.mjs';
import { posted, sending, services, startOn, startOnTelegram } from './start.mjs';
import { refusal } from './telegram.mjs';

const EYES = { telegram: '👀', discord: '👀', slack: 'eyes' };
const twoParts = (name) => ['a', 'b'].map((letter) => letter.repeat(name === 'discord' ? 1900 : 3000)).join('\n\n');

const outbox = async (engine, ...words) => engine.command('outbox', ...words);
const waiting = async (engine) => (await outbox(engine, 'list')).outbox;
const emptied = (engine) => until(async () => !(await waiting(engine)).length, 'an empty outbox');
const postsAt = async (engine) => (await outbox(engine, 'posts')).posts;
const shown = (mock) => mock.posts.filter(({ deleted }) => !deleted).map(({ text }) => text);
const failure = async (engine, ...words) => (await engine.run(['outbox', ...words])).stderr;

async function change(engine, ...words) {
  await outbox(engine, ...words);
  await emptied(engine);
}

/** Has a user write, and resolves to the key of the reply once its parts are confirmed. */
async function replyTo(engine, mock, parts = 1) {
  const before = mock.posts.length;
  mock.say({ text: 'hi' });
  await posted(mock, before + parts);
  await emptied(engine);
  return (await postsAt(engine)).at(-1).reply;
}

const homes = {
  'on one node': async (t, name, options) => {
    if (name !== 'telegram') return startOn(name, t, options);
    const { engine, telegram } = await startOnTelegram(t, options);
    return { engine, mock: telegram };
  },
  'in a cluster': async (t, name, options) => {
    const { nodes: [engine], ...rest } = await startBots(t, name, { size: 1, ...options });
    return { engine, ...rest };
  },
};

for (const [where, start] of Object.entries(homes)) {
  for (const name of Object.keys(EYES)) {
    test(`${name}, ${where}: a reply is changed by its ids after a restart, and a repeat is no error`, async (t) => {
      const { engine, mock } = await start(t, name, { script: () => twoParts(name) });
      const reply = await replyTo(engine, mock, 2);
      await engine.restart();
      assert.deepEqual((await postsAt(engine)).map((post) => [post.reply, post.chat, post.message]),
        mock.posts.map(({ chat, id }) => [reply, chat, `${id}`]));

      for (let round = 0; round < 2; round++) {
        await change(engine, 'react', reply, EYES[name]);
        await change(engine, 'edit', reply, '**short**');
        assert.deepEqual(mock.posts.map(({ reactions }) => reactions), [[EYES[name]], undefined]);
        assert.deepEqual(shown(mock), [{ telegram: 'short', discord: '**short**', slack: '*short*' }[name]]);
      }
      await change(engine, 'delete', reply);
      assert.deepEqual([shown(mock), mock.posts.length, (await postsAt(engine)).length], [[], 2, 2]);
    });
  }

  test(`${where}, a change that cannot be made is refused or set aside`, async (t) => {
    const { engine, mock } = await start(t, 'telegram');
    const reply = await replyTo(engine, mock);
    assert.match(await failure(engine, 'delete', 'unknown'), /no post of that reply/);
    assert.match(await failure(engine, 'delete', ''), /an operand is empty/);
    assert.match(await failure(engine, 'edit', reply, 'word '.repeat(1000)), /must fit one message/);
    await outbox(engine, 'react', reply, '✅');
    const part = await until(async () => (await waiting(engine)).find(({ state }) => state === 'set-aside'));
    assert.deepEqual([part.text, part.reason], ['react 1 ✅', 'HTTP 400: Bad Request: REACTION_INVALID']);
  });

  test(`${where}, a reply is not changed while a part of it waits`, async (t) => {
    const { engine, mock } = await start(t, 'telegram', { script: () => twoParts('telegram') });
    mock.fault = (method) => (method === 'sendMessage' && mock.posts.length ? refusal(500, 'down') : undefined);
    mock.say({ text: 'hi' });
    const { reply } = await until(async () => (await postsAt(engine))[0]);
    assert.match(await failure(engine, 'delete', reply), /still being sent/);
  });

  test(`${where}, a change does not follow its chat to a new id, where the message's id is another's`, async (t) => {
    const { engine, mock } = await start(t, 'telegram');
    const reply = await replyTo(engine, mock);
    let answer = refusal(500, 'down');
    mock.fault = (method, { chat_id: chat }) => (chat === '42' ? answer : undefined);
    mock.say({ text: 'ahead' });
    await until(async () => (await waiting(engine)).length);
    await outbox(engine, 'delete', reply);
    answer = refusal(400, 'upgraded', { migrate_to_chat_id: -1002 });
    await Promise.all([posted(mock, 2), engine.waitForLog('reply set aside')]);
    assert.deepEqual([mock.posts[1].chat, mock.callsOf('deleteMessage').map(({ chat_id: chat }) => chat)], ['-1002', ['42']]);
  });
}

test('forget erases the ids that a cluster remembers', async (t) => {
  const { engine, mock, redis } = await homes['in a cluster'](t, 'telegram');
  await replyTo(engine, mock);
  await engine.command('forget', 'telegram', '42', 'gateway.bin');
  assert.deepEqual([await postsAt(engine), redis.cli('KEYS', '*post*')], [[], '']);
});

for (const [where, start] of Object.entries(homes)) {
  for (const name of Object.keys(services)) {
    test(`${name}, ${where}: forget erases replies, notices and changes in a chat whose id is not the person's`, async (t) => {
      const tell = sending({ channel: name, target: `user:${services[name].USER}`, message: 'news' });
      const script = (request) => ({ slow: { fault: 'busy' }, hi: 'hello' })[request.last.text.split(/\s/).at(-1)] ?? tell(request);
      const config = { session: { dmScope: 'per-channel-peer' }, agents: { entries: { main: { tools: { allow: ['message'] } } } } };
      const { engine, mock } = await start(t, name, { script, config, limits: { outage_notice_ms: 1 } });
      const forget = () => engine.command('forget', name, services[name].USER, 'gateway.bin');
      mock.say({ text: 'slow' });
      await posted(mock, 1);
      await engine.command('turns', 'stop', 'all');
      await until(async () => !(await engine.command('turns', 'list')).turns.length);
      await emptied(engine);
      assert.match((await postsAt(engine))[0].reply, /-delay$/);
      await forget();
      assert.deepEqual(await postsAt(engine), []);

      for (const post of [() => replyTo(engine, mock), () => engine.chat('tell')]) {
        await post();
        mock.intercept(/PATCH|chat\.update/, (response) => response.destroy(), 2);
        await outbox(engine, 'edit', (await postsAt(engine))[0].reply, 'PRIVATE');
        await until(async () => (await waiting(engine))[0].state === 'set-aside');
        await forget();
        assert.deepEqual([await postsAt(engine), await waiting(engine)], [[], []]);
      }
    });
  }
}

const OPENING = /POST .*users\/@me\/channels/;

function startWritingToUser(t, name, message, options) {
  return startOn(name, t, { script: sending({ channel: name, target: `user:${services[name].USER}`, message }), ...options });
}

for (const name of Object.keys(services)) {
  test(`${name}: what was posted to a user is changed in the direct chat, and forgotten with them`, async (t) => {
    const { engine, mock } = await startWritingToUser(t, name, 'news');
    await engine.chat('tell them');
    const [{ reply, chat }] = await postsAt(engine);
    await change(engine, 'edit', reply, 'olds');
    assert.deepEqual([chat, shown(mock)], [mock.posts[0].chat, ['olds']]);
    await engine.command('forget', name, services[name].USER, 'gateway.bin');
    assert.deepEqual(await postsAt(engine), []);
  });
}

test('Discord opens a direct chat once for all parts, and failures to open it use up no try', async (t) => {
  const { engine, mock } = await startWritingToUser(t, 'discord', twoParts('discord'));
  mock.intercept(OPENING, (response) => response.destroy(), 4);
  mock.intercept(services.discord.postRoute, (response) => response.destroy());
  await engine.chat('tell them');
  assert.deepEqual((await posted(mock, 2)).map((text) => text[0]), ['a', 'b']);
  assert.deepEqual([mock.requested(OPENING).length, mock.requested(services.discord.postRoute).length], [5, 3]);
});

test('crashes while Discord opens a direct chat use up no try', async (t) => {
  const { engine, mock } = await startWritingToUser(t, 'discord', 'news');
  mock.intercept(OPENING, () => {}, 2);
  engine.chat('tell them').catch(() => {});
  for (const count of [1, 2]) {
    await until(() => mock.requested(OPENING).length === count);
    await engine.restart(() => engine.crash());
  }
  assert.deepEqual(await posted(mock, 1), ['news']);
});

test('a holder that loses its account between two requests does not make the second', async (t) => {
  const { nodes: [a, b], mock } = await startBots(t, 'discord', {
    limits: { cluster_lease_ms: 2000 },
    config: { agents: { entries: { main: { tools: { allow: ['message'] } } } } },
    script: sending({ channel: 'discord', target: `user:${services.discord.USER}`, message: 'news' }),
  });
  mock.intercept(OPENING, (response, request, proceed) => {
    a.process.kill('SIGSTOP');
    proceed();
  });
  b.chat('tell them').catch(() => {});
  await posted(mock, 1).then(() => emptied(b)).finally(() => a.process.kill('SIGCONT'));
  await a.waitForLog('cluster lost');
  await a.stop();
  assert.equal(mock.requested(services.discord.postRoute).length, 1);
});
