/* What differs between two artifacts in effect, whatever the spelling of their configs. */
#ifndef OCL_DIFF_DIFF_H
#define OCL_DIFF_DIFF_H

#include "compiler/diff/lists.h"
#include "compiler/diff/live_cells.h"

enum side { BEFORE, AFTER, SIDE_COUNT };

struct routing {
    struct str agent; /* empty if nobody answers */
    struct str session;
    struct str binding; /* empty for the fallback */
    uint32_t line;
    bool trusted;
};

/* Conversations that go elsewhere: all that have certain facts, but for those that a binding for
 * further facts takes. */
struct route_change {
    struct route_input facts; /* what is empty may be anything, the channel and the kind too */
    struct route_input example;
    struct routing sides[SIDE_COUNT]; /* of the example */
    bool has_more; /* further facts lead to yet other destinations, which are not listed */
};

/* Something that an agent may use, or someone who may use the agent. */
struct grant_change {
    bool gained;
    const char *kind; /* such as "tool" or "sender" */
    struct str what;
};

struct agent_change {
    struct str id;
    bool exists[SIDE_COUNT];
    VEC(struct grant_change) grants;
};

static inline const char *agent_change_status(const struct agent_change *agent)
{
    return !agent->exists[BEFORE] ? "added" : agent->exists[AFTER] ? "changed" : "removed";
}

/* Conversations that either table tells apart. */
struct bound_place {
    struct route_input place;
    bool is_rerouted;
};

#define DIFF_INCOMPLETE "There are too many senders and places to try them all, so more may differ."

/* Starts as the zero value. */
struct diff {
    VEC(struct route_change *) routes;
    VEC(struct agent_change *) agents;
    bool incomplete; /* changes of senders may be missing */

    /* The rest is for the stages. */
    struct arena arena;
    const struct artifact *artifacts[SIDE_COUNT];
    struct rows rows[SIDE_COUNT];
    struct lists lists[SIDE_COUNT];
    VEC(struct bound_place *) bound;
    struct map agents_by_id;
    struct map grants_listed;
};

/* Finds a change of route exactly if some message gets another agent, session or trust from the
 * bindings. A thread is taken to be a room if its parent is one, and a direct chat otherwise.
 * Borrows the artifacts. */
void diff_compare(struct diff *diff, const struct artifact *before, const struct artifact *after);
void diff_release(struct diff *diff);

/* The stages, in order. */
void diff_routes(struct diff *diff);
void diff_agents(struct diff *diff);
void diff_senders(struct diff *diff);

/* Copies what it keeps, and ignores a repeat. */
void diff_add_grant(struct diff *diff, struct str agent, bool gained, const char *kind,
                    struct str what);

/* May print the start of a long report; see output.h. */
typedef void diff_writer(struct buf *out, const struct diff *diff);
diff_writer diff_write_text, diff_write_json, diff_write_markdown;

#endif
