// A message as tests see it, whichever API carried it.
import { need } from './checks.mjs';

const STAMP = /^\[\w{3} \d{4}-\d\d-\d\d \d\d:\d\d [^\n]*?\] /;

/** Each part is { text }, { thought }, { call }, { picture } or { file }. */
export function message(role, parts, more) {
  const all = (kind) => parts.filter((part) => part[kind] !== undefined).map((part) => part[kind]);
  const texts = all('text');
  const stamps = texts.map((text) => (role === 'user' && text.match(STAMP)?.[0]) || '');
  return {
    role,
    text: texts.map((text, n) => text.slice(stamps[n].length)).join('\n'),
    stamp: stamps.find(Boolean)?.trimEnd(),
    reasoning: all('thought'),
    calls: all('call'),
    pictures: all('picture'),
    files: all('file'),
    ...more,
  };
}

export function text(value, where) {
  need(typeof value === 'string', `${where}: Input should be a valid string`);
  return { text: value };
}

const MAGIC = { 'image/png': 'iVBORw', 'image/jpeg': '/9j/', 'image/gif': 'R0lGO', 'image/webp': 'UklGR' };

/** The type that the first bytes of this base64 show. */
export const pictureType = (data) => Object.keys(MAGIC).find((type) => data.startsWith(MAGIC[type]));

function checkBase64(data, where) {
  need(typeof data === 'string' && data && data.length % 4 === 0 && !/[^A-Za-z0-9+/=]/.test(data),
    `${where}: invalid base64 data`);
}

export function picture(type, data, where) {
  checkBase64(data, where);
  need(type && type === pictureType(data), `${where}: the image does not match the media type ${type}`);
  return { picture: { type, data } };
}

export function file(type, data, where, name) {
  checkBase64(data, where);
  return { file: { type, data, name } };
}

/** Gives [type, data]. */
export function dataUrl(url, where) {
  const head = typeof url === 'string' && url.match(/^data:([^;,]+);base64,/);
  need(head, `${where}: expected a base64 data URL with a MIME type`);
  return [head[1], url.slice(head[0].length)];
}

/** Takes the leading system messages off, and gives { system, messages }. */
export function splitSystem(all) {
  const count = all.findIndex(({ role }) => role !== 'system' && role !== 'developer');
  return { system: all.slice(0, count).map((each) => each.text).join('\n'), messages: all.slice(count) };
}
