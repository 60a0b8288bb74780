/* The scheduler's state in Redis (cron.lua). */
#include "engine/gateway/cron/state.h"
#include "engine/gateway/runtime/node.h"
#include "engine/state/cluster/await.h"

#define MARK_WORDS(mark) WORDS((mark)->job, NUMBER((mark)->timing), NUMBER((mark)->settled))
#define RUN_WORDS(run)                                                                             \
    WORDS((run)->job, (run)->turn, NUMBER((run)->slot), NUMBER((run)->started_ms),                 \
          str_from(run_status_names[(run)->status]), (run)->delivery, (run)->reason)

static struct job_mark read_mark(const redisReply *row)
{
    return (struct job_mark){
        .job = redis_text(redis_item(row, 0)),
        .timing = (uint64_t)redis_int(redis_item(row, 1)),
        .settled = redis_int(redis_item(row, 2)),
    };
}

static struct run_record read_run(const redisReply *row)
{
    return (struct run_record){
        .job = redis_text(redis_item(row, 0)),
        .turn = redis_text(redis_item(row, 1)),
        .slot = redis_int(redis_item(row, 2)),
        .started_ms = redis_int(redis_item(row, 3)),
        .status = run_status_of(redis_text(redis_item(row, 4))),
        .delivery = redis_text(redis_item(row, 5)),
        .reason = redis_text(redis_item(row, 6)),
    };
}

static void on_read(void *context, const redisReply *reply, const struct error *error)
{
    struct cron_reading *reading = context;
    if (error) {
        reading->done(reading, NULL, error);
        return;
    }
    const redisReply *marks = redis_item(reply, 0);
    const redisReply *runs = redis_item(reply, 1);
    struct cron_state state = {.rolling_out = redis_int(redis_item(reply, 2))};
    for (size_t i = 0; i < marks->elements; i++)
        *VEC_PUSH(&state.arena, &state.marks) = read_mark(marks->element[i]);
    for (size_t i = 0; i < runs->elements; i++)
        *VEC_PUSH(&state.arena, &state.latest) = read_run(runs->element[i]);
    reading->done(reading, &state, NULL);
    arena_release(&state.arena);
}

static void read_state(struct runtime *runtime, struct cron_reading *reading)
{
    AUTO(arena_release) struct arena arena = {0};
    struct str artifact = node_artifact(runtime->deployment->artifact, &arena);
    cluster_call(runtime->cluster, "cron_read", WORDS(artifact), on_read, reading);
}

static void write_mark(struct runtime *runtime, const struct job_mark *mark)
{
    cluster_call(runtime->cluster, "cron_mark", MARK_WORDS(mark), NULL, NULL);
}

static void on_begun(void *begun, const redisReply *reply, const struct error *error)
{
    *(size_t *)begun = !error && redis_int(reply);
}

static void begin(struct runtime *runtime, const struct run_record *record, size_t *begun)
{
    cluster_call(runtime->cluster, "cron_begin", RUN_WORDS(record), on_begun, begun);
}

static void end(struct runtime *runtime, const struct run_record *record)
{
    cluster_call(runtime->cluster, "cron_end", RUN_WORDS(record), NULL, NULL);
}

static void drop(struct runtime *runtime, struct str job)
{
    cluster_call(runtime->cluster, "cron_drop", WORDS(job), NULL, NULL);
}

const struct cron_store cron_cluster_store = {read_state, write_mark, begin, end, drop};

static void on_imported(void *copied, const redisReply *reply, const struct error *error)
{
    *(size_t *)copied += !error && redis_int(reply);
}

bool cron_import(struct cluster *cluster, struct database *database, size_t *copied,
                 struct error *error)
{
    struct cron_state state = {0};
    bool ok = cron_read_database(database, &state, error);
    if (ok) {
        VEC_EACH (mark, &state.marks)
            cluster_call(cluster, "cron_import_mark", MARK_WORDS(mark), on_imported, copied);
        VEC_EACH (run, &state.latest)
            cluster_call(cluster, "cron_import_run", RUN_WORDS(run), NULL, NULL);
        ok = cluster_await(cluster, "cron_wake", NULL, &state.arena, error) != NULL;
    }
    arena_release(&state.arena);
    return ok;
}
