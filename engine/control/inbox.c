/* The subcommands "inbox ...". */
#include "engine/gateway/inbox.h"
#include "engine/control/answer.h"

static bool put_inbox(struct gateway *gateway, struct buf *json, struct error *error)
{
    return gateway->inbox->put_list(gateway->inbox, json, error);
}

void control_inbox_list(const struct api_call *call)
{
    control_answer_lists(call, &(struct control_list){"inbox", .read_items = put_inbox}, 1);
}

void control_inbox_retry(const struct api_call *call)
{
    struct control_change *change = control_retry_new(call);
    struct inbox *inbox = call->gateway->inbox;
    struct error error;
    if (inbox->retry(inbox, control_chosen_row(call), &change->count, &error))
        control_confirm(change);
    else
        http_refuse(call->http, 503, "unavailable", "%s", error.message);
}
