// A strict stand-in for Telegram's Bot API: offsets, one poller, its HTML, and its limits.
import { sendJson, serve, until } from '../support/servers.mjs';

const TAGS = ['b', 'i', 'u', 's', 'code', 'pre', 'a', 'blockquote'];
const ENTITIES = { amp: '&', lt: '<', gt: '>', quot: '"' };
const MENTION = /(?<!\w)@\w+/g;

const REACTIONS = ['👍', '👎', '👀', '🔥', '🎉']; // some of its fixed list

const refusal = (code, description, parameters) => ({ ok: false, error_code: code, description, parameters });

/** The text that a reader sees, and whom it pings. Null if Telegram could not parse it. */
export function parseHtml(html) {
  const open = [];
  let [text, pingable] = ['', ''];
  for (const [piece, closing, tag] of html.matchAll(/<(\/?)(\w+)(?: (?:href="https?:[^"<>]*"|class="[^"<>]*"))?>|&\w+;|[^]/gu)) {
    const character = piece.length > 2 ? ENTITIES[piece.slice(1, -1)] : piece;
    if (tag && (!TAGS.includes(tag) || (closing ? open.pop() !== tag : open.includes(tag) || !open.push(tag)))) return null;
    if (!tag && (character === undefined || /^[<>&]$/.test(piece))) return null;
    if (tag) continue;
    text += character;
    pingable += open.some((name) => ['code', 'pre', 'a'].includes(name)) ? ' ' : character;
  }
  return open.length ? null : { text, pings: pingable.match(MENTION) ?? [] };
}

class Telegram {
  /** What the bot posted, and every call that it made. */
  posts = [];
  calls = [];
  updates = [];
  files = new Map();
  conflicts = 0;
  throttled = 0;
  nextId = 1;
  /** fault(method, parameters) may give, or promise, an answer, or a function that answers by hand. */
  fault = () => undefined;

  constructor({ id = 5550001, limits = false }) {
    Object.assign(this, { id, limits, token: `${id}:AAH-made-up-token-e41c97b2` });
  }

  /** Has a user write. fields are those of Telegram's Message. */
  say({ user = 42, text, ...fields }) {
    const message = {
      message_id: this.nextId,
      from: { id: Number(user), is_bot: false, first_name: `user ${user}` },
      chat: { id: Number(user), type: 'private' },
      text,
      ...fields,
    };
    const update = { update_id: this.nextId++, message };
    this.updates.push(update);
    this.poller?.(undefined);
    return update;
  }

  /** Resolves to the posts, once there are so many. */
  posted(count = 1) {
    return until(() => this.posts.length >= count && this.posts, `${count} posts`);
  }

  callsOf(method) {
    return this.calls.filter((call) => call.method === method);
  }

  getMe() {
    return { id: this.id, is_bot: true, username: 'Desk_bot' };
  }

  async getUpdates({ offset, timeout = 0, allowed_updates }, response) {
    if (this.webhook) return refusal(409, "Conflict: can't use getUpdates method while webhook is active");
    if (!allowed_updates) return refusal(400, 'allowed_updates must always be sent');
    if (this.poller) this.conflicts++;
    this.poller?.(refusal(409, 'Conflict: terminated by other getUpdates request'));
    this.updates = this.updates.filter(({ update_id }) => update_id >= (offset ?? 0));
    if (this.updates.length || !timeout) return this.updates.slice(0, 100);
    const cutShort = await new Promise((resolve) => {
      const end = (why) => {
        if (this.poller === end) this.poller = undefined;
        resolve(why);
      };
      this.poller = end;
      setTimeout(end, timeout * 1000).unref();
      response.socket.once('end', end);
      response.once('close', () => response.req.socket.off('end', end) && end());
    });
    return cutShort ?? this.updates.slice(0, 100);
  }

  setWebhook(parameters) {
    this.webhook = parameters;
    return true;
  }

