// The limits that the manual states and no config changes: at each it works, and one past it is refused.
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import { test } from 'node:test';
import { startMemory } from '../memory/support.mjs';
import { startAgents } from '../sandbox/support.mjs';
import { startEngine } from '../support/engine.mjs';
import { cleanEnv, enginePath, occPath, scratch, writeFiles } from '../support/programs.mjs';
import { PICTURE, startAgent } from '../tools/support.mjs';
import { brief, capped, connect, KIB, MIB, times, tryAll, withMcpServer } from './support.mjs';

/** The exit status of occ, and all that it says. */
function run(args, files, { input, mebibytes = 512 } = {}) {
  const cwd = scratch(files);
  const [program, ...rest] = [...capped(mebibytes), occPath, ...args];
  const { status, stdout, stderr } = spawnSync(program, rest,
    { cwd, input, env: cleanEnv(cwd), encoding: 'utf8', maxBuffer: 64 * MIB });
  fs.rmSync(cwd, { recursive: true });
  return `${status} ${stdout}${stderr}`;
}

test('occ', (t) => {
  const check = (config, files, ...args) => run(['check', 'c', ...args], { c: config, ...files });
  const chain = (depth) => Object.fromEntries(
    times(depth, (n) => [`f${n}`, n + 1 < depth ? { $include: `f${n + 1}` } : {}]));
  const route = (message) => run(['route', 'c', '--batch'], { c: {} },
    { input: JSON.stringify({ channel: 'sms', ...message }) });
  const asJson = (config) => JSON.parse(check(config, {}, '--format', 'json').slice(2));
  const mistakes = (count) => ({ bindings: times(count, () => 0) });
  return tryAll(t, [
    ['bytes of a config', 64 * MIB, (size) => check('{}'.padEnd(size)), /^0/, /^[12].*(64 MiB|67108864)/],
    ['bytes of an include', 2 * MIB, (size) => check({ $include: 'f' }, { f: '{}'.padEnd(size) }),
      /^0/, /^1.*(2 MiB|2097152)/],
    ['files', 50_000, (count) => check({ $include: Array(count - 1).fill('f') }, { f: {} }), /^0/, /^1.*50,?000/],
    ['depth of includes', 10, (depth) => check({ $include: 'f0' }, chain(depth)), /^0/, /^1.*more than 10 deep/s],
    ['findings as text', 100, (count) => check(mistakes(count)), /^(?![^]*not shown)1/, /1 .*not shown/],
    ['findings as JSON', 5000, (count) => `${asJson(mistakes(count)).diagnostics.length}`, /^5000$/, /^5000$/],
    ['bytes of an id', 512, (size) => route({ guildId: 'x'.repeat(size) }), /"agentId"/, /guildId.*512/],
    ['roles', 256, (count) => route({ memberRoleIds: times(count, String) }), /"agentId"/, /memberRoleIds.*256/],
  ]);
});

// occ route compiles, verifies and uses an artifact in memory, so nothing large is written.
test('the artifact', (t) => {
  const route = (config, mebibytes, ...facts) => run(['route', 'c', '--channel', 'x', ...facts], { c: config },
    { mebibytes });
  const SIDE = 2048;
  const square = { channel: 'x', channels: times(SIDE, String), roles: times(SIDE, String) };
  const lastCellOf = (cells) => {
    const more = times(cells - SIDE ** 2, (n) => ({ channel: `y${n}` }));
    return route({ agents: { main: { default: true }, bound: { bindings: [square, ...more] } } },
      more.length ? 64 : 1024, '--peer', `channel:${SIDE - 1}`, '--role', `${SIDE - 1}`);
  };
  const defaults = { sandbox: { runtime: 'docker', docker: { setupCommand: 'x'.repeat(4 * MIB) } } };
  const entries = (count) => Object.fromEntries(times(count, (n) => [`a${n}`, { default: !n, tools: ['shell'] }]));
  const startOnZeros = (size) => {
    const cwd = scratch({ sparse: '' });
    fs.truncateSync(`${cwd}/sparse`, size);
    const [program, ...rest] = [...capped(), enginePath, 'sparse', '--state-dir', 'state', '--listen', '127.0.0.1:0'];
    return spawnSync(program, rest, { cwd, env: cleanEnv(cwd), encoding: 'utf8' }).stderr;
  };
  return tryAll(t, [
    ['cells', SIDE ** 2, lastCellOf, /^0 agent: +bound/, /^1.*4194304.*table-too-large/],
    ['agents of 4 MiB', 255, (count) => route({ agents: { defaults, entries: entries(count) } }, 2560),
      /^0 agent: +a0/, /^1.*1024 MiB.*artifact-too-large/],
    ['bytes of a file, which is judged unread', 1024 * MIB, startOnZeros, /not an artifact/, /larger than.*1024 MiB/],
  ]);
});

