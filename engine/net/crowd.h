/* The connections on which the server waits for a stranger, by the customer that they come from.
 * They cost their owner nothing to hold, so they are the ones to close when there is no room. */
#ifndef OCL_NET_CROWD_H
#define OCL_NET_CROWD_H

#include "stdlib/base/map.h"

#include <netinet/in.h>
#include <sys/queue.h>

/* The zero value is empty. */
struct crowd {
    struct map parties;
};

/* Set address in a zeroed one. */
struct crowd_member {
    struct in6_addr address;
    struct crowd_party *party; /* NULL while it is outside */
    TAILQ_ENTRY(crowd_member) in_party;
};

/* Each does nothing if the member is there already. */
void crowd_join(struct crowd *crowd, struct crowd_member *member);
void crowd_leave(struct crowd *crowd, struct crowd_member *member);

/* The oldest member of the customer that has the most, if that is more than share; else NULL. */
struct crowd_member *crowd_surplus(const struct crowd *crowd, size_t share);

/* It must be empty. */
void crowd_release(struct crowd *crowd);

#endif
