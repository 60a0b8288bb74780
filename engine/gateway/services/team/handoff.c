#include "engine/gateway/services/team/handoff.h"

#include "engine/gateway/dispatch/dispatcher.h"
#include "engine/gateway/services/team/lineage.h"
#include "stdlib/base/json_writer.h"
#include "stdlib/base/unicode.h"

#include <stdlib.h>

static void handoff_free(struct handoff *handoff)
{
    timer_release(&handoff->patience);
    arena_release(&handoff->arena);
    free(handoff);
}

void handoff_refuse(struct handoff *handoff, const char *reason)
{
    service_fail(handoff->call, "%s", reason);
    handoff_free(handoff);
}

static const struct manifest *manifest_named(struct handoff *handoff, struct str id)
{
    const struct artifact *artifact = handoff->call->runtime->deployment->artifact;
    uint32_t agent = artifact_find_agent(artifact, id);
    return agent == NO_AGENT ? NULL : artifact_manifest(artifact, agent, &handoff->arena);
}

struct handoff *handoff_new(struct service_call *call, const struct job *asking,
                            const struct session_order *order)
{
    struct handoff *handoff = NEW(struct handoff);
    struct arena *arena = &handoff->arena;
    struct str named = str_or(lineage_agent(order->session), order->agent);
    handoff->call = call;
    handoff->asking = asking;
    handoff->from = manifest_named(handoff, asking->agent);
    handoff->to = manifest_named(handoff, unicode_fold(arena, str_or(named, asking->agent)));
    if (!handoff->to) {
        handoff_refuse(handoff, HANDOFF_NO_SUCH_AGENT);
        return NULL;
    }
    handoff->asker = (struct turn_request){.session = arena_copy(arena, asking->request.session),
                                           .trusted = asking->request.trusted,
                                           .to_room = asking->request.to_room};
    handoff->visibility = handoff->from->teamwork.visibility;
    handoff->is_paired = team_may_send(handoff->from, handoff->to);
    handoff->limit = order->limit;
    handoff->job = (struct job){.agent = arena_copy(arena, handoff->to->id),
                                .askers = job_askers_with(arena, asking),
                                .depth = asking->depth + 1,
                                .spawn_depth = asking->spawn_depth,
                                .chain = asking->chain};
    return handoff;
}

static void stop_waiting(struct service_call *call)
{
    struct handoff *handoff = call->state;
    handoff->call = NULL;
    timer_stop(&handoff->patience);
}

/* Without a result, the job is still under way. */
static void answer(struct handoff *handoff, const struct job_result *result)
{
    struct service_call *call = handoff->call;
    AUTO(buf_release) struct buf out = {0};
    json_open_object(&out, NULL);
    json_put_str(&out, "status", result ? STR("ok") : STR("running"));
    if (handoff->job.request.session.len)
        json_put_str(&out, "sessionKey", handoff->job.request.session);
    if (result)
        handoff->report(&out, handoff, result);
    json_close_object(&out);
    stop_waiting(call);
    service_succeed(call, buf_str(&out));
}

static void on_patience_spent(void *handoff)
{
    answer(handoff, NULL);
}

/* The cause of a failure is for the operator, and stays in the log. */
static void on_result(struct job *job, const struct job_result *result)
{
    struct handoff *handoff = CONTAINER_OF(job, struct handoff, job);
    if (handoff->call && outcome_is_reply(result->outcome))
        answer(handoff, result);
    else if (handoff->call && job->refused)
        service_fail(handoff->call, "the agent cannot take a turn just now");
    else if (handoff->call)
        service_fail(handoff->call, "the agent could not answer (%s)",
                     outcome_names[result->outcome]);
    handoff_free(handoff);
}

void handoff_run(struct handoff *handoff, uint32_t wait_seconds, handoff_report *report)
{
    struct service_call *call = handoff->call;
    struct runtime *runtime = call->runtime;
    const char *refusal = dispatcher_refuses(call->services->dispatcher, &handoff->job);
    if (refusal) {
        handoff_refuse(handoff, refusal);
        return;
    }
    handoff->report = report;
    handoff->job.on_result = on_result;
    call->state = handoff;
    call->abandon = stop_waiting;
    int64_t asked_ms = (int64_t)wait_seconds * 1000;
    int64_t longest_ms = runtime_limits(runtime)->handoff_wait_ms;
    timer_init(&handoff->patience, runtime->loop, on_patience_spent, handoff);
    timer_start(&handoff->patience, asked_ms < longest_ms ? asked_ms : longest_ms);
    dispatcher_submit(call->services->dispatcher, &handoff->job);
}
