/* Where the outbox keeps its parts: in the gateway's database, or in the cluster. Writes join the
 * open batch. What is read comes at once, or else by the next runtime_sync(). */
#ifndef OCL_GATEWAY_DELIVERY_OUTBOX_BACKEND_H
#define OCL_GATEWAY_DELIVERY_OUTBOX_BACKEND_H

#include "engine/channels/channel.h"
#include "engine/gateway/delivery/outbox.h"
#include "engine/gateway/delivery/send_queue.h"
#include "engine/state/cluster/cluster.h"

#define OUTBOX_EXPIRED "expired: it waited longer than gateway.limits.outbox_max_age_ms"

enum { OUTBOX_LISTED = 1000, OUTBOX_LISTED_CHARACTERS = 60, OUTBOX_LATEST_POSTS = 100 };

struct outbox {
    struct runtime *runtime;
    struct accounts *accounts;
    const struct outbox_backend *backend;
    struct send_queues queues;
    struct cluster_watcher watcher;
};

/* The first of a chat's pending parts, and what becomes of it. */
struct outbox_part {
    struct arena arena;
    void (*on_read)(struct outbox_part *part, const struct error *error);

    int64_t id;     /* 0 for none */
    struct str key; /* of its reply */
    int64_t index;  /* within its reply */
    int64_t age_ms;
    int64_t unanswered; /* earlier tries that may have been posted */
    bool is_last;       /* of those that wait for the chat */
    struct delivery delivery;
    bool plain; /* the service refused its markup */

    struct str tried_by; /* the member under which the try was recorded */
    bool stale;          /* another node sent or tried it between its reading and this try */

    struct send_result result;
    bool may_have_arrived; /* though the try got no answer */
};

struct outbox_backend {
    void (*open)(struct outbox *outbox);
    /* Does nothing if the key was known before its part 0. */
    void (*add)(struct outbox *outbox, struct str key, uint32_t index,
                const struct delivery *delivery);
    /* Kicks the queue of each of the account's chats that has pending parts. */
    void (*take_up)(struct outbox *outbox, struct str channel, struct str account);

    /* Fills in a part that has only on_read and the chat in delivery.to, and calls on_read. */
    void (*read_first)(struct outbox *outbox, struct outbox_part *part);
    /* The try counts as unanswered until its result is recorded. */
    void (*record_try)(struct outbox *outbox, struct outbox_part *part);
    /* May be repeated, and may come after another node has taken over. When a chat has
     * moved, only its posts follow: the ids of its messages mean others in the new one. */
    void (*record_result)(struct outbox *outbox, const struct outbox_part *part);

    /* As in outbox.h. */
    bool (*state)(struct outbox *outbox, struct str key, struct delivery_report *report,
                  struct error *error);
    bool (*read_posts)(struct outbox *outbox, struct str key, struct outbox_posts *posts,
                       struct error *error);
    bool (*count)(struct outbox *outbox, outbox_counted *put, struct buf *out, struct error *error);
    bool (*put_list)(struct outbox *outbox, struct buf *json, struct error *error);
    void (*retry)(struct outbox *outbox, int64_t id, size_t *count);
};

extern const struct outbox_backend outbox_in_sqlite;
extern const struct outbox_backend outbox_in_redis;

#endif
