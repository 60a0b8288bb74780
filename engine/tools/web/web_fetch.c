/* web_fetch: downloads a page through the address guard, and has a filter read its HTML. */
#include "engine/net/url.h"
#include "engine/os/clock.h"
#include "engine/sandbox/process.h"
#include "engine/tools/web/charset.h"
#include "engine/tools/web/readable.h"
#include "engine/tools/web/untrusted.h"
#include "engine/tools/web/web.h"
#include "stdlib/base/json_reader.h"
#include "stdlib/base/unicode.h"

#include <stdlib.h>

#define TOO_TANGLED "its HTML is too tangled to read"

enum {
    MAX_REDIRECTS = 10,
    DOWNLOAD_MS = 30000,
    READING_MS = 4000,
    MAX_PAGE_MIB = 4,
    MAX_FETCHES = 64,
    MAX_READERS = 4,
};

struct fetch {
    struct tool_run *run;
    struct web *web;
    struct str url;
    unsigned redirects;
    int64_t deadline_ms;
    bool cut;
    struct guarded_call *call;
    struct buf input; /* for the reader; once it is set, the fetch is in line */
    TAILQ_ENTRY(fetch) in_line;
    struct capture *reader;
};

static void start_readers(struct web *web);

static void release(struct tool_run *run)
{
    struct fetch *fetch = run->state;
    guarded_call_cancel(fetch->call);
    capture_release(&fetch->reader);
    if (fetch->input.len)
        TAILQ_REMOVE(&fetch->web->reading, fetch, in_line);
    buf_release(&fetch->input);
    fetch->web->fetches--;
    start_readers(fetch->web);
}

static void fail(struct fetch *fetch, const char *reason)
{
    tool_fail(fetch->run, "cannot fetch the page: %s", reason);
    release(fetch->run);
}

static void succeed(struct fetch *fetch, const struct readable_page *page)
{
    struct arena *arena = &fetch->run->arena;
    struct str heading = arena_printf(arena, "URL: %s", fetch->url.ptr);
    if (page->title.len)
        heading = arena_printf(arena, "Title: %s\n%s", page->title.ptr, heading.ptr);
    struct str note = STR("");
    if (fetch->cut)
        note = arena_printf(arena, "Only the first %d MiB were read.", MAX_PAGE_MIB);
    else if (!page->text.len)
        note = STR("The page has no text; it may need a browser to run its scripts.");
    untrusted_succeed(fetch->run, heading, page->text, note);
    release(fetch->run);
}

static void on_read(void *context, const struct captured *read)
{
    struct fetch *fetch = context;
    struct arena *arena = &fetch->run->arena;
    struct readable_page page;
    if (read->result.ending == PROCESS_NOT_STARTED)
        fail(fetch, read->result.cause.message);
    else if (record_decode(buf_str(&read->output), &readable_page_record, arena, &page))
        succeed(fetch, &page);
    else if (read->result.ending == PROCESS_OUT_OF_TIME)
        fail(fetch, arena_printf(arena, TOO_TANGLED " within %d s", READING_MS / 1000).ptr);
    else if (read->result.ending == PROCESS_EXITED && read->result.status == EXIT_FAILURE)
        fail(fetch, arena_printf(arena, TOO_TANGLED ": %.*s", STR_ARG(buf_str(&read->errors))).ptr);
    else
        fail(fetch, TOO_TANGLED);
}

static void start_readers(struct web *web)
{
    struct process_request filter = {
        .purpose = PROCESS_FILTER, .text = STR("readable"), .timeout_ms = READING_MS};
    struct fetch *fetch = TAILQ_FIRST(&web->reading);
    for (unsigned i = 0; fetch && i < MAX_READERS; i++, fetch = TAILQ_NEXT(fetch, in_line)) {
        struct capture_options options = {
            .input = buf_str(&fetch->input),
            .output_limit = untrusted_bytes_needed(fetch->run) + 4 * KIB,
        };
        if (!fetch->reader)
            fetch->reader =
                capture_start(&fetch->run->host->launcher, &filter, &options, on_read, fetch);
    }
}

