/* Streamable HTTP: a POST for each message, answered by JSON or by a stream of events. */
#include "engine/tools/mcp/transport.h"

#include "engine/net/http_client.h"
#include "engine/net/sse.h"
#include "stdlib/base/json_writer.h"

#include <stdlib.h>
#include <strings.h>
#include <sys/queue.h>

enum { HTTP_BAD_REQUEST = 400, HTTP_NOT_FOUND = 404, MAX_POSTS = 1024 };

struct post {
    struct http_transport *http;
    int64_t id;
    enum mcp_stage stage;
    bool in_session;
    struct str json;
    struct http_call *call; /* NULL while it waits for its turn */
    struct sse_reader events;
    struct buf body;
    bool too_large;
    TAILQ_ENTRY(post) link;
};

struct http_transport {
    struct mcp_transport transport;
    struct mcp_peer *peer;
    struct str url;
    struct str session;
    struct str version;
    TAILQ_HEAD(, post) posts;
    size_t post_count;
};

static void start_posts(struct http_transport *http);

static void replace(struct str *owned, struct str value)
{
    str_free(owned);
    *owned = str_clone(value);
}

static void post_free(struct post *post)
{
    TAILQ_REMOVE(&post->http->posts, post, link);
    post->http->post_count--;
    http_call_cancel(post->call);
    str_free(&post->json);
    sse_release(&post->events);
    buf_release(&post->body);
    free(post);
}

static bool on_event(void *context, struct str data)
{
    struct mcp_peer *peer = context;
    peer->on_message(peer, data);
    return true;
}

static bool on_data(void *context, struct http_call *call, struct str bytes)
{
    static const char stream_type[] = "text/event-stream";
    struct post *post = context;
    if (post->stage == MCP_OPENING)
        replace(&post->http->session, http_call_header(call, "mcp-session-id"));
    if (!strncasecmp(http_call_header(call, "content-type").ptr, stream_type, strlen(stream_type)))
        post->too_large = !sse_feed(&post->events, bytes, on_event, post->http->peer);
    else if (post->body.len + bytes.len > MCP_MESSAGE_MAX_BYTES)
        post->too_large = true;
    else
        buf_add(&post->body, bytes);
    return !post->too_large;
}

/* Ends a request. It is ignored if the real answer came before it. */
static void make_up_answer(const struct post *post, const struct http_result *result)
{
    AUTO(arena_release) struct arena arena = {0};
    AUTO(buf_release) struct buf out = {0};
    /* The reference server says 400 where the protocol wants 404. Neither has run the request. */
    bool expired = post->in_session &&
                   (result->status == HTTP_NOT_FOUND || result->status == HTTP_BAD_REQUEST);
    struct str cause = result->status / 100 == 2 || !result->status
                           ? str_or(str_from(result->failure), STR("it sent no answer"))
                           : arena_printf(&arena, "it answered HTTP %ld", result->status);
    if (post->too_large)
        cause = arena_printf(&arena, "it sent a message of more than %zu MiB",
                             MCP_MESSAGE_MAX_BYTES / MIB);
    json_open_object(&out, NULL);
    json_put_int(&out, "id", post->id);
    json_open_object(&out, "error");
    json_put_int(&out, "code", expired ? MCP_SESSION_EXPIRED : MCP_UNDELIVERED);
    json_put_str(&out, "message", cause);
    buf_add(&out, STR("}}"));
    post->http->peer->on_message(post->http->peer, buf_str(&out));
}

static void on_done(void *context, UNUSED struct http_call *call, const struct http_result *result)
{
    struct post *post = context;
    struct http_transport *http = post->http;
    if (!post->too_large)
        http->peer->on_message(http->peer, buf_str(&post->body));
    if (post->id)
        make_up_answer(post, result);
    post->call = NULL;
    post_free(post);
    start_posts(http);
}

static void add_header(struct http_spec *spec, struct arena *arena, struct str name,
                       struct str value)
{
    if (value.len)
        strs_push(arena, &spec->headers,
                  arena_printf(arena, "%.*s: %.*s", STR_ARG(name), STR_ARG(value)));
}

