/* A node's membership of its cluster, and the one way to change what the nodes share.
 *
 * A node joins under an id that it never uses again, and renews a lease on it. That id is its
 * fencing token: once the lease has run out, another node retires the id and hands on all that it
 * held, and Redis refuses whatever still comes under it. A node that loses its connection, or
 * cannot renew in time, gives up all that it held and joins afresh.
 *
 * Shared state is changed by operations, which are the Lua functions ops.NAME of scripts.def. Like
 * writes to a database, they join a batch. Redis runs a batch whole and in order, with nothing in
 * between, and no batch is sent twice. If a batch fails the membership ends, and it is not known
 * whether the batch ran. */
#ifndef OCL_STATE_CLUSTER_CLUSTER_H
#define OCL_STATE_CLUSTER_CLUSTER_H

#include "engine/state/cluster/batch.h"

#include <sys/queue.h>

struct cluster;

struct cluster_setup {
    struct event_base *loop;
    struct str url;
    struct str prefix; /* of keys */
    struct str node;   /* a name that outlasts a restart */
    uint32_t lease_ms;
    /* Appends the arguments of ops.join, for each try until one succeeds. May be NULL. */
    void (*introduce)(void *context, struct arena *arena, struct strs *args);
    void *context;
};

/* Copies the setup, and keeps trying to join. NULL if the URL will not do. */
struct cluster *cluster_open(const struct cluster_setup *setup, struct error *error);
/* For a command, whose setup names no node: waits until it can make calls. It holds no lease, is
 * given no work, is not fenced and does not connect again. lease_ms bounds the wait for a batch.
 * NULL on failure. */
struct cluster *cluster_visit(const struct cluster_setup *setup, struct error *error);
/* Ends the membership here, for good: calls fail, and watchers are told. Accepts NULL. */
void cluster_stop(struct cluster *cluster);
/* Accepts NULL. */
void cluster_close(struct cluster *cluster);
/* Has the others take over what this node holds now, and not when its lease runs out. */
void cluster_leave(struct cluster *cluster, cluster_synced *done, void *context);

/* Why this node is not ready, or NULL. */
const char *cluster_problem(const struct cluster *cluster);
/* Whether it is a member, with a lease that cannot have run out. Ask this last before doing what
 * Redis cannot fence, such as a send. */
bool cluster_is_member(const struct cluster *cluster);
/* The least time between that being true and a takeover. */
uint32_t cluster_margin_ms(const struct cluster *cluster);
/* Whether a batch is answered only once a replica has what it wrote. */
bool cluster_has_replica(const struct cluster *cluster);

const struct cluster_setup *cluster_setup(const struct cluster *cluster);
/* The id of the present membership. */
struct str cluster_member(const struct cluster *cluster);

/* Joins the open batch; the arguments, 4,000 at most, are copied. Callbacks come from the loop,
 * once each and in the order of their calls. replied may be NULL. While the node is no member,
 * every call fails. */
void cluster_call(struct cluster *cluster, const char *operation, const struct strs *args,
                  cluster_replied *replied, void *context);
/* Calls back after every call so far has. */
void cluster_sync(struct cluster *cluster, cluster_synced *done, void *context);
/* Has watchers told of CLUSTER_BATCH soon, even if no call is made. */
void cluster_send_batch(struct cluster *cluster);
/* A cluster_replied whose context is a size_t, for an operation that returns a count. */
cluster_replied cluster_keep_count;
/* Drops the callbacks that are due to this context. The operations still run. */
void cluster_forget(struct cluster *cluster, const void *context);

/* Sends a message with the open batch, to one member or, if that is empty, to all with this one. A
 * member misses none while it is one. In Lua this is lib.send(). */
void cluster_send(struct cluster *cluster, struct str member, const char *topic,
                  struct str payload);

enum cluster_event {
    CLUSTER_JOINED, /* the node is ready once the calls that are made now have been answered */
    CLUSTER_LOST,   /* the calls that were under way have failed already */
    CLUSTER_BATCH,  /* one is about to be sent, and the calls that are made now close it */
    CLUSTER_BEAT,   /* the lease is being renewed, which it is ten times in its length */
    CLUSTER_EVENT_COUNT,
};

/* Any of its functions may be NULL. Messages and replies travel apart, so a message may overtake
 * the reply to an earlier call. */
struct cluster_watcher {
    void (*on[CLUSTER_EVENT_COUNT])(void *context);
    const char *topic;
    void (*on_message)(void *context, struct str payload);
    void *context;
    TAILQ_ENTRY(cluster_watcher) siblings;
};

/* For a part of the gateway, as it is opened. The watcher must last until cluster_stop(). */
void cluster_watch(struct cluster *cluster, struct cluster_watcher *watcher);

#endif
