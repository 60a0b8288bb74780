// The methods that the webhooks of Telegram and Slack take. webhook_test.c has an adapter that takes others.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { startOn, startOnTelegram } from './start.mjs';

const starts = {
  telegram: (t) => startOnTelegram(t, { channel: { webhookUrl: 'https://bot.example/hook', webhookSecret: 'hook-secret-1', webhookPath: '/hook' } }),
  slack: (t) => startOn('slack', t, { channel: { mode: 'http', signingSecret: 'signing-secret-1', appToken: undefined, webhookPath: '/hook' } }),
};

for (const [name, start] of Object.entries(starts)) {
  test(`the webhook of ${name} takes only POST, with or without a query`, async (t) => {
    const { engine } = await start(t);
    for (const method of ['GET', 'HEAD', 'PUT', 'DELETE']) {
      const { status, headers } = await engine.request('/hook?hub.challenge=1', { method, token: null });
      assert.deepEqual([method, status, headers.get('allow')], [method, 405, 'POST']);
    }
    assert.equal((await engine.request('/hook?a=1', { body: {}, token: null })).status, 401);
  });
}
