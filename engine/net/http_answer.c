/* The answers of http_server.h: whole ones, refusals, and streams of events. */
#include "engine/net/http_exchange.h"

#include "stdlib/base/json_writer.h"

#define STREAM_BLOCK_BYTES (4 * KIB)
#define STREAM_BACKLOG_MAX (16 * MIB)

static void set_response(struct exchange *exchange, unsigned status, const char *type,
                         struct MHD_Response *response)
{
    exchange->status = status;
    exchange->response = allocated(response);
    MHD_add_response_header(response, "Content-Type", type);
    MHD_add_response_header(response, "Cache-Control", "no-store");
    MHD_add_response_header(response, "X-Content-Type-Options", "nosniff");
    VEC_EACH (header, &exchange->headers)
        MHD_add_response_header(response, header->name, header->value.ptr);
}

static void end_answer(struct exchange *exchange)
{
    timer_release(&exchange->silence);
    exchange_end(exchange);
}

void http_add_header(struct http_request *request, const char *name, struct str value)
{
    struct exchange *exchange = exchange_of(request);
    struct header header = {name, arena_copy(&request->arena, value)};
    *VEC_PUSH(&request->arena, &exchange->headers) = header;
}

void http_answer(struct http_request *request, unsigned status, const char *type, struct str body)
{
    set_response(
        exchange_of(request), status, type,
        MHD_create_response_from_buffer(body.len, (void *)str_ptr(body), MHD_RESPMEM_MUST_COPY));
    end_answer(exchange_of(request));
}

void http_answer_json(struct http_request *request, unsigned status, struct str json)
{
    http_answer(request, status, "application/json", json);
}

void http_put_error(struct buf *out, unsigned status, const char *code, struct str message)
{
    json_open_object(out, "error");
    json_put_str(out, "message", message);
    json_put_str(out, "type", status < 500 ? STR("invalid_request_error") : STR("api_error"));
    json_put_str(out, "code", str_from(code));
    json_close_object(out);
}

void http_refuse(struct http_request *request, unsigned status, const char *code,
                 const char *format, ...)
{
    va_list args;
    va_start(args, format);
    struct str message = arena_vprintf(&request->arena, format, args);
    va_end(args);
    AUTO(buf_release) struct buf json = {0};
    json_open_object(&json, NULL);
    http_put_error(&json, status, code, message);
    json_close_object(&json);
    http_answer_json(request, status, buf_str(&json));
}

static ssize_t read_backlog(void *context, UNUSED uint64_t position, char *out, size_t room)
{
    struct exchange *exchange = context;
    struct str next =
        str_first(str_skip(buf_str(&exchange->backlog), exchange->backlog_sent), room);
    if (!next.len && exchange->ended)
        return MHD_CONTENT_READER_END_OF_STREAM;
    if (!next.len)
        exchange_suspend(exchange);
    memcpy(out, str_ptr(next), next.len);
    exchange->backlog_sent += next.len;
    if (exchange->backlog_sent == exchange->backlog.len) {
        buf_truncate(&exchange->backlog, 0);
        exchange->backlog_sent = 0;
    }
    return (ssize_t)next.len;
}

/* Returns false if nobody reads the stream. */
static bool ready_stream(struct exchange *exchange)
{
    if (!exchange->streaming) {
        exchange->streaming = true;
        /* For nginx in front. */
        http_add_header(&exchange->request, "X-Accel-Buffering", STR("no"));
        set_response(exchange, MHD_HTTP_OK, "text/event-stream",
                     MHD_create_response_from_callback(MHD_SIZE_UNKNOWN, STREAM_BLOCK_BYTES,
                                                       read_backlog, exchange, NULL));
    }
    if (!exchange->mhd)
        return false;
    if (exchange->backlog.len > STREAM_BACKLOG_MAX) {
        exchange_hang_up(exchange);
        return false;
    }
    return true;
}

static void send_last_line(struct exchange *exchange, struct str field, struct str value)
{
    buf_add(&exchange->backlog, field);
    buf_add(&exchange->backlog, value);
    buf_add(&exchange->backlog, STR("\n\n"));
    if (exchange->silence_ms)
        timer_start(&exchange->silence, exchange->silence_ms);
    exchange_wake(exchange);
}

void http_send_event(struct http_request *request, const char *name, struct str data)
{
    struct exchange *exchange = exchange_of(request);
    if (!ready_stream(exchange))
        return;
    if (name)
        buf_printf(&exchange->backlog, "event: %s\n", name);
    send_last_line(exchange, STR("data: "), data);
}

void http_end_events(struct http_request *request)
{
    end_answer(exchange_of(request));
}

static void on_silence(void *exchange)
{
    if (ready_stream(exchange))
        send_last_line(exchange, STR(": "), STR("keep-alive"));
}

void http_keep_events_alive(struct http_request *request, struct event_base *loop,
                            int64_t silence_ms)
{
    struct exchange *exchange = exchange_of(request);
    exchange->silence_ms = silence_ms;
    timer_init(&exchange->silence, loop, on_silence, exchange);
    timer_start(&exchange->silence, silence_ms);
}

bool http_is_streaming(const struct http_request *request)
{
    return exchange_of((struct http_request *)request)->streaming;
}

void http_refuse_method(struct http_request *request, const char *allowed)
{
    http_add_header(request, "Allow", str_from(allowed));
    http_refuse(request, MHD_HTTP_METHOD_NOT_ALLOWED, "method_not_allowed",
                "this endpoint takes %s", allowed);
}
