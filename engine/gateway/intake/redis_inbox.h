/* A cluster's inbox: messages are jobs of its queue. */
#ifndef OCL_GATEWAY_INTAKE_REDIS_INBOX_H
#define OCL_GATEWAY_INTAKE_REDIS_INBOX_H

#include "engine/gateway/intake/inbox.h"
#include "engine/state/cluster/cluster.h"

struct queue;

/* It lasts as long as the gateway's arena. */
struct inbox *redis_inbox_open(struct runtime *runtime, struct backlog *backlog,
                               struct queue *queue);

struct redis_inbox_order {
    const struct inbox_entry *entry;
    enum inbox_handling handling;
    struct str reason;
    struct str caller; /* its address, or empty */
    cluster_replied *replied;
    void *context;
    enum inbox_handling past_share;
    struct str received_ms; /* in digits, if that is not now */
};

/* Offers a message, with no gateway. */
void redis_inbox_call(struct cluster *cluster, const struct artifact *artifact,
                      const struct redis_inbox_order *order);

/* For a command: copies a single node's inbox. It may be run twice. */
MUST_USE bool redis_inbox_copy(struct cluster *to, struct database *from,
                               const struct artifact *artifact, size_t *copied,
                               struct error *error);

#endif
