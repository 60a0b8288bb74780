/* The jobs of the cluster's queue that this node runs. A claim is void once the membership under
 * which it was made has ended: its job may run on, but can store nothing and is not reported. */
#ifndef OCL_GATEWAY_DISPATCH_CLAIMS_H
#define OCL_GATEWAY_DISPATCH_CLAIMS_H

#include "engine/gateway/dispatch/callers.h"
#include "engine/gateway/runtime/runtime.h"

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
    struct str askers;
};

/* The body of such a job's result, if it succeeded. That of any other result is its text. */
struct job_return {
    struct job_result result;
    uint32_t handoffs; /* that its caller's chain has not counted */
};

extern const struct record job_parcel_record;
extern const struct record job_return_record;

struct claim;

/* A job of the queue that is a stored message. */
struct claimed_message {
    struct claim *claim;
    struct str agent;
    struct str matched_by;
    struct turn_request request; /* as much of it as the body lacks */
    struct str body;
};

/* Takes over the claim and runs the message, or returns false if it cannot read it. */
struct message_taker {
    bool (*take)(void *context, const struct claimed_message *message);
    void *context;
};

struct claims {
    struct runtime *runtime;
    struct dispatcher *dispatcher;
    struct ledger *ledger;
    struct message_taker messages; /* set by the inbox */
    struct callers *callers;
    struct cluster_watcher watcher;
    struct cluster_watcher halts;
    LIST_HEAD(, claim) valid;
    size_t running;
    bool wants_work;
    size_t bytes_known; /* of the cluster's jobs that are not pinned */
    size_t bytes_added; /* by this node's open batch */
};

/* It must not move afterwards. */
void claims_init(struct claims *claims, struct runtime *runtime, struct dispatcher *dispatcher,
                 struct ledger *ledger, struct callers *callers);
/* With the open batch. */
void claims_look_for_work(struct claims *claims);

/* A cluster_replied whose context is the claims. Reports the turns that an operation has ended
 * where they waited: rows of an agent, a session, an outcome and a cause. */
cluster_replied claims_report_ended;

/* Its job waits out an outage, so the callers who wait behind it in the cluster get this result. */
void claim_turn_callers_away(struct claim *claim, const struct job_result *cause);

/* For the backlog, which runs the claims that are messages. */

/* Gives the job its ticket. It must last until the claim is released. */
void claim_bind(struct claim *claim, struct job *job);
void claim_pass_delta(struct claim *claim, const struct turn_delta *delta);
/* Joins the open batch. False if the claim is void. */
bool claim_finish(struct claim *claim, enum outcome outcome, struct str body);
/* Accepts NULL. */
void claim_release(struct claim *claim);

#endif
