/* Fits a request into a model's context window: the system prompt and the tools come first, then
 * the turn being answered, and the history gets what is left. */
#ifndef OCL_WORKER_WINDOW_H
#define OCL_WORKER_WINDOW_H

#include "engine/worker/history.h"

/* About how many bytes of prompt the model takes. */
size_t window_bytes(const struct model *model);

/* Sets the request's history and max_tokens, trimming the history, and shortening tool results in
 * a copy of the turn if even that is not enough. Returns about how many bytes the prompt now has.
 */
size_t window_fit(struct model_request *request, struct history *history, size_t max_bytes,
                  struct arena *arena);

#endif
