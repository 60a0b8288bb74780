/* For a command that has locked an agent's placement, and asks until its last worker has gone. */
#include "engine/control/answer.h"
#include "engine/gateway/dispatcher.h"

void control_sessions_release(const struct api_call *call)
{
    struct dispatcher *dispatcher = call->gateway->dispatcher;
    dispatcher_replace_worker(dispatcher, control_operand(call, 0));
    bool busy = dispatcher_load(dispatcher, control_operand(call, 0)).has_worker;
    http_answer_json(call->http, 200,
                     busy ? STR("{\"released\":false}") : STR("{\"released\":true}"));
}
