/* A SearXNG instance. */
#include "engine/net/url.h"
#include "engine/tools/web/search/engine.h"
#include "stdlib/base/unicode.h"

/* SearXNG obeys a word that starts with one of these: it picks an engine, a language or a time-out,
 * or redirects. A query stays a query. */
static void add_without_commands(struct buf *out, struct str text)
{
    for (bool starts_word = true; text.len;) {
        int32_t c = utf8_next(&text);
        if (c < ' ')
            c = ' ';
        if (starts_word && (c == '!' || c == ':' || c == '<'))
            continue;
        utf8_add(out, c);
        starts_word = unicode_is_space(c);
    }
}

static void add_parameters(struct buf *url, const struct search_query *query)
{
    AUTO(buf_release) struct buf words = {0};
    add_without_commands(&words, query->text);
    url_add_parameter(url, "q", buf_str(&words));
    url_add_parameter(url, "format", STR("json"));
    url_add_parameter(url, "language", query->language);
    url_add_parameter(url, "time_range", query->freshness);
}

static bool find_hits(struct json_object *answer, struct json_object **hits, struct error *error)
{
    *hits = json_get(answer, "results");
    return json_count(*hits) || !json_count(json_get(answer, "unresponsive_engines")) ||
           error_set(error, "the engines behind SearXNG are not answering");
}

const struct search_engine searxng_search = {
    .name = "searxng",
    .path = "/search",
    .snippet = "content",
    .date = "publishedDate",
    .forbidden = "list json under search.formats in SearXNG's settings",
    .add_parameters = add_parameters,
    .find_hits = find_hits,
};
