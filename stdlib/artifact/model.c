#include "stdlib/artifact/model.h"

static const char *const api_names[] = {"openai-completions", "anthropic-messages", "unsupported",
                                        NULL};

RECORD(model, FIELD(model, provider), FIELD(model, id), FIELD_ENUM(model, api, api_names),
       FIELD_RECORD(model, base, guarded_url), FIELD(model, key), FIELD(model, key_optional),
       FIELD(model, key_as_bearer), FIELD_LIST(model, headers, named_secret),
       FIELD(model, context_window), FIELD(model, max_tokens), FIELD(model, max_tokens_field),
       FIELD(model, usage_in_stream), FIELD(model, replays_reasoning), FIELD(model, short_call_ids),
       FIELD(model, takes_images), FIELD(model, timeout_ms), FIELD(model, params),
       FIELD(model, withheld_tools));
