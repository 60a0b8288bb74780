#include "engine/store/redis_url.h"

#include "stdlib/base/alloc.h"

#include <curl/curl.h>
#include <inttypes.h>

#define DEFAULT_PORT "6379"

static struct str part_of(CURLU *parsed, CURLUPart part, struct arena *arena)
{
    char *text = NULL;
    curl_url_get(parsed, part, &text, CURLU_URLDECODE);
    struct str copy = arena_copy(arena, str_from(text));
    curl_free(text);
    return copy;
}

static bool take_parts(CURLU *parsed, struct arena *arena, struct redis_url *url)
{
    struct str scheme = part_of(parsed, CURLUPART_SCHEME, arena);
    struct str host = part_of(parsed, CURLUPART_HOST, arena);
    struct str port = str_or(part_of(parsed, CURLUPART_PORT, arena), STR(DEFAULT_PORT));
    struct str database = str_or(str_skip(part_of(parsed, CURLUPART_PATH, arena), 1), STR("0"));
    *url = (struct redis_url){.tls = str_is(scheme, "rediss"),
                              .user = part_of(parsed, CURLUPART_USER, arena),
                              .password = part_of(parsed, CURLUPART_PASSWORD, arena),
                              .host = host};
    if (str_starts_with(host, STR("[")))
        url->host = arena_copy(arena, str_first(str_skip(host, 1), host.len - 2));
    /* As redis-cli reads it, a lone word before the "@" is a password. */
    if (!url->password.len) {
        url->password = url->user;
        url->user = STR("");
    }
    bool ok = (url->tls || str_is(scheme, "redis")) && str_to_uint(port, UINT16_MAX, &url->port) &&
              str_to_uint(database, INT32_MAX, &url->database) &&
              !part_of(parsed, CURLUPART_QUERY, arena).len &&
              !part_of(parsed, CURLUPART_FRAGMENT, arena).len;
    url->shown = arena_printf(arena, "%s://%s:%" PRIu64 "/%" PRIu64, scheme.ptr, host.ptr,
                              url->port, url->database);
    return ok;
}

bool redis_url_parse(struct str text, struct arena *arena, struct redis_url *url,
                     struct error *error)
{
    if (!text.len)
        return error_set(error, "the Redis URL is empty; is its variable set?");
    CURLU *parsed = allocated(curl_url());
    bool ok = curl_url_set(parsed, CURLUPART_URL, arena_copy(arena, text).ptr,
                           CURLU_NON_SUPPORT_SCHEME) == CURLUE_OK &&
              take_parts(parsed, arena, url);
    curl_url_cleanup(parsed);
    return ok || error_set(error, "a Redis URL is redis://[USER:PASSWORD@]HOST[:PORT][/DATABASE], "
                                  "with any of @ / ? # %% in the password percent-encoded");
}
