/* Senders whom the operator has let in under dmPolicy "pairing", and those who have asked. A code
 * lasts an hour, and an account has at most three at a time. Writes join the database's open batch.
 */
#ifndef OCL_GATEWAY_PAIRING_H
#define OCL_GATEWAY_PAIRING_H

#include "engine/channels/destination.h"
#include "engine/gateway/gateway.h"

struct pairing_party {
    struct destination where; /* its chat is empty if the sender cannot be written to */
    struct str sender;
    struct str name;
};

bool pairing_is_approved(struct gateway *gateway, const struct pairing_party *party);

/* Gives the sender a code, unless they have one or too many wait, and sends it to them. */
void pairing_offer(struct gateway *gateway, const struct pairing_party *party);

/* Writes all of them as items of a JSON array. */
void pairing_put_list(struct gateway *gateway, struct buf *json);

MUST_USE bool pairing_approve(struct gateway *gateway, struct str code, struct error *error);
/* On every account of the channel. */
MUST_USE bool pairing_revoke(struct gateway *gateway, struct str channel, struct str sender,
                             struct error *error);

#endif
