/* The body of a chat request is refused with a reason, or gives a turn that has something to say.
 */
#include "tests/fuzz/fuzz.h"

#include "engine/api/chat_request.h"
#include "stdlib/base/unicode.h"

void fuzz_one(struct str input)
{
    struct error error = {0};
    struct turn_request turn = {0};
    AUTO(arena_release) struct arena arena = {0};
    AUTO(json_release) struct json_object *body = json_parse_object(input, &error);
    if (!body || !chat_request_read(body, &arena, &turn, &error)) {
        REQUIRE(*error.message);
        return;
    }
    REQUIRE(turn.text.len || turn.files.count);
    REQUIRE(utf8_valid(turn.text) && utf8_valid(turn.extra_prompt));
    VEC_EACH (said, &turn.opening)
        REQUIRE(utf8_valid(message_text(said, &arena)));
}