test('HTTP', async (t) => {
  const { engine } = await startEngine(t, {
    script: () => 'ok', config: { channels: { webchat: { public: true } } }, wrap: capped(),
  });
  const nested = (depth) => JSON.parse('['.repeat(depth - 1) + ']'.repeat(depth - 1));
  const picture = { type: 'image_url', image_url: { url: `data:image/png;base64,${PICTURE.toString('base64')}` } };
  const visit = (size) => engine.request('/chat/messages',
    { token: null, headers: { 'x-visitor': 'v'.repeat(32) }, body: '{"text":"hi"}'.padEnd(size) });
  const sendHeaders = async (kibibytes) => {
    const socket = await connect(t, engine);
    socket.write(`GET /healthz HTTP/1.0\r\nX-Long: ${'x'.repeat(kibibytes * KIB)}\r\n\r\n`);
    return socket.ended;
  };
  await tryAll(t, [
    ['KiB in one header', 15, sendHeaders, /^HTTP\/1.. 200/, /^HTTP\/1.. 431/],
    ['levels of JSON', 128, (depth) => engine.inbound('hi', { extra: nested(depth) }).then(brief),
      /^200/, /^400.*(deep|128)/],
    ['bytes of an id', 512, (size) => engine.inbound('hi', { id: 'x'.repeat(size) }).then(brief), /^200/, /^400.*512/],
    ['bytes from a visitor', 64 * KIB, (size) => visit(size).then(brief), /^200/, /^413.*65536/],
    ['pictures', 8, (count) => engine.chat(Array(count).fill(picture)).then(brief), /^200/, /^400.*8/],
  ]);
});

test('file tools', async (t) => {
  const { engine, call } = await startAgent(t, { wrap: capped() });
  const on = (content, tool, given) => {
    writeFiles(engine.dir, { 'work/f': content });
    return call(tool, { path: 'f', ...given });
  };
  const edit = (oldText) => ({ oldText, newText: oldText.toUpperCase() });
  const words = (count) => times(count, (n) => `<w${n}>`);
  const patch = (lines) => ({ path: undefined, input: ['*** Begin Patch', ...lines, '*** End Patch'].join('\n') });
  const addFiles = (count) => patch(times(count, (n) => `*** Add File: of${count}/${n}`));
  const patchFileOf = (size) => on(`${'a\n'.padEnd(size - 1, `${'x'.repeat(99)}\n`)}\n`,
    'apply_patch', patch(['*** Update File: f', '@@', '-a', '+b']));
  const list = (count) => {
    writeFiles(engine.path(`work/${count}`), Object.fromEntries(times(count, (n) => [n, ''])));
    return call('ls', { path: `${count}` });
  };
  const readAfter = (size) => {
    writeFiles(engine.dir, { 'work/sparse': 'a\n'.padEnd(64 * KIB, 'a') });
    fs.truncateSync(engine.path('work/sparse'), size - 1);
    fs.appendFileSync(engine.path('work/sparse'), '\nb\n');
    return call('read', { path: 'sparse', offset: 3 });
  };
  const [FINE, TOO_LARGE] = [/^(?!Error)/, /^Error: .*(16 MiB|16777216)/];
  await tryAll(t, [
    ['lines of a page', 2000, (count) => on('x\n'.repeat(count), 'read'),
      /^(x\n){2000}$/, /^(x\n){2000}[^]*(offset|cursor)/],
    ['bytes of a page', 50 * KIB, (size) => on('x'.repeat(size), 'read'), /^x{51200}$/, /cursor/],
    ['bytes of a picture', 3.75 * MIB, (size) => on(Buffer.concat([PICTURE], size), 'read'), FINE, /3\.75|3932160/],
    ['bytes before a page', 256 * MIB - 1, readAfter, /^b\n$/, /256 MiB/],
    ['edits', 256, (count) => on(words(count).join(), 'edit', { edits: words(count).map(edit) }),
      FINE, /^Error: .*256/],
    ['bytes of an edited file', 16 * MIB, (size) => on('a'.padEnd(size, 'x'), 'edit', { edits: [edit('a')] }),
      FINE, TOO_LARGE],
    ['names of a page', 500, list, /^(?![^]*after)/, /after/],
    ['files of a patch', 256, (count) => call('apply_patch', addFiles(count)), FINE, /^Error: .*256/],
    ['bytes of patched files', 16 * MIB, patchFileOf, FINE, TOO_LARGE],
  ]);
});

