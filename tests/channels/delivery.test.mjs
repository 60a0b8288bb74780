// What the inbox and the outbox promise, whatever the channel.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { test } from 'node:test';
import { never } from '../support/provider.mjs';
import { gate, until } from '../support/servers.mjs';
import { startOnTelegram } from './start.mjs';
import { refusal } from './telegram.mjs';

const texts = (posts) => posts.map(({ text }) => text);
const onSend = (fault) => (method, parameters) => (method === 'sendMessage' ? fault(parameters) : undefined);
const outbox = async (engine) => (await engine.command('outbox', 'list')).outbox;
const emptied = (engine) => until(async () => !(await outbox(engine)).length);

test('an acknowledged message is answered after a crash, and one that comes again starts no turn', async (t) => {
  const { engine, telegram, provider } = await startOnTelegram(t, { script: () => never });
  const updates = ['a', 'b'].map((text) => telegram.say({ text }));
  await until(() => !telegram.updates.length);
  await engine.crash();
  provider.script = ({ last }) => last.text;
  await engine.start();
  await telegram.posted(2);
  await emptied(engine);

  await engine.crash();
  telegram.updates.push(...updates);
  telegram.say({ text: 'c' });
  await engine.start();
  assert.deepEqual(texts(await telegram.posted(3)), ['a', 'b', 'c']);
  assert.equal(engine.storedMessages().length, 6);
});

test('a send that got no answer repeats once, and is then set aside for the operator', async (t) => {
  const { engine, telegram } = await startOnTelegram(t);
  telegram.fault = onSend(({ text }) => (text === 're: doubtful' ? never : undefined));
  const tries = () => telegram.callsOf('sendMessage').filter(({ text }) => text === 're: doubtful').length;
  telegram.say({ text: 'doubtful' });
  telegram.say({ text: 'next' });
  for (const count of [1, 2]) {
    await until(() => tries() === count);
    await engine.restart(() => engine.crash());
  }
  assert.deepEqual(texts(await telegram.posted()), ['re: next']);
  const [{ id, reason }] = await outbox(engine);
  assert.deepEqual([tries(), reason], [2, 'it was sent twice without an answer, and may have arrived']);

  telegram.fault = () => undefined;
  await engine.command('outbox', 'retry', `${id}`);
  assert.equal((await telegram.posted(2))[1].text, 're: doubtful');
});

test('a connection that closes on each send repeats it only once', async (t) => {
  const { engine, telegram } = await startOnTelegram(t);
  telegram.fault = onSend(() => (response) => response.socket.end());
  telegram.say({ text: 'hi' });
  await engine.waitForLog('reply set aside');
  assert.equal(telegram.callsOf('sendMessage').length, 2);
});

test('a reply that has waited too long is logged and not sent', async (t) => {
  const { engine, telegram } = await startOnTelegram(t, { limits: { outbox_max_age_ms: 200 } });
  telegram.fault = onSend(() => refusal(500, 'down'));
  telegram.say({ text: 'hi' });
  assert.match((await engine.waitForLog('reply set aside')).reason, /^expired/);
});

test('a stated delay is kept, an HTML error is backed off from, and other chats go on', async (t) => {
  const { telegram } = await startOnTelegram(t);
  const page = (response) => response.writeHead(429).end('<html>');
  const faults = [refusal(429, 'Too Many Requests', { retry_after: 1 }), page, page, page];
  telegram.fault = onSend(({ chat_id }) => (chat_id === '1' ? faults.shift() : undefined));
  telegram.say({ user: 1, text: 'first' });
  telegram.say({ user: 1, text: 'second' });
  telegram.say({ user: 2, text: 'other' });
  assert.deepEqual(texts(await telegram.posted(3)), ['re: other', 're: first', 're: second']);
  const times = telegram.callsOf('sendMessage').filter(({ chat_id }) => chat_id === '1').map(({ at }) => at);
  assert.ok(times[1] - times[0] >= 990 && times[4] - times[3] >= 70, `${times}`);
});

test('sends keep to the channel\'s pace', async (t) => {
  const { telegram } = await startOnTelegram(t, {
    mock: { limits: true }, limits: { send_pace_percent: 100 }, script: () => 'word '.repeat(2000),
  });
  telegram.say({ text: 'hi' });
  await telegram.posted(3);
  assert.equal(telegram.throttled, 0);
});

