/* web_search. The operator chose the service's address, so the address guard has no part here. */
#include "engine/net/http_client.h"
#include "engine/tools/web/prose.h"
#include "engine/tools/web/search/engine.h"
#include "engine/tools/web/untrusted.h"
#include "stdlib/base/unicode.h"

enum {
    DEFAULT_COUNT = 5,
    MAX_QUERY_CHARS = 400,
    MAX_FIELD_CHARS = 1000,
    TIMEOUT_MS = 30000,
    MAX_RETRIES = 2,
    USUAL_WAIT_MS = 1000, /* Brave's smallest plan allows one call a second */
    LONGEST_WAIT_MS = 5000,
};

static const struct search_engine *const engines[] = {
#define SEARCH_ENGINE(name) &name##_search,
#include "engine/tools/web/search/engines.def"
#undef SEARCH_ENGINE
};

struct search {
    struct tool_run *run;
    const struct search_engine *engine;
    unsigned count;
    struct http_spec spec;
    struct http_call *call;
    unsigned retries;
    struct timer retry;
};

static const struct search_engine *engine_of(const struct tool_host *host)
{
    for (size_t i = 0; i < COUNT_OF(engines); i++) {
        if (str_is(host->launch->manifest.web.search_provider, engines[i]->name))
            return engines[i];
    }
    return NULL;
}

static struct str key_of(const struct tool_host *host)
{
    return worker_secret(host->secrets, host->launch->manifest.web.search_key);
}

static struct str base_of(const struct tool_host *host)
{
    const struct guarded_url *guarded = &host->launch->manifest.web.search_base;
    struct str base = str_or(guarded->url, worker_secret(host->secrets, guarded->secret));
    return str_first(base, base.len - str_ends_with(base, STR("/")));
}

static const char *unavailable(const struct tool_host *host)
{
    const struct search_engine *engine = engine_of(host);
    if (!engine)
        return "tools.web.search.provider must be brave or searxng";
    if (engine->key_header && !key_of(host).len)
        return "the search provider's key is not set";
    return base_of(host).len ? NULL : "the search provider's base URL is not set";
}

static void add_line(struct prose *prose, struct json_object *hit, const char *member)
{
    prose_add(prose, utf8_first_chars(json_get_str(hit, member), MAX_FIELD_CHARS));
    prose_break(prose, 1);
}

static void report_hits(const struct search *search, struct json_object *hits)
{
    AUTO(buf_release) struct buf text = {0};
    AUTO(prose_release) struct prose prose = {.out = &text};
    for (size_t i = 0; i < size_min(json_count(hits), search->count); i++) {
        const char *const members[] = {"title", "url", search->engine->date,
                                       search->engine->snippet};
        prose_break(&prose, 2);
        prose_add(&prose, arena_printf(&search->run->arena, "%zu. ", i + 1));
        for (size_t m = 0; m < COUNT_OF(members); m++)
            add_line(&prose, json_at(hits, i), members[m]);
    }
    if (text.len)
        untrusted_succeed(search->run, STR(""), buf_str(&text), STR(""));
    else
        tool_succeed(search->run, STR("Nothing was found."));
}

/* Only the status is told, since a service may echo the key. */
static bool check_result(const struct search_engine *engine, const struct http_result *result,
                         struct error *error)
{
    if (result->failure)
        return error_set(error, "%s", result->failure);
    if (result->status == 429)
        return error_set(error, "the rate limit of %s is used up", engine->name);
    if (result->status == 403 && engine->forbidden)
        return error_set(error, "HTTP 403; the operator must %s", engine->forbidden);
    return result->status == 200 ||
           error_set(error, "%s answered with HTTP %ld%s", engine->name, result->status,
                     engine->key_header && result->status / 100 == 4
                         ? "; its key or an argument may be wrong"
                         : "");
}

static void on_done(void *context, struct http_call *call, const struct http_result *result)
{
    struct search *search = context;
    search->call = NULL;
    int64_t wait_ms = http_call_retry_after_ms(call);
    if (result->status == 429 && wait_ms <= LONGEST_WAIT_MS && search->retries++ < MAX_RETRIES) {
        timer_start(&search->retry, wait_ms ? wait_ms : USUAL_WAIT_MS);
        return;
    }
    timer_release(&search->retry);
    struct error error;
    struct json_object *hits = NULL;
    AUTO(json_release)
    struct json_object *answer = check_result(search->engine, result, &error)
                                     ? json_parse_object(result->body, &error)
                                     : NULL;
    if (answer && search->engine->find_hits(answer, &hits, &error))
        report_hits(search, hits);
    else
        tool_fail(search->run, "the search failed: %s", error.message);
}

static void ask(void *context)
{
    struct search *search = context;
    search->call = http_call_start(search->run->host->http, &search->spec);
}

static void cancel(struct tool_run *run)
{
    struct search *search = run->state;
    http_call_cancel(search->call);
    timer_release(&search->retry);
}

static void prepare(struct search *search, const struct search_query *query)
{
    struct arena *arena = &search->run->arena;
    const struct tool_host *host = search->run->host;
    AUTO(buf_release) struct buf url = {0};
    buf_printf(&url, "%.*s%s", STR_ARG(base_of(host)), search->engine->path);
    search->engine->add_parameters(&url, query);
    search->spec = (struct http_spec){
        .url = arena_copy(arena, buf_str(&url)),
        .silence_ms = TIMEOUT_MS,
        .max_body = 4 * MIB,
        .on_done = on_done,
        .context = search,
    };
    strs_push(arena, &search->spec.headers, STR("Accept: application/json"));
    if (search->engine->key_header)
        strs_push(arena, &search->spec.headers,
                  arena_printf(arena, "%s: %s", search->engine->key_header, key_of(host).ptr));
}

static void run_search(struct tool_run *run)
{
    struct search_query query = {
        .text = unicode_trim(json_get_str(run->arguments, "query")),
        .count = (unsigned)json_get_int(run->arguments, "count", DEFAULT_COUNT),
        .country = json_get_str(run->arguments, "country"),
        .language = json_get_str(run->arguments, "language"),
        .freshness = json_get_str(run->arguments, "freshness"),
    };
    if (!query.text.len || utf8_first_chars(query.text, MAX_QUERY_CHARS).len < query.text.len) {
        tool_fail(run, "the query must have 1 to %d characters", MAX_QUERY_CHARS);
        return;
    }
    struct search *search = ARENA_NEW(&run->arena, struct search);
    *search = (struct search){.run = run, .engine = engine_of(run->host), .count = query.count};
    run->state = search;
    run->cancel = cancel;
    timer_init(&search->retry, run->host->loop, ask, search);
    prepare(search, &query);
    ask(search);
}

const struct tool web_search_tool = {
    .spec = &web_search_spec,
    .effect = TOOL_READS,
    .unavailable = unavailable,
    .run = run_search,
};
