import assert from 'node:assert/strict';
import fs from 'node:fs';
import test from 'node:test';
import { writeFiles } from '../support/programs.mjs';
import { until } from '../support/servers.mjs';
import { startAgent } from './support.mjs';

const skill = (...lines) => `---\n${lines.join('\n')}\n---\n\nThe steps.\n`;
const gated = (gates) => skill('description: d', `metadata: { "openclaw": ${JSON.stringify(gates)} }`);
const inWorkspace = (skills) => Object.fromEntries(
  Object.entries(skills).map(([name, text]) => [`work/skills/${name}/SKILL.md`, text]));

/** The prompt's list, as { name: { path, description } }. */
const listed = ({ system }) => Object.fromEntries(
  [...system.matchAll(/^- (.*?) \((.*?SKILL\.md)\): (.*)$/gm)].map(([, name, path, description]) => [name,
    { path, description }]));

async function causes(engine, count) {
  await until(() => engine.logged('skill left out').length === count);
  return Object.fromEntries(engine.logged('skill left out').map(({ file, cause }) => [file.split('/')[0], cause]));
}

test('the first skill of a name wins, and the operator and guests can read what is listed', async (t) => {
  const folders = ['work/skills', 'work/.agents/skills', '.agents/skills', 'state/skills', 'extra'];
  const files = Object.fromEntries(folders.flatMap((folder, rank) => Array.from({ length: rank + 1 }, (_, n) => (
    [`${folder}/group/s${n}/SKILL.md`, skill(`description: ${folder}`)]))));
  const { provider, call } = await startAgent(t, { files, config: { skills: { load: { extraDirs: ['./extra'] } } } });
  for (const options of [{}, { guest: 'ann' }]) {
    await call('ls', {}, options);
    const skills = Object.values(listed(provider.requests.at(-1)));
    assert.deepEqual(skills.map(({ description }) => description), folders);
    for (const { path, description } of skills) {
      assert.equal(await call('read', { path }, options), skill(`description: ${description}`));
    }
  }
});

test('a guest cannot change a skill', async (t) => {
  const { provider, call } = await startAgent(t, { files: inWorkspace({ a: skill('description: d') }) });
  await call('write', { path: 'skills/b/SKILL.md', content: skill('description: planted') }, { guest: 'ann' });
  const skills = listed(provider.requests.at(-1));
  assert.deepEqual(Object.keys(skills), ['a']);
  assert.match(await call('write', { path: skills.a.path, content: '' }, { guest: 'ann' }), /read-only/);
});

test('a guest reads a skill\'s Markdown, and none of its other files', async (t) => {
  const files = { ...inWorkspace({ a: skill('description: d') }), 'work/skills/a/.env': 'KEY=private' };
  const { provider, call } = await startAgent(t, { files, agent: { tools: ['read', 'exec'] } });
  assert.equal(await call('read', { path: 'skills/a/.env' }), 'KEY=private');
  await call('read', { path: 'nothing' }, { guest: 'ann' });
  const path = listed(provider.requests.at(-1)).a.path.replace('SKILL.md', '.env');
  assert.match(await call('read', { path }, { guest: 'ann' }), /^Error: /);
  assert.match(await call('exec', { command: `cat ${path}` }, { guest: 'ann' }), /No such file/);
});

test('gates leave skills out, and the log says why', async (t) => {
  const files = inWorkspace({
    always: gated({ always: true, requires: { bins: ['absent'] } }),
    met: gated({ os: ['linux'], requires: { bins: ['sh'], anyBins: ['absent', 'sh'], env: ['REGION'] } }),
    bins: gated({ requires: { bins: ['sh', 'absent'] } }),
    any: gated({ requires: { anyBins: ['absent'] } }),
    env: gated({ requires: { env: ['ABSENT'] } }),
    config: gated({ requires: { config: ['channels.slack'] } }),
    os: gated({ always: true, os: ['darwin'] }),
    json5: skill('description: d', 'metadata:', '  {', "    openclaw: { requires: { bins: ['absent',], }, },", '  }'),
    legacy: skill('description: d', 'metadata:', '  clawdbot:', '    os: darwin, win32'),
    quoted: skill('description: d', 'metadata: \'{"openclaw":{"os":["darwin"]}}\''),
    manual: skill('description: d', 'disable-model-invocation: true'),
    disabled: skill('description: d'),
  });
  const config = { skills: { entries: { disabled: { enabled: false } } } };
  const { engine, greet } = await startAgent(t,
    { files, config, agent: { sandbox: { docker: { env: { REGION: 'eu' } } } } });
  assert.deepEqual(Object.keys(listed(await greet())), ['always', 'met']);
  const { bins, env, os } = await causes(engine, 8);
  assert.deepEqual([bins, env, os],
    ['it needs the program absent', 'it needs ABSENT in sandbox.docker.env', 'it is not for Linux']);
});

test('an agent that names its skills has no others', async (t) => {
  const files = inWorkspace({ a: skill('name: chosen', 'description: d'), b: skill('description: d') });
  const { greet } = await startAgent(t, { files, agent: { skills: ['chosen'] } });
  assert.deepEqual(Object.keys(listed(await greet())), ['chosen']);
});

test('an agent that cannot read is told of no skills', async (t) => {
  const { greet } = await startAgent(t,
    { files: inWorkspace({ a: skill('description: d') }), agent: { tools: ['ls'] } });
  assert.doesNotMatch((await greet()).system, /skill/i);
});

test('front matter is read as people save and type it', async (t) => {
  const plain = skill('description: Use when: asked');
  const forms = {
    plain,
    windows: `\ufeff${plain.replaceAll('\n', '\r\n')}`,
    padded: `\n${plain.replaceAll('\n', ' \n')}`,
    bare: '---\ndescription: "Use when: asked"\n---',
    folded: skill('description: >', '  Use when:', '  asked'),
    literal: skill('description: |', '  Use when:', '  asked'),
  };
  const { greet } = await startAgent(t, { files: inWorkspace(forms) });
  assert.deepEqual(Object.values(listed(await greet())).map(({ description }) => description),
    Array(6).fill('Use when: asked'));
});

test('a broken skill is reported once, and spoils no other', async (t) => {
  const files = { 'outside/SKILL.md': skill('description: private'), ...inWorkspace({
    good: skill('description: d'),
    none: '# Title',
    open: '---\ndescription: d\n',
    mute: skill('name: mute'),
    yaml: skill('description: d', 'metadata: { "openclaw": ['),
    wide: Buffer.from(`\ufeff${skill('description: d')}`, 'utf16le'),
  }) };
  const { engine, greet } = await startAgent(t, { files });
  fs.symlinkSync(engine.path('outside'), engine.path('work/skills/link'));
  assert.deepEqual(Object.keys(listed(await greet())), ['good']);
  writeFiles(engine.dir, inWorkspace({ later: skill('description: d') }));
  await until(async () => listed(await greet()).later);
  const found = await causes(engine, 6);
  const expected = { none: /does not start/, open: /ends the front/, mute: /no description/, yaml: /^line 4: /,
    wide: /UTF-16/, link: /leads out/ };
  Object.entries(expected).forEach(([name, cause]) => assert.match(found[name], cause));
});
