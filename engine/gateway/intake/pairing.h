/* Senders whom the operator has let in under dmPolicy "pairing", and those who have asked. A code
 * lasts an hour, and an account has at most three at a time. */
#ifndef OCL_GATEWAY_INTAKE_PAIRING_H
#define OCL_GATEWAY_INTAKE_PAIRING_H

#include "engine/gateway/runtime/runtime.h"
#include "engine/wire/delivery.h"

struct outbox;
struct pairings;

struct pairing_party {
    struct destination where; /* its chat is empty if the sender cannot be written to */
    struct str sender;
    struct str name;
};

struct pairings *pairings_open(struct runtime *runtime, struct outbox *outbox);
/* Once the store has given its last answer. Accepts NULL. */
void pairings_close(struct pairings *pairings);

/* In a cluster the answer is good only while the node is ready. */
MUST_USE bool pairing_is_approved(struct pairings *pairings, const struct pairing_party *party,
                                  bool *approved, struct error *error);

/* Gives the sender a code, unless they have one or too many wait, and sends it to them. */
void pairing_offer(struct pairings *pairings, const struct pairing_party *party);

/* Called from the loop, once what was changed is stored. count is that of the pairings concerned.
 */
typedef void pairing_done(void *context, size_t count, const struct error *error);

/* Writes all of them, as items of a JSON array. */
void pairing_list(struct pairings *pairings, struct buf *json, pairing_done *done, void *context);
/* The code may be in either case of letters. */
void pairing_approve(struct pairings *pairings, struct str code, pairing_done *done, void *context);
/* On every account of the channel. */
void pairing_revoke(struct pairings *pairings, struct str channel, struct str sender,
                    pairing_done *done, void *context);

#endif
