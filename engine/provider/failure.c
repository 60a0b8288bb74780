#include "engine/provider/failure.h"

#include "engine/core/redact.h"
#include "stdlib/base/json_reader.h"
#include "stdlib/base/unicode.h"

/* An error inside a stream names its kind, or gives the status that it would have had. */
static long status_of_event(struct json_object *error)
{
    static const struct {
        const char *type;
        long status;
    } types[] = {
        {"invalid_request_error", 400}, {"authentication_error", 401}, {"billing_error", 402},
        {"permission_error", 403},      {"not_found_error", 404},      {"rate_limit_error", 429},
    };
    for (size_t i = 0; i < COUNT_OF(types); i++) {
        if (str_is(json_get_str(error, "type"), types[i].type))
            return types[i].status;
    }
    return json_get_int(error, "code", 500);
}

static bool says_overflow(struct arena *arena, struct json_object *error, struct str message)
{
    static const char *const phrases[] = {"prompt is too long", "context length", "context window",
                                          "context size", "input token count"};
    struct str folded = unicode_fold(arena, message);
    for (size_t i = 0; i < COUNT_OF(phrases); i++) {
        if (str_contains(folded, str_from(phrases[i])))
            return true;
    }
    return str_is(json_get_str(error, "code"), "context_length_exceeded") ||
           str_is(json_get_str(error, "type"), "exceed_context_size_error");
}

static enum failure_kind classify(struct arena *arena, long status, struct json_object *error,
                                  struct str message)
{
    if (status == 413 || (status == 400 && says_overflow(arena, error, message)))
        return FAILURE_OVERFLOW;
    if (status == 429)
        return str_is(json_get_str(error, "code"), "insufficient_quota") ? FAILURE_REFUSED
                                                                         : FAILURE_RATE_LIMITED;
    return status == 408 || status == 409 || status >= 500 ? FAILURE_PASSING : FAILURE_REFUSED;
}

struct failure failure_from_error(struct arena *arena, long status, struct json_object *body,
                                  const struct strs *secrets)
{
    if (json_count(body))
        body = json_at(body, 0); /* Gemini wraps its errors in an array */
    struct json_object *error = json_get(body, "error") ? json_get(body, "error") : body;
    struct str message = str_or(json_get_str(error, "message"), json_str(error));
    if (status == 200)
        status = status_of_event(error);

    /* What a server says about a bad key tends to show both of its ends. */
    struct str shown = status == 401 ? STR("the key was refused") : redact(arena, message, secrets);
    return (struct failure){
        .kind = classify(arena, status, error, message),
        .cause =
            arena_printf(arena, "HTTP %ld%s%.*s", status, shown.len ? ": " : "", STR_ARG(shown)),
    };
}
