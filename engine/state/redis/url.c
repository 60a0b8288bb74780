#include "engine/state/redis/url.h"

#include "stdlib/base/alloc.h"
#include "stdlib/base/buf.h"

#include <curl/curl.h>
#include <inttypes.h>

#define SENTINEL_SCHEME "+sentinel"
#define ENCODED "with any of @ / ? # & %% in a password percent-encoded"

struct parts {
    struct str user;
    struct str password;
    struct str host;
    struct str port;
    struct str path;  /* without its first slash */
    struct str query; /* still encoded */
};

static struct str part_of(CURLU *parsed, CURLUPart part, struct arena *arena)
{
    char *text = NULL;
    curl_url_get(parsed, part, &text, part == CURLUPART_QUERY ? 0 : CURLU_URLDECODE);
    struct str copy = arena_copy(arena, str_from(text));
    curl_free(text);
    return copy;
}

/* Splits what follows the scheme. */
static bool split(struct str text, struct arena *arena, struct parts *parts)
{
    CURLU *parsed = allocated(curl_url());
    bool ok =
        curl_url_set(parsed, CURLUPART_URL, arena_printf(arena, "redis://%.*s", STR_ARG(text)).ptr,
                     CURLU_NON_SUPPORT_SCHEME) == CURLUE_OK &&
        !part_of(parsed, CURLUPART_FRAGMENT, arena).len;
    *parts = (struct parts){part_of(parsed, CURLUPART_USER, arena),
                            part_of(parsed, CURLUPART_PASSWORD, arena),
                            part_of(parsed, CURLUPART_HOST, arena),
                            part_of(parsed, CURLUPART_PORT, arena),
                            str_skip(part_of(parsed, CURLUPART_PATH, arena), 1),
                            part_of(parsed, CURLUPART_QUERY, arena)};
    curl_url_cleanup(parsed);
    return ok;
}

static bool take_address(const struct parts *parts, struct str default_port, struct arena *arena,
                         struct redis_server *server, struct buf *shown)
{
    struct str host = parts->host;
    struct str port = str_or(parts->port, default_port);
    server->host = str_starts_with(host, STR("["))
                       ? arena_copy(arena, str_first(str_skip(host, 1), host.len - 2))
                       : host;
    buf_printf(shown, "%s:%s", host.ptr, port.ptr);
    return str_to_uint(port, UINT16_MAX, &server->port);
}

/* As redis-cli reads it, a lone word before the "@" is a password. */
static bool take_login(const struct parts *parts, struct str database, struct redis_server *server)
{
    server->user = parts->password.len ? parts->user : STR("");
    server->password = str_or(parts->password, parts->user);
    return str_to_uint(str_or(database, STR("0")), INT32_MAX, &server->database);
}

static bool take_sentinel_login(struct str query, struct arena *arena, struct redis_server *server)
{
    while (query.len) {
        struct str name;
        struct str value;
        str_cut(query, '&', &name, &query);
        str_cut(name, '=', &name, &value);
        bool is_user = str_is(name, "sentinel_user");
        if (!is_user && !str_is(name, "sentinel_password"))
            return false;
        char *decoded = allocated(curl_easy_unescape(NULL, arena_copy(arena, value).ptr, 0, NULL));
        *(is_user ? &server->user : &server->password) = arena_copy(arena, str_from(decoded));
        curl_free(decoded);
    }
    return server->password.len || !server->user.len;
}

static bool take_sentinels(struct str text, struct arena *arena, struct redis_url *url,
                           struct buf *shown)
{
    struct str hosts;
    struct str login = STR("");
    str_cut(text, '/', &hosts, &text);
    if (str_contains(hosts, STR("@")))
        str_cut(hosts, '@', &login, &hosts);
    struct parts parts;
    struct str database;
    struct redis_server sentinel = {.tls = url->server.tls};
    if (!split(arena_printf(arena, "%.*s@host/%.*s", STR_ARG(login), STR_ARG(text)), arena, &parts))
        return false;
    str_cut(parts.path, '/', &url->service, &database);
    if (!url->service.len || str_contains(parts.path, STR("@")) ||
        !take_login(&parts, database, &url->server) ||
        !take_sentinel_login(parts.query, arena, &sentinel))
        return false;
    for (bool more = true; more;) {
        struct str host;
        more = str_cut(hosts, ',', &host, &hosts);
        if (!split(host, arena, &parts) || parts.query.len || str_contains(host, STR("@")) ||
            !take_address(&parts, STR("26379"), arena, &sentinel, shown))
            return false;
        *VEC_PUSH(arena, &url->sentinels) = sentinel;
        buf_add(shown, more ? STR(",") : STR("/"));
    }
    buf_add(shown, url->service);
    return true;
}

static bool take_server(struct str text, struct arena *arena, struct redis_url *url,
                        struct buf *shown)
{
    struct parts parts;
    return split(text, arena, &parts) && !parts.query.len &&
           take_login(&parts, parts.path, &url->server) &&
           take_address(&parts, STR("6379"), arena, &url->server, shown);
}

bool redis_url_parse(struct str text, struct arena *arena, struct redis_url *url,
                     struct error *error)
{
    if (!text.len)
        return error_set(error, "the Redis URL is empty; is its variable set?");
    *url = (struct redis_url){.server.tls = str_consume(&text, STR("rediss"))};
    bool known = url->server.tls || str_consume(&text, STR("redis"));
    bool watched = str_consume(&text, STR(SENTINEL_SCHEME));
    AUTO(buf_release) struct buf shown = {0};
    buf_printf(&shown, "redis%s%s://", url->server.tls ? "s" : "", watched ? SENTINEL_SCHEME : "");
    if (known && str_consume(&text, STR("://")) &&
        (watched ? take_sentinels : take_server)(text, arena, url, &shown)) {
        url->shown = arena_printf(arena, "%s/%" PRIu64, shown.data, url->server.database);
        return true;
    }
    if (watched)
        return error_set(error, "a Sentinel URL is redis+sentinel://[USER:PASSWORD@]HOST[:PORT]"
                                "[,...]/SERVICE[/DATABASE][?sentinel_password=PASSWORD], " ENCODED);
    return error_set(error,
                     "a Redis URL is redis://[USER:PASSWORD@]HOST[:PORT][/DATABASE], " ENCODED);
}
