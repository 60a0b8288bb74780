#include "engine/gateway/intake/pairing.h"

#include "engine/gateway/delivery/outbox.h"
#include "engine/gateway/dispatch/job.h"
#include "engine/gateway/intake/pairing_backend.h"
#include "engine/os/log.h"
#include "stdlib/base/random.h"

#include <stdlib.h>

enum { CODE_LENGTH = 8 };

bool pairing_is_approved(struct pairings *pairings, const struct pairing_party *party,
                         bool *approved, struct error *error)
{
    return pairings->backend->is_approved(pairings, party, approved, error);
}

/* No two characters of a code look alike. */
void pairing_offer(struct pairings *pairings, const struct pairing_party *party)
{
    static const char alphabet[] = "ABCDEFGHJKLMNPQRSTUVWXYZ23456789";
    uint8_t random[CODE_LENGTH];
    char code[CODE_LENGTH];
    random_bytes(random, sizeof random);
    for (size_t i = 0; i < CODE_LENGTH; i++)
        code[i] = alphabet[random[i] % (sizeof alphabet - 1)];
    pairings->backend->offer(pairings, party, (struct str){code, sizeof code});
}

static void tell(struct pairings *pairings, struct str key, const struct destination *to,
                 struct str text)
{
    if (to->chat.len)
        outbox_add(pairings->outbox, key, to, text);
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

bool pairing_put_list(struct pairings *pairings, struct buf *json, struct error *error)
{
    return pairings->backend->put_list(pairings, json, error);
}

void pairing_approve(struct pairings *pairings, struct str code, size_t *count)
{
    pairings->backend->approve(pairings, code, count);
}

void pairing_revoke(struct pairings *pairings, struct str channel, struct str sender, size_t *count)
{
    pairings->backend->revoke(pairings, channel, sender, count);
}

struct pairings *pairings_open(struct runtime *runtime, struct outbox *outbox)
{
    struct pairings *pairings = NEW(struct pairings);
    pairings->runtime = runtime;
    pairings->outbox = outbox;
    pairings->backend = runtime->cluster ? &pairings_in_redis : &pairings_in_sqlite;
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
