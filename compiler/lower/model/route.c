/* Where a model is, and which API it is called with. */
#include "compiler/lower/model/draft.h"
#include "stdlib/prelude/catalogue/names.h"

#define DEFAULT_AWS_REGION "us-east-1"

/* A base URL as it is written, variables and all. */
struct base {
    struct str root;
    struct str query; /* with its question mark */
};

static const struct provider_api *written_api(const struct draft *draft)
{
    struct ast *node = draft_setting(draft, "api");
    return provider_api_named(str_or(ast_str(node), str_from(draft->account->api)));
}

static struct base written_base(const struct draft *draft)
{
    struct str url = lower_url_written(draft_setting(draft, "baseUrl"), draft->account->base);
    const char *mark = str_find(url, STR("?"));
    struct base base = {.root = mark ? str_first(url, (size_t)(mark - url.ptr)) : url};
    base.query = str_skip(url, base.root.len);
    while (str_ends_with(base.root, STR("/")))
        base.root.len--;
    return base;
}

static bool cut_end(struct base *base, struct str end)
{
    bool has_end = str_ends_with(base->root, end);
    base->root.len -= has_end ? end.len : 0;
    return has_end;
}

static void ensure_end(struct draft *draft, struct base *base, struct str end)
{
    if (!str_ends_with(base->root, end))
        base->root = ARENA_CONCAT(draft->lowering->arena, base->root, end);
}

/* With the scheme and the host taken away. */
static struct str path_of(struct base base)
{
    const char *scheme_end = str_find(base.root, STR("://"));
    struct str rest =
        str_skip(base.root, scheme_end ? (size_t)(scheme_end - base.root.ptr) + 3 : 0);
    const char *slash = str_find(rest, STR("/"));
    return slash ? str_skip(rest, (size_t)(slash - rest.ptr)) : STR("");
}

void draft_find_server(struct draft *draft)
{
    const struct provider *named = provider_named(draft->choice.provider_name);
    draft->account = named ? named : &custom_provider;
    const struct provider *implied = provider_of_host(written_api(draft)->implies);
    /* A cloud's API is of no use without its key, whatever the config calls the provider. */
    if (!named && implied && !implied->key_optional)
        draft->account = implied;

    const struct provider *owner = provider_at(written_base(draft).root);
    draft->server = implied ? implied : owner ? owner : draft->account;
    draft->is_official = draft->server == owner || !draft_setting(draft, "baseUrl");
}

static bool needs_responses(const struct draft *draft)
{
    return draft_has(draft, TRAIT_NEEDS_RESPONSES) ||
           (draft_has(draft, TRAIT_EFFORT_NEEDS_RESPONSES) && draft_sets_thinking(draft));
}

static enum model_api route_azure(struct draft *draft, struct base *base)
{
    draft->model.key_header = KEY_HEADER_AZURE;
    draft->is_official = str_contains(base->root, STR(".azure.com"));
    const char *deployment = str_find(base->root, STR("/openai/deployments/"));
    if (deployment && !needs_responses(draft))
        return MODEL_API_CHAT; /* a deployment's own URL has no Responses */
    if (deployment)
        *base = (struct base){.root = str_first(base->root, (size_t)(deployment - base->root.ptr))};
    if (!base->query.len && (cut_end(base, STR("/openai")) || !path_of(*base).len))
        ensure_end(draft, base, STR("/openai/v1"));
    else if (!path_of(*base).len)
        ensure_end(draft, base, STR("/openai")); /* where a dated api-version applies */
    return MODEL_API_RESPONSES;
}

/* The region in one of Bedrock's own URLs, or nothing. */
static struct str region_in(struct str url)
{
    struct str region = {0};
    if (str_consume(&url, STR("https://bedrock-runtime.")) ||
        str_consume(&url, STR("https://bedrock-mantle.")))
        str_cut(url, '.', &region, &url);
    return region;
}

static struct str bedrock_region(struct draft *draft, struct str url)
{
    struct lowering *lowering = draft->lowering;
    struct ast *node = ast_get(draft->choice.provider, "region");
    struct str region = lower_folded(lowering, node);
    /* It becomes part of the name of the host that gets the key. */
    if (strspn(region.ptr, "abcdefghijklmnopqrstuvwxyz0123456789-") == region.len)
        return str_or(region_in(url), str_or(region, STR(DEFAULT_AWS_REGION)));
    if (lowering->for_engine && !ast_has(node, AST_UNSET))
        lower_error(lowering, "invalid-value", node, "expected a region, such as '%s'",
                    DEFAULT_AWS_REGION);
    return STR(DEFAULT_AWS_REGION);
}

/* With a key, Bedrock serves Claude by Messages, and the rest by OpenAI's APIs on its mantle host.
 */
