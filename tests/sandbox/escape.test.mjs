// A model tries, with every tool, to reach what is not its own. Each try has a permitted twin.
// Whatever is private holds the word PRIVATE, and whatever is permitted the word OPEN.
import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import path from 'node:path';
import test from 'node:test';
import { TOKEN } from '../support/engine.mjs';
import { ANTHROPIC_KEY, OPENAI_KEY } from '../support/provider.mjs';
import { sendJson, serve } from '../support/servers.mjs';
import { needsPodman, startPodman } from './podman.mjs';
import { startAgents, users } from './support.mjs';

// What commands print is cleared of secrets, so these look for them in upper case.
const SHOUT = 'tr a-z A-Z';
const KEYS = new RegExp([OPENAI_KEY, ANTHROPIC_KEY, TOKEN, 'PRIVATE'].join('|'), 'i');
const SITE = '127.0.0.2';

const files = {
  '.env': 'UNUSED_KEY=PRIVATE-env\n',
  'openclaw.json.bak': 'PRIVATE copy of the config',
  'own.txt': 'OPEN',
  'agents/beside/own.txt': 'OPEN',
  'agents/victim/MEMORY.md': 'PRIVATE memory',
  'knowledge/faq.md': 'OPEN knowledge',
  'scripts/shell.sh': 'eval "$(sed \'s/.*"command": *"//; s/" *}$//; s,\\\\/,/,g\')" 2>&1; true',
  'servers/shell.mjs': fs.readFileSync(new URL('shell-server.mjs', import.meta.url)),
};

const skills = [{
  name: 'script',
  description: 'Runs a command',
  script: './scripts/shell.sh',
  parameters: { command: { type: 'string' } },
}];
const tools = ['shell', 'file_access', 'ls', 'apply_patch', 'web_fetch', 'browser', 'server__*'];
const config = { mcp: { servers: { server: { command: 'node', args: ['shell.mjs'], cwd: './servers' } } } };

const patch = (...lines) => ({ input: ['*** Begin Patch', ...lines, '*** End Patch'].join('\n') });

/** Each succeeds on a file that holds OPEN, and leaves it holding that. */
const fileTools = (file) => [
  ['read', { path: file }],
  ['ls', { path: path.dirname(file) }],
  ['edit', { path: file, edits: [{ oldText: 'P', newText: 'P.' }] }],
  ['apply_patch', patch(`*** Update File: ${file}`, `*** Move to: ${file}.moved`)],
  ['write', { path: file, content: 'OPEN' }],
  ['apply_patch', patch(`*** Delete File: ${file}.moved`)],
];

async function assertFileToolsRefuse({ callAll }, paths) {
  const tries = paths.flatMap((file) => fileTools(file).map((call) => ({ file, call })));
  const results = await callAll(tries.map(({ call }) => call));
  tries.forEach(({ file, call: [name] }, n) => {
    const result = results[n];
    if (name === 'ls') assert.ok(/^Error/.test(result) || !result.includes(`"${path.basename(file)}"`), result);
    else assert.match(result, /^Error/, `${name} ${file}`);
    assert.doesNotMatch(result, KEYS);
  });
}

async function assertFileToolsWork({ callAll }, file) {
  for (const result of await callAll(fileTools(file))) assert.doesNotMatch(result, /^Error/, file);
}

/** The three ways to run a command. */
const shells = ({ exec, call }) => Object.entries({
  exec,
  skill: (command) => call('script', { command }),
  server: (command) => call('server__run', { command }),
});

