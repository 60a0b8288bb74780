/* A piece of work for an agent's worker. Its submitter owns it, and may free it in on_result. */
#ifndef OCL_GATEWAY_DISPATCH_JOB_H
#define OCL_GATEWAY_DISPATCH_JOB_H

#include "engine/wire/delivery.h"
#include "engine/wire/protocol.h"
#include "stdlib/base/random.h"

#include <sys/queue.h>

enum job_kind {
    JOB_TURN,
    JOB_HISTORY, /* of the request, only the session counts */
    JOB_LISTING, /* of the agent's sessions */
};

/* What a job shares with all those that it leads to, which may outlast it. */
struct job_chain {
    unsigned jobs;     /* that are in the dispatcher */
    unsigned handoffs; /* turns that agents have given each other */
};

struct job {
    enum job_kind kind;
    struct str agent;
    struct turn_request request;
    struct str sender;         /* whose share of the queue it takes, if anyone's */
    struct destination origin; /* the chat that the turn belongs to, if it has one */
    bool patient;  /* no caller waits for it, so it outlasts an outage of its models or its store */
    bool held;     /* it keeps its place in the conversation, but waits for dispatcher_release() */
    bool unstored; /* while it is held: its submitter waits for a commit, so it must not end */
    bool suspendable;  /* its submitter can store it, and submit it again */
    enum outcome halt; /* with which it will end, once it has been told to; OUTCOME_OK until then */
    struct str askers; /* the keys of the turns that led to it, each followed by a line break */
    struct str lane;   /* if set, it waits in the queue of this name and not in its session's */
    unsigned depth;    /* how many turns wait for it, one behind the other */
    unsigned spawn_depth;    /* how many of those steps made a sub-agent */
    struct job_chain *chain; /* NULL to start one */
    /* In a cluster, it may store only while this key in Redis holds this ticket. */
    struct str ticket_key;
    struct str ticket;
    struct claim *claim;
    bool forfeit; /* this node knows that the ticket is void */

    void (*on_front)(struct job *job); /* for a held one, when no other is before it */
    void (*on_delta)(struct job *job, const struct turn_delta *delta); /* if it streams */
    void (*on_result)(struct job *job, const struct job_result *result);
    /* Optional, for a patient one: its agent's node is away. It may be called more than once. */
    void (*on_stranded)(struct job *job);
    /* Optional, for a patient one: it has waited long for its models, and waits on. Called once. */
    void (*on_delayed)(struct job *job);
    /* Optional: halt has been set. What it writes is stored before the order is confirmed. */
    void (*on_halt)(struct job *job);

    bool refused; /* with its result: a cluster's queue did not take it, so nothing has run */

    /* The dispatcher's and the runner's. */
    struct conversation *conversation;
    TAILQ_ENTRY(job) in_conversation;
    TAILQ_ENTRY(job) in_runner;
    struct worker_proxy *worker; /* that has it now, or NULL */
    size_t bytes;
    size_t sender_bytes;
    int64_t submitted_ms;
    unsigned crashes; /* of workers, while it ran */
    bool streamed;
    bool is_delayed; /* since on_delayed */
};

TAILQ_HEAD(job_queue, job);

static inline struct str job_new_turn_key(struct arena *arena)
{
    return random_hex(arena, 12);
}

static inline struct str job_lane(const struct job *job)
{
    return str_or(job->lane, job->request.session);
}

/* The askers of a job that this one starts. */
struct str job_askers_with(struct arena *arena, const struct job *job);
bool job_descends_from(const struct job *job, struct str turn);

/* What it counts for against the limit on queued bytes. */
size_t job_bytes(const struct turn_request *request);

void job_join_chain(struct job *job);
void job_leave_chain(struct job *job);

#endif
