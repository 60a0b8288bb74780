// What every store does alike.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import { test } from 'node:test';
import { until } from '../support/servers.mjs';
import {
  exported, exportOf, filesIn, importText, keysOf, KINDS, lastTexts, OWNER, restore, sessionFile, sessions, startOn,
} from './support.mjs';

const DAY_MS = 86_400_000;
const daysAgo = (days) => ({ createdMs: Date.now() - days * DAY_MS });

const makeNewer = {
  sqlite: ({ engine }) => engine.query('agents/main/sessions.sqlite', 'PRAGMA user_version = 3'),
  file: ({ engine }) => fs.writeFileSync(sessionFile(engine),
    fs.readFileSync(sessionFile(engine), 'utf8').replace('"version":2', '"version":3')),
  redis: ({ redis }) => redis.cli('SET', 'ocl:main:version', '3'),
};

for (const kind of KINDS) {
  test(`${kind}: answered turns survive kill -9, each in its own conversation`, async (t) => {
    const { engine, provider, redis } = await startOn(t, kind);
    const users = ['a/../b', 'a_.._b', 'żółć "x"', 'x'.repeat(300)];
    await Promise.all(users.map((user) => engine.chat(`I am\n${user}`, { user })));
    await engine.restart(() => Promise.all([engine.crash(), redis?.crash().then(redis.start)]));
    for (const user of users) {
      await engine.chat('again', { user });
      assert.deepEqual(lastTexts(provider), [`I am\n${user}`, `re: I am\n${user}`, 'again']);
    }
  });

  test(`${kind}: a newer format is refused and left as it is`, async (t) => {
    const started = await startOn(t, kind);
    const { engine, redis } = started;
    await engine.chat('one');
    await engine.stop();
    makeNewer[kind](started);
    const snapshot = () => redis?.cli('LRANGE', `ocl:main:session:${OWNER}`, '0', '-1')
      ?? filesIn(engine.path('state/agents')).map((file) => fs.readFileSync(file));
    const before = snapshot();
    await engine.start();
    assert.equal((await engine.chat('two')).status, 503);
    assert.match((await engine.run(['sessions', 'delete', 'main', OWNER, 'gateway.bin'])).stderr, /newer release/);
    assert.deepEqual(snapshot(), before);
  });

  test(`${kind}: a running worker forgets a deleted session, and knows an imported one`, async (t) => {
    const { engine, provider } = await startOn(t, kind);
    await engine.chat('one');
    await sessions(engine, 'delete', 'main', OWNER);
    await engine.chat('two');
    assert.deepEqual(lastTexts(provider), ['two']);
    await sessions(engine, 'delete', 'main', OWNER);
    const text = exported(OWNER, { turns: 40, text: 'ż'.repeat(1000) });
    await importText(engine, text);
    assert.equal(await exportOf(engine), text);
    await engine.chat('three');
    assert.equal(lastTexts(provider).length, 81);
  });

  test(`${kind}: by default only old one-off sessions are removed`, async (t) => {
    const { engine } = await startOn(t, kind);
    await importText(engine, exported('agent:main:lasting', daysAgo(900))
      + exported('agent:main:old', { ...daysAgo(8), oneOff: true })
      + exported('agent:main:recent', { ...daysAgo(6), oneOff: true }));
    await engine.chat('hi');
    await engine.waitForLog('old sessions removed');
    assert.deepEqual(await keysOf(engine), [OWNER, 'agent:main:lasting', 'agent:main:recent']);
  });

  test(`${kind}: session.maintenance removes idle sessions, then the oldest beyond its cap`, async (t) => {
    const { engine } = await startOn(t, kind, { config: { session: { maintenance: { pruneAfter: '30d' } } } });
    await importText(engine, [31, 29, 1].map((days) => exported(`agent:main:${days}`, daysAgo(days))).join(''));
    await engine.chat('hi');
    await engine.waitForLog('old sessions removed');
    assert.deepEqual(await keysOf(engine), [OWNER, 'agent:main:1', 'agent:main:29']);
    await engine.reload({ session: { maintenance: { maxEntries: 2 } } });
    await engine.chat('hi');
    await until(() => engine.logged('old sessions removed').length === 2);
    assert.deepEqual(await keysOf(engine), [OWNER, 'agent:main:1']);
  });

  test(`${kind}: a backup of a running engine is restored, and the conversation goes on`, async (t) => {
    const { engine, provider, redis } = await startOn(t, kind);
    await engine.chat('one');
    await engine.command('backup', 'copy', 'gateway.bin');
    assert.equal(fs.statSync(engine.path('copy')).mode & 0o777, 0o700);
    await restore(engine, redis, 'copy');
    await engine.chat('two');
    assert.deepEqual(lastTexts(provider), ['one', 're: one', 'two']);
  });

  test(`${kind}: forget erases a person on every linked channel, and nobody else`, async (t) => {
    const config = { session: { identityLinks: { pat: ['sms:111', 'irc:p'] } } };
    const { engine, provider } = await startOn(t, kind, { config });
    await engine.inbound('PRIVATE sms', { senderId: '111' });
    await engine.inbound('PRIVATE irc', { channel: 'irc', senderId: 'p' });
    await engine.inbound('kept', { channel: 'irc', senderId: '111' });
    const [erased] = (await engine.command('forget', 'sms', '111', 'gateway.bin')).erased;
    assert.deepEqual([erased.sessions, erased.inbox], [2, 2]);
    assert.deepEqual(filesIn(engine.stateDir).filter((file) => fs.readFileSync(file).includes('PRIVATE')), []);
    await engine.inbound('new', { senderId: '111' });
    assert.deepEqual(lastTexts(provider), ['new']);
    await engine.inbound('more', { channel: 'irc', senderId: '111' });
    assert.deepEqual(lastTexts(provider), ['kept', 're: kept', 'more']);
  });
}
