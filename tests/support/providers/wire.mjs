// Framing and ids, for the stand-ins' answers.

export const event = (data) => `data: ${typeof data === 'string' ? data : JSON.stringify(data)}\n\n`;
export const namedEvent = (data) => `event: ${data.type}\n${event(data)}`;

/** A text in two pieces, which part no character. */
export function halves(text) {
  const middle = text.length >> 1;
  const at = text.codePointAt(middle - 1) > 0xffff ? middle + 1 : middle;
  return [text.slice(0, at), text.slice(at)];
}

let count = 0;
export const newId = (prefix) => `${prefix}${++count}`;
