/* The subcommands "inbox ..." and "outbox ...". */
#include "engine/gateway/control/answer.h"
#include "engine/gateway/control/mount.h"
#include "engine/gateway/delivery/outbox.h"
#include "engine/gateway/intake/inbox.h"

static void collect_inbox(struct control_items *items)
{
    struct inbox *inbox = items->call->part;
    struct error error;
    control_collected_at_sync(items, inbox->put_list(inbox, &items->json, &error) ? NULL : &error);
}

void control_inbox_list(const struct api_call *call)
{
    control_answer_lists(call, &(struct control_list){"inbox", collect_inbox}, 1);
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

static void collect_outbox(struct control_items *items)
{
    struct error error;
    bool asked = outbox_put_list(items->call->part, &items->json, &error);
    control_collected_at_sync(items, asked ? NULL : &error);
}

void control_outbox_list(const struct api_call *call)
{
    control_answer_lists(call, &(struct control_list){"outbox", collect_outbox}, 1);
}

void control_outbox_retry(const struct api_call *call)
{
    struct control_change *change = control_retry_new(call);
    outbox_retry(call->part, control_chosen_row(call), &change->count);
    control_confirm(change);
}
