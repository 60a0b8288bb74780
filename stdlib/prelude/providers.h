/* The model providers that need no configuration, and what is known of their models. */
#ifndef OCL_PRELUDE_PROVIDERS_H
#define OCL_PRELUDE_PROVIDERS_H

#include "stdlib/artifact/model.h"

struct provider {
    const char *name;
    const char *api; /* the name of a struct provider_api */
    const char *base;
    const char *variables; /* that may hold the key, separated by spaces */
    const char *max_tokens_field;
    const char *embedding_model; /* NULL if it offers none */
    bool key_optional;
    bool refuses_stream_options;
    bool replays_reasoning;
    bool short_call_ids;
};

/* A value of models.providers.*.api, and how the engine speaks to such a server. */
struct provider_api {
    const char *name;
    enum model_api speaks;
    const char *add_to_base; /* unless the base URL ends in it already */
    const char *cut_from_base;
};

struct model_family {
    const char *prefix;
    uint32_t context_window;
    uint32_t max_tokens;
    bool takes_images;
};

/* A key of a model's params that goes into the request. */
struct model_param {
    const char *name;
    const char *spelt_also;
    const char *sent_as[MODEL_API_UNSUPPORTED]; /* NULL where an API has no such member */
};

enum { MODEL_PARAM_COUNT = 8 };
extern const struct model_param model_params[MODEL_PARAM_COUNT];

/* Each ends in a row with no name. */
extern const struct provider builtin_providers[];
extern const struct provider_api provider_apis[];

/* NULL if the folded name is not built in. */
const struct provider *provider_named(struct str name);
/* What holds for a provider that is not built in. */
extern const struct provider custom_provider;

/* Never NULL: an unknown name speaks MODEL_API_UNSUPPORTED. */
const struct provider_api *provider_api_named(struct str name);

/* By the last part of a folded model id. Never NULL: an unknown model gets cautious figures. */
const struct model_family *model_family_of(struct str id);

#endif
