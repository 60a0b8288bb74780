#include "engine/gateway/dispatch/claims.h"

#include "engine/gateway/dispatch/dispatcher.h"
#include "engine/gateway/dispatch/ledger.h"
#include "engine/gateway/runtime/node.h"
#include "engine/os/log.h"

#include <stdlib.h>

static const char *const job_kind_names[] = {"turn", "history", "listing", NULL};

RECORD(job_parcel, FIELD_ENUM(job_parcel, kind, job_kind_names),
       FIELD_RECORD(job_parcel, request, turn_request),
       FIELD_RECORD(job_parcel, origin, destination), FIELD(job_parcel, patient),
       FIELD(job_parcel, depth), FIELD(job_parcel, spawn_depth), FIELD(job_parcel, handoffs),
       FIELD(job_parcel, askers));
RECORD(job_return, FIELD_RECORD(job_return, result, job_result), FIELD(job_return, handoffs));

enum claim_item {
    ITEM_KIND,
    ITEM_AGENT,
    ITEM_CALLERS,
    ITEM_BODY,
    ITEM_TURN,
    ITEM_MATCHED_BY,
    ITEM_STREAMING,
    ITEM_PINNED,
    ITEM_REPLAY,
    ITEM_HALT,
    ITEM_CALLS_UNSTARTED,
    ITEM_LANE,
    ITEM_TICKET_KEY,
    ITEM_TICKET,
    ITEM_MOVED,
    ITEM_TOKENS,
};

enum ended_item { ENDED_AGENT, ENDED_SESSION, ENDED_OUTCOME, ENDED_CAUSE };

struct claim {
    struct arena arena;
    struct claims *claims; /* NULL once it is void or finished */
    struct str lane;
    struct str ticket_key;
    struct str ticket;
    struct str callers;
    struct job *job;
    LIST_ENTRY(claim) siblings;

    /* These only for a job that is no message. */
    struct job own_job;
    struct job chain_keeper; /* of a chain that is counted apart from its caller's */
    uint32_t handoffs_before;
};

static struct str text_of(const redisReply *items, enum claim_item item)
{
    return redis_text(redis_item(items, item));
}

static bool flag_of(const redisReply *items, enum claim_item item)
{
    return redis_int(redis_item(items, item));
}

static int64_t kept_ms(const struct runtime *runtime)
{
    return limits_kept_ms(runtime_limits(runtime));
}

static void make_void(struct claim *claim)
{
    LIST_REMOVE(claim, siblings);
    claim->claims->running--;
    claim->claims = NULL;
}

void claim_bind(struct claim *claim, struct job *job)
{
    claim->job = job;
    job->ticket_key = claim->ticket_key;
    job->ticket = claim->ticket;
    job->claim = claim;
}

void claim_pass_delta(struct claim *claim, const struct turn_delta *delta)
{
    if (claim->claims)
        callers_send_delta(claim->claims->callers, claim->callers, delta);
}

void claims_report_ended(void *context, const redisReply *rows, const struct error *error)
{
    const struct claims *claims = context;
    for (size_t i = 0; !error && i < rows->elements; i++) {
        const redisReply *row = rows->element[i];
        struct job_result result = {.outcome =
                                        outcome_named(redis_text(redis_item(row, ENDED_OUTCOME))),
                                    .text = redis_text(redis_item(row, ENDED_CAUSE))};
        dispatcher_report(claims->dispatcher, redis_text(redis_item(row, ENDED_AGENT)),
                          redis_text(redis_item(row, ENDED_SESSION)), &result);
    }
}

void claim_turn_callers_away(struct claim *claim, const struct job_result *cause)
{
    struct claims *claims = claim->claims;
    if (claims)
        cluster_call(claims->runtime->cluster, "claim_turn_callers_away",
                     WORDS(claim->lane, claim->ticket, str_from(outcome_names[cause->outcome]),
                           cause->text, NUMBER(kept_ms(claims->runtime))),
                     claims_report_ended, claims);
}

bool claim_finish(struct claim *claim, enum outcome outcome, struct str body)
{
    struct claims *claims = claim->claims;
    if (!claims)
        return false;
    const struct job *job = claim->job;
    /* The scripts and the callers need only know whether there is a reply. */
    outcome = outcome_is_reply(outcome) ? OUTCOME_OK : outcome;
    bool has_history = outcome == OUTCOME_OK && job->kind == JOB_TURN && !job->request.one_off;
    cluster_call(claims->runtime->cluster, "claim_finish",
                 WORDS(claim->lane, claim->ticket, str_from(outcome_names[outcome]), body,
                       NUMBER(kept_ms(claims->runtime)), FLAG(has_history),
                       FLAG(job->request.calls_unstarted)),
                 NULL, NULL);
    make_void(claim);
    claims_look_for_work(claims);
    return true;
}

