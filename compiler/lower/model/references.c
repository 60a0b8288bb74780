/* The models that an agent names, found among the config's providers, entries and aliases. */
#include "compiler/lower/model/draft.h"

/* Kinds of memo: a provider by its folded name; a model's entry by "provider/id"; the first
 * provider that lists an id; a member of agents.defaults.models by its folded alias or key. */
static const char provider_by_name, entry_by_ref, provider_by_model, by_alias, options_by_ref;

struct reference {
    struct str provider;
    struct str id;
    struct str profile;
};

/* A model that is lowered once, for all the agents that choose it alike. */
struct shared_model {
    struct model model;
    struct listed_model listed;
    struct strs secrets;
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
            struct reference reference = {name, .id = unicode_trim(ast_str(ast_get(entry, "id")))};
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

struct ast *lower_provider_named(struct lowering *lowering, struct str name)
{
    return lower_recall(lowering, &provider_by_name, name);
}

/* Removes and returns the name of an auth profile, which follows the first "@" of the last part.
 * One that starts with a digit is a version, and stays. */
static struct str take_profile(struct str *text)
{
    const struct str whole = *text;
    struct str profile = {0};
    for (size_t i = whole.len; i > 1 && whole.ptr[i - 1] != '/'; i--) {
        if (whole.ptr[i - 1] == '@' && whole.ptr[i - 2] != '/' && i < whole.len &&
            (whole.ptr[i] < '0' || whole.ptr[i] > '9')) {
            *text = str_first(whole, i - 1);
            profile = str_skip(whole, i);
        }
    }
    return profile;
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
    struct reference reference = {.profile = take_profile(&text)};
    if (!str_contains(text, STR("/")))
        text = expand_alias(lowering, agent, text);
    if (!str_cut(text, '/', &reference.provider, &reference.id)) {
        struct ast *lister = lower_recall(lowering, &provider_by_model, text);
        reference.provider = str_or(ast_key(lister), STR(DEFAULT_PROVIDER));
        reference.id = text;
    }
    reference.provider = unicode_fold(lowering->arena, reference.provider);
    reference.id = unicode_trim(reference.id);
    return reference;
}

static struct reference default_reference(struct lowering *lowering)
{
    AST_EACH (provider, ast_at(lowering->root, "models.providers")) {
        struct str id = lower_text(lowering, ast_get(ast_first(ast_get(provider, "models")), "id"));
        if (id.len)
            return (struct reference){unicode_fold(lowering->arena, ast_key(provider)), .id = id};
    }
    return (struct reference){STR(DEFAULT_PROVIDER), .id = STR(DEFAULT_MODEL)};
}

/* The name is the reference with its profile, which tells whose findings are the same. */
static struct model_choice choice_of(struct lowering *lowering, struct reference reference,
                                     struct str name, struct ast *node)
{
    static const char first_mention;
    struct str ref = join(lowering, reference);
    struct ast *entry = lower_recall(lowering, &entry_by_ref, ref);
    if (node)
        remember_first(lowering, &first_mention, name, node);
    return (struct model_choice){
        .provider_name = reference.provider,
        .id = arena_copy(lowering->arena, reference.id),
        .profile = reference.profile,
        .node = ast_or(lower_recall(lowering, &first_mention, name), ast_get(entry, "id")),
        .provider = lower_provider_named(lowering, reference.provider),
        .entry = entry,
        .shared_options =
            lower_recall(lowering, &options_by_ref, unicode_fold(lowering->arena, ref)),
    };
}

static const struct shared_model *share_model(struct lowering *lowering, const struct agent *agent,
                                              struct reference reference, struct ast *node)
{
    static const char by_choice;
    AUTO(buf_release) struct buf key = {0};
    buf_add(&key, reference.provider);
    buf_add_char(&key, '/');
    buf_add(&key, reference.id);
    const struct agent_settings own = {
        .options = ast_find(ast_get(agent->node, "models"), buf_str(&key)),
        .thinking = ast_get(agent->node, "thinkingDefault"),
        .params = ast_get(agent->node, "params"),
        .context_tokens = ast_get(agent->node, "contextTokens"),
    };
    buf_add_field(&key, reference.profile);
    size_t name_len = key.len;
    buf_add(&key, BYTES_OF(own));

    struct shared_model *shared = lower_recall(lowering, &by_choice, buf_str(&key));
    if (shared)
        return shared;
    struct model_choice choice =
        choice_of(lowering, reference, str_first(buf_str(&key), name_len), node);
    choice.own = own;
    shared = ARENA_NEW(lowering->arena, struct shared_model);
    struct strs *worker_secrets = lowering->worker_secrets;
    lowering->worker_secrets = &shared->secrets;
    shared->model = draft_model(lowering, &choice);
    lowering->worker_secrets = worker_secrets;
    shared->listed =
        (struct listed_model){choice.provider_name, choice.id,
                              ast_bool(ast_at(choice.entry, "compat.supportsTools"), true)};
    lower_remember(lowering, &by_choice, buf_str(&key), shared);
    return shared;
}

/* The node is where the model is named, if it is. */
static void add_model(struct lowering *lowering, struct agent *agent, struct reference reference,
                      struct ast *node)
{
    const struct shared_model *shared = share_model(lowering, agent, reference, node);
    *VEC_PUSH(lowering->arena, &agent->manifest.models) = shared->model;
    *VEC_PUSH(lowering->arena, &agent->listed_models) = shared->listed;
    VEC_EACH (secret, &shared->secrets)
        strs_push(lowering->arena, lowering->worker_secrets, *secret);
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
    bool inherits = !primary_of(own) && !ast_get(own, "fallbacks");
    struct ast *fallbacks = ast_get(inherits ? shared : own, "fallbacks");
    VEC_RESERVE(lowering->arena, &agent->manifest.models, 1 + ast_count(fallbacks));

    add_named_model(lowering, agent, ast_or(primary_of(own), primary_of(shared)));
    if (!agent->manifest.models.count)
        add_model(lowering, agent, default_reference(lowering), NULL);
    AST_EACH (fallback, fallbacks)
        add_named_model(lowering, agent, fallback);
}
