/* An artifact together with its resolved secrets: all that a reload replaces. */
#ifndef OCL_GATEWAY_RUNTIME_DEPLOYMENT_H
#define OCL_GATEWAY_RUNTIME_DEPLOYMENT_H

#include "engine/gateway/runtime/vault.h"

struct deployment {
    struct arena arena;
    struct artifact *artifact;
    const struct settings *settings;
    struct vault *vault;
    struct survey *survey;   /* of the agents' folders; made on first use, in the arena */
    struct str token;        /* the config's, or see token.h */
    struct str bridge_token; /* or empty */
};

/* Loads all of it or nothing, and writes nothing. NULL on failure. */
struct deployment *deployment_load(const char *path, const struct roots *roots,
                                   char *const *environment, struct error *error);

/* Accepts NULL. For AUTO(). */
void deployment_free(struct deployment **deployment);

#endif
