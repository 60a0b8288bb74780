/* The subcommands "cron ...". */
#include "engine/gateway/control/answer.h"
#include "engine/gateway/control/mount.h"
#include "engine/gateway/cron/scheduler.h"
#include "stdlib/base/json_writer.h"

static void on_listed(void *http, struct str jobs, const struct error *error)
{
    AUTO(buf_release) struct buf json = {0};
    json_open_object(&json, NULL);
    json_put_raw(&json, "jobs", jobs);
    json_close_object(&json);
    if (error)
        http_refuse(http, 503, "unavailable", "%s", error->message);
    else
        http_answer_json(http, 200, buf_str(&json));
}

void control_cron_list(const struct api_call *call)
{
    scheduler_list(call->part, on_listed, call->http);
}

void control_cron_run(const struct api_call *call)
{
    struct str name = control_operand(call, 0);
    struct control_change *change = control_change_new(
        call, "started; 'cron list' shows how it ends",
        arena_printf(&call->http->arena, "%.*s is running already", STR_ARG(name)).ptr);
    struct error error;
    if (scheduler_run_now(call->part, name, &change->count, &error))
        control_confirm(change);
    else
        http_refuse(call->http, 404, "not_found", "%s", error.message);
}
