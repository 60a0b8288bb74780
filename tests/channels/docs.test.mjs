// The first config in each of the two manuals admits the message that it says will be answered.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { blocks, on } from '../docs/pages.mjs';
import { occ } from '../support/programs.mjs';

const firstMessages = {
  discord: ['--guild', '410000000000000001', '--peer', 'channel:410000000000000011'],
  slack: ['--peer', 'channel:C0123456789'],
};

for (const [channel, where] of Object.entries(firstMessages)) {
  test(`the config in doc/${channel}.md lets a mention through`, () => {
    const input = blocks('json5', on(channel))[0].text;
    const { stdout } = occ(['route', '-', '--channel', channel, ...where, '--sender', '1', '--mentioned'], { input });
    assert.match(stdout, /helper[^]*groupPolicy lets the room and the sender in/);
  });
}
