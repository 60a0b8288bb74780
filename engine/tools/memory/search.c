/* memory_search: embeds the query once, asks both memories, and ranks their hits together. */
#include "engine/memory/fusion.h"
#include "engine/os/log.h"
#include "engine/tools/memory/inquiry.h"
#include "stdlib/base/json_writer.h"
#include "stdlib/base/unicode.h"

/* After QUERY_TIMEOUT_MS, an answer by keyword is better than a longer wait. */
enum { DEFAULT_RESULTS = 6, QUERY_TIMEOUT_MS = 10000 };

static struct str shortcoming(const struct inquiry *inquiry)
{
    if (inquiry->failure.len)
        return STR("A part of memory could not be searched.");
    if (!inquiry->order.vector.len && inquiry->incomplete)
        return STR("Searched by keyword only. Memory is still being indexed, so something may be "
                   "missing.");
    if (!inquiry->order.vector.len)
        return STR("Searched by keyword only. If nothing fits, try other words.");
    return inquiry->incomplete ? STR("Memory is still being indexed, so something may be missing.")
                               : STR("");
}

static void finish(struct inquiry *inquiry)
{
    struct tool_run *run = inquiry->run;
    size_t wanted = (size_t)json_get_int(run->arguments, "maxResults", DEFAULT_RESULTS);
    struct memory_hits best =
        fusion_rank(&inquiry->hits, size_min(wanted, SEARCH_DEPTH), &run->arena);
    AUTO(buf_release) struct buf json = {0};
    json_open_object(&json, NULL);
    if (shortcoming(inquiry).len)
        json_put_str(&json, "notice", shortcoming(inquiry));
    json_open_array(&json, "results");
    VEC_EACH (hit, &best)
        inquiry_put_hit(&json, hit);
    json_close_array(&json);
    json_close_object(&json);
    tool_succeed(run, buf_str(&json));
}

static void ask_memories(struct inquiry *inquiry)
{
    bool shares = inquiry->run->host->launch->manifest.memory.shared.count;
    inquiry_send(inquiry, shares ? INQUIRY_OWN | INQUIRY_SHARED : INQUIRY_OWN);
}

static void on_embedded(void *context, UNUSED struct http_call *call,
                        const struct http_result *result)
{
    struct inquiry *inquiry = context;
    struct strs vectors;
    struct error error;
    inquiry->embedding = NULL;
    if (embedder_check(&inquiry->embedder, result, &error) &&
        embedder_read(result->body, 1, &inquiry->run->arena, &vectors, &error)) {
        inquiry->order.model = inquiry->embedder.identity;
        inquiry->order.vector = vectors.items[0];
    } else {
        log_warning("a query cannot be embedded; searching by keyword",
                    LOG_STR("agent", inquiry->run->host->launch->manifest.id),
                    LOG_TEXT("cause", error.message));
    }
    ask_memories(inquiry);
}

static void search(struct tool_run *run)
{
    struct str query =
        utf8_first_bytes(unicode_trim(json_get_str(run->arguments, "query")), QUERY_MAX_BYTES);
    if (!query.len) {
        tool_fail(run, "the query is empty");
        return;
    }
    struct inquiry *inquiry = inquiry_new(run, MEMORY_SEARCH, finish);
    inquiry->order.text = query;
    if (!inquiry->embedder.identity.len) {
        ask_memories(inquiry);
        return;
    }
    struct http_spec spec =
        embedder_request(&inquiry->embedder, &(struct strs){&query, 1, 1}, &run->arena);
    spec.silence_ms =
        (uint32_t)size_min(run->host->launch->limits.provider_timeout_ms, QUERY_TIMEOUT_MS);
    spec.on_done = on_embedded;
    spec.context = inquiry;
    inquiry->embedding = http_call_start(run->host->http, &spec);
}

const struct tool memory_search_tool = {
    .spec = &memory_search_spec,
    .effect = TOOL_READS,
    .run = search,
};
