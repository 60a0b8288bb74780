// The manual's pages, and the fenced blocks in them.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import { readSource, sourceDir } from '../support/programs.mjs';

export const pages = fs.readdirSync(`${sourceDir}/doc`).filter((name) => name.endsWith('.md'))
  .map((name) => `doc/${name}`);

function blocksOf(page) {
  const whole = readSource(page);
  return [...whole.matchAll(/^( *)```(\w+)\n(.*?)^\1```$/gms)].map(({ 1: indent, 2: language, 3: body, index }) => {
    const above = whole.slice(0, index);
    return {
      page,
      language,
      place: `${page}:${above.split('\n').length}`,
      caption: above.trimEnd().split('\n').at(-1),
      text: body.replace(new RegExp(`^${indent}`, 'gm'), ''),
    };
  });
}

/** The blocks in a language that pass a test. There must be some, so that no check is lost unnoticed. */
export function blocks(language, keep = () => true) {
  const found = pages.flatMap(blocksOf).filter((block) => block.language === language && keep(block));
  assert.ok(found.length > 0, `no ${language} block fits ${keep}`);
  return found;
}

export const on = (...names) => ({ page }) => names.some((name) => page === `doc/${name}.md`);
