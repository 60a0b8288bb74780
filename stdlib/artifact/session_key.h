/* The name of the conversation that a routed message belongs to. */
#ifndef OCL_ARTIFACT_SESSION_KEY_H
#define OCL_ARTIFACT_SESSION_KEY_H

#include "stdlib/artifact/layout.h"

/* The channel and the account are normalised, and the row has an agent. */
void session_key_write(const struct artifact *artifact, const struct stored_row *row,
                       struct str channel, struct str account, const struct peer *peer,
                       struct route *route);

/* The name that an identity link gives this folded id, or empty. */
struct str session_key_link(const struct artifact *artifact, struct str channel, struct str id);

#endif
