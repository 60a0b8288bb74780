// Text that would be markup, a command or a line of its own in some format, and a browser.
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
