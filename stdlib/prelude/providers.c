#include "stdlib/prelude/providers.h"

const struct provider builtin_providers[] = {
    {"openai", "openai-completions", "https://api.openai.com/v1", "OPENAI_API_KEY",
     "max_completion_tokens", .embedding_model = "text-embedding-3-small"},
    {"anthropic", "anthropic-messages", "https://api.anthropic.com", "ANTHROPIC_API_KEY",
     .max_tokens_field = "max_tokens"},
    {"google", "google-generative-ai", "https://generativelanguage.googleapis.com/v1beta",
     "GEMINI_API_KEY GOOGLE_API_KEY", "max_tokens", .embedding_model = "gemini-embedding-001"},
    {"openrouter", "openai-completions", "https://openrouter.ai/api/v1", "OPENROUTER_API_KEY",
     .max_tokens_field = "max_tokens"},
    {"deepseek", "openai-completions", "https://api.deepseek.com", "DEEPSEEK_API_KEY", "max_tokens",
     .replays_reasoning = true},
    {"groq", "openai-completions", "https://api.groq.com/openai/v1", "GROQ_API_KEY",
     .max_tokens_field = "max_completion_tokens"},
    {"mistral", "openai-completions", "https://api.mistral.ai/v1", "MISTRAL_API_KEY", "max_tokens",
     .embedding_model = "mistral-embed", .refuses_stream_options = true, .short_call_ids = true},
    {"xai", "openai-completions", "https://api.x.ai/v1", "XAI_API_KEY",
     .max_tokens_field = "max_tokens"},
    {"together", "openai-completions", "https://api.together.xyz/v1", "TOGETHER_API_KEY",
     .max_tokens_field = "max_tokens"},
    {"ollama", "ollama", "http://127.0.0.1:11434", "OLLAMA_API_KEY", "max_tokens",
     .embedding_model = "nomic-embed-text", .key_optional = true},
    {0},
};

const struct provider custom_provider = {
    "", "openai-completions", "", "", "max_tokens", .key_optional = true,
};

const struct provider_api provider_apis[] = {
    {"openai-completions", MODEL_API_CHAT, "", ""},
    {"openai-responses", MODEL_API_CHAT, "", ""},
    {"anthropic-messages", MODEL_API_MESSAGES, "", "/v1"},
    {"google-generative-ai", MODEL_API_CHAT, "/v1beta/openai", "/v1beta"},
    {"ollama", MODEL_API_CHAT, "/v1", ""},
    {0},
};

/* The first prefix that fits wins, so a narrower one stands before a wider. */
static const struct model_family families[] = {
    {"gpt-6", 1050000, 128000, true},
    {"gpt-5.4-mini", 400000, 128000, true},
    {"gpt-5.4-nano", 400000, 128000, true},
    {"gpt-5.4", 1050000, 128000, true},
    {"gpt-5.5", 1050000, 128000, true},
    {"gpt-5.6", 1050000, 128000, true},
    {"gpt-5-chat", 128000, 16384, true},
    {"gpt-5.1-chat", 128000, 16384, true},
    {"gpt-5.2-chat", 128000, 16384, true},
    {"gpt-5.3-chat", 128000, 16384, true},
    {"gpt-5", 400000, 128000, true},
    {"gpt-4.1", 1047576, 32768, true},
    {"gpt-4o-2024-05", 128000, 4096, true},
    {"gpt-4o", 128000, 16384, true},
    {"gpt-4-turbo", 128000, 4096, true},
    {"gpt-4", 8192, 2048, false},
    {"gpt-3.5", 16385, 4096, false},
    {"gpt-oss", 131072, 32768, false},
    {"o1-mini", 128000, 32768, false},
    {"o3-mini", 200000, 100000, false},
    {"o1", 200000, 100000, true},
    {"o3", 200000, 100000, true},
    {"o4", 200000, 100000, true},
    {"claude-opus-5", 1000000, 128000, true},
    {"claude-sonnet-5", 1000000, 128000, true},
    {"claude-fable-5", 1000000, 128000, true},
    {"claude-mythos-5", 1000000, 128000, true},
    {"claude-opus-4-8", 1000000, 128000, true},
    {"claude-opus-4-7", 1000000, 128000, true},
    {"claude-opus-4-6", 1000000, 128000, true},
    {"claude-sonnet-4-6", 1000000, 64000, true},
    {"claude-opus-4-5", 200000, 64000, true},
    {"claude-opus-4", 200000, 32000, true},
    {"claude-sonnet-4", 200000, 64000, true},
    {"claude-haiku-4", 200000, 64000, true},
    {"claude-3-7", 200000, 64000, true},
    {"claude-3-5", 200000, 8192, true},
    {"claude-3", 200000, 4096, true},
    {"claude", 200000, 8192, true},
    {"gemini-2.0", 1048576, 8192, true},
    {"gemini-2.5", 1048576, 65536, true},
    {"gemini-3", 1048576, 65536, true},
    {"grok-4", 256000, 30000, true},
    {"grok", 131072, 8192, false},
    {"deepseek", 128000, 8192, false},
    {"mistral-large", 128000, 8192, false},
    {"mistral-medium", 128000, 8192, true},
    {"llama-3.", 128000, 8192, false},
    {"", 32768, 4096, false},
};

const struct model_param model_params[MODEL_PARAM_COUNT] = {
    {"temperature", "temperature", {"temperature", NULL, "temperature"}},
    {"topP", "top_p", {"top_p", NULL, "top_p"}},
    {"topK", "top_k", {NULL, NULL, "top_k"}},
    {"stop", "stop_sequences", {"stop", NULL, "stop_sequences"}},
    {"seed", "seed", {"seed", NULL, NULL}},
    {"frequencyPenalty", "frequency_penalty", {"frequency_penalty", NULL, NULL}},
    {"presencePenalty", "presence_penalty", {"presence_penalty", NULL, NULL}},
    {"reasoningEffort", "reasoning_effort", {"reasoning_effort", NULL, NULL}},
};

const struct provider *provider_named(struct str name)
{
    for (const struct provider *provider = builtin_providers; provider->name; provider++) {
        if (str_is(name, provider->name))
            return provider;
    }
    return NULL;
}

const struct provider_api *provider_api_named(struct str name)
{
    static const struct provider_api unsupported = {"", MODEL_API_UNSUPPORTED, "", ""};
    for (const struct provider_api *api = provider_apis; api->name; api++) {
        if (str_is(name, api->name))
            return api;
    }
    return &unsupported;
}

const struct model_family *model_family_of(struct str id)
{
    const char *slash = memrchr(str_ptr(id), '/', id.len);
    struct str name = slash ? str_skip(id, (size_t)(slash - id.ptr) + 1) : id;
    const struct model_family *family = families;
    while (!str_starts_with(name, str_from(family->prefix)))
        family++;
    return family;
}
