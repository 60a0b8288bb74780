// A secret that cannot be had, or is saved oddly: the cause is named, and no secret goes astray.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import { test } from 'node:test';
import { startEngine } from '../support/engine.mjs';
import { OPENAI_KEY } from '../support/provider.mjs';
import { scratch, writeFiles } from '../support/programs.mjs';
import { serve } from '../support/servers.mjs';
import { startAgent } from '../tools/support.mjs';

const SECRET = 'sk-other-6e1d9c4a7b30f582';

const withProvider = (oa) => ({ models: { providers: { oa } } });
const from = (source, id) => ({
  ...withProvider({ apiKey: { source: source.source, provider: 'vault', id } }),
  secrets: { providers: { vault: source } },
});
const inFile = from({ source: 'file', path: './keys.json', mode: 'json' }, '/oa/key');
const noProgram = `${scratch({ program: 'no script' })}/program`;
fs.chmodSync(noProgram, 0o700);

for (const [what, config, content, cause] of [
  ['an unset variable inside a key', withProvider({ apiKey: 'key-${ABSENT}' }), undefined, /ABSENT is not set/],
  ['a missing file', inFile, undefined, /keys\.json.*No such file/],
  ['a file that is not JSON', inFile, `{"oa": {"key": ${SECRET}}}`, /keys\.json.*not valid JSON/],
  ['a file that lacks the key', inFile, { oa: { other: SECRET } }, /has no text at \/oa\/key/],
  ['a key that is not text', inFile, { oa: { key: [SECRET] } }, /has no text at \/oa\/key/],
  ['a blank key', inFile, { oa: { key: ' \n' } }, /it is empty/],
  ['a program that cannot be run', from({ source: 'exec', command: noProgram }, 'oa'), undefined, /Exec format error/],
]) {
  test(`${what} is named, and the provider gets no request`, async (t) => {
    const { engine, provider } = await startEngine(t, { config, files: content && { 'keys.json': content } });
    assert.match(engine.logged(/^secret missing/)[0].cause, cause);
    const answer = await engine.chat('hi');
    assert.match(answer.json.error.message, /is not set/);
    assert.deepEqual(provider.requests, []);
    assert.ok(!JSON.stringify([engine.log, answer.text]).includes(SECRET));
  });
}

test('.env is read as people write it', async (t) => {
  const { engine, provider } = await startEngine(t, { config: withProvider({ apiKey: 'key-${KEY}' }) });
  for (const [text, key] of [
    ['# KEY=old\n\nexport KEY = one # the new one\n', 'one'],
    ['\ufeffKEY=two\r\nstray words\r\n', 'two'],
    ['OTHER="a\nKEY=inside"\nKEY=\t\'th#ree\'\nLAST="\nKEY=inside"', 'th#ree'],
    ['KEY="four\\r\\n"', 'four'],
  ]) {
    writeFiles(engine.dir, { '.env': text });
    await engine.reload();
    await engine.chat('hi');
    assert.equal(provider.requests.at(-1).headers.authorization, `Bearer key-${key}`);
  }
});

test('.env saved as UTF-16 is refused by name, and the old key stays in use', async (t) => {
  const config = withProvider({ apiKey: 'key-${KEY}' });
  const { engine, provider } = await startEngine(t, { config, files: { '.env': 'KEY=old' } });
  writeFiles(engine.dir, { '.env': Buffer.from('\ufeffKEY=new', 'utf16le') });
  assert.match((await engine.reload()).cause, /\.env is not UTF-8/);
  await engine.chat('hi');
  assert.equal(provider.requests[0].headers.authorization, 'Bearer key-old');
});

test('a key with a line break in it adds no header', async (t) => {
  const config = withProvider({ apiKey: 'key-${KEY}' });
  const { engine, provider } = await startEngine(t, { config, files: { '.env': 'KEY="a\\r\\nX-Added: b"' } });
  assert.match((await engine.chat('hi')).json.error.message, /line break/);
  assert.deepEqual(provider.requests, []);
});

test('an Authorization header in the config takes the place of the key', async (t) => {
  const config = withProvider({ headers: { authorization: `Basic ${SECRET}` } });
  const { engine, provider } = await startEngine(t, { config });
  await engine.chat('hi');
  assert.equal(provider.requests[0].headers.authorization, `Basic ${SECRET}`);
  assert.ok(!JSON.stringify(provider.requests).includes(OPENAI_KEY));
});

test('an MCP server whose header lacks its secret is not called', async (t) => {
  let requests = 0;
  const { url } = await serve(t, (request, response) => response.end(`${requests++}`));
  const server = { url, transport: 'streamable-http', headers: { Authorization: 'Bearer ${ABSENT}' } };
  const config = { mcp: { servers: { s: server } } };
  const { engine, greet } = await startAgent(t, { agent: { tools: ['s__*'] }, config });
  await greet();
  assert.match((await engine.waitForLog(/^MCP/)).cause, /Authorization is not set/);
  assert.equal(requests, 0);
});

test('a skill that lacks its secret is not run', async (t) => {
  const skills = [{ name: 'refund', description: 'Refunds', script: './refund.sh', env: { TOKEN: '${ABSENT}' } }];
  const { call } = await startAgent(t, { agent: { skills }, files: { 'refund.sh': 'echo ran' } });
  assert.match(await call('refund'), /^Error: .*secret .* is missing/);
});
