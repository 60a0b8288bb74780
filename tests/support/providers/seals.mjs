// Signatures and encrypted reasoning: opaque tokens, and what each was issued for.
import { randomBytes } from 'node:crypto';

export class Seals {
  #issued = new Map();

  /** Set once a test has answered by hand, since the tokens that it wrote are not known here. */
  trustsUnknown = false;

  /** record has at least the thought that the token stands for. */
  issue({ api, host, model }, record) {
    // The tail has the characters that a careless encoder spoils.
    const token = `${randomBytes(24).toString('base64')}+/8=`;
    this.#issued.set(token, { api, host, model, ...record });
    return token;
  }

  /** The record, if this API of this host issued the token. Its model may be another. */
  open({ api, host, model }, token) {
    const record = this.#issued.get(token);
    if (!record) return this.trustsUnknown && token ? { model, thought: '', byHand: true } : undefined;
    return record.api === api && record.host === host ? record : undefined;
  }
}
