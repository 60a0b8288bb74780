#include "engine/cron/timetable.h"

#include "engine/core/database.h"
#include "engine/core/log.h"
#include "stdlib/artifact/zone.h"
#include "stdlib/base/hash.h"

#include <stdlib.h>

struct loading {
    struct timetable *timetable;
    struct strs gone;
};

static uint64_t timing_of(const struct cron_job *spec)
{
    AUTO(buf_release) struct buf bytes = {0};
    record_encode(&bytes, &schedule_record, &spec->compiled);
    return hash_str(buf_str(&bytes), hash_str(spec->timezone, 0));
}

static void add_jobs(struct timetable *timetable, const struct artifact *artifact, uint32_t agent)
{
    struct arena *arena = &timetable->arena;
    AUTO(arena_release) struct arena scratch = {0};
    const struct manifest *manifest = artifact_manifest(artifact, agent, &scratch);
    VEC_EACH (spec, &manifest->cron) {
        struct cron_job *kept = ARENA_NEW(arena, struct cron_job);
        *kept = *spec;
        struct str id = artifact_agent_id(artifact, agent);
        *VEC_PUSH(arena, &timetable->jobs) = (struct timed_job){
            .key = arena_printf(arena, "%s/%s", id.ptr, spec->name.ptr),
            .agent = id,
            .spec = kept,
            .timing = timing_of(spec),
        };
    }
}

static bool restore_row(void *context, sqlite3_stmt *row)
{
    struct loading *loading = context;
    struct arena *arena = &loading->timetable->arena;
    struct str key = database_column(row, 0, arena);
    struct timed_job *job = map_get(&loading->timetable->by_key, key);
    if (!job)
        strs_push(arena, &loading->gone, key);
    else if (job->timing == (uint64_t)sqlite3_column_int64(row, 1))
        job->settled = sqlite3_column_int64(row, 2);
    return true;
}

static void restore(struct timetable *timetable, struct database *database)
{
    struct loading loading = {.timetable = timetable};
    struct error error;
    if (!database_read(database, "SELECT job, timing, settled FROM cron_jobs", NULL, restore_row,
                       &loading, &error))
        log_error("cannot read the state of cron jobs", LOG_TEXT("cause", error.message));
    VEC_EACH (key, &loading.gone) {
        database_write(database, "DELETE FROM cron_jobs WHERE job = ?", SQL_ARGS(SQL_STR(*key)));
        database_write(database, "DELETE FROM cron_runs WHERE job = ? AND status <> 'running'",
                       SQL_ARGS(SQL_STR(*key)));
    }
}

/* The artifact may come from a host with other tzdata. */
static void check_zone(struct timed_job *job, struct map *found)
{
    struct str zone = job->spec->timezone;
    job->lacks_zone = !map_get(found, zone) && !zone_exists(zone);
    if (job->lacks_zone)
        log_error("a cron job cannot run: this host's tzdata lacks its time zone",
                  LOG_STR("job", job->key), LOG_STR("timezone", zone));
    else
        map_put(found, zone, job);
}

static void find_next(struct timed_job *job)
{
    job->next = job->lacks_zone
                    ? SCHEDULE_NEVER
                    : schedule_next(&job->spec->compiled, job->spec->timezone, job->settled);
}

void timetable_settle(struct timed_job *job, struct database *database, int64_t now)
{
    job->settled = now;
    find_next(job);
    database_write(database, "REPLACE INTO cron_jobs (job, timing, settled) VALUES (?, ?, ?)",
                   SQL_ARGS(SQL_STR(job->key), SQL_INT(job->timing), SQL_INT(now)));
}

static int by_zone(const void *a, const void *b)
{
    const struct timed_job *left = a;
    const struct timed_job *right = b;
    int order = str_compare(left->spec->timezone, right->spec->timezone);
    return order ? order : str_compare(left->key, right->key);
}

void timetable_load(struct timetable *timetable, struct gateway *gateway, int64_t now)
{
    timetable_release(timetable);
    const struct artifact *artifact = gateway->deployment->artifact;
    VEC_EACH (id, &gateway->deployment->settings->scheduled_agents) {
        uint32_t agent = artifact_find_agent(artifact, *id);
        if (agent != NO_AGENT)
            add_jobs(timetable, artifact, agent);
    }
    /* Each change of zone makes the C library read a file. */
    if (timetable->jobs.count)
        qsort(timetable->jobs.items, timetable->jobs.count, sizeof(struct timed_job), by_zone);
    VEC_EACH (job, &timetable->jobs)
        map_put(&timetable->by_key, job->key, job);
    restore(timetable, gateway->database);

    AUTO(map_release) struct map zones = {0};
    VEC_EACH (job, &timetable->jobs) {
        check_zone(job, &zones);
        if (job->settled)
            find_next(job);
        else
            timetable_settle(job, gateway->database, now);
    }
}

void timetable_release(struct timetable *timetable)
{
    map_release(&timetable->by_key);
    arena_release(&timetable->arena);
    *timetable = (struct timetable){0};
}

struct timed_job *timetable_find(const struct timetable *timetable, struct str name,
                                 struct error *error)
{
    struct timed_job *found = map_get(&timetable->by_key, name);
    if (found)
        return found;
    VEC_EACH (job, &timetable->jobs) {
        if (!str_eq(job->spec->name, name))
            continue;
        if (found) {
            error_format(error, 0, "several jobs have this name: say which, such as %s or %s",
                         found->key.ptr, job->key.ptr);
            return NULL;
        }
        found = job;
    }
    if (!found)
        error_format(error, 0, "there is no job named '%.*s'", STR_ARG(name));
    return found;
}
