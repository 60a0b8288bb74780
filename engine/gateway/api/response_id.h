/* The id of a response says where its turn is stored, so any node can go on from it with no table
 * of its own. It need not be secret: its holder has the token, and may name any session anyway. */
#ifndef OCL_GATEWAY_API_RESPONSE_ID_H
#define OCL_GATEWAY_API_RESPONSE_ID_H

#include "engine/wire/protocol.h"

/* Without a prefix such as "resp_", so that the response's items can share it. */
struct str response_id_make(struct arena *arena, const struct turn_request *turn);

/* Makes the turn follow the one that had this id. False if it is none of ours. */
MUST_USE bool response_id_follow(struct str id, struct arena *arena, struct turn_request *turn);

#endif
