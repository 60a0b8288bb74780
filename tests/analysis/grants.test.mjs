// What `occ diff` says when an agent gains a way out, and that it shows no secret in saying so.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { occ, scratch } from '../support/programs.mjs';

const SECRET = 'sk-live-8c2f6a1e9d4b7053';

function diff(before, after, format) {
  return occ(['diff', '--format', format, 'before', 'after'], { cwd: scratch({ before, after, 'refund.sh': '' }) });
}

const agent = (settings, rest) => ({ agents: { a: { default: true, tools: ['s__*'], ...settings } }, ...rest });
const server = (s) => agent({}, { mcp: { servers: { s } } });
const skill = { name: 'refund', description: 'Refunds', script: './refund.sh', network: true, env: { TOKEN: SECRET } };

for (const [what, after, gains] of [
  ['a local MCP server', server({ command: 'crm', args: ['--key', SECRET], env: { KEY: SECRET } }),
    [/^MCP server s \(crm\)/]],
  ['a remote one', server({ url: `https://crm.example/mcp?key=${SECRET}`, headers: { Authorization: SECRET } }),
    [/^MCP server s /, /^secret .*Authorization/]],
  ['a script', agent({ skills: [skill] }), [/^script .*refund\.sh for refund, with network/, /^secret .*TOKEN/]],
]) {
  test(`${what} is a gain, and its secrets are in no format`, () => {
    const { agents } = JSON.parse(diff(agent(), after, 'json').stdout);
    const found = agents[0].gains.map((gain) => `${gain.kind} ${gain.what}`);
    for (const gain of gains) assert.ok(found.some((text) => gain.test(text)), `${gain} is not in ${found}`);
    for (const format of ['text', 'json', 'markdown']) {
      assert.ok(!JSON.stringify(diff(agent(), after, format)).includes(SECRET), format);
    }
  });
}

test("a change in a room's tools is a difference, and the same tools in another order are none", () => {
  const denying = (deny) => agent({ tools: ['read', 'write'] },
    { channels: { telegram: { groupPolicy: 'open', groups: { '-1001': { tools: { deny } } } } } });
  assert.equal(diff(denying(['read', 'write']), denying(['read']), 'text').status, 1);
  assert.equal(diff(denying(['read', 'write']), denying(['write', 'read']), 'text').status, 0);
});