test('a chat that refuses is set aside with its reason; one that moved is followed', async (t) => {
  const { engine, telegram } = await startOnTelegram(t);
  const faults = { 1: refusal(403, 'Forbidden: bot was blocked by the user'), 2: refusal(400, 'upgraded', { migrate_to_chat_id: -1002 }) };
  telegram.fault = onSend(({ chat_id }) => faults[chat_id]);
  telegram.say({ user: 1, text: 'blocked' });
  telegram.say({ user: 2, text: 'moved' });
  assert.equal((await telegram.posted())[0].chat, '-1002');
  await engine.waitForLog('reply set aside');
  const [part] = await outbox(engine);
  assert.deepEqual([part.state, part.reason, part.text], ['set-aside', 'HTTP 403: Forbidden: bot was blocked by the user', 're: blocked']);
});

test('a turn that fails gets an apology without internals, and the operator can run it again', async (t) => {
  const { engine, telegram, provider } = await startOnTelegram(t, { script: () => ({ status: 400, error: { message: 'INTERNAL' } }) });
  telegram.say({ text: 'hi' });
  assert.deepEqual(texts(await telegram.posted()), ['Sorry, I could not answer that. Please try again later.']);
  const [{ id, reason, text }] = (await engine.command('inbox', 'list')).inbox;
  assert.deepEqual([reason, text], ['oa/one: HTTP 400: INTERNAL', 'hi']);
  provider.script = () => 'mended';
  await engine.command('inbox', 'retry', `${id}`);
  assert.equal((await telegram.posted(2))[1].text, 'mended');
});

test('a flooding guest is told once, and what was over the limit is kept', async (t) => {
  const { engine, telegram } = await startOnTelegram(t, { limits: { guest_turns_per_minute: 2 } });
  for (const text of ['1', '2', '3', '4']) telegram.say({ text });
  await telegram.posted(3);
  await emptied(engine);
  assert.equal(telegram.posts.filter(({ text }) => /too many messages/.test(text)).length, 1);
  assert.deepEqual(texts((await engine.command('inbox', 'list')).inbox), ['4', '3']);
});

test('a backlog longer than a caller may queue is all answered, in order', async (t) => {
  const { telegram } = await startOnTelegram(t, { channel: { allowFrom: ['42'] }, script: ({ last }) => last.text });
  const sent = Array.from({ length: 150 }, (_, n) => telegram.say({ text: `m${n}` }).message.text);
  assert.deepEqual(texts(await telegram.posted(sent.length)), sent);
});

test('a full disk stops acknowledgements, and loses nothing', async (t) => {
  const answer = gate();
  const { engine, telegram, provider } = await startOnTelegram(t, { script: ({ last }) => answer.then(() => last.text) });
  const limitFiles = (size) => [engine.process.pid, engine.workerPid('main')]
    .forEach((pid) => execFileSync('prlimit', ['--pid', `${pid}`, `--fsize=${size}:`]));
  telegram.say({ text: 'before' });
  await until(() => provider.requests.length);
  limitFiles(1);
  answer.open();
  telegram.say({ text: 'during' });
  await until(() => engine.logged('turn delayed').length && engine.logged('message not taken').length > 2);
  assert.deepEqual([telegram.updates.length, telegram.posts, (await engine.request('/readyz')).status], [1, [], 503]);
  limitFiles('unlimited');
  assert.deepEqual(texts(await telegram.posted(2)), ['before', 'during']);
});

test('SIGTERM delivers the replies under way, and leaves new messages with the channel', async (t) => {
  const answer = gate();
  const { engine, telegram, provider } = await startOnTelegram(t, { script: () => answer });
  telegram.say({ text: 'under way' });
  await until(() => provider.requests.length && telegram.poller);
  const stopped = engine.stop();
  await engine.waitForLog('draining');
  telegram.say({ text: 'late' });
  answer.open('finished');
  assert.equal(await stopped, 0);
  assert.deepEqual([texts(telegram.posts), telegram.updates.length], [['finished'], 1]);
});

test('a picture is fetched only when its turn comes, and then counts as queued', async (t) => {
  const answer = gate();
  const { engine, telegram, provider } = await startOnTelegram(t, {
    script: () => answer, limits: { queued_bytes: 50_000 },
  });
  telegram.files.set('png', Buffer.from(`\x89PNG\r\n\x1a\n${'x'.repeat(50_000)}`, 'latin1'));
  ['a', 'b', 'c'].forEach((caption) => telegram.say({ caption, photo: [{ file_id: 'png' }] }));
  await until(() => provider.requests.length && !telegram.updates.length);
  assert.deepEqual([telegram.callsOf('getFile').length, (await engine.request('/readyz')).status], [1, 503]);
  answer.open('seen');
  await telegram.posted(3);
  assert.ok(provider.requests.every(({ raw }) => raw.includes('image/png')));
});
