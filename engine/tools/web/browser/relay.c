#include "engine/tools/web/browser/relay.h"

#include "engine/text/base64.h"
#include "stdlib/base/json_writer.h"

#include <json-c/linkhash.h>
#include <stdlib.h>
#include <strings.h>

enum { MAX_RUNNING = 8, MAX_REQUESTS = 1024, TIMEOUT_MS = 30000 };
#define MAX_BODY_BYTES (16 * MIB)
#define MAX_WAITING_BYTES (32 * MIB)

struct relayed {
    struct relay *relay;
    struct arena arena;
    struct str id;
    bool is_document;
    struct guarded_request request;
    struct guarded_call *call; /* NULL while it waits */
    TAILQ_ENTRY(relayed) siblings;
};

/* These describe one connection or one encoding, and libcurl has its own. */
static bool is_passed_on(const char *header)
{
    static const char *const kept_back[] = {
        "accept-encoding", "alt-svc", "connection",        "content-encoding",
        "content-length",  "host",    "transfer-encoding", "upgrade",
    };
    for (size_t i = 0; i < COUNT_OF(kept_back); i++) {
        if (strcasecmp(header, kept_back[i]) == 0)
            return false;
    }
    return true;
}

static void refuse(struct chromium *chromium, struct str id)
{
    AUTO(buf_release) struct buf params = {0};
    json_put_str(&params, "requestId", id);
    json_put_str(&params, "errorReason", STR("Failed"));
    chromium_send(chromium, &(struct chromium_command){.method = "Fetch.failRequest",
                                                       .params = buf_str(&params)});
}

static void fulfil(const struct relayed *relayed, const struct guarded_answer *answer)
{
    AUTO(buf_release) struct buf params = {0};
    json_put_str(&params, "requestId", relayed->id);
    json_put_int(&params, "responseCode", answer->status);
    /* Without one, Chromium refuses a status that it does not know. */
    json_put_str(&params, "responsePhrase", answer->status == 200 ? STR("OK") : STR("-"));
    json_open_array(&params, "responseHeaders");
    for (struct curl_header *header = NULL;
         (header = guarded_call_next_header(relayed->call, header));) {
        if (!is_passed_on(header->name))
            continue;
        json_open_object(&params, NULL);
        json_put_str(&params, "name", str_from(header->name));
        /* libcurl leaves the line break in an empty value. */
        json_put_str(&params, "value", (struct str){header->value, strcspn(header->value, "\r\n")});
        json_close_object(&params);
    }
    json_close_array(&params);
    buf_add(&params, STR(",\"body\":\""));
    base64_encode(&params, answer->body);
    buf_add_char(&params, '"');
    chromium_send(
        relayed->relay->chromium,
        &(struct chromium_command){.method = "Fetch.fulfillRequest", .params = buf_str(&params)});
}

static void forget(struct relayed *relayed)
{
    TAILQ_REMOVE(&relayed->relay->requests, relayed, siblings);
    relayed->relay->count--;
    relayed->relay->bytes -= relayed->request.body.len + relayed->request.url.len;
    arena_release(&relayed->arena);
    free(relayed);
}

static void start_waiting(struct relay *relay)
{
    struct relayed *relayed = TAILQ_FIRST(&relay->requests);
    for (unsigned i = 0; relayed && i < MAX_RUNNING; i++) {
        if (!relayed->call)
            relayed->call = guarded_call_start(relay->http, &relayed->request);
        relayed = TAILQ_NEXT(relayed, siblings);
    }
}

static void on_answer(void *context, const struct guarded_answer *answer)
{
    struct relayed *relayed = context;
    struct relay *relay = relayed->relay;
    bool is_document = relayed->is_document;
    const char *failure = answer->cut ? "it is larger than 16 MiB" : answer->failure;
    if (failure)
        refuse(relay->chromium, relayed->id);
    else
        fulfil(relayed, answer);
    forget(relayed);
    start_waiting(relay);
    if (relay->on_done)
        relay->on_done(relay, is_document, failure);
}

static void read_headers(struct arena *arena, struct json_object *given, struct strs *headers)
{
    if (!json_object_is_type(given, json_type_object))
        return;
    json_object_object_foreach (given, name, member) {
        struct str value = json_str(member);
        if (is_passed_on(name))
            strs_push(arena, headers,
                      arena_printf(arena, "%s%s%s", name, value.len ? ": " : ";", value.ptr));
    }
    /* Keeps libcurl from adding a type of its own to a body that has none. */
    strs_push(arena, headers, STR("Content-Type:"));
}

/* False if Chromium holds back a part of the body, as it does with a stream. */
static bool read_request(struct relayed *relayed, struct json_object *given)
{
    struct arena *arena = &relayed->arena;
    struct str method = arena_copy(arena, json_get_str(given, "method"));
    struct json_object *parts = json_get(given, "postDataEntries");
    AUTO(buf_release) struct buf body = {0};
    bool whole = parts || !json_get_bool(given, "hasPostData");
    for (size_t i = 0; whole && i < json_count(parts); i++) {
        struct json_object *bytes = json_get(json_at(parts, i), "bytes");
        whole = bytes && base64_decode(&body, json_str(bytes));
    }
    relayed->request = (struct guarded_request){
        .method = method.ptr,
        .url = arena_copy(arena, json_get_str(given, "url")),
        .max_body = MAX_BODY_BYTES,
        .timeout_ms = TIMEOUT_MS,
        .on_done = on_answer,
        .context = relayed,
    };
    if (body.len || str_is(method, "POST") || str_is(method, "PUT"))
        relayed->request.body = arena_copy(arena, buf_str(&body));
    read_headers(arena, json_get(given, "headers"), &relayed->request.headers);
    return whole;
}

void relay_take(struct relay *relay, struct json_object *paused)
{
    struct relayed *relayed = NEW(struct relayed);
    relayed->relay = relay;
    relayed->id = arena_copy(&relayed->arena, json_get_str(paused, "requestId"));
    relayed->is_document = str_is(json_get_str(paused, "resourceType"), "Document");
    bool whole = read_request(relayed, json_get(paused, "request"));
    TAILQ_INSERT_TAIL(&relay->requests, relayed, siblings);
    relay->count++;
    relay->bytes += relayed->request.body.len + relayed->request.url.len;
    if (!whole)
        on_answer(relayed, &(struct guarded_answer){.failure = "its body cannot be sent"});
    else if (relay->count > MAX_REQUESTS || relay->bytes > MAX_WAITING_BYTES)
        on_answer(relayed, &(struct guarded_answer){.failure = "too many requests are waiting"});
    else
        start_waiting(relay);
}

void relay_init(struct relay *relay)
{
    TAILQ_INIT(&relay->requests);
}

void relay_clear(struct relay *relay)
{
    for (struct relayed *relayed = TAILQ_FIRST(&relay->requests), *next; relayed; relayed = next) {
        next = TAILQ_NEXT(relayed, siblings);
        guarded_call_cancel(relayed->call);
        refuse(relay->chromium, relayed->id);
        forget(relayed);
    }
}
