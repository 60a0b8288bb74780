// What each target starts from. As a program, it lists the targets; given one and a folder, it writes
// that target's seeds and dictionary there, and prints the size of its longest input.
import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { fileURLToPath } from 'node:url';

const here = path.dirname(fileURLToPath(import.meta.url));
const root = path.join(here, '../..');
const bytesOf = (file) => fs.readFileSync(path.join(root, file));
const read = (file) => bytesOf(file).toString();
const list = (folder) =>
  fs.existsSync(path.join(root, folder))
    ? fs.readdirSync(path.join(root, folder)).map((name) => `${folder}/${name}`)
    : [];
const pages = () => list('doc').filter((file) => file.endsWith('.md')).map(read);

const wholeConfigs = () =>
  [...list('examples').map((folder) => `${folder}/openclaw.json`), 'tests/compiler/sample.json5']
    .filter((file) => fs.existsSync(path.join(root, file)))
    .map(read);

function configs() {
  const blocks = pages().flatMap((page) => [...page.matchAll(/^```json5\n([^]*?)^```/gm)].map((found) => found[1]));
  const golden = list('tests/config/golden').filter((file) => file.endsWith('.json5')).map(read);
  return [...wholeConfigs(), ...golden, ...blocks.map((text) => (/^\s*[{/]/.test(text) ? text : `{\n${text}}`))];
}

// Made afresh, since the format is not stable.
function artifacts(folder) {
  const [config, artifact] = ['openclaw.json', 'gateway.bin'].map((name) => path.join(folder, name));
  return configs().flatMap((text) => {
    fs.writeFileSync(config, text);
    const { status } = spawnSync(path.join(process.env.OCL_BUILD, 'occ'), [config, '-o', artifact]);
    return status === 0 ? [fs.readFileSync(artifact)] : [];
  });
}

const words = (text) => text.split(' ');
const keysIn = (texts) => texts.flatMap((text) => text.match(/\b[a-zA-Z]\w+: /g) ?? []);
const stringsIn = (texts) => texts.flatMap((text) => text.match(/"[^"\n]{1,30}"/g) ?? []);

const seedFiles = (name) => () => list(`tests/fuzz/seeds/${name}`).map(bytesOf);

// For a target whose seeds hold JSON: its members, whole, and values of every other type.
function jsonTarget(name) {
  const members = (seed) => seed.toString().match(/"\w+":(?:"[^"\\]{0,30}",?|[\w-]+,?|[[{])/g) ?? [];
  const values = words('null true -1 1e999 NaN 1. 9223372036854775808 [] {} "" \\u0000 \\ud800 \\n \\" 😀');
  return { seeds: seedFiles(name), words: () => [...seedFiles(name)().flatMap(members), ...values], longest: 4096 };
}

const bytes = (...parts) => Buffer.concat(parts.map((part) => Buffer.from(part)));
const u32 = (number) => Buffer.from(Uint32Array.of(number).buffer);
const u64 = (number) => bytes(u32(number), u32(0));
const string = (text) => bytes(u32(text.length), text, [0]);
const dockerFrame = (stream, text) => bytes([stream, 0, 0, 0], u32(text.length).reverse(), text);

function messages() {
  const types = read('engine/wire/messages.def').match(/(?<=^MESSAGE\()\w+/gm);
  const frame = (type, ...fields) => bytes(u32(bytes(...fields).length), u32(types.indexOf(type)), ...fields);
  const blanks = types.flatMap((type) => [13, 40, 80].map((size) => frame(type, Buffer.alloc(size))));
  return [
    bytes(frame('ping', u64(7)), frame('turn_delta', u64(1), [0], string('Hello'))),
    frame('worker_secrets', u32(1), string('KEY'), string('value'), u32(0)),
    frame('service_request', u64(1), u64(2), string('message'), string('payload')),
    frame('job_result', u64(1), u32(0), string('Hi'), [0], u64(9), u64(0), u64(1), u32(1), [1], string('Hi'), u32(0)),
    ...blanks,
  ];
}

// seeds() may use a scratch folder. longest is the size of the largest input that the fuzzer makes.
export const targets = {
  artifact: { seeds: artifacts, longest: 16384 },
  channels: jsonTarget('channels'),
  chat_request: jsonTarget('chat_request'),
  config: {
    seeds: configs,
    words: () => [
      ...keysIn(configs()),
      ...stringsIn(configs()),
      ...words('null true false [] {} "" "*" -1 0x1F 1e999 4294967296 NaN /* */ // ${A} \\u0000 \\ud800 $include:'),
    ],
    longest: 4096,
  },
  cron: {
    seeds: () => ['0 9 * * 1-5', '*/15 0-6,22 1,15 JAN-mar ?', '30 30 2 29 2 sun', '0 0 30 2 *', '@daily'],
    words: () => words('@yearly @monthly @weekly @hourly @reboot jan dec mon sat 59 31 L # W +'),
    longest: 1100,
  },
  docker_frames: {
    seeds: () => [bytes(dockerFrame(1, '4'), dockerFrame(2, 'oh\n'), dockerFrame(1, ''), dockerFrame(1, '2\nout\n'))],
    longest: 512,
  },
  dotenv: { seeds: seedFiles('dotenv'), words: () => ['export ', '\\n', '\r\n', '\ufeff'], longest: 512 },
  events: jsonTarget('events'),
  markdown: {
    seeds: () => pages().flatMap((page) => page.match(/[^]{1,1500}/g).slice(0, 2)),
    words: () => [
      ...words('``` ~~~ ** __ ~~ ![ ]( [a]: <http://a> (https://a|b) &amp; &#0; @name <!here> <@U1> 😀 \\'),
      ...['\n\n', '\n> ', '\n- ', '\n1. ', '\n# ', '\n    ', '\n---\n', '\r\n'],
    ],
    longest: 2048,
  },
  messages: { seeds: messages, longest: 1024 },
  patch: { seeds: seedFiles('patch'), words: () => seedFiles('patch')().join('').split(/^/m), longest: 1024 },
  store: jsonTarget('store'),
};

// Writes the seeds and the inputs that once failed to seeds/ in the folder, and returns their paths.
export function writeInputs(name, folder) {
  const failed = list(`tests/fuzz/failed/${name}`).map((file) => [path.basename(file), bytesOf(file)]);
  fs.mkdirSync(path.join(folder, 'seeds'), { recursive: true });
  return [...targets[name].seeds(folder).entries(), ...failed].map(([label, input]) => {
    const file = path.join(folder, 'seeds', String(label));
    fs.writeFileSync(file, input);
    return file;
  });
}

function dictionary(name) {
  const escape = (word) => Buffer.from(word).toString('hex').replace(/../g, '\\x$&');
  return [...new Set(targets[name].words?.() ?? ['\0'])].map((word) => `"${escape(word)}"\n`).join('');
}

function main(name, folder) {
  if (!name) return Object.keys(targets).join('\n');
  writeInputs(name, folder);
  fs.writeFileSync(path.join(folder, 'dictionary'), dictionary(name));
  return String(targets[name].longest);
}

if (process.argv[1] === fileURLToPath(import.meta.url)) console.log(main(...process.argv.slice(2)));
