// The soak's turns: who sends them, by which way, what the model does, and how it fails.
import assert from 'node:assert/strict';
import http from 'node:http';
import { TOKEN } from '../support/engine.mjs';
import { never } from '../support/provider.mjs';
import { gate } from '../support/servers.mjs';

const FILES = 50;
const agent = new http.Agent({ keepAlive: true });
const call = (name, given) => ({ name, arguments: given });

/** Draws a name from a table of { name: [share, value] }. */
function weighted(random, table) {
  const rows = Object.entries(table);
  let left = random() * rows.reduce((sum, [, [share]]) => sum + share, 0);
  return rows.find(([, [share]]) => (left -= share) < 0)[0];
}

// Each is a list of rounds of tool calls, as (turn's number, the last result) => call.
const WORK = {
  talk: [780, []],
  files: [100, [
    (n) => call('write', { path: `f${n % FILES}.txt`, content: `line ${n}\n` }),
    (n) => call('read', { path: `f${n % FILES}.txt` }),
  ]],
  recall: [50, [(n) => call('memory_search', { query: `order ${n}` })]],
  notes: [20, [
    (n) => call('memory_store', { text: `Order ${n} is late.` }),
    (n, stored) => call('memory_store', { path: stored.replace('Stored as ', ''), delete: true }),
  ]],
  exec: [5, [(n) => call('exec', { command: `echo ${n}`, yieldMs: 120_000 })]],
  handoff: [25, [(n) => call('sessions_send', { agentId: 'lab', message: `${n} talk none` })]],
  subagent: [20, [(n) => call('sessions_spawn', { task: `${n} talk none` })]],
};

const FAULTS = {
  none: [970],
  429: [10, () => ({ status: 429, headers: { 'retry-after': '0' } })],
  500: [10, () => ({ status: 500 })],
  broken: [6, () => ({ text: ['do', new Error('broken')] })],
  hang: [1, () => never],
  outage: [3, () => ({ status: 503 })],
};

const ORDER = /^(\d+) (\w+) (\w+)$/;

/** Resolves to the body. With `leave`, it hangs up as soon as that promise resolves. */
function post(node, path, body, leave) {
  return new Promise((resolve, reject) => {
    const options = { agent, method: 'POST', headers: { authorization: `Bearer ${TOKEN}` } };
    const request = http.request(node.url + path, options, (response) => {
      let text = '';
      response.on('data', (chunk) => { text += chunk; }).on('end', () => resolve(text));
    }).on('error', reject).end(JSON.stringify(body));
    leave?.then(() => {
      resolve('');
      request.destroy();
    });
  });
}

const chat = (stream) => ({ node, to, user, text, leave }) => post(node, '/v1/chat/completions',
  { model: `openclaw/${to}`, user: `u${user}`, stream, messages: [{ role: 'user', content: text }] }, leave);

const WAYS = {
  chat: [30, chat(false)],
  stream: [30, chat(true)],
  bridge: [30, ({ node, to, user, text, n, leave }) => (
    post(node, '/v1/inbound', { channel: to, id: `m${n}`, senderId: `g${user}`, text }, leave))],
  telegram: [10, ({ user, text, traffic }) => traffic.say(user, text)],
};

export class Traffic {
  sent = 0;
  /** How often each way, kind of work and fault came up, and the turns that went wrong. */
  tally = {};
  wrong = [];
  #faulted = new Set();
  #leaving = new Map();
  #listening = new Map();
  #users = 1000;

  constructor(random, telegram) {
    Object.assign(this, { random, telegram });
    telegram.fault = (method, { chat_id: user, text }) => {
      if (method === 'sendMessage') this.#listening.get(Number(user))?.open(text);
    };
  }

  /** The model. A fault strikes a turn once, but for an outage, which lasts. */
  script = ({ messages, last }) => {
    const asked = messages.findLastIndex(({ role }) => role === 'user');
    const [, n, work, fault] = ORDER.exec(messages[asked].text.split('\n').at(-1)) ?? [];
    if (!WORK[work]) return 'A summary.';
    this.#leaving.get(Number(n))?.open();
    if (fault !== 'none' && (fault === 'outage' || !this.#faulted.has(n))) {
      this.#faulted.add(n);
      return FAULTS[fault][1]();
    }
    const round = WORK[work][1][messages.slice(asked).filter(({ role }) => role === 'tool').length];
    if (last.role === 'tool' && /^error/i.test(last.text)) return `A tool failed: ${last.text}`;
    return round ? { calls: [round(n, last.text)] } : `done ${n}.`;
  };

  async say(user, text) {
    const reply = gate();
    this.#listening.set(user, reply);
    this.telegram.say({ user, text });
    await reply;
    this.#listening.delete(user);
    return reply;
  }

  count(what) {
    this.tally[what] = (this.tally[what] ?? 0) + 1;
  }

  /** One turn. A client mostly goes on with its conversation, and now and then returns to its first. */
  async turn(client, nodes) {
    const { random } = this;
    if (!client.way || random() < 0.25) {
      const user = random() < 0.05 ? client.id : ++this.#users;
      Object.assign(client, { user, way: weighted(random, WAYS), to: random() < 0.7 ? 'desk' : 'shop' });
    }
    const [n, work, fault] = [++this.sent, weighted(random, WORK), weighted(random, FAULTS)];
    const leave = random() < 0.01 && client.way !== 'telegram' ? gate() : undefined;
    const node = nodes[Math.floor(random() * nodes.length)];
    [client.way, work, fault, leave ? 'vanished' : 'stayed'].forEach((what) => this.count(what));

    this.#leaving.set(n, leave);
    const text = `${n} ${work} ${fault}`;
    const answer = await WAYS[client.way][1]({ ...client, node, n, leave, text, traffic: this });
    this.#leaving.delete(n);
    // Text that has been streamed cannot be taken back, so such a turn is not tried again.
    const mayFail = leave || fault === 'outage' || (fault === 'broken' && client.way === 'stream');
    if (!mayFail && !answer.includes(`done ${n}.`)) this.wrong.push(`${client.way} ${n} ${work} ${fault}: ${answer}`);
  }

  assertAllRight() {
    assert.deepEqual(this.wrong.slice(0, 10), [], `${this.wrong.length} turns went wrong`);
  }
}
