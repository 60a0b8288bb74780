/* The pairings of a cluster; see pairings.lua. */
#include "engine/gateway/intake/pairing_backend.h"
#include "engine/os/clock.h"
#include "engine/state/cluster/copy.h"
#include "stdlib/base/json_writer.h"

#include <stdlib.h>

/* A pairing as the operations return it. */
enum column { CHANNEL, ACCOUNT, SENDER, NAME, CHAT, CODE, ASKED, IS_NEW };

static struct str column(const redisReply *row, enum column which)
{
    return redis_text(redis_item(row, which));
}

static struct pairing_party party_in(const redisReply *row)
{
    return (struct pairing_party){
        {column(row, CHANNEL), column(row, ACCOUNT), .chat = column(row, CHAT)},
        column(row, SENDER),
        column(row, NAME)};
}

#define CODE_MS(pairings) NUMBER(runtime_limits((pairings)->runtime)->pairing_code_ms)

static void remember(struct pairings *pairings, struct str party)
{
    if (map_get(&pairings->approved, party))
        return;
    struct str *kept = NEW(struct str);
    *kept = str_clone(party);
    map_put(&pairings->approved, *kept, kept);
}

static void free_party(struct str *kept)
{
    str_free(kept);
    free(kept);
}

static void forget(struct pairings *pairings, struct str party)
{
    struct str *kept = map_get(&pairings->approved, party);
    if (kept) {
        map_remove(&pairings->approved, party);
        free_party(kept);
    }
}

static void forget_all(struct pairings *pairings)
{
    size_t cursor = 0;
    for (struct str *kept; (kept = map_next(&pairings->approved, &cursor));)
        free_party(kept);
    map_release(&pairings->approved);
    pairings->approved = (struct map){0};
}

static void on_loaded(void *context, const redisReply *reply, const struct error *error)
{
    struct pairings *pairings = context;
    pairings->loads--;
    if (error)
        return;
    forget_all(pairings);
    for (size_t i = 0; i < reply->elements; i++)
        remember(pairings, redis_text(reply->element[i]));
}

static void load(void *context)
{
    struct pairings *pairings = context;
    pairings->loads++;
    cluster_call(pairings->runtime->cluster, "pairing_approved", NULL, on_loaded, pairings);
}

/* A load that is under way may be older than the change, and would undo it. */
static void on_change(void *context, struct str change)
{
    struct pairings *pairings = context;
    if (pairings->loads)
        load(pairings);
    (str_starts_with(change, STR("+")) ? remember : forget)(pairings, str_skip(change, 1));
}

static void expire_codes(void *context)
{
    const struct pairings *pairings = context;
    cluster_call(pairings->runtime->cluster, "pairing_expire", WORDS(CODE_MS(pairings)), NULL,
                 NULL);
}

static void watch(struct pairings *pairings)
{
    pairings->watcher = (struct cluster_watcher){.on[CLUSTER_JOINED] = load,
                                                 .on[CLUSTER_BEAT] = expire_codes,
                                                 .topic = "pairing",
                                                 .on_message = on_change,
                                                 .context = pairings};
    cluster_watch(pairings->runtime->cluster, &pairings->watcher);
}

static bool is_approved(struct pairings *pairings, const struct pairing_party *party,
                        bool *approved, UNUSED struct error *error)
{
    AUTO(buf_release) struct buf key = {0};
    buf_printf(&key, "%.*s/%.*s/", STR_ARG(party->where.channel), STR_ARG(party->where.account));
    buf_add(&key, party->sender);
    *approved = map_get(&pairings->approved, buf_str(&key)) != NULL;
    return true;
}

/* A code that the sender has already comes back too: the node that gave it may have died before
 * it could say so. */
static void on_offered(void *pairings, const redisReply *row, const struct error *error)
{
    if (error || !column(row, CODE).len)
        return;
    struct pairing_party party = party_in(row);
    pairing_on_code(pairings, &party, column(row, CODE), redis_int(redis_item(row, IS_NEW)));
}

static void offer(struct pairings *pairings, const struct pairing_party *party, struct str code)
{
    expire_codes(pairings);
    cluster_call(pairings->runtime->cluster, "pairing_offer",
                 WORDS(NUMBER(PAIRING_MOST_WAITING), party->where.channel, party->where.account,
                       party->sender, party->name, party->where.chat, code),
                 on_offered, pairings);
}

struct approval {
    struct pairings *pairings;
    size_t *count;
};

static void on_approved(void *context, const redisReply *row, const struct error *error)
{
    struct approval *approval = context;
    *approval->count = !error && column(row, CHANNEL).len;
    if (*approval->count) {
        struct pairing_party party = party_in(row);
        pairing_on_approved(approval->pairings, &party.where);
    }
    free(approval);
}

static void approve(struct pairings *pairings, struct str code, size_t *count)
{
    struct approval *approval = NEW(struct approval);
    approval->pairings = pairings;
    approval->count = count;
    expire_codes(pairings);
    cluster_call(pairings->runtime->cluster, "pairing_approve", WORDS(code), on_approved, approval);
}

static void on_revoked(void *count, const redisReply *reply, const struct error *error)
{
    *(size_t *)count = error ? 0 : (size_t)redis_int(reply);
}

static void revoke_sender(struct pairings *pairings, struct str channel, struct str sender,
                          size_t *count)
{
    cluster_call(pairings->runtime->cluster, "pairing_revoke", WORDS(channel, sender), on_revoked,
                 count);
}

static void on_list(void *json, const redisReply *reply, const struct error *error)
{
    for (size_t i = 0; !error && i < reply->elements; i++) {
        const redisReply *row = reply->element[i];
        json_open_object(json, NULL);
        json_put_str(json, "channel", column(row, CHANNEL));
        json_put_str(json, "account", column(row, ACCOUNT));
        json_put_str(json, "sender", column(row, SENDER));
        json_put_str(json, "name", column(row, NAME));
        json_put_str(json, "state", column(row, CODE).len ? STR("waiting") : STR("approved"));
        json_put_str(json, "code", column(row, CODE));
        json_put_str(json, "asked", CLOCK_TEXT(redis_int(redis_item(row, ASKED))));
        json_close_object(json);
    }
}

static bool put_list(struct pairings *pairings, struct buf *json, UNUSED struct error *error)
{
    expire_codes(pairings);
    cluster_call(pairings->runtime->cluster, "pairing_list", NULL, on_list, json);
    return true;
}

const struct pairing_backend pairings_in_redis = {
    .open = watch,
    .close = forget_all,
    .is_approved = is_approved,
    .offer = offer,
    .approve = approve,
    .revoke = revoke_sender,
    .put_list = put_list,
};

bool pairings_copy(struct cluster *to, struct database *from, size_t *copied, struct error *error)
{
    return cluster_copy_rows(
        to, "pairing_import", from,
        "SELECT channel, account, sender, name, chat, code, asked_ms FROM pairings", copied, error);
}
