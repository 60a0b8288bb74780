/* What every part of the gateway stands on: the loop, the config and the stored state. It holds
 * none of the parts, so one that needs another is handed it when it is opened. */
#ifndef OCL_GATEWAY_RUNTIME_RUNTIME_H
#define OCL_GATEWAY_RUNTIME_RUNTIME_H

#include "engine/gateway/runtime/deployment.h"
#include "engine/gateway/runtime/options.h"
#include "engine/os/loop.h"
#include "engine/os/roots.h"
#include "engine/state/tables/table.h"

enum phase {
    PHASE_RUNNING,
    PHASE_DRAINING, /* it takes no new turn */
    PHASE_STOPPING, /* it gives up on those that remain */
};

struct runtime {
    struct arena arena;
    const struct options *options;
    struct event_base *loop;
    struct roots roots;
    enum phase phase;
    struct deployment *deployment; /* a reload replaces it, so keep nothing of it across the loop */
    /* What the gateway keeps is in exactly one of these two. */
    struct database *database;
    struct cluster *cluster;
    struct tables *tables;    /* in that one */
    struct http_client *http; /* see runtime_http() */
};

/* Calls back from the loop, with a NULL error once all that has been written to the database or the
 * cluster is safe and all that has been asked of it is answered. What is written in one pass of the
 * loop is stored, or fails, together. */
void runtime_sync(struct runtime *runtime, void (*done)(void *context, const struct error *error),
                  void *context);

/* Made on first use: a gateway with no channel to call never pays for TLS. */
struct http_client *runtime_http(struct runtime *runtime);

static inline const struct limits *runtime_limits(const struct runtime *runtime)
{
    return &runtime->deployment->settings->limits;
}

/* How long a message or a reply is remembered once it is done with. */
static inline int64_t limits_kept_ms(const struct limits *limits)
{
    return (int64_t)limits->seen_id_seconds * 1000;
}

#endif
