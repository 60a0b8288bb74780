/* A model's keys, in the order in which they are tried. */
#include "compiler/lower/model/draft.h"

#include <ctype.h>

/* Kinds of memo: a provider's profiles, and its member of auth.order, by its folded name. */
static const char profiles_by_provider, order_by_provider;

static void index_profiles(struct lowering *lowering)
{
    AST_EACH (profile, ast_at(lowering->root, "auth.profiles")) {
        struct str name = unicode_fold(lowering->arena, ast_str(ast_get(profile, "provider")));
        struct nodes *profiles = lower_recall(lowering, &profiles_by_provider, name);
        if (!profiles) {
            profiles = ARENA_NEW(lowering->arena, struct nodes);
            lower_remember(lowering, &profiles_by_provider, name, profiles);
        }
        *VEC_PUSH(lowering->arena, profiles) = profile;
        if (ast_get(profile, "key") && !lower_profile_has_key(profile))
            lower_unsupported(lowering, ast_get(profile, "key"),
                              "the engine uses a profile's key only if its mode is \"api_key\"");
    }
    AST_EACH (order, ast_at(lowering->root, "auth.order"))
        lower_remember(lowering, &order_by_provider, unicode_fold(lowering->arena, ast_key(order)),
                       order);
}

struct nodes lower_profiles_of(struct lowering *lowering, struct str provider_name)
{
    static const char indexed;
    if (!lower_recall(lowering, &indexed, STR(""))) {
        lower_remember(lowering, &indexed, STR(""), lowering);
        index_profiles(lowering);
    }
    const struct nodes *profiles = lower_recall(lowering, &profiles_by_provider, provider_name);
    return profiles ? *profiles : (struct nodes){0};
}

bool lower_profile_has_key(const struct ast *profile)
{
    return str_is(ast_str(ast_get(profile, "mode")), "api_key");
}

struct str lower_key(struct lowering *lowering, struct ast *node, const struct provider *provider)
{
    struct str key = lower_secret(lowering, node);
    return key.len ? key : lower_env_secret(lowering, provider->variables);
}

/* Of openai:work, work. */
static struct str short_name(struct str id)
{
    struct str provider;
    struct str name;
    return str_cut(id, ':', &provider, &name) ? name : id;
}

struct keyring {
    struct draft *draft;
    struct nodes profiles; /* the provider's, less those that sign in */
};

static void add_key(struct keyring *ring, struct str secret, const struct ast *node)
{
    struct model *model = &ring->draft->model;
    VEC_EACH (key, &model->keys) {
        if (str_eq(key->secret, secret))
            return;
    }
    bool renewable = paths_lists(STR("file|exec"), ast_str(ast_get(node, "source")));
    if (secret.len)
        *VEC_PUSH(ring->draft->lowering->arena, &model->keys) =
            (struct model_key){secret, renewable};
}

static void add_provider_key(struct keyring *ring)
{
    const struct draft *draft = ring->draft;
    struct ast *node = ast_get(draft->choice.provider, "apiKey");
    add_key(ring, lower_key(draft->lowering, node, draft->account), node);
}

/* OPENAI_API_KEY_WORK, for openai:work. */
static void add_variable_of(struct keyring *ring, struct str id)
{
    const struct draft *draft = ring->draft;
    AUTO(buf_release) struct buf name = {0};
    buf_add(&name, provider_variable(draft->account));
    if (!name.len)
        buf_printf(&name, "%.*s_API_KEY", STR_ARG(draft->choice.provider_name));
    buf_printf(&name, "_%.*s", STR_ARG(short_name(id)));
    for (char *c = name.data; c < name.data + name.len; c++)
        *c = (char)(isalnum((unsigned char)*c) ? toupper((unsigned char)*c) : '_');
    struct str variable = arena_copy(draft->lowering->arena, buf_str(&name));
    add_key(ring, lower_env_secret(draft->lowering, variable.ptr), NULL);
}

/* The profile is NULL for an id that only auth.order has. */
static bool uses_provider_key(const struct keyring *ring, struct str id, const struct ast *profile)
{
    return !ast_get(profile, "key") &&
           (str_is(short_name(id), "default") || (profile && ring->profiles.count == 1));
}

static void add_profile(struct keyring *ring, struct str id, const struct ast *profile)
{
    struct ast *key = ast_get(profile, "key");
    if (key)
        add_key(ring, lower_secret(ring->draft->lowering, key), key);
    else if (uses_provider_key(ring, id, profile))
        add_provider_key(ring);
    else
        add_variable_of(ring, id);
}

static bool add_pinned(struct keyring *ring)
{
    const struct model_choice *choice = &ring->draft->choice;
    if (!choice->profile.len)
        return false;
    VEC_EACH (profile, &ring->profiles) {
        struct str id = ast_key(*profile);
        if (str_eq(choice->profile, id) || str_eq(choice->profile, short_name(id))) {
            add_profile(ring, id, *profile);
            return true;
        }
    }
    lower_unsupported(ring->draft->lowering, choice->node,
                      "auth.profiles has no API key of this name for the provider, so the engine "
                      "tries all of the provider's keys");
    return false;
}

static void add_in_order(struct keyring *ring)
{
    struct lowering *lowering = ring->draft->lowering;
    const struct ast *order =
        lower_recall(lowering, &order_by_provider, ring->draft->choice.provider_name);
    AST_EACH (item, order) {
        struct str id = lower_text(lowering, item);
        const struct ast *profile = ast_find(ast_at(lowering->root, "auth.profiles"), id);
        bool is_listed = false;
        VEC_EACH (own, &ring->profiles)
            is_listed |= *own == profile;
        if (!profile || is_listed)
            add_profile(ring, id, profile);
    }
    bool is_spoken_for = false;
    VEC_EACH (profile, &ring->profiles) {
        is_spoken_for |= uses_provider_key(ring, ast_key(*profile), *profile);
        if (!ast_count(order))
            add_profile(ring, ast_key(*profile), *profile);
    }
    /* The provider's own key comes last, unless it is that of a profile, which has had its turn. */
    if (!is_spoken_for || !ring->draft->model.keys.count)
        add_provider_key(ring);
}

void draft_keys(struct draft *draft)
{
    struct keyring ring = {.draft = draft};
    struct nodes profiles = lower_profiles_of(draft->lowering, draft->choice.provider_name);
    bool is_written = ast_get(draft->choice.provider, "apiKey") != NULL;
    VEC_EACH (profile, &profiles) {
        if (lower_profile_has_key(*profile)) {
            *VEC_PUSH(draft->lowering->arena, &ring.profiles) = *profile;
            is_written |= ast_get(*profile, "key") != NULL;
        }
    }
    if (!add_pinned(&ring))
        add_in_order(&ring);
    const struct provider *account = draft->account;
    draft->model.key_optional =
        !is_written &&
        (account->key_optional || (account->key_optional_elsewhere && !draft->is_official));
}
