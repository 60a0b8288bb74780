/* The places, other than bindings, from which an agent can be put to work; see paths.h. */
#ifndef OCL_LINT_AGENT_USES_H
#define OCL_LINT_AGENT_USES_H

/* Nothing else checks that these name an agent. */
#define UNCHECKED_AGENT_USES                                                                       \
    "@scope.subagents.allowAgents.* tools.agentToAgent.allow.* hooks.allowedAgentIds.* "           \
    "hooks.mappings.*.agentId @root_or_agent.tools.swarm.defaultAgentId"

#define AGENT_USES                                                                                 \
    UNCHECKED_AGENT_USES " agents.defaults.heartbeat|systemAgent.agentId talk.agentId "            \
                         "broadcast.*.* broadcast.*.agents.* "                                     \
                         "channels.*.@accounts.groups|direct.*.topics.*.agentId"

#endif