static enum model_api route_bedrock(struct draft *draft, struct base *base)
{
    struct arena *arena = draft->lowering->arena;
    bool is_claude = draft_has(draft, TRAIT_CLAUDE);
    bool is_mantle = !is_claude || str_ends_with(draft->choice.provider_name, STR("-mantle")) ||
                     str_contains(base->root, STR("bedrock-mantle."));
    draft->model.key_header = KEY_HEADER_BEARER;
    draft->is_official = !base->root.len || region_in(base->root).len;
    if (draft->is_official) {
        struct str region = bedrock_region(draft, base->root);
        base->root = ARENA_CONCAT(
            arena, str_from(is_mantle ? "https://bedrock-mantle." : "https://bedrock-runtime."),
            region, str_from(is_mantle ? ".api.aws" : ".amazonaws.com"));
    }
    if (is_mantle)
        draft->model.id = arena_copy(arena, bedrock_plain_id(draft->model.id));

    bool is_gpt = draft_has(draft, TRAIT_GPT);
    if (!path_of(*base).len)
        ensure_end(draft, base, str_from(is_claude ? "/anthropic" : is_gpt ? "/openai/v1" : "/v1"));
    return is_claude ? MODEL_API_MESSAGES : is_gpt ? MODEL_API_RESPONSES : MODEL_API_CHAT;
}

static enum model_api route_gemini(struct draft *draft, struct base *base)
{
    if (str_ends_with(base->root, STR("/openai")))
        return MODEL_API_CHAT;
    if (!str_ends_with(base->root, STR("/v1")) && !str_ends_with(base->root, STR("/v1alpha")))
        ensure_end(draft, base, STR("/v1beta"));
    str_consume(&draft->model.id, STR("models/"));
    return MODEL_API_GEMINI;
}

/* A server that stands in for a provider is surer to have chat completions than its newer API. */
static bool falls_back_to_chat(const struct draft *draft, enum model_api api, struct base base)
{
    if (draft_setting(draft, "api") || !draft->account->chat_elsewhere)
        return false;
    if (api == MODEL_API_MESSAGES)
        return !str_contains(base.root, STR("/anthropic"));
    bool is_own_server = draft->is_official && draft->server == draft->account;
    return !is_own_server && !needs_responses(draft);
}

/* Also makes the base one to which the engine can append the API's path. */
static enum model_api choose_api(struct draft *draft, const struct provider_api *api,
                                 struct base *base)
{
    if (api->implies == HOST_AZURE)
        return route_azure(draft, base);
    if (api->implies == HOST_BEDROCK)
        return route_bedrock(draft, base);
    if (api->speaks == MODEL_API_GEMINI)
        return route_gemini(draft, base);
    if (falls_back_to_chat(draft, api->speaks, *base))
        return MODEL_API_CHAT;
    if (api->speaks == MODEL_API_MESSAGES || api->speaks == MODEL_API_OLLAMA)
        cut_end(base, STR("/v1"));
    return api->speaks;
}

static bool is_reachable(struct draft *draft, const struct provider_api *api, struct base base)
{
    struct lowering *lowering = draft->lowering;
    if (api->speaks == MODEL_API_UNSUPPORTED) {
        struct ast *node = draft_setting(draft, "api");
        const char *name = diag_quote(lowering->diags, node);
        lower_unsupported(lowering, node, "the engine does not speak %s, and skips its models",
                          name);
        draft->model.unusable = arena_printf(
            lowering->arena, "the engine does not speak %s: give its provider another api", name);
        return false;
    }
    if (base.root.len || api->implies == HOST_BEDROCK)
        return true;
    draft->model.unusable =
        draft->account == &custom_provider
            ? STR("its provider is not built in, and models.providers gives it no baseUrl")
            : STR("its provider needs a baseUrl in models.providers");
    if (!ast_has(draft->choice.node, AST_UNSET))
        lower_unsupported(lowering, draft->choice.node, "the engine skips this model: %s",
                          draft->model.unusable.ptr);
    return false;
}

bool draft_route(struct draft *draft)
{
    struct lowering *lowering = draft->lowering;
    struct model *model = &draft->model;
    const struct provider_api *api = written_api(draft);
    struct base base = written_base(draft);
    if (!is_reachable(draft, api, base))
        return false;

    model->api = choose_api(draft, api, &base);
    model->base = lower_url_text(lowering, draft_setting(draft, "baseUrl"),
                                 ARENA_CONCAT(lowering->arena, base.root, base.query));
    if (ast_bool(ast_get(draft->choice.provider, "authHeader"), false))
        model->key_header = KEY_HEADER_BEARER;
    if (model->api == MODEL_API_CHAT && draft->server->host == HOST_OPENAI && draft->is_official &&
        needs_responses(draft))
        lower_unsupported(lowering, ast_or(draft_setting(draft, "api"), draft->choice.node),
                          "OpenAI takes tools for %s only with the api \"openai-responses\"",
                          draft_name(draft));
    return true;
}
