// Holds the includes of some files to a table of layers, whose format is described in layers.txt.
// usage, at the root of the tree: node check.mjs TABLE FILE...
import fs from 'node:fs';

const OWN_FILES = '.';
const OTHER_FOLDERS = '*';

const join = (folder, name) => (folder === '.' ? name : `${folder}/${name}`);
const isWithin = (folder, path) => `${path}/`.startsWith(`${folder}/`);

function numberedLines(file) {
  return fs.readFileSync(file, 'utf8').split('\n').map((text, i) => ({ text, place: `${file}:${i + 1}` }));
}

const [tablePath, ...files] = process.argv.slice(2);
const offences = new Set();
const refuse = (place, why) => offences.add(`${place}: ${why}`);

/** Gives each listed folder a map from its parts to their ranks, which grow downwards. */
function readTable(paths) {
  const table = { ranks: new Map(), forbidden: [] };
  const mustExist = (place, path) => {
    if (!paths.has(path)) refuse(place, `there is no source at ${path}`);
  };
  let folder;
  for (const [rank, { text, place }] of numberedLines(tablePath).entries()) {
    const words = text.replace(/#.*/, '').match(/\S+/g);
    if (!words) continue;
    const [first, ...rest] = words;
    if (/^\s/.test(text) && folder) {
      for (const name of words) {
        if (table.ranks.get(folder).has(name)) refuse(place, `${name} is listed twice`);
        if (name !== OWN_FILES && name !== OTHER_FOLDERS) mustExist(place, join(folder, name));
        table.ranks.get(folder).set(name, rank);
      }
    } else if (first.endsWith(':') && !rest.length) {
      folder = first.slice(0, -1);
      if (table.ranks.has(folder)) refuse(place, `${folder} is listed twice`);
      mustExist(place, folder);
      table.ranks.set(folder, new Map());
    } else if (first === 'forbid' && rest.length > 1) {
      rest.forEach((path) => mustExist(place, path));
      table.forbidden.push(...rest.slice(1).map((to) => ({ from: rest[0], to })));
    } else {
      refuse(place, 'this is no folder, layer or rule');
    }
  }
  return table;
}

/** Each folder on the way to a file, with the name in it that leads on. */
function stepsTo(file) {
  return file.split('/').map((name, depth, names) => (
    { folder: names.slice(0, depth).join('/') || '.', name, isFile: depth === names.length - 1 }));
}

/** The part of its folder that a step enters. It has no rank unless the table places it. */
function partAt(table, { folder, name, isFile }) {
  const ranks = table.ranks.get(folder);
  if (isFile && !ranks?.has(name)) return { label: join(folder, '*.*'), rank: ranks?.get(OWN_FILES) };
  return { label: join(folder, isFile ? name : `${name}/`), rank: ranks?.get(name) ?? ranks?.get(OTHER_FOLDERS) };
}

function checkPlaced(table, file) {
  for (const step of stepsTo(file).filter(({ folder }) => table.ranks.has(folder))) {
    const { label, rank } = partAt(table, step);
    if (rank === undefined) refuse(tablePath, `${label} has no layer`);
  }
}

function includesOf(file) {
  return numberedLines(file).flatMap(({ text, place }) => {
    const target = text.match(/^\s*#\s*include\s*"([^"]*)"/)?.[1];
    return target ? [{ file, place, target }] : [];
  });
}

/** Judges an include where the ways to its two files fork. Returns it as an edge if no layers apply. */
function checkInclude(table, paths, { file, place, target }) {
  const [fromSteps, toSteps] = [stepsTo(file), stepsTo(target)];
  if (!paths.has(toSteps[0].name) || toSteps.some(({ name }) => /^\.{0,2}$/.test(name))) {
    refuse(place, `${target} is not spelt from the root of the tree`);
    return [];
  }
  for (const { from, to } of table.forbidden) {
    if (isWithin(from, file) && isWithin(to, target)) refuse(place, `${from} must not include ${to}`);
  }

  const fork = fromSteps.findIndex(({ name }, depth) => name !== toSteps[depth]?.name);
  if (!toSteps[fork]) return [];
  const [from, to] = [partAt(table, fromSteps[fork]), partAt(table, toSteps[fork])];
  if (from.label === to.label) return [];
  if (from.rank === undefined || to.rank === undefined) return [{ place, from: from.label, to: to.label }];
  if (from.rank > to.rank) refuse(place, `${from.label} includes ${to.label}, which is above it`);
  if (from.rank === to.rank) refuse(place, `${from.label} includes its peer ${to.label}`);
  return [];
}

/** The parts on a shortest way between two, or undefined if there is none. */
function shortestWay(edges, start, end) {
  const ways = new Map([[start, [start]]]);
  for (const [part, way] of ways) {
    for (const { from, to } of edges) {
      if (from === part && !ways.has(to)) ways.set(to, [...way, to]);
    }
  }
  return ways.get(end);
}

function checkCircles(edges) {
  for (const { place, from, to } of edges) {
    const wayBack = shortestWay(edges, to, from);
    if (wayBack) refuse(place, `closes the circle ${[from, ...wayBack].join(' -> ')}`);
  }
}

const sources = files.filter((file) => /\.(c|h|def|l|y)$/.test(file) && fs.existsSync(file));
const paths = new Set(sources.flatMap((file) => [file, ...stepsTo(file).map(({ folder }) => folder)]));
const table = readTable(paths);
sources.forEach((file) => checkPlaced(table, file));
checkCircles(sources.flatMap(includesOf).flatMap((include) => checkInclude(table, paths, include)));

offences.forEach((offence) => console.error(offence));
process.exitCode = offences.size ? 1 : 0;
