/* Where an agent's conversations are kept. Messages are only ever appended, and a session is only
 * ever removed whole. */
#ifndef OCL_SESSIONS_STORE_H
#define OCL_SESSIONS_STORE_H

#include "engine/sessions/backend.h"
#include "engine/sessions/message_line.h"

struct store;

/* error is NULL on success. It is always called from the loop, never by the call that took it. */
typedef void store_done(void *context, const struct error *error);

/* Takes over the backend. NULL if that is. */
struct store *store_new(struct backend *backend);
/* Calls nothing back. Accepts NULL. */
void store_close(struct store *store);

struct store_query {
    struct str session;
    /* If set, exactly the messages of this turn, if it is a recent one, and no summary. */
    struct str turn;
    bool however_old; /* it need not be recent; if it was never stored, the whole session is read */
    /* Otherwise the newest messages, until so many bytes of text are passed, back to and with the
     * last reset. If a summary is met on the way, it comes first, in place of all that it covers.
     */
    size_t max_bytes;
    /* Pictures and files come with their bytes only in so many of the newest turns, not counting
     * current_turn, and only as many as leave room in a request. A turn or a whole session that is
     * asked for has all of its own. Bytes that are missing or damaged are logged, and left out. */
    unsigned turns_with_media;
    struct str current_turn;
    bool verbatim;      /* summaries are passed over, and what they cover is found */
    bool whole;         /* in place of all that, every message as it was stored */
    bool without_media; /* no bytes at all */
    struct arena *arena;
    struct messages found; /* oldest first */
};

/* The query is borrowed until done is called. */
void store_load(struct store *store, struct store_query *query, store_done *done, void *context);

/* Appends all of the messages or none; done means that they and their bytes survive a crash. A
 * one-off session is listed apart from the others, and is removed after a time. */
void store_append(struct store *store, struct str session, bool one_off,
                  const struct message *messages, size_t count, store_done *done, void *context);

struct store_listing {
    uint32_t limit; /* the relay gives STORE_LIST_MAX at most */
    bool one_off;   /* those sessions, in place of the lasting ones */
    bool oldest_first;
    bool complete; /* a session that is too damaged to be named fails it, and is not left out */
    struct arena *arena;
    struct session_entries found; /* by their last activity, newest first */
    uint64_t total;               /* whatever the limit */
};

/* The listing is borrowed until done is called. */
void store_list(struct store *store, struct store_listing *listing, store_done *done,
                void *context);

/* Removes the session with its bytes, unless it has been active since it was listed. */
void store_remove(struct store *store, const struct session_entry *session, store_done *done,
                  void *context);

#endif
