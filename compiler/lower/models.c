/* Model references, resolved against the config's providers and the built-in ones. */
#include "compiler/lower/lower.h"
#include "stdlib/base/json_writer.h"
#include "stdlib/prelude/providers.h"

/* Kinds of memo: a provider by its folded name; a model's entry by "provider/id"; the first
 * provider that lists an id; a member of agents.defaults.models by its folded alias or key. */
static const char provider_by_name, entry_by_ref, provider_by_model, by_alias, options_by_ref;

struct reference {
    struct str provider;
    struct str id;
};

static struct str join(struct lowering *lowering, struct reference reference)
{
    return lower_path_join(lowering, reference.provider, reference.id);
}

static void remember_first(struct lowering *lowering, const void *kind, struct str key,
                           struct ast *node)
{
    if (key.len && !lower_recall(lowering, kind, key))
        lower_remember(lowering, kind, key, node);
}

static void index_models(struct lowering *lowering)
{
    AST_EACH (provider, ast_at(lowering->root, "models.providers")) {
        struct str name = unicode_fold(lowering->arena, ast_key(provider));
        remember_first(lowering, &provider_by_name, name, provider);
        AST_EACH (entry, ast_get(provider, "models")) {
            struct reference reference = {name, unicode_trim(ast_str(ast_get(entry, "id")))};
            remember_first(lowering, &entry_by_ref, join(lowering, reference), entry);
            remember_first(lowering, &provider_by_model, reference.id, provider);
        }
    }
    AST_EACH (options, ast_get(lowering->shared, "models")) {
        struct str alias = ast_str(ast_get(options, "alias"));
        remember_first(lowering, &by_alias, unicode_fold(lowering->arena, alias), options);
        remember_first(lowering, &options_by_ref, unicode_fold(lowering->arena, ast_key(options)),
                       options);
    }
}

/* A trailing "@name" picks an auth profile. One that starts with a digit is a version. */
static struct str without_profile(struct str text)
{
    for (size_t i = text.len; i > 1 && text.ptr[i - 1] != '/'; i--) {
        if (text.ptr[i - 1] == '@' && i < text.len && (text.ptr[i] < '0' || text.ptr[i] > '9'))
            return str_first(text, i - 1);
    }
    return text;
}

static struct str expand_alias(struct lowering *lowering, const struct agent *agent,
                               struct str word)
{
    struct str alias = unicode_fold(lowering->arena, word);
    AST_EACH (options, ast_get(agent->node, "models")) {
        if (str_eq_ascii_nocase(alias, ast_str(ast_get(options, "alias"))))
            return ast_key(options);
    }
    return str_or(ast_key(lower_recall(lowering, &by_alias, alias)), word);
}

static struct reference resolve(struct lowering *lowering, const struct agent *agent,
                                struct str text)
{
    struct reference reference = {0};
    text = without_profile(text);
    if (!str_contains(text, STR("/")))
        text = expand_alias(lowering, agent, text);
    if (!str_cut(text, '/', &reference.provider, &reference.id)) {
        struct ast *lister = lower_recall(lowering, &provider_by_model, text);
        reference = (struct reference){str_or(ast_key(lister), STR(DEFAULT_PROVIDER)), text};
    }
    return (struct reference){unicode_fold(lowering->arena, reference.provider),
                              unicode_trim(reference.id)};
}

static struct reference default_reference(struct lowering *lowering)
{
    AST_EACH (provider, ast_at(lowering->root, "models.providers")) {
        struct str id = lower_text(lowering, ast_get(ast_first(ast_get(provider, "models")), "id"));
        if (id.len)
            return (struct reference){unicode_fold(lowering->arena, ast_key(provider)), id};
    }
    return (struct reference){STR(DEFAULT_PROVIDER), STR(DEFAULT_MODEL)};
}

static struct guarded_url lower_base(struct lowering *lowering, struct ast *node,
                                     const struct provider *known, const struct provider_api *api)
{
    struct str url = lower_url_written(node, known->base);
    struct str cut = str_from(api->cut_from_base);
    if (str_ends_with(url, cut))
        url.len -= cut.len;
    if (url.len && !str_ends_with(url, str_from(api->add_to_base)))
        url = arena_printf(lowering->arena, "%.*s%s", STR_ARG(url), api->add_to_base);
    return lower_url_text(lowering, node, url);
}

static struct str lower_key(struct lowering *lowering, struct ast *node,
                            const struct provider *known)
{
    struct str key = lower_secret(lowering, node);
    return key.len ? key : lower_env_secret(lowering, known->variables);
}

