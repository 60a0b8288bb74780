/* The gateway's half of sessions_send and sessions_spawn. The turn that they start has the trust
 * and the audience of the one that asks, and none of the tools that were withheld from it. */
#include "engine/gateway/services/team/handoff.h"
#include "engine/gateway/services/team/lineage.h"
#include "engine/os/log.h"
#include "stdlib/artifact/admission.h"
#include "stdlib/base/json_writer.h"
#include "stdlib/base/unicode.h"

static void withhold(struct handoff *handoff, struct str tool)
{
    struct strs *withheld = &handoff->job.request.withheld_tools;
    if (!strs_contain(withheld, tool))
        strs_push(&handoff->arena, withheld, arena_copy(&handoff->arena, tool));
}

static void pass_on_restrictions(struct handoff *handoff)
{
    VEC_EACH (tool, &handoff->asking->request.withheld_tools)
        withhold(handoff, *tool);
    if (handoff->asker.trusted)
        return;
    /* To the agent that is asked, a guest is a sender whom none of its policies names. */
    const struct artifact *artifact = handoff->call->runtime->deployment->artifact;
    struct strs by_sender =
        admission_sender_withheld(artifact, artifact_find_agent(artifact, handoff->job.agent),
                                  &(struct route_input){0}, &(struct sender){0});
    VEC_EACH (tool, &by_sender)
        withhold(handoff, *tool);
}

static const char *why_not_started(const struct handoff *handoff, struct str text)
{
    const struct limits *limits = runtime_limits(handoff->call->runtime);
    if (!unicode_trim(text).len)
        return "the message is empty";
    if (handoff->job.depth > limits->handoff_depth)
        return "this request has passed through too many agents (gateway.limits.handoff_depth); "
               "answer with what you have";
    if (handoff->job.chain->handoffs >= limits->handoffs_per_turn)
        return "too many agents have been asked for one message "
               "(gateway.limits.handoffs_per_turn); "
               "answer with what you have";
    return NULL;
}

static void report_reply(struct buf *out, UNUSED const struct handoff *handoff,
                         const struct job_result *result)
{
    json_put_str(out, "reply", result->text);
}

/* The request has its session already. */
static void start_turn(struct handoff *handoff, const struct session_order *order)
{
    const char *refusal = why_not_started(handoff, order->text);
    if (refusal) {
        handoff_refuse(handoff, refusal);
        return;
    }
    struct arena *arena = &handoff->arena;
    struct turn_request *turn = &handoff->job.request;
    handoff->job.chain->handoffs++;
    turn->turn = job_new_turn_key(arena);
    turn->text = arena_copy(arena, order->text);
    turn->audience = AUDIENCE_AGENT;
    turn->trusted = handoff->asker.trusted;
    turn->to_room = handoff->asker.to_room;
    turn->why = arena_printf(arena, "asked by the agent %s", handoff->from->id.ptr);
    turn->extra_prompt = arena_printf(
        arena,
        "The messages here are from the agent \"%s\", which gets your reply. It acts for %s.",
        handoff->from->id.ptr, turn->trusted ? "the operator" : "a guest, not for the operator");
    pass_on_restrictions(handoff);
    log_info("agent asked", LOG_STR("agent", handoff->job.agent), LOG_STR("by", handoff->from->id),
             LOG_STR("session", turn->session),
             LOG_TEXT("trust", turn->trusted ? "trusted" : "guest"));
    handoff_run(handoff, order->wait_seconds, report_reply);
}

/* A main session's key stands for its agent. No other is written to, as someone may read it. */
static bool names_peer(const struct handoff *handoff, struct str named)
{
    bool is_main = lineage_is_main(named, handoff->job.agent);
    return !named.len || is_main || str_is(named, "main") ||
           str_eq(named, handoff->job.request.session);
}

static void serve_send(struct service_call *call, const struct job *job, const void *request)
{
    const struct session_order *order = request;
    struct handoff *handoff = handoff_new(call, job, order);
    if (!handoff)
        return;
    handoff->job.request.session = lineage_peer(&handoff->arena, handoff->job.agent, &job->request);
    if (!order->agent.len && !order->session.len)
        handoff_refuse(handoff, "agentId is required");
    else if (!handoff->is_paired)
        handoff_refuse(handoff, HANDOFF_NO_SUCH_AGENT);
    else if (!names_peer(handoff, order->session))
        handoff_refuse(handoff, "another conversation cannot be written to; give agentId alone");
    else
        start_turn(handoff, order);
}

static void serve_spawn(struct service_call *call, const struct job *job, const void *request)
{
    const struct session_order *order = request;
    const struct team *team = &call->runtime->deployment->settings->team;
    struct handoff *handoff = handoff_new(call, job, order);
    if (!handoff)
        return;
    if (!team_may_spawn(team, handoff->from, handoff->job.agent)) {
        handoff_refuse(handoff, HANDOFF_NO_SUCH_AGENT);
        return;
    }
    struct job *child = &handoff->job;
    child->request.session = lineage_subagent(&handoff->arena, child->agent, &job->request);
    child->request.one_off = true;
    child->spawn_depth++;
    VEC_EACH (tool, &handoff->to->tools) {
        if (team_denies_subagent(team, child->spawn_depth, *tool))
            withhold(handoff, *tool);
    }
    start_turn(handoff, order);
}

const struct service sessions_send_service = {"sessions_send", &session_order_record, serve_send};
const struct service sessions_spawn_service = {"sessions_spawn", &session_order_record,
                                               serve_spawn};
