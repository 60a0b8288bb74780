/* The subcommands "outbox ...". */
#include "engine/channels/outbox.h"

#include "engine/control/answer.h"

static bool put_outbox(struct gateway *gateway, struct buf *json, struct error *error)
{
    return outbox_put_list(gateway->outbox, json, error);
}

void control_outbox_list(const struct api_call *call)
{
    control_answer_lists(call, &(struct control_list){"outbox", .read_items = put_outbox}, 1);
}

void control_outbox_retry(const struct api_call *call)
{
    struct control_change *change = control_retry_new(call);
    outbox_retry(call->gateway->outbox, control_chosen_row(call), &change->count);
    control_confirm(change);
}