/* What a model's params say, the later source winning. */
struct params {
    struct ast *values[MODEL_PARAM_COUNT];
    struct ast *max_tokens;
    struct ast *extra_body;
};

static bool is_either(struct str key, const char *name, const char *other)
{
    return str_is(key, name) || str_is(key, other);
}

static void merge_params(struct lowering *lowering, struct params *params, struct ast *holder)
{
    AST_EACH (member, ast_get(holder, "params")) {
        struct str key = ast_key(member);
        size_t i = 0;
        while (i < MODEL_PARAM_COUNT &&
               !is_either(key, model_params[i].name, model_params[i].spelt_also))
            i++;
        if (i < MODEL_PARAM_COUNT)
            params->values[i] = member;
        else if (is_either(key, "maxTokens", "max_tokens"))
            params->max_tokens = member;
        else if (is_either(key, "extraBody", "extra_body") && ast_is(member, AST_OBJECT))
            params->extra_body = member;
        else
            lower_unsupported(lowering, member,
                              "the engine does not know the parameter %s; to send it to the "
                              "provider as it is, put it under extra_body",
                              diag_quote_str(lowering->diags, key));
    }
}

static void put_param(struct lowering *lowering, struct buf *out, struct str key, struct ast *value)
{
    if (lower_holds_secret(lowering, value)) {
        lower_unsupported(lowering, value,
                          "the engine sends no secret in a request's body, and leaves this out; "
                          "use apiKey or headers");
        return;
    }
    AUTO(buf_release) struct buf json = {0};
    ast_put_json(&json, value);
    json_put_key(out, key);
    json_put_raw(out, NULL, buf_str(&json));
}

static struct str params_json(struct lowering *lowering, const struct params *params,
                              enum model_api api)
{
    AUTO(buf_release) struct buf out = {0};
    for (size_t i = 0; i < MODEL_PARAM_COUNT && api != MODEL_API_UNSUPPORTED; i++) {
        const char *name = model_params[i].sent_as[api];
        if (name && params->values[i] && !ast_get(params->extra_body, name))
            put_param(lowering, &out, str_from(name), params->values[i]);
    }
    if (params->extra_body) {
        AST_EACH (member, params->extra_body)
            put_param(lowering, &out, ast_key(member), member);
    }
    return out.len ? arena_copy(lowering->arena, buf_str(&out)) : STR("");
}

static void lower_capacity(struct lowering *lowering, const struct agent *agent,
                           struct ast *provider, struct ast *entry, struct model *model)
{
    struct str ref = join(lowering, (struct reference){model->provider, model->id});
    struct str folded = unicode_fold(lowering->arena, ref);
    struct params params = {0};
    merge_params(lowering, &params, provider);
    merge_params(lowering, &params, entry);
    merge_params(lowering, &params, lowering->shared);
    merge_params(lowering, &params, lower_recall(lowering, &options_by_ref, folded));
    merge_params(lowering, &params, ast_find(ast_get(agent->node, "models"), ref));
    merge_params(lowering, &params, agent->node);
    model->params = params_json(lowering, &params, model->api);

    const struct model_family *family = model_family_of(folded);
    uint32_t window =
        lower_u32(ast_or(ast_get(entry, "contextTokens"), ast_get(entry, "contextWindow")), 1,
                  family->context_window);
    uint32_t cap = lower_u32(lower_inherited(lowering, agent, "contextTokens"), 1, window);
    model->context_window = cap < window ? cap : window;
    struct ast *asked = ast_or(params.max_tokens,
                               ast_or(ast_get(entry, "maxTokens"), ast_get(provider, "maxTokens")));
    /* The answer shares the window, and must leave room for the conversation. */
    model->max_tokens = (uint32_t)size_min(lower_u32(asked, 1, family->max_tokens),
                                           (model->context_window + 1) / 2);
    model->takes_images = !ast_get(entry, "input") && family->takes_images;
    AST_EACH (kind, ast_get(entry, "input"))
        model->takes_images |= str_is(ast_str(kind), "image");
}

static void lower_dialect(struct ast *entry, const struct provider *known, struct model *model)
{
    struct ast *compat = ast_get(entry, "compat");
    model->quirks.max_tokens_field =
        str_or(ast_str(ast_get(compat, "maxTokensField")), str_from(known->max_tokens_field));
    model->quirks.usage_in_stream =
        ast_bool(ast_get(compat, "supportsUsageInStreaming"), !known->refuses_stream_options);
    model->quirks.replays_reasoning = ast_bool(
        ast_get(compat, "requiresReasoningContentOnAssistantMessages"), known->replays_reasoning);
    model->quirks.short_call_ids = known->short_call_ids;
}

