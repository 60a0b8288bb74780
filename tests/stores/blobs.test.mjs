// What every store does alike with the bytes of pictures.
import assert from 'node:assert/strict';
import { createHash, randomBytes } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { test } from 'node:test';
import { startCluster } from '../cluster/support.mjs';
import { merge, readProc } from '../support/engine.mjs';
import { never } from '../support/provider.mjs';
import { until } from '../support/servers.mjs';
import { PICTURE } from '../tools/support.mjs';
import {
  exportOf, filesIn, importText, KINDS, lastTexts, onStore, OWNER, restore, sessions, startOn, startRedis, withPictures,
} from './support.mjs';

const DATABASE = 'agents/main/sessions.sqlite';
const GONE = /A picture was attached, and is not shown here/;
const MB = 1_000_000;

const picture = (size = 300) => Buffer.concat([PICTURE, randomBytes(size)]);
const sha256 = (bytes) => createHash('sha256').update(bytes).digest('hex');
const shown = (provider) => provider.requests.at(-1).pictures.map(({ data }) => sha256(Buffer.from(data, 'base64')));
const blobFiles = (engine) => filesIn(engine.stateDir).filter((file) => file.includes('.blobs/'));
const holding = (engine, bytes) => filesIn(engine.stateDir).filter((file) => fs.readFileSync(file).includes(bytes));
const words = (text) => text.split('\n').filter(Boolean);

/** An export with a turn for each list of parts. */
const exportWith = (turns, { session = OWNER, createdMs = Date.now(), oneOff } = {}) => [
  { version: 2, session, oneOff },
  ...turns.flatMap((parts, n) => [
    { turn: `t${n}`, createdMs, role: 'user', parts }, { turn: `t${n}`, createdMs, role: 'assistant', text: 'seen' }]),
].map((line) => `${JSON.stringify(line)}\n`).join('');
const inline = (bytes) => ({ type: 'picture', mediaType: 'image/png', base64: bytes.toString('base64') });

// Each store from the inside: its blobs' names, a way to spoil one, and a way to add lines as they are.
const insides = {
  sqlite: ({ engine }) => ({
    names: () => engine.query(DATABASE, 'SELECT sha256 FROM blobs').map((row) => row.sha256),
    lines: () => engine.query(DATABASE, 'SELECT line FROM messages').map(({ line }) => line).join(),
    lose: (name) => engine.query(DATABASE, `DELETE FROM blobs WHERE sha256 = '${name}'`),
    damage: (name) => engine.query(DATABASE, `UPDATE blobs SET bytes = zeroblob(length(bytes)) WHERE sha256 = '${name}'`),
    add(lines) {
      fs.writeFileSync(engine.path('lines.json'), `[${lines.join()}]`);
      engine.query(DATABASE, `INSERT INTO messages (session, line)
        SELECT '${OWNER}', value FROM json_each(CAST(readfile('${engine.path('lines.json')}') AS TEXT))`);
    },
  }),
  file({ engine }) {
    const fileOf = (name) => blobFiles(engine).find((file) => file.endsWith(name));
    const session = () => filesIn(engine.stateDir).find((file) => file.endsWith('.jsonl'));
    return {
      names: () => blobFiles(engine).map((file) => path.basename(file)),
      lines: () => fs.readFileSync(session(), 'utf8'),
      lose: (name) => fs.rmSync(fileOf(name)),
      damage: (name) => fs.writeFileSync(fileOf(name), fs.readFileSync(fileOf(name)).fill(0)),
      add: (lines) => fs.appendFileSync(session(), `${lines.join('\n')}\n`),
    };
  },
  redis: ({ redis }) => ({
    names: () => words(redis.cli('KEYS', '*blobs*')).flatMap((key) => words(redis.cli('HKEYS', key))),
    lines: () => redis.cli('LRANGE', `ocl:main:session:${OWNER}`, 0, -1),
    lose: (name) => redis.cli('HDEL', `ocl:main:blobs:${OWNER}`, name),
    damage: (name) => redis.cli('HSET', `ocl:main:blobs:${OWNER}`, name,
      'x'.repeat(Number(redis.cli('HSTRLEN', `ocl:main:blobs:${OWNER}`, name)))),
    add: (lines) => lines.forEach((line) => redis.push(`ocl:main:session:${OWNER}`, line)),
  }),
};

async function start(t, kind, options) {
  const started = await startOn(t, kind, options);
  return { ...started, inside: insides[kind](started) };
}

const peakMb = (engine) => Number(/VmHWM:\s+(\d+)/.exec(readProc(engine.workerPid('main'), 'status'))[1]) / 1000;
const isSanitized = (engine) => readProc(engine.process.pid, 'maps').includes('asan');

