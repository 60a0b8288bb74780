#include "engine/cli/doctor/trial.h"

#include "engine/net/http_client.h"
#include "engine/wire/link.h"

#include <signal.h>

static const struct trial_kind *const kinds[] = {
#define TRIALS(name) &name##_trials,
#include "engine/cli/doctor/trials.def"
#undef TRIALS
};

static struct str identity_of(struct arena *arena, const struct trial_kind *kind,
                              const struct record *record, const void *value)
{
    AUTO(buf_release) struct buf encoded = {0};
    record_encode(&encoded, record, value);
    return ARENA_CONCAT(arena, STR("trial of "), str_from(kind->check), buf_str(&encoded));
}

struct trial *trial_find(const struct live *live, const struct trial_kind *kind,
                         const struct record *record, const void *value)
{
    AUTO(arena_release) struct arena arena = {0};
    return map_get(&live->examination->examined, identity_of(&arena, kind, record, value));
}

void trial_add(struct live *live, struct trial *trial, const struct record *record,
               const void *value)
{
    trial->live = live;
    map_put(&live->examination->examined, identity_of(live->arena, trial->kind, record, value),
            trial);
    *VEC_PUSH(live->arena, &live->trials) = trial;
    live->unfinished++;
}

void trial_end(struct trial *trial, enum verdict verdict, const char *format, ...)
{
    struct live *live = trial->live;
    va_list args;
    va_start(args, format);
    trial->outcome = arena_vprintf(live->arena, format, args);
    va_end(args);
    trial->verdict = verdict;
    trial->has_ended = true;
    http_call_cancel(trial->call);
    link_close(trial->worker);
    if (!--live->unfinished && live->loop)
        event_base_loopbreak(live->loop);
}

void live_plan(struct live *live)
{
    const struct artifact *artifact = live->examination->deployment->artifact;
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        if (kinds[i]->plan) {
            kinds[i]->plan(live);
            continue;
        }
        for (uint32_t agent = 0; agent < artifact_agent_count(artifact); agent++) {
            AUTO(arena_release) struct arena arena = {0};
            kinds[i]->plan_for_agent(live, artifact_manifest(artifact, agent, &arena));
        }
    }
}

static void on_signal(UNUSED int number, UNUSED short what, void *context)
{
    const struct live *live = context;
    VEC_EACH (trial, &live->trials) {
        if (!(*trial)->has_ended)
            trial_end(*trial, VERDICT_PROBLEM, "interrupted before it answered");
    }
}

static struct event *watch_signal(struct live *live, int number)
{
    struct event *watch = allocated(evsignal_new(live->loop, number, on_signal, live));
    event_add(watch, NULL);
    return watch;
}

static void run_trials(struct live *live)
{
    live->loop = loop_new();
    live->http = http_client_new(live->loop);
    struct event *interrupt = watch_signal(live, SIGINT);
    struct event *terminate = watch_signal(live, SIGTERM);
    VEC_EACH (trial, &live->trials) {
        if (!(*trial)->has_ended)
            (*trial)->kind->start(*trial);
    }
    if (live->unfinished)
        event_base_dispatch(live->loop);
    event_free(interrupt);
    event_free(terminate);
    http_client_free(live->http);
    event_base_free(live->loop);
}

/* A trouble that the engine got round is worth knowing: it costs each new worker a call. */
static struct finding finding_of(const struct trial *trial)
{
    struct arena *arena = trial->live->arena;
    struct finding finding = {trial->kind->check, trial->verdict, STR(""),
                              ARENA_CONCAT(arena, trial->subject, STR(": "), trial->outcome)};
    bool has_passed = trial->verdict == VERDICT_OK;
    VEC_EACH (remark, &trial->remarks) {
        if (str_contains(finding.message, *remark))
            continue;
        finding.verdict = has_passed ? VERDICT_WARNING : trial->verdict;
        finding.message = ARENA_CONCAT(arena, finding.message,
                                       has_passed ? STR("; the engine first got round this: ")
                                                  : STR("; its worker logged: "),
                                       *remark);
    }
    return finding;
}

void live_run(struct live *live)
{
    run_trials(live);
    trial_workers_collect_remarks(live);
    VEC_EACH (trial, &live->trials)
        *VEC_PUSH(live->arena, &live->examination->findings) = finding_of(*trial);
}
