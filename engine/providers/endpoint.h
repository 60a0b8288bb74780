/* A model with its secrets resolved, and with what this process has learnt of it since. */
#ifndef OCL_PROVIDERS_ENDPOINT_H
#define OCL_PROVIDERS_ENDPOINT_H

#include "engine/providers/provider.h"

struct endpoint_key {
    const struct model_key *source;
    struct str value;
    int64_t resting_until_ms; /* while another is tried in its place */
    bool is_rate_limited;     /* that is why */
};

struct endpoint {
    struct arena *arena;
    struct model model;
    const struct provider *provider;
    struct str name;     /* provider/id */
    struct str unusable; /* why no call can be made, or empty */
    struct str missing;  /* the secret that it lacks, if that is why */
    struct str base;
    struct str query;
    struct strs headers;           /* all but the key's */
    VEC(struct endpoint_key) keys; /* those that are set */
    struct strs secrets;           /* to keep out of errors */

    bool has_facts; /* the server has been asked, or cannot be */
    bool refuses_tools;
    bool hides_opening; /* its text can turn out to be reasoning, so it is not streamed until known
                         */
    unsigned edition;   /* counts the parameters that it has dropped */
    uint32_t lowered_cap;
    int64_t lowered_until_ms;
    size_t largest_prompt;   /* in bytes, that it has taken */
    uint64_t overflow_words; /* a hash of an error that turned out to mean an overflow */
};

/* Borrows the model's members. The arena must last as long as the endpoint. */
struct endpoint endpoint_make(struct arena *arena, const struct model *model,
                              const struct worker_secrets *secrets);

/* The first that is not resting, or else the one that has least left to rest. NULL if it has none.
 */
struct endpoint_key *endpoint_key(const struct endpoint *endpoint);
void endpoint_replace_key(struct endpoint *endpoint, struct endpoint_key *key, struct str value);

/* "*" in the path stands for the model's id. */
struct str endpoint_url(const struct endpoint *endpoint, const char *path, struct arena *arena);
/* The key may be NULL. */
struct strs endpoint_headers(const struct endpoint *endpoint, const struct endpoint_key *key,
                             struct arena *arena);

/* The cap on an answer, for now. */
uint32_t endpoint_cap(const struct endpoint *endpoint);
void endpoint_lower_cap(struct endpoint *endpoint, uint32_t cap);

void endpoint_take_facts(struct endpoint *endpoint, const struct server_facts *facts);

/* Stops sending a member of the request. False if it does not send one of this name. */
bool endpoint_drop_param(struct endpoint *endpoint, const char *name);

#endif
