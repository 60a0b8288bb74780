/* What the message tool asks of the gateway. An empty field means that of the turn's own
 * conversation. */
#ifndef OCL_CHANNELS_MESSAGE_ORDER_H
#define OCL_CHANNELS_MESSAGE_ORDER_H

#include "engine/channels/destination.h"

struct message_order {
    struct destination to;
    struct str text;
};

extern const struct record message_order_record;

#endif
