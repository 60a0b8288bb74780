#include "engine/gateway/api/dialogue.h"

#include "engine/gateway/api/content.h"
#include "engine/tools/tool_name.h"
#include "stdlib/base/map.h"
#include "stdlib/base/random.h"
#include "stdlib/base/unicode.h"

enum { MOST_CALLS = 128, QUESTIONS_WITH_MEDIA = 3, CALL_ID_BYTES = 12 };

static void add_entry(struct dialogue *dialogue, struct dialogue_entry entry)
{
    entry.position = dialogue->position;
    *VEC_PUSH(dialogue->arena, &dialogue->entries) = entry;
}

bool dialogue_add_message(struct dialogue *dialogue, struct str role, struct json_object *content,
                          struct error *error)
{
    if (str_is(role, "system") || str_is(role, "developer"))
        return content_read(content, UNREADABLE_IS_NOTED, dialogue->arena, &dialogue->instructions,
                            error);
    bool is_users = str_is(role, "user");
    if (!is_users && !str_is(role, "assistant"))
        return error_set(error, "role must be system, developer, user or assistant, unless it is a "
                                "tool's result");
    add_entry(dialogue, (struct dialogue_entry){.role = is_users ? ROLE_USER : ROLE_ASSISTANT,
                                                .content = content});
    return true;
}

static bool check_call_id(struct str id, struct error *error)
{
    return (id.len && id.len <= DIALOGUE_CALL_ID_MAX && !str_contains(id, STR("\0"))) ||
           error_set(error, "the id of a tool call must be text of 1 to %d bytes",
                     DIALOGUE_CALL_ID_MAX);
}

bool dialogue_add_call(struct dialogue *dialogue, struct str id, struct json_object *function,
                       struct error *error)
{
    struct arena *arena = dialogue->arena;
    struct json_object *arguments = json_get(function, "arguments");
    struct str name = json_get_str(function, "name");
    if (!check_call_id(id, error))
        return false;
    if (!name.len)
        return error_set(error, "a tool call must name its function");
    struct str text = json_object_is_type(arguments, json_type_object) ? json_text(arguments)
                                                                       : json_str(arguments);
    /* Another model may have made up a name that providers refuse. */
    struct part call = {PART_CALL, .text = arena_copy(arena, str_or(text, STR("{}"))),
                        .id = arena_copy(arena, id), .name = tool_name_plain(arena, name)};
    add_entry(dialogue, (struct dialogue_entry){.role = ROLE_ASSISTANT, .call = call});
    return true;
}

bool dialogue_add_result(struct dialogue *dialogue, struct str call_id, struct json_object *content,
                         struct error *error)
{
    if (!check_call_id(call_id, error))
        return false;
    add_entry(dialogue, (struct dialogue_entry){.role = ROLE_TOOL,
                                                .content = content,
                                                .call_id = arena_copy(dialogue->arena, call_id)});
    return true;
}

/* Turns entries into messages, one side's run of entries into one message. */
struct reading {
    struct arena *arena;
    struct messages messages;
    size_t after_speaker; /* how many of them there are, up to the last that is no result */
    size_t calls;         /* of that one */
};

static bool read_call(struct reading *reading, struct message *message, const struct part *call,
                      struct error *error)
{
    if (message_makes_call(message, call->id))
        return error_set(error, "two tool calls have the id \"%s\"", call->id.ptr);
    if (++reading->calls > MOST_CALLS)
        return error_set(error, "a message can have at most %d tool calls", MOST_CALLS);
    *VEC_PUSH(reading->arena, &message->parts) = *call;
    return true;
}

static bool read_entry(struct reading *reading, const struct dialogue_entry *entry,
                       enum unreadable unreadable, struct error *error)
{
    struct messages *messages = &reading->messages;
    bool is_result = entry->role == ROLE_TOOL;
    /* With nothing before it, a result is for a call that is stored. */
    if (is_result && reading->after_speaker &&
        !message_makes_call(&messages->items[reading->after_speaker - 1], entry->call_id))
        return error_set(error, "the message before this result has no tool call \"%s\"",
                         entry->call_id.ptr);
    if (is_result || !messages->count || messages->items[messages->count - 1].role != entry->role) {
        *VEC_PUSH(reading->arena, messages) =
            (struct message){.role = entry->role, .call_id = entry->call_id};
        reading->after_speaker = is_result ? reading->after_speaker : messages->count;
        reading->calls = 0;
    }
    struct message *message = &messages->items[messages->count - 1];
    return entry->call.id.len
               ? read_call(reading, message, &entry->call, error)
               : content_read(entry->content, unreadable, reading->arena, &message->parts, error);
}

