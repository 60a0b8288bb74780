#include "engine/gateway/runtime/renewal.h"

#include "engine/os/background.h"
#include "engine/os/clock.h"
#include "engine/os/log.h"

/* A key that is simply wrong must not run the operator's program for every turn. */
enum { REST_MS = 5000 };

/* Of one secret. It lasts as long as the gateway. */
struct renewal {
    struct runtime *runtime;
    struct str secret;
    struct background *background; /* during a reading */
    struct timer ended;
    bool outdated;
    int64_t rests_until_ms;
    LIST_HEAD(, renewal_wait) waits;

    /* The thread's. It shares nothing with the deployment, which a reload frees. */
    struct background_task task;
    struct arena arena;
    struct secret_ref ref;
    struct vault *excerpt;
};

struct renewals {
    struct runtime *runtime;
    VEC(struct renewal *) all;
};

static void read_secret(struct background_task *task)
{
    struct renewal *renewal = CONTAINER_OF(task, struct renewal, task);
    vault_resolve(renewal->excerpt, &renewal->ref, &renewal->runtime->roots);
}

/* The thread cannot be freed from within its own callback. */
static void on_task_done(struct background_task *task)
{
    timer_soon(&CONTAINER_OF(task, struct renewal, task)->ended);
}

static void end_reading(struct renewal *renewal)
{
    background_free(renewal->background);
    renewal->background = NULL;
    vault_close(renewal->excerpt);
    renewal->excerpt = NULL;
    arena_release(&renewal->arena);
}

static void report_failure(struct renewal *renewal, struct str cause)
{
    log_warning("secret not renewed", LOG_STR("secret", renewal->secret), LOG_STR("cause", cause));
}

static void adopt(struct renewal *renewal)
{
    struct vault *vault = renewal->runtime->deployment->vault;
    struct str value = vault_get(renewal->excerpt, renewal->secret);
    renewal->rests_until_ms = clock_steady_ms() + REST_MS;
    if (!value.len) {
        report_failure(renewal, vault_problem(renewal->excerpt, renewal->secret));
    } else if (str_eq(value, vault_get(vault, renewal->secret))) {
        report_failure(renewal, STR("its value has not changed"));
    } else {
        vault_put(vault, renewal->secret, value);
        log_info("secret renewed", LOG_STR("secret", renewal->secret));
    }
}

static void on_ended(void *context)
{
    struct renewal *renewal = context;
    if (!renewal->outdated)
        adopt(renewal);
    end_reading(renewal);
    for (struct renewal_wait *wait; (wait = LIST_FIRST(&renewal->waits));) {
        LIST_REMOVE(wait, link);
        wait->wake(wait);
    }
}

static const struct secret_ref *find_ref(const struct settings *settings, struct str secret)
{
    VEC_EACH (ref, &settings->secrets) {
        if (str_eq(ref->name, secret))
            return ref;
    }
    return NULL;
}

static bool start_reading(struct renewal *renewal)
{
    const struct deployment *deployment = renewal->runtime->deployment;
    const struct secret_ref *ref = find_ref(deployment->settings, renewal->secret);
    if (!ref || clock_steady_ms() < renewal->rests_until_ms)
        return false;
    struct error error;
    renewal->background = background_new(renewal->runtime->loop, &error);
    if (!renewal->background) {
        report_failure(renewal, str_from(error.message));
        return false;
    }
    renewal->outdated = false;
    record_clone(&secret_ref_record, ref, &renewal->arena, &renewal->ref);
    renewal->excerpt = vault_excerpt(deployment->vault, ref);
    background_run(renewal->background, &renewal->task);
    return true;
}

static struct renewal *renewal_of(struct renewals *renewals, struct str secret)
{
    VEC_EACH (known, &renewals->all) {
        if (str_eq((*known)->secret, secret))
            return *known;
    }
    struct runtime *runtime = renewals->runtime;
    struct renewal *renewal = ARENA_NEW(&runtime->arena, struct renewal);
    *renewal = (struct renewal){.runtime = runtime,
                                .secret = arena_copy(&runtime->arena, secret),
                                .task = {.work = read_secret, .done = on_task_done}};
    timer_init(&renewal->ended, runtime->loop, on_ended, renewal);
    *VEC_PUSH(&runtime->arena, &renewals->all) = renewal;
    return renewal;
}

bool renewal_await(struct renewals *renewals, struct str secret, struct renewal_wait *wait)
{
    struct renewal *renewal = renewal_of(renewals, secret);
    if (!renewal->background && !start_reading(renewal))
        return false;
    LIST_INSERT_HEAD(&renewal->waits, wait, link);
    return true;
}

void renewal_wait_cancel(struct renewal_wait *wait)
{
    LIST_REMOVE(wait, link);
}

struct renewals *renewals_open(struct runtime *runtime)
{
    struct renewals *renewals = ARENA_NEW(&runtime->arena, struct renewals);
    renewals->runtime = runtime;
    return renewals;
}

void renewals_reload(struct renewals *renewals)
{
    VEC_EACH (renewal, &renewals->all) {
        (*renewal)->outdated = true;
        (*renewal)->rests_until_ms = 0;
    }
}

void renewals_close(struct renewals *renewals)
{
    if (!renewals)
        return;
    VEC_EACH (renewal, &renewals->all) {
        end_reading(*renewal);
        timer_release(&(*renewal)->ended);
    }
}
