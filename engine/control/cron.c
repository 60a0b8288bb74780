/* The subcommands "cron ...". */
#include "engine/control/answer.h"
#include "engine/cron/scheduler.h"

static void put_jobs(struct gateway *gateway, struct buf *json)
{
    scheduler_put_list(gateway->scheduler, json);
}

void control_cron_list(const struct api_call *call)
{
    control_answer_lists(call, &(struct control_list){"jobs", put_jobs}, 1);
}

void control_cron_run(const struct api_call *call)
{
    struct error error;
    if (scheduler_run_now(call->gateway->scheduler, control_operand(call, 0), &error))
        control_confirm(control_change_new(call, "started; 'cron list' shows how it ends", NULL));
    else
        http_refuse(call->http, 404, "not_found", "%s", error.message);
}
