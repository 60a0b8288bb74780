#include "engine/providers/failure.h"

#include "engine/text/redact.h"
#include "stdlib/base/json_reader.h"
#include "stdlib/base/unicode.h"

#include <ctype.h>
#include <stdlib.h>

enum {
    LEAST_USEFUL_CAP = 256,
    MODEST_CAP = 1024,
    LONGEST_WAIT_MS = 86400000,
    BYTES_READ = 4096,
    HEADLINE_BYTES = 120, /* what follows may quote the request */
};

/* An error's message, codes and details are searched for these. */
#define OVERFLOW_WORDS                                                                             \
    "context length|context_length|context window|context_window|context size|context_size|"       \
    "context limit|prompt is too long|prompt too long|prompt too large|prompt length|"             \
    "prompt exceeds|input length|input is too long|input too long|input token count|"              \
    "model token limit|reduce the length|too many tokens|exceeds the limit of|"                    \
    "request_too_large|max_model_len|`inputs` tokens|code=1261;"
#define RATE_WORDS "rate limit|too many requests|throttl|please wait"
#define CREDIT_WORDS                                                                               \
    "insufficient_quota|insufficient_user_quota|insufficient balance|insufficient credit|"         \
    "credit balance|out of credit|available credits|any credits|billing_error|billing_hard_limit|" \
    "billing_not_active|exceeded_current_quota|spending limit|usage limits|key limit exceeded|"    \
    "budget has been exceeded|arrearage|perday|余额不足|code=1113;"
#define KEY_WORDS                                                                                  \
    "api_key_invalid|invalid_api_key|invalid api key|api key not valid|incorrect api key|"         \
    "api key expired|reported as leaked|authentication failed|token has expired"
#define FILTER_WORDS                                                                               \
    "content_filter|content_policy|content management policy|data_inspection_failed|"              \
    "content exists risk|invalid_prompt|code=1301;"
#define CAP_WORDS                                                                                  \
    "max_tokens|max_completion_tokens|max_output_tokens|maxoutputtokens|max_new_tokens|"           \
    "max tokens|maximum tokens|output tokens"
#define WAIT_WORDS                                                                                 \
    "retryDelay|try again in|try again after|retry in|retry after|please wait|reset after|resets " \
    "in"

static const char *find_nocase(struct str text, struct str phrase)
{
    for (; text.len >= phrase.len; text = str_skip(text, 1)) {
        if (str_eq_ascii_nocase(str_first(text, phrase.len), phrase))
            return text.ptr;
    }
    return NULL;
}

/* What follows the first of the phrases that the text has, or NULL. */
static const char *after(struct str text, const char *phrases)
{
    for (struct str rest = str_from(phrases), phrase; rest.len;) {
        str_cut(rest, '|', &phrase, &rest);
        const char *found = find_nocase(text, phrase);
        if (found)
            return found + phrase.len;
    }
    return NULL;
}

bool failure_mentions(const struct failure *failure, const char *phrases)
{
    return after(failure->cause, phrases);
}

static uint64_t number_after(struct str text, const char *phrases)
{
    const char *digits = after(text, phrases);
    return digits ? strtoull(digits, NULL, 10) : 0;
}

/* Such as "1m30.5s", "250ms" or "20 seconds". */
static double duration_ms(const char *text)
{
    double ms = 0;
    while (text && isdigit((unsigned char)*text)) {
        char *unit = NULL;
        double count = strtod(text, &unit);
        unit += *unit == ' ';
        bool is_milli = strncmp(unit, "ms", 2) == 0 || strncmp(unit, "milli", 5) == 0;
        ms += count * (is_milli       ? 1
                       : *unit == 'm' ? 60000
                       : *unit == 'h' ? 3600000
                       : *unit == 's' ? 1000
                                      : 0);
        text = unit + strspn(unit, "abcdefghijklmnopqrstuvwxyz");
    }
    return ms;
}

static double wait_in_member_ms(struct json_object *object)
{
    static const struct {
        const char *name;
        double unit_ms;
    } members[] = {{"retry_after", 1000},
                   {"retryAfter", 1000},
                   {"retry_after_seconds", 1000},
                   {"retry_after_ms", 1}};
    double ms = 0;
    for (size_t i = 0; i < COUNT_OF(members) && !(ms > 0); i++)
        ms = members[i].unit_ms * json_object_get_double(json_get(object, members[i].name));
    return ms;
}

