// The gateway itself checks a turn's grant. A worker that outlasts a reload still offers what it was started with.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { startOnTelegram } from '../channels/start.mjs';
import { startBots } from '../cluster/bots.mjs';
import { gate, until } from '../support/servers.mjs';

const allowing = (allow) => ({ agents: { entries: { main: { tools: { allow } } } } });

const alone = async (t, options) => {
  const { telegram, ...rest } = await startOnTelegram(t, options);
  return { mock: telegram, ...rest };
};
const clustered = async (t, options) => {
  const started = await startBots(t, 'telegram', { size: 1, ...options });
  return { engine: started.nodes[0], ...started };
};

const NEWS = { action: 'send', channel: 'telegram', target: '42', message: 'news' };

for (const [place, start, name, given] of [
  ['one node', alone, 'message', NEWS],
  ['one node', alone, 'sessions_list', {}],
  ['a cluster', clustered, 'message', NEWS],
  ['a cluster', clustered, 'memory_store', { text: 'a note' }],
]) {
  test(`${place}: ${name} is refused once a reload has taken it from the agent`, async (t) => {
    const reloaded = gate();
    const call = { calls: [{ name, arguments: JSON.stringify(given) }] };
    const script = ({ last }) => (last.role === 'tool' ? last.text : reloaded.then(() => call));
    const { engine, mock, provider } = await start(t, { script, config: allowing([name]) });
    const answer = engine.chat('go');
    await until(() => provider.requests.length);
    assert.equal((await engine.reload(allowing(['session_status']))).message, 'reloaded');
    reloaded.open();
    const { reply } = await answer;
    assert.match(reply, /^Error: /);
    assert.match(reply + JSON.stringify(engine.logged('memory failed')), /this turn does not have that tool/);
    assert.deepEqual(mock.posts, []);
  });
}
