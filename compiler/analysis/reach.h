/* Who reaches what: the admitted senders that each binding takes, and the tools that they meet.
 *
 * A config tells only so many kinds of message apart. For each binding, one of each kind is tried
 * on the real admission check and the real router, until each kind of sender has got through with
 * no tool withheld or none is left. So every path is a message that does what the path says. */
#ifndef OCL_ANALYSIS_REACH_H
#define OCL_ANALYSIS_REACH_H

#include "compiler/analysis/topology.h"

enum sender_kind {
    SENDER_STRANGER, /* the config names neither them nor their room, server, workspace or role */
    SENDER_PAIRED,
    SENDER_LISTED,   /* an owner, or in allowFrom by id, in a direct chat */
    SENDER_MEMBER,   /* of a room, server, workspace, role or list that the config names */
    SENDER_OPERATOR, /* holds the gateway's token, in WebChat */
    SENDER_KIND_COUNT,
};

/* "stranger", "paired", "listed", "member" and "operator". Ends in NULL. */
extern const char *const sender_kind_names[];

struct reach_path {
    const struct topology_channel *channel;
    const struct bot *bot;         /* the default one, for an account that only a bridge knows */
    const struct binding *binding; /* a row of the program, or its fallback */
    const struct agent *agent;     /* NULL if the message has no owner */
    enum sender_kind kind;
    bool trusted; /* otherwise it is a guest's turn */
    bool main_session;
    bool sandboxed;
    struct route_input message;
    struct sender sender;
    struct strs withheld_by_room;
    struct strs withheld_by_sender;

    /* Of a path that goes on from another agent. */
    const struct reach_path *via;
    const char *through; /* the tool */
    unsigned hops;
    unsigned spawns;
};

enum reach_verdict {
    REACH_NEVER,   /* the binding wins no admitted message */
    REACH_SOME,    /* it has paths */
    REACH_UNKNOWN, /* it has none among those that there was time to try */
};

/* Starts as the zero value. */
struct reach {
    struct topology topology;
    VEC(struct reach_path *) paths; /* those of the fallback first, then from the weakest row up */
    VEC(struct reach_path *) delegated; /* those that go on to other agents; see delegation.h */
    enum reach_verdict *verdicts;       /* by row */
    /* The search takes time in proportion to the config. If that was not enough, as with thousands
     * of accounts that each have their own lists, paths may be missing and this is set. */
    bool incomplete;
};

/* False if the program is too large or too broken to route by. Borrows the program. */
MUST_USE bool reach_analyse(struct reach *reach, const struct program *program);
void reach_release(struct reach *reach);

/* Whether the turn at the end of a path is offered a tool, named as in a manifest. */
bool reach_has_tool(const struct reach_path *path, struct str tool);
/* The name of its first built-in tool that has one of these enum tool_trait flags, or NULL. */
const char *reach_tool_with(const struct reach_path *path, unsigned traits);

#endif