for (const kind of KINDS) {
  test(`${kind}: a picture lies once beside the lines, survives kill -9, and is shown for three turns`, async (t) => {
    const { engine, provider, redis, inside } = await start(t, kind);
    const photo = picture();
    await engine.chat(withPictures('look', photo, photo));
    assert.deepEqual(inside.names(), [sha256(photo)]);
    assert.doesNotMatch(inside.lines(), /base64|iVBOR/);
    await engine.restart(() => Promise.all([engine.crash(), redis?.crash().then(redis.start)]));
    for (let turn = 0; turn < 3; turn++) {
      await engine.chat('and?');
      assert.deepEqual(shown(provider), [sha256(photo), sha256(photo)]);
    }
    await engine.chat('and?');
    assert.deepEqual(shown(provider), []);
    assert.match(lastTexts(provider)[0], GONE);
  });

  test(`${kind}: only the newest pictures go back, by their number and their size`, async (t) => {
    const { engine, provider } = await start(t, kind);
    const [small, large] = [Array.from({ length: 9 }, () => picture()), [5, 5, 5].map((size) => picture(size * MB))];
    await importText(engine, exportWith([small.slice(0, 1).map(inline), small.slice(1).map(inline)])
      + exportWith(large.map((bytes) => [inline(bytes)]), { session: 'agent:main:openai-user:large' }));
    await engine.chat('and?');
    assert.deepEqual(shown(provider), small.slice(1).map(sha256));
    await engine.chat('and?', { user: 'large' });
    assert.deepEqual(shown(provider), large.slice(1).map(sha256));
  });

  test(`${kind}: a turn that is taken up again has all of its pictures`, async (t) => {
    const calls = Array.from({ length: 9 }, (_, n) => ({ name: 'read', arguments: { path: `${n}.png` } }));
    const pictures = calls.map(() => picture());
    const { engine, provider } = await start(t, kind, {
      config: { agents: { main: { workspace: './work', tools: ['read'] } } },
      files: Object.fromEntries(pictures.map((bytes, n) => [`work/${n}.png`, bytes])),
      script: () => [{ calls }, never, 'done'][provider.requests.length - 1],
    });
    const answer = engine.chat('look');
    await until(() => provider.requests.length === 2);
    process.kill(engine.workerPid('main'), 'SIGKILL');
    assert.equal((await answer).reply, 'done');
    assert.deepEqual(shown(provider), pictures.map(sha256));
  });

  test(`${kind}: pictures that version 1 kept in its lines are not all held in memory`, async (t) => {
    const { engine, provider, inside } = await start(t, kind);
    await engine.chat('first');
    await engine.stop();
    const photo = picture(MB);
    inside.add(Array.from({ length: 60 }, (_, n) => JSON.stringify({ turn: `t${n}`, role: 'user', images: [inline(photo)] })));
    await engine.start();
    await engine.chat('and?');
    assert.deepEqual([lastTexts(provider)[0], shown(provider)], ['first', Array(3).fill(sha256(photo))]);
    if (!isSanitized(engine)) assert.ok(peakMb(engine) < 60, `${peakMb(engine)} MB`);
  });

  for (const harm of ['lose', 'damage']) {
    test(`${kind}: to ${harm} a blob costs only its picture, which can be sent again`, async (t) => {
      const { engine, provider, inside } = await start(t, kind);
      const [spoilt, sound] = [picture(), picture()];
      await engine.chat(withPictures('look', spoilt, sound));
      inside[harm](sha256(spoilt));
      assert.equal((await engine.chat('and?')).reply, 're: and?');
      assert.deepEqual(shown(provider), [sha256(sound)]);
      assert.match(lastTexts(provider)[0], GONE);
      assert.equal((await engine.waitForLog(/missing or damaged/)).sha256, sha256(spoilt));
      const { status, stderr } = await engine.run(['sessions', 'export', 'main', 'gateway.bin']);
      assert.deepEqual([status, stderr.includes(sha256(spoilt))], [0, true]);
      await engine.chat(withPictures('again', spoilt));
      await engine.chat('and?');
      assert.deepEqual(shown(provider), [spoilt, sound, spoilt].map(sha256));
    });
  }

  test(`${kind}: a line cannot name the blob of another conversation, or any other file`, async (t) => {
    const { engine, provider } = await start(t, kind);
    const photo = picture();
    await engine.chat(withPictures('private', photo), { user: 'other' });
    const names = [sha256(photo), ...blobFiles(engine).map((file) => `../${file.split('/').slice(-2).join('/')}`)];
    const named = names.map((name) => ({ type: 'picture', mediaType: 'image/png', sha256: name, bytes: photo.length }));
    await importText(engine, exportWith([[inline(picture())], named]));
    await engine.chat('and?');
    assert.deepEqual([shown(provider).length, shown(provider).includes(sha256(photo))], [1, false]);
  });

  test(`${kind}: an export has the bytes, and gives back what was not base64 as it came`, async (t) => {
    const { engine, inside } = await start(t, kind);
    const photo = picture();
    const odd = ['AAAA-_AA', 'AAAAA', 'AAAA\nAAAA', 'not base64!'].map((base64) => ({ ...inline(photo), base64 }));
    const text = exportWith([[inline(photo), { type: 'file', name: 'a.pdf', mediaType: 'application/pdf', base64: btoa('%PDF') }], odd]);
    await importText(engine, text);
    assert.deepEqual(inside.names().sort(), [sha256(photo), sha256('%PDF')].sort());
    assert.equal(await exportOf(engine), text);
  });

  test(`${kind}: delete and forget erase the bytes, but not another's copy of them`, async (t) => {
    const { engine, provider, inside } = await start(t, kind);
    const [own, common] = [picture(), picture()];
    await engine.chat(withPictures('look', common));
    for (const erase of [['sessions', 'delete', 'main', 'agent:main:openai-user:pat'], ['forget', 'openai-user', 'pat']]) {
      await engine.chat(withPictures('look', own, common), { user: 'pat' });
      assert.equal(inside.names().length, 3);
      await engine.command(...erase, 'gateway.bin');
      assert.deepEqual([inside.names(), holding(engine, own)], [[sha256(common)], []]);
    }
    await engine.chat('and?');
    assert.deepEqual(shown(provider), [sha256(common)]);
  });

  test(`${kind}: retention removes the bytes with their session`, async (t) => {
    const { engine, inside } = await start(t, kind);
    const [old, kept] = [picture(), picture()];
    await importText(engine, exportWith([[inline(old)]], { session: 'agent:main:old', createdMs: 1, oneOff: true }));
    await engine.chat(withPictures('look', kept));
    await engine.waitForLog('old sessions removed');
    assert.deepEqual(inside.names(), [sha256(kept)]);
  });

  test(`${kind}: a backup has the bytes`, async (t) => {
    const { engine, provider, redis } = await start(t, kind);
    const photo = picture();
    await engine.chat(withPictures('look', photo));
    await engine.command('backup', 'copy', 'gateway.bin');
    await restore(engine, redis, 'copy');
    await engine.chat('and?');
    assert.deepEqual(shown(provider), [sha256(photo)]);
  });
}