void claim_release(struct claim *claim)
{
    if (!claim)
        return;
    if (claim->claims)
        make_void(claim);
    arena_release(&claim->arena);
    free(claim);
}

static void on_delta(struct job *job, const struct turn_delta *delta)
{
    claim_pass_delta(CONTAINER_OF(job, struct claim, own_job), delta);
}

static void on_result(struct job *job, const struct job_result *result)
{
    struct claim *claim = CONTAINER_OF(job, struct claim, own_job);
    struct job_return returned = {*result, 0};
    if (claim->chain_keeper.chain) {
        returned.handoffs = claim->chain_keeper.chain->handoffs - claim->handoffs_before;
        job_leave_chain(&claim->chain_keeper);
    }
    AUTO(buf_release) struct buf body = {0};
    record_encode(&body, &job_return_record, &returned);
    claim_finish(claim, result->outcome,
                 outcome_is_reply(result->outcome) ? buf_str(&body) : result->text);
    claim_release(claim);
}

static struct job_chain *chain_for(struct claim *claim, uint32_t handoffs)
{
    const struct caller *here = callers_first_here(claim->claims->callers, claim->callers);
    if (here)
        return here->chain;
    job_join_chain(&claim->chain_keeper);
    claim->chain_keeper.chain->handoffs = claim->handoffs_before = handoffs;
    return claim->chain_keeper.chain;
}

static void take_up_history(struct turn_request *request, const redisReply *items)
{
    request->replay |= flag_of(items, ITEM_REPLAY);
    request->moved = flag_of(items, ITEM_MOVED);
    request->calls_unstarted = flag_of(items, ITEM_CALLS_UNSTARTED);
}

static bool run_job(struct claim *claim, const redisReply *items)
{
    struct job_parcel parcel;
    struct str body = arena_copy(&claim->arena, text_of(items, ITEM_BODY));
    if (!record_decode(body, &job_parcel_record, &claim->arena, &parcel))
        return false;
    take_up_history(&parcel.request, items);
    claim->own_job = (struct job){.kind = parcel.kind,
                                  .agent = arena_copy(&claim->arena, text_of(items, ITEM_AGENT)),
                                  .request = parcel.request,
                                  .origin = parcel.origin,
                                  .patient = parcel.patient,
                                  .askers = parcel.askers,
                                  .lane = claim->lane,
                                  .depth = parcel.depth,
                                  .spawn_depth = parcel.spawn_depth,
                                  .chain = chain_for(claim, parcel.handoffs),
                                  .on_delta = on_delta,
                                  .on_result = on_result};
    claim_bind(claim, &claim->own_job);
    dispatcher_run(claim->claims->dispatcher, &claim->own_job);
    return true;
}

static bool run_message(struct claim *claim, const redisReply *items)
{
    struct claimed_message message = {
        .claim = claim,
        .body = text_of(items, ITEM_BODY),
        .agent = text_of(items, ITEM_AGENT),
        .matched_by = text_of(items, ITEM_MATCHED_BY),
        .request.session = claim->lane,
        .request.turn = text_of(items, ITEM_TURN),
        .request.streaming = flag_of(items, ITEM_STREAMING) ? STREAMING_RETRACTABLE : STREAMING_OFF,
    };
    take_up_history(&message.request, items);
    const struct message_taker *taker = &claim->claims->messages;
    return taker->take(taker->context, &message);
}

static void on_passed(UNUSED void *context, const redisReply *failed, const struct error *error)
{
    if (!error && redis_int(failed))
        log_error("turn failed", LOG_TEXT("cause", "no node can run it; see 'inbox list'"));
}

static void pass_on(struct claim *claim, struct str reason)
{
    const struct runtime *runtime = claim->claims->runtime;
    cluster_call(runtime->cluster, "claim_pass",
                 WORDS(claim->lane, claim->ticket, reason, NUMBER(kept_ms(runtime))), on_passed,
                 NULL);
    claim_release(claim);
}

static struct claim *claim_new(struct claims *claims, const redisReply *items)
{
    struct claim *claim = NEW(struct claim);
    claim->claims = claims;
    claim->lane = arena_copy(&claim->arena, text_of(items, ITEM_LANE));
    claim->ticket_key = arena_copy(&claim->arena, text_of(items, ITEM_TICKET_KEY));
    claim->ticket = arena_copy(&claim->arena, text_of(items, ITEM_TICKET));
    claim->callers = arena_copy(&claim->arena, text_of(items, ITEM_CALLERS));
    LIST_INSERT_HEAD(&claims->valid, claim, siblings);
    claims->running++;
    return claim;
}

static void obey(struct claims *claims, struct str turn, struct str halt)
{
    if (halt.len)
        dispatcher_halt(claims->dispatcher,
                        &(struct halt_order){outcome_named(halt), .turn = turn});
}

