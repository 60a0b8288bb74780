/* Gets the next assistant message of a turn from whichever of the agent's models will give one.
 *
 *     choose a model -> load its history -> compact it -> call -> remedy a failure, or choose again
 *
 * ask.c chooses and calls, ask_history.c has the two steps between, and ask_remedy.c the last. */
#ifndef OCL_WORKER_ASK_H
#define OCL_WORKER_ASK_H

#include "engine/sessions/store.h"
#include "engine/worker/compaction.h"
#include "engine/worker/model_pool.h"
#include "engine/worker/worker.h"

struct ask_result {
    enum outcome outcome;
    enum prospect prospect; /* these two of a failure */
    struct str cause;
    struct message message;
};

/* A turn's dealings with one model. */
struct attempt {
    size_t max_bytes; /* lowered when the model says that the prompt was too long */

    /* The last call. */
    size_t sent_bytes;
    size_t shortenable_bytes; /* of those */
    struct endpoint_key *key;
    struct str key_value;
    unsigned edition; /* the endpoint's */

    /* What has been tried. */
    unsigned remedies;
    unsigned overflows;
    size_t refused_bytes; /* of the last prompt that was too long */
    unsigned resting_keys_tried;
    struct failure suspected; /* an error that is being treated as an overflow */
    const struct endpoint_key *renewed_key;
    struct failure refusal; /* of that key */
    bool asked_for_facts;
    bool nudged;
    bool without_old_media;
    bool without_old_reasoning;
    bool without_unanswered_results;

    /* Kept only for a model that signs what it is offered. */
    bool has_offer;
    struct str skills;
    struct tool_specs tools;
    uint64_t preamble; /* a hash of those and of the rest of the system prompt */
};

/* One lasts for a whole turn, and is set up by filling in the first group. */
struct ask {
    struct worker *worker;
    struct arena *arena;
    const struct turn_request *request;
    struct messages *messages; /* of this turn so far */
    void (*done)(struct ask *ask, const struct ask_result *result);
    struct history *history; /* of the model last asked, or NULL */

    struct usage usage; /* of all calls so far */
    struct endpoint *endpoint;
    struct attempt attempt;
    struct prompt_version *prompt; /* as it was when the turn began */

    bool must_answer;
    struct model_search search;
    struct completion *completion;
    struct service_ticket *renewal;
    struct timer wait;
    struct store_query query;
    struct arena query_arena;
    struct compaction compaction;
    unsigned compactions;
    bool at_store; /* loading or storing, which cannot be cancelled */
    bool expired;
    bool shown_before; /* text was streamed, by earlier calls and by this one */
    bool shown_now;
};

/* Calls done once, perhaps before it returns. done may release the ask. */
void ask_start(struct ask *ask, bool must_answer);

/* Ends a running ask, now or soon, with OUTCOME_TIMED_OUT. */
void ask_expire(struct ask *ask);

/* After a reply: adds the turn to the history, and leaves that ready for the next. */
void ask_keep_history(struct ask *ask);
/* The turn starts a conversation afresh, or has a past that the history lacks. */
void ask_forget_history(struct ask *ask);

/* It must not be running. */
void ask_release(struct ask *ask);

#endif
