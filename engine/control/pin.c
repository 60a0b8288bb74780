/* The subcommand "cluster pin". */
#include "engine/cluster/pins.h"
#include "engine/control/answer.h"

void control_cluster_pin(const struct api_call *call)
{
    struct control_change *change = control_change_new(call, "pinned; its files are not moved",
                                                       "no node of that name is running");
    struct error error;
    if (pins_move(call->gateway, control_operand(call, 0), control_operand(call, 1), &change->count,
                  &error))
        control_confirm(change);
    else
        http_refuse(call->http, 404, "not_found", "%s", error.message);
}
