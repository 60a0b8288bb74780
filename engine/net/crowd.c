#include "engine/net/crowd.h"

#include "engine/net/address.h"
#include "stdlib/base/alloc.h"

#include <stdlib.h>

struct crowd_party {
    struct in6_addr address;
    TAILQ_HEAD(, crowd_member) members;
    size_t count;
};

void crowd_join(struct crowd *crowd, struct crowd_member *member)
{
    if (member->party)
        return;
    struct crowd_party *party = map_get(&crowd->parties, address_customer(&member->address));
    if (!party) {
        party = NEW(struct crowd_party);
        party->address = member->address;
        TAILQ_INIT(&party->members);
        map_put(&crowd->parties, address_customer(&party->address), party);
    }
    TAILQ_INSERT_TAIL(&party->members, member, in_party);
    party->count++;
    member->party = party;
}

void crowd_leave(struct crowd *crowd, struct crowd_member *member)
{
    struct crowd_party *party = member->party;
    if (!party)
        return;
    member->party = NULL;
    TAILQ_REMOVE(&party->members, member, in_party);
    if (--party->count == 0) {
        map_remove(&crowd->parties, address_customer(&party->address));
        free(party);
    }
}

struct crowd_member *crowd_surplus(const struct crowd *crowd, size_t share)
{
    const struct crowd_party *largest = NULL;
    size_t cursor = 0;
    for (const struct crowd_party *party; (party = map_next(&crowd->parties, &cursor));) {
        if (party->count > (largest ? largest->count : share))
            largest = party;
    }
    return largest ? TAILQ_FIRST(&largest->members) : NULL;
}

void crowd_release(struct crowd *crowd)
{
    map_release(&crowd->parties);
}
