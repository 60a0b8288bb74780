#include "engine/gateway/pairing.h"

#include "engine/channels/outbox.h"
#include "engine/core/log.h"
#include "engine/gateway/job.h"
#include "engine/gateway/pairing_backend.h"
#include "stdlib/base/random.h"

#include <stdlib.h>

enum { CODE_LENGTH = 8 };

bool pairing_is_approved(struct gateway *gateway, const struct pairing_party *party, bool *approved,
                         struct error *error)
{
    return gateway->pairings->backend->is_approved(gateway->pairings, party, approved, error);
}

/* No two characters of a code look alike. */
void pairing_offer(struct gateway *gateway, const struct pairing_party *party)
{
    static const char alphabet[] = "ABCDEFGHJKLMNPQRSTUVWXYZ23456789";
    uint8_t random[CODE_LENGTH];
    char code[CODE_LENGTH];
    random_bytes(random, sizeof random);
    for (size_t i = 0; i < CODE_LENGTH; i++)
        code[i] = alphabet[random[i] % (sizeof alphabet - 1)];
    gateway->pairings->backend->offer(gateway->pairings, party, (struct str){code, sizeof code});
}

static void tell(struct pairings *pairings, struct str key, const struct destination *to,
                 struct str text)
{
    if (to->chat.len)
        outbox_add(pairings->gateway->outbox, key, to, text);
}

void pairing_on_code(struct pairings *pairings, const struct pairing_party *party, struct str code,
                     bool is_new)
{
    AUTO(arena_release) struct arena arena = {0};
    if (is_new)
        log_info("pairing requested", LOG_STR("channel", party->where.channel),
                 LOG_STR("account", party->where.account), LOG_STR("sender", party->sender));
    tell(pairings, arena_printf(&arena, "pairing-%.*s-%.*s", STR_ARG(code), STR_ARG(party->sender)),
         &party->where,
         arena_printf(&arena,
                      "This assistant does not know you yet. Give its operator the code `%.*s`, "
                      "to be used as `ocl-engine pairing approve %.*s`.",
                      STR_ARG(code), STR_ARG(code)));
}

void pairing_on_approved(struct pairings *pairings, const struct destination *where)
{
    AUTO(arena_release) struct arena arena = {0};
    tell(pairings, job_new_turn_key(&arena), where,
         STR("You have been let in. Please send your message again."));
}

bool pairing_put_list(struct gateway *gateway, struct buf *json, struct error *error)
{
    return gateway->pairings->backend->put_list(gateway->pairings, json, error);
}

void pairing_approve(struct gateway *gateway, struct str code, size_t *count)
{
    gateway->pairings->backend->approve(gateway->pairings, code, count);
}

void pairing_revoke(struct gateway *gateway, struct str channel, struct str sender, size_t *count)
{
    gateway->pairings->backend->revoke(gateway->pairings, channel, sender, count);
}

struct pairings *pairings_open(struct gateway *gateway)
{
    struct pairings *pairings = NEW(struct pairings);
    pairings->gateway = gateway;
    pairings->backend = gateway->cluster ? &pairings_in_redis : &pairings_in_sqlite;
    if (pairings->backend->open)
        pairings->backend->open(pairings);
    return pairings;
}

void pairings_close(struct pairings *pairings)
{
    if (pairings && pairings->backend->close)
        pairings->backend->close(pairings);
    free(pairings);
}
