/* Reads server-sent events from a stream that arrives in arbitrary pieces. */
#ifndef OCL_NET_SSE_H
#define OCL_NET_SSE_H

#include "stdlib/base/buf.h"

#define SSE_EVENT_MAX_BYTES (8 * MIB)

/* The zero value is ready for use. */
struct sse_reader {
    struct buf line; /* a line whose end has not come yet */
    struct buf data;
    bool after_carriage_return;
    bool bare_lines; /* set it for JSON Lines, where each line is an event */
};

/* Gets an event's data. Returning false stops the reading. */
typedef bool sse_handler(void *context, struct str data);

/* False if the handler stopped it, or an event is over the limit. */
MUST_USE bool sse_feed(struct sse_reader *reader, struct str bytes, sse_handler *handler,
                       void *context);
void sse_release(struct sse_reader *reader);

#endif
