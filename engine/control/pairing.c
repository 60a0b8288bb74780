/* The subcommands "pairing ...". */
#include "engine/gateway/pairing.h"

#include "engine/control/answer.h"

void control_pairing_list(const struct api_call *call)
{
    control_answer_lists(call, &(struct control_list){"pairings", pairing_put_list}, 1);
}

static void confirm(const struct api_call *call, bool changed, const char *message,
                    const struct error *error)
{
    struct control_change *change = control_change_new(
        call, message,
        changed ? NULL : arena_copy(&call->http->arena, str_from(error->message)).ptr);
    control_confirm(change);
}

void control_pairing_approve(const struct api_call *call)
{
    struct error error;
    confirm(call, pairing_approve(call->gateway, control_operand(call, 0), &error), "approved",
            &error);
}

void control_pairing_revoke(const struct api_call *call)
{
    struct error error;
    confirm(
        call,
        pairing_revoke(call->gateway, control_operand(call, 0), control_operand(call, 1), &error),
        "revoked", &error);
}
