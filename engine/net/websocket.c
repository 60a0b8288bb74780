#include "engine/net/websocket.h"

#include "engine/net/websocket_handshake.h"
#include "stdlib/base/random.h"

#include <stdlib.h>
#include <wslay/wslay.h>

#define HEAD_MAX_BYTES (16 * KIB)
#define UNSENT_MAX_BYTES MIB
/* A server that never pauses must not keep the loop to itself. */
#define READ_BYTES_PER_PASS (256 * KIB)

#define LOST "the connection was lost"

struct websocket {
    struct arena arena;
    struct event_base *loop;
    struct websocket_spec spec;
    struct http_call *call;
    CURL *easy;
    struct event *readable;
    struct event *writable;
    struct timer work;
    struct timer deadline;

    struct str accept; /* what the answer to the handshake must hold */
    struct buf unsent;
    struct buf head;                /* that answer, and then the frames that came with it */
    wslay_event_context_ptr frames; /* NULL until the handshake is done */
    size_t read_allowance;

    bool greeted;
    bool pinged;
    uint32_t silence_ms;

    const char *failure;
    unsigned close_code;
    bool in_callback;
    bool abandoned; /* it was closed during a callback */
};

static void destroy(struct websocket *socket)
{
    if (socket->readable) {
        event_free(socket->readable);
        event_free(socket->writable);
    }
    wslay_event_context_free(socket->frames);
    http_call_cancel(socket->call);
    timer_release(&socket->work);
    timer_release(&socket->deadline);
    buf_release(&socket->unsent);
    buf_release(&socket->head);
    arena_release(&socket->arena);
    free(socket);
}

static void fail(struct websocket *socket, const char *reason)
{
    if (!socket->failure)
        socket->failure = reason;
    timer_soon(&socket->work);
}

static void flush(struct websocket *socket)
{
    if (socket->frames && wslay_event_send(socket->frames) != 0)
        fail(socket, LOST);
    CURLcode code = CURLE_OK;
    while (socket->unsent.len && code == CURLE_OK) {
        size_t sent = 0;
        code = curl_easy_send(socket->easy, socket->unsent.data, socket->unsent.len, &sent);
        buf_drop(&socket->unsent, sent);
    }
    if (socket->unsent.len > UNSENT_MAX_BYTES)
        fail(socket, "the server does not read");
    else if (code == CURLE_AGAIN)
        event_add(socket->writable, NULL);
    else if (code != CURLE_OK)
        fail(socket, LOST);
}

static void expect_life(struct websocket *socket)
{
    socket->pinged = false;
    if (socket->silence_ms)
        timer_start(&socket->deadline, socket->silence_ms / 2);
}

/* 0 if nothing has come, or the connection has failed. */
static size_t read_some(struct websocket *socket, void *bytes, size_t room)
{
    size_t count = 0;
    CURLcode code = curl_easy_recv(socket->easy, bytes, room, &count);
    if (count)
        expect_life(socket);
    else if (code != CURLE_AGAIN)
        fail(socket, LOST);
    return count;
}

static ssize_t give_bytes(wslay_event_context_ptr frames, uint8_t *bytes, size_t room,
                          UNUSED int flags, void *context)
{
    struct websocket *socket = context;
    size_t count = size_min(room, socket->head.len);
    if (count) {
        memcpy(bytes, socket->head.data, count);
        buf_drop(&socket->head, count);
    } else if (socket->read_allowance && !socket->abandoned) {
        count = read_some(socket, bytes, room);
        socket->read_allowance -= size_min(count, socket->read_allowance);
    } else {
        /* TLS may hold bytes that the descriptor no longer shows. */
        timer_start(&socket->work, 1);
    }
    if (!count)
        wslay_event_set_error(frames, WSLAY_ERR_WOULDBLOCK);
    return count ? (ssize_t)count : -1;
}

static ssize_t take_bytes(UNUSED wslay_event_context_ptr frames, const uint8_t *bytes, size_t count,
                          UNUSED int flags, void *context)
{
    struct websocket *socket = context;
    buf_add(&socket->unsent, (struct str){(const char *)bytes, count});
    return (ssize_t)count;
}

static int make_mask(UNUSED wslay_event_context_ptr frames, uint8_t *mask, size_t count,
                     UNUSED void *context)
{
    random_bytes(mask, count);
    return 0;
}

static void on_frames(UNUSED wslay_event_context_ptr frames,
                      const struct wslay_event_on_msg_recv_arg *message, void *context)
{
    struct websocket *socket = context;
    if (message->opcode == WSLAY_CONNECTION_CLOSE) {
        socket->close_code = message->status_code;
        fail(socket, "the server closed the connection");
    } else if (message->opcode == WSLAY_TEXT_FRAME && !socket->abandoned) {
        socket->spec.on_message(socket->spec.context, socket,
                                (struct str){(const char *)message->msg, message->msg_length});
    }
}

