/* Each channel's access settings, lowered to the rules and lists of access.h. What several accounts
 * inherit is lowered once. */
#include "compiler/lower/accounts.h"
#include "compiler/lower/sender_tools.h"
#include "compiler/lower/senders.h"
#include "stdlib/artifact/ids.h"
#include "stdlib/artifact/index.h"

/* Kinds of memo, each of which holds a number. */
static const char scope_of_places, named_rooms;

static enum access_mention mention_of(const struct ast *node)
{
    return !node ? MENTION_INHERITED : ast_bool(node, true) ? MENTION_REQUIRED : MENTION_OPTIONAL;
}

static uint32_t add_rule(struct lowering *lowering, struct access_rule rule)
{
    struct access *access = &lowering->program->access;
    *VEC_PUSH(lowering->arena, &access->rules) = rule;
    return access->rules.count - 1;
}

enum depth { DIRECT_CHATS, OUTER_ROOMS, INNER_PLACES };

static uint32_t lower_places(struct lowering *lowering, const struct account *account,
                             struct ast *places, enum depth depth);

static struct access_rule lower_place(struct lowering *lowering, const struct account *account,
                                      struct ast *place, enum depth depth)
{
    const struct channel_profile *profile = account->profile;
    bool inherits = depth == OUTER_ROOMS && profile->layout == LAYOUT_ROOMS;
    struct ast *wildcard = inherits ? ast_get(place->parent, ACCESS_ANY) : NULL;
    /* It is read like an account: its own settings, else the wildcard's. */
    struct account merged = {.own = place, .shared = profile->wildcard_fills_all ? wildcard : NULL};
    struct ast *inner =
        depth != INNER_PLACES && profile->inner_key ? ast_get(place, profile->inner_key) : NULL;
    struct ast *allow_from = ast_get(place, "allowFrom");

    struct access_rule rule = {
        .disabled = !ast_bool(account_setting(&merged, "enabled"), true),
        .policy = lower_enum(ast_or(ast_get(place, "groupPolicy"), ast_get(place, "dmPolicy")),
                             access_policy_names, POLICY_INHERITED),
        .mention = mention_of(
            ast_or(ast_get(place, "requireMention"), ast_get(wildcard, "requireMention"))),
        .prompt = lower_text(lowering, account_setting(&merged, "systemPrompt")),
        .only_these_places = profile->layout != LAYOUT_ROOMS && inner && ast_count(inner),
    };
    rule.senders =
        allow_from ? senders_lower_override(lowering, account->channel, allow_from)
                   : senders_lower(lowering, account->channel, account_setting(&merged, "users"));
    rule.roles = senders_lower(lowering, account->channel, ast_get(place, "roles"));
    rule.tools = sender_tools_of_place(lowering, account->channel, place, wildcard);
    rule.places = lower_places(lowering, account, inner, INNER_PLACES);
    return rule;
}

static struct str place_key(struct lowering *lowering, const struct account *account,
                            struct str key, enum depth depth)
{
    uint64_t number = 0;
    key = id_trim(key);
    if (!account->profile->rooms_by_name || depth != INNER_PLACES || str_is(key, ACCESS_ANY) ||
        str_to_uint(key, UINT64_MAX, &number))
        return account->profile->upper_case_ids ? bare_id(lowering, account->channel, key) : key;
    senders_cut_prefix(&key, STR("#"));
    return arena_printf(lowering->arena, "#%s", unicode_fold(lowering->arena, key).ptr);
}

/* OpenClaw can ask the service which room a name means. To the engine it could be any room that is
 * not listed by id, so none of those is let in: the name's rule might restrict it. */
static bool has_named_room(struct lowering *lowering, const struct account *account,
                           struct ast *rooms)
{
    const char *id_chars = account->profile->room_id_chars;
    uint32_t found = 0;
    if (!id_chars || !lowering->for_engine ||
        lower_recall_number(lowering, &named_rooms, NODE_KEY(rooms), &found))
        return found;
    AST_EACH (room, rooms) {
        struct str key = id_trim(ast_key(room));
        if (str_is(key, ACCESS_ANY) || strspn(key.ptr, id_chars) == key.len)
            continue;
        found++;
        lower_unsupported(lowering, room,
                          "the engine needs a plain id here, and until then hears only the %s "
                          "that are listed by id",
                          account->profile->rooms_key);
    }
    return lower_remember_number(lowering, &named_rooms, NODE_KEY(rooms), found);
}