static void on_halt_read(void *claims, const redisReply *order, const struct error *error)
{
    if (!error)
        obey(claims, redis_text(redis_item(order, 0)), redis_text(redis_item(order, 1)));
}

/* The message may have overtaken the job's claim, which the reply to a call cannot. */
static void on_halt_ordered(void *context, struct str job)
{
    struct claims *claims = context;
    cluster_call(claims->runtime->cluster, "claim_halt", WORDS(job), on_halt_read, claims);
}

static void start(struct claims *claims, const redisReply *items)
{
    const struct runtime *runtime = claims->runtime;
    struct claim *claim = claim_new(claims, items);
    struct str id = text_of(items, ITEM_AGENT);
    uint32_t agent = artifact_find_agent(runtime->deployment->artifact, id);
    if (agent == NO_AGENT) {
        pass_on(claim, STR("its agent is gone"));
        return;
    }
    AUTO(arena_release) struct arena arena = {0};
    struct affinity affinity =
        artifact_manifest(runtime->deployment->artifact, agent, &arena)->affinity;
    if (affinity.pinned && !flag_of(items, ITEM_PINNED)) {
        cluster_call(runtime->cluster, "claim_pin",
                     WORDS(claim->lane, claim->ticket, id, affinity.node,
                           node_artifact(runtime->deployment->artifact, &arena)),
                     NULL, NULL);
        claim_release(claim);
        return;
    }
    if (flag_of(items, ITEM_REPLAY))
        log_info("turn taken over", LOG_STR("agent", id), LOG_STR("session", claim->lane));
    ledger_learn(claims->ledger, id, (uint64_t)redis_int(redis_item(items, ITEM_TOKENS)));
    bool is_message = str_is(text_of(items, ITEM_KIND), "message");
    if (!(is_message ? run_message(claim, items) : run_job(claim, items)))
        pass_on(claim, STR("no node can read it"));
    else
        obey(claims, text_of(items, ITEM_TURN), text_of(items, ITEM_HALT));
}

static void on_taken(void *context, const redisReply *reply, const struct error *error)
{
    struct claims *claims = context;
    if (error)
        return;
    const redisReply *taken = redis_item(reply, 1);
    claims->bytes_known = (size_t)redis_int(redis_item(reply, 0));
    for (size_t i = 0; i < taken->elements; i++)
        start(claims, taken->element[i]);
}

static int64_t room_of(const struct claims *claims)
{
    return runtime_limits(claims->runtime)->cluster_node_turns - (int64_t)claims->running;
}

/* One batch is under way at a time, so the room that it asks for cannot be given twice. */
static void take(void *context)
{
    struct claims *claims = context;
    const struct runtime *runtime = claims->runtime;
    bool stopping = runtime->phase != PHASE_RUNNING;
    if (!claims->wants_work || (stopping && !claims->callers->by_number.count))
        return;
    claims->wants_work = false;
    claims->bytes_known += claims->bytes_added;
    claims->bytes_added = 0;
    cluster_call(runtime->cluster, "claims_take",
                 WORDS(NUMBER(room_of(claims)), FLAG(stopping), NUMBER(ledger_day())), on_taken,
                 claims);
}

void claims_look_for_work(struct claims *claims)
{
    claims->wants_work = true;
    cluster_send_batch(claims->runtime->cluster);
}

static void look_for_work(void *claims)
{
    claims_look_for_work(claims);
}

/* A full node looks again as soon as one of its turns ends. */
static void on_work_offered(void *claims, struct str message)
{
    if (!str_is(message, "needs-room") || room_of(claims) > 0)
        claims_look_for_work(claims);
}

static void on_lost(void *context)
{
    struct claims *claims = context;
    for (struct claim *claim = LIST_FIRST(&claims->valid), *next; claim; claim = next) {
        next = LIST_NEXT(claim, siblings);
        claim->job->patient = false;
        claim->job->forfeit = true;
        make_void(claim);
    }
}

void claims_init(struct claims *claims, struct runtime *runtime, struct dispatcher *dispatcher,
                 struct ledger *ledger, struct callers *callers)
{
    *claims = (struct claims){
        runtime,
        dispatcher,
        ledger,
        .callers = callers,
        .watcher = {.on[CLUSTER_JOINED] = look_for_work,
                    .on[CLUSTER_BEAT] = look_for_work,
                    .on[CLUSTER_BATCH] = take,
                    .on[CLUSTER_LOST] = on_lost,
                    .topic = "work",
                    .on_message = on_work_offered,
                    .context = claims},
        .halts = {.topic = "halt", .on_message = on_halt_ordered, .context = claims}};
    cluster_watch(runtime->cluster, &claims->halts);
    cluster_watch(runtime->cluster, &claims->watcher);
}
