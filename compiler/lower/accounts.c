#include "compiler/lower/accounts.h"

#include "stdlib/artifact/ids.h"

struct account account_default(const struct lowering *lowering, struct str name,
                               struct ast *channel)
{
    return (struct account){
        .channel = name,
        .id = STR(DEFAULT_ACCOUNT),
        .profile = channel_profile_of(name),
        .shared = channel,
        .plugin_off = lower_plugin_is_off(lowering, name),
    };
}

struct accounts accounts_of(struct lowering *lowering, struct str name, struct ast *channel)
{
    struct accounts accounts = {0};
    struct account account = account_default(lowering, name, channel);
    AUTO(map_release) struct map seen = {0};
    AST_EACH (node, ast_get(channel, "accounts")) {
        struct account listed = account;
        listed.id = route_account_id(lowering->arena, ast_key(node));
        listed.own = node;
        if (!map_get(&seen, listed.id))
            *VEC_PUSH(lowering->arena, &accounts) = listed;
        map_put(&seen, listed.id, node);
    }
    if (!map_get(&seen, account.id))
        *VEC_PUSH(lowering->arena, &accounts) = account;
    return accounts;
}

struct ast *account_setting(const struct account *account, const char *path)
{
    return ast_or(ast_at(account->own, path), ast_at(account->shared, path));
}

struct ast *account_rooms(const struct account *account)
{
    const struct channel_profile *profile = account->profile;
    struct ast *rooms = account_setting(account, profile->rooms_key);
    bool is_sole = ast_count(ast_get(account->shared, "accounts")) == 1;
    if (profile->guards_inheritance && is_sole && !ast_count(rooms))
        return ast_get(account->shared, profile->rooms_key);
    return rooms || profile->name ? rooms : account_setting(account, "rooms");
}

bool account_is_enabled(const struct account *account)
{
    return !account->plugin_off && ast_bool(ast_get(account->shared, "enabled"), true) &&
           ast_bool(ast_get(account->own, "enabled"), true);
}

static struct str token_in(struct lowering *lowering, struct ast *node,
                           const struct channel_token *token)
{
    struct ast *file = token->file_key ? ast_get(node, token->file_key) : NULL;
    struct str secret = lower_file_secret(lowering, file);
    return secret.len ? secret : lower_secret(lowering, ast_get(node, token->key));
}

/* A bot's own token is never inherited by a second account: two pollers would fight over it. */
static struct str lower_token(struct lowering *lowering, const struct account *account,
                              const struct channel_token *token)
{
    struct str secret = token_in(lowering, account->own, token);
    bool is_default = str_is(account->id, DEFAULT_ACCOUNT);
    if (!secret.len && (is_default || !token->variable))
        secret = token_in(lowering, account->shared, token);
    return secret.len || !is_default ? secret : lower_env_secret(lowering, token->variable);
}

bool account_exists(const struct account *account)
{
    const struct channel_token *token = account->profile->tokens;
    return account->own || !ast_count(ast_get(account->shared, "accounts")) ||
           ast_get(account->shared, token->key) ||
           (token->file_key && ast_get(account->shared, token->file_key));
}

static void add_bot(struct lowering *lowering, const struct account *account)
{
    const struct channel_profile *profile = account->profile;
    struct channel_account bot = {.channel = account->channel, .account = account->id};
    for (size_t i = 0; i < CHANNEL_TOKENS_MAX && profile->tokens[i].key; i++) {
        struct str secret = lower_token(lowering, account, &profile->tokens[i]);
        if (secret.len)
            *VEC_PUSH(lowering->arena, &bot.tokens) =
                (struct named_secret){str_from(profile->tokens[i].key), secret};
    }
    for (struct str keys = str_from(profile->options), key; keys.len;) {
        str_cut(keys, ' ', &key, &keys);
        struct ast *node = ast_or(ast_find(account->own, key), ast_find(account->shared, key));
        struct str truth = ast_bool(node, false) ? STR("true") : STR("false");
        struct channel_option option = {key, ast_is(node, AST_BOOL) ? truth
                                                                    : lower_text(lowering, node)};
        if (node)
            *VEC_PUSH(lowering->arena, &bot.options) = option;
    }
    bot.api_root = lower_url(lowering, account_setting(account, "apiRoot"), profile->api_root);
    *VEC_PUSH(lowering->arena, &lowering->program->settings.accounts) = bot;
}

void lower_channel_accounts(struct lowering *lowering, const struct channel_profile *profile)
{
    struct str name = str_from(profile->name);
    if (lower_recall(lowering, profile, name))
        return;
    lower_remember(lowering, profile, name, lowering);
    struct ast *channel = ast_find(ast_get(lowering->root, "channels"), name);
    struct accounts accounts = accounts_of(lowering, name, channel);
    VEC_EACH (account, &accounts) {
        if (account_is_enabled(account) && account_exists(account))
            add_bot(lowering, account);
    }
}

static bool is_bound(const struct program *program, struct str channel)
{
    VEC_EACH (binding, &program->bindings) {
        if (str_eq(binding->match.channel, channel))
            return true;
    }
    return false;
}

void lower_accounts(struct lowering *lowering)
{
    for (const struct channel_profile *profile = channel_profiles; profile->name; profile++) {
        struct str name = str_from(profile->name);
        struct ast *channel = ast_find(ast_get(lowering->root, "channels"), name);
        if (profile->api_root && (channel || is_bound(lowering->program, name)))
            lower_channel_accounts(lowering, profile);
    }
}
