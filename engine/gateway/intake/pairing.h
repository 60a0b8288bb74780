/* Senders whom the operator has let in under dmPolicy "pairing", and those who have asked. A code
 * lasts an hour, and an account has at most three at a time. Writes join the open batch. */
#ifndef OCL_GATEWAY_INTAKE_PAIRING_H
#define OCL_GATEWAY_INTAKE_PAIRING_H

#include "engine/gateway/runtime/runtime.h"
#include "engine/wire/destination.h"

struct cluster;
struct outbox;
struct pairings;

struct pairing_party {
    struct destination where; /* its chat is empty if the sender cannot be written to */
    struct str sender;
    struct str name;
};

struct pairings *pairings_open(struct runtime *runtime, struct outbox *outbox);
/* Accepts NULL. */
void pairings_close(struct pairings *pairings);

/* In a cluster the answer is good only while the node is ready. */
MUST_USE bool pairing_is_approved(struct pairings *pairings, const struct pairing_party *party,
                                  bool *approved, struct error *error);

/* Gives the sender a code, unless they have one or too many wait, and sends it to them. */
void pairing_offer(struct pairings *pairings, const struct pairing_party *party);

/* These write, and set *count, now or by the next runtime_sync(). */

/* All of them, as items of a JSON array. */
MUST_USE bool pairing_put_list(struct pairings *pairings, struct buf *json, struct error *error);
void pairing_approve(struct pairings *pairings, struct str code, size_t *count);
/* On every account of the channel. */
void pairing_revoke(struct pairings *pairings, struct str channel, struct str sender,
                    size_t *count);

/* For a command: blocks. Leaves out the senders that the cluster knows already. */
MUST_USE bool pairings_copy(struct cluster *to, struct database *from, size_t *copied,
                            struct error *error);

#endif