static int64_t stated_wait_ms(struct json_object *body, struct json_object *error, struct str said)
{
    struct json_object *const holders[] = {error, json_get(error, "metadata"), body};
    double ms = 0;
    for (size_t i = 0; i < COUNT_OF(holders) && !(ms > 0); i++)
        ms = wait_in_member_ms(holders[i]);
    for (struct str rest = STR(WAIT_WORDS), phrase; rest.len && !(ms > 0);) {
        str_cut(rest, '|', &phrase, &rest);
        const char *found = find_nocase(said, phrase);
        if (found)
            ms = duration_ms(found + phrase.len + strspn(found + phrase.len, "\\\": "));
    }
    return ms > LONGEST_WAIT_MS ? LONGEST_WAIT_MS : ms > 0 ? (int64_t)ms + 1 : 0;
}

/* Takes one such as "8192" or "8,192". */
static uint64_t take_number(const char **at)
{
    char *end = NULL;
    uint64_t number = strtoull(*at, &end, 10);
    while (*end == ',' && strspn(end + 1, "0123456789") == 3)
        number = number * 1000 + strtoull(end + 1, &end, 10);
    *at = end;
    return number;
}

/* The largest number in the text that is a cap below ours, or 0. has_own tells whether ours is
 * there. */
static uint32_t named_cap(struct str text, uint32_t own, bool *has_own)
{
    uint32_t best = 0;
    for (const char *at = text.ptr; *at;) {
        if (!isdigit((unsigned char)*at)) {
            at++;
            continue;
        }
        bool is_in_name = at > text.ptr && (isalpha((unsigned char)at[-1]) || at[-1] == '_');
        uint64_t number = take_number(&at);
        *has_own |= number == own;
        number -= str_starts_with(str_from(at), STR(" (exclusive"));
        if (!is_in_name && *at != '-' && number < own && number >= MODEST_CAP && number > best)
            best = (uint32_t)number;
    }
    return best;
}

/* A plan's tokens a minute count the prompt and the cap together. By how many this is over. */
static uint64_t tokens_past_plan(struct str message)
{
    uint64_t limit = number_after(message, ": Limit ");
    uint64_t requested = number_after(message, ", Requested ");
    return limit && requested > limit ? requested - limit : 0;
}

static uint32_t lower_cap(const struct failure *failure, struct str message,
                          const struct failed_request *request)
{
    uint32_t cap = request->cap;
    uint64_t excess = tokens_past_plan(message);
    uint64_t affordable =
        excess ? cap - size_min(excess, cap) : number_after(message, "can only afford ");
    /* The margin is for the conversation to grow in. */
    if (affordable >= (excess ? MODEST_CAP : LEAST_USEFUL_CAP) && affordable < cap)
        return (uint32_t)(affordable / 4 * 3);
    bool names_ours = false;
    uint32_t named = named_cap(message, cap, &names_ours);
    if (excess)
        return cap > MODEST_CAP ? MODEST_CAP : 0;
    if (failure->kind == FAILURE_OVERFLOW)
        return names_ours && cap > request->bytes / 4 && cap > MODEST_CAP
                   ? (uint32_t)size_max(cap / 4, MODEST_CAP)
                   : 0;
    return failure->kind == FAILURE_REJECTED && after(message, CAP_WORDS) ? named : 0;
}

/* said is the message with the error's codes and details. */
static enum failure_kind classify(long status, struct str message, struct str said)
{
    bool is_client_error = status >= 400 && status < 500;
    if (status == 402 || ((is_client_error || status == 500) && after(said, CREDIT_WORDS)))
        return FAILURE_NO_CREDIT;
    if (status == 401 || (is_client_error && after(said, KEY_WORDS)))
        return FAILURE_BAD_KEY;
    if (status == 413 || tokens_past_plan(message))
        return FAILURE_OVERFLOW;
    /* A rate limit too may speak of too many tokens. */
    if (status == 429 ||
        ((status == 400 || status == 403) && after(str_first(message, HEADLINE_BYTES), RATE_WORDS)))
        return FAILURE_RATE_LIMITED;
    if (after(said, OVERFLOW_WORDS))
        return FAILURE_OVERFLOW;
    if (is_client_error && after(said, FILTER_WORDS))
        return FAILURE_FILTERED;
    if (status == 500 || status == 409)
        return FAILURE_SERVER_ERROR;
    return status == 408 || status > 501 ? FAILURE_OUTAGE : FAILURE_REJECTED;
}

