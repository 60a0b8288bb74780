// What compiling writes, what it leaves alone, and which artifacts are refused.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { test } from 'node:test';
import { occ, scratch, sourceDir, writeFiles } from '../support/programs.mjs';
import { ARTIFACT, CONFIG, compile, occOn } from './helpers.mjs';

const SECRETS = `${ARTIFACT}.secrets`;
const company = fs.readFileSync(path.join(sourceDir, 'examples/company', CONFIG), 'utf8');
const read = (...parts) => fs.readFileSync(path.join(...parts));

const withSecrets = {
  env: { vars: { OPENAI_API_KEY: 'MARKER-variable' } },
  gateway: { auth: { token: 'MARKER-gateway' }, bridge_token: '${FROM_OUTSIDE}' },
  channels: {
    telegram: { botToken: 'MARKER-bot', apiRoot: 'https://user:MARKER-root@proxy.example' },
    slack: { botToken: { source: 'exec', provider: 'vault', id: 'slack' } },
    discord: { apiRoot: 'https://relay.example/MARKER-0123456789abcdef01234567/v10' },
  },
  models: {
    providers: {
      own: {
        baseUrl: 'https://own.example/v1?key=MARKER-url',
        apiKey: 'MARKER-key',
        headers: { 'X-Key': 'MARKER-header ${FROM_OUTSIDE}' },
        params: { extra_body: { nested: { api_key: 'UNSENT-MARKER' } } },
        models: [{ id: 'm', name: 'M' }],
      },
    },
  },
  secrets: {
    providers: { vault: { source: 'exec', command: '/bin/ask', args: ['MARKER-unlock'], env: { KEY: 'MARKER-asker' } } },
  },
  mcp: {
    servers: {
      local: { command: 'serve', args: ['--key', 'MARKER-argument'], env: { KEY: 'MARKER-mcp' } },
      hosted: { url: 'https://mcp.example/MARKER-path/mcp' },
    },
  },
  agents: {
    a: {
      tools: ['github', 'bundle-mcp'],
      github: { token: 'MARKER-github' },
      session_store: 'redis://:MARKER-redis@cache.example',
      sandbox: { docker: { env: { KEY: 'MARKER-sandbox' } } },
      skills: [{ name: 's', script: 's.js', env: { KEY: 'MARKER-skill' } }],
    },
  },
};
const env = { FROM_OUTSIDE: 'MARKER-outside' };

function altered(bytes, offset) {
  const copy = Buffer.from(bytes);
  copy[offset] ^= 1;
  return copy;
}

for (const [name, damage, message] of [
  ['cut in its header', (bytes) => bytes.subarray(0, 40), /truncated/],
  ['one byte short', (bytes) => bytes.subarray(0, -1), /truncated/],
  ['one byte long', (bytes) => Buffer.concat([bytes, Buffer.of(0)]), /damaged/],
  ['altered', (bytes) => altered(bytes, bytes.length >> 1), /checksum/],
  ['of another version', (bytes) => altered(bytes, 8), /recompile/],
  ['of other record layouts', (bytes) => altered(bytes, 16), /recompile/],
]) {
  test(`an artifact that is ${name} is refused`, () => {
    const cwd = scratch({ [ARTIFACT]: damage(compile(company).bytes) });
    const { status, stdout, stderr } = occ(['table', ARTIFACT], { cwd });
    assert.match(stderr, message);
    assert.deepEqual([status, stdout], [2, '']);
  });
}

for (const [name, text] of [
  ['a byte order mark', `\ufeff${company}`],
  ['CRLF', company.replaceAll('\n', '\r\n')],
  ['tabs', company.replace(/^ +/gm, '\t')],
  ['a long bare id', company.replace('"410000000000000911"', '410000000000000911')],
]) {
  test(`a config with ${name} gives the same bytes`, () => {
    assert.deepEqual(compile(text).bytes, compile(company).bytes);
  });
}

test("a config's name and folder do not reach the artifact", () => {
  const cwd = scratch({ 'deep/er/other.json5': company });
  assert.equal(occ(['deep/er/other.json5', '-o', 'deep/er/out'], { cwd }).stderr, '');
  assert.deepEqual(read(cwd, 'deep/er/out'), compile(company).bytes);
});

