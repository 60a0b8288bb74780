/* A job that one turn's tool call gives to an agent, its own or another. It runs to its end even if
 * the call stops waiting, unless that turn is stopped. It is never stored: after a crash of the
 * gateway it is not run again. */
#ifndef OCL_GATEWAY_SERVICES_TEAM_HANDOFF_H
#define OCL_GATEWAY_SERVICES_TEAM_HANDOFF_H

#include "engine/gateway/services/service.h"
#include "engine/wire/service_requests.h"

/* The same for an agent that is out of reach, so that the roster cannot be probed. */
#define HANDOFF_NO_SUCH_AGENT "no agent of that name is open to this one"

struct handoff;

/* Writes the members of the call's answer, for a job that succeeded. */
typedef void handoff_report(struct buf *out, const struct handoff *handoff,
                            const struct job_result *result);

struct handoff {
    struct arena arena;
    struct job job;
    const struct job *asking;    /* valid until handoff_run() */
    struct turn_request asker;   /* of the asking turn: its session, trusted and to_room */
    const struct manifest *from; /* these two borrow from the artifact, until handoff_run() */
    const struct manifest *to;
    enum visibility visibility; /* the asking agent's */
    bool is_paired;             /* it may look at the sessions of job.agent */
    uint32_t limit;

    struct service_call *call; /* NULL once nobody waits */
    struct timer patience;
    handoff_report *report;
};

/* Finds the agent that the order names. Otherwise
 * fails the call and returns NULL. The result goes to handoff_refuse() or handoff_run(). */
struct handoff *handoff_new(struct service_call *call, const struct job *asking,
                            const struct session_order *order);

void handoff_refuse(struct handoff *handoff, const char *reason);

/* Submits handoff->job, and ends the call with its result or when the time is up. */
void handoff_run(struct handoff *handoff, uint32_t wait_seconds, handoff_report *report);

#endif
