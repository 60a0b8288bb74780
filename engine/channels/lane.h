/* The sending side of the outbox. A lane exists for a chat while it has parts that this node is to
 * send. */
#ifndef OCL_CHANNELS_LANE_H
#define OCL_CHANNELS_LANE_H

#include "engine/channels/destination.h"
#include "stdlib/base/map.h"

struct lanes {
    struct outbox *outbox;
    struct map by_chat;
};

/* Says that the chat may have a new part. */
void lanes_kick(struct lanes *lanes, const struct destination *to);
void lanes_wake(struct lanes *lanes);
void lanes_halt(struct lanes *lanes);
bool lanes_busy(const struct lanes *lanes);

/* The backend must not call back afterwards. */
void lanes_release(struct lanes *lanes);

#endif
