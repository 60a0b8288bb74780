/* The process that faces the world: it admits, stores and routes messages, holds the secrets, and
 * hands turns to workers. Its parts find each other here. */
#ifndef OCL_GATEWAY_GATEWAY_H
#define OCL_GATEWAY_GATEWAY_H

#include "engine/core/loop.h"
#include "engine/core/roots.h"
#include "engine/gateway/deployment.h"
#include "engine/options.h"
#include "engine/spawner/spawner.h"

#include <signal.h>

enum gateway_phase {
    GATEWAY_RUNNING,
    GATEWAY_DRAINING, /* it takes no new turn */
    GATEWAY_STOPPING, /* it gives up on those that remain */
};

struct gateway {
    struct arena arena;
    const struct options *options;
    struct spawner *spawner;
    struct event_base *loop;
    struct roots roots;
    int state_fd; /* holds the lock on the state folder */
    enum gateway_phase phase;
    struct deployment *deployment; /* a reload replaces it, so keep nothing of it across the loop */
    /* What it keeps is in exactly one of these two. */
    struct database *database;
    struct cluster *cluster;
    struct node *node; /* these two in a cluster */
    struct queue *queue;
    struct roles *roles;
    struct token *token;
    struct renewals *renewals;
    struct http_client *http; /* see gateway_http() */
    struct dispatcher *dispatcher;
    struct ledger *ledger;
    struct memory *memory; /* the shared one; made on first use */
    struct purge *purge;   /* in a cluster */
    struct intake *intake;
    struct inbox *inbox;
    struct backlog *backlog;
    struct accounts *accounts;
    struct outbox *outbox;
    struct pairings *pairings;
    struct scheduler *scheduler;
    struct api *api;
    uint64_t workers_started;
};

/* The signals that it reads. They must be blocked before the spawner is forked, so that one sent to
 * the whole process group drains the engine and does not kill its workers. */
sigset_t gateway_signals(void);
/* Blocks those, and sets what else the spawner and the workers are to inherit. */
void gateway_prepare_process(void);

/* Runs until it is told to stop, and stops the spawner. Returns an exit status from sysexits.h. */
int gateway_run(const struct options *options, struct spawner *spawner);

/* Calls back from the loop, with a NULL error once all that has been written to the database or the
 * cluster is safe and all that has been asked of it is answered. What is written in one pass of the
 * loop is stored, or fails, together. */
void gateway_sync(struct gateway *gateway, void (*done)(void *context, const struct error *error),
                  void *context);

/* Made on first use: a gateway with no channel to call never pays for TLS. */
struct http_client *gateway_http(struct gateway *gateway);

static inline const struct limits *gateway_limits(const struct gateway *gateway)
{
    return &gateway->deployment->settings->limits;
}

#endif
