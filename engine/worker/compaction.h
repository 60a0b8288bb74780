/* Replaces the oldest turns of a history with a model's summary of them. It leaves a quarter of the
 * room to recent turns and a sixth at most to the summary, so it is seldom needed again. */
#ifndef OCL_WORKER_COMPACTION_H
#define OCL_WORKER_COMPACTION_H

#include "engine/worker/history.h"

struct compaction {
    struct history_part covered;
    size_t summary_bytes; /* at most */
};

/* Whether the history has outgrown a prompt of max_bytes, and can be made to fit this way. If so,
 * fills in the plan, and turns the request into the one for a summary. That borrows from the arena
 * and from the history. */
bool compaction_plan(struct compaction *plan, struct model_request *request,
                     const struct history *history, size_t max_bytes, struct arena *arena);

/* The message to store for the model's answer. Its text is empty if the answer is of no use. */
struct message compaction_summary(const struct compaction *plan, const struct answer *answer,
                                  struct arena *arena);

#endif
