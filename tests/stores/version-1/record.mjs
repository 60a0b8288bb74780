// Has release 0.1.0 write the samples in this folder, which are never edited.
// usage: OCL_BUILD=BUILD_OF_0.1.0 tests/run tests/stores/version-1/record.mjs
import assert from 'node:assert/strict';
import fs from 'node:fs';
import { test } from 'node:test';
import { merge } from '../../support/engine.mjs';
import { until } from '../../support/servers.mjs';
import { exportOf, KINDS, startOn, withPictures } from '../support.mjs';
import { configAt, FILES, onModel, REASONERS, USER_PICTURE } from './setting.mjs';

const here = (name) => new URL(name, import.meta.url).pathname;

const reasoning = ['First thought.', 'Second thought.'];
function script({ last, tools }) {
  if (last.text === 'read the chart') return { reasoning, text: 'Reading it.', calls: [{ name: 'read', arguments: { path: 'chart.png' } }] };
  if (last.text === 'wait') return { reasoning, calls: [{ name: 'wait' }] };
  if (last.text === 'read nothing') return { calls: [{ name: 'read', arguments: { path: 'absent' } }] };
  return /summar/i.test(last.text) || !tools.length ? 'They listed words.' : 'Noted.';
}

async function converse(engine) {
  const say = async (text, user = 'owner') => assert.equal((await engine.chat(text, { user })).status, 200);
  await say('before the reset');
  await say('/new');
  await say('read nothing');
  for (const model of Object.values(REASONERS).reverse()) {
    await engine.reload(onModel(model));
    await say('read the chart');
  }
  await say(withPictures('a photo', USER_PICTURE));
  for (const name of ['Ann', 'Bob']) {
    await engine.inbound(`I am ${name}`, { senderId: name.toLowerCase(), senderName: name, peer: { kind: 'group', id: 'club' } });
  }
  for (const [style, model] of Object.entries(REASONERS)) {
    await engine.reload(onModel(model));
    const lost = assert.rejects(engine.chat(withPictures('wait', USER_PICTURE), { user: style }));
    await until(() => fs.existsSync(engine.path('work/started')));
    await engine.restart(() => engine.crash());
    await lost;
    fs.rmSync(engine.path('work/started'));
  }
  await engine.reload(onModel('oa/small'));
  await until(async () => !await say('word '.repeat(100), 'talker') && engine.logged('history compacted').length);
  await engine.stop();
}

const save = {
  async sqlite({ engine }) {
    fs.writeFileSync(here('export.jsonl'), await exportOf(engine));
    fs.copyFileSync(engine.path('state/agents/main/sessions.sqlite'), here('sessions.sqlite'));
  },
  file({ engine }) {
    fs.rmSync(here('sessions'), { recursive: true, force: true });
    fs.cpSync(engine.path('state/agents/main/sessions'), here('sessions'), { recursive: true });
  },
  // As the commands that make its keys again, since a dump suits only some versions of Redis.
  redis({ redis }) {
    const read = (...words) => redis.cli(...words).split('\n');
    const remake = {
      string: (key) => [['SET', key, redis.cli('GET', key)]],
      list: (key) => read('LRANGE', key, 0, -1).map((line) => ['RPUSH', key, line]),
      zset: (key) => read('ZRANGE', key, 0, -1).map((member) => ['ZADD', key, redis.cli('ZSCORE', key, member), member]),
    };
    const lasting = read('KEYS', '*').filter((key) => redis.cli('TTL', key) === '-1').sort();
    const commands = lasting.flatMap((key) => remake[redis.cli('TYPE', key)](key));
    fs.writeFileSync(here('redis.jsonl'), commands.map((words) => `${JSON.stringify(words)}\n`).join(''));
  },
};

for (const kind of KINDS) {
  test(kind, async (t) => {
    const started = await startOn(t, kind, { script, files: FILES });
    const { engine, provider } = started;
    await engine.reload(merge(configAt(provider.url), onModel('oa/one')));
    // That release sends these fragments back unjoined, which the stand-in would refuse.
    provider.seals.open = ({ model }) => ({ model, thought: '', byHand: true });
    await converse(engine);
    await save[kind](started);
  });
}
