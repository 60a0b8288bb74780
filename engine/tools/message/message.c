/* The message tool. The gateway decides where it may write (channels/message_service.c). */
#include "engine/tools/tool_service.h"
#include "engine/wire/service_requests.h"
#include "stdlib/base/json_reader.h"

static void send_message(struct tool_run *run)
{
    struct json_object *given = run->arguments;
    AUTO(text_filter_release) struct text_filter filter = {0};
    text_filter_feed(&filter, json_get_str(given, "message"));
    struct message_order order = {
        .to.channel = json_get_str(given, "channel"),
        .to.account = json_get_str(given, "accountId"),
        .to.chat = str_or(json_get_str(given, "target"), json_get_str(given, "to")),
        .to.thread = json_get_str(given, "threadId"),
        .text = text_filter_end_part(&filter, false),
    };
    tool_call_service(run, "message", &message_order_record, &order, NULL);
}

const struct tool message_tool = {
    .spec = &message_spec,
    .run = send_message,
};
