/* What a kind of store has to do: keep lines and blobs under session keys. It does not look inside
 * them, so that the gateway can serve a worker without parsing what a model wrote. */
#ifndef OCL_SESSIONS_BACKEND_H
#define OCL_SESSIONS_BACKEND_H

#include "engine/os/loop.h"
#include "engine/wire/storage.h"
#include "stdlib/base/error.h"

/* Exactly one of the two is NULL. The answer is valid during the call. */
typedef void backend_done(void *context, const struct store_answer *answer,
                          const struct error *error);

struct backend {
    /* The order is borrowed until it returns. done is called from the loop, and must not close the
     * backend. */
    void (*run)(struct backend *backend, const struct store_order *order, backend_done *done,
                void *context);
    /* Fails the orders that remain, or drops them if their process is about to end. */
    void (*close)(struct backend *backend);
};

/* An order on its way through a backend. */
struct errand {
    struct arena arena;
    struct store_answer answer;
    bool failed;
    struct error error;
    backend_done *done;
    void *context;
};

struct errand *errand_new(backend_done *done, void *context);
/* Each calls back, now or from the loop, and frees it. */
void errand_end(struct errand *errand);
void errand_end_soon(struct errand *errand, struct event_base *loop);

/* Fails unless the version is one from 1 to newest. */
MUST_USE bool backend_check_version(const char *what, int64_t version, int newest,
                                    struct error *error);

/* Version 2 has parts and blobs. A store of version 1 is read as it is. It takes the new number
 * before its first new line, and its old lines stay as they are. */
enum { STORE_FORMAT_VERSION = 2 };

#define SESSIONS_DATABASE "sessions.sqlite"
#define SESSIONS_FOLDER "sessions"

/* These keep the sessions in an agent's state folder. NULL on failure. */
struct backend *sqlite_backend_open(struct event_base *loop, struct str folder,
                                    struct error *error);
struct backend *file_backend_open(struct event_base *loop, struct str folder, struct error *error);

/* Connects when it is first used. An order waits so long for the server, and then fails. The URL is
 * a secret. NULL if the URL is bad, or needs TLS that this build lacks. */
struct backend *redis_backend_open(struct event_base *loop, struct str url,
                                   struct str cluster_prefix, struct str agent, int64_t patience_ms,
                                   struct error *error);

#endif