static uint32_t lower_places(struct lowering *lowering, const struct account *account,
                             struct ast *places, enum depth depth)
{
    uint32_t scope = SCOPE_NONE;
    if (!ast_count(places) ||
        lower_recall_number(lowering, &scope_of_places, NODE_KEY(places), &scope))
        return scope;
    scope = lower_new_scope(lowering);
    bool skips_wildcard = depth == OUTER_ROOMS && has_named_room(lowering, account, places);
    AST_EACH (place, places) {
        /* Some channels list their rooms in an array of ids. */
        struct str key = place->key ? ast_key(place) : lower_text(lowering, place);
        if (skips_wildcard && str_is(id_trim(key), ACCESS_ANY))
            continue;
        uint32_t rule = add_rule(lowering, lower_place(lowering, account, place, depth));
        lower_add_item(lowering, scope, place_key(lowering, account, key, depth), rule);
    }
    return lower_remember_number(lowering, &scope_of_places, NODE_KEY(places), scope);
}

static uint32_t lower_group_chats(struct lowering *lowering, const struct account *account)
{
    struct ast *listed = account_setting(account, "dm.groupChannels");
    if (!ast_bool(account_setting(account, "dm.groupEnabled"), false))
        return SCOPE_NONE;
    if (ast_count(listed))
        return senders_lower(lowering, account->channel, listed);
    uint32_t scope = lower_new_scope(lowering);
    lower_add_item(lowering, scope, STR(ACCESS_ANY), 0);
    return scope;
}

static void lower_rooms(struct lowering *lowering, const struct account *account,
                        struct access_account *lowered)
{
    const struct channel_profile *profile = account->profile;
    struct ast *rooms = account_rooms(account);
    struct ast *policy = account_setting(account, "groupPolicy");
    struct access_rule *rule = &lowered->rooms;
    rule->policy = str_is(ast_str(policy), "allowall")
                       ? POLICY_OPEN
                       : lower_enum(policy, access_policy_names, POLICY_ALLOWLIST);
    rule->mention = mention_of(account_setting(account, "requireMention"));
    rule->places = lower_places(lowering, account, rooms, OUTER_ROOMS);
    rule->only_these_places = rule->policy == POLICY_OPEN
                                  ? profile->open_limits_rooms && rule->places
                                  : profile->needs_listed_rooms || rule->places;
    rule->only_these_places |= has_named_room(lowering, account, rooms);

    uint32_t senders =
        senders_lower(lowering, account->channel, account_setting(account, "groupAllowFrom"));
    lowered->checks_room_senders = profile->checks_room_senders;
    lowered->room_senders = senders ? senders : lowered->direct.senders;
    lowered->has_group_chats = profile->has_group_chats;
    lowered->group_chats = lower_group_chats(lowering, account);
}

static bool is_wildcard(const struct ast *item)
{
    return str_is(id_trim(ast_str(item)), ACCESS_ANY);
}

static bool names_someone(const struct ast *list)
{
    AST_EACH (item, list) {
        if (id_trim(ast_str(item)).len && !is_wildcard(item))
            return true;
    }
    return false;
}

static struct ast *wildcard_in(const struct ast *list)
{
    AST_EACH (item, list) {
        if (is_wildcard(item))
            return item;
    }
    return NULL;
}

static uint32_t lower_direct_senders(struct lowering *lowering, const struct account *account)
{
    struct ast *own = ast_get(account->own, "allowFrom");
    struct ast *shared = ast_get(account->shared, "allowFrom");
    if (!account->profile->guards_inheritance || !wildcard_in(own) || !names_someone(shared))
        return senders_lower(lowering, account->channel,
                             ast_or(account_setting(account, "allowFrom"),
                                    account_setting(account, "dm.allowFrom")));
    if (!names_someone(own))
        return senders_lower(lowering, account->channel, shared);
    uint32_t scope = lower_new_scope(lowering);
    AST_EACH (item, own) {
        if (!is_wildcard(item))
            senders_add(lowering, account->channel, scope, item, true);
    }
    return scope;
}

