/* Where a message goes. */
#ifndef OCL_WIRE_DESTINATION_H
#define OCL_WIRE_DESTINATION_H

#include "stdlib/base/record.h"

struct destination {
    struct str channel; /* empty for nowhere */
    struct str account;
    struct str chat;     /* the channel's own id for it */
    struct str thread;   /* within that chat; may be empty */
    struct str reply_to; /* the message that this one answers; may be empty */
};

extern const struct record destination_record;

#endif
