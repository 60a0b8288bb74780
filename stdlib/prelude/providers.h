/* The providers of models that need no configuration, their APIs and their parameters. */
#ifndef OCL_PRELUDE_PROVIDERS_H
#define OCL_PRELUDE_PROVIDERS_H

#include "stdlib/prelude/catalogue/catalogue.h"

/* How chat completions ask for reasoning. Each other API has one way. */
enum thinking_format {
    THINKING_OPENAI,
    THINKING_OPENROUTER,
    THINKING_DEEPSEEK,
    THINKING_TOGETHER,
    THINKING_QWEN,
    THINKING_QWEN_TEMPLATE,
    THINKING_ZAI,
};

struct provider {
    const char *name;
    enum model_host host;
    const char *api; /* the name of a struct provider_api */
    const char *base;
    const char *variables;       /* that may hold the key, separated by spaces */
    const char *aliases;         /* likewise separated */
    const char *embedding_model; /* NULL if it has no usual one */
    bool no_embeddings;          /* its base and its key are not for them */
    bool key_optional;

    /* For when a config points the name at another server. */
    bool chat_elsewhere; /* which is then taken to speak chat completions */
    bool key_optional_elsewhere;

    /* What it wants of a request. */
    enum thinking_format thinking;
    bool completion_tokens; /* the cap is max_completion_tokens */
    bool cache_key;
    bool refuses_stream_options;
    bool replays_reasoning;
    bool refuses_reasoning;
    bool strict_turns; /* call ids are short, and an assistant's message follows each result */
};

/* A value of models.providers.*.api. */
struct provider_api {
    const char *name;
    enum model_api speaks;
    enum model_host implies; /* if only one provider has it */
};

/* A provider, or an API, that takes another product's sign-in and no key. */
struct subscription {
    const char *name;
    const char *alternative; /* a built-in provider; NULL for the maker of each model */
};

/* A key of a model's params that goes into the request, or among Gemini's or Ollama's options. */
struct model_param {
    const char *name;
    const char *spelt_also;
    const char *sent_as[MODEL_API_UNSUPPORTED]; /* NULL where an API has no such member */
};

enum {
    PARAM_TEMPERATURE,
    PARAM_TOP_P,
    PARAM_TOP_K,
    PARAM_FREQUENCY_PENALTY,
    PARAM_PRESENCE_PENALTY,
    PARAM_STOP,
    PARAM_SEED,
    MODEL_PARAM_COUNT,
};
extern const struct model_param model_params[MODEL_PARAM_COUNT];

/* The other keys of params, each set as a|b|c. */
#define CAP_PARAMS                                                                                 \
    "maxTokens|max_tokens|max_completion_tokens|max_output_tokens|maxOutputTokens|num_predict"
#define THINKING_PARAMS "thinking|reasoningEffort|reasoning_effort|think"
#define EXTRA_BODY_PARAMS "extraBody|extra_body"
#define OLLAMA_PARAMS "keep_alive|format"
#define OLLAMA_OPTIONS                                                                             \
    "num_keep|num_batch|num_gpu|main_gpu|num_thread|use_mmap|min_p|typical_p|repeat_last_n|"       \
    "repeat_penalty"

/* Each ends in a row with no name. */
extern const struct provider builtin_providers[];
extern const struct provider_api provider_apis[];

/* What holds for a provider that is not built in. */
extern const struct provider custom_provider;

/* Each gives NULL if there is none. A name must be folded. */
const struct provider *provider_named(struct str name);
const struct provider *provider_of_host(enum model_host host);
/* The one whose own server a URL names. */
const struct provider *provider_at(struct str url);
const struct subscription *subscription_named(struct str name);

/* Never NULL: an unknown name speaks MODEL_API_UNSUPPORTED. */
const struct provider_api *provider_api_named(struct str name);

/* The first of its variables, or nothing. */
struct str provider_variable(const struct provider *provider);

#endif
