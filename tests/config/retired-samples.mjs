// Settings from older releases of OpenClaw, each beside what it must become. Dots in a key nest.

/** { 'a.b': 1 } becomes { a: { b: 1 } }. */
export function nest(flat) {
  const root = {};
  for (const [path, value] of Object.entries(flat)) {
    const keys = path.split('.');
    const last = keys.pop();
    keys.reduce((object, key) => (object[key] ??= {}), root)[last] = value;
  }
  return root;
}

const defaults = 'agents.defaults';
const discord = 'channels.discord';
const slack = 'channels.slack';
const telegram = 'channels.telegram';
const server = { 'mcp.servers.s.command': 'x' };
const peer = (kind) => ({ bindings: [{ agentId: 'main', match: { channel: 'slack', peer: { kind, id: '1' } } }] });

export const samples = [
  [{ 'meta.lastTouchedAt': 'x', 'plugins.installs.a': {}, 'auth.cooldowns.hours': 1 }, {}],
  [{ 'session.agentToAgent.maxPingPongTurns': 2 }, { session: {} }],
  [{ 'cron.store': 'x', 'cron.enabled': true }, { 'cron.enabled': true }],
  [{ 'agents.entries.a.typingIntervalSeconds': 3 }, { 'agents.entries.a': {} }],
  [{ 'agents.entries.a.workspace': null }, { 'agents.entries.a': {} }],
  [{ 'agents.list': [{ id: 'Ops Team' }] }, { 'agents.list': [{ id: 'ops-team' }] }],
  [{ [`${defaults}.sandbox.perSession`]: true }, { [`${defaults}.sandbox.scope`]: 'session' }],
  [{ 'agents.entries.a.sandbox.perSession': false }, { 'agents.entries.a.sandbox.scope': 'shared' }],
  [{ [`${defaults}.imageGenerationModel`]: 'a/b' }, { [`${defaults}.mediaModels.image`]: 'a/b' }],
  [{ [`${defaults}.embeddedPi`]: {} }, { [`${defaults}.embeddedAgent`]: {} }],
  [{ [`${defaults}.promptOverlays.gpt5.personality`]: 'off' },
    { [defaults]: {}, 'plugins.entries.openai.config.personality': 'off' }],
  [{ [`${defaults}.compaction`]: { truncateAfterCompaction: false, maxActiveTranscriptBytes: 5 } },
    { [`${defaults}.compaction`]: {} }],
  [{ [`${defaults}.compaction.identifierPolicy`]: 'custom' },
    { [`${defaults}.compaction.identifierPolicy`]: 'strict' }],
  [{ heartbeat: { every: '5m', showOk: true } },
    { [`${defaults}.heartbeat.every`]: '5m', 'channels.defaults.heartbeatVisibility.showOk': true }],
  [{ agent: { workspace: '/w', bash: { timeoutSec: 5 }, unheardOf: 1 } },
    { [`${defaults}.workspace`]: '/w', 'tools.exec.timeoutSeconds': 5 }],
  [{ agent: { tools: { deny: ['exec'] }, sandbox: { mode: 'all', perSession: true, tools: { deny: ['read'] } } } },
    { tools: { deny: ['exec'], sandbox: { tools: { deny: ['read'] } } },
      [`${defaults}.sandbox`]: { mode: 'all', scope: 'session' } }],
  [{ identity: { name: 'x' } }, { 'agents.entries.main.identity.name': 'x' }],
  [{ identity: { name: 'x' }, 'agents.list': [{ id: 'a' }, { id: 'b', default: true }] },
    { 'agents.list': [{ id: 'a' }, { id: 'b', default: true, identity: { name: 'x' } }] }],
  [{ routing: { groupChat: { historyLimit: 5 }, queue: { mode: 'collect' }, agentToAgent: { enabled: false } } },
    { messages: { groupChat: { historyLimit: 5 }, queue: { mode: 'collect' } }, 'tools.agentToAgent.enabled': false }],
  [{ routing: {
    defaultAgentId: 'b',
    agents: { a: { mentionPatterns: ['a'] }, b: {} },
    bindings: [{ agentId: 'a', match: { provider: 'slack', peer: { kind: 'dm', id: '1' } } }],
  } }, {
    'agents.entries': { a: { groupChat: { mentionPatterns: ['a'] } }, b: { default: true } },
    bindings: [{ agentId: 'a', match: { channel: 'slack', peer: { kind: 'direct', id: '1' } } }],
  }],
  [{ 'routing.groupChat.requireMention': false, [`${telegram}.groups.*`]: {} },
    { [`${telegram}.groups.*.requireMention`]: false }],
  [{ 'audio.transcription': { command: ['whisper', '-q'], timeoutSeconds: 9 } },
    { 'tools.media.models': [
      { type: 'cli', command: 'whisper', args: ['-q'], timeoutSeconds: 9, capabilities: ['audio'] },
    ] }],
  [{ [telegram]: { streamMode: 'off', accounts: { a: { chunkMode: 'newline' }, b: {} } } },
    { [`${telegram}.streaming.mode`]: 'off',
      [`${telegram}.accounts`]: { a: { streaming: { chunkMode: 'newline', mode: 'off' } }, b: {} } }],
  [peer('dm'), peer('direct')],
  [{ [`${defaults}.memorySearch`]: { provider: 'openai', maxResults: 3, sync: {}, store: { path: 'x' } } },
    { 'memory.search': { provider: 'openai', query: { maxResults: 3 } } }],
  [{ memorySearch: { model: 'old', enabled: true }, 'memory.search.model': 'new' },
    { 'memory.search': { model: 'new', enabled: true } }],
  [{ 'agents.entries.a.memorySearch.enabled': false }, { 'agents.entries.a.memory.search.enabled': false }],
  [{ memory: { backend: 'qmd', qmd: { paths: [{ name: 'n', path: '/p' }], sessions: { enabled: true } } } },
    { 'memory.search': {
      extraPaths: [{ path: '/p' }], experimental: { sessionMemory: true }, sources: ['memory', 'sessions'],
    } }],
  [{ 'tools.exec.timeoutSec': 9 }, { 'tools.exec.timeoutSeconds': 9 }],
  [{ 'tools.codeMode.runtime': 'quickjs-wasi' }, { 'tools.codeMode.executor': 'quickjs' }],
  [{ 'tools.experimental.planTool': true }, { 'tools.updatePlan': true }],
  [{ 'tools.message.allowCrossContextSend': true },
    { 'tools.message.crossContext': { allowWithinProvider: true, allowAcrossProviders: true } }],
  [{ 'tools.media.audio.models': [{ provider: 'deepgram', deepgram: { smartFormat: true } }] },
    { 'tools.media.models': [
      { provider: 'deepgram', providerOptions: { deepgram: { smart_format: true } }, capabilities: ['audio'] },
    ] }],
  [{ 'tools.web.search': { enabled: true, apiKey: 'k' } },
    { 'tools.web.search.enabled': true,
      'plugins.entries.brave': { enabled: true, config: { webSearch: { apiKey: 'k' } } } }],
  [{ 'tools.web.search.gemini.apiKey': 'k' },
    { 'tools.web': {}, 'plugins.entries.google.config.webSearch.apiKey': 'k' }],
  [{ 'tools.web.x_search': { apiKey: 'k', maxTurns: 2 } },
    { 'tools.web': {}, 'plugins.entries.xai.config': { webSearch: { apiKey: 'k' }, xSearch: { maxTurns: 2 } } }],
  [{ ...server, 'mcp.servers.s.disabled': true, 'mcp.servers.s.timeout': 1.5, 'mcp.servers.s.ssl_verify': true },
    { 'mcp.servers.s': { command: 'x', enabled: false, requestTimeoutMs: 1500, sslVerify: true } }],
  [{ 'browser.ssrfPolicy': { hostnameAllowlist: ['a'], allowedHostnames: ['b'] } },
    { 'browser.ssrfPolicy.allowedHostnames': ['b', 'a'] }],
  [{ 'skills.workshop.autonomous.enabled': false }, { 'skills.workshop.autonomous.mode': 'off' }],
  [{ 'models.providers.openai.api': 'openai' }, { 'models.providers.openai.api': 'openai-completions' }],
  [{ 'messages.tts.edge.lang': 'en' }, { 'tts.providers.microsoft.lang': 'en' }],
  [{ 'channels.webchat.textChunkLimit': 1 }, { channels: {} }],
  [{ [`${discord}.dm`]: { enabled: true, policy: 'allowlist', allowFrom: ['1'] } },
    { [discord]: { dm: { enabled: true }, dmPolicy: 'allowlist', allowFrom: ['1'] } }],
  [{ [`${slack}.accounts.a.channels.C1.allow`]: false }, { [`${slack}.accounts.a.channels.C1.enabled`]: false }],
  [{ [`${discord}.accounts.a.guilds.1.channels.2.agentId`]: 'main' },
    { [`${discord}.accounts.a.guilds.1.channels.2`]: {},
      bindings: [{
        agentId: 'main',
        match: { channel: 'discord', accountId: 'a', guildId: '1', peer: { kind: 'channel', id: '2' } },
      }] }],
  [{ [`${discord}.threadBindings`]: { ttlHours: 2, spawnSubagentSessions: true, spawnAcpSessions: false } },
    { [`${discord}.threadBindings`]: { idleHours: 2, spawnSessions: false } }],
  [{ [telegram]: { streaming: true, blockStreaming: true, requireMention: false } },
    { [telegram]: {
      streaming: { mode: 'partial', block: { enabled: true } }, groups: { '*': { requireMention: false } },
    } }],
  [{ [`${telegram}.streamMode`]: 'block' }, { [`${telegram}.streaming.mode`]: 'block' }],
  [{ [`${telegram}.heartbeat.showOk`]: true }, { [`${telegram}.heartbeatVisibility.showOk`]: true }],
  [{ [`${telegram}.includeGroupHistoryContext`]: 'none' }, { [`${telegram}.historyLimit`]: 0 }],
  [{ [slack]: { streamMode: 'append', nativeStreaming: false, thread: { requireExplicitMention: true } } },
    { [slack]: {
      streaming: { mode: 'block', nativeTransport: false }, implicitMentions: { threadParticipation: false },
    } }],
  [{ 'channels.whatsapp': { debounceMs: 0, messagePrefix: 'x' } },
    { 'channels.whatsapp.responsePrefix': 'x', 'messages.inbound.byChannel.whatsapp': 0 }],
  [{ 'channels.signal.cliPath': 'c' }, { 'channels.signal.transport': { kind: 'managed-native', cliPath: 'c' } }],
  [{ 'channels.signal': { httpUrl: 'http://a', autoStart: false, cliPath: 'c' } },
    { 'channels.signal.transport': { kind: 'external-native', url: 'http://a' } }],
  [{ 'channels.mattermost.allowPrivateNetwork': true },
    { 'channels.mattermost.network.dangerouslyAllowPrivateNetwork': true }],
  [{ 'messages.queue.byChannel.slack': 'steer-backlog' }, { 'messages.queue.byChannel.slack': 'followup' }],
  [{ 'session.idleMinutes': 30 }, { 'session.reset': { mode: 'idle', idleMinutes: 30 } }],
  [{ session: { idleMinutes: 30, reset: {} } }, { 'session.reset.idleMinutes': 30 }],
  [{ 'session.resetByType.dm': {} }, { 'session.resetByType.direct': {} }],
  [{ 'gateway.bind': '0.0.0.0' }, { 'gateway.bind': 'lan' }],
  [{ 'gateway.reload.mode': 'hot' }, { 'gateway.reload.mode': 'hybrid' }],
  [{ 'gateway.nodes.denyCommands': ['a'] }, { 'gateway.nodes.commands.deny': ['a'] }],
  [{ 'gateway.tailscale': { mode: 'serve', serviceName: 's' } }, { 'gateway.tailscale.mode': 'off' }],
  [{ 'discovery.wideArea': { enabled: false, domain: 'd' } }, { 'discovery.wideArea': {} }],
  [{ 'env.A': 'a', 'env.vars.B': 'b' }, { 'env.vars': { A: 'a', B: 'b' } }],
  [{ media: { ttlHours: 2, preserveFilenames: true } }, { 'attachments.ttlHours': 2 }],
  [{ 'diagnostics.otel.captureContent': { inputMessages: true } }, { 'diagnostics.otel.captureContent': true }],
].map((pair) => pair.map(nest));
