#include "engine/gateway/cron/timetable.h"

#include "engine/os/log.h"
#include "stdlib/artifact/zone.h"
#include "stdlib/base/hash.h"

#include <stdlib.h>

static uint64_t timing_of(const struct cron_job *spec)
{
    AUTO(buf_release) struct buf bytes = {0};
    record_encode(&bytes, &schedule_record, &spec->compiled);
    /* JSON is written with signed numbers. */
    return hash_str(buf_str(&bytes), hash_str(spec->timezone, 0)) & INT64_MAX;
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
            .next = SCHEDULE_NEVER,
        };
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

int64_t timetable_next(const struct timed_job *job, int64_t after)
{
    return job->lacks_zone ? SCHEDULE_NEVER
                           : schedule_next(&job->spec->compiled, job->spec->timezone, after);
}

static void move_to(struct timed_job *job, int64_t settled)
{
    job->settled = settled;
    job->next = timetable_next(job, settled);
}

void timetable_settle(struct timed_job *job, struct runtime *runtime, int64_t now)
{
    move_to(job, now);
    table_put(runtime->tables, TABLE_CRON_MARKS,
              &(struct cron_mark){job->key, job->timing, (uint64_t)now}, NULL);
}

const struct cron_mark **timetable_match(const struct timetable *timetable,
                                         const struct cron_state *state, struct arena *arena)
{
    const struct cron_mark **marks =
        ARENA_ARRAY(arena, const struct cron_mark *, timetable->jobs.count);
    VEC_EACH (mark, &state->marks) {
        const struct timed_job *job = map_get(&timetable->by_key, mark->job);
        if (job)
            marks[job - timetable->jobs.items] = mark;
    }
    return marks;
}

void timetable_restore(struct timetable *timetable, struct runtime *runtime,
                       const struct cron_state *state, int64_t now, int64_t unwatched)
{
    AUTO(arena_release) struct arena arena = {0};
    const struct cron_mark **marks = timetable_match(timetable, state, &arena);
    int64_t since = now - unwatched;
    VEC_EACH (job, &timetable->jobs) {
        const struct cron_mark *mark = marks[job - timetable->jobs.items];
        int64_t settled = mark ? (int64_t)mark->settled : 0;
        if (!mark)
            timetable_settle(job, runtime, now);
        else if (mark->timing != job->timing)
            timetable_settle(job, runtime, settled > since ? settled : since);
        else if (settled != job->settled)
            move_to(job, settled);
    }
}

static int by_zone(const void *a, const void *b)
{
    const struct timed_job *left = a;
    const struct timed_job *right = b;
    int order = str_compare(left->spec->timezone, right->spec->timezone);
    return order ? order : str_compare(left->key, right->key);
}

void timetable_load(struct timetable *timetable, const struct deployment *deployment)
{
    timetable_release(timetable);
    const struct artifact *artifact = deployment->artifact;
    VEC_EACH (id, &deployment->settings->scheduled_agents) {
        uint32_t agent = artifact_find_agent(artifact, *id);
        if (agent != NO_AGENT)
            add_jobs(timetable, artifact, agent);
    }
    /* Each change of zone makes the C library read a file. */
    if (timetable->jobs.count)
        qsort(timetable->jobs.items, timetable->jobs.count, sizeof(struct timed_job), by_zone);
    AUTO(map_release) struct map zones = {0};
    VEC_EACH (job, &timetable->jobs) {
        map_put(&timetable->by_key, job->key, job);
        check_zone(job, &zones);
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
