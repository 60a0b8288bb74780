/* One person: a sender on a channel, and all the senders that session.identityLinks joins to it. */
#ifndef OCL_CLI_ADMIN_PERSON_H
#define OCL_CLI_ADMIN_PERSON_H

#include "stdlib/artifact/artifact.h"

struct person {
    const struct artifact *artifact;
    struct str channel; /* both folded */
    struct str id;
    struct str link; /* the name that their identity link has, or empty */
};

struct person person_make(const struct artifact *artifact, struct str channel, struct str id,
                          struct arena *arena);

bool person_is(const struct person *person, struct str channel, struct str id);

/* Whether the session is a conversation with them alone, or work that an agent did for one. */
bool person_owns_session(const struct person *person, struct str session);

/* Adds the keys that their usual conversations with an agent would have. Notes and files can
 * outlast a session. */
void person_add_usual_sessions(const struct person *person, struct str agent, struct arena *arena,
                               struct strs *sessions);

#endif
