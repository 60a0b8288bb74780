/* Fits a request into a model's context window: the system prompt and the tools come first, then
 * the turn being answered, and the history gets what is left. Tool results leave it a third. */
#ifndef OCL_WORKER_WINDOW_H
#define OCL_WORKER_WINDOW_H

#include "engine/worker/history.h"

/* About how many bytes of prompt the model takes. */
size_t window_bytes(const struct model *model);

uint32_t window_answer_tokens(const struct model *model);

/* What the system prompt and the tools leave of max_bytes, and what a turn takes of that. */
size_t window_room(const struct model_request *request, size_t max_bytes);
size_t window_turn_bytes(const struct turn_view *turn);

/* If the turn is larger than this, points it at a copy with shorter tool results. Those that the
 * model has already seen are cut first. */
void window_shorten(struct turn_view *turn, size_t max_bytes, struct arena *arena);

/* Sets the request's history and max_tokens, shortening tool results and trimming the history.
 * Returns about how many bytes the prompt now has. */
size_t window_fit(struct model_request *request, struct history *history, size_t max_bytes,
                  struct arena *arena);

#endif