static void lower_account(struct lowering *lowering, const struct account *account, struct str key)
{
    struct access *access = &lowering->program->access;
    struct access_account lowered = {
        .disabled = !account_is_enabled(account),
        .implied = !account->shared,
        .layout = account->profile->layout,
    };
    struct access_rule *direct = &lowered.direct;
    struct ast *policy =
        ast_or(account_setting(account, "dmPolicy"), account_setting(account, "dm.policy"));
    direct->disabled = !ast_bool(account_setting(account, "dm.enabled"), true);
    direct->policy = lower_enum(policy, access_policy_names, POLICY_PAIRING);
    direct->senders = lower_direct_senders(lowering, account);
    direct->places =
        lower_places(lowering, account, account_setting(account, "direct"), DIRECT_CHATS);
    lower_rooms(lowering, account, &lowered);
    lower_add_item(lowering, SCOPE_ACCOUNTS, key, access->accounts.count);
    *VEC_PUSH(lowering->arena, &access->accounts) = lowered;
}

static void lower_channel(struct lowering *lowering, struct ast *channel)
{
    struct str name = unicode_fold(lowering->arena, ast_key(channel));
    struct account any = account_default(lowering, name, channel);
    lower_account(lowering, &any, name);
    struct accounts accounts = accounts_of(lowering, name, channel);
    VEC_EACH (account, &accounts) {
        if (account->own)
            lower_account(lowering, account, senders_key(lowering, name, account->id));
    }
}

/* A binding or a cron job, and a token in the environment, are enough to start a bot. */
static void lower_unlisted_bots(struct lowering *lowering)
{
    VEC_EACH (bot, &lowering->program->settings.accounts) {
        if (ast_find(ast_get(lowering->root, "channels"), bot->channel))
            continue;
        struct account account = account_default(lowering, bot->channel, NULL);
        lower_account(lowering, &account, bot->channel);
    }
}

/* "telegram:42" owns on that channel, and a bare id on any. */
static void lower_owners(struct lowering *lowering)
{
    AST_EACH (item, ast_at(lowering->root, "commands.ownerAllowFrom")) {
        struct str entry = id_trim(lower_text(lowering, item));
        struct str channel;
        struct str id;
        if (!str_cut(entry, ':', &channel, &id) || str_starts_with(entry, STR("@"))) {
            channel = STR("");
            id = entry;
        }
        channel = unicode_fold(lowering->arena, channel);
        id = bare_id(lowering, channel, id);
        if (id.len && !str_is(id, ACCESS_ANY))
            lower_add_item(lowering, SCOPE_OWNERS, senders_key(lowering, channel, id), 0);
    }
}

static void lower_sender_tools(struct lowering *lowering, struct str owner, struct ast *holder)
{
    struct access *access = &lowering->program->access;
    struct ast *by_sender = ast_at(holder, "tools.toolsBySender");
    if (!by_sender)
        return;
    if (!access->agent_tools)
        access->agent_tools = lower_new_scope(lowering);
    struct access_rule rule = {
        .tools = sender_tools_of_place(lowering, STR(""), by_sender->parent, NULL)};
    lower_add_item(lowering, access->agent_tools, owner, add_rule(lowering, rule));
}

void lower_access(struct lowering *lowering)
{
    AST_EACH (channel, ast_get(lowering->root, "channels")) {
        if (channel_has_policy(ast_key(channel)))
            lower_channel(lowering, channel);
    }
    lower_unlisted_bots(lowering);
    lower_owners(lowering);
    lower_sender_tools(lowering, STR(ACCESS_ANY), lowering->root);
    VEC_EACH (agent, &lowering->program->agents)
        lower_sender_tools(lowering, (*agent)->manifest.id, (*agent)->node);
}
