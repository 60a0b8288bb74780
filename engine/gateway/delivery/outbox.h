/* Replies on their way out. A reply is stored in parts, each a delivery, and each stays until its
 * channel confirms it. The parts for one chat leave one at a time, in order, at the pace that the
 * channel allows. Of one that was posted, the service's id is kept for seen_id_seconds.
 *
 * A try is recorded before the first of its requests that could show in the chat. If that was never
 * answered, through a crash or a broken connection, it may have been posted: it is repeated once,
 * and then set aside.
 *
 * In a cluster any node adds, and the node that holds an account sends all of its replies. */
#ifndef OCL_GATEWAY_DELIVERY_OUTBOX_H
#define OCL_GATEWAY_DELIVERY_OUTBOX_H

#include "engine/gateway/runtime/runtime.h"
#include "engine/wire/delivery.h"

struct accounts;
struct cluster;
struct outbox;

/* Before the accounts are started. Takes up what an earlier run left. */
struct outbox *outbox_open(struct runtime *runtime, struct accounts *accounts);
/* Accepts NULL. */
void outbox_close(struct outbox *outbox);

/* Whether a reply is in no need of sending: it is blank, or just NO_REPLY or HEARTBEAT_OK. */
bool outbox_is_silent(struct str markdown);

/* Joins the open batch, so that it is stored exactly if the caller's own writes are; the
 * caller should wait for that batch. key names the reply, and a key that is there already adds
 * nothing. */
void outbox_add(struct outbox *outbox, struct str key, const struct destination *to,
                struct str markdown);

/* The same for one delivery. Those of a key must be added together, numbered from 0. */
void outbox_add_part(struct outbox *outbox, struct str key, uint32_t index,
                     const struct delivery *delivery);

enum delivery_state { DELIVERY_UNKNOWN, DELIVERY_PENDING, DELIVERY_DONE, DELIVERY_FAILED };

extern const char *const delivery_state_names[];

struct delivery_report {
    struct arena *arena;       /* the caller's, for the reason */
    enum delivery_state state; /* done means that the channel confirmed every part */
    struct str reason;         /* the last failure, or empty */
};

/* Fills in the report: at once on a single node, and in a cluster by the next runtime_sync(), until
 * which it must last. If that fails, the report is left as it was. */
MUST_USE bool outbox_state(struct outbox *outbox, struct str key, struct delivery_report *report,
                           struct error *error);

/* A part that was posted. */
struct outbox_post {
    struct str key; /* of its reply */
    int64_t created_ms;
    struct destination to; /* has the chat in which the id holds, and no thread */
    struct str message;    /* the service's id */
};

struct outbox_posts {
    VEC_FIELDS(struct outbox_post);
    struct arena *arena; /* the caller's */
};

/* Adds a reply's posts, in order, or for an empty key the latest of all. It answers as
 * outbox_state() does. */
MUST_USE bool outbox_read_posts(struct outbox *outbox, struct str key, struct outbox_posts *posts,
                                struct error *error);

/* Whether something is being sent, or is about to be. What waits after a failure does not count. */
bool outbox_busy(const struct outbox *outbox);

/* These write, and set *count, now or by the next runtime_sync(); if that fails, not at all. */

typedef void outbox_counted(struct buf *out, int64_t pending, int64_t set_aside);
MUST_USE bool outbox_count(struct outbox *outbox, outbox_counted *put, struct buf *out,
                           struct error *error);
/* Those counts, as an item of a JSON array. */
MUST_USE bool outbox_put_counts(struct outbox *outbox, struct buf *json, struct error *error);
/* The parts that wait or were set aside, as items of a JSON array. */
MUST_USE bool outbox_put_list(struct outbox *outbox, struct buf *json, struct error *error);
/* Sends a part that was set aside again; with id 0, all of them. It also wakes every node. */
void outbox_retry(struct outbox *outbox, int64_t id, size_t *count);

/* Has the chats that wait after a failure try at once. */
void outbox_wake(struct outbox *outbox);

/* For a node that has gained an account.  */
void outbox_take_up(struct outbox *outbox, struct str channel, struct str account);
/* For one that has lost accounts: calls off their sends that have not yet left. */
void outbox_halt(struct outbox *outbox);

/* For a command: blocks. Copies the parts that wait or were set aside, but for those of replies
 * that the cluster knows already. */
MUST_USE bool outbox_copy(struct cluster *to, struct database *from, size_t *copied,
                          struct error *error);

#endif
