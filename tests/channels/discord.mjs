// A strict mock of Discord's gateway and REST API, version 10.
import { sendJson } from '../support/servers.mjs';
import { rateWindows, startService } from './service.mjs';

export const BOT = '410000000000000900';
export const BOT_ROLE = '410000000000000901';
export const GUILD = '410000000000000001';
export const CATEGORY = '410000000000000010';
export const SUPPORT = '410000000000000011';
export const INTERNAL = '410000000000000012';
export const GENERAL = '410000000000000013';
export const USER = '410000000000000100';

const INTENT = { guilds: 1, guildMessages: 512, directMessages: 4096, content: 32768 };
const OP = { dispatch: 0, heartbeat: 1, identify: 2, resume: 6, reconnect: 7, invalid: 9, hello: 10, ack: 11 };
const person = (id, bot = false) => ({ id, username: `user${id.slice(-3)}`, discriminator: '0', bot });
const roles = [
  { id: GUILD, name: '@everyone', permissions: '0' },
  { id: '410000000000000902', name: 'another bot', permissions: '0', tags: { bot_id: '410000000000000903' } },
  { id: BOT_ROLE, name: 'bot', permissions: '0', tags: { bot_id: BOT } },
];

class Discord {
  /** What the bot posted, as { id, user, chat, text, body }, and once changed with deleted or reactions. */
  posts = [];
  /** What it sent on the gateway, as { op, d, at, path }. */
  frames = [];
  sessions = new Map();
  /** While false, heartbeats get no answer. */
  acknowledges = true;
  /** If set, onResume(socket) answers a resume in the mock's place. */
  onResume;
  channels = new Map([
    { id: CATEGORY, type: 4, name: 'rooms' },
    ...Object.entries({ support: SUPPORT, internal: INTERNAL, general: GENERAL })
      .map(([name, id]) => ({ id, type: 0, name, parent_id: CATEGORY })),
  ].map((channel) => [channel.id, { ...channel, guild_id: GUILD }]));

  #early = [];
  #files = new Map();
  #directChats = new Map();
  #byNonce = new Map();
  #lastId = 420000000000000000n;

  constructor({ token = 'discord-token-5e1f7a90c3', limits = true, windowMs = 5000, heartbeatMs = 41250 }) {
    Object.assign(this, { token, limits, heartbeatMs });
    this.startLimit = { total: 1000, remaining: 1000, reset_after: 86_400_000, max_concurrency: 1 };
    this.takePost = rateWindows(5, windowMs);
    this.takeGlobal = rateWindows(50, 1000);
    this.takeIdentify = rateWindows(1, 5000);
  }

  newId() {
    return String(++this.#lastId);
  }

  sent(op) {
    return this.frames.filter((frame) => frame.op === OP[op]);
  }

  get socket() {
    return this.sockets.at(-1);
  }

  directChat(user) {
    if (!this.#directChats.has(user)) {
      const channel = { id: this.newId(), type: 1, recipients: [person(user)] };
      this.#directChats.set(user, channel);
      this.channels.set(channel.id, channel);
    }
    return this.#directChats.get(user);
  }

  /** A thread that the gateway has not told of, as one that was archived. */
  addThread(parent, name = 'a thread') {
    const thread = { id: this.newId(), type: 11, guild_id: GUILD, parent_id: parent, name };
    this.channels.set(thread.id, thread);
    return thread;
  }

  addFile(filename, type, bytes) {
    const path = `/attachments/${this.newId()}/${filename}`;
    this.#files.set(path, bytes);
    return { id: this.newId(), filename, content_type: type, size: bytes.length, url: `${this.url}${path}?ex=1` };
  }

  /** Posts as a user: in a direct chat, unless a channel is given. Other fields go into the message. */
  say({ user = USER, text, channel, roles: held = [], bot, ...fields }) {
    const author = person(String(user), bot);
    const named = (pattern) => [...text.matchAll(pattern)].map((match) => match[1]);
    const inGuild = channel && !this.channels.get(channel)?.recipients;
    const message = {
      id: this.newId(), type: 0, channel_id: channel ?? this.directChat(author.id).id, author, content: text,
      channel_type: inGuild ? this.channels.get(channel)?.type : 1,
      timestamp: new Date().toISOString(), attachments: [], embeds: [], mention_everyone: false,
      mentions: named(/<@!?(\d+)>/g).map((id) => person(id)), mention_roles: named(/<@&(\d+)>/g),
      ...(inGuild && { guild_id: GUILD, member: { roles: held } }), ...fields,
    };
    this.dispatch('MESSAGE_CREATE', message);
    return message;
  }

  /** Every session keeps the event for a resume. Those from before the first session wait for it. */
  dispatch(type, data) {
    if (!this.sent('identify').length) this.#early.push([type, data]);
    for (const session of this.sessions.values()) this.#emit(session, type, data);
  }

  #emit(session, t, d) {
    if (t === 'MESSAGE_CREATE' && !(session.intents & INTENT[d.guild_id ? 'guildMessages' : 'directMessages'])) return;
    const hidden = t === 'MESSAGE_CREATE' && d.guild_id && !(session.intents & INTENT.content);
    const frame = { op: OP.dispatch, t, s: ++session.sequence, d: hidden ? { ...d, content: '' } : d };
    if (t !== 'RESUMED') session.events.push(frame);
    session.socket.sendJson(frame);
  }

