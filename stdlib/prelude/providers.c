#include "stdlib/prelude/providers.h"

#define CHAT "openai-completions"

const struct provider builtin_providers[] = {
    {"openai", HOST_OPENAI, "openai-responses", "https://api.openai.com/v1", "OPENAI_API_KEY",
     .embedding_model = "text-embedding-3-small", .chat_elsewhere = true, .completion_tokens = true,
     .cache_key = true},
    {"anthropic", HOST_ANTHROPIC, "anthropic-messages", "https://api.anthropic.com",
     .variables = "ANTHROPIC_API_KEY"},
    {"google", HOST_GOOGLE, "google-generative-ai",
     "https://generativelanguage.googleapis.com/v1beta", "GEMINI_API_KEY GOOGLE_API_KEY",
     .embedding_model = "gemini-embedding-001"},
    {"openrouter", HOST_OPENROUTER, CHAT, "https://openrouter.ai/api/v1", "OPENROUTER_API_KEY",
     .thinking = THINKING_OPENROUTER},
    {"deepseek", HOST_DEEPSEEK, CHAT, "https://api.deepseek.com", "DEEPSEEK_API_KEY",
     .thinking = THINKING_DEEPSEEK, .replays_reasoning = true},
    {"groq", HOST_GROQ, CHAT, "https://api.groq.com/openai/v1", "GROQ_API_KEY",
     .completion_tokens = true, .refuses_reasoning = true},
    {"mistral", HOST_MISTRAL, CHAT, "https://api.mistral.ai/v1", "MISTRAL_API_KEY",
     .embedding_model = "mistral-embed", .refuses_stream_options = true, .refuses_reasoning = true,
     .strict_turns = true},
    {"xai", HOST_XAI, "openai-responses", "https://api.x.ai/v1", "XAI_API_KEY",
     .chat_elsewhere = true, .cache_key = true},
    {"together", HOST_TOGETHER, CHAT, "https://api.together.xyz/v1", "TOGETHER_API_KEY",
     .thinking = THINKING_TOGETHER},
    {"ollama", HOST_OLLAMA, "ollama", "http://127.0.0.1:11434", "OLLAMA_API_KEY",
     .embedding_model = "nomic-embed-text", .key_optional = true},
    {"azure-openai-responses", HOST_AZURE, "azure-openai-responses", "", "AZURE_OPENAI_API_KEY",
     .no_embeddings = true, .key_optional_elsewhere = true, .cache_key = true},
    {"amazon-bedrock", HOST_BEDROCK, "bedrock-converse-stream", "", "AWS_BEARER_TOKEN_BEDROCK",
     "amazon-bedrock-mantle", .no_embeddings = true, .key_optional_elsewhere = true},
    {"zai", HOST_ZAI, CHAT, "https://api.z.ai/api/paas/v4", "ZAI_API_KEY Z_AI_API_KEY", "z.ai z-ai",
     .no_embeddings = true, .key_optional_elsewhere = true, .thinking = THINKING_ZAI},
    {"minimax", HOST_MINIMAX, "anthropic-messages", "https://api.minimax.io/anthropic",
     "MINIMAX_API_KEY", .no_embeddings = true, .chat_elsewhere = true,
     .key_optional_elsewhere = true},
    {"moonshot", HOST_MOONSHOT, CHAT, "https://api.moonshot.ai/v1", "MOONSHOT_API_KEY",
     "moonshotai moonshot-ai", .no_embeddings = true, .key_optional_elsewhere = true,
     .thinking = THINKING_ZAI},
    {"qwen", HOST_QWEN, CHAT, "https://dashscope-intl.aliyuncs.com/compatible-mode/v1",
     "QWEN_API_KEY MODELSTUDIO_API_KEY DASHSCOPE_API_KEY", "qwencloud modelstudio dashscope",
     .no_embeddings = true, .key_optional_elsewhere = true, .thinking = THINKING_QWEN},
    {0},
};

const struct provider custom_provider = {"", HOST_ANY, CHAT, "", "", .key_optional = true};

