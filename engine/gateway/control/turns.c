/* The subcommands "turns ...". */
#include "engine/gateway/control/answer.h"
#include "engine/gateway/control/mount.h"
#include "engine/gateway/intake/inbox.h"
#include "stdlib/base/json_writer.h"

struct halting {
    struct http_request *http;
    struct halt_order order;
    struct halt_tally tally;
};

static void collect_turns(struct control_items *items)
{
    struct inbox *inbox = items->call->part;
    struct error error;
    bool asked = inbox->put_turns(inbox, &items->json, &error);
    control_collected_at_sync(items, asked ? NULL : &error);
}

void control_turns_list(const struct api_call *call)
{
    control_answer_lists(call, &(struct control_list){"turns", collect_turns}, 1);
}

static void confirm(const struct halting *halting)
{
    AUTO(buf_release) struct buf json = {0};
    json_open_object(&json, NULL);
    json_put_str(&json, "message",
                 arena_printf(&halting->http->arena, "%zu %s", halting->tally.halted,
                              outcome_names[halting->order.outcome]));
    json_close_object(&json);
    http_answer_json(halting->http, 200, buf_str(&json));
}

static void on_halted(void *context, const struct error *error)
{
    const struct halting *halting = context;
    if (error)
        http_refuse(halting->http, 503, "unavailable", "%s", error->message);
    else if (halting->tally.unsuspendable)
        http_refuse(halting->http, 409, "conflict",
                    "a caller or a schedule waits for that turn, so it cannot be suspended");
    else if (!halting->tally.halted && !halting->order.all)
        http_refuse(halting->http, 404, "not_found", "no turn of that id waits or runs");
    else
        confirm(halting);
}

static void halt(const struct api_call *call, enum outcome outcome)
{
    struct inbox *inbox = call->part;
    struct str turn = control_operand(call, 0);
    struct halting *halting = ARENA_NEW(&call->http->arena, struct halting);
    halting->http = call->http;
    halting->order =
        (struct halt_order){outcome, turn, outcome == OUTCOME_STOPPED && str_is(turn, "all")};
    struct error error;
    if (inbox->halt(inbox, &halting->order, &halting->tally, &error))
        runtime_sync(call->runtime, on_halted, halting);
    else
        on_halted(halting, &error);
}

void control_turns_stop(const struct api_call *call)
{
    halt(call, OUTCOME_STOPPED);
}

void control_turns_suspend(const struct api_call *call)
{
    halt(call, OUTCOME_SUSPENDED);
}

void control_turns_resume(const struct api_call *call)
{
    struct control_change *change =
        control_change_new(call, "resumed", "no turn of that id is suspended and can go on");
    struct inbox *inbox = call->part;
    struct error error;
    if (inbox->resume(inbox, control_operand(call, 0), &change->count, &error))
        control_confirm(change);
    else
        http_refuse(call->http, 503, "unavailable", "%s", error.message);
}