test('an output in another folder gets a warning only if there are relative paths', () => {
  const args = [CONFIG, '-o', path.join(scratch(), ARTIFACT)];
  assert.match(occOn({ agents: { a: { workspace: 'here' } } }, args).stderr, /in the artifact's folder.*output-folder/);
  assert.equal(occOn({ agents: { a: { workspace: '~/there' } } }, args).stderr, '');
});

test('a failed compile leaves the old files as they were', () => {
  const { cwd, bytes } = compile(withSecrets);
  const secrets = read(cwd, SECRETS);
  writeFiles(cwd, { [CONFIG]: { gateway: { default_agent: 'ghost' } } });
  assert.equal(occ([CONFIG, '-o', ARTIFACT], { cwd }).status, 1);
  assert.deepEqual([read(cwd, ARTIFACT), read(cwd, SECRETS)], [bytes, secrets]);
});

test('the artifact is not replaced if its secrets cannot be written', () => {
  const cwd = scratch({ [CONFIG]: withSecrets, [ARTIFACT]: 'old', [`${SECRETS}/in-the-way`]: '' });
  assert.equal(occ([CONFIG, '-o', ARTIFACT], { cwd }).status, 2);
  assert.equal(read(cwd, ARTIFACT).toString(), 'old');
  assert.deepEqual(fs.readdirSync(cwd).sort(), [ARTIFACT, SECRETS, CONFIG]);
});

test('literal secrets go to a file that only its owner reads', () => {
  const { cwd } = compile(withSecrets, { env });
  assert.equal(fs.statSync(path.join(cwd, SECRETS)).mode & 0o777, 0o600);
  for (const marker of JSON.stringify(withSecrets).match(/MARKER-\w+/g)) {
    assert.ok(read(cwd, SECRETS).includes(marker), marker);
  }
  assert.ok(!read(cwd, SECRETS).includes(env.FROM_OUTSIDE));
});

test('no secret is in the artifact or in any output, and the config keeps its bytes', () => {
  const { cwd, bytes, stderr } = compile(withSecrets, { env });
  const outputs = [['check'], ['check', '--target', 'openclaw'], ['table'], ['manifest'], ['route', '--channel', 'x']]
    .map((args) => JSON.stringify(occ([...args, CONFIG], { cwd, env })));
  assert.doesNotMatch([bytes, stderr, ...outputs].join(), /MARKER/);
  assert.equal(read(cwd, CONFIG).toString(), JSON.stringify(withSecrets, null, 2));
});

test('a secrets file that is no longer needed is removed', () => {
  const { cwd } = compile(withSecrets);
  writeFiles(cwd, { [CONFIG]: {} });
  occ([CONFIG, '-o', ARTIFACT], { cwd });
  assert.deepEqual(fs.readdirSync(cwd).sort(), [ARTIFACT, CONFIG]);
});

test('the output may not be the config, a link to it, or a file that it includes', () => {
  const cwd = scratch({ [CONFIG]: '{ agents: { $include: "agents.json" } }', 'agents.json': '{}' });
  fs.symlinkSync(CONFIG, path.join(cwd, 'link'));
  for (const output of [`./${CONFIG}`, 'link', 'agents.json']) {
    assert.match(occ([CONFIG, '-o', output], { cwd }).stderr, /would replace the config/);
  }
  assert.equal(read(cwd, 'agents.json').toString(), '{}');
});

test('a variable that the engine needs must be set when compiling, but not when checking', () => {
  const config = { agents: { a: { system_prompt: 'You work for ${SHOP}.', name: '${UNUSED}' } } };
  const { status, stderr } = occOn(config, [CONFIG, '-o', ARTIFACT]);
  assert.match(stderr, /error: SHOP is not set/);
  assert.equal(status, 1);
  assert.equal(occOn(config, ['check', '--strict', CONFIG]).status, 0);
  assert.ok(compile(config, { env: { SHOP: 'Fernleaf' } }).bytes.includes('You work for Fernleaf.'));
});
