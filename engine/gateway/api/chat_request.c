#include "engine/gateway/api/chat_request.h"

#include "engine/gateway/api/client_tools.h"
#include "engine/gateway/api/dialogue.h"

static bool read_message(struct dialogue *dialogue, struct json_object *message,
                         struct error *error)
{
    struct str role = json_get_str(message, "role");
    struct json_object *content = json_get(message, "content");
    if (str_is(role, "tool"))
        return dialogue_add_result(dialogue, json_get_str(message, "tool_call_id"), content, error);
    if (!dialogue_add_message(dialogue, role, content, error))
        return false;
    struct json_object *calls = str_is(role, "assistant") ? json_get(message, "tool_calls") : NULL;
    for (size_t i = 0; i < json_count(calls); i++) {
        struct json_object *call = json_at(calls, i);
        if (!dialogue_add_call(dialogue, json_get_str(call, "id"), json_get(call, "function"),
                               error))
            return false;
    }
    return true;
}

bool chat_request_read(struct json_object *body, struct arena *arena, struct turn_request *turn,
                       struct error *error)
{
    struct json_object *messages = json_get(body, "messages");
    struct dialogue dialogue = {.arena = arena, .list = "messages"};
    for (; dialogue.position < json_count(messages); dialogue.position++) {
        if (!read_message(&dialogue, json_at(messages, dialogue.position), error))
            return error_wrap(error, "messages[%zu]", dialogue.position);
    }
    return dialogue_to_turn(&dialogue, turn, error) && client_tools_read(body, arena, turn, error);
}