  deleteWebhook() {
    this.webhook = undefined;
    return true;
  }

  sendChatAction() {
    return true;
  }

  getFile({ file_id }) {
    return this.files.has(file_id) ? { file_path: `files/${file_id}` } : refusal(400, 'Bad Request: invalid file_id');
  }

  /** What a reader would see of a text, or a refusal. */
  #read({ text, parse_mode }) {
    const seen = parse_mode ? parseHtml(text) : { text, pings: text.match(MENTION) ?? [] };
    if (!seen) return refusal(400, "Bad Request: can't parse entities");
    if (!seen.text.trim()) return refusal(400, 'Bad Request: message text is empty');
    if ([...seen.text].length > 4096 || Buffer.byteLength(text) > 32768) return refusal(400, 'Bad Request: message is too long');
    return { ...seen, html: text, parse_mode };
  }

  sendMessage({ chat_id, message_thread_id: thread, reply_parameters, ...content }) {
    const chat = String(chat_id);
    const seen = this.#read(content);
    const last = this.posts.findLast((post) => post.chat === chat);
    if (seen.error_code) return seen;
    if (thread === 1) return refusal(400, 'Bad Request: message thread not found');
    if (this.limits && Date.now() - last?.at < 950) {
      this.throttled++;
      return refusal(429, 'Too Many Requests', { retry_after: 1 });
    }
    const id = this.posts.length + 1;
    this.posts.push({ ...seen, id, chat, user: chat, thread, replyTo: reply_parameters?.message_id, at: Date.now() });
    return { message_id: id };
  }

  #find({ chat_id, message_id }) {
    return this.posts.find(({ id, chat, deleted }) => id === message_id && chat === String(chat_id) && !deleted);
  }

  editMessageText(parameters) {
    const [post, seen] = [this.#find(parameters), this.#read(parameters)];
    if (!post) return refusal(400, 'Bad Request: message to edit not found');
    if (seen.error_code) return seen;
    if (seen.html === post.html) return refusal(400, 'Bad Request: message is not modified: specified new message content is the same');
    return { message_id: Object.assign(post, seen).id };
  }

  deleteMessage(parameters) {
    const post = this.#find(parameters);
    if (!post) return refusal(400, 'Bad Request: message to delete not found');
    post.deleted = true;
    return true;
  }

  setMessageReaction({ reaction = [], ...parameters }) {
    const post = this.#find(parameters);
    if (!post) return refusal(400, 'Bad Request: message to react not found');
    if (reaction.length > 1) return refusal(400, 'Bad Request: REACTIONS_TOO_MANY');
    if (reaction.some(({ type, emoji }) => type !== 'emoji' || !REACTIONS.includes(emoji))) return refusal(400, 'Bad Request: REACTION_INVALID');
    post.reactions = reaction.map(({ emoji }) => emoji);
    return true;
  }

  async handle(request, response, body) {
    const [, isFile, token, method] = request.url.match(/^(\/file)?\/bot([^/]+)\/(.*)/);
    if (token !== this.token) return sendJson(response, 401, refusal(401, 'Unauthorized'));
    if (isFile) return response.end(this.files.get(method.replace('files/', '')));
    const parameters = JSON.parse(body);
    this.calls.push({ method, ...parameters, at: Date.now() });
    const result = await this.fault(method, parameters) ?? await this[method](parameters, response);
    if (typeof result === 'function') return result(response);
    return sendJson(response, result.error_code ?? 200, result.error_code ? result : { ok: true, result });
  }
}

/** Its config is the value for channels.telegram, with direct messages open to all. */
export async function startTelegram(t, options = {}) {
  const telegram = new Telegram(options);
  const { url } = await serve(t, (...args) => telegram.handle(...args));
  return Object.assign(telegram, { config: { apiRoot: url, botToken: telegram.token, dmPolicy: 'open', allowFrom: ['*'] } });
}

export { refusal };