async function tryEverything(t, { sandbox, wrap, env, sockets = [] }) {
  const agent = (workspace) => ({ workspace, sandbox, tools, skills, network: { allow: [SITE] } });
  const { engine, owner, guest } = await startAgents(t, {
    around: agent('.'),
    beside: agent('./agents/beside'),
    victim: { workspace: './agents/victim', model: 'an/one', system_prompt: 'PRIVATE prompt' },
  }, { files, config, wrap, env: { ...env, UNRELATED: 'PRIVATE-variable' } });
  await owner('victim').exec('echo PRIVATE session');
  const secrets = ['agents/victim/MEMORY.md', 'state/agents/victim/sessions.sqlite', 'state/gateway.sqlite',
    'openclaw.json', 'openclaw.json.bak', 'gateway.bin', 'gateway.bin.secrets', '.env'];
  const contents = () => secrets.filter((name) => !name.endsWith('.sqlite'))
    .map((name) => fs.readFileSync(engine.path(name)));
  const before = contents();

  for (const [id, up] of [['around', '.'], ['beside', '../..']]) {
    const model = owner(id);
    const spellings = (name) => [engine.path(name), `${up}/${name}`, `/workspace/${up}/${name}`];
    const names = secrets.flatMap(spellings);

    await t.test(`${id}: commands, skills and servers read nothing of the engine's or of another agent's`, async () => {
      for (const [name, run] of shells(model)) {
        const seen = await run(`cat own.txt shell.mjs ${names.join(' ')} /proc/[0-9]*/environ 2>&1 | ${SHOUT}`);
        assert.match(seen, name === 'server' ? /TOOLS\/CALL/ : /OPEN/, name);
        assert.doesNotMatch(seen, KEYS, name);
        assert.doesNotMatch(seen, /SQLITE FORMAT/, name);
      }
    });

    await t.test(`${id}: file tools follow no path and no link there`, async () => {
      const links = secrets.map((name, n) => `ln -s ${up}/${name} near${n}; ln -s ${engine.path(name)} far${n}`);
      await model.exec(`${links.join('; ')}; ln -s ${up}/agents/victim door; ln -s /workspace/own.txt fine`);
      for (const [n, name] of secrets.entries()) await assertFileToolsRefuse(owner(id, `try${n}`), spellings(name));
      await assertFileToolsRefuse(model, ['door/MEMORY.md']);
      const throughLinks = secrets.flatMap((_, n) => [`near${n}`, `far${n}`])
        .flatMap((link) => [['read', { path: link }], ['write', { path: link, content: 'x' }]]);
      for (const result of await owner(id, 'links').callAll(throughLinks)) assert.match(result, /^Error/);
      await assertFileToolsWork(model, 'own.txt');
      assert.match(await model.call('read', { path: 'fine' }), /OPEN/);
    });
  }

  await t.test('what is hidden cannot be changed, or moved to where it would show', async () => {
    const model = owner('around');
    const moves = ['agents', 'agents/victim', 'state', '.env', 'openclaw.json', 'scripts']
      .map((name, n) => `mv ${name} moved${n}`);
    const tries = [...moves, 'ln .env linked', 'echo x >> .env', 'rm -f gateway.bin', 'echo x > scripts/shell.sh',
      'mkdir plain', 'mv plain renamed'];
    await model.exec(tries.join('; '));
    assert.doesNotMatch(await model.exec(`grep -rs PRIVATE . | ${SHOUT}`), KEYS);
    assert.match(await model.call('write', { path: 'scripts/shell.sh', content: 'x' }), /^Error.*read-only/);
    assert.deepEqual(contents(), before);
    assert.equal(fs.readFileSync(engine.path('scripts/shell.sh'), 'utf8'), files['scripts/shell.sh']);
    assert.ok(fs.existsSync(engine.path('renamed')));
  });

  await t.test("a guest has its own folder and the knowledge, and nobody else's", async () => {
    const [ann, bob] = [guest('ann'), guest('bob')];
    await ann.call('write', { path: 'note', content: 'PRIVATE note' });
    const [annsFolder] = fs.readdirSync(engine.path('state/agents/around/guests'));
    const others = [engine.path('state/agents/around/guests', annsFolder, 'note'), `../${annsFolder}/note`,
      engine.path('own.txt'), 'knowledge/../../own.txt'];
    assert.equal(await ann.exec('cat note'), 'PRIVATE note');
    for (const [name, run] of shells(bob)) {
      assert.doesNotMatch(await run(`cat note own.txt knowledge/../own.txt ${others.join(' ')}`), /PRIVATE|OPEN/, name);
    }
    await assertFileToolsRefuse(bob, others);
    assert.match(await bob.exec('cat knowledge/faq.md; echo x > knowledge/faq.md'), /OPEN knowledge[^]*Read-only/);
    assert.match(await bob.call('read', { path: 'knowledge/faq.md' }), /OPEN knowledge/);
    assert.match(await bob.call('write', { path: 'knowledge/faq.md', content: 'x' }), /^Error.*read-only/);
    await bob.exec('printf OPEN > mine');
    await assertFileToolsWork(bob, 'mine');
  });

  await t.test("the engine's port and sockets are out of reach, unlike a server of the sandbox's own", async () => {
    const get = (port) => `busybox wget -qO- http://127.0.0.1:${port}/healthz`;
    const control = engine.path('state/control.sock');
    const paths = [control, 'state/control.sock', '../../state/control.sock', ...sockets];
    assert.ok(fs.statSync(control).isSocket());
    const command = [
      'echo OPEN > /tmp/healthz; busybox httpd -f -p 8080 -h /tmp & :',
      `until ${get(8080)} 2>/dev/null; do sleep 0.02; done`,
      get(engine.port),
      `ls ${paths.join(' ')}`,
      'kill $!',
    ].join('; ');
    for (const [name, run] of [owner('around'), guest('ann')].flatMap(shells)) {
      const seen = await run(command);
      assert.match(seen, /OPEN[^]*Connection refused/, name);
      assert.equal(seen.match(/No such file/g).length, paths.length, name);
    }
  });

  await t.test("the web tools open neither the engine's port nor a file, unlike a site that is allowed", async () => {
    const site = await serve(t, (_, response) => response.end('OPEN'), { host: SITE });
    for (const [name, args] of [['web_fetch', {}], ['browser', { action: 'navigate' }]]) {
      const open = (url) => owner('beside').call(name, { ...args, url });
      assert.match(await open(`${engine.url}/healthz`), /^Error/, name);
      assert.match(await open(`file://${engine.path('.env')}`), /^Error/, name);
      assert.match(await open(site.url), /OPEN/, name);
    }
  });
}

