#include "engine/gateway/cron/runs.h"

#include "engine/gateway/delivery/outbox.h"
#include "engine/gateway/dispatch/dispatcher.h"
#include "engine/os/log.h"
#include "engine/state/tables/codec.h"

#include <stdlib.h>

/* Thousands of agents may share a slot, and each run needs its agent's worker. */
enum { RUNS_AT_ONCE = 64, RETRY_MS = 1000 };
enum { BY_SLOT = 2 }; /* fields of a key */

struct run {
    struct arena arena;
    struct runs *runs; /* NULL once it is abandoned */
    bool has_turn;     /* with the dispatcher, so that it cannot be freed yet */
    bool has_place;    /* among the RUNS_AT_ONCE */
    struct table_handle storing;
    struct cron_run record;
    struct table_entry claim; /* its row among the runs in progress */
    struct job job;
    struct destination destination;
    struct str reply; /* if it is to be sent */
    struct timer retry;
    TAILQ_ENTRY(run) in_waiting;
};

static void free_run(struct run *run)
{
    table_cancel(&run->storing);
    timer_release(&run->retry);
    arena_release(&run->arena);
    free(run);
}

static void remove_run(struct run *run)
{
    map_remove(&run->runs->by_job, run->record.job);
    free_run(run);
}

static void pass_over(struct run *run)
{
    log_info("cron slot passed over: it has had its run, or one was started by hand",
             LOG_STR("job", run->record.job));
    remove_run(run);
}

/* A resumed run finds its own row there. */
static void on_claimed(struct run *run, const struct table_answer *answer)
{
    const struct table_entry *found = answer->found.count ? answer->found.items : NULL;
    const struct cron_run *there = found ? found->row : &run->record;
    if (!str_eq(there->turn, run->record.turn)) {
        pass_over(run);
        return;
    }
    run->claim.key = row_key(TABLE_CRON_RUNNING, there, TABLE_MOST_KEY_FIELDS, &run->arena);
    run->claim.stored = found ? arena_copy(&run->arena, found->stored)
                              : row_encode(TABLE_CRON_RUNNING, there, &run->arena);
}

/* A run that was stopped has done so already, and the row may be that of the next by now. */
static void drop_claim(const struct run *run, struct table_handle *handle)
{
    table_delete_if(run->runs->runtime->tables, TABLE_CRON_RUNNING, &run->claim, handle);
}

static void on_records_of_slot(struct run *run, const struct table_answer *answer)
{
    struct runs *runs = run->runs;
    VEC_EACH (entry, &answer->found) {
        const struct cron_run *earlier = entry->row;
        if (earlier->slot || str_eq(earlier->turn, run->record.turn)) {
            drop_claim(run, NULL);
            pass_over(run);
            return;
        }
    }
    TAILQ_INSERT_TAIL(&runs->waiting, run, in_waiting);
    timer_soon(&runs->admit);
}

static void on_ended(struct run *run)
{
    const struct cron_run *record = &run->record;
    log_info("cron run ended", LOG_STR("job", record->job),
             LOG_TEXT("status", run_status_names[record->status]),
             LOG_STR("delivery", record->delivery), LOG_STR("cause", record->reason));
    remove_run(run);
}

static void on_stored(void *context, const struct table_answer *answer)
{
    struct run *run = context;
    if (!role_is_held(run->runs->role)) {
        table_cancel(&run->storing);
    } else if (answer->error) {
        table_cancel(&run->storing);
        timer_start(&run->retry, RETRY_MS);
    } else if (run->record.status != RUN_RUNNING) {
        on_ended(run);
    } else if (answer->table == TABLE_CRON_RUNNING) {
        on_claimed(run, answer);
    } else {
        on_records_of_slot(run, answer);
    }
}

static void store(void *context)
{
    struct run *run = context;
    struct tables *tables = run->runs->runtime->tables;
    if (run->record.status == RUN_RUNNING) {
        table_put_if(tables, TABLE_CRON_RUNNING, &run->record, NULL, &run->storing);
        table_scan(tables, TABLE_CRON_HISTORY, &run->record, BY_SLOT, &run->storing);
        return;
    }
    cron_history_add(&run->runs->history, &run->record);
    drop_claim(run, &run->storing);
    if (run->reply.len)
        outbox_add(run->runs->outbox, run->record.turn, &run->destination, run->reply);
}

static void fail(struct run *run, struct str reason)
{
    run->record.status = RUN_FAILED;
    run->record.reason = arena_copy(&run->arena, reason);
    store(run);
}

static void succeed(struct run *run, struct str reply)
{
    run->record.status = RUN_OK;
    if (!run->destination.channel.len) {
        run->record.delivery = STR(REPLY_NONE);
    } else if (run->runs->runtime->options->offline) {
        run->record.delivery = STR(REPLY_OFFLINE);
    } else if (outbox_is_silent(reply)) {
        run->record.delivery = STR(REPLY_SILENT);
    } else {
        run->record.delivery = STR(REPLY_QUEUED);
        run->reply = arena_copy(&run->arena, reply);
    }
    store(run);
}

/* Also for a run that waits for an absent node, which must not hold up those of other nodes. */
static void give_up_place(struct job *job)
{
    struct run *run = CONTAINER_OF(job, struct run, job);
    if (!run->runs || !run->has_place)
        return;
    run->has_place = false;
    run->runs->places_taken--;
    timer_soon(&run->runs->admit);
}

