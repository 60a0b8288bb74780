/* The connections on which the server waits for a stranger, by the customer that they come from.
 * They cost their owner nothing to hold, so they are the ones to close when there is no room. */
#ifndef OCL_NET_IDLE_STRANGERS_H
#define OCL_NET_IDLE_STRANGERS_H

#include "stdlib/base/map.h"

#include <netinet/in.h>
#include <sys/queue.h>

/* The zero value is empty. */
struct idle_strangers {
    struct map parties;
};

/* Set address in a zeroed one. */
struct idle_stranger {
    struct in6_addr address;
    struct stranger_group *party; /* NULL while it is outside */
    TAILQ_ENTRY(idle_stranger) in_party;
};

/* Each does nothing if the member is there already. */
void idle_strangers_join(struct idle_strangers *strangers, struct idle_stranger *member);
void idle_strangers_leave(struct idle_strangers *strangers, struct idle_stranger *member);

/* The oldest member of the customer that has the most, if that is more than share; else NULL. */
struct idle_stranger *idle_strangers_surplus(const struct idle_strangers *strangers, size_t share);

/* It must be empty. */
void idle_strangers_release(struct idle_strangers *strangers);

#endif
