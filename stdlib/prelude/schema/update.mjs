#!/usr/bin/env node
// Moves this folder to another release of OpenClaw, and says what changed.
// usage: update.mjs PACKAGE_FOLDER     (where npm installed it, such as node_modules/openclaw)
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { fileURLToPath } from 'node:url';

const here = path.dirname(fileURLToPath(import.meta.url));
const read = (...parts) => fs.readFileSync(path.join(...parts), 'utf8');
const write = (name, text) => fs.writeFileSync(path.join(here, name), text);
const mapValues = (object, change) => Object.fromEntries(Object.entries(object).map(([k, v]) => [k, change(v)]));

const schemaMaps = ['properties', '$defs'];
const subschemas = ['items', 'additionalProperties', 'propertyNames', 'anyOf', 'oneOf', 'allOf', 'not', 'if', 'then'];
const prose = ['title', 'description', 'examples', '$comment', 'deprecated'];

function withoutProse(schema) {
  if (Array.isArray(schema)) return schema.map(withoutProse);
  if (typeof schema !== 'object') return schema;
  return Object.fromEntries(Object.entries(schema).filter(([key]) => !prose.includes(key)).map(([key, value]) => {
    if (schemaMaps.includes(key)) return [key, mapValues(value, withoutProse)];
    return [key, subschemas.includes(key) ? withoutProse(value) : value];
  }));
}

/** Maps the path of each setting to the JSON of what the schema asks of it. */
function flatten(schema, at = '', places = new Map()) {
  if (typeof schema !== 'object') return places;
  const { properties, $defs, items, additionalProperties, anyOf, oneOf, ...own } = schema;
  places.set(at, (places.get(at) ?? '') + JSON.stringify(own));
  for (const [key, member] of Object.entries({ ...properties, ...$defs })) {
    flatten(member, at ? `${at}.${key}` : key, places);
  }
  for (const inner of [items, additionalProperties].flat()) flatten(inner, `${at}.*`, places);
  for (const branch of anyOf ?? oneOf ?? []) flatten(branch, at, places);
  return places;
}

/** Of a setting that came or went with all that is inside it, only the setting itself is listed. */
function differences(before, after) {
  const parent = (at) => at.slice(0, Math.max(at.lastIndexOf('.'), 0));
  const only = (one, other) => [...one.keys()].filter((at) => !other.has(at) && other.has(parent(at)));
  return [
    ...only(after, before).map((at) => `added    ${at}`),
    ...only(before, after).map((at) => `removed  ${at}  (needs a row in retired.def)`),
    ...[...after.keys()].filter((at) => before.has(at) && before.get(at) !== after.get(at))
      .map((at) => `changed  ${at}\n    was  ${before.get(at)}\n    now  ${after.get(at)}`),
  ];
}

function askForSchema(folder, program) {
  const home = fs.mkdtempSync(path.join(os.tmpdir(), 'occ-update-'));
  try {
    const options = { env: { PATH: process.env.PATH, HOME: home }, encoding: 'utf8', maxBuffer: 1 << 28 };
    return JSON.parse(execFileSync(process.execPath, [path.join(folder, program), 'config', 'schema'], options));
  } finally {
    fs.rmSync(home, { recursive: true });
  }
}

function retiredModels(folder) {
  const extensions = path.join(folder, 'dist', 'extensions');
  const refs = fs.readdirSync(extensions)
    .map((name) => path.join(extensions, name, 'openclaw.plugin.json'))
    .filter((file) => fs.existsSync(file))
    .flatMap((file) => JSON.parse(read(file)).modelCatalog?.suppressions ?? [])
    .filter((entry) => !entry.when)
    .map(({ provider, model }) => `${provider}/${model}`.toLowerCase());
  return [...new Set(refs)].sort().map((ref) => JSON.stringify(`${ref}\n`));
}

function update(folder) {
  const { version, bin } = JSON.parse(read(folder, 'package.json'));
  const schema = withoutProse(askForSchema(folder, bin.openclaw));
  const models = retiredModels(folder);
  const knownModels = read(here, 'retired_models.def');
  const changes = [
    ...differences(flatten(JSON.parse(read(here, 'openclaw.json'))), flatten(schema)),
    ...models.filter((row) => !knownModels.includes(row)).map((row) => `retired  ${JSON.parse(row).trim()}`),
  ];
  write('openclaw.json', `${JSON.stringify(schema)}\n`);
  write('openclaw.LICENSE', read(folder, 'LICENSE'));
  write('retired_models.def', `/* The models that OpenClaw refuses. Written by update.mjs. */\n${models.join('\n')}\n`);
  write('corrections.json', read(here, 'corrections.json').replace(/("release": )"[^"]*"/, `$1"${version}"`));
  console.log([...changes, `OpenClaw ${version}: ${changes.length} changes`].join('\n'));
}

if (process.argv.length === 3) {
  update(path.resolve(process.argv[2]));
} else {
  console.error('usage: update.mjs PACKAGE_FOLDER');
  process.exitCode = 2;
}
