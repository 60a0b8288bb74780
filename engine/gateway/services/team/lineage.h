/* The keys of the sessions in which one agent works for another:
 *
 *     agent:<the one that works>:<Name>.<audience>:from:<the key of the session that asked>
 *
 * No message can be routed to one, since the router folds the place of the name to lower case. Each
 * is longer than the key that it came from, so a turn never waits for one that waits for it. */
#ifndef OCL_GATEWAY_SERVICES_TEAM_LINEAGE_H
#define OCL_GATEWAY_SERVICES_TEAM_LINEAGE_H

#include "engine/wire/protocol.h"

/* The same each time for one agent and one asking session. Guest, room and private turns of that
 * session get different ones. */
struct str lineage_peer(struct arena *arena, struct str agent, const struct turn_request *asking);
/* A new one each time. */
struct str lineage_subagent(struct arena *arena, struct str agent,
                            const struct turn_request *asking);

/* The agent whose session this is; empty if it is not a session key. */
struct str lineage_agent(struct str session);
bool lineage_is_main(struct str session, struct str agent);

/* The session that it was first derived from, or else itself. */
struct str lineage_origin(struct str session);

/* Whether a session was derived from this turn's, in one step or more, and for its audience. */
bool lineage_serves(struct str session, const struct turn_request *turn);

#endif
