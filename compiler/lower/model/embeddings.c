/* The model that embeds an agent's memory. */
#include "compiler/lower/model/draft.h"

/* Where a provider has OpenAI's /embeddings. An index on disk is known by this URL, so another
 * spelling of it would have every note embedded again. */
static struct guarded_url compatible_base(struct lowering *lowering, struct ast *node,
                                          const struct provider *known)
{
    struct str url = lower_url_written(node, known->base);
    struct str cut = str_from(known->host == HOST_GOOGLE      ? "/v1beta"
                              : known->host == HOST_ANTHROPIC ? "/v1"
                                                              : "");
    struct str end = str_from(known->host == HOST_GOOGLE   ? "/v1beta/openai"
                              : known->host == HOST_OLLAMA ? "/v1"
                                                           : "");
    if (str_ends_with(url, cut))
        url.len -= cut.len;
    if (!str_ends_with(url, end))
        url = ARENA_CONCAT(lowering->arena, url, end);
    return lower_url_text(lowering, node, url);
}

/* The provider's apiKey, or else the first key that one of its profiles has. */
static struct ast *written_key(struct lowering *lowering, struct str name,
                               const struct ast *provider)
{
    struct ast *key = ast_get(provider, "apiKey");
    struct nodes profiles = lower_profiles_of(lowering, name);
    VEC_EACH (profile, &profiles) {
        if (lower_profile_has_key(*profile))
            key = ast_or(key, ast_get(*profile, "key"));
    }
    return key;
}

static struct ast *search_setting(struct lowering *lowering, const struct agent *agent,
                                  const char *path)
{
    return ast_or(ast_at(ast_at(agent->node, "memory.search"), path),
                  ast_at(ast_at(lowering->root, "memory.search"), path));
}

void lower_embeddings(struct lowering *lowering, struct agent *agent)
{
    struct ast *chosen = search_setting(lowering, agent, "provider");
    struct ast *remote_base = search_setting(lowering, agent, "remote.baseUrl");
    struct str name = lower_folded(lowering, chosen);
    bool automatic = !name.len || str_is(name, "auto");
    if (str_is(name, "none"))
        return;
    if (automatic)
        name = remote_base ? STR(DEFAULT_PROVIDER) : agent->manifest.models.items[0].provider;
    else if (str_is(name, "gemini"))
        name = STR("google");

    const struct provider *known = provider_named(name);
    if (!known || known->no_embeddings)
        known = &custom_provider;
    struct ast *provider = lower_provider_named(lowering, name);
    struct ast *base = ast_or(remote_base, ast_get(provider, "baseUrl"));
    struct str model = str_or(lower_text(lowering, search_setting(lowering, agent, "model")),
                              str_from(known->embedding_model));
    if (!model.len || !lower_url_written(base, known->base).len) {
        if (!automatic)
            lower_unsupported(lowering, chosen,
                              "the engine searches memory by keyword here: for embeddings it needs "
                              "a model and an OpenAI-compatible remote.baseUrl");
        return;
    }
    struct ast *key = search_setting(lowering, agent, "remote.apiKey");
    struct embeddings *embeddings = &agent->manifest.memory.embeddings;
    *embeddings = (struct embeddings){.provider = name, .model = model};
    embeddings->base = compatible_base(lowering, base, known);
    /* A provider's own key goes to no other server. */
    if (!remote_base)
        key = ast_or(key, written_key(lowering, name, provider));
    embeddings->key = remote_base ? lower_secret(lowering, key) : lower_key(lowering, key, known);
    embeddings->key_optional = !remote_base && known->key_optional && !key;
    lower_named_secrets(lowering, search_setting(lowering, agent, "remote.headers"),
                        &embeddings->headers);
}
