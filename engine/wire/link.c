#include "engine/wire/link.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <unistd.h>

#define FRAME_MAX_BYTES (128 * MIB)
#define READ_BYTES (32 * KIB)
/* A buffer that one large message has stretched beyond this is given back. */
#define KEPT_CAPACITY (128 * KIB)

struct frame_header {
    uint32_t length;
    uint32_t type;
};

struct link {
    int fd;
    struct event *readable;
    struct event *writable;
    struct buf input;
    struct buf output;
    size_t written; /* of output */
    const struct link_handlers *handlers;
    void *context;
    bool delivering;
    bool closed;
};

static void consume(struct buf *buffer, size_t count)
{
    buf_drop(buffer, count);
    if (!buffer->len && buffer->capacity > KEPT_CAPACITY)
        buf_release(buffer);
}

/* Returns whether the socket is full, with more to write. */
static bool flush(struct link *link)
{
    struct str rest = str_skip(buf_str(&link->output), link->written);
    ssize_t sent = rest.len ? send(link->fd, rest.ptr, rest.len, MSG_NOSIGNAL | MSG_DONTWAIT) : 0;
    /* A peer that is gone shows on the reading side, after all that it sent. */
    if (sent < 0)
        sent = errno == EAGAIN || errno == EINTR ? 0 : (ssize_t)rest.len;
    link->written += (size_t)sent;
    if (link->written >= link->output.len / 2) {
        consume(&link->output, link->written);
        link->written = 0;
    }
    return link->output.len > 0;
}

static void on_writable(UNUSED int fd, UNUSED short what, void *context)
{
    struct link *link = context;
    if (flush(link))
        event_add(link->writable, NULL);
}

void link_send_encoded(struct link *link, enum message_type type, struct str record)
{
    if (link->output.len == 0)
        event_active(link->writable, EV_WRITE, 0);
    struct frame_header header = {(uint32_t)record.len, type};
    buf_add(&link->output, (struct str){(const char *)&header, sizeof header});
    buf_add(&link->output, record);
}

void link_send(struct link *link, enum message_type type, const void *message)
{
    AUTO(buf_release) struct buf record = {0};
    record_encode(&record, message_records[type], message);
    link_send_encoded(link, type, buf_str(&record));
}

static void destroy(struct link *link)
{
    event_free(link->readable);
    event_free(link->writable);
    close(link->fd);
    buf_release(&link->input);
    buf_release(&link->output);
    free(link);
}

static bool deliver(struct link *link, uint32_t type, struct str payload)
{
    if (type >= MESSAGE_TYPE_COUNT || !link->handlers->on[type])
        return false;
    AUTO(arena_release) struct arena arena = {0};
    void *message = arena_alloc(&arena, 1, message_records[type]->size);
    if (!record_decode(payload, message_records[type], &arena, message))
        return false;
    link->handlers->on[type](link->context, message);
    return true;
}

static bool deliver_whole_frames(struct link *link)
{
    struct str rest = buf_str(&link->input);
    struct frame_header header;
    while (!link->closed && rest.len >= sizeof header) {
        memcpy(&header, rest.ptr, sizeof header);
        struct str payload = str_first(str_skip(rest, sizeof header), header.length);
        if (header.length > FRAME_MAX_BYTES)
            return false;
        if (payload.len < header.length)
            break;
        if (!deliver(link, header.type, payload))
            return false;
        rest = str_skip(rest, sizeof header + header.length);
    }
    consume(&link->input, link->input.len - rest.len);
    return true;
}

static void on_readable(int fd, UNUSED short what, void *context)
{
    struct link *link = context;
    size_t room = size_max(READ_BYTES, link->input.len / 2);
    ssize_t got = recv(fd, buf_reserve(&link->input, room), room, MSG_DONTWAIT);
    if (got < 0 && (errno == EAGAIN || errno == EINTR))
        return;
    buf_advance(&link->input, got > 0 ? (size_t)got : 0);

    link->delivering = true;
    bool valid = deliver_whole_frames(link);
    link->delivering = false;
    if (link->closed) {
        destroy(link);
    } else if (got <= 0 || !valid) {
        event_del(link->readable);
        link->handlers->on_end(link->context, !valid);
    }
}

struct link *link_open(struct event_base *loop, int fd, const struct link_handlers *handlers,
                       void *context)
{
    struct link *link = NEW(struct link);
    *link = (struct link){.fd = fd, .handlers = handlers, .context = context};
    link->readable = loop_watch(loop, fd, on_readable, link);
    link->writable = allocated(event_new(loop, fd, EV_WRITE, on_writable, link));
    return link;
}

void link_close(struct link *link)
{
    if (!link)
        return;
    flush(link);
    link->closed = true;
    if (!link->delivering)
        destroy(link);
}
