/* Turns texts into vectors, through an OpenAI-compatible endpoint. */
#ifndef OCL_MEMORY_EMBEDDER_H
#define OCL_MEMORY_EMBEDDER_H

#include "engine/net/http_client.h"
#include "engine/wire/protocol.h"
#include "stdlib/artifact/grants.h"
#include "stdlib/base/error.h"

struct embedder {
    struct str model;
    /* Stands for the model at this address, since two servers may give one name to two models.
     * Empty if nothing can be embedded. */
    struct str identity;
    struct str unusable; /* why, if there is a provider */
    struct str url;
    struct strs headers;
    struct strs secrets;
};

extern const struct record embedder_record;

struct embedder embedder_make(struct arena *arena, const struct embeddings *settings,
                              const struct worker_secrets *secrets);

/* All of a call but its patience and its callback. The texts are not empty. */
struct http_spec embedder_request(const struct embedder *embedder, const struct strs *texts,
                                  struct arena *arena);

/* False unless the call brought an answer to read. The error holds no secret. */
MUST_USE bool embedder_check(const struct embedder *embedder, const struct http_result *result,
                             struct error *error);

/* Reads count vectors of one size and of length 1, in the order of their texts. */
MUST_USE bool embedder_read(struct str answer, size_t count, struct arena *arena,
                            struct strs *vectors, struct error *error);

#endif