/* OpenRouter's own message is only "Provider returned error". */
static struct str message_of(struct arena *arena, struct json_object *error)
{
    static const char *const members[] = {"message", "Message", "msg", "status_msg", "detail"};
    struct str message = json_str(error);
    for (size_t i = 0; i < COUNT_OF(members) && !message.len; i++) {
        struct json_object *member = json_get(error, members[i]);
        bool is_text = json_object_is_type(member, json_type_string);
        message = is_text ? json_str(member) : json_text(member);
    }
    struct str raw = json_get_str(json_get(error, "metadata"), "raw");
    struct str param = json_get_str(error, "param");
    if (raw.len)
        message = ARENA_CONCAT(arena, message, STR(": "), raw);
    if (param.len && !str_contains(message, param))
        message = ARENA_CONCAT(arena, message, STR(" ("), param, STR(")"));
    return str_or(message, str_or(json_get_str(error, "code"), json_get_str(error, "type")));
}

static struct json_object *error_in(struct json_object *body)
{
    if (json_count(body))
        body = json_at(body, 0); /* Gemini wraps its errors in an array */
    return json_get(body, "error") ? json_get(body, "error") : body;
}

static struct failure judge(struct arena *arena, long status, struct json_object *body,
                            struct str otherwise, const struct failed_request *request)
{
    struct json_object *error = error_in(body);
    struct str message = str_or(message_of(arena, error), otherwise);
    message = arena_copy(arena, utf8_first_bytes(unicode_trim(message), BYTES_READ));
    struct json_object *code = json_get(error, "code");
    struct str said =
        ARENA_CONCAT(arena, str_first(json_text(json_get(error, "details")), BYTES_READ),
                     STR(" code="), str_or(json_str(code), json_text(code)), STR("; "),
                     json_get_str(error, "type"), STR(" "), message);
    struct str shown = redact(arena, message, request->secrets);
    struct failure failure = {
        .kind = classify(status, message, said),
        .status = status,
        .cause =
            arena_printf(arena, "HTTP %ld%s%.*s", status, shown.len ? ": " : "", STR_ARG(shown)),
        .retry_after_ms = stated_wait_ms(body, error, said),
    };
    failure.lower_cap = lower_cap(&failure, message, request);
    return failure;
}

struct failure failure_from_answer(struct arena *arena, long status, struct str body,
                                   const struct failed_request *request)
{
    struct error ignored;
    AUTO(json_release) struct json_object *parsed = json_parse(body, &ignored);
    bool is_page = str_starts_with(unicode_trim(body), STR("<"));
    return judge(arena, status, parsed, is_page ? STR("") : body, request);
}

/* Such an error names its kind, or gives the status that it would have had. */
static long status_of_event(struct json_object *error)
{
    static const struct {
        const char *name;
        long status;
    } kinds[] = {
        {"invalid_request_error", 400}, {"invalid_prompt", 400},    {"content_filter", 400},
        {"authentication_error", 401},  {"billing_error", 402},     {"insufficient_quota", 402},
        {"permission_error", 403},      {"not_found_error", 404},   {"rate_limit_error", 429},
        {"rate_limit_exceeded", 429},   {"too_many_requests", 429}, {"server_is_overloaded", 503},
        {"overloaded_error", 529},
    };
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        if (str_is(json_get_str(error, "code"), kinds[i].name) ||
            str_is(json_get_str(error, "type"), kinds[i].name))
            return kinds[i].status;
    }
    int64_t code = json_object_get_int64(json_get(error, "code")); /* also from a string */
    if (code >= 400 && code < 600)
        return code;
    return str_starts_with(json_get_str(error, "code"), STR("invalid_")) ? 400 : 500;
}

struct failure failure_from_event(struct arena *arena, struct json_object *event,
                                  const struct failed_request *request)
{
    return judge(arena, status_of_event(error_in(event)), event, json_text(event), request);
}
