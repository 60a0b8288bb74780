/* The doctor's look at a Redis. It blocks, and writes nothing. */
#ifndef OCL_SESSIONS_REDIS_PROBE_H
#define OCL_SESSIONS_REDIS_PROBE_H

#include "engine/sessions/placement.h"

/* Fails unless the agent's sessions can be listed. */
MUST_USE bool redis_probe_sessions(const struct placement *placement, struct error *error);

struct redis_profile {
    struct str shown;  /* its URL, without a password */
    struct str unfit;  /* why a cluster cannot run on it, or empty */
    struct strs risks; /* each a way in which it may lose what it has acknowledged */
};

/* Fails if it does not answer INFO. */
MUST_USE bool redis_probe_server(struct str url, struct arena *arena, struct redis_profile *profile,
                                 struct error *error);

#endif
