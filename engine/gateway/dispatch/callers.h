/* Those on this node who wait for a job of the cluster's queue, wherever it runs. Each is told its
 * result once; when the membership ends, that the agent is unavailable. */
#ifndef OCL_GATEWAY_DISPATCH_CALLERS_H
#define OCL_GATEWAY_DISPATCH_CALLERS_H

#include "engine/gateway/dispatch/job.h"
#include "engine/state/cluster/cluster.h"
#include "stdlib/base/map.h"

struct caller {
    enum streaming streaming;
    struct job_chain *chain; /* of its job, or NULL */
    void (*on_delta)(struct caller *caller, const struct turn_delta *delta);
    /* It is no longer among the callers, and may be freed. The body is as claims.h says. */
    void (*on_result)(struct caller *caller, enum outcome outcome, struct str body);
    void (*on_stranded)(struct caller *caller); /* optional; as in job.h */

    uint64_t number;
    bool streamed;
};

struct callers {
    struct cluster *cluster;
    struct map by_number;
    uint64_t last_number;
    struct cluster_watcher results;
    struct cluster_watcher deltas;
    struct cluster_watcher strandings;
};

/* It must not move afterwards. */
void callers_init(struct callers *callers, struct cluster *cluster);
void callers_release(struct callers *callers);

/* Returns the address by which a job names it. */
struct str callers_add(struct callers *callers, struct caller *caller, struct arena *arena);
/* NULL if it has been told its result. */
struct caller *callers_find(const struct callers *callers, uint64_t number);
/* It is told nothing. */
void callers_remove(struct callers *callers, struct caller *caller);

/* The first of a job's callers, if that is on this node. */
struct caller *callers_first_here(const struct callers *callers, struct str addresses);
/* To the first of a job's callers. */
void callers_send_delta(struct callers *callers, struct str addresses,
                        const struct turn_delta *delta);

#endif
