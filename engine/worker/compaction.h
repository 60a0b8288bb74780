/* Replaces the oldest turns of a history with a model's summary of them. It leaves a quarter of the
 * room to recent turns and asks for a sixth at most, so it is seldom needed again. */
#ifndef OCL_WORKER_COMPACTION_H
#define OCL_WORKER_COMPACTION_H

#include "engine/worker/history.h"

struct compaction {
    struct history_part covered;
    size_t longest_summary; /* that still makes room */
};

/* Whether the history has outgrown a prompt of max_bytes, and can be made to fit this way. If so,
 * fills in the plan, and turns the request into the one for a summary. That borrows from the arena
 * and from the history. */
bool compaction_plan(struct compaction *plan, struct model_request *request,
                     const struct history *history, size_t max_bytes, struct arena *arena);

/* The message to store for the model's answer. Since it replaces what it covers for good, only a
 * whole summary will do. */
MUST_USE bool compaction_summary(const struct compaction *plan, const struct answer *answer,
                                 struct arena *arena, struct message *summary, struct error *error);

#endif
