#include "engine/tools/mcp/session.h"

#include "engine/os/log.h"
#include "engine/text/redact.h"
#include "engine/tools/mcp/transport.h"
#include "stdlib/base/json_reader.h"
#include "stdlib/base/json_writer.h"
#include "stdlib/base/unicode.h"

#include <stdlib.h>
#include <sys/queue.h>

#define NEWEST_VERSION "2025-11-25"
#define HELLO                                                                                      \
    "{\"protocolVersion\":\"" NEWEST_VERSION "\",\"capabilities\":{},"                             \
    "\"clientInfo\":{\"name\":\"ocl-engine\",\"version\":\"" PACKAGE_VERSION "\"}}"

enum { LOGGED_REMARK_BYTES = 300 };

static const struct str versions[] = {STR_INIT(NEWEST_VERSION), STR_INIT("2025-06-18"),
                                      STR_INIT("2025-03-26"), STR_INIT("2024-11-05")};

struct mcp_request {
    struct mcp_session *session;
    const char *method;
    struct str params;
    int64_t id; /* 0 until it is sent */
    bool resent;
    struct timer deadline;
    mcp_done *done;
    void *context;
    TAILQ_ENTRY(mcp_request) link;
};

TAILQ_HEAD(mcp_requests, mcp_request);

struct mcp_session {
    struct mcp_peer peer;
    struct mcp_transport *transport;
    struct str version; /* empty until the handshake is done */
    int64_t last_id;
    int64_t hello_id;
    struct mcp_request *own; /* the handshake, or a ping */
    struct mcp_requests requests;
    bool *tools_changed;

    /* What the transport has brought, to be dealt with from the loop. */
    struct json_object *inbox;
    struct str end_cause;
    struct timer work;
};

static void on_message(struct mcp_peer *peer, struct str json)
{
    struct mcp_session *session = CONTAINER_OF(peer, struct mcp_session, peer);
    struct error ignored;
    /* Servers print banners among their messages. */
    struct json_object *message = json_parse_object(unicode_trim(json), &ignored);
    if (!message)
        return;
    if (!session->inbox)
        session->inbox = allocated(json_object_new_array());
    json_object_array_add(session->inbox, message);
    timer_soon(&session->work);
}

static void on_end(struct mcp_peer *peer, struct str cause, struct str remarks)
{
    struct mcp_session *session = CONTAINER_OF(peer, struct mcp_session, peer);
    if (session->end_cause.len)
        return;
    session->end_cause = str_clone(str_or(cause, STR("it stopped")));
    timer_soon(&session->work);

    AUTO(arena_release) struct arena arena = {0};
    struct strs secrets = {0};
    VEC_EACH (secret, &peer->host->secrets->secrets)
        strs_push(&arena, &secrets, secret->value);
    remarks = unicode_trim(remarks);
    remarks = str_skip(remarks, remarks.len - size_min(remarks.len, LOGGED_REMARK_BYTES));
    log_warning("MCP server lost", LOG_STR("agent", peer->host->launch->manifest.id),
                LOG_STR("server", mcp_peer_config(peer)->name),
                LOG_STR("cause", redact(&arena, cause, &secrets)),
                LOG_STR("stderr", redact(&arena, remarks, &secrets)));
}

/* Completes and sends a message whose other members are written. */
static void transmit(struct mcp_session *session, struct buf *out, int64_t id, enum mcp_stage stage)
{
    json_put_str(out, "jsonrpc", STR("2.0"));
    json_close_object(out);
    if (session->transport)
        session->transport->send(session->transport,
                                 &(struct mcp_outgoing){id, stage, session->version, buf_str(out)});
}

/* With an id of 0 it is a notification. */
static void call(struct mcp_session *session, int64_t id, const char *method, struct str params,
                 enum mcp_stage stage)
{
    AUTO(buf_release) struct buf out = {0};
    json_open_object(&out, NULL);
    if (id)
        json_put_int(&out, "id", id);
    json_put_str(&out, "method", str_from(method));
    json_put_raw(&out, "params", params);
    transmit(session, &out, id, stage);
}

