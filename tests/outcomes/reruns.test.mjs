// A turn that is run again: retried by the operator, recovered after a crash, or tried again in an outage.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';
import { startOnTelegram } from '../channels/start.mjs';
import { posted, SHORT_LEASE, startBots } from '../cluster/bots.mjs';
import { roaming } from '../cluster/support.mjs';
import { never } from '../support/provider.mjs';
import { until } from '../support/servers.mjs';

const LOOK = { calls: [{ name: 'session_status', arguments: '{}' }] };
const REFUSED = { status: 400, error: { message: 'bad' } };
const LEDGER_SAVED_MS = 3000;
const CAPPED = { budget: { daily_tokens: 1 } };

const settings = (agent, script) => ({ script, config: { agents: { entries: { main: roaming(agent) } } } });

const places = {
  'one node': async (t, agent, script) => {
    const { telegram, ...rest } = await startOnTelegram(t, settings(agent, script));
    return { mock: telegram, ...rest };
  },
  'a cluster': async (t, agent, script) => {
    const started = await startBots(t, 'telegram', { size: 1, limits: SHORT_LEASE, ...settings(agent, script) });
    return { engine: started.nodes[0], ...started };
  },
};

for (const [place, start] of Object.entries(places)) {
  test(`${place}: a retried message runs no tool again, however many turns have passed`, async (t) => {
    const script = ({ last }) => (last.role === 'tool' ? REFUSED : last.text.endsWith('look') ? LOOK : 'ok');
    const { engine, mock, provider } = await start(t, {}, script);
    mock.say({ text: 'look' });
    const headers = { 'x-openclaw-session-key': (await engine.waitForLog('turn failed')).session };
    await posted(mock, 1);
    for (let i = 0; i < 105; i++) assert.equal((await engine.chat('later', { headers })).reply, 'ok');
    provider.script = (request) => (request.last.role === 'tool' ? 'seen' : script(request));
    await engine.command('inbox', 'retry', 'all');
    assert.equal((await posted(mock, 2))[1], 'seen');
    assert.equal(engine.logged('tool call').length, 1);
  });

  test(`${place}: a retried message that never began is refused past the budget`, async (t) => {
    const { engine, mock, provider } = await start(t, CAPPED, () => 'ok');
    await engine.chat('spend');
    mock.say({ text: 'a' });
    await posted(mock, 1);
    const from = engine.log.length;
    await engine.command('inbox', 'retry', 'all');
    assert.equal((await engine.waitForLog(/^turn (ended|failed)$/, from)).outcome, 'over-budget');
    assert.equal(provider.requests.length, 1);
  });

  test(`${place}: a retried message that has stored a step is finished past the budget`, async (t) => {
    const { engine, mock, provider } = await start(t, CAPPED, ({ last }) => (last.role === 'tool' ? REFUSED : LOOK));
    mock.say({ text: 'look' });
    await posted(mock, 1);
    assert.equal((await engine.chat('new')).status, 429);
    provider.script = () => 'seen';
    await engine.command('inbox', 'retry', 'all');
    assert.equal((await posted(mock, 2))[1], 'seen');
  });

  for (const [how, stall, interrupt] of [
    ['an outage', { fault: 'busy' }, () => {}],
    ['a crash of its worker', never, (engine) => process.kill(engine.workerPid('main'), 'SIGKILL')],
    ['a crash of its node', never, (engine) => engine.restart(() => sleep(LEDGER_SAVED_MS).then(() => engine.crash()))],
  ]) {
    test(`${place}: a turn that stored nothing before ${how} is refused past the budget`, async (t) => {
      const { engine, mock, provider } = await start(t, CAPPED, ({ last }) => (last.text.endsWith('spend') ? 'ok' : stall));
      mock.say({ text: 'a' });
      await until(() => provider.requests.length);
      assert.equal((await engine.chat('spend')).reply, 'ok');
      await interrupt(engine);
      assert.equal((await engine.waitForLog('turn failed')).outcome, 'over-budget');
    });
  }
}
