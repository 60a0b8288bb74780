/* The gateway's half of the message tool: decides where the agent may write, and waits to see
 * whether the channel takes it. */
#include "engine/gateway/delivery/accounts.h"
#include "engine/gateway/delivery/outbox.h"
#include "engine/gateway/services/service.h"
#include "engine/os/clock.h"
#include "engine/wire/service_requests.h"
#include "stdlib/artifact/table.h"

#include <stdlib.h>

enum { CHECK_EVERY_MS = 20, WAIT_MS = 15000 };

struct watch {
    struct arena arena;
    struct service_call *call; /* NULL once it is abandoned */
    struct str key;
    struct delivery_report report;
    struct timer timer;
    int64_t until_ms;
};

/* The accounts that an agent may send through. */
struct grants {
    struct arena arena;
    const struct artifact *artifact;
    uint32_t agent;
    struct map named; /* an empty account stands for all of its channel */
};

static struct str grant_key(struct grants *grants, struct str channel, struct str account)
{
    return arena_printf(&grants->arena, "%.*s/%.*s", STR_ARG(channel), STR_ARG(account));
}

static void grant(struct grants *grants, struct str channel, struct str account)
{
    map_put(&grants->named, grant_key(grants, channel, account), grants);
}

/* An account is the agent's if the turn came through it, or a binding or a cron job names it. */
static void gather_grants(struct grants *grants, const struct artifact *artifact,
                          const struct job *job)
{
    grants->artifact = artifact;
    grants->agent = artifact_find_agent(artifact, job->agent);
    if (job->origin.account.len)
        grant(grants, job->origin.channel, job->origin.account);
    if (grants->agent == NO_AGENT)
        return;
    const struct manifest *manifest = artifact_manifest(artifact, grants->agent, &grants->arena);
    VEC_EACH (cron, &manifest->cron) {
        if (cron->deliver.account.len)
            grant(grants, cron->deliver.channel, cron->deliver.account);
    }
    for (uint32_t i = 0; i < table_row_count(artifact); i++) {
        AUTO(arena_release) struct arena arena = {0};
        struct row row = table_row(artifact, i, &arena);
        if (row.agent == grants->agent)
            grant(grants, row.match.channel, row.match.account);
    }
}

static void grants_release(struct grants *grants)
{
    map_release(&grants->named);
    arena_release(&grants->arena);
}

/* So is one whose messages fall back to it. */
static bool is_granted(struct grants *grants, const struct account *account)
{
    struct route_input input = {.channel = str_from(account->channel->name),
                                .account = account->settings.id};
    struct route route;
    route_find(grants->artifact, &input, &route);
    return (route.agent != NO_AGENT && route.agent == grants->agent) ||
           map_get(&grants->named, grant_key(grants, input.channel, input.account)) ||
           map_get(&grants->named, grant_key(grants, input.channel, STR("")));
}

static bool choose_account(const struct services *services, const struct job *job,
                           struct destination *to, struct error *error)
{
    AUTO(grants_release) struct grants grants = {0};
    gather_grants(&grants, services->runtime->deployment->artifact, job);
    const struct account *chosen = NULL;
    VEC_EACH (each, &services->accounts->all) {
        const struct account *account = *each;
        if ((to->channel.len && !str_is(to->channel, account->channel->name)) ||
            (to->account.len && !str_eq(to->account, account->settings.id)) ||
            !is_granted(&grants, account))
            continue;
        if (chosen)
            return error_set(error, "this agent has several accounts; give channel and accountId");
        chosen = account;
    }
    if (!chosen)
        return error_set(error, "this agent has no such account to send through");
    to->channel = str_from(chosen->channel->name);
    to->account = chosen->settings.id;
    return to->chat.len || error_set(error, "target is required");
}

static bool resolve(const struct services *services, const struct job *job, struct destination *to,
                    struct error *error)
{
    const struct destination *origin = &job->origin;
    bool on_own_channel =
        origin->channel.len && (!to->channel.len || str_eq(to->channel, origin->channel));
    if (on_own_channel) {
        to->channel = origin->channel;
        to->account = str_or(to->account, origin->account);
    }
    bool here = on_own_channel && str_eq(to->account, origin->account) &&
                (!to->chat.len || str_eq(to->chat, origin->chat)) &&
                (!to->thread.len || str_eq(to->thread, origin->thread));
    if (here) {
        to->chat = origin->chat;
        to->thread = origin->thread;
        return true;
    }
    if (!job->request.trusted)
        return error_set(error, "%s",
                         origin->channel.len ? "in this conversation, messages can go only to it"
                                             : "this conversation takes only your reply");
    return choose_account(services, job, to, error);
}

static void free_watch(struct watch *watch)
{
    timer_release(&watch->timer);
    arena_release(&watch->arena);
    free(watch);
}

/* While the timer does not run, a report is on its way. */
static void abandon(struct service_call *call)
{
    struct watch *watch = call->state;
    watch->call = NULL;
    if (timer_running(&watch->timer))
        free_watch(watch);
}

static void answer(struct service_call *call, const struct delivery_report *report)
{
    if (report->state == DELIVERY_DONE)
        service_succeed(call, STR("Delivered."));
    else if (report->state == DELIVERY_PENDING)
        service_succeed(
            call,
            STR("Queued. It will be delivered when the channel takes it; do not send it again."));
    else
        service_fail(call, "it was not delivered: %s",
                     str_or(report->reason, STR("it could not be stored")).ptr);
}

static void on_report(void *context, UNUSED const struct error *error)
{
    struct watch *watch = context;
    if (watch->call && watch->report.state == DELIVERY_PENDING &&
        clock_steady_ms() < watch->until_ms) {
        timer_start(&watch->timer, CHECK_EVERY_MS);
        return;
    }
    if (watch->call)
        answer(watch->call, &watch->report);
    free_watch(watch);
}

static void check(void *context)
{
    struct watch *watch = context;
    struct runtime *runtime = watch->call->runtime;
    struct error error;
    /* It may yet be sent, so the model must not be led to send it again. */
    if (!outbox_state(watch->call->services->outbox, watch->key, &watch->report, &error))
        watch->report.state = DELIVERY_PENDING;
    runtime_sync(runtime, on_report, watch);
}

static void serve(struct service_call *call, const struct job *job, const void *request)
{
    const struct message_order *order = request;
    struct destination to = order->to;
    struct error error;
    to.reply_to = STR("");
    if (outbox_is_silent(order->text)) {
        service_fail(call, "the message is empty");
    } else if (!resolve(call->services, job, &to, &error)) {
        service_fail(call, "%s", error.message);
    } else {
        struct watch *watch = NEW(struct watch);
        watch->call = call;
        watch->key = job_new_turn_key(&watch->arena);
        watch->report.arena = &watch->arena;
        watch->until_ms = clock_steady_ms() + WAIT_MS;
        call->state = watch;
        call->abandon = abandon;
        outbox_add(call->services->outbox, watch->key, &to, order->text);
        timer_init(&watch->timer, call->runtime->loop, check, watch);
        timer_start(&watch->timer, CHECK_EVERY_MS);
    }
}

const struct service message_service = {"message", &message_order_record, serve};
