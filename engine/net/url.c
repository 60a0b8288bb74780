#include "engine/net/url.h"

#include "stdlib/base/unicode.h"

#include <curl/curl.h>
#include <locale.h>

void url_add_escaped(struct buf *url, struct str text)
{
    if (!text.len)
        return;
    char *escaped = allocated(curl_easy_escape(NULL, text.ptr, (int)text.len));
    buf_add(url, str_from(escaped));
    curl_free(escaped);
}

void url_add_parameter(struct buf *url, const char *name, struct str value)
{
    if (!value.len)
        return;
    buf_printf(url, "%c%s=", str_contains(buf_str(url), STR("?")) ? '&' : '?', name);
    url_add_escaped(url, value);
}

static void parser_release(CURLU **parser)
{
    curl_url_cleanup(*parser);
}

/* People and pages leave spaces and accents in links, which libcurl refuses or sends raw. */
static bool parser_follow(CURLU *parser, struct str link)
{
    AUTO(buf_release) struct buf text = {0};
    for (const char *at = str_ptr(link); at < str_ptr(link) + link.len; at++) {
        if ((unsigned char)*at <= ' ' || (unsigned char)*at > '~')
            buf_printf(&text, "%%%02X", (unsigned char)*at);
        else
            buf_add_char(&text, *at);
    }
    return !text.len || curl_url_set(parser, CURLUPART_URL, text.data, 0) == CURLUE_OK;
}

static struct str parser_part(struct arena *arena, CURLU *parser, CURLUPart part, unsigned flags)
{
    char *text = NULL;
    curl_url_get(parser, part, &text, flags);
    struct str copy = arena_copy(arena, str_from(text));
    curl_free(text);
    return copy;
}

struct str url_resolve(struct arena *arena, struct str base, struct str link)
{
    AUTO(parser_release) CURLU *parser = allocated(curl_url());
    if (!parser_follow(parser, base) || !parser_follow(parser, unicode_trim(link)))
        return STR("");
    struct str url = parser_part(arena, parser, CURLUPART_URL, 0);
    bool is_web = str_starts_with(url, STR("http://")) || str_starts_with(url, STR("https://"));
    return is_web ? url : STR("");
}

struct str url_with_ascii_host(struct arena *arena, struct str url)
{
    AUTO(parser_release) CURLU *parser = allocated(curl_url());
    if (!parser_follow(parser, url))
        return STR("");
    /* libcurl reads the name in the encoding of the thread's locale. */
    locale_t utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", NULL);
    locale_t before = uselocale(utf8);
    struct str ascii = parser_part(arena, parser, CURLUPART_URL, CURLU_PUNYCODE);
    uselocale(before);
    if (utf8)
        freelocale(utf8);
    return ascii;
}

bool url_authority(struct arena *arena, struct str url, struct str *host, struct str *port)
{
    AUTO(parser_release) CURLU *parser = allocated(curl_url());
    if (!parser_follow(parser, url))
        return false;
    *port = parser_part(arena, parser, CURLUPART_PORT, CURLU_DEFAULT_PORT);
    *host = unicode_fold(arena, parser_part(arena, parser, CURLUPART_HOST, 0));
    if (str_consume(host, STR("[")) || str_ends_with(*host, STR(".")))
        host->len--;
    return host->len > 0;
}
