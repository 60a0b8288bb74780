#include "engine/gateway/dispatch/queue.h"

#include "engine/gateway/dispatch/dispatcher.h"
#include "engine/gateway/runtime/node.h"

#include <stdlib.h>

struct submission {
    struct caller caller;
    struct queue *queue;
    struct job *job;
};

static struct affinity affinity_of(const struct artifact *artifact, struct str id,
                                   struct arena *arena)
{
    uint32_t agent = artifact_find_agent(artifact, id);
    return agent == NO_AGENT ? (struct affinity){0}
                             : artifact_manifest(artifact, agent, arena)->affinity;
}

void queue_put_item(const struct artifact *artifact, const struct cluster *cluster,
                    const struct queue_item *item, struct arena *arena, struct strs *args)
{
    const struct limits *limits = &artifact_settings(artifact)->limits;
    const struct job *job = item->job;
    struct affinity affinity = affinity_of(artifact, job->agent, arena);
    const struct named_value fields[] = {
        {STR("kind"), str_from(item->kind)},
        {STR("agent"), job->agent},
        {STR("lane"), job_lane(job)},
        {STR("turn"), job->request.turn},
        {STR("askers"), job->askers},
        {STR("body"), item->body},
        {STR("bytes"), arena_copy(arena, NUMBER(job_bytes(&job->request)))},
        {STR("callers"), item->caller},
        {STR("patient"), FLAG(job->patient)},
        {STR("urgent"), FLAG(job->depth || job->kind != JOB_TURN)},
        {STR("pinned"), FLAG(affinity.pinned)},
        {STR("node"), affinity.node},
        {STR("origin"), cluster_member(cluster)},
        {STR("artifact"), node_artifact(artifact, arena)},
    };
    strs_push(arena, args, arena_copy(arena, NUMBER(limits->queued_turns)));
    strs_push(arena, args, arena_copy(arena, NUMBER(limits->conversation_turns)));
    strs_push(arena, args, arena_copy(arena, NUMBER(limits->queued_bytes)));
    for (size_t i = 0; i < COUNT_OF(fields); i++) {
        strs_push(arena, args, fields[i].name);
        strs_push(arena, args, fields[i].value);
    }
}

void queue_note_item(struct queue *queue, const struct job *job)
{
    queue->claims.bytes_added += job_bytes(&job->request);
    claims_look_for_work(&queue->claims);
}

bool queue_took(const redisReply *verdict, struct error *error)
{
    struct str name = redis_text(redis_item(verdict, 0));
    if (str_is(name, "agent-full"))
        return error_set(error, AGENT_IS_FULL);
    if (str_is(name, "conversation-full"))
        return error_set(error, CONVERSATION_IS_FULL);
    if (str_is(name, "node-full"))
        return error_set(error,
                         "too much is waiting for the agent's node (gateway.limits.queued_bytes)");
    return !str_is(name, "refused") ||
           error_set(error, "%s", redis_text(redis_item(verdict, 1)).ptr);
}

static void on_delta(struct caller *caller, const struct turn_delta *delta)
{
    struct job *job = CONTAINER_OF(caller, struct submission, caller)->job;
    job->on_delta(job, delta);
}

static void on_stranded(struct caller *caller)
{
    struct job *job = CONTAINER_OF(caller, struct submission, caller)->job;
    if (job->on_stranded)
        job->on_stranded(job);
}

static void on_result(struct caller *caller, enum outcome outcome, struct str body)
{
    struct submission *submission = CONTAINER_OF(caller, struct submission, caller);
    struct job *job = submission->job;
    AUTO(arena_release) struct arena arena = {0};
    struct job_return returned = {.result = {.outcome = outcome, .text = body}};
    if (outcome == OUTCOME_OK && !record_decode(body, &job_return_record, &arena, &returned))
        returned = (struct job_return){.result = {.outcome = OUTCOME_UNAVAILABLE,
                                                  .text = STR("a node of another release ran it")}};
    cluster_forget(submission->queue->runtime->cluster, submission);
    free(submission);
    job->chain->handoffs += returned.handoffs;
    job_leave_chain(job);
    job->on_result(job, &returned.result);
}

static void on_submitted(void *context, const redisReply *verdict, const struct error *error)
{
    struct submission *submission = context;
    struct error refusal;
    if (!error && queue_took(verdict, &refusal))
        return;
    submission->job->refused = !error;
    callers_remove(&submission->queue->callers, &submission->caller);
    on_result(&submission->caller, OUTCOME_UNAVAILABLE,
              str_from(error ? error->message : refusal.message));
}

void queue_submit(struct queue *queue, struct job *job)
{
    const struct runtime *runtime = queue->runtime;
    job_join_chain(job);
    struct submission *submission = NEW(struct submission);
    *submission = (struct submission){
        .caller = {job->request.streaming, job->chain, on_delta, on_result, on_stranded},
        .queue = queue,
        .job = job,
    };
    AUTO(arena_release) struct arena arena = {0};
    AUTO(buf_release) struct buf body = {0};
    record_encode(&body, &job_parcel_record,
                  &(struct job_parcel){job->kind, job->request, job->origin, job->patient,
                                       job->depth, job->spawn_depth, job->chain->handoffs,
                                       job->askers});
    struct queue_item item = {job, "job", buf_str(&body),
                              callers_add(&queue->callers, &submission->caller, &arena)};
    struct strs args = {0};
    queue_put_item(runtime->deployment->artifact, runtime->cluster, &item, &arena, &args);
    cluster_call(runtime->cluster, "queue_submit", &args, on_submitted, submission);
    queue_note_item(queue, job);
}

size_t queue_bytes(const struct queue *queue)
{
    return queue->claims.bytes_known + queue->claims.bytes_added;
}

bool queue_busy(const struct queue *queue)
{
    return queue && queue->callers.by_number.count;
}

struct queue *queue_open(struct runtime *runtime, struct dispatcher *dispatcher,
                         struct ledger *ledger)
{
    struct queue *queue = NEW(struct queue);
    queue->runtime = runtime;
    callers_init(&queue->callers, runtime->cluster);
    claims_init(&queue->claims, runtime, dispatcher, ledger, &queue->callers);
    dispatcher_share(dispatcher, queue);
    return queue;
}

void queue_close(struct queue *queue)
{
    if (queue)
        callers_release(&queue->callers);
    free(queue);
}
