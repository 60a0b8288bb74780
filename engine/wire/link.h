/* Typed messages over a stream socket. A frame is its length, its type (4 bytes each) and a record.
 * What is sent in one pass of the loop leaves in one write. */
#ifndef OCL_WIRE_LINK_H
#define OCL_WIRE_LINK_H

#include "engine/os/loop.h"
#include "engine/wire/protocol.h"

struct link;

/* The message is valid only during the call. A handler may close the link. */
typedef void link_handler(void *context, const void *message);

struct link_handlers {
    link_handler *on[MESSAGE_TYPE_COUNT]; /* a type without a handler is a violation */
    /* The peer is gone, or sent what it must not (violation). Nothing more will be delivered; the
     * owner still closes the link. */
    void (*on_end)(void *context, bool violation);
};

/* Takes over fd. */
struct link *link_open(struct event_base *loop, int fd, const struct link_handlers *handlers,
                       void *context);
/* Drops what cannot be written at once. Accepts NULL. */
void link_close(struct link *link);

void link_send(struct link *link, enum message_type type, const void *message);
void link_send_encoded(struct link *link, enum message_type type, struct str record);

/* LINK_SEND(link, ping, &ping), with the message's type checked. */
#define LINK_SEND(link, name, message)                                                             \
    link_send(link, MESSAGE_##name, (const struct name *){message})

#endif
