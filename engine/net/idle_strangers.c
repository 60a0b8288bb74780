#include "engine/net/idle_strangers.h"

#include "engine/net/address.h"
#include "stdlib/base/alloc.h"

#include <stdlib.h>

struct stranger_group {
    struct in6_addr address;
    TAILQ_HEAD(, idle_stranger) members;
    size_t count;
};

void idle_strangers_join(struct idle_strangers *strangers, struct idle_stranger *member)
{
    if (member->party)
        return;
    struct stranger_group *party = map_get(&strangers->parties, address_customer(&member->address));
    if (!party) {
        party = NEW(struct stranger_group);
        party->address = member->address;
        TAILQ_INIT(&party->members);
        map_put(&strangers->parties, address_customer(&party->address), party);
    }
    TAILQ_INSERT_TAIL(&party->members, member, in_party);
    party->count++;
    member->party = party;
}

void idle_strangers_leave(struct idle_strangers *strangers, struct idle_stranger *member)
{
    struct stranger_group *party = member->party;
    if (!party)
        return;
    member->party = NULL;
    TAILQ_REMOVE(&party->members, member, in_party);
    if (--party->count == 0) {
        map_remove(&strangers->parties, address_customer(&party->address));
        free(party);
    }
}

struct idle_stranger *idle_strangers_surplus(const struct idle_strangers *strangers, size_t share)
{
    const struct stranger_group *largest = NULL;
    size_t cursor = 0;
    for (const struct stranger_group *party; (party = map_next(&strangers->parties, &cursor));) {
        if (party->count > (largest ? largest->count : share))
            largest = party;
    }
    return largest ? TAILQ_FIRST(&largest->members) : NULL;
}

void idle_strangers_release(struct idle_strangers *strangers)
{
    map_release(&strangers->parties);
}