test('MCP', async (t) => {
  const start = async (toolCount) => {
    const config = await withMcpServer(t, toolCount);
    const agent = await startAgent(t, { agent: { tools: ['s__*'] }, config, wrap: capped() });
    await agent.greet();
    await agent.engine.waitForLog('MCP tools listed');
    return agent;
  };
  const { call } = await start(1);
  await tryAll(t, [
    ['tools offered', 128, async (count) => `${(await (await start(count)).greet()).tools.length}`, /^128$/, /^128$/],
    ['bytes of a message', 8 * MIB, (padTo) => call('s__t0', { padTo }), /^x$/, /^Error: .*(8 MiB|8388608)/],
  ]);
});

test('skills', async (t) => {
  /** The prompt, then the log's reasons for leaving skills out. */
  const listing = async (skills) => {
    const files = Object.fromEntries(skills.map(([folder, text]) => [`work/skills/${folder}/SKILL.md`, text]));
    const { engine, greet } = await startAgent(t, { files, wrap: capped() });
    const { system } = await greet();
    await engine.stop();
    return [system, ...engine.logged('skill left out').map(({ cause }) => `left out: ${cause}`)].join('\n');
  };
  const described = (description) => `---\ndescription: ${description}\n---\n`;
  const frontMatterOf = (size) => listing(
    [['s', `${'---\ndescription: found\n#'.padEnd(size - 4, 'x')}\n---\nSteps`]]);
  // With its name and path, each takes 1,000 bytes, and the last takes what is over as well.
  const listOf = (size) => listing(
    times(30, (n) => [n + 10, described('x'.repeat(987 + (n < 29 ? 0 : size - 30_000)))]));
  await tryAll(t, [
    ['bytes of front matter', 8 * KIB, frontMatterOf, /: found/, /left out: .*8192/],
    ['bytes of the list', 30_000, listOf, /^(?![^]*left out)[^]*- 39 /, /^(?![^]*- 39 )[^]*left out: the list is full/],
    ['folders', 2000, (count) => listing(times(count, (n) => [n, described('d\ndisable-model-invocation: true')])),
      /^(?![^]*left out)/, /left out: .*2000 folders/],
    ['levels of folders', 6, (depth) => listing([[Array(depth).fill('d').join('/'), described('found')]]),
      /: found/, /^(?![^]*: found)/],
  ]);
  await t.test('a character of the steps may lie across the end of what is read', async () => {
    assert.match(await listing([['s', `${described('found').padEnd(8 * KIB - 1, 'x')}é`]]), /: found/);
  });
});

test("a script skill's timeout", async (t) => {
  const skills = Object.entries({ ample: 20, tight: 1 })
    .map(([name, timeout]) => ({ name, description: 'Waits', script: `./${name}.sh`, timeout }));
  const files = { 'ample.sh': 'sleep 0.5; echo done', 'tight.sh': 'sleep 600' };
  const { round } = await startAgent(t, { agent: { skills }, files, wrap: capped() });
  const [within, past] = await round([['ample', {}], ['tight', {}]]);
  assert.match(within, /^done/);
  assert.match(past, /^Error: .*\b1 s/);
});

test('exec', async (t) => {
  const { exec } = await startAgents(t, { a: {} });
  await tryAll(t, [
    ['bytes of a command', 120 * KIB, (size) => exec('echo ran #'.padEnd(size, 'x')),
      /^ran$/, /^Error: .*(120 KiB|122880)/],
    ['bytes of output', 256 * KIB, (size) => exec(`yes | head -c ${size}`), /^y\n/, /^Error: .*(256 KiB|262144)/],
  ]);
});

test('memory', async (t) => {
  const { engine, me, guest } = await startMemory(t, { wrap: capped() });
  const finds = async (word, files) => {
    writeFiles(engine.path('main/memory'), files);
    return `${(await me.find(word)).length} found`;
  };
  const findsAtDepth = (depth) => finds(`deep${depth}`, { [`${'d/'.repeat(depth - 1)}f.md`]: `deep${depth}` });
  const storeUpTo = async (count) => {
    const notes = times(count, (n) => ['memory_store', { text: `note ${n}` }]).slice(count > 1000 ? 1000 : 0);
    let results;
    while (notes.length) results = await guest('ann').round(notes.splice(0, 50));
    return results.at(-1);
  };
  await me.round(times(21, (n) => ['memory_store', { text: `cat ${n}` }]));
  await tryAll(t, [
    ['results', 20, async (maxResults) => `${(await me.search('cat', { maxResults })).results.length}`, /^20$/, /^20$/],
    ['levels of folders', 16, findsAtDepth, /^1/, /^0/],
    ['bytes of a file', 16 * MIB, (size) => finds(`w${size}`, { 'large.md': `w${size}`.padEnd(size, '\n') }),
      /^1/, /^0/],
    ["a guest's notes", 1000, storeUpTo, /^Stored/, /^Error: .*1,?000/],
  ]);
});
