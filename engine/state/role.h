/* A duty that one node has at a time, such as holding a bot's socket. A single node has them all.
 * In a cluster the first to ask has it, until it drops it or its membership ends; then the others
 * that want it ask again. What its holder writes is fenced like all else that a member writes. */
#ifndef OCL_STATE_ROLE_H
#define OCL_STATE_ROLE_H

#include "engine/state/cluster/cluster.h"

struct roles;

struct role {
    struct str name; /* borrowed; no two that are wanted have the same */
    void (*on_gained)(struct role *role);
    /* It must stop at once all that the role allowed. It is still wanted. */
    void (*on_lost)(struct role *role);

    struct roles *roles; /* while it is wanted */
    bool held;
};

/* On a single node, on_gained is called before this returns. The role must not move. */
void role_want(struct roles *roles, struct role *role);
/* Lets it go after what was written so far, without a call to on_lost. Accepts one not wanted. */
void role_drop(struct role *role);
/* Whether it is held, under a lease that cannot have run out. */
bool role_is_held(const struct role *role);

/* The cluster is NULL on a single node. */
struct roles *roles_new(struct cluster *cluster);
/* Every role must have been dropped. Accepts NULL. */
void roles_free(struct roles *roles);

#endif
