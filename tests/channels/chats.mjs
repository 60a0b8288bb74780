// Chats as the channels see them, for tests in which a model echoes each message while things go wrong.
import assert from 'node:assert/strict';
import { userOf } from './everywhere.mjs';

const withoutRepeats = (texts) => texts.filter((text, i) => text !== texts[i - 1]);

export class Chat {
  /** What the bot owes, in order. */
  owed = [];
  #inFlight = new Set();

  constructor(mock, user) {
    Object.assign(this, { mock, user });
  }

  say(text) {
    this.owed.push(text);
    this.mock.say({ user: this.user, text });
  }

  /** In a cluster, each also has the node that it came from. */
  get posts() {
    return this.mock.posts.filter(({ user }) => user === this.user);
  }

  get texts() {
    return this.posts.map(({ text }) => text);
  }

  /** Whether the reply to the last of so many messages has come. */
  hasReply(count = this.owed.length) {
    return count === 0 || this.texts.includes(this.owed[count - 1]);
  }

  /** A send was in flight if it was the node's last for this chat. The stand-in has read it, or is about to. */
  noteFault(node) {
    const distinct = [...new Set(this.texts)];
    const last = this.posts.findLast((post) => post.node === node);
    this.#inFlight.add(`${node} ${distinct.indexOf(last?.text)}`).add(`${node} ${distinct.length}`);
  }

  /** Asserts that nothing is lost or out of order, and that only a send in flight repeats. Counts the repeats. */
  verify() {
    const { posts, texts, owed } = this;
    assert.deepEqual(withoutRepeats(texts), owed);
    const repeated = [...texts.keys()].filter((i) => texts[i] === texts[i + 1]);
    const wasInFlight = ({ node, text }) => this.#inFlight.has(`${node} ${withoutRepeats(texts).indexOf(text)}`);
    const textsAt = (indices) => indices.map((i) => texts[i]);
    assert.deepEqual(textsAt(repeated.filter((i) => texts[i] === texts[i + 2])), [], 'sent three times');
    assert.deepEqual(textsAt(repeated.filter((i) => !wasInFlight(posts[i]))), [], 'repeated, though not in flight');
    return repeated.length;
  }
}

/** So many direct chats on each of the stand-ins of startChannels(). */
export const chatsOn = (mocks, users) => Object.entries(mocks).flatMap(([channel, mock]) => (
  Array.from({ length: users }, (_, n) => new Chat(mock, userOf(channel, n)))));

export const verifyAll = (chats) => chats.reduce((repeats, chat) => repeats + chat.verify(), 0);
