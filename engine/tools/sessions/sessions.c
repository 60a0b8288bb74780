/* The session tools. The gateway decides what they may reach (engine/team). */
#include "engine/team/order.h"
#include "engine/tools/tool_service.h"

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
    tool_call_service(run, run->tool->spec.name.ptr, &session_order_record, &order, NULL);
}

static void send_order(struct tool_run *run)
{
    ask_gateway(run, "message", DEFAULT_SEND_WAIT_SECONDS);
}

static void spawn_subagent(struct tool_run *run)
{
    ask_gateway(run, "task", UINT32_MAX);
}

#define TIMEOUT_PARAMETER                                                                          \
    "\"timeoutSeconds\":{\"type\":\"integer\",\"minimum\":0,"                                      \
    "\"description\":\"How long to wait for the reply. The work goes on after that\"}"

const struct tool sessions_list_tool = {
    .spec.name = STR_INIT("sessions_list"),
    .spec.description = STR_INIT("Lists the conversations of one agent that you may read, newest "
                                 "first, and the agents that you may ask."),
    .spec.parameters =
        STR_INIT("{\"type\":\"object\",\"properties\":{"
                 "\"agentId\":{\"type\":\"string\",\"description\":\"Default: your own\"},"
                 "\"limit\":{\"type\":\"integer\",\"minimum\":1}}}"),
    .effect = TOOL_READS,
    .run = send_order,
};

const struct tool sessions_history_tool = {
    .spec.name = STR_INIT("sessions_history"),
    .spec.description = STR_INIT("Reads the latest messages of a conversation."),
    .spec.parameters =
        STR_INIT("{\"type\":\"object\",\"properties\":{"
                 "\"sessionKey\":{\"type\":\"string\",\"description\":\"Default: this one\"},"
                 "\"limit\":{\"type\":\"integer\",\"minimum\":1}}}"),
    .effect = TOOL_READS,
    .run = send_order,
};

const struct tool sessions_send_tool = {
    .spec.name = STR_INIT("sessions_send"),
    .spec.description = STR_INIT("Sends a message to another agent, and returns its reply. It "
                                 "remembers what you sent it from this conversation."),
    .spec.parameters =
        STR_INIT("{\"type\":\"object\",\"required\":[\"message\"],\"properties\":{"
                 "\"message\":{\"type\":\"string\"},\"agentId\":{\"type\":\"string\"},"
                 "\"sessionKey\":{\"type\":\"string\",\"description\":\"agent:ID:main, in place of "
                 "agentId\"}," TIMEOUT_PARAMETER "}}"),
    .effect = TOOL_DELEGATES,
    .run = send_order,
};

const struct tool sessions_spawn_tool = {
    .spec.name = STR_INIT("sessions_spawn"),
    .spec.description =
        STR_INIT("Gives a task to a sub-agent, and returns its reply. It sees nothing of this "
                 "conversation, so say all that it needs. Several calls at once run side by side."),
    .spec.parameters = STR_INIT(
        "{\"type\":\"object\",\"required\":[\"task\"],\"properties\":{"
        "\"task\":{\"type\":\"string\"},"
        "\"agentId\":{\"type\":\"string\",\"description\":\"Default: your own\"}," TIMEOUT_PARAMETER
        "}}"),
    .effect = TOOL_DELEGATES,
    .run = spawn_subagent,
};