static struct http_spec common_spec(const struct http_transport *http, struct arena *arena)
{
    const struct mcp_server *config = mcp_peer_config(http->peer);
    struct http_spec spec = {.url = http->url, .silence_ms = config->timeout_ms, .max_body = MIB};
    VEC_EACH (header, &config->headers)
        add_header(&spec, arena, header->name,
                   worker_secret(http->peer->host->secrets, header->secret));
    add_header(&spec, arena, STR("Accept"), STR("application/json, text/event-stream"));
    add_header(&spec, arena, STR("Mcp-Session-Id"), http->session);
    add_header(&spec, arena, STR("MCP-Protocol-Version"), http->version);
    return spec;
}

static void start_post(struct post *post)
{
    AUTO(arena_release) struct arena arena = {0};
    struct http_spec spec = common_spec(post->http, &arena);
    add_header(&spec, &arena, STR("Content-Type"), STR("application/json"));
    spec.body = post->json;
    spec.on_data = on_data;
    spec.on_done = on_done;
    spec.context = post;
    post->in_session = post->http->session.len > 0;
    post->call = http_call_start(post->http->peer->host->http, &spec);
}

static void start_posts(struct http_transport *http)
{
    struct post *post = NULL;
    TAILQ_FOREACH (post, &http->posts, link) {
        if (!post->call)
            start_post(post);
        if (post->stage == MCP_OPENED)
            break;
    }
}

static void send_post(struct mcp_transport *transport, const struct mcp_outgoing *message)
{
    struct http_transport *http = CONTAINER_OF(transport, struct http_transport, transport);
    if (http->post_count == MAX_POSTS) {
        http->peer->on_end(http->peer, STR("it leaves too many messages unanswered"), STR(""));
        return;
    }
    if (message->stage == MCP_OPENING)
        str_free(&http->session);
    replace(&http->version, message->version);
    struct post *post = NEW(struct post);
    *post = (struct post){http, message->id, message->stage, .json = str_clone(message->json)};
    TAILQ_INSERT_TAIL(&http->posts, post, link);
    http->post_count++;
    start_posts(http);
}

static void forget_post(struct mcp_transport *transport, int64_t id)
{
    struct http_transport *http = CONTAINER_OF(transport, struct http_transport, transport);
    struct post *post = TAILQ_FIRST(&http->posts);
    while (post && post->id != id)
        post = TAILQ_NEXT(post, link);
    if (post)
        post_free(post);
}

static void ignore_result(UNUSED void *context, UNUSED struct http_call *call,
                          UNUSED const struct http_result *result)
{
}

static void close_http(struct mcp_transport *transport)
{
    struct http_transport *http = CONTAINER_OF(transport, struct http_transport, transport);
    for (struct post *post = TAILQ_FIRST(&http->posts), *next; post; post = next) {
        next = TAILQ_NEXT(post, link);
        post_free(post);
    }
    if (http->session.len) {
        AUTO(arena_release) struct arena arena = {0};
        struct http_spec spec = common_spec(http, &arena);
        spec.method = "DELETE";
        spec.on_done = ignore_result;
        http_call_start(http->peer->host->http, &spec);
    }
    str_free(&http->session);
    str_free(&http->version);
    free(http);
}

struct mcp_transport *mcp_http_open(struct mcp_peer *peer, struct error *error)
{
    const struct mcp_server *config = mcp_peer_config(peer);
    const struct worker_secrets *secrets = peer->host->secrets;
    struct str url = str_or(config->url.url, worker_secret(secrets, config->url.secret));
    struct str missing = url.len ? STR("") : STR("url");
    VEC_EACH (header, &config->headers) {
        if (header->secret.len && !worker_secret(secrets, header->secret).len)
            missing = header->name;
    }
    if (missing.len) {
        error_format(error, 0, "its %s is not set", missing.ptr);
        return NULL;
    }
    struct http_transport *http = NEW(struct http_transport);
    *http = (struct http_transport){{send_post, forget_post, close_http}, peer, .url = url};
    TAILQ_INIT(&http->posts);
    return &http->transport;
}
