/* The subcommands "inbox ..." and "outbox ...". */
#include "engine/gateway/control/answer.h"
#include "engine/gateway/control/mount.h"
#include "engine/gateway/delivery/outbox.h"
#include "engine/gateway/intake/inbox.h"

static bool put_inbox(const struct api_call *call, struct buf *json, struct error *error)
{
    struct inbox *inbox = call->part;
    return inbox->put_list(inbox, json, error);
}

void control_inbox_list(const struct api_call *call)
{
    control_answer_lists(call, &(struct control_list){"inbox", .read_items = put_inbox}, 1);
}

void control_inbox_retry(const struct api_call *call)
{
    struct control_change *change = control_retry_new(call);
    struct inbox *inbox = call->part;
    struct error error;
    if (inbox->retry(inbox, control_chosen_row(call), &change->count, &error))
        control_confirm(change);
    else
        http_refuse(call->http, 503, "unavailable", "%s", error.message);
}

static bool put_outbox(const struct api_call *call, struct buf *json, struct error *error)
{
    return outbox_put_list(call->part, json, error);
}

void control_outbox_list(const struct api_call *call)
{
    control_answer_lists(call, &(struct control_list){"outbox", .read_items = put_outbox}, 1);
}

void control_outbox_retry(const struct api_call *call)
{
    struct control_change *change = control_retry_new(call);
    outbox_retry(call->part, control_chosen_row(call), &change->count);
    control_confirm(change);
}