/* Some servers number their calls afresh in each answer, and providers refuse a repeated id. The
 * newest call keeps it, since a stored turn may be waiting for that one. */
static void rename_repeated_calls(struct arena *arena, const struct messages *messages)
{
    AUTO(map_release) struct map later = {0};
    struct message *end = messages->items + messages->count;
    for (struct message *message = end; message-- > messages->items;) {
        PARTS_EACH (call, message, PART_CALL) {
            if (!map_get(&later, call->id)) {
                map_put(&later, call->id, call);
                continue;
            }
            struct str id = random_hex(arena, CALL_ID_BYTES);
            for (struct message *result = message + 1; result < end && result->role == ROLE_TOOL;
                 result++)
                result->call_id = str_eq(result->call_id, call->id) ? id : result->call_id;
            call->id = id;
        }
    }
}

/* Newest first, for as long as there is room. Of the others, a model is told that they were there.
 */
static void keep_recent_media(const struct messages *messages, size_t *room)
{
    size_t questions = 0;
    for (size_t i = messages->count; i-- > 0; questions += messages->items[i].role == ROLE_USER) {
        const struct message *message = &messages->items[i];
        bool may_show = message->role != ROLE_ASSISTANT && questions < QUESTIONS_WITH_MEDIA;
        VEC_EACH (part, &message->parts) {
            if (part_is_media(part) && may_show && *room)
                --*room;
            else
                part->base64 = STR("");
        }
    }
}

/* Where the last user messages begin, or 0. */
static size_t first_new_entry(const struct dialogue *dialogue)
{
    size_t at = dialogue->entries.count;
    while (at > 0 && dialogue->entries.items[at - 1].role != ROLE_USER)
        at--;
    while (at > 0 && dialogue->entries.items[at - 1].role == ROLE_USER)
        at--;
    return at;
}

static void split_at_question(struct arena *arena, struct messages messages,
                              struct turn_request *turn)
{
    uint32_t after = messages.count;
    while (after > 0 && messages.items[after - 1].role != ROLE_USER)
        after--;
    turn->steps = (struct messages){messages.items + after, messages.count - after, 0};
    if (!after)
        return;
    const struct message *question = &messages.items[after - 1];
    turn->opening = (struct messages){messages.items, after - 1, 0};
    turn->text = message_text(question, arena);
    VEC_EACH (part, &question->parts) {
        if (part_is_media(part))
            *VEC_PUSH(arena, &turn->files) = *part;
    }
}

static bool calls_for_answer(const struct turn_request *turn)
{
    return turn->steps.count ? turn->steps.items[turn->steps.count - 1].role == ROLE_TOOL
                             : unicode_trim(turn->text).len || turn->files.count;
}

bool dialogue_to_turn(const struct dialogue *dialogue, struct turn_request *turn,
                      struct error *error)
{
    struct arena *arena = dialogue->arena;
    struct reading reading = {.arena = arena};
    size_t first_new = first_new_entry(dialogue);
    for (size_t i = 0; i < dialogue->entries.count; i++) {
        const struct dialogue_entry *entry = &dialogue->entries.items[i];
        if (!read_entry(&reading, entry, i < first_new ? UNREADABLE_IS_NOTED : UNREADABLE_FAILS,
                        error))
            return error_wrap(error, "%s[%zu]", dialogue->list, entry->position);
    }
    if (reading.messages.count) {
        rename_repeated_calls(arena, &reading.messages);
        split_at_question(arena, reading.messages, turn);
    }
    if (!calls_for_answer(turn))
        return error_set(error,
                         "%s must end with a user message that is not empty, or with a "
                         "tool's result",
                         dialogue->list);
    if (turn->files.count > DIALOGUE_MOST_MEDIA)
        return error_set(error, "a message can have at most %d pictures and PDFs",
                         DIALOGUE_MOST_MEDIA);
    size_t room = DIALOGUE_MOST_MEDIA - turn->files.count;
    keep_recent_media(&turn->steps, &room);
    keep_recent_media(&turn->opening, &room);
    turn->extra_prompt = message_text(&(struct message){.parts = dialogue->instructions}, arena);
    return true;
}
