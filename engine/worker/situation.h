/* Tells the model when it is, who is writing, and who gets what it writes. What holds for a whole
 * conversation ends the system prompt. What changes goes with each message, where it leaves the
 * provider's cache whole. */
#ifndef OCL_WORKER_SITUATION_H
#define OCL_WORKER_SITUATION_H

#include "engine/wire/protocol.h"

/* Appends the inside of a JSON string. The zone may be empty. */
void situation_write(struct buf *out, const struct turn_request *turn, struct str zone);

/* For the user's message: the local time, and outside a room the sender's name. */
struct str situation_stamp(struct arena *arena, const struct turn_request *turn);

#endif
