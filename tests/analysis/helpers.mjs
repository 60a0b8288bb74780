// Text that would be markup or a command in some format, a browser, and what the property tests share.
import { execFileSync } from 'node:child_process';
import { chromium } from 'playwright-core';

export const HOSTILE = '<img src=x onerror=a()>"\'`|&amp;%0a\\n](x) @all #1\n::error::b';
/** The same as every format shows it, with its line break as a visible escape. */
export const HOSTILE_SHOWN = HOSTILE.replace('\n', '\\n');

export async function openPage(t) {
  const executablePath = execFileSync('sh', ['-c', 'command -v chromium'], { encoding: 'utf8' }).trim();
  const browser = await chromium.launch({ executablePath });
  t.after(() => browser.close());
  return browser.newPage();
}

/** Of a property test. */
export const ROUNDS = Number(process.env.OCL_ROUNDS ?? 60);

/** Every object that has one of the choices for each key. */
export const product = (choices) => Object.entries(choices).reduce(
  (rows, [key, values]) => rows.flatMap((row) => values.map((value) => ({ ...row, [key]: value }))), [{}]);
