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
    return rooms || !profile->has_common_rules ? rooms : account_setting(account, "rooms");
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

static struct ast *option(const struct account *account, const char *key)
{
    return key ? account_setting(account, key) : NULL;
}

static struct channel_options lower_options(struct lowering *lowering,
                                            const struct account *account)
{
    const struct option_keys *keys = &account->profile->option_keys;
    struct channel_options options = account->profile->default_options;

    int mode = record_enum_value(inbound_mode_names,
                                 lower_text(lowering, option(account, keys->inbound_mode)));
    if (mode >= 0)
        options.inbound_mode = (enum inbound_mode)mode;
    options.webhook_path =
        str_or(lower_text(lowering, option(account, keys->webhook_path)), options.webhook_path);

    struct ast *bots = option(account, keys->other_bots);
    if (str_is(lower_text(lowering, bots), "mentions"))
        options.other_bots = BOTS_HEARD_IF_MENTIONED;
    else if (bots)
        options.other_bots = ast_bool(bots, false) ? BOTS_HEARD : BOTS_IGNORED;

    struct ast *replies = option(account, keys->links_replies);
    if (replies)
        options.links_replies = !str_is(lower_text(lowering, replies), "off");
    bool hides_previews =
        ast_bool(option(account, keys->hides_link_previews), !options.previews_links);
    options.previews_links = ast_bool(option(account, keys->previews_links), !hides_previews);
    options.previews_media =
        ast_bool(option(account, keys->previews_media), options.previews_media);
    return options;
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
    bot.options = lower_options(lowering, account);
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