static void send_request(struct mcp_request *request, enum mcp_stage stage)
{
    request->id = ++request->session->last_id;
    call(request->session, request->id, request->method, request->params, stage);
}

static void request_free(struct mcp_request *request)
{
    struct mcp_session *session = request->session;
    if (request->id && session->transport && session->transport->forget)
        session->transport->forget(session->transport, request->id);
    if (session->own == request)
        session->own = NULL;
    TAILQ_REMOVE(&session->requests, request, link);
    timer_release(&request->deadline);
    str_free(&request->params);
    free(request);
}

static void finish(struct mcp_request *request, struct json_object *result, struct str cause)
{
    mcp_done *done = request->done;
    void *context = request->context;
    request_free(request);
    done(context, result, cause);
}

static void on_deadline(void *context);

static struct mcp_request *request_new(struct mcp_session *session, const char *method,
                                       struct str params, mcp_done *done, void *context)
{
    struct mcp_request *request = NEW(struct mcp_request);
    *request =
        (struct mcp_request){session, method, str_clone(params), .done = done, .context = context};
    timer_init(&request->deadline, session->peer.host->loop, on_deadline, request);
    timer_start(&request->deadline, mcp_peer_config(&session->peer)->timeout_ms);
    TAILQ_INSERT_TAIL(&session->requests, request, link);
    return request;
}

/* Even an error shows that the server is alive. */
static void on_pong(UNUSED void *context, UNUSED struct json_object *result,
                    UNUSED struct str cause)
{
}

static void send_cancellation(const struct mcp_request *request)
{
    AUTO(buf_release) struct buf params = {0};
    buf_printf(&params, "{\"requestId\":%jd}", (intmax_t)request->id);
    if (request->id)
        call(request->session, 0, "notifications/cancelled", buf_str(&params), MCP_OPEN);
}

/* A ping tells a slow tool from a server that hangs. */
static void check_alive(struct mcp_session *session)
{
    if (session->own || !session->version.len)
        return;
    session->own = request_new(session, "ping", STR("{}"), on_pong, session);
    send_request(session->own, MCP_OPEN);
}

static void on_deadline(void *context)
{
    struct mcp_request *request = context;
    struct str cause = STR("it did not answer in time");
    if (request == request->session->own) {
        on_end(&request->session->peer, cause, STR(""));
        return;
    }
    send_cancellation(request);
    check_alive(request->session);
    finish(request, NULL, cause);
}

void mcp_request_cancel(struct mcp_request *request)
{
    send_cancellation(request);
    check_alive(request->session);
    request_free(request);
}

static void on_welcome(void *context, struct json_object *result, struct str cause)
{
    struct mcp_session *session = context;
    for (size_t i = 0; i < COUNT_OF(versions); i++) {
        if (str_eq(json_get_str(result, "protocolVersion"), versions[i]))
            session->version = versions[i];
    }
    if (!session->version.len) {
        on_end(&session->peer, str_or(cause, STR("it speaks another version of MCP")), STR(""));
        return;
    }
    call(session, 0, "notifications/initialized", STR(""), MCP_OPENED);
    struct mcp_request *request = NULL;
    TAILQ_FOREACH (request, &session->requests, link) {
        if (!request->id)
            send_request(request, MCP_OPEN);
    }
}

static void shake_hands(struct mcp_session *session)
{
    if (session->own)
        request_free(session->own);
    session->version = STR("");
    session->own = request_new(session, "initialize", STR(HELLO), on_welcome, session);
    send_request(session->own, MCP_OPENING);
    session->hello_id = session->last_id;
}

static void connect_server(struct mcp_session *session)
{
    struct error error;
    struct mcp_peer *peer = &session->peer;
    session->transport = mcp_peer_config(peer)->command.len ? mcp_stdio_open(peer, &error)
                                                            : mcp_http_open(peer, &error);
    if (session->transport)
        shake_hands(session);
    else
        on_end(peer, str_from(error.message), STR(""));
}

