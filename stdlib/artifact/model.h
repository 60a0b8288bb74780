/* One model, with all that it takes to call it. The compiler has weighed the catalogue against the
 * config, so the engine knows no provider and no model by name. */
#ifndef OCL_ARTIFACT_MODEL_H
#define OCL_ARTIFACT_MODEL_H

#include "stdlib/artifact/secret.h"

/* Each is a POST to the base URL and this path. */
enum model_api {
    MODEL_API_CHAT,        /* /chat/completions */
    MODEL_API_RESPONSES,   /* /responses */
    MODEL_API_MESSAGES,    /* /v1/messages */
    MODEL_API_GEMINI,      /* /models/ID:streamGenerateContent */
    MODEL_API_OLLAMA,      /* /api/chat */
    MODEL_API_UNSUPPORTED, /* the engine says why, and tries the next model */
};

enum key_header {
    KEY_HEADER_USUAL, /* whichever the API has */
    KEY_HEADER_BEARER,
    KEY_HEADER_AZURE, /* api-key */
};

struct model_key {
    struct str secret;
    bool renewable; /* it comes from a program or a file, which may have a newer one */
};

/* In millionths of a dollar for a million tokens. All are 0 if they are not known. */
struct model_prices {
    uint64_t input;
    uint64_t output;
    uint64_t cache_read;
    uint64_t cache_write;
};

/* Where a server departs from its API. The zero value is one that does not. */
struct model_quirks {
    /* Chat completions. */
    struct str max_tokens_field; /* empty to send no cap */
    bool usage_in_stream;        /* it takes stream_options.include_usage */
    bool cache_marks;            /* it caches only up to a cache_control */
    bool replays_reasoning;      /* every assistant message must carry reasoning_content */
    bool refuses_reasoning;      /* no message may carry any */
    bool thinking_as_text;       /* reasoning goes back inside the content */
    bool string_content;         /* content cannot be a list */
    bool names_results;          /* a tool's result carries the tool's name */
    bool assistant_after_result; /* no user message may follow a result */
    bool short_call_ids;         /* nine letters or digits */

    /* Responses. The first two serve chat completions too. */
    bool cache_key;            /* it takes prompt_cache_key */
    bool session_headers;      /* it sends one conversation to one cache by a header */
    bool refuses_instructions; /* the system prompt goes as a message */
    bool refuses_strict;       /* a tool cannot say strict: false */

    /* Messages. */
    bool binds_thinking; /* a signature covers all that came before it */
    struct str betas;    /* for the header anthropic-beta */

    /* Gemini: it matches results by id, checks signatures, and takes pictures inside a result. */
    bool signs_calls;

    /* A tool's schema, in any API. */
    struct strs refused_keywords;
    bool lone_references; /* nothing may stand beside $ref, and no type beside anyOf */
};

struct model {
    struct str provider;
    struct str id; /* as the provider knows it */
    uint32_t timeout_ms;
    enum model_api api;
    struct str unusable; /* with MODEL_API_UNSUPPORTED: why, and what to do about it */
    struct guarded_url base;
    VEC(struct model_key) keys; /* in the order in which they are tried; any may be unset */
    bool key_optional;          /* a local server answers without one */
    enum key_header key_header;
    struct named_secrets headers;

    uint32_t context_window; /* tokens, the answer included */
    uint32_t max_tokens;
    struct model_prices prices;
    struct model_quirks quirks;

    /* Members of the request, as JSON without braces. None holds the cap, or Ollama's num_ctx. */
    struct str params;
    struct str options;  /* inside Gemini's generationConfig, or Ollama's options */
    struct str thinking; /* at the top, to ask for reasoning; Gemini's is among the options */
    /* If that names a budget, as for Claude before 4.6: the cap must exceed it, and every step of
     * the turn must have begun with thinking, or it is left out. */
    uint32_t thinking_budget;

    bool takes_images;
    bool takes_pdf;
    bool input_assumed; /* the config does not say, so a server that describes its models may */
    struct strs withheld_tools; /* of the agent's tools, those that this model may not use */
};

/* Stored messages name their format by these. */
extern const char *const model_api_names[];
extern const struct record model_record;

#endif
