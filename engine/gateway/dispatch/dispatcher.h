/* Puts jobs in order. The jobs of one conversation run one after another, and conversations run
 * side by side. Keeping this in the gateway means that the order holds across a worker's crash and
 * its replacement at a reload. */
#ifndef OCL_GATEWAY_DISPATCH_DISPATCHER_H
#define OCL_GATEWAY_DISPATCH_DISPATCHER_H

#include "engine/gateway/dispatch/job.h"
#include "engine/gateway/dispatch/workers.h"
#include "engine/gateway/runtime/runtime.h"

#define AGENT_IS_FULL "too many turns are waiting for this agent (gateway.limits.queued_turns)"
#define CONVERSATION_IS_FULL                                                                       \
    "too many turns are waiting in this conversation (gateway.limits.conversation_turns)"

struct dispatcher;

struct queue;

/* Borrows the workers. */
struct dispatcher *dispatcher_new(struct workers *workers);
/* In a cluster: jobs are submitted to this queue, which hands them to the nodes' dispatchers. */
void dispatcher_share(struct dispatcher *dispatcher, struct queue *queue);
/* Fails the jobs that remain, and lets the workers go. Accepts NULL. */
void dispatcher_free(struct dispatcher *dispatcher);

/* Why no job can be taken now, or NULL. */
const char *dispatcher_refuses_all(const struct dispatcher *dispatcher);
/* Why this one cannot, or NULL. */
const char *dispatcher_refuses(const struct dispatcher *dispatcher, const struct job *job);

/* The job's agent must be in the present artifact. Its callbacks come from the loop. In a
 * cluster it waits in the queue that the nodes share, and may run on any of them. */
void dispatcher_submit(struct dispatcher *dispatcher, struct job *job);
/* The same, but on this node. */
void dispatcher_run(struct dispatcher *dispatcher, struct job *job);

/* A held job goes on, with what its request has gained, or is withdrawn without a result. */
void dispatcher_release(struct job *job);
void dispatcher_withdraw(struct job *job);

/* An order to stop turns, with all that they have handed off, or to suspend one. */
struct halt_order {
    enum outcome outcome;
    struct str turn; /* its key */
    bool all;        /* in place of that */
};

struct halt_tally {
    size_t halted;
    size_t unsuspendable;
};

/* Of the turns on this node. One that no worker has may end before this returns. Each ends with the
 * order's outcome, whatever its worker says. */
struct halt_tally dispatcher_halt(struct dispatcher *dispatcher, const struct halt_order *order);
/* The text of a result with such an outcome. */
struct str halt_cause(enum outcome outcome);

/* Logs and counts a turn that has ended in storage, where no dispatcher had it. */
void dispatcher_report(struct dispatcher *dispatcher, struct str agent, struct str session,
                       const struct job_result *result);

struct jobs {
    VEC_FIELDS(struct job *);
};

/* The turns on this node, oldest first. */
struct jobs dispatcher_turns(const struct dispatcher *dispatcher, struct arena *arena);

/* Whether it is at the front of its conversation. */
bool dispatcher_is_at_front(const struct job *job);
/* Whether its conversation is waiting out an outage. */
bool dispatcher_is_resting(const struct job *job);

size_t dispatcher_job_count(const struct dispatcher *dispatcher);
/* Whether any job runs or is about to. Those that wait out an outage are stored, and do not count.
 */
bool dispatcher_busy(const struct dispatcher *dispatcher);

/* What the sender's jobs counted for as they came. Files that are fetched later do not count, or
 * one message with a few photos would shut out the question that follows it. */
size_t dispatcher_sender_bytes(const struct dispatcher *dispatcher, struct str sender);

struct agent_load {
    size_t jobs;
    bool has_worker;
};

struct agent_load dispatcher_load(const struct dispatcher *dispatcher, struct str agent);

/* The agent's worker takes no new job, and stops when it has finished those that it has. */
void dispatcher_replace_worker(struct dispatcher *dispatcher, struct str agent);

/* Takes up a new deployment. Jobs already taken are answered even if their agent is gone. */
void dispatcher_reload(struct dispatcher *dispatcher);

#endif
