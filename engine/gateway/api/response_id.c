/* In hex: a letter for the kind of session, the turn's name, a NUL, and the session's key. */
#include "engine/gateway/api/response_id.h"

#include "engine/gateway/api/dialogue.h"
#include "stdlib/artifact/router.h"
#include "stdlib/base/unicode.h"

#include <openssl/crypto.h>

#define ONE_OFF "o"
#define LASTING "l"

/* A name that the client chose, and the agent's before it. */
enum { SESSION_MAX_BYTES = 2 * ROUTE_FIELD_MAX };

struct str response_id_make(struct arena *arena, const struct turn_request *turn)
{
    /* Results may go on with a stored turn, whose key only the worker knows. */
    const struct messages *steps = &turn->steps;
    struct str name = steps->count ? steps->items[steps->count - 1].call_id : turn->turn;
    AUTO(buf_release) struct buf id = {0};
    buf_add_hex(&id, ARENA_CONCAT(arena, turn->one_off ? STR(ONE_OFF) : STR(LASTING), name,
                                  STR("\0"), turn->session));
    return arena_copy(arena, buf_str(&id));
}

static bool decode_hex(struct str hex, struct buf *bytes)
{
    for (; hex.len >= 2; hex = str_skip(hex, 2)) {
        int high = OPENSSL_hexchar2int((unsigned char)hex.ptr[0]);
        int low = OPENSSL_hexchar2int((unsigned char)hex.ptr[1]);
        if (high < 0 || low < 0)
            return false;
        buf_add_char(bytes, (char)(high * 16 + low));
    }
    return !hex.len;
}

bool response_id_follow(struct str id, struct arena *arena, struct turn_request *turn)
{
    AUTO(buf_release) struct buf bytes = {0};
    if (!decode_hex(id, &bytes) || !utf8_valid(buf_str(&bytes)))
        return false;
    struct str name;
    struct str session;
    str_cut(buf_str(&bytes), '\0', &name, &session);
    bool is_one_off = str_consume(&name, STR(ONE_OFF));
    if ((!is_one_off && !str_consume(&name, STR(LASTING))) || !name.len ||
        name.len > DIALOGUE_CALL_ID_MAX || !session.len || session.len > SESSION_MAX_BYTES ||
        str_contains(session, STR("\0")))
        return false;
    turn->one_off = is_one_off;
    turn->follows = arena_copy(arena, name);
    turn->session = arena_copy(arena, session);
    return true;
}
