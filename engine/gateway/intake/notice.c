#include "engine/gateway/intake/notice.h"

#include "stdlib/base/unicode.h"

#include <ctype.h>

#define APOLOGY "Sorry, I could not answer that."

struct str notice_turn(struct str key)
{
    if (str_ends_with(key, STR(APOLOGY_SUFFIX)))
        key.len -= strlen(APOLOGY_SUFFIX);
    else if (str_ends_with(key, STR(DELAY_SUFFIX)))
        key.len -= strlen(DELAY_SUFFIX);
    return key;
}

/* A provider's words stay text. */
static struct str as_markdown(struct arena *arena, struct str text)
{
    AUTO(buf_release) struct buf printable = {0};
    AUTO(buf_release) struct buf escaped = {0};
    utf8_add_printable(&printable, text);
    for (size_t i = 0; i < printable.len; i++) {
        if (ispunct((unsigned char)printable.data[i]))
            buf_add_char(&escaped, '\\');
        buf_add_char(&escaped, printable.data[i]);
    }
    return arena_copy(arena, buf_str(&escaped));
}

struct str notice_of_failure(struct arena *arena, const struct turn_request *turn,
                             enum outcome outcome, struct str cause)
{
    static const char *const explanations[] = {
#define OUTCOME(id, name, status, code, summary, explanation) explanation,
#include "engine/wire/outcomes.def"
#undef OUTCOME
    };
    if (outcome == OUTCOME_TOO_LONG)
        return STR("Sorry, that is too long for me. Please send less at once.");
    if (turn->trusted && !turn->to_room)
        return ARENA_CONCAT(arena, STR(APOLOGY " "), str_from(explanations[outcome]), STR("\n\n"),
                            as_markdown(arena, cause));
    return outcome == OUTCOME_REFUSED ? STR("Sorry, I cannot help with that.")
                                      : STR(APOLOGY " Please try again later.");
}
