/* Fits a request into a model's context window: the system prompt and the tools come first, then
 * the turn being answered, and the history gets what is left. Tool results leave it a third. */
#ifndef OCL_WORKER_WINDOW_H
#define OCL_WORKER_WINDOW_H

#include "engine/worker/history.h"

/* No tokenizer is at hand. English takes about four bytes a token, so this errs on the safe side.
 */
enum { BYTES_PER_TOKEN = 3 };

/* About how many bytes of prompt the model takes. */
size_t window_bytes(const struct endpoint *endpoint);

/* What a picture or a file that is shown counts for. */
size_t window_media_bytes(const struct part *part);

/* What the system prompt and the tools leave of max_bytes, and what a turn takes of that. */
size_t window_room(const struct model_request *request, size_t max_bytes);
size_t window_turn_bytes(const struct model_request *request);

/* If the turn is larger than this, points it at a copy with shorter tool results. Those that the
 * model has already seen are cut first. */
void window_shorten(struct turn_view *turn, const struct model *model, size_t max_bytes,
                    struct arena *arena);

/* Sets the request's history, shortening tool results and trimming the history. Returns about how
 * many bytes the prompt now has. */
size_t window_fit(struct model_request *request, struct history *history, size_t max_bytes,
                  struct arena *arena);

#endif
