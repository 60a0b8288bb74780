/* What goes out to a chat: one message, or a change to one that is there. */
#ifndef OCL_WIRE_DELIVERY_H
#define OCL_WIRE_DELIVERY_H

#include "stdlib/base/record.h"

struct destination {
    struct str channel; /* empty for nowhere */
    struct str account;
    struct str chat;     /* the channel's own id for it */
    struct str thread;   /* within that chat; may be empty */
    struct str reply_to; /* the message that this one answers; may be empty */
};

extern const struct record destination_record;

enum delivery_kind { DELIVERY_POST, DELIVERY_EDIT, DELIVERY_DELETE, DELIVERY_REACT };

struct delivery {
    enum delivery_kind kind;
    struct destination to;
    struct str message; /* the service's id of the one to change, in to.chat; empty for a post */
    struct str text;    /* Markdown that fits one message, or an emoji as the service spells it */
};

/* The names are stored. A part that was stored without one is a post. */
struct str delivery_kind_name(enum delivery_kind kind);
enum delivery_kind delivery_kind_named(struct str name);

/* Whether its text is Markdown. */
bool delivery_has_markdown(const struct delivery *delivery);

#endif
