#include "stdlib/artifact/model.h"

const char *const model_api_names[] = {"openai-completions",
                                       "openai-responses",
                                       "anthropic-messages",
                                       "google-generative-ai",
                                       "ollama",
                                       "unsupported",
                                       NULL};
static const char *const key_header_names[] = {"usual", "bearer", "api-key", NULL};

RECORD(model_key, FIELD(model_key, secret), FIELD(model_key, renewable));
RECORD(model_prices, FIELD(model_prices, input), FIELD(model_prices, output),
       FIELD(model_prices, cache_read), FIELD(model_prices, cache_write));
RECORD(model_quirks, FIELD(model_quirks, max_tokens_field), FIELD(model_quirks, usage_in_stream),
       FIELD(model_quirks, cache_marks), FIELD(model_quirks, replays_reasoning),
       FIELD(model_quirks, refuses_reasoning), FIELD(model_quirks, thinking_as_text),
       FIELD(model_quirks, string_content), FIELD(model_quirks, names_results),
       FIELD(model_quirks, assistant_after_result), FIELD(model_quirks, short_call_ids),
       FIELD(model_quirks, cache_key), FIELD(model_quirks, session_headers),
       FIELD(model_quirks, refuses_instructions), FIELD(model_quirks, refuses_strict),
       FIELD(model_quirks, binds_thinking), FIELD(model_quirks, betas),
       FIELD(model_quirks, signs_calls), FIELD(model_quirks, refused_keywords),
       FIELD(model_quirks, lone_references));
RECORD(model, FIELD(model, provider), FIELD(model, id), FIELD_ENUM(model, api, model_api_names),
       FIELD(model, unusable), FIELD_RECORD(model, base, guarded_url),
       FIELD_LIST(model, keys, model_key), FIELD(model, key_optional),
       FIELD_ENUM(model, key_header, key_header_names), FIELD_LIST(model, headers, named_secret),
       FIELD(model, timeout_ms), FIELD(model, context_window), FIELD(model, max_tokens),
       FIELD(model, takes_images), FIELD(model, takes_pdf), FIELD(model, input_assumed),
       FIELD_RECORD(model, prices, model_prices), FIELD_RECORD(model, quirks, model_quirks),
       FIELD(model, params), FIELD(model, options), FIELD(model, thinking),
       FIELD(model, thinking_budget), FIELD(model, withheld_tools));
