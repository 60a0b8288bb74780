/* The subcommands "cron ...". */
#include "engine/gateway/control/answer.h"
#include "engine/gateway/control/mount.h"
#include "engine/gateway/cron/scheduler.h"

static void collect_jobs(struct control_items *items)
{
    scheduler_list(items->call->part, &items->json, control_collected, items);
}

void control_cron_list(const struct api_call *call)
{
    control_answer_lists(call, &(struct control_list){"jobs", collect_jobs}, 1);
}

static void on_started(void *change, const struct table_answer *answer)
{
    control_changed(change, answer->applied, answer->error);
}

void control_cron_run(const struct api_call *call)
{
    struct str name = control_operand(call, 0);
    struct control_change *change = control_change_new(
        call, "started; 'cron list' shows how it ends",
        arena_printf(&call->http->arena, "%.*s is running already", STR_ARG(name)).ptr);
    struct table_handle *started = ARENA_NEW(&call->http->arena, struct table_handle);
    *started = (struct table_handle){on_started, .context = change};
    struct error error;
    if (!scheduler_run_now(call->part, name, started, &error))
        http_refuse(call->http, 404, "not_found", "%s", error.message);
}
