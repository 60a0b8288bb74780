// The configs in the two manuals compile, and admit the message that each says will be answered.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import { test } from 'node:test';
import { occ, scratch, sourceDir } from '../support/programs.mjs';

const firstMessages = {
  discord: ['--guild', '410000000000000001', '--peer', 'channel:410000000000000011'],
  slack: ['--peer', 'channel:C0123456789'],
};

for (const [channel, where] of Object.entries(firstMessages)) {
  test(`the configs in doc/${channel}.md work`, () => {
    const page = fs.readFileSync(`${sourceDir}/doc/${channel}.md`, 'utf8');
    const folders = [...page.matchAll(/```json5\n([^`]*)```/g)].map(([, text]) => scratch({ 'openclaw.json': text }));
    for (const cwd of folders) assert.equal(occ(['openclaw.json', '-o', 'gateway.bin'], { cwd }).status, 0);
    const { stdout } = occ(['route', 'gateway.bin', '--channel', channel, ...where, '--sender', '1', '--mentioned'],
      { cwd: folders[0] });
    assert.match(stdout, /helper[^]*groupPolicy lets the room and the sender in/);
  });
}
