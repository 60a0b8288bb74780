/* The session tools. The gateway decides what they may reach (engine/team). */
#include "engine/tools/tool_service.h"
#include "engine/wire/service_requests.h"

enum { DEFAULT_ROWS = 50, DEFAULT_SEND_WAIT_SECONDS = 30 };

static uint32_t count_given(struct tool_run *run, const char *key, uint32_t otherwise)
{
    int64_t count = json_get_int(run->arguments, key, otherwise);
    return count < 0 ? otherwise : (uint32_t)size_min((size_t)count, UINT32_MAX);
}

static void ask_gateway(struct tool_run *run, const char *text_key, uint32_t wait_seconds)
{
    struct session_order order = {
        .agent = json_get_str(run->arguments, "agentId"),
        .session = json_get_str(run->arguments, "sessionKey"),
        .text = json_get_str(run->arguments, text_key),
        .limit = count_given(run, "limit", DEFAULT_ROWS),
        .wait_seconds = count_given(run, "timeoutSeconds", wait_seconds),
    };
    tool_call_service(run, run->tool->spec->name.ptr, &session_order_record, &order, NULL);
}

static void send_order(struct tool_run *run)
{
    ask_gateway(run, "message", DEFAULT_SEND_WAIT_SECONDS);
}

static void spawn_subagent(struct tool_run *run)
{
    ask_gateway(run, "task", UINT32_MAX);
}

const struct tool sessions_list_tool = {
    .spec = &sessions_list_spec,
    .effect = TOOL_READS,
    .run = send_order,
};

const struct tool sessions_history_tool = {
    .spec = &sessions_history_spec,
    .effect = TOOL_READS,
    .run = send_order,
};

const struct tool sessions_send_tool = {
    .spec = &sessions_send_spec,
    .effect = TOOL_DELEGATES,
    .run = send_order,
};

const struct tool sessions_spawn_tool = {
    .spec = &sessions_spawn_spec,
    .effect = TOOL_DELEGATES,
    .run = spawn_subagent,
};
