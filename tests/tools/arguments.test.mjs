// Arguments as models really send them, and names that providers take.
import assert from 'node:assert/strict';
import test from 'node:test';
import { sourceDir } from '../support/programs.mjs';
import { startAgent } from './support.mjs';

const server = (schema) => ({
  command: 'node', args: [`${sourceDir}/tests/tools/odd-server.mjs`], env: { ECHO_SCHEMA: JSON.stringify(schema) } });

async function startListed(t, options) {
  const agent = await startAgent(t, options);
  await agent.greet();
  await agent.engine.waitForLog('MCP tools listed');
  return agent;
}

test('built-in tools take quoted numbers, JSON in a string and a number for a string', async (t) => {
  const { call, saved } = await startAgent(t, { files: { 'work/7': 'one\ntwo\nthree\n' } });
  assert.match(await call('read', { path: 7, offset: '2', limit: ' 1 ' }), /^two\n(?!three)/);
  await call('edit', { path: 7, edits: '[{"oldText":"two","newText":2.50}]' });
  assert.equal(saved('7'), 'one\n2.50\nthree\n');
  await call('write', { path: 'f', content: '{"a": 1}' });
  assert.equal(saved('f'), '{"a": 1}');
  assert.match(await call('read', { path: 7, offset: '0' }), /at least 1/);
  assert.match(await call('read', { path: 7, offset: '1.5' }), /"offset": must be of type "integer"/);
});

test('the whole object may be encoded twice, or be missing', async (t) => {
  const { call } = await startAgent(t, { files: { 'work/a': 'A' } });
  assert.equal(await call('read', JSON.stringify(JSON.stringify({ path: 'a' }))), 'A');
  for (const nothing of ['', ' ', '""', 'null']) assert.match(await call('ls', nothing), /"a"/);
  assert.match(await call('ls', '"a"'), /bad arguments/);
});

test('the schema alone decides, through unions and references, and what fits stays', async (t) => {
  const [integer, string, boolean, nothing] = ['integer', 'string', 'boolean', 'null'].map((type) => ({ type }));
  const tagged = (tag, value) => ({ type: 'object', required: ['tag'], properties: { tag: { const: tag }, value } });
  const shapes = { oneOf: [tagged('count', integer), tagged('name', string)] };
  const tree = { $ref: '#/$defs/tree' };
  const cases = [
    [boolean, 'False', false],
    [string, true, 'true'],
    [{ type: ['number', 'null'] }, '-1.5', -1.5],
    [{ type: ['integer', 'string'] }, '5', '5'],
    [{ anyOf: [integer, nothing] }, '5', 5],
    [{ anyOf: [integer, string] }, '5', '5'],
    [{ anyOf: [integer, {}] }, '5', '5'],
    [{ anyOf: [integer, nothing] }, '1'.repeat(30), '1'.repeat(30)],
    [{ anyOf: [{ enum: ['auto'] }, integer] }, '5', 5],
    [{ enum: [1, 2] }, '2', 2],
    [{}, '[1]', '[1]'],
    [{ anyOf: [{ type: 'array', items: integer }, nothing] }, '["1", 2]', [1, 2]],
    [{ type: 'array', prefixItems: [string, integer], items: {} }, [1, '2', '3'], ['1', 2, '3']],
    [{ type: 'object', additionalProperties: string }, '{"port": 80}', { port: '80' }],
    [shapes, { tag: 'count', value: '5' }, { tag: 'count', value: 5 }],
    [shapes, { tag: 'name', value: '5' }, { tag: 'name', value: '5' }],
    [{ allOf: [tree] }, { size: '1', next: '{"size": "2"}' }, { size: 1, next: { size: 2 } }],
    [{ $ref: '#/$defs/loop' }, '5', '5'],
    [{ $ref: 'https://schemas.example/n' }, '5', '5'],
  ];
  const column = (n) => Object.fromEntries(cases.map((row, i) => [`a${i}`, row[n]]));
  const $defs = { tree: { type: 'object', properties: { size: integer, next: tree } }, loop: { $ref: '#/$defs/loop' } };
  const config = { mcp: { servers: { s: server({ properties: column(0), $defs }) } } };
  const { call } = await startListed(t, { agent: { tools: ['s__*'] }, config });
  assert.deepEqual(JSON.parse(await call('s__echo', column(1))), column(2));
});

test('a name that starts with a digit is offered behind "_", and policies still know it', async (t) => {
  const skills = [{ name: '2fa', description: 'Gives a code', script: './code.sh' }];
  const config = { mcp: { servers: { '1up': server({}) } }, tools: { deny: ['1up__files-read'] } };
  const { greet, round } = await startListed(t,
    { agent: { tools: ['1up__*'], skills }, config, files: { 'code.sh': 'printf 42' } });
  const { tools } = await greet();
  assert.deepEqual(tools.filter((name) => !/^[A-Za-z_][\w-]{0,63}$/.test(name) || name.includes('files')), []);
  assert.deepEqual(await round([['_2fa', {}], ['_1up__count', {}]]), ['42', '1']);
});
