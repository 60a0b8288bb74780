/* Where a server departs from its API: by the provider, by the model, and last by "compat". */
#include "compiler/lower/model/draft.h"

/* The values of compat.toolSchemaProfile, and what each takes out of a schema. */
static const struct {
    const char *name;
    const char *keywords;
} schema_profiles[] = {
    {"llamacpp", "pattern maxLength"},
    {"gemini", "$schema additionalProperties patternProperties const examples exclusiveMinimum "
               "exclusiveMaximum multipleOf uniqueItems"},
};

static void add_member(struct draft *draft, struct str key, struct str json)
{
    members_set(draft->lowering->arena, &draft->body, key, json);
}

static struct strs refused_keywords(struct draft *draft)
{
    struct lowering *lowering = draft->lowering;
    struct strs keywords =
        lower_texts(lowering, ast_get(draft->compat, "unsupportedToolSchemaKeywords"));
    struct str profile = ast_str(ast_get(draft->compat, "toolSchemaProfile"));
    for (size_t i = 0; i < COUNT_OF(schema_profiles); i++) {
        if (!str_is(profile, schema_profiles[i].name))
            continue;
        for (struct str rest = str_from(schema_profiles[i].keywords), word; rest.len;) {
            str_cut(rest, ' ', &word, &rest);
            strs_push(lowering->arena, &keywords, arena_copy(lowering->arena, word));
        }
    }
    return keywords;
}

static void set_reasoning_quirks(struct draft *draft)
{
    const struct provider *server = draft->server;
    struct model_quirks *quirks = &draft->model.quirks;
    bool refuses = draft_compat(draft, "strictMessageKeys", server->refuses_reasoning);
    bool reasons = draft_has(draft, TRAIT_REASONS) ||
                   ast_bool(ast_get(draft->choice.entry, "reasoning"), false);
    bool replays =
        server->replays_reasoning || (reasons && draft_has(draft, TRAIT_REPLAYS_REASONING));
    if (draft_compat(draft, "strictMessageKeys", false) &&
        draft_compat(draft, "supportsTools", true))
        lower_unsupported(draft->lowering, ast_get(draft->compat, "strictMessageKeys"),
                          "the engine cannot send a tool's call with only a role and content; for "
                          "a server that insists, set supportsTools to false");
    quirks->thinking_as_text = draft_compat(draft, "requiresThinkingAsText", false);
    quirks->replays_reasoning = draft_compat(draft, "requiresReasoningContentOnAssistantMessages",
                                             replays && !refuses && !quirks->thinking_as_text);
    quirks->refuses_reasoning = refuses && !quirks->replays_reasoning && !quirks->thinking_as_text;
}

static void set_chat_quirks(struct draft *draft)
{
    const struct provider *server = draft->server;
    struct model_quirks *quirks = &draft->model.quirks;
    /* Azure's older versions lack the newer name, which its reasoning models insist on. */
    bool completion_tokens = server->completion_tokens ||
                             (server->host == HOST_AZURE && draft_has(draft, TRAIT_FIXED_SAMPLING));
    quirks->max_tokens_field =
        str_or(ast_str(ast_get(draft->compat, "maxTokensField")),
               str_from(completion_tokens ? "max_completion_tokens" : "max_tokens"));
    quirks->usage_in_stream =
        draft_compat(draft, "supportsUsageInStreaming", !server->refuses_stream_options);
    quirks->cache_marks = ast_get(draft->compat, "cacheControlFormat") ||
                          (server->host == HOST_OPENROUTER && draft_has(draft, TRAIT_CLAUDE));
    quirks->string_content = draft_compat(draft, "requiresStringContent", false);
    quirks->names_results = draft_compat(draft, "requiresToolResultName", false);
    quirks->assistant_after_result =
        draft_compat(draft, "requiresAssistantAfterToolResult", server->strict_turns);
    quirks->short_call_ids = server->strict_turns;
    set_reasoning_quirks(draft);
}

static void add_routing(struct draft *draft)
{
    struct arena *arena = draft->lowering->arena;
    struct ast *open_router = ast_get(draft->compat, "openRouterRouting");
    struct ast *vercel = ast_get(draft->compat, "vercelGatewayRouting");
    if (ast_count(open_router))
        draft_copy(draft, &draft->body, STR("provider"), open_router);
    if (ast_count(vercel)) {
        struct members options = {0};
        draft_copy(draft, &options, STR("gateway"), vercel);
        add_member(draft, STR("providerOptions"),
                   ARENA_CONCAT(arena, STR("{"), members_json(arena, &options), STR("}")));
    }
}

static void add_chat_members(struct draft *draft)
{
    if (draft_compat(draft, "supportsStore", false))
        add_member(draft, STR("store"), STR("false"));
    if (draft_compat(draft, "zaiToolStream",
                     draft->is_official && draft_has(draft, TRAIT_TOOL_STREAM)))
        add_member(draft, STR("tool_stream"), STR("true"));
    if (draft->server->host == HOST_MINIMAX) /* or its reasoning comes inside the text */
        add_member(draft, STR("reasoning_split"), STR("true"));
}

/* The engine keeps the history, so the server need not. Reasoning must then come back whole. */
static void add_responses_members(struct draft *draft)
{
    if (draft_compat(draft, "supportsStore", true))
        add_member(draft, STR("store"), STR("false"));
    if (draft_has(draft, TRAIT_REASONS) ||
        ast_bool(ast_get(draft->choice.entry, "reasoning"), false))
        add_member(draft, STR("include"), STR("[\"reasoning.encrypted_content\"]"));
}

static void set_cache_quirks(struct draft *draft)
{
    const struct provider *server = draft->server;
    struct model_quirks *quirks = &draft->model.quirks;
    bool takes_key = server->cache_key && draft->is_official &&
                     (draft->model.api == MODEL_API_RESPONSES || server->host == HOST_OPENAI);
    quirks->cache_key = draft_compat(draft, "supportsPromptCacheKey", takes_key);
    quirks->session_headers = draft_compat(draft, "sendSessionAffinityHeaders", false) ||
                              draft_compat(draft, "sendSessionIdHeader", false);
}

void draft_quirks(struct draft *draft)
{
    struct model_quirks *quirks = &draft->model.quirks;
    enum model_api api = draft->model.api;
    quirks->refused_keywords = refused_keywords(draft);
    quirks->lone_references = draft_has(draft, TRAIT_LONE_REFERENCES);
    quirks->binds_thinking = draft_has(draft, TRAIT_BINDS_THINKING);
    /* An id that nobody knows there is more likely a new model than an old one. */
    quirks->signs_calls =
        (draft_has(draft, TRAIT_SIGNS_CALLS) || draft->facts.source == SOURCE_NONE) &&
        (api == MODEL_API_GEMINI || draft->server->host == HOST_GOOGLE);
    if (api == MODEL_API_CHAT) {
        set_chat_quirks(draft);
        add_chat_members(draft);
    } else if (api == MODEL_API_RESPONSES) {
        quirks->refuses_instructions = !draft_compat(draft, "supportsInstructions", true);
        quirks->refuses_strict = !draft_compat(draft, "supportsStrictMode", true);
        add_responses_members(draft);
    }
    if (api == MODEL_API_CHAT || api == MODEL_API_RESPONSES)
        set_cache_quirks(draft);
    add_routing(draft);
}
