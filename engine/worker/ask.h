/* Gets the next assistant message of a turn from whichever of the agent's models will give one. */
#ifndef OCL_WORKER_ASK_H
#define OCL_WORKER_ASK_H

#include "engine/store/store.h"
#include "engine/worker/compaction.h"
#include "engine/worker/model_pool.h"
#include "engine/worker/worker.h"

struct ask_result {
    enum outcome outcome;
    struct str cause; /* of a failure */
    struct message message;
    bool truncated;
};

/* One lasts for a whole turn, and is set up by filling in the first group. */
struct ask {
    struct worker *worker;
    struct arena *arena;
    const struct turn_request *request;
    struct messages *messages; /* of this turn so far */
    void (*done)(struct ask *ask, const struct ask_result *result);

    struct history *history; /* of the model last asked, or NULL */
    struct usage usage;      /* of all calls so far */
    const struct endpoint *endpoint;

    bool must_answer;
    struct model_search search;
    struct completion *completion;
    struct timer wait;
    struct store_query query;
    struct arena query_arena;
    struct compaction compaction;
    unsigned compactions;
    bool at_store; /* loading or storing, which cannot be cancelled */
    bool expired;
    size_t max_bytes; /* lowered when a model says that the prompt was too long */
    size_t sent_bytes;
    unsigned overflows;
    bool shown_before; /* text was streamed, by earlier calls and by this one */
    bool shown_now;
};

/* Calls done once, perhaps before it returns. done may release the ask. */
void ask_start(struct ask *ask, bool must_answer);

/* Ends a running ask, now or soon, with OUTCOME_TIMED_OUT. */
void ask_expire(struct ask *ask);

/* It must not be running. */
void ask_release(struct ask *ask);

#endif
