/* What a link delivers is exactly what its peer sent, and a record has only one encoding. */
#include "tests/fuzz/fuzz.h"

#include "engine/memory/order.h"
#include "engine/sandbox/launch.h"
#include "engine/sandbox/request.h"
#include "engine/wire/github/request.h"
#include "engine/wire/link.h"
#include "engine/wire/service_requests.h"
#include "stdlib/base/file.h"

#include <sys/socket.h>

struct frame_header {
    uint32_t length;
    uint32_t type;
};

struct receiver {
    struct str expected;
    bool ended;
};

static void require_encoding(const struct record *record, const void *value, struct str expected)
{
    AUTO(buf_release) struct buf bytes = {0};
    record_encode(&bytes, record, value);
    REQUIRE(str_eq(buf_str(&bytes), expected));
}

static void on_message(void *context, const void *message)
{
    struct receiver *receiver = context;
    struct frame_header header;
    REQUIRE(receiver->expected.len >= sizeof header);
    memcpy(&header, receiver->expected.ptr, sizeof header);
    struct str rest = str_skip(receiver->expected, sizeof header);
    require_encoding(message_records[header.type], message, str_first(rest, header.length));
    receiver->expected = str_skip(rest, header.length);
}

static void on_end(void *context, UNUSED bool violation)
{
    struct receiver *receiver = context;
    REQUIRE(!receiver->ended);
    receiver->ended = true;
}

static void send_over_link(struct str input)
{
    static struct event_base *loop;
    if (!loop)
        loop = loop_new();
    struct link_handlers handlers = {.on_end = on_end};
    for (size_t i = 0; i < COUNT_OF(handlers.on); i++)
        handlers.on[i] = on_message;

    int ends[2];
    struct error error;
    struct receiver receiver = {.expected = input};
    REQUIRE(socketpair(AF_UNIX, SOCK_STREAM, 0, ends) == 0);
    struct link *link = link_open(loop, ends[0], &handlers, &receiver);
    while (input.len && !receiver.ended) {
        REQUIRE(fd_write_all(ends[1], fuzz_take_piece(&input), &error));
        event_base_loop(loop, EVLOOP_ONCE);
    }
    fd_close(&ends[1]);
    while (!receiver.ended)
        event_base_loop(loop, EVLOOP_ONCE);
    link_close(link);
}

/* These travel inside a message, or in a file of their own. */
static void read_as_payload(struct str input)
{
    static const struct record *const records[] = {
        &github_request_record, &launch_record,          &memory_order_record,
        &message_order_record,  &process_request_record, &session_order_record,
    };
    AUTO(arena_release) struct arena arena = {0};
    for (size_t i = 0; i < COUNT_OF(records); i++) {
        void *value = arena_alloc(&arena, 1, records[i]->size);
        if (record_decode(input, records[i], &arena, value))
            require_encoding(records[i], value, input);
    }
}

void fuzz_one(struct str input)
{
    send_over_link(input);
    read_as_payload(str_skip(input, sizeof(struct frame_header)));
}
