/* The recent turns of a conversation, already encoded for one model, so that a turn neither parses
 * nor encodes its past. It holds whole turns only, and so never parts a tool call from its result.
 * A summary of the turns before them may come first, as an exchange of its own.
 * Trimming it leaves the store as it is.
 *
 * Sizes are weights: bytes of text, with a picture counted by its tokens. */
#ifndef OCL_WORKER_HISTORY_H
#define OCL_WORKER_HISTORY_H

#include "engine/providers/endpoint.h"
#include "engine/worker/prompt.h"
#include "stdlib/artifact/limits.h"

#include <sys/queue.h>

struct history {
    struct str session;
    const struct endpoint *endpoint;
    struct buf encoded; /* each turn is followed by a comma */
    size_t weight;
    bool is_trimmed; /* it has lost turns that no summary covers */
    bool has_media;  /* so it is rebuilt for each turn, until they are too old to be shown */
    bool has_unanswered_results; /* a turn ended on them, so no model is known to take them */
    /* If it holds thinking that is signed together with all before it: a hash of the system prompt
     * and the tools that it was sent with. Otherwise 0. */
    uint64_t bound_to;

    /* The system prompt that it goes with, and the one that notes in its turns bring that up to. */
    struct prompt_version *prompt;
    struct prompt_version *prompt_told;

    struct buf marks; /* history.c's own */
    int64_t used_ms;  /* the cache's */
    TAILQ_ENTRY(history) by_use;
};

/* Made from stored messages, less those of the turn being answered. A turn that was cut off is
 * closed first, and a call that repeats an id is given another, also in the stored messages. */
struct history *history_build(struct str session, const struct endpoint *endpoint,
                              const struct messages *stored, struct str current_turn);
/* Accepts NULL. */
void history_free(struct history *history);

/* Long tool results are shortened, unless the second function says that all fits. */
void history_add_turn(struct history *history, const struct message *messages, size_t count);
bool history_holds_whole(const struct history *history, const struct message *messages,
                         size_t count);

/* Drops the oldest turns if it weighs more than this, and a summary only if that is in the way. It
 * then drops a quarter more, so that the start of the prompt stays the same, and cached, for the
 * turns to come. */
void history_trim(struct history *history, size_t most);

/* The start of a history. It borrows from it. */
struct history_part {
    struct str encoded;
    size_t weight;
    struct str next_turn; /* the key of the turn that follows, if one does */
};

/* The summary and the oldest turns: as many as leave a weight of keep, but past the first turn no
 * more than most. Empty if there is no turn to take. */
struct history_part history_oldest(const struct history *history, size_t keep, size_t most,
                                   bool keep_last);
/* Puts a summary in place of that part. */
void history_replace(struct history *history, const struct history_part *part, struct str summary);

#endif
