/* The seats of a node in a cluster; see seats.lua. */
#include "engine/channels/accounts.h"
#include "engine/cluster/copy.h"

#include <stdlib.h>

static struct cluster *cluster_of(const struct seat *seat)
{
    return seat->seats->gateway->cluster;
}

static void on_note(void *seat, const redisReply *reply, const struct error *error)
{
    if (!error)
        seat_on_note(seat, redis_text(reply));
}

static void load_note(struct seat *seat)
{
    cluster_call(cluster_of(seat), "seat_load_note", WORDS(seat->name), on_note, seat);
}

/* A write that fails costs the role, and the note is then loaded afresh. */
static void save_note(struct seat *seat, struct str note)
{
    if (!str_eq(note, seat->note))
        cluster_call(cluster_of(seat), "seat_save_note", WORDS(seat->name, note), NULL, NULL);
}

static void on_heir(void *seat, const redisReply *reply, const struct error *error)
{
    if (!error)
        seat_on_heir(seat, redis_int(reply));
}

static void look_for_heir(struct seat *seat)
{
    if (seat->account && !seat_is_fit(seat))
        cluster_call(cluster_of(seat), "seat_has_heir", WORDS(seat->name), on_heir, seat);
}

static void announce(struct seat *seat)
{
    const struct account *account = seat->account;
    if (account)
        cluster_call(cluster_of(seat), "seat_announce",
                     WORDS(seat->name, FLAG(seat_is_fit(seat)),
                           str_from(account_health_names[account->health]), account->problem),
                     NULL, NULL);
    else
        cluster_call(cluster_of(seat), "seat_withdraw", WORDS(seat->name), NULL, NULL);
    look_for_heir(seat);
}

static void announce_all(void *context)
{
    const struct seats *seats = context;
    size_t cursor = 0;
    for (struct seat *seat; (seat = map_next(&seats->by_name, &cursor));)
        announce(seat);
}

static void on_heirs_changed(void *context, struct str name)
{
    const struct seats *seats = context;
    struct seat *seat = map_get(&seats->by_name, name);
    if (seat)
        look_for_heir(seat);
}

static void watch(struct seats *seats)
{
    seats->watcher = (struct cluster_watcher){.on[CLUSTER_JOINED] = announce_all,
                                              .topic = "heirs",
                                              .on_message = on_heirs_changed,
                                              .context = seats};
    cluster_watch(seats->gateway->cluster, &seats->watcher);
}

static void forget(struct seat *seat)
{
    cluster_forget(cluster_of(seat), seat);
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
    cluster_call(accounts->gateway->cluster, "seats", NULL, on_report, reporting);
}

const struct seat_backend seats_in_redis = {
    .load_note = load_note,
    .save_note = save_note,
    .report = report,
    .open = watch,
    .announce = announce,
    .forget = forget,
};

bool accounts_copy_notes(struct cluster *to, struct database *from, size_t *copied,
                         struct error *error)
{
    return cluster_copy_rows(to, "seat_import_note", from,
                             "SELECT channel || '/' || account, note FROM account_notes", copied,
                             error);
}
