// The manual against the tables that it describes.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import { test } from 'node:test';
import { sourceDir } from '../support/programs.mjs';

const read = (name) => fs.readFileSync(`${sourceDir}/${name}`, 'utf8');

test('the manual has each limit with its default', () => {
  const rows = [...read('stdlib/artifact/limits.def').matchAll(/^LIMIT\((\w+), (\d+), \d+, \d+, "(.*)"\)/gm)]
    .map(([, name, value, meaning]) => `| \`${name}\` | ${value} | ${meaning} |`);
  assert.ok(rows.length > 0);
  assert.deepEqual(rows.filter((row) => !read('doc/engine.md').includes(row)), []);
});

test('each link between pages leads somewhere', () => {
  const pages = ['README.md', ...fs.readdirSync(`${sourceDir}/doc`).filter((name) => name.endsWith('.md')).map((name) => `doc/${name}`)];
  const targets = pages.flatMap((page) => [...read(page).matchAll(/\]\((?!https?:|#)([^)#]+)/g)]
    .map(([, link]) => new URL(link, `file://${sourceDir}/${page}`)));
  assert.deepEqual(targets.filter((target) => !fs.existsSync(target)).map(String), []);
});
