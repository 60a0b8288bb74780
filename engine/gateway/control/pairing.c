/* The subcommands "pairing ...". */
#include "engine/gateway/intake/pairing.h"
#include "engine/gateway/control/mount.h"

#include "engine/gateway/control/answer.h"

static bool put_pairings(const struct api_call *call, struct buf *json, struct error *error)
{
    return pairing_put_list(call->part, json, error);
}

void control_pairing_list(const struct api_call *call)
{
    control_answer_lists(call, &(struct control_list){"pairings", .read_items = put_pairings}, 1);
}

void control_pairing_approve(const struct api_call *call)
{
    struct control_change *change =
        control_change_new(call, "approved", "nobody waits with that code; it may have expired");
    pairing_approve(call->part, control_operand(call, 0), &change->count);
    control_confirm(change);
}

void control_pairing_revoke(const struct api_call *call)
{
    struct control_change *change =
        control_change_new(call, "revoked", "that sender is not paired on that channel");
    pairing_revoke(call->part, control_operand(call, 0), control_operand(call, 1), &change->count);
    control_confirm(change);
}
