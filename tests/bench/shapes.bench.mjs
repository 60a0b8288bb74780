// occ on configs that are large in one odd way. Four times the size should take about four times as long.
import fs from 'node:fs';
import { occPath, scratch } from '../support/programs.mjs';
import { printTable, timeOnce } from './measure.mjs';

const SIZES = [4000, 16_000];
const COMMANDS = { check: 'check whole/config', diff: 'diff whole/config half/config' };

const list = (count, item) => Array.from({ length: count }, (_, n) => item(n));
const object = (count, entry) => Object.fromEntries(list(count, entry));
const DEEP = '['.repeat(120) + ']'.repeat(120);
const pair = { list: [{ id: 'a0', default: true }, { id: 'a1' }] };
const bound = (count, match) => list(count, (n) => ({ agentId: `a${n % 2}`, match: match(n) }));

/** Each gives the files of a config of some size. */
const SHAPES = {
  'misspelt keys': (size) => ({ config: { agents: object(size, (n) => [`a${n}`, { modle: 'x' }]) } }),
  'errors on one line': (size) => ({
    config: JSON.stringify({ agents: object(size, (n) => [`a${n}`, { model: 5 }]) }),
  }),
  'deep nesting': (size) => ({
    config: `{plugins:{entries:{x:{config:{${list(size / 20, (n) => `k${n}:${DEEP}`)}}}}}}`,
  }),
  'a long string': (size) => ({ config: { agents: { a: { system_prompt: 'a "café" '.repeat(size * 50) } } } }),
  includes: (size) => ({
    config: { $include: list(size / 4, (n) => `./${n}`) },
    ...object(size / 4, (n) => [n, { agents: { [`a${n}`]: {} } }]),
  }),
  'unknown tools': (size) => ({ config: { tools: { deny: list(size, (n) => `tool${n}`) } } }),
  channels: (size) => ({
    config: {
      agents: pair,
      channels: object(size, (n) => [`c${n}`, {}]),
      bindings: bound(size, (n) => ({ channel: `c${n}`, accountId: 'other' })),
    },
  }),
  'roles in one server': (size) => ({
    config: { agents: pair, bindings: bound(size, (n) => ({ channel: 'discord', guildId: '1', roles: [`${n}`] })) },
  }),
  'rooms by id and by name': (size) => ({
    config: {
      agents: object(size, (n) => [`a${n}`, { bindings: [{ channel: 'slack', channels: [`#r${n}`, `C${n}`] }] }]),
    },
  }),
};

const within = (folder, files) => Object.entries(files).map(([name, content]) => [`${folder}/${name}`, content]);

export default function run() {
  const title = 'Odd shapes, ms; diff compares with the config of half the size';
  printTable(title, Object.entries(SHAPES).map(([shape, make]) => {
    const row = { shape };
    for (const size of SIZES) {
      const cwd = scratch(Object.fromEntries([...within('whole', make(size)), ...within('half', make(size / 2))]));
      for (const [name, command] of Object.entries(COMMANDS)) {
        row[`${name} ${size.toLocaleString('en')}`] = timeOnce([occPath, ...command.split(' ')], cwd).ms;
      }
      fs.rmSync(cwd, { recursive: true });
    }
    return row;
  }));
}
