#include "engine/state/role.h"

#include "stdlib/base/map.h"

#include <stdlib.h>

struct roles {
    struct cluster *cluster; /* NULL on a single node */
    struct cluster_watcher watcher;
    struct map wanted;
};

static void on_claimed(void *context, const redisReply *reply, const struct error *error)
{
    struct role *role = context;
    if (!error && redis_int(reply) && !role->held) {
        role->held = true;
        role->on_gained(role);
    }
}

static void claim(struct role *role)
{
    cluster_call(role->roles->cluster, "role_claim", WORDS(role->name), on_claimed, role);
}

static void claim_all(void *context)
{
    const struct roles *roles = context;
    size_t cursor = 0;
    for (struct role *role; (role = map_next(&roles->wanted, &cursor));)
        claim(role);
}

static void on_vacancy(void *context, struct str name)
{
    const struct roles *roles = context;
    struct role *role = map_get(&roles->wanted, name);
    if (role)
        claim(role);
}

/* A holder that is told may drop roles, so they are looked up by name. */
static void lose_all(void *context)
{
    const struct roles *roles = context;
    AUTO(arena_release) struct arena arena = {0};
    struct strs names = {0};
    size_t cursor = 0;
    for (const struct role *role; (role = map_next(&roles->wanted, &cursor));)
        strs_push(&arena, &names, arena_copy(&arena, role->name));
    VEC_EACH (name, &names) {
        struct role *role = map_get(&roles->wanted, *name);
        if (role && role->held) {
            role->held = false;
            role->on_lost(role);
        }
    }
}

void role_want(struct roles *roles, struct role *role)
{
    role->roles = roles;
    role->held = !roles->cluster;
    if (role->held) {
        role->on_gained(role);
        return;
    }
    map_put(&roles->wanted, role->name, role);
    if (cluster_is_member(roles->cluster))
        claim(role);
}

void role_drop(struct role *role)
{
    struct roles *roles = role->roles;
    if (roles && roles->cluster) {
        map_remove(&roles->wanted, role->name);
        cluster_forget(roles->cluster, role);
        cluster_call(roles->cluster, "role_drop", WORDS(role->name), NULL, NULL);
    }
    role->roles = NULL;
    role->held = false;
}

bool role_is_held(const struct role *role)
{
    return role->held && (!role->roles->cluster || cluster_is_member(role->roles->cluster));
}

struct roles *roles_new(struct cluster *cluster)
{
    struct roles *roles = NEW(struct roles);
    roles->cluster = cluster;
    roles->watcher = (struct cluster_watcher){.on[CLUSTER_JOINED] = claim_all,
                                              .on[CLUSTER_LOST] = lose_all,
                                              .topic = "vacancy",
                                              .on_message = on_vacancy,
                                              .context = roles};
    if (roles->cluster)
        cluster_watch(roles->cluster, &roles->watcher);
    return roles;
}

void roles_free(struct roles *roles)
{
    if (roles)
        map_release(&roles->wanted);
    free(roles);
}
