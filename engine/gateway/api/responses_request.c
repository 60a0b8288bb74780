#include "engine/gateway/api/responses_request.h"

#include "engine/gateway/api/client_tools.h"
#include "engine/gateway/api/dialogue.h"
#include "engine/gateway/api/response_id.h"
#include "stdlib/base/unicode.h"

enum { SHOWN_BYTES = 100 };

/* A reference to a message of ours stands for the stored conversation up to there, so the entries
 * before it are not needed. Reasoning is never a client's to give. */
static bool read_reference(struct dialogue *dialogue, struct str id, struct turn_request *turn,
                           struct error *error)
{
    if (str_starts_with(id, STR("rs_")))
        return true;
    if (!str_consume(&id, STR("msg_")) || !response_id_follow(id, dialogue->arena, turn))
        return error_set(error, "it refers to no message of this gateway; send the item itself, "
                                "as clients do with store: false");
    dialogue->entries.count = 0;
    return true;
}

static bool read_item(struct dialogue *dialogue, struct json_object *item,
                      struct turn_request *turn, struct error *error)
{
    struct str role = json_get_str(item, "role");
    struct str id = json_get_str(item, "id");
    struct str call_id = json_get_str(item, "call_id");
    struct str type = str_or(json_get_str(item, "type"),
                             id.len && !role.len ? STR("item_reference") : STR("message"));
    if (str_is(type, "message"))
        return dialogue_add_message(dialogue, role, json_get(item, "content"), error);
    if (str_is(type, "function_call"))
        return dialogue_add_call(dialogue, call_id, item, error);
    if (str_is(type, "function_call_output"))
        return dialogue_add_result(dialogue, call_id, json_get(item, "output"), error);
    if (str_is(type, "item_reference"))
        return read_reference(dialogue, id, turn, error);
    return str_is(type, "reasoning") ||
           error_set(error, "an item of type \"%.*s\" is not supported",
                     STR_ARG(utf8_first_bytes(type, SHOWN_BYTES)));
}

static bool read_input(struct dialogue *dialogue, struct json_object *input,
                       struct turn_request *turn, struct error *error)
{
    if (json_object_is_type(input, json_type_string))
        return dialogue_add_message(dialogue, STR("user"), input, error);
    if (!json_object_is_type(input, json_type_array))
        return error_set(error, "input must be a string or a list of items");
    for (; dialogue->position < json_count(input); dialogue->position++) {
        if (!read_item(dialogue, json_at(input, dialogue->position), turn, error))
            return error_wrap(error, "input[%zu]", dialogue->position);
    }
    return true;
}

bool responses_request_read(struct json_object *body, struct arena *arena,
                            struct turn_request *turn, struct error *error)
{
    if (json_get(body, "conversation"))
        return error_set(error, "conversation is not supported; use previous_response_id or user");
    if (json_get_bool(body, "background"))
        return error_set(error, "background is not supported; stream a long turn");
    struct json_object *previous = json_get(body, "previous_response_id");
    struct str id = json_str(previous);
    if (previous && !(str_consume(&id, STR("resp_")) && response_id_follow(id, arena, turn)))
        return error_set(error, "previous_response_id is not an id that this gateway gave");
    struct dialogue dialogue = {.arena = arena, .list = "input"};
    if (!dialogue_add_message(&dialogue, STR("system"), json_get(body, "instructions"), error))
        return error_wrap(error, "instructions");
    return read_input(&dialogue, json_get(body, "input"), turn, error) &&
           dialogue_to_turn(&dialogue, turn, error) && client_tools_read(body, arena, turn, error);
}
