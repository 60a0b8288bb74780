/* A server in a sandbox, with one message on each line of its standard input and output. */
#include "engine/tools/mcp/transport.h"

#include "engine/os/exec.h"
#include "engine/sandbox/process.h"
#include "stdlib/base/file.h"

#include <event2/buffer.h>
#include <event2/bufferevent.h>
#include <stdlib.h>
#include <unistd.h>

#define READ_BYTES (64 * KIB)
#define REMARK_BYTES (8 * KIB)

/* One of the server's outputs. */
struct stream {
    int fd;
    struct event *watch;
    struct buf text;
};

struct stdio_transport {
    struct mcp_transport transport;
    struct mcp_peer *peer;
    struct process *process;
    struct bufferevent *input;
    struct stream output; /* holds a line whose end has not come */
    struct stream errors;
};

/* Returns how much came. */
static size_t stream_read(struct stream *stream)
{
    ssize_t got = read(stream->fd, buf_reserve(&stream->text, READ_BYTES), READ_BYTES);
    size_t count = got > 0 ? (size_t)got : 0;
    buf_advance(&stream->text, count);
    if (got == 0)
        event_del(stream->watch);
    return count;
}

static void stream_release(struct stream *stream)
{
    if (stream->watch)
        event_free(stream->watch);
    fd_close(&stream->fd);
    buf_release(&stream->text);
}

static void on_output(UNUSED int fd, UNUSED short what, void *context)
{
    struct stdio_transport *stdio = context;
    struct buf *text = &stdio->output.text;
    size_t searched = text->len;
    size_t start = 0;
    stream_read(&stdio->output);
    for (const char *end; (end = memchr(text->data + searched, '\n', text->len - searched));) {
        searched = (size_t)(end - text->data) + 1;
        stdio->peer->on_message(stdio->peer, (struct str){text->data + start, searched - start});
        start = searched;
    }
    if (start)
        buf_drop(text, start);
    if (text->len > MCP_MESSAGE_MAX_BYTES)
        stdio->peer->on_end(stdio->peer, STR("it sent too large a message"), STR(""));
}

static void on_errors(UNUSED int fd, UNUSED short what, void *context)
{
    struct stream *errors = context;
    stream_read(errors);
    buf_drop(&errors->text, errors->text.len - size_min(errors->text.len, REMARK_BYTES));
}

static void on_ended(void *context, const struct process_result *result)
{
    struct stdio_transport *stdio = context;
    AUTO(arena_release) struct arena arena = {0};
    /* A pipe holds no more than one read takes. */
    on_output(-1, 0, stdio);
    on_errors(-1, 0, &stdio->errors);
    stdio->peer->on_end(stdio->peer,
                        result->ending == PROCESS_EXITED
                            ? arena_printf(&arena, "it ended with status %d", result->status)
                            : str_from(result->cause.message),
                        buf_str(&stdio->errors.text));
}

static void send_line(struct mcp_transport *transport, const struct mcp_outgoing *message)
{
    struct stdio_transport *stdio = CONTAINER_OF(transport, struct stdio_transport, transport);
    if (evbuffer_get_length(bufferevent_get_output(stdio->input)) > MCP_MESSAGE_MAX_BYTES) {
        stdio->peer->on_end(stdio->peer, STR("it does not read its input"), STR(""));
        return;
    }
    bufferevent_write(stdio->input, message->json.ptr, message->json.len);
    bufferevent_write(stdio->input, "\n", 1);
}

static void close_stdio(struct mcp_transport *transport)
{
    struct stdio_transport *stdio = CONTAINER_OF(transport, struct stdio_transport, transport);
    process_release(&stdio->process);
    if (stdio->input)
        bufferevent_free(stdio->input);
    stream_release(&stdio->output);
    stream_release(&stdio->errors);
    free(stdio);
}

struct mcp_transport *mcp_stdio_open(struct mcp_peer *peer, struct error *error)
{
    struct stdio_transport *stdio = NEW(struct stdio_transport);
    *stdio = (struct stdio_transport){
        {.send = send_line, .close = close_stdio}, peer, .output.fd = -1, .errors.fd = -1};
    AUTO(fd_close) int input = -1;
    AUTO(fd_close) int their_input = -1;
    AUTO(fd_close) int their_output = -1;
    AUTO(fd_close) int their_errors = -1;
    if (!pipe_open(&input, &their_input, PIPE_WE_WRITE | PIPE_NONBLOCKING, error) ||
        !pipe_open(&stdio->output.fd, &their_output, PIPE_WE_READ | PIPE_NONBLOCKING, error) ||
        !pipe_open(&stdio->errors.fd, &their_errors, PIPE_WE_READ | PIPE_NONBLOCKING, error)) {
        close_stdio(&stdio->transport);
        return NULL;
    }
    struct event_base *loop = peer->host->loop;
    stdio->input = allocated(bufferevent_socket_new(loop, fd_take(&input), BEV_OPT_CLOSE_ON_FREE));
    stdio->output.watch = loop_watch(loop, stdio->output.fd, on_output, stdio);
    stdio->errors.watch = loop_watch(loop, stdio->errors.fd, on_errors, &stdio->errors);
    struct process_request request = {
        .purpose = PROCESS_MCP_SERVER, .caller = peer->caller, .index = peer->index};
    struct fds fds = {.items = {their_input, their_output, their_errors}, .count = 3};
    stdio->process = process_start(&peer->host->launcher, &request, &fds, on_ended, stdio);
    return &stdio->transport;
}
