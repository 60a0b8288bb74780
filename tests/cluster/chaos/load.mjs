// People who write in the chats, and bridges that post through a load balancer, until they are told to stop.
import assert from 'node:assert/strict';
import { setTimeout as sleep } from 'node:timers/promises';
import { TOKEN } from '../../support/engine.mjs';
import { until } from '../../support/servers.mjs';
import { PATIENCE_MS } from './world.mjs';

const [BRIDGES, MOST_UNANSWERED, PAUSE_MS] = [4, 6, 25];

export class Load {
  /** Each as { owed, replies }. */
  bridges = Array.from({ length: BRIDGES }, () => ({ owed: [], replies: [] }));
  #count = 0;
  #isOn = true;

  /** A bridge tries another node after timeoutMs. */
  constructor(world, random, timeoutMs) {
    Object.assign(this, { world, random, timeoutMs });
    this.running = Promise.all([this.#write(), ...this.bridges.map((bridge, n) => this.#bridge(bridge, `b${n}`))]);
  }

  #pick(list) {
    return list[Math.floor(this.random() * list.length)];
  }

  // People stop writing to a bot that does not answer, so a slow machine gets less to do.
  async #write() {
    for (; this.#isOn; await sleep(this.random() * PAUSE_MS)) {
      const chat = this.#pick(this.world.chats);
      if (chat.hasReply(Math.max(chat.owed.length - MOST_UNANSWERED + 1, 0))) chat.say(`m${this.#count++}`);
    }
  }

  async #bridge({ owed, replies }, senderId) {
    for (; this.#isOn; await sleep(this.random() * PAUSE_MS * BRIDGES)) {
      const text = `m${this.#count++}`;
      owed.push(text);
      const tryOnce = async () => await this.#post({ channel: 'sms', senderId, id: text, text }) ?? sleep(PAUSE_MS);
      replies.push(await until(tryOnce, `the answer to ${text}`, 2 * PATIENCE_MS));
    }
  }

  /** Resolves to the reply, or to nothing if another try is called for. */
  async #post(message) {
    const answer = await fetch(`${this.#pick(this.world.nodes).url}/v1/inbound`, {
      method: 'POST',
      headers: { authorization: `Bearer ${TOKEN}` },
      body: JSON.stringify(message),
      signal: AbortSignal.timeout(this.timeoutMs),
    }).then(async (response) => ({ status: response.status, text: await response.text() }))
      .catch(() => undefined);
    if (!answer || answer.status === 503) return undefined;
    assert.equal(answer.status, 200, answer.text);
    return JSON.parse(answer.text).reply;
  }

  /** Resolves once all that has been said so far is answered. */
  async caughtUp() {
    const chats = this.world.chats.map((chat) => [chat, chat.owed.length]);
    const bridges = this.bridges.map((bridge) => [bridge, bridge.owed.length]);
    const missing = () => [
      ...chats.filter(([chat, count]) => !chat.hasReply(count)),
      ...bridges.filter(([{ replies }, count]) => replies.length < count),
    ].map(([{ owed }, count]) => owed[count - 1]);
    await until(() => !missing().length || sleep(PAUSE_MS), 'replies', PATIENCE_MS)
      .catch(() => assert.fail(`no reply to ${missing().join(', ')}`));
  }

  stop() {
    this.#isOn = false;
    return this.running;
  }
}
