/* The sending side of the outbox. A queue exists for a chat while it has parts that this node is to
 * send. */
#ifndef OCL_GATEWAY_DELIVERY_SEND_QUEUE_H
#define OCL_GATEWAY_DELIVERY_SEND_QUEUE_H

#include "engine/wire/delivery.h"
#include "stdlib/base/map.h"

struct send_queues {
    struct outbox *outbox;
    struct map by_chat;
};

/* Says that the chat may have a new part. */
void send_queues_kick(struct send_queues *queues, const struct destination *to);
void send_queues_wake(struct send_queues *queues);
void send_queues_halt(struct send_queues *queues);
bool send_queues_busy(const struct send_queues *queues);

/* The backend must not call back afterwards. */
void send_queues_release(struct send_queues *queues);

#endif
