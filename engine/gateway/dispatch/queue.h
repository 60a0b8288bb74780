/* The jobs that the nodes of a cluster share. Those of one conversation run one after another, each
 * on whichever node has room for it, and most often on the one that queued it. */
#ifndef OCL_GATEWAY_DISPATCH_QUEUE_H
#define OCL_GATEWAY_DISPATCH_QUEUE_H

#include "engine/gateway/dispatch/callers.h"
#include "engine/gateway/dispatch/claims.h"

struct queue {
    struct runtime *runtime;
    struct callers callers;
    struct claims claims;
};

struct queue *queue_open(struct runtime *runtime, struct dispatcher *dispatcher,
                         struct ledger *ledger);
/* The dispatcher and the backlog must be gone. Accepts NULL. */
void queue_close(struct queue *queue);

/* As dispatcher_submit(). The job is dropped if this node has gone before it starts. */
void queue_submit(struct queue *queue, struct job *job);

/* Those that are not pinned, as of the last batch, and what this node has added since. */
size_t queue_bytes(const struct queue *queue);
/* Whether someone on this node waits for a job. Accepts NULL. */
bool queue_busy(const struct queue *queue);

/* What is stored of any job. */
struct queue_item {
    const struct job *job;
    const char *kind; /* "job", or "message" for one that outlasts its callers */
    struct str body;
    struct str caller; /* may be empty */
};

/* Appends the last arguments of an operation that queues it: three limits, names and values. */
void queue_put_item(const struct artifact *artifact, const struct cluster *cluster,
                    const struct queue_item *item, struct arena *arena, struct strs *args);
/* Has this node count it, and look for work in the open batch. */
void queue_note_item(struct queue *queue, const struct job *job);
/* False, with the reason, unless such an operation took it. */
MUST_USE bool queue_took(const redisReply *verdict, struct error *error);

#endif