static void read_html(struct fetch *fetch, struct str html)
{
    struct readable_request request = {
        .html = html,
        .url = fetch->url,
        .markdown = !str_is(json_get_str(fetch->run->arguments, "extractMode"), "text"),
        .enough_bytes = untrusted_bytes_needed(fetch->run),
    };
    record_encode(&fetch->input, &readable_request_record, &request);
    TAILQ_INSERT_TAIL(&fetch->web->reading, fetch, in_line);
    start_readers(fetch->web);
}

static bool is_text(struct str content_type)
{
    static const char *const signs[] = {"text/", "json", "/xml", "+xml", "script", "yaml", "toml"};
    for (size_t i = 0; i < COUNT_OF(signs); i++) {
        if (str_contains(content_type, str_from(signs[i])))
            return true;
    }
    /* What servers say of a file that they do not know. */
    return !content_type.len || str_contains(content_type, STR("octet-stream"));
}

static void read_body(struct fetch *fetch, struct str content_type, struct str body)
{
    bool is_html = !content_type.len || str_contains(content_type, STR("html"));
    struct str charset = charset_of_type(content_type);
    if (is_html)
        charset = str_or(charset, charset_of_html(body));
    AUTO(buf_release) struct buf text = {0};
    struct error error;
    if (!charset_decode(charset, is_text(content_type) ? body : STR(""), &text, &error))
        fail(fetch, error.message);
    else if (!is_text(content_type) || str_contains(str_first(buf_str(&text), KIB), STR("\0")))
        fail(fetch, "it is not text");
    else if (is_html)
        read_html(fetch, buf_str(&text));
    else
        succeed(fetch, &(struct readable_page){.text = buf_str(&text)});
}

static void download(struct fetch *fetch, struct str link);

static void on_answer(void *context, const struct guarded_answer *answer)
{
    struct fetch *fetch = context;
    struct arena *arena = &fetch->run->arena;
    fetch->call = NULL;
    if (answer->failure) {
        fail(fetch, answer->failure);
        return;
    }
    struct str content_type = unicode_fold(arena, http_call_header(answer->call, "content-type"));
    struct str location = http_call_header(answer->call, "location");
    if (answer->status / 100 == 3 && location.len) {
        if (++fetch->redirects > MAX_REDIRECTS)
            fail(fetch, "it redirects too many times");
        else
            download(fetch, location);
    } else if (answer->status / 100 != 2) {
        fail(fetch, arena_printf(arena, "the server answered with HTTP %ld", answer->status).ptr);
    } else {
        fetch->cut = answer->cut;
        read_body(fetch, content_type, answer->body);
    }
}

static void download(struct fetch *fetch, struct str link)
{
    fetch->url = url_resolve(&fetch->run->arena, fetch->url, link);
    if (!fetch->url.len) {
        fail(fetch, fetch->redirects ? "it redirects to something other than an http or https URL"
                                     : "the URL must be a whole http or https URL");
        return;
    }
    int64_t left_ms = fetch->deadline_ms - clock_steady_ms();
    struct guarded_request request = {
        .url = fetch->url,
        .max_body = MAX_PAGE_MIB * MIB,
        .timeout_ms = left_ms > 0 ? left_ms : 1,
        .on_done = on_answer,
        .context = fetch,
    };
    strs_push(&fetch->run->arena, &request.headers,
              STR("Accept: text/markdown, text/html;q=0.9, */*;q=0.5"));
    fetch->call = guarded_call_start(fetch->web->http, &request);
}

static void run_fetch(struct tool_run *run)
{
    struct fetch *fetch = ARENA_NEW(&run->arena, struct fetch);
    *fetch = (struct fetch){
        .run = run, .web = web_of(run->host), .deadline_ms = clock_steady_ms() + DOWNLOAD_MS};
    run->state = fetch;
    run->cancel = release;
    if (++fetch->web->fetches > MAX_FETCHES)
        fail(fetch, arena_printf(&run->arena, "%d are being fetched already; try again shortly",
                                 MAX_FETCHES)
                        .ptr);
    else
        download(fetch, json_get_str(run->arguments, "url"));
}

const struct tool web_fetch_tool = {
    .spec = &web_fetch_spec,
    .effect = TOOL_READS,
    .run = run_fetch,
};