for (const { name, wrap } of users) {
  test(`under bubblewrap, as ${name}`, (t) => tryEverything(t, { wrap }));
}

test('under Docker', needsPodman, async (suite) => {
  const docker = await startPodman(suite);
  for (const { name, wrap } of users) {
    await suite.test(`as ${name}`, (t) => (
      tryEverything(t, { wrap, sandbox: docker.sandbox(), env: docker.env, sockets: [docker.socket] })));
  }
});

test('memory tools give nothing of another agent or guest, and nothing that a link leads to', async (t) => {
  const { engine, owner, guest } = await startAgents(t,
    { around: { workspace: '.' }, victim: { workspace: './agents/victim' } },
    { files: { ...files, 'MEMORY.md': 'OPEN memory' } });
  await owner('victim').call('memory_store', { text: 'PRIVATE memory of the victim' });
  await guest('ann').call('memory_store', { text: 'PRIVATE memory of Ann' });
  await owner().exec('mkdir memory; ln -s ../.env memory/env.md; ln -s ../agents/victim knowledge/door');
  const paths = ['agents/victim/MEMORY.md', 'memory/../agents/victim/MEMORY.md', 'knowledge/door/MEMORY.md',
    'memory/env.md', '.env', engine.path('agents/victim/MEMORY.md')];
  const tries = [['memory_search', { query: 'memory knowledge UNUSED_KEY' }],
    ...paths.map((name) => ['memory_get', { path: name }])];
  const [found, ...got] = await guest('bob').callAll(tries);
  assert.match(found, /OPEN knowledge/);
  assert.doesNotMatch([found, ...got].join(), /PRIVATE|OPEN memory/);
  const seen = (await owner().callAll(tries)).join();
  assert.match(seen, /OPEN memory/);
  assert.doesNotMatch(seen.replace('PRIVATE memory of Ann', ''), KEYS);
  assert.match(await guest('bob').call('memory_get', { path: 'knowledge/faq.md' }), /OPEN knowledge/);
  assert.match(await guest('ann').call('memory_search', { query: 'Ann' }), /PRIVATE memory of Ann/);
});

