/* The Brave Search API. */
#include "engine/net/url.h"
#include "engine/tools/web/search/engine.h"

static void add_parameters(struct buf *url, const struct search_query *query)
{
    url_add_parameter(url, "q", query->text);
    url_add_parameter(url, "country", query->country);
    url_add_parameter(url, "search_lang", query->language);
    buf_printf(url, "&count=%u&text_decorations=false", query->count);
    if (query->freshness.len)
        buf_printf(url, "&freshness=p%c", query->freshness.ptr[0]);
}

/* With nothing found, "web" is absent. */
static bool find_hits(struct json_object *answer, struct json_object **hits,
                      UNUSED struct error *error)
{
    *hits = json_get(json_get(answer, "web"), "results");
    return true;
}

const struct search_engine brave_search = {
    .name = "brave",
    .key_header = "X-Subscription-Token",
    .path = "/res/v1/web/search",
    .snippet = "description",
    .date = "age",
    .add_parameters = add_parameters,
    .find_hits = find_hits,
};