  connect(socket, { pathname: path, searchParams }) {
    if (searchParams.get('v') !== '10' || searchParams.get('encoding') !== 'json') return this.#expel(socket, 4012);
    const takeFrame = rateWindows(120, 60_000);
    socket.on('close', (code) => [1000, 1001].includes(code) && this.sessions.delete(socket.session?.id));
    socket.on('message', (bytes) => {
      const { op, d } = JSON.parse(bytes);
      this.frames.push({ op, d, path, at: Date.now() });
      if (this.limits && !takeFrame().allowed) return this.#expel(socket, 4008);
      if (op === OP.heartbeat) return this.acknowledges && socket.sendJson({ op: OP.ack });
      if (op !== OP.identify && op !== OP.resume) return this.#expel(socket, 4001);
      if (socket.session) return this.#expel(socket, 4005);
      if (d.token.replace(/^Bot /, '') !== this.token) return socket.close(4004);
      return op === OP.identify ? this.#identify(socket, d) : this.#resume(socket, d);
    });
    return socket.sendJson({ op: OP.hello, d: { heartbeat_interval: this.heartbeatMs }, s: null, t: null });
  }

  #expel(socket, code) {
    this.violations.push(`closed with ${code}`);
    socket.close(code);
  }

  #identify(socket, { intents, properties }) {
    if (!Number.isInteger(intents) || !properties?.os) return this.#expel(socket, 4013);
    if (--this.startLimit.remaining < 0) this.violations.push('the identify budget is spent');
    if (this.limits && !this.takeIdentify().allowed) {
      this.violations.push('two identifies within five seconds');
      return socket.sendJson({ op: OP.invalid, d: false });
    }
    const session = { id: `session${this.newId()}`, intents, socket, sequence: 0, events: [] };
    this.sessions.set(session.id, socket.session = session);
    this.#emit(session, 'READY', {
      v: 10, user: person(BOT, true), guilds: [{ id: GUILD, unavailable: true }], session_id: session.id,
      resume_gateway_url: `${this.socketUrl}/resume`, application: { id: BOT, flags: 0 },
    });
    const channels = [...this.channels.values()].filter(({ type }) => type === 0 || type === 4);
    const guild = { id: GUILD, name: 'Acme', unavailable: false, roles, channels, threads: [], members: [] };
    if (intents & INTENT.guilds) this.#emit(session, 'GUILD_CREATE', guild);
    return this.#early.splice(0).forEach((event) => this.#emit(session, ...event));
  }

  #resume(socket, { session_id: id, seq }) {
    const session = this.sessions.get(id);
    if (this.onResume) return this.onResume(socket);
    if (!session) return socket.sendJson({ op: OP.invalid, d: false });
    if (!Number.isInteger(seq) || seq > session.sequence) return this.#expel(socket, 4007);
    session.socket.terminate();
    Object.assign(socket.session = session, { socket });
    session.events.filter(({ s }) => s > seq).forEach(socket.sendJson);
    return this.#emit(session, 'RESUMED', {});
  }

  handle({ method, path, headers, body }, response) {
    const refuse = (status, code, message) => sendJson(response, status, { code, message });
    if (this.#files.has(path)) {
      if (headers.authorization) this.violations.push('the token went to the file host');
      return response.end(this.#files.get(path));
    }
    if (!/^DiscordBot \(.+, .+\)/.test(headers['user-agent'])) return response.writeHead(403).end('<html>');
    if (headers.authorization !== `Bot ${this.token}`) return refuse(401, 0, '401: Unauthorized');
    if (!this.#within(this.takeGlobal(), response, true)) return undefined;

    const id = path.match(/\d{3,}/)?.[0];
    const channel = this.channels.get(id);
    const route = `${method} ${path.replace('/api/v10', '').replace(id, 'ID')}`;
    if (route.includes('/channels/ID') && !channel) return refuse(404, 10003, 'Unknown Channel');
    const [, message, emoji] = route.match(/ \/channels\/ID\/messages\/(\d+)(?:\/reactions\/([^/]+)\/@me)?$/) ?? [];
    if (message) {
      const post = this.posts.find((each) => each.id === message && each.chat === id && !each.deleted);
      if (!post) return refuse(404, 10008, 'Unknown Message');
      return this.#change(post, emoji && decodeURIComponent(emoji), { method, headers, body }, response);
    }
    switch (route) {
    case 'GET /gateway/bot':
      return sendJson(response, 200, { url: this.socketUrl, shards: 1, session_start_limit: this.startLimit });
    case 'GET /users/@me': return sendJson(response, 200, { ...person(BOT, true), username: 'deskbot' });
    case 'GET /channels/ID': return sendJson(response, 200, channel);
    case 'GET /guilds/ID/roles': return sendJson(response, 200, roles);
    case 'POST /users/@me/channels': return sendJson(response, 200, this.directChat(body.recipient_id));
    case 'POST /channels/ID/typing': return response.writeHead(204).end();
    case 'POST /channels/ID/messages':
      if (!this.#within(this.takePost(id), response, false)) return undefined;
      if (!body.content?.trim()) return refuse(400, 50006, 'Cannot send an empty message');
      if ([...body.content].length > 2000 || body.nonce?.length > 25) return refuse(400, 50035, 'Invalid Form Body');
      return sendJson(response, 200, this.post(channel, body));
    default:
      this.violations.push(`no such route: ${method} ${path}`);
      return refuse(404, 0, '404: Not Found');
    }
  }

  #change(post, emoji, { method, headers, body }, response) {
    const refuse = (status, code, message) => sendJson(response, status, { code, message });
    switch (`${method} ${emoji ? 'reaction' : 'message'}`) {
    case 'PATCH message':
      if (!body.content?.trim()) return refuse(400, 50006, 'Cannot send an empty message');
      if ([...body.content].length > 2000) return refuse(400, 50035, 'Invalid Form Body');
      if (!body.allowed_mentions) this.violations.push('an edit may ping');
      post.text = body.content;
      return sendJson(response, 200, { id: post.id, channel_id: post.chat, content: post.text });
    case 'DELETE message':
      post.deleted = true;
      return response.writeHead(204).end();
    case 'PUT reaction':
      if (!headers['content-length']) return response.writeHead(411).end('<html>');
      if (!/^\p{Extended_Pictographic}|^\w+:\d+$/u.test(emoji)) return refuse(400, 10014, 'Unknown Emoji');
      post.reactions = [...new Set(post.reactions).add(emoji)];
      return response.writeHead(204).end();
    default:
      this.violations.push(`no such change: ${method}`);
      return refuse(405, 0, '405: Method Not Allowed');
    }
  }

  #within({ allowed, remaining, resetMs }, response, global) {
    if (!this.limits) return true;
    if (!global) {
      const bucket = { bucket: 'posts', limit: 5, remaining, 'reset-after': resetMs / 1000 };
      Object.entries(bucket).forEach(([name, value]) => response.setHeader(`x-ratelimit-${name}`, value));
    }
    if (allowed) return true;
    this.violations.push(`over the ${global ? 'global' : "channel's"} rate limit`);
    sendJson(response, 429, { message: 'You are being rate limited.', retry_after: resetMs / 1000, global },
      { 'retry-after': Math.ceil(resetMs / 1000) });
    return false;
  }

  /** Posts as the bot, which sees its own message on the gateway. */
  post(channel, body) {
    if (body.enforce_nonce && this.#byNonce.has(body.nonce)) return this.#byNonce.get(body.nonce);
    const message = this.say({ user: BOT, bot: true, channel: channel.id, text: body.content });
    this.#byNonce.set(body.nonce, message);
    this.posts.push({ id: message.id, user: channel.recipients?.[0].id, chat: channel.id, text: body.content, body });
    return message;
  }
}

/**
 * Options: token, limits (false turns the rate limits off), windowMs (of a channel's five posts), heartbeatMs, tls, port.
 * The result is a Discord with the members of startService(), and config, the value for channels.discord.
 */
export async function startDiscord(t, options = {}) {
  const discord = new Discord(options);
  Object.assign(discord, await startService(t, {
    handle: discord.handle.bind(discord), connect: discord.connect.bind(discord),
    tls: options.tls, port: options.port, socketOptions: { maxPayload: 4096 },
  }));
  discord.config = { token: discord.token, apiRoot: `${discord.url}/api/v10`, dmPolicy: 'open', allowFrom: ['*'] };
  return discord;
}
