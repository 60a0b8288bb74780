/* The subcommands "inbox ...". */
#include "engine/control/answer.h"
#include "engine/gateway/backlog.h"

static void put_inbox(struct gateway *gateway, struct buf *json)
{
    inbox_put_list(gateway->database, json);
}

void control_inbox_list(const struct api_call *call)
{
    control_answer_lists(call, &(struct control_list){"inbox", put_inbox}, 1);
}

void control_inbox_retry(const struct api_call *call)
{
    struct control_change *change = control_retry_new(call);
    struct error error;
    if (backlog_retry(call->gateway->backlog, control_chosen_row(call), &change->count, &error))
        control_confirm(change);
    else
        http_refuse(call->http, 503, "unavailable", "%s", error.message);
}
