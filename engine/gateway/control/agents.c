/* The subcommands that say where an agent runs. */
#include "engine/gateway/control/answer.h"
#include "engine/gateway/control/mount.h"
#include "engine/gateway/dispatch/dispatcher.h"
#include "engine/gateway/dispatch/pins.h"

void control_cluster_pin(const struct api_call *call)
{
    struct control_change *change = control_change_new(call, "pinned; its files are not moved",
                                                       "no node of that name is running");
    struct error error;
    if (pins_move(call->runtime, control_operand(call, 0), control_operand(call, 1), &change->count,
                  &error))
        control_confirm(change);
    else
        http_refuse(call->http, 404, "not_found", "%s", error.message);
}

/* For a command that has locked an agent's placement, and asks until its last worker has gone. */
void control_sessions_release(const struct api_call *call)
{
    struct dispatcher *dispatcher = call->part;
    dispatcher_replace_worker(dispatcher, control_operand(call, 0));
    bool busy = dispatcher_load(dispatcher, control_operand(call, 0)).has_worker;
    http_answer_json(call->http, 200,
                     busy ? STR("{\"released\":false}") : STR("{\"released\":true}"));
}
