/* The body of a request, in either format of the API, is refused with a reason, or gives a turn
 * that has something to answer and holds nothing that a provider must refuse. */
#include "tests/fuzz/fuzz.h"

#include "engine/gateway/api/chat_request.h"
#include "engine/gateway/api/dialogue.h"
#include "engine/gateway/api/response_id.h"
#include "engine/gateway/api/responses_request.h"
#include "engine/text/base64.h"
#include "stdlib/base/unicode.h"

/* Returns how many pictures and files are shown. */
static size_t check_parts(const struct parts *parts)
{
    size_t shown = 0;
    VEC_EACH (part, parts) {
        AUTO(buf_release) struct buf bytes = {0};
        REQUIRE(utf8_valid(part->text) && base64_decode(&bytes, part->base64));
        REQUIRE(part->kind != PART_CALL || (part->id.len && part->name.len));
        shown += bytes.len > 0;
    }
    return shown;
}

static void check_turn(const struct turn_request *turn)
{
    const struct messages *steps = &turn->steps;
    REQUIRE(steps->count ? steps->items[steps->count - 1].role == ROLE_TOOL
                         : turn->text.len || turn->files.count);
    REQUIRE(utf8_valid(turn->text) && utf8_valid(turn->extra_prompt));
    size_t shown = check_parts(&turn->files);
    VEC_EACH (message, &turn->opening)
        shown += check_parts(&message->parts);
    VEC_EACH (message, steps)
        shown += check_parts(&message->parts);
    REQUIRE(shown <= DIALOGUE_MOST_MEDIA);
    VEC_EACH (tool, &turn->client_tools) {
        struct error error;
        AUTO(json_release) struct json_object *schema = json_parse_object(tool->parameters, &error);
        REQUIRE(tool->name.len && str_is(json_get_str(schema, "type"), "object"));
    }
}

static void check_id_leads_back(struct arena *arena, struct turn_request turn)
{
    struct turn_request next = {0};
    turn.turn = STR("0123");
    turn.session = str_or(turn.session, STR("agent:main:openai:0123"));
    REQUIRE(response_id_follow(response_id_make(arena, &turn), arena, &next));
    REQUIRE(str_eq(next.session, turn.session) && next.one_off == turn.one_off);
}

void fuzz_one(struct str input)
{
    struct error error = {0};
    struct turn_request turn = {0};
    AUTO(arena_release) struct arena arena = {0};
    AUTO(json_release) struct json_object *body = json_parse_object(input, &error);
    if (!body || !(json_get(body, "input") ? responses_request_read
                                           : chat_request_read)(body, &arena, &turn, &error)) {
        REQUIRE(*error.message);
        return;
    }
    check_turn(&turn);
    check_id_leads_back(&arena, turn);
}
