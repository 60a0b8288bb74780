// Saves a state folder or a Redis as text, and makes it again. Nothing here knows the engine's tables or keys.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { writeFiles } from '../support/programs.mjs';

const INDEX = 'index.jsonl';
const PRAGMAS = ['application_id', 'user_version', 'journal_mode'];

const toLines = (values) => values.map((value) => `${JSON.stringify(value)}\n`).join('');
const readLines = (file) => fs.readFileSync(file, 'utf8').split('\n').filter(Boolean).map((line) => JSON.parse(line));
const sqlite = (file, input) => execFileSync('sqlite3', ['-bail', file], { input, encoding: 'utf8' });
const isDatabase = (name) => name.endsWith('.sqlite');

/** The files and folders below root, each folder before its contents. */
export function entriesIn(root, folder = '') {
  return fs.readdirSync(path.join(root, folder)).sort().flatMap((base) => {
    const name = path.join(folder, base);
    const status = fs.lstatSync(path.join(root, name));
    if (status.isDirectory()) return [{ name, status }, ...entriesIn(root, name)];
    return status.isFile() ? [{ name, status }] : [];
  });
}

const dumpOf = (file) => sqlite(file, '.dump')
  + PRAGMAS.map((name) => `PRAGMA ${name}=${sqlite(file, `PRAGMA ${name}`).trim()};\n`).join('');

/** A database becomes NAME.sql, which includes its WAL. The index has what git would lose: modes, times and folders. */
export function saveFolder(from, to) {
  const entries = entriesIn(from).filter(({ name }) => !/-(wal|shm)$/.test(name));
  for (const { name } of entries.filter(({ status }) => status.isFile())) {
    const file = path.join(from, name);
    writeFiles(to, isDatabase(name) ? { [`${name}.sql`]: dumpOf(file) } : { [name]: fs.readFileSync(file) });
  }
  writeFiles(to, { [INDEX]: toLines(entries.map(({ name, status }) => (
    { name, type: status.isFile() ? 'file' : 'folder', mode: (status.mode & 0o777).toString(8), modified: status.mtime }))) });
}

export function loadFolder(from, to) {
  fs.mkdirSync(to, { mode: 0o700 });
  for (const { name, type, mode, modified } of readLines(path.join(from, INDEX))) {
    const [saved, file] = [path.join(from, name), path.join(to, name)];
    if (type === 'folder') fs.mkdirSync(file);
    else if (isDatabase(name)) sqlite(file, fs.readFileSync(`${saved}.sql`));
    else fs.copyFileSync(saved, file);
    fs.chmodSync(file, mode);
    fs.utimesSync(file, new Date(modified), new Date(modified));
  }
}

const pairsOf = (flat) => flat.flatMap((item, at) => (at % 2 ? [] : [[item, flat[at + 1]]]));

function readStream(ask, key) {
  const { entries, groups, 'last-generated-id': lastId } = ask('XINFO', 'STREAM', key, 'FULL', 'COUNT', 0);
  return {
    lastId,
    entries: Object.fromEntries(entries.map(([id, fields]) => [id, Object.fromEntries(pairsOf(fields))])),
    groups: groups.map((group) => ({
      name: group.name,
      lastId: group['last-delivered-id'],
      consumers: group.consumers.map(({ name }) => name),
      pending: group.pending.map(([id, consumer, deliveredMs, deliveries]) => ({ id, consumer, deliveredMs, deliveries })),
    })),
  };
}

const writeStream = (key, { lastId, entries, groups }) => [
  ['XADD', key, 'MAXLEN', 0, '0-1', 'so that an empty stream', 'exists'],
  ...Object.entries(entries).map(([id, fields]) => ['XADD', key, id, ...Object.entries(fields).flat()]),
  ['XSETID', key, lastId],
  ...groups.flatMap((group) => [
    ['XGROUP', 'CREATE', key, group.name, group.lastId],
    ...group.consumers.map((name) => ['XGROUP', 'CREATECONSUMER', key, group.name, name]),
    ...group.pending.map(({ id, consumer, deliveredMs, deliveries }) => (
      ['XCLAIM', key, group.name, consumer, 0, id, 'TIME', deliveredMs, 'RETRYCOUNT', deliveries, 'FORCE', 'JUSTID'])),
  ]),
];

/** read(ask, key) gives a key's value, and write(key, value) the commands that make it again. */
const TYPES = {
  string: { read: (ask, key) => ask('GET', key), write: (key, value) => [['SET', key, value]] },
  list: { read: (ask, key) => ask('LRANGE', key, 0, -1), write: (key, items) => [['RPUSH', key, ...items]] },
  set: { read: (ask, key) => ask('SMEMBERS', key).sort(), write: (key, members) => [['SADD', key, ...members]] },
  hash: { read: (ask, key) => ask('HGETALL', key), write: (key, fields) => [['HSET', key, ...Object.entries(fields).flat()]] },
  zset: {
    read: (ask, key) => ask('ZRANGE', key, 0, -1, 'WITHSCORES'),
    write: (key, scored) => [['ZADD', key, ...scored.flatMap(([member, score]) => [score, member])]],
  },
  stream: { read: readStream, write: writeStream },
};

/** A line for each key. */
export function redisAsText(redis) {
  const ask = (...words) => JSON.parse(redis.cli('--json', ...words));
  return toLines(ask('KEYS', '*').sort().map((key) => {
    const [type, expiresMs] = [ask('TYPE', key), ask('PEXPIRETIME', key)];
    return { key, type, ...(expiresMs > 0 && { expiresMs }), value: TYPES[type].read(ask, key) };
  }));
}

export function loadRedis(file, redis) {
  const commands = readLines(file).flatMap(({ key, type, expiresMs, value }) => (
    [...TYPES[type].write(key, value), ...expiresMs ? [['PEXPIREAT', key, expiresMs]] : []]));
  const bulk = (word) => `$${Buffer.byteLength(`${word}`)}\r\n${word}\r\n`;
  const input = commands.map((words) => `*${words.length}\r\n${words.map(bulk).join('')}`).join('');
  assert.match(execFileSync('redis-cli', ['-p', redis.port, '--pipe'], { input, encoding: 'utf8' }), /errors: 0,/);
}
