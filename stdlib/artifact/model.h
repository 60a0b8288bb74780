/* One model, with all that it takes to call it. */
#ifndef OCL_ARTIFACT_MODEL_H
#define OCL_ARTIFACT_MODEL_H

#include "stdlib/artifact/secret.h"

enum model_api {
    MODEL_API_OPENAI,      /* POST <base>/chat/completions */
    MODEL_API_ANTHROPIC,   /* POST <base>/v1/messages */
    MODEL_API_UNSUPPORTED, /* the engine says so, and tries the next model */
};

struct model {
    struct str provider;
    struct str id; /* as the provider knows it */
    enum model_api api;
    struct guarded_url base;
    struct str key;     /* a secret */
    bool key_optional;  /* a local server answers without one */
    bool key_as_bearer; /* for the Anthropic API, which otherwise takes x-api-key */
    struct named_secrets headers;
    uint32_t context_window; /* tokens, the answer included */
    uint32_t max_tokens;
    struct str max_tokens_field; /* for the OpenAI API; empty to send no cap */
    bool usage_in_stream;        /* the server takes stream_options.include_usage */
    bool replays_reasoning;      /* every assistant message must carry reasoning_content */
    bool short_call_ids;         /* tool call ids must be nine letters or digits */
    bool takes_images;
    uint32_t timeout_ms;
    struct str params;          /* further members of the request, as JSON without braces */
    struct strs withheld_tools; /* of the agent's tools, those that this model may not use */
};

extern const struct record model_record;

#endif