const struct provider_api provider_apis[] = {
    {CHAT, MODEL_API_CHAT, HOST_ANY},
    {"openai-responses", MODEL_API_RESPONSES, HOST_ANY},
    {"anthropic-messages", MODEL_API_MESSAGES, HOST_ANY},
    {"google-generative-ai", MODEL_API_GEMINI, HOST_ANY},
    {"ollama", MODEL_API_OLLAMA, HOST_OLLAMA},
    {"azure-openai-responses", MODEL_API_RESPONSES, HOST_AZURE},
    {"bedrock-converse-stream", MODEL_API_CHAT, HOST_BEDROCK},
    {0},
};

static const struct subscription subscriptions[] = {
    {"openai-chatgpt-responses", "openai"},
    {"openai-codex", "openai"},
    {"codex", "openai"},
    {"codex-cli", "openai"},
    {"claude-cli", "anthropic"},
    {"google-gemini-cli", "google"},
    {"google-antigravity", NULL},
    {"github-copilot", NULL},
    {"minimax-portal", "minimax"},
    {"qwen-portal", "qwen"},
};

/* In the order of enum model_api: chat completions, Responses, Messages, Gemini, Ollama. */
const struct model_param model_params[MODEL_PARAM_COUNT] = {
    [PARAM_TEMPERATURE] = {"temperature",
                           "temperature",
                           {"temperature", "temperature", "temperature", "temperature",
                            "temperature"}},
    [PARAM_TOP_P] = {"topP", "top_p", {"top_p", "top_p", "top_p", "topP", "top_p"}},
    [PARAM_TOP_K] = {"topK", "top_k", {NULL, NULL, "top_k", "topK", "top_k"}},
    [PARAM_FREQUENCY_PENALTY] = {"frequencyPenalty",
                                 "frequency_penalty",
                                 {"frequency_penalty", NULL, NULL, NULL, "frequency_penalty"}},
    [PARAM_PRESENCE_PENALTY] = {"presencePenalty",
                                "presence_penalty",
                                {"presence_penalty", NULL, NULL, NULL, "presence_penalty"}},
    [PARAM_STOP] = {"stop",
                    "stop_sequences",
                    {"stop", NULL, "stop_sequences", "stopSequences", "stop"}},
    [PARAM_SEED] = {"seed", "seed", {"seed", NULL, NULL, "seed", "seed"}},
};

static bool has_alias(const struct provider *provider, struct str name)
{
    for (struct str rest = str_from(provider->aliases), alias; rest.len;) {
        str_cut(rest, ' ', &alias, &rest);
        if (str_eq(alias, name))
            return true;
    }
    return false;
}

const struct provider *provider_named(struct str name)
{
    for (const struct provider *provider = builtin_providers; provider->name; provider++) {
        if (str_is(name, provider->name) || has_alias(provider, name))
            return provider;
    }
    return NULL;
}

const struct provider *provider_of_host(enum model_host host)
{
    for (const struct provider *provider = builtin_providers; provider->name; provider++) {
        if (provider->host == host)
            return provider;
    }
    return NULL;
}

/* Empty unless the scheme is https, which leaves out a server on this machine. */
static struct str secure_host_of(struct str url)
{
    struct str host = {0};
    if (str_consume(&url, STR("https://")))
        str_cut(url, '/', &host, &url);
    return host;
}

const struct provider *provider_at(struct str url)
{
    struct str host = secure_host_of(url);
    for (const struct provider *each = builtin_providers; host.len && each->name; each++) {
        if (str_eq_ascii_nocase(host, secure_host_of(str_from(each->base))))
            return each;
    }
    return NULL;
}

const struct subscription *subscription_named(struct str name)
{
    for (size_t i = 0; i < COUNT_OF(subscriptions); i++) {
        if (str_is(name, subscriptions[i].name))
            return &subscriptions[i];
    }
    return NULL;
}

const struct provider_api *provider_api_named(struct str name)
{
    static const struct provider_api unsupported = {"", MODEL_API_UNSUPPORTED, HOST_ANY};
    for (const struct provider_api *api = provider_apis; api->name; api++) {
        if (str_is(name, api->name))
            return api;
    }
    return &unsupported;
}

struct str provider_variable(const struct provider *provider)
{
    struct str first;
    struct str rest;
    str_cut(str_from(provider->variables), ' ', &first, &rest);
    return first;
}
