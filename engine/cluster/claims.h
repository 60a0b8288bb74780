/* The jobs of the cluster's queue that this node runs. A claim is void once the membership under
 * which it was made has ended: its job may run on, but can store nothing and is not reported. */
#ifndef OCL_CLUSTER_CLAIMS_H
#define OCL_CLUSTER_CLAIMS_H

#include "engine/cluster/callers.h"
#include "engine/gateway/gateway.h"

/* The body of a job that is no message. It lasts no longer than the node that waits for it, so
 * unlike a message it need not be readable by another release. */
struct job_parcel {
    enum job_kind kind;
    struct turn_request request;
    struct destination origin;
    bool patient;
    uint32_t depth;
    uint32_t spawn_depth;
    uint32_t handoffs; /* of its chain, so far */
};

/* The body of such a job's result, if it succeeded. That of any other result is its text. */
struct job_return {
    struct job_result result;
    uint32_t handoffs; /* that its caller's chain has not counted */
};

extern const struct record job_parcel_record;
extern const struct record job_return_record;

struct claim;

struct claims {
    struct gateway *gateway;
    struct callers *callers;
    struct cluster_watcher watcher;
    LIST_HEAD(, claim) valid;
    size_t running;
    bool wants_work;
    size_t bytes_known; /* of the cluster's jobs that are not pinned */
    size_t bytes_added; /* by this node's open batch */
};

/* It must not move afterwards. */
void claims_init(struct claims *claims, struct gateway *gateway, struct callers *callers);
/* With the open batch. */
void claims_look_for_work(struct claims *claims);

/* For the backlog, which runs the claims that are messages. */

/* Gives the job its ticket. It must last until the claim is released. */
void claim_bind(struct claim *claim, struct job *job);
void claim_pass_delta(struct claim *claim, const struct turn_delta *delta);
/* Joins the open batch. False if the claim is void. */
bool claim_finish(struct claim *claim, enum outcome outcome, struct str body);
/* Accepts NULL. */
void claim_release(struct claim *claim);

#endif
