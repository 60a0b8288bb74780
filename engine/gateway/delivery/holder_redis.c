/* The holders of a node in a cluster; see holders.lua. */
#include "engine/gateway/delivery/accounts.h"

#include <stdlib.h>

static struct cluster *cluster_of(const struct holder *holder)
{
    return holder->holders->runtime->cluster;
}

static void on_heir(void *holder, const redisReply *reply, const struct error *error)
{
    if (!error)
        holder_on_heir(holder, redis_int(reply));
}

static void look_for_heir(struct holder *holder)
{
    if (holder->account && !holder_is_fit(holder))
        cluster_call(cluster_of(holder), "holder_has_heir", WORDS(holder->name), on_heir, holder);
}

static void announce(struct holder *holder)
{
    const struct account *account = holder->account;
    if (account)
        cluster_call(cluster_of(holder), "holder_announce",
                     WORDS(holder->name, FLAG(holder_is_fit(holder)),
                           str_from(account_health_names[account->health]), account->problem),
                     NULL, NULL);
    else
        cluster_call(cluster_of(holder), "holder_withdraw", WORDS(holder->name), NULL, NULL);
    look_for_heir(holder);
}

static void announce_all(void *context)
{
    const struct holders *holders = context;
    size_t cursor = 0;
    for (struct holder *holder; (holder = map_next(&holders->by_name, &cursor));)
        announce(holder);
}

static void on_heirs_changed(void *context, struct str name)
{
    const struct holders *holders = context;
    struct holder *holder = map_get(&holders->by_name, name);
    if (holder)
        look_for_heir(holder);
}

static void watch(struct holders *holders)
{
    holders->watcher = (struct cluster_watcher){.on[CLUSTER_JOINED] = announce_all,
                                                .topic = "heirs",
                                                .on_message = on_heirs_changed,
                                                .context = holders};
    cluster_watch(holders->runtime->cluster, &holders->watcher);
}

static void forget(struct holder *holder)
{
    cluster_forget(cluster_of(holder), holder);
}

struct reporting {
    account_reported *put;
    struct buf *out;
};

static void on_report(void *context, const redisReply *reply, const struct error *error)
{
    struct reporting *reporting = context;
    for (size_t i = 0; !error && i < reply->elements; i++) {
        const redisReply *row = reply->element[i];
        struct account_report report = {.in_cluster = true,
                                        .node = redis_text(redis_item(row, 1)),
                                        .health = redis_text(redis_item(row, 2)),
                                        .problem = redis_text(redis_item(row, 3))};
        str_cut(redis_text(redis_item(row, 0)), '/', &report.channel, &report.id);
        reporting->put(reporting->out, &report);
    }
    free(reporting);
}

static void report(const struct accounts *accounts, account_reported *put, struct buf *out)
{
    struct reporting *reporting = NEW(struct reporting);
    *reporting = (struct reporting){put, out};
    cluster_call(accounts->runtime->cluster, "holders", NULL, on_report, reporting);
}

const struct holder_peers holders_in_redis = {
    .report = report,
    .open = watch,
    .announce = announce,
    .forget = forget,
};