static void read_handshake(struct websocket *socket)
{
    static const struct wslay_event_callbacks callbacks = {.recv_callback = give_bytes,
                                                           .send_callback = take_bytes,
                                                           .genmask_callback = make_mask,
                                                           .on_msg_recv_callback = on_frames};
    static const struct str blank_line = STR_INIT("\r\n\r\n");
    struct buf *head = &socket->head;
    const char *end = NULL;
    while (!end && head->len < HEAD_MAX_BYTES) {
        size_t count = read_some(socket, buf_reserve(head, KIB), KIB);
        if (!count)
            return;
        buf_advance(head, count);
        end = memmem(head->data, head->len, blank_line.ptr, blank_line.len);
    }
    size_t len = end ? (size_t)(end - head->data) : 0;
    if (!websocket_handshake_accepted(str_first(buf_str(head), len), socket->accept,
                                      &socket->arena)) {
        fail(socket, "the server did not accept the WebSocket handshake");
        return;
    }
    buf_drop(head, len + blank_line.len);
    if (wslay_event_context_client_init(&socket->frames, &callbacks, socket) != 0)
        out_of_memory();
    wslay_event_config_set_max_recv_msg_length(socket->frames, socket->spec.max_message);
}

static void read_frames(struct websocket *socket)
{
    socket->read_allowance = READ_BYTES_PER_PASS;
    if (wslay_event_recv(socket->frames) != 0 || !wslay_event_get_read_enabled(socket->frames))
        fail(socket, "the server sent a malformed or oversized message");
}

static void work(void *context)
{
    struct websocket *socket = context;
    socket->in_callback = true;
    if (!socket->failure && !socket->frames)
        read_handshake(socket);
    /* Also after a failed send, since the server may have said why it went. */
    if (socket->frames)
        read_frames(socket);
    flush(socket);
    if (socket->failure && !socket->abandoned)
        socket->spec.on_end(socket->spec.context, socket, socket->close_code, socket->failure);
    socket->in_callback = false;
    if (socket->failure || socket->abandoned)
        destroy(socket);
}

static void on_ready(UNUSED int fd, UNUSED short what, void *socket)
{
    work(socket);
}

static void on_deadline(void *context)
{
    struct websocket *socket = context;
    if (!socket->greeted || socket->pinged) {
        fail(socket, socket->greeted ? "the server went silent" : "the server sent no greeting");
        return;
    }
    expect_life(socket);
    socket->pinged = true;
    wslay_event_queue_msg(socket->frames, &(struct wslay_event_msg){.opcode = WSLAY_PING});
    flush(socket);
}

static void on_connected(void *context, UNUSED struct http_call *call,
                         const struct http_result *result)
{
    struct websocket *socket = context;
    curl_socket_t fd = CURL_SOCKET_BAD;
    if (result->failure)
        socket->call = NULL;
    else
        curl_easy_getinfo(socket->easy, CURLINFO_ACTIVESOCKET, &fd);
    if (fd == CURL_SOCKET_BAD) {
        fail(socket, result->failure ? result->failure : LOST);
        return;
    }
    socket->readable = loop_watch(socket->loop, fd, on_ready, socket);
    socket->writable = allocated(event_new(socket->loop, fd, EV_WRITE, on_ready, socket));
    socket->accept = websocket_handshake_write(&socket->unsent, socket->spec.url, &socket->arena);
    flush(socket);
}

static void configure(void *context, CURL *easy)
{
    struct websocket *socket = context;
    socket->easy = easy;
    curl_easy_setopt(easy, CURLOPT_HTTP_VERSION, (long)CURL_HTTP_VERSION_1_1);
    curl_easy_setopt(easy, CURLOPT_HTTPPROXYTUNNEL, 1L);
}

struct websocket *websocket_open(struct event_base *loop, struct http_client *client,
                                 const struct websocket_spec *spec)
{
    struct websocket *socket = NEW(struct websocket);
    socket->loop = loop;
    socket->spec = *spec;
    timer_init(&socket->work, loop, work, socket);
    timer_init(&socket->deadline, loop, on_deadline, socket);
    timer_start(&socket->deadline, spec->greeting_ms);
    if (!str_starts_with(spec->url, STR("ws://")) && !str_starts_with(spec->url, STR("wss://"))) {
        fail(socket, "the address is not that of a WebSocket");
        return socket;
    }
    socket->spec.url =
        arena_printf(&socket->arena, "http%.*s", STR_ARG(str_skip(spec->url, strlen("ws"))));
    socket->call = http_call_start(client, &(struct http_spec){.url = socket->spec.url,
                                                               .proxy = spec->proxy,
                                                               .silence_ms = spec->greeting_ms,
                                                               .connect_only = true,
                                                               .configure = configure,
                                                               .on_done = on_connected,
                                                               .context = socket});
    return socket;
}

void websocket_greeted(struct websocket *socket, uint32_t silence_ms)
{
    socket->greeted = true;
    socket->silence_ms = silence_ms;
    timer_stop(&socket->deadline);
    expect_life(socket);
}

void websocket_send(struct websocket *socket, struct str text)
{
    /* It refuses only once the socket is closing. */
    wslay_event_queue_msg(
        socket->frames,
        &(struct wslay_event_msg){WSLAY_TEXT_FRAME, (const uint8_t *)text.ptr, text.len});
    timer_soon(&socket->work);
}

void websocket_close(struct websocket *socket, unsigned code)
{
    if (!socket)
        return;
    socket->abandoned = true;
    if (socket->frames) {
        /* wslay would send the close frame ahead of the messages that wait. */
        flush(socket);
        wslay_event_queue_close(socket->frames, (uint16_t)code, NULL, 0);
        flush(socket);
    }
    if (!socket->in_callback)
        destroy(socket);
}
