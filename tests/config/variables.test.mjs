import assert from 'node:assert/strict';
import { test } from 'node:test';
import { diagnostics, errors, manifests, placed, reportOn } from './support.mjs';

const prompt = (text, options, rest = {}) =>
  manifests({ agents: { a: { system_prompt: text } }, ...rest }, options).a.prompt.text;

test('only ${NAME} is substituted, once, and $${NAME} is literal', () => {
  assert.equal(prompt('${A} $${A} ${a} $A ${A:-d} ${1} $', { env: { A: '${B}', B: 'no' } }),
    '${B} ${A} ${a} $A ${A:-d} ${1} $');
});

test('the environment comes before .env, and that before env.vars', () => {
  const options = { env: { A: 'shell' }, files: { '.env': 'A=file\nB=file\n' } };
  assert.equal(prompt('${A} ${B} ${C}', options, { env: { vars: { A: 'c', B: 'c', C: 'config' } } }),
    'shell file config');
});

test('a variable that is unset or empty is a note, except in a secret place', () => {
  const config = { agents: { a: { name: '${EMPTY}' } }, gateway: { auth: { token: '${TOKEN}' } } };
  const notes = diagnostics(config, { env: { EMPTY: '' } }).filter((d) => d.rule === 'unset-variable');
  assert.deepEqual(notes.map((d) => [d.severity, d.path.join('.')]), [['note', 'agents.a.name']]);
});

test('the schema judges the value of a variable', () => {
  const config = { logging: { level: '${LEVEL}' } };
  assert.deepEqual(errors(config, { env: { LEVEL: 'debug' } }), []);
  assert.deepEqual(placed(errors(config, { env: { LEVEL: 'loud' } })), ['invalid-value logging.level']);
});

test('an unset variable fails the schema for OpenClaw alone', () => {
  const config = { logging: { level: '${LEVEL}' } };
  assert.deepEqual(errors(config), []);
  assert.match(errors(config, { target: 'openclaw' })[0].hint, /LEVEL is not set/);
});

test('a report never holds the value of a variable', () => {
  const config = { logging: { level: '${V}' }, gateway: { port: '${V}' }, talk: { agentId: '${V}' } };
  const report = reportOn(config, { env: { V: 'hunter2' }, flags: ['--target', 'openclaw'] });
  assert.match(report, /3 errors/);
  assert.doesNotMatch(report, /hunter2/);
});

test('variables cannot blow a config up', () => {
  const config = { env: { vars: { A: 'a'.repeat(2 ** 20) } }, agents: { a: { name: '${A}'.repeat(1e5) } } };
  assert.deepEqual(placed(errors(config)), ['too-large agents.a.name']);
});