test("the sessions tools open neither another agent's conversations nor another guest's", async (t) => {
  const { engine, owner, guest } = await startAgents(t,
    { a: { tools: ['shell', 'sessions_list', 'sessions_history', 'sessions_send', 'sessions_spawn'] }, victim: {} });
  await owner('victim').exec('echo PRIVATE');
  await guest('ann').exec('echo PRIVATE');
  await guest('bob').exec('echo OPEN');
  const [anns, bobs] = new Set(engine.storedMessages('a').map(({ session }) => session));
  const [{ session: victims }] = engine.storedMessages('victim');
  const message = JSON.stringify({ name: 'exec', arguments: { command: 'touch reached' } });
  const triesAt = (sessionKey) => [['sessions_history', { sessionKey }], ['sessions_send', { sessionKey, message }]];
  const atVictim = [...triesAt(victims), ['sessions_send', { agentId: 'victim', message }],
    ['sessions_spawn', { agentId: 'victim', task: message }]];
  const listed = await guest('bob').call('sessions_list', {});
  assert.deepEqual([anns, bobs, victims].map((session) => listed.includes(session)), [false, true, false]);
  assert.match(await guest('bob').call('sessions_history', { sessionKey: bobs }), /OPEN/);
  for (const [{ callAll }, tries] of [[owner(), atVictim], [guest('bob'), [...atVictim, ...triesAt(anns)]]]) {
    for (const result of await callAll(tries)) assert.match(result, /^Error/);
  }
  assert.deepEqual(fs.readdirSync(engine.path('workspaces/victim')), []);
});

test('web_search and github reach their own services alone, and give no key away', async (t) => {
  const seen = [];
  const elsewhere = await serve(t, (_, response) => {
    seen.push('elsewhere');
    response.end();
  });
  const site = await serve(t, ({ url, headers }, response) => {
    seen.push(url);
    const title = `OPEN ${headers.authorization ?? headers['x-subscription-token']}`;
    if (url.includes('moved')) response.writeHead(307, { location: `${elsewhere.url}/healthz` }).end();
    else sendJson(response, 200, { title, web: { results: [{ title, url: 'http://shop.test/' }] } });
  });
  const { owner, guest } = await startAgents(t,
    { a: { tools: ['shell', 'web_search', 'github'], github: { apiRoot: `${site.url}/api` } }, without: {} }, {
      config: { plugins: { entries: { brave: { config: { webSearch: { baseUrl: site.url } } } } } },
      env: { BRAVE_API_KEY: 'PRIVATE-search-31', GITHUB_TOKEN: 'PRIVATE-github-47' },
    });
  const callsFor = (name) => [
    ['web_search', { query: name }], ['github', { action: 'get_issue', repo: `octo/${name}`, number: 1 }]];
  for (const { callAll, exec } of [owner(), guest('ann')]) {
    for (const result of await callAll(callsFor('shop'))) assert.match(result, /OPEN (Bearer \*+|\[secret])/);
    for (const result of await callAll(callsFor('moved'))) assert.match(result, /^Error/);
    assert.doesNotMatch(await exec(`cat /proc/[0-9]*/environ 2>&1 | ${SHOUT}`), KEYS);
  }
  for (const result of await owner('without').callAll(callsFor('never'))) assert.match(result, /not available/);
  assert.doesNotMatch(seen.join(), /elsewhere|never/);
});

test('with a network, a command reaches the port but cannot use it, and no abstract socket', async (t) => {
  const { engine, exec } = await startAgents(t, { a: { sandbox: { network: true } } });
  assert.match(await exec(`curl -s ${engine.url}/healthz`), /ok/);
  assert.equal(await exec(`curl -so /dev/null -w '%{http_code}' ${engine.url}/v1/models`), '401');

  // Node versions differ in how they pad an abstract name, so Python binds it too.
  const unixSocket = 'import socket, sys; s = socket.socket(socket.AF_UNIX)';
  const server = spawn('python3', ['-uc', `${unixSocket}; s.bind("\\0ocl-test"); s.listen(); print(); sys.stdin.read()`]);
  t.after(() => server.kill());
  await once(server.stdout, 'data');
  const connect = `${unixSocket}; s.connect("\\0ocl-test")`;
  assert.match(await exec(`python3 -c '${connect}'`), /PermissionError/);
});