test('a move takes the bytes from store to store, and leaves none', async (t) => {
  const [{ engine, provider }, redis] = [await start(t, 'sqlite'), await startRedis(t)];
  const photo = picture();
  await engine.chat(withPictures('look', photo));
  for (const [store, counts] of [['file', [0, 1, 0]], [redis.url, [0, 0, 1]], ['sqlite', [1, 0, 0]]]) {
    await engine.reload(onStore(store));
    await sessions(engine, 'move', 'main');
    assert.deepEqual(KINDS.map((kind) => insides[kind]({ engine, redis }).names().length), counts);
    await engine.chat('and?');
    assert.deepEqual(shown(provider), [sha256(photo)]);
  }
});

test('cluster import brings the bytes, and each node sees what another stored', async (t) => {
  const { config, provider, newNode, addNode } = await startCluster(t, { size: 0 });
  const old = await newNode('a', { config: merge(config, { cluster: undefined }) }).start();
  const photos = [picture(), picture()];
  await old.chat(withPictures('look', photos[0]));
  await old.stop();
  old.compile(config);
  await old.command('cluster', 'import', 'gateway.bin', '--node', 'a');
  const other = await addNode('b');
  await other.chat(withPictures('look', photos[1]));
  await other.stop();
  await (await old.start()).chat('and?');
  assert.deepEqual(shown(provider), photos.map(sha256));
});

test('file: a blob that cannot be read is left out of a turn, but fails a backup', async (t) => {
  const { engine, provider } = await start(t, 'file');
  await engine.chat(withPictures('look', picture()));
  const [file] = blobFiles(engine);
  fs.rmSync(file);
  fs.mkdirSync(file);
  await engine.chat('and?');
  assert.match(lastTexts(provider)[0], GONE);
  assert.match((await engine.run(['backup', 'copy', 'gateway.bin'])).stderr, /cannot read .*\.blobs/);
});

test('file: a picture that does not fit on the disk leaves nothing', async (t) => {
  const { engine } = await start(t, 'file', { wrap: ['prlimit', '--fsize=500000'] });
  assert.equal((await engine.chat(withPictures('look', picture(), picture(600_000)))).status, 503);
  assert.deepEqual(fs.readdirSync(engine.path('state/agents/main/sessions')), []);
});

for (const [what, harm] of Object.entries({ 'was deleted by hand': fs.rmSync, 'a crash left empty': fs.truncateSync })) {
  test(`file: forget erases the blobs of a file that ${what}`, async (t) => {
    const { engine } = await start(t, 'file');
    await engine.chat(withPictures('look', picture()));
    harm(filesIn(engine.stateDir).find((file) => file.endsWith('.jsonl')));
    await engine.command('forget', 'openai-user', 'owner', 'gateway.bin');
    assert.deepEqual(blobFiles(engine), []);
  });
}
