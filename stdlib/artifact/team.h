/* Which agents may work together. The compiler's reports and the engine both decide with these. */
#ifndef OCL_ARTIFACT_TEAM_H
#define OCL_ARTIFACT_TEAM_H

#include "stdlib/base/record.h"

#define TEAM_ANYONE "*"

struct manifest;

/* The sessions that an agent's session tools may name. */
enum visibility {
    VISIBILITY_SELF,
    VISIBILITY_TREE, /* and those derived from it; for the main session, all of the agent's */
    VISIBILITY_AGENT,
    VISIBILITY_ALL, /* and those of the agents that it is paired with */
};

extern const char *const visibility_names[];

/* What holds for many agents is kept here, once, so that the artifact grows with the config. */
struct team {
    struct strs paired;    /* each may talk to all the others */
    struct strs spawnable; /* by an agent with no list of its own; may hold TEAM_ANYONE */
    uint32_t spawn_depth;
};

/* One agent's part. */
struct teamwork {
    bool paired;
    enum visibility visibility;
    bool has_spawn_list;
    struct strs spawnable;
};

extern const struct record team_record;
extern const struct record teamwork_record;

/* In any of its sessions. */
bool team_has_tool(const struct manifest *agent, const char *tool);

/* Whether its session tools reach any other agent. */
bool team_is_open_to(const struct manifest *agent);
bool team_may_send(const struct manifest *from, const struct manifest *to);

const struct strs *team_spawn_list(const struct team *team, const struct manifest *agent);
/* An agent may always start a sub-agent of its own. */
bool team_may_spawn(const struct team *team, const struct manifest *from, struct str to);

/* Whether a sub-agent lacks a tool, whatever its agent is granted. The first is at depth 1. */
bool team_denies_subagent(const struct team *team, unsigned depth, struct str tool);

#endif
