// A strict mock of Slack's Socket Mode and of the Web API methods that a bot needs.
import { createHmac } from 'node:crypto';
import { sendJson } from '../support/servers.mjs';
import { rateWindows, startService } from './service.mjs';

export const BOT = 'U0BOT0001';
export const BOT_ID = 'B0BOT0001';
export const TEAM = 'T0ACME001';
export const SUPPORT = 'C0SUPPORT';
export const ENGINEERING = 'C0ENGINEER';
export const HUDDLE = 'G0HUDDLE1';
export const USER = 'U0USER001';

const MOST_SOCKETS = 10;
const MOST_RETRIES = 3;
const isOpen = (socket) => socket.readyState === socket.OPEN;

/** The headers with which Slack would post this body. */
export function sign(secret, body, seconds = Math.floor(Date.now() / 1000)) {
  return {
    'content-type': 'application/json',
    'x-slack-request-timestamp': String(seconds),
    'x-slack-signature': `v0=${createHmac('sha256', secret).update(`v0:${seconds}:${body}`).digest('hex')}`,
  };
}

class Slack {
  /** What the bot posted, as { id, user, chat, text, body, at }, and once changed with deleted or reactions. */
  posts = [];
  /** Events that no socket has acknowledged, oldest first. */
  unacknowledged = new Set();
  channels = new Map([
    { id: SUPPORT, name: 'support', is_channel: true },
    { id: ENGINEERING, name: 'engineering', is_channel: true },
    { id: HUDDLE, name: 'mpdm-ann--bob-1', is_mpim: true },
  ].map((channel) => [channel.id, channel]));

  #tickets = new Set();
  #files = new Map();
  #count = 0;

  constructor({ name = 'acme', limits = true, retryMs = 3000, pingMs = 10_000 }) {
    Object.assign(this, { name, limits, retryMs, pingMs });
    Object.assign(this, { botToken: `xoxb-${name}-7d2c91e4b6`, appToken: `xapp-1-${name}-3a8f50c7d1` });
    this.takePost = rateWindows(1, 950);
  }

  get socket() {
    return this.sockets.at(-1);
  }

