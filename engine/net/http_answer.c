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
    exchange_end(exchange_of(request));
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

void http_send_event(struct http_request *request, struct str data)
{
    struct exchange *exchange = exchange_of(request);
    if (!exchange->streaming) {
        exchange->streaming = true;
        http_add_header(request, "X-Accel-Buffering", STR("no")); /* for nginx in front */
        set_response(exchange, MHD_HTTP_OK, "text/event-stream",
                     MHD_create_response_from_callback(MHD_SIZE_UNKNOWN, STREAM_BLOCK_BYTES,
                                                       read_backlog, exchange, NULL));
    }
    if (!exchange->mhd)
        return;
    if (exchange->backlog.len > STREAM_BACKLOG_MAX) {
        exchange_hang_up(exchange);
        return;
    }
    buf_add(&exchange->backlog, STR("data: "));
    buf_add(&exchange->backlog, data);
    buf_add(&exchange->backlog, STR("\n\n"));
    exchange_wake(exchange);
}

bool http_sent_events(const struct http_request *request)
{
    return exchange_of((struct http_request *)request)->streaming;
}

void http_end_events(struct http_request *request)
{
    exchange_end(exchange_of(request));
}