/* One that the engine gives up on, as it stops or loses its cluster, stays unfinished. */
static void on_result(struct job *job, const struct job_result *result)
{
    struct run *run = CONTAINER_OF(job, struct run, job);
    run->has_turn = false;
    if (!run->runs) {
        free_run(run);
        return;
    }
    if (!role_is_held(run->runs->role))
        return;
    give_up_place(job);
    if (outcome_is_reply(result->outcome))
        succeed(run, result->text);
    else
        fail(run, result->text);
}

/* Its result comes later, and a crash before that must not have it resumed. */
static void on_halt(struct job *job)
{
    const struct run *run = CONTAINER_OF(job, struct run, job);
    if (!run->runs)
        return;
    struct cron_run stopped = run->record;
    stopped.status = RUN_FAILED;
    stopped.reason = halt_cause(job->halt);
    cron_history_add(&run->runs->history, &stopped);
    drop_claim(run, NULL);
}

/* Each run has a session of its own, so none sees what an earlier one said. */
static void describe_turn(struct run *run, const struct timed_job *job)
{
    struct arena *arena = &run->arena;
    const struct cron_target *deliver = &job->spec->deliver;
    run->destination = (struct destination){.channel = arena_copy(arena, deliver->channel),
                                            .account = arena_copy(arena, deliver->account),
                                            .chat = arena_copy(arena, deliver->to)};
    run->job.agent = arena_copy(arena, job->agent);
    run->job.origin = run->destination;
    run->job.patient = true;
    run->job.on_result = on_result;
    run->job.on_halt = on_halt;
    run->job.on_stranded = give_up_place;
    run->job.request = (struct turn_request){
        .session = arena_printf(arena, "agent:%s:%s", job->agent.ptr, run->record.turn.ptr),
        .turn = run->record.turn,
        .replay = run->job.request.replay,
        .text = arena_copy(arena, job->spec->prompt),
        .audience = !deliver->channel.len     ? AUDIENCE_NOBODY
                    : job->spec->is_heartbeat ? AUDIENCE_HEARTBEAT
                                              : AUDIENCE_REPORT,
        .trusted = true,
        .to_room = deliver->channel.len && !deliver->direct,
        .one_off = true,
        .why = arena_printf(arena, "cron job %s", job->spec->name.ptr),
    };
}

/* The job is looked up only now, since a reload or a restart may have changed it. */
static void submit(struct run *run)
{
    struct runs *runs = run->runs;
    const struct timed_job *job = map_get(&runs->timetable->by_key, run->record.job);
    if (!job) {
        fail(run, STR("the job is no longer in the config"));
        return;
    }
    describe_turn(run, job);
    runs->places_taken++;
    run->has_place = true;
    run->has_turn = true;
    dispatcher_submit(runs->dispatcher, &run->job);
}

static void admit_waiting(void *context)
{
    struct runs *runs = context;
    while (!TAILQ_EMPTY(&runs->waiting) && runs->places_taken < RUNS_AT_ONCE) {
        if (dispatcher_refuses_all(runs->dispatcher)) {
            timer_start(&runs->admit, RETRY_MS);
            return;
        }
        struct run *run = TAILQ_FIRST(&runs->waiting);
        TAILQ_REMOVE(&runs->waiting, run, in_waiting);
        submit(run);
    }
}

static struct run *add_run(struct runs *runs, struct str job, int64_t slot)
{
    struct run *run = NEW(struct run);
    run->runs = runs;
    run->record = cron_run_new(&run->arena, arena_copy(&run->arena, job), slot, RUN_RUNNING);
    run->storing = (struct table_handle){on_stored, .context = run};
    timer_init(&run->retry, runs->runtime->loop, store, run);
    map_put(&runs->by_job, run->record.job, run);
    return run;
}

void runs_start(struct runs *runs, const struct timed_job *job, int64_t slot)
{
    store(add_run(runs, job->key, slot));
}

bool runs_has(const struct runs *runs, const struct timed_job *job)
{
    return map_get(&runs->by_job, job->key) != NULL;
}

bool runs_resume(struct runs *runs, const struct cron_run *record)
{
    struct run *run = map_get(&runs->by_job, record->job);
    if (run)
        return str_eq(run->record.turn, record->turn);
    run = add_run(runs, record->job, (int64_t)record->slot);
    run->record.turn = arena_copy(&run->arena, record->turn);
    run->record.started_ms = record->started_ms;
    run->job.request.replay = true;
    store(run);
    return true;
}

void runs_abandon(struct runs *runs)
{
    size_t cursor = 0;
    for (struct run *run; (run = map_next(&runs->by_job, &cursor));) {
        run->runs = NULL;
        if (!run->has_turn)
            free_run(run);
    }
    map_release(&runs->by_job);
    TAILQ_INIT(&runs->waiting);
    runs->places_taken = 0;
    cron_history_cancel(&runs->history);
}

void runs_init(struct runs *runs, struct runtime *runtime, struct dispatcher *dispatcher,
               struct outbox *outbox, const struct timetable *timetable, const struct role *role)
{
    *runs = (struct runs){.runtime = runtime,
                          .dispatcher = dispatcher,
                          .outbox = outbox,
                          .timetable = timetable,
                          .role = role};
    TAILQ_INIT(&runs->waiting);
    cron_history_init(&runs->history, runtime->tables);
    timer_init(&runs->admit, runtime->loop, admit_waiting, runs);
}

void runs_release(struct runs *runs)
{
    runs_abandon(runs);
    timer_release(&runs->admit);
}