static const struct provider *known_provider(struct str name)
{
    const struct provider *known = provider_named(name);
    return known ? known : &custom_provider;
}

/* The node is where the model is named, if it is. */
static void add_model(struct lowering *lowering, struct agent *agent, struct reference reference,
                      struct ast *node)
{
    struct ast *provider = lower_recall(lowering, &provider_by_name, reference.provider);
    struct ast *entry = lower_recall(lowering, &entry_by_ref, join(lowering, reference));
    const struct provider *known = known_provider(reference.provider);
    struct ast *api_node = ast_or(ast_get(entry, "api"), ast_get(provider, "api"));
    const struct provider_api *api =
        provider_api_named(str_or(ast_str(api_node), str_from(known->api)));
    struct ast *base = ast_or(ast_get(entry, "baseUrl"), ast_get(provider, "baseUrl"));

    struct model model = {.provider = reference.provider, .id = reference.id, .api = api->speaks};
    if (api->speaks == MODEL_API_UNSUPPORTED) {
        lower_unsupported(lowering, api_node, "the engine does not speak %s, and skips its models",
                          diag_quote(lowering->diags, api_node));
    } else if (!lower_url_written(base, known->base).len) {
        model.api = MODEL_API_UNSUPPORTED;
        if (!ast_has(node, AST_UNSET))
            lower_unsupported(lowering, ast_or(node, provider),
                              "the engine skips this model: its provider is not built in, and "
                              "models.providers gives it no baseUrl");
    } else {
        model.base = lower_base(lowering, base, known, api);
        VEC_PUSH(lowering->arena, &model.keys)->secret =
            lower_key(lowering, ast_get(provider, "apiKey"), known);
        model.key_optional = known->key_optional && !ast_get(provider, "apiKey");
        model.key_header =
            ast_bool(ast_get(provider, "authHeader"), false) ? KEY_HEADER_BEARER : KEY_HEADER_USUAL;
        lower_named_secrets(lowering, ast_get(provider, "headers"), &model.headers);
        lower_named_secrets(lowering, ast_at(provider, "request.headers"), &model.headers);
        lower_named_secrets(lowering, ast_get(entry, "headers"), &model.headers);
    }
    model.timeout_ms = lower_u32(ast_get(provider, "timeoutSeconds"), 1000,
                                 lowering->program->settings.limits.provider_timeout_ms);
    lower_dialect(entry, known, &model);
    lower_capacity(lowering, agent, provider, entry, &model);
    *VEC_PUSH(lowering->arena, &agent->manifest.models) = model;
}

static void add_named_model(struct lowering *lowering, struct agent *agent, struct ast *node)
{
    struct str text = unicode_trim(lower_text(lowering, node));
    if (text.len)
        add_model(lowering, agent, resolve(lowering, agent, text), node);
}

static struct ast *primary_of(struct ast *choice)
{
    struct ast *primary = ast_is(choice, AST_OBJECT) ? ast_get(choice, "primary") : choice;
    return unicode_trim(ast_str(primary)).len ? primary : NULL;
}

void lower_models(struct lowering *lowering, struct agent *agent)
{
    if (agent->number == 0)
        index_models(lowering);
    struct ast *own = ast_get(agent->node, "model");
    struct ast *shared = ast_get(lowering->shared, "model");
    add_named_model(lowering, agent, ast_or(primary_of(own), primary_of(shared)));
    if (!agent->manifest.models.count)
        add_model(lowering, agent, default_reference(lowering), NULL);

    bool inherits = !primary_of(own) && !ast_get(own, "fallbacks");
    AST_EACH (fallback, ast_get(inherits ? shared : own, "fallbacks"))
        add_named_model(lowering, agent, fallback);
}

bool lower_model_takes_tools(struct lowering *lowering, const struct model *model)
{
    struct str ref = join(lowering, (struct reference){model->provider, model->id});
    return ast_bool(ast_at(lower_recall(lowering, &entry_by_ref, ref), "compat.supportsTools"),
                    true);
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

    const struct provider *known = known_provider(name);
    struct ast *provider = lower_recall(lowering, &provider_by_name, name);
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
    embeddings->base = lower_base(lowering, base, known, provider_api_named(str_from(known->api)));
    /* A provider's own key goes to no other server. */
    embeddings->key = remote_base
                          ? lower_secret(lowering, key)
                          : lower_key(lowering, ast_or(key, ast_get(provider, "apiKey")), known);
    embeddings->key_optional =
        !remote_base && known->key_optional && !key && !ast_get(provider, "apiKey");
    lower_named_secrets(lowering, search_setting(lowering, agent, "remote.headers"),
                        &embeddings->headers);
}
