#include "engine/tools/web/guarded_http.h"

#include "engine/net/url.h"
#include "engine/tools/web/address_guard.h"

#include <stdlib.h>

struct guarded_http {
    struct http_client *client;
    const struct strs *allowed;
};

struct guarded_call {
    struct arena arena;
    const struct guarded_http *http;
    struct guarded_request request;
    struct web_target destination;
    struct http_call *call;
    CURL *easy;
    bool refused; /* one of the host's addresses */
    bool dialled; /* one of them */
};

struct guarded_http *guarded_http_new(struct arena *arena, struct event_base *loop,
                                      const struct strs *allowed)
{
    struct guarded_http *http = ARENA_NEW(arena, struct guarded_http);
    *http = (struct guarded_http){http_client_new(loop), allowed};
    return http;
}

/* The verdict depends on host, port and address alone, and libcurl reuses a connection only for the
 * same host and port, so a reused one needs no second look. */
static curl_socket_t open_socket(void *context, UNUSED curlsocktype purpose,
                                 struct curl_sockaddr *peer)
{
    struct guarded_call *call = context;
    call->destination.address = address_from_socket(&peer->addr);
    if (!address_guard_permits(call->http->allowed, &call->destination)) {
        call->refused = true;
        return CURL_SOCKET_BAD;
    }
    call->dialled = true;
    return socket(peer->family, peer->socktype | SOCK_CLOEXEC, peer->protocol);
}

static void configure(void *context, CURL *easy)
{
    struct guarded_call *call = context;
    call->easy = easy;
    curl_easy_setopt(easy, CURLOPT_PROXY, "");
    curl_easy_setopt(easy, CURLOPT_OPENSOCKETFUNCTION, open_socket);
    curl_easy_setopt(easy, CURLOPT_OPENSOCKETDATA, call);
    curl_easy_setopt(easy, CURLOPT_ACCEPT_ENCODING, "");
    curl_easy_setopt(easy, CURLOPT_TIMEOUT_MS, (long)call->request.timeout_ms);
    if (str_is(str_from(call->request.method), "HEAD"))
        curl_easy_setopt(easy, CURLOPT_NOBODY, 1L);
}

static void forget(struct guarded_call *call)
{
    arena_release(&call->arena);
    free(call);
}

static void on_done(void *context, struct http_call *ended, const struct http_result *result)
{
    struct guarded_call *call = context;
    struct guarded_answer answer = {.status = result->status, .body = result->body, .call = ended};
    answer.cut = result->failure && result->body.len == call->request.max_body;
    if (result->failure && call->refused && !call->dialled)
        answer.failure =
            arena_printf(&call->arena,
                         "%.*s is not a public address, and network.allow does not name it",
                         STR_ARG(call->destination.host))
                .ptr;
    else if (!answer.cut)
        answer.failure = result->failure;
    call->request.on_done(call->request.context, &answer);
    forget(call);
}

struct guarded_call *guarded_call_start(struct guarded_http *http,
                                        const struct guarded_request *request)
{
    struct guarded_call *call = NEW(struct guarded_call);
    *call = (struct guarded_call){.http = http, .request = *request};
    struct web_target *to = &call->destination;
    struct str url =
        url_with_ascii_host(&call->arena, url_resolve(&call->arena, STR(""), request->url));
    struct http_spec spec = {
        .method = request->method,
        /* libcurl fails an empty URL as it would any other that it cannot read. */
        .url = url_authority(&call->arena, url, &to->host, &to->port) ? url : STR(""),
        .headers = request->headers,
        .body = request->body.ptr ? arena_copy(&call->arena, request->body) : request->body,
        .silence_ms = (uint32_t)request->timeout_ms,
        .max_body = request->max_body,
        .configure = configure,
        .on_done = on_done,
        .context = call,
    };
    call->call = http_call_start(http->client, &spec);
    return call;
}

void guarded_call_cancel(struct guarded_call *call)
{
    if (!call)
        return;
    http_call_cancel(call->call);
    forget(call);
}

struct curl_header *guarded_call_next_header(struct guarded_call *call,
                                             struct curl_header *previous)
{
    return curl_easy_nextheader(call->easy, CURLH_HEADER, -1, previous);
}
