// What the manual quotes and points to is there.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { test } from 'node:test';
import { readSource, sourceDir } from '../support/programs.mjs';
import { blocks, pages } from './pages.mjs';

const exists = (name) => fs.existsSync(`${sourceDir}/${name}`);
const squeeze = (text) => text.trim().replace(/\s+/g, ' ');

const anchorsOf = (page) => [...readSource(page).matchAll(/^#+ (.*)/gm)]
  .map(([, title]) => title.toLowerCase().replace(/[^\w -]/g, '').replaceAll(' ', '-'));

for (const { place, text } of blocks('c')) {
  test(`the code at ${place} is in the file that it names`, () => {
    const [, file, excerpt] = text.match(/^\/\* (\S+) \*\/\n(.*)/s);
    const source = squeeze(readSource(file));
    assert.deepEqual(excerpt.split(/^ *\.\.\.$/m).map(squeeze).filter((piece) => !source.includes(piece)), []);
  });
}

test('each link leads to a file, and to a heading if it names one', () => {
  const broken = ['README.md', ...pages].flatMap((page) => (
    [...readSource(page).matchAll(/\]\((?!https?:)([^)#]*)(?:#([^)]+))?\)/g)].filter(([, file, anchor]) => {
      const target = file ? path.join(path.dirname(page), file) : page;
      return !exists(target) || (anchor && !anchorsOf(target).includes(anchor));
    }).map(([link]) => `${page}: ${link}`)));
  assert.deepEqual(broken, []);
});

test('each path in the source tree exists', () => {
  const pattern = /(?<=`)(compiler|engine|grammar|stdlib|tests)\/[a-z\d_./-]*(?=`)/g;
  const named = pages.flatMap((page) => readSource(page).match(pattern) ?? []);
  assert.ok(named.length > 0);
  assert.deepEqual(named.filter((name) => !exists(name)), []);
});