struct mcp_request *mcp_request_start(struct mcp_session *session, const char *method,
                                      struct str params, mcp_done *done, void *context)
{
    struct mcp_request *request = request_new(session, method, params, done, context);
    if (session->version.len)
        send_request(request, MCP_OPEN);
    else if (!session->transport && !session->end_cause.len)
        connect_server(session);
    return request;
}

/* The server has forgotten us, and so has not begun the request. */
static void resend(struct mcp_request *request)
{
    struct mcp_session *session = request->session;
    bool first_to_learn = request->id > session->hello_id;
    request->resent = true;
    request->id = 0;
    if (first_to_learn)
        shake_hands(session);
    else if (session->version.len)
        send_request(request, MCP_OPEN);
}

static void take_answer(struct mcp_session *session, struct json_object *message)
{
    int64_t id = json_get_int(message, "id", -1);
    struct json_object *error = json_get(message, "error");
    struct mcp_request *request = TAILQ_FIRST(&session->requests);
    while (request && request->id != id)
        request = TAILQ_NEXT(request, link);
    if (!request || !id)
        return;
    struct json_object *result = json_get(message, "result");
    if (json_get_int(error, "code", 0) == MCP_SESSION_EXPIRED && !request->resent &&
        request != session->own)
        resend(request);
    else
        finish(request, result,
               result ? STR("") : str_or(json_get_str(error, "message"), STR("it gave no result")));
}

/* We offer a server nothing, so all that it may ask is whether we are there. */
static void take_call(struct mcp_session *session, struct str method, struct json_object *id)
{
    *session->tools_changed |= str_is(method, "notifications/tools/list_changed");
    if (!id)
        return;
    AUTO(buf_release) struct buf out = {0};
    json_open_object(&out, NULL);
    json_put_raw(&out, "id", json_text(id));
    if (str_is(method, "ping"))
        json_put_raw(&out, "result", STR("{}"));
    else
        json_put_raw(&out, "error", STR("{\"code\":-32601,\"message\":\"Method not found\"}"));
    transmit(session, &out, 0, MCP_OPEN);
}

static void disconnect(struct mcp_session *session)
{
    if (session->transport)
        session->transport->close(session->transport);
    session->transport = NULL;
    session->version = STR("");
    if (session->own)
        request_free(session->own);
}

static void on_work(void *context)
{
    struct mcp_session *session = context;
    AUTO(json_release) struct json_object *inbox = session->inbox;
    session->inbox = NULL;
    for (size_t i = 0; i < json_count(inbox); i++) {
        struct json_object *message = json_at(inbox, i);
        if (json_get(message, "method"))
            take_call(session, json_get_str(message, "method"), json_get(message, "id"));
        else
            take_answer(session, message);
    }
    if (!session->end_cause.len)
        return;
    disconnect(session);
    for (struct mcp_request *request = TAILQ_FIRST(&session->requests), *next; request;
         request = next) {
        next = TAILQ_NEXT(request, link);
        finish(request, NULL, session->end_cause);
    }
    str_free(&session->end_cause);
}

struct mcp_session *mcp_session_new(struct tool_host *host, uint32_t index,
                                    struct process_owner caller, bool *tools_changed)
{
    struct mcp_session *session = NEW(struct mcp_session);
    caller.session = str_clone(caller.session);
    session->peer = (struct mcp_peer){host, index, caller, on_message, on_end};
    session->tools_changed = tools_changed;
    TAILQ_INIT(&session->requests);
    timer_init(&session->work, host->loop, on_work, session);
    return session;
}

bool mcp_session_busy(const struct mcp_session *session)
{
    const struct mcp_request *first = TAILQ_FIRST(&session->requests);
    return first && (first != session->own || TAILQ_NEXT(first, link));
}

void mcp_session_free(struct mcp_session *session)
{
    disconnect(session);
    timer_release(&session->work);
    json_release(&session->inbox);
    str_free(&session->end_cause);
    str_free(&session->peer.caller.session);
    free(session);
}