  #newTs() {
    return `1800000000.${String(++this.#count * 10).padStart(6, '0')}`;
  }

  directChat(user) {
    const id = `D${user}`;
    this.channels.set(id, { id, is_im: true, user });
    return id;
  }

  addFile(name, mimetype, bytes) {
    const path = `/files-pri/${TEAM}-F${++this.#count}/${name}`;
    this.#files.set(path, bytes);
    return { id: `F${this.#count}`, name, mimetype, size: bytes.length, url_private: this.url + path };
  }

  /** A user's message event: in a direct chat, unless a channel is given. Other fields go into it. */
  message({ user = USER, channel = this.directChat(String(user)), ...fields }) {
    const { is_im: direct, is_mpim: group } = this.channels.get(channel) ?? {};
    const type = (direct && 'im') || (group && 'mpim') || 'channel';
    return { type: 'message', user: String(user), channel, channel_type: type, ts: this.#newTs(), ...fields };
  }

  mentionOf(message) {
    return { ...message, type: 'app_mention', channel_type: undefined };
  }

  callback(event) {
    return { type: 'event_callback', team_id: TEAM, api_app_id: 'A0APP0001', event_id: `Ev${++this.#count}`, event };
  }

  /** Delivers a message, and outside a direct chat the app_mention that goes with it. */
  say(fields) {
    const message = this.message(fields);
    this.dispatch(message);
    if (message.channel_type !== 'im' && message.text?.includes(`<@${BOT}`)) this.dispatch(this.mentionOf(message));
    return message;
  }

  /** Without an acknowledgement the event comes again: on each new socket, and three times on the same one. */
  dispatch(event, socket = this.sockets.findLast(isOpen)) {
    const delivery = { payload: this.callback(event), tries: 0 };
    this.unacknowledged.add(delivery);
    if (socket) this.#deliver(delivery, socket);
  }

  #deliver(delivery, socket, retries = MOST_RETRIES) {
    const id = `envelope-${++this.#count}`;
    socket.deliveries.set(id, delivery);
    socket.sendJson({
      type: 'events_api', envelope_id: id, payload: delivery.payload, accepts_response_payload: false,
      retry_attempt: delivery.tries, retry_reason: delivery.tries++ ? 'timeout' : '',
    });
    const retry = () => {
      if (this.unacknowledged.has(delivery) && isOpen(socket)) this.#deliver(delivery, socket, retries - 1);
    };
    if (retries) setTimeout(retry, this.retryMs).unref();
  }

  connect(socket, { searchParams }) {
    socket.deliveries = new Map();
    if (!this.#tickets.delete(searchParams.get('ticket'))) {
      this.violations.push('a socket URL was used twice');
      return socket.terminate();
    }
    const open = this.sockets.filter(isOpen).length;
    if (open > MOST_SOCKETS) {
      this.violations.push('too many sockets');
      return socket.sendJson({ type: 'disconnect', reason: 'too_many_websockets' });
    }
    const pings = setInterval(() => socket.isPaused || socket.ping('Ping from mock'), this.pingMs).unref();
    socket.on('close', () => clearInterval(pings));
    socket.on('message', (bytes) => {
      const delivery = socket.deliveries.get(JSON.parse(bytes).envelope_id);
      if (!delivery) this.violations.push(`not an envelope of this socket: ${bytes}`);
      this.unacknowledged.delete(delivery);
    });
    socket.sendJson({ type: 'hello', num_connections: open, connection_info: { app_id: 'A0APP0001' } });
    return this.unacknowledged.forEach((delivery) => this.#deliver(delivery, socket));
  }

  handle({ method, path, query, headers, body }, response) {
    const answer = (fields) => sendJson(response, 200, { ok: !fields.error, ...fields });
    const token = headers.authorization?.replace(/^Bearer /, '');
    if (this.#files.has(path)) {
      if (token === this.botToken) return response.end(this.#files.get(path));
      return response.writeHead(302, { location: '/signin' }).end();
    }
    const name = path.replace('/api/', '');
    if (!token) return answer({ error: 'not_authed' });
    if (token !== this.botToken && token !== this.appToken) return answer({ error: 'invalid_auth' });
    if ((token === this.appToken) !== (name === 'apps.connections.open')) {
      return answer({ error: 'not_allowed_token_type' });
    }
    switch (name) {
    case 'auth.test':
      return answer({ url: `https://${this.name}.slack.com/`, team_id: TEAM, user: 'deskbot', user_id: BOT, bot_id: BOT_ID });
    case 'apps.connections.open':
      if (method !== 'POST') return answer({ error: 'insecure_request' });
      this.#tickets.add(`ticket-${++this.#count}`);
      return answer({ url: `${this.socketUrl}/link/?ticket=ticket-${this.#count}&app_id=A0APP0001` });
    case 'conversations.info': {
      if (headers['content-type']?.includes('json')) return answer({ error: 'invalid_arguments' });
      const channel = this.channels.get(body.channel ?? query.get('channel'));
      return answer(channel ? { channel } : { error: 'channel_not_found' });
    }
    case 'chat.postMessage':
      if (!this.limits || this.takePost(body.channel).allowed) return answer(this.#post(body));
      this.violations.push("over the channel's rate limit");
      return sendJson(response, 429, { ok: false, error: 'ratelimited' }, { 'retry-after': 1 });
    case 'chat.update': return answer(this.#change(body.channel, body.ts, (post) => this.#update(post, body)));
    case 'chat.delete': return answer(this.#change(body.channel, body.ts, (post) => { post.deleted = true; }));
    case 'reactions.add': return answer(this.#change(body.channel, body.timestamp, (post) => this.#react(post, body)));
    default:
      this.violations.push(`no such method: ${name}`);
      return answer({ error: 'unknown_method' });
    }
  }

  /** A user's id will not do as the channel here. change(post) may give an error's name. */
  #change(channel, ts, change) {
    if (!this.channels.has(channel)) return { error: 'channel_not_found' };
    const post = this.posts.find(({ id, chat, deleted }) => id === ts && chat === channel && !deleted);
    const error = post ? change(post) : 'message_not_found';
    return error ? { error } : { channel, ts };
  }

  #update(post, { text, parse, link_names: linksNames }) {
    if (!text) return 'no_text';
    if (text.length > 4000) return 'msg_too_long';
    if (/<[@!]/.test(text) || linksNames || parse !== 'none') this.violations.push(`an edit may ping: ${text}`);
    post.text = text;
    return undefined;
  }

  #react(post, { name }) {
    if (!/^[a-z0-9_+-]+$/.test(name)) return 'invalid_name';
    if (post.reactions?.includes(name)) return 'already_reacted';
    post.reactions = [...post.reactions ?? [], name];
    return undefined;
  }

  #post(body) {
    const { text, thread_ts: thread } = body;
    const channel = this.channels.get(body.channel.startsWith('U') ? this.directChat(body.channel) : body.channel);
    if (!channel) return { error: 'channel_not_found' };
    if (!text) return { error: 'no_text' };
    if (text.length > 4000) return { error: 'msg_too_long' };
    if (thread !== undefined && !/^\d+\.\d{6}$/.test(thread)) return { error: 'invalid_thread_ts' };
    if (/<[@!]/.test(text) || body.link_names || body.parse === 'full') this.violations.push(`a ping: ${text}`);
    const message = this.say({ user: BOT, bot_id: BOT_ID, channel: channel.id, text, thread_ts: thread });
    this.posts.push({ id: message.ts, user: channel.user, chat: channel.id, text, body, at: Date.now() });
    return { channel: channel.id, ts: message.ts, message };
  }
}

/**
 * Options: name (of the subdomain and the tokens), limits (false turns the rate limits off), retryMs, pingMs, tls.
 * The result is a Slack with the members of startService(), and config, the value for channels.slack.
 */
export async function startSlack(t, options = {}) {
  const slack = new Slack(options);
  Object.assign(slack, await startService(t, {
    handle: slack.handle.bind(slack), connect: slack.connect.bind(slack), tls: options.tls,
  }));
  const { botToken, appToken } = slack;
  slack.config = { botToken, appToken, apiRoot: `${slack.url}/api`, dmPolicy: 'open', allowFrom: ['*'] };
  return slack;
}
