/* The gateway's half of the github tool: it decides what is allowed, and holds the token. */
#include "engine/gateway/services/service.h"

#include "engine/net/http_client.h"
#include "engine/os/clock.h"
#include "engine/text/redact.h"
#include "engine/wire/github/rest.h"
#include "stdlib/base/json_reader.h"

enum {
    TIMEOUT_MS = 30000,
    MAX_ATTEMPTS = 4,
    LONGEST_WAIT_MS = 10000,
    UNSTATED_WAIT_MS = 60000, /* what GitHub asks for when no header says */
};

struct exchange {
    struct service_call *call;
    struct str root;
    struct str token;
    struct http_spec spec;
    struct http_call *http;
    unsigned attempts;
    struct timer retry;
};

static void attempt(void *context)
{
    struct exchange *exchange = context;
    exchange->attempts++;
    exchange->http = http_call_start(runtime_http(exchange->call->runtime), &exchange->spec);
}

static void abandon(struct service_call *call)
{
    struct exchange *exchange = call->state;
    http_call_cancel(exchange->http);
    timer_release(&exchange->retry);
}

/* 0 unless a rate limit refused the call. */
static int64_t rate_limit_wait_ms(struct http_call *http, long status)
{
    if (status != 403 && status != 429)
        return 0;
    int64_t asked_ms = http_call_retry_after_ms(http);
    uint64_t reset = 0;
    if (asked_ms || !str_is(http_call_header(http, "x-ratelimit-remaining"), "0") ||
        !str_to_uint(http_call_header(http, "x-ratelimit-reset"), UINT32_MAX, &reset))
        return asked_ms || status == 403 ? asked_ms : UNSTATED_WAIT_MS;
    int64_t left_ms = (int64_t)reset * 1000 - clock_wall_ms();
    return left_ms > 1000 ? left_ms : 1000;
}

/* A repository that was renamed redirects. The token follows only within the API, and a write only
 * where the status keeps the method. */
static bool follow_redirect(struct exchange *exchange, struct http_call *http, long status)
{
    struct str location = http_call_header(http, "location");
    struct str rest = location;
    bool keeps_method = status == 307 || status == 308;
    if (status / 100 != 3 || (exchange->spec.body.ptr && !keeps_method) ||
        !str_consume(&rest, exchange->root) || !str_starts_with(rest, STR("/")))
        return false;
    exchange->spec.url = arena_copy(&exchange->call->arena, location);
    return true;
}

static void report_refusal(const struct exchange *exchange, const struct http_result *result)
{
    struct arena *arena = &exchange->call->arena;
    struct error ignored;
    AUTO(json_release) struct json_object *answer = json_parse_object(result->body, &ignored);
    struct str said = arena_printf(arena, "%s %s", json_get_str(answer, "message").ptr,
                                   str_ptr(json_text(json_get(answer, "errors"))));
    struct strs secrets = {0};
    if (exchange->token.len)
        strs_push(arena, &secrets, exchange->token);
    service_fail(exchange->call, "GitHub answered with HTTP %ld%s: %.*s", result->status,
                 exchange->token.len ? "" : " (github.token is not set)",
                 STR_ARG(redact(arena, said, &secrets)));
}

static void report_answer(const struct exchange *exchange, struct http_call *http, struct str json)
{
    struct github_reply reply = {json,
                                 str_contains(http_call_header(http, "link"), STR("rel=\"next\""))};
    AUTO(buf_release) struct buf payload = {0};
    record_encode(&payload, &github_reply_record, &reply);
    /* Someone may have pasted it into an issue. */
    struct str token = exchange->token;
    for (char *at = payload.data;
         token.len &&
         (at = memmem(at, (size_t)(payload.data + payload.len - at), token.ptr, token.len));
         at += token.len)
        memset(at, '*', token.len);
    service_succeed(exchange->call, buf_str(&payload));
}

static void on_done(void *context, struct http_call *http, const struct http_result *result)
{
    struct exchange *exchange = context;
    exchange->http = NULL;
    int64_t wait_ms = rate_limit_wait_ms(http, result->status);
    if (exchange->attempts < MAX_ATTEMPTS &&
        (wait_ms ? wait_ms <= LONGEST_WAIT_MS : follow_redirect(exchange, http, result->status))) {
        timer_start(&exchange->retry, wait_ms);
        return;
    }
    timer_release(&exchange->retry);
    if (result->failure)
        service_fail(exchange->call, "the call to GitHub failed: %s%s", result->failure,
                     exchange->spec.body.ptr ? "; see whether it took effect before repeating it"
                                             : "");
    else if (wait_ms)
        service_fail(exchange->call, "GitHub's rate limit is used up; try again in %lld s",
                     (long long)(wait_ms + 999) / 1000);
    else if (result->status / 100 != 2)
        report_refusal(exchange, result);
    else
        report_answer(exchange, http, result->body);
}

static void start(struct service_call *call, const struct github_access *access,
                  const struct rest_call *rest)
{
    struct arena *arena = &call->arena;
    const struct vault *vault = call->runtime->deployment->vault;
    struct str root = vault_url(vault, &access->api_root);
    struct exchange *exchange = ARENA_NEW(arena, struct exchange);
    exchange->call = call;
    exchange->root = arena_copy(arena, str_first(root, root.len - str_ends_with(root, STR("/"))));
    exchange->token = arena_copy(arena, vault_get(vault, access->token));
    exchange->spec = (struct http_spec){
        .method = rest->method,
        .url = arena_printf(arena, "%s%s", exchange->root.ptr, rest->path.ptr),
        .body = rest->body,
        .silence_ms = TIMEOUT_MS,
        .max_body = 8 * MIB,
        .on_done = on_done,
        .context = exchange,
    };
    struct strs *headers = &exchange->spec.headers;
    strs_push(arena, headers, STR("Accept: application/vnd.github+json"));
    strs_push(arena, headers, STR("X-GitHub-Api-Version: 2022-11-28"));
    if (rest->body.ptr)
        strs_push(arena, headers, STR("Content-Type: application/json"));
    if (exchange->token.len)
        strs_push(arena, headers,
                  arena_printf(arena, "Authorization: Bearer %s", exchange->token.ptr));
    call->state = exchange;
    call->abandon = abandon;
    timer_init(&exchange->retry, call->runtime->loop, attempt, exchange);
    attempt(exchange);
}

static void serve(struct service_call *call, UNUSED const struct job *job, const void *decoded)
{
    const struct github_request *request = decoded;
    const struct github_access *access = &call->agent->github;
    struct rest_call rest;
    struct error error;
    if (rest_writes(request->operation) && !access->write)
        service_fail(call, "this agent may only read from GitHub, since github.write is not set");
    else if (!rest_prepare(&call->arena, request, &rest, &error))
        service_fail(call, "%s", error.message);
    else
        start(call, access, &rest);
}

const struct service github_service = {"github", &github_request_record, serve};
