/* The subcommands "pairing ...". */
#include "engine/gateway/intake/pairing.h"
#include "engine/gateway/control/mount.h"

#include "engine/gateway/control/answer.h"

static void on_listed(void *items, UNUSED size_t count, const struct error *error)
{
    control_collected(items, error);
}

static void collect_pairings(struct control_items *items)
{
    pairing_list(items->call->part, &items->json, on_listed, items);
}

void control_pairing_list(const struct api_call *call)
{
    control_answer_lists(call, &(struct control_list){"pairings", collect_pairings}, 1);
}

void control_pairing_approve(const struct api_call *call)
{
    struct control_change *change =
        control_change_new(call, "approved", "nobody waits with that code; it may have expired");
    pairing_approve(call->part, control_operand(call, 0), control_changed, change);
}

void control_pairing_revoke(const struct api_call *call)
{
    struct control_change *change =
        control_change_new(call, "revoked", "that sender is not paired on that channel");
    pairing_revoke(call->part, control_operand(call, 0), control_operand(call, 1), control_changed,
                   change);
}
