/* The message tool. The gateway decides where it may write (channels/message_service.c). */
#include "engine/channels/message_order.h"
#include "engine/tools/tool_service.h"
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
    .spec.name = STR_INIT("message"),
    .spec.description = STR_INIT("Sends a message now, to this conversation or, with target, to "
                                 "another chat. Your final reply "
                                 "is sent anyway; reply NO_REPLY if there is nothing more to say."),
    .spec.parameters = STR_INIT(
        "{\"type\":\"object\",\"required\":[\"message\"],\"properties\":{"
        "\"action\":{\"type\":\"string\",\"enum\":[\"send\"]},"
        "\"message\":{\"type\":\"string\"},"
        "\"channel\":{\"type\":\"string\",\"description\":\"telegram, discord or slack\"},"
        "\"target\":{\"type\":\"string\",\"description\":\"The channel's id for the chat\"},"
        "\"accountId\":{\"type\":\"string\"},\"threadId\":{\"type\":\"string\"}}}"),
    .run = send_message,
};
