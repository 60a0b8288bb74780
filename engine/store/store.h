/* Where an agent's conversations are kept. A store only ever appends. */
#ifndef OCL_STORE_STORE_H
#define OCL_STORE_STORE_H

#include "engine/core/loop.h"
#include "engine/store/message.h"
#include "stdlib/artifact/manifest.h"
#include "stdlib/base/error.h"

/* error is NULL on success. It is always called from the loop, never by the call that took it. */
typedef void store_done(void *context, const struct error *error);

struct store_query {
    struct str session;
    /* If set, exactly the messages of this turn. Otherwise the newest messages, back to and with
     * the last reset, until max_bytes of text are passed. */
    struct str turn;
    size_t max_bytes;
    struct arena *arena;
    struct messages found; /* oldest first */
};

struct store {
    /* The query is borrowed until done is called. */
    void (*load)(struct store *store, struct store_query *query, store_done *done, void *context);
    /* Appends all of the messages or none; done means that they survive a crash. */
    void (*append)(struct store *store, struct str session, const struct message *messages,
                   size_t count, store_done *done, void *context);
    void (*close)(struct store *store);
};

/* folder is the agent's state folder. NULL on failure. */
struct store *store_open(struct event_base *loop, const struct store_choice *choice,
                         struct str folder, struct error *error);

#endif
