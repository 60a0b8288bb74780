/* Each channel's access settings, lowered to the rules and lists of access.h. What several accounts
 * inherit is lowered once. */
#include "compiler/lower/accounts.h"
#include "compiler/lower/policy.h"
#include "stdlib/artifact/ids.h"
#include "stdlib/artifact/index.h"

#include <ctype.h>

/* Kinds of memo, each of which holds a number. */
static const char scope_of_ids, scope_of_places, set_of_policy, named_rooms;

static bool recall_number(struct lowering *lowering, const void *kind, struct str key,
                          uint32_t *number)
{
    const uint32_t *known = lower_recall(lowering, kind, key);
    *number = known ? *known : 0;
    return known != NULL;
}

static uint32_t remember_number(struct lowering *lowering, const void *kind, struct str key,
                                uint32_t number)
{
    uint32_t *kept = ARENA_NEW(lowering->arena, uint32_t);
    *kept = number;
    lower_remember(lowering, kind, key, kept);
    return number;
}

static void cut_prefix(struct str *text, struct str prefix)
{
    if (str_eq_ascii_nocase(str_first(*text, prefix.len), prefix))
        *text = id_trim(str_skip(*text, prefix.len));
}

struct str bare_id(struct lowering *lowering, struct str channel, struct str id)
{
    const struct channel_profile *profile = channel_profile_of(channel);
    id = id_trim(id);
    if (id.len > channel.len && id.ptr[channel.len] == ':' &&
        str_eq_ascii_nocase(str_first(id, channel.len), channel))
        id = id_trim(str_skip(id, channel.len + 1));
    cut_prefix(&id, str_from(profile->short_prefix));
    if (str_starts_with(id, STR("<@")) && str_ends_with(id, STR(">"))) {
        id = str_skip(str_first(id, id.len - 1), 2);
        id = str_skip(id, str_starts_with(id, STR("!")) || str_starts_with(id, STR("&")));
    }
    if (!profile->upper_case_ids)
        return id;
    char *upper = arena_alloc(lowering->arena, id.len + 1, 1);
    for (size_t i = 0; i < id.len; i++)
        upper[i] = (char)toupper((unsigned char)id.ptr[i]);
    return (struct str){upper, id.len};
}

static void add_id(struct lowering *lowering, struct str channel, uint32_t scope, struct ast *item,
                   bool expand_groups)
{
    struct str entry = id_trim(lower_text(lowering, item));
    if (!str_consume(&entry, STR("accessGroup:"))) {
        lower_add_item(lowering, scope, bare_id(lowering, channel, entry), 0);
        return;
    }
    struct ast *group = ast_find(ast_get(lowering->root, "accessGroups"), entry);
    struct ast *members = expand_groups ? ast_get(group, "members") : NULL;
    if (!members)
        lower_unsupported(lowering, item,
                          "this admits nobody: the engine knows only access groups that list "
                          "their members");
    AST_EACH (member, ast_find(members, channel))
        add_id(lowering, channel, scope, member, false);
    AST_EACH (member, ast_get(members, ACCESS_ANY))
        add_id(lowering, channel, scope, member, false);
}

static uint32_t lower_ids(struct lowering *lowering, struct str channel, struct ast *list)
{
    uint32_t scope = SCOPE_NONE;
    if (!ast_count(list) || recall_number(lowering, &scope_of_ids, NODE_KEY(list), &scope))
        return scope;
    scope = lower_new_scope(lowering);
    AST_EACH (item, list)
        add_id(lowering, channel, scope, item, true);
    return remember_number(lowering, &scope_of_ids, NODE_KEY(list), scope);
}

/* An empty list that is written still overrides an outer one, and admits nobody. */
static uint32_t lower_override_ids(struct lowering *lowering, struct str channel, struct ast *list)
{
    return list && !ast_count(list) ? lower_new_scope(lowering)
                                    : lower_ids(lowering, channel, list);
}

static struct strs withheld_by(struct lowering *lowering, const struct layer *layer)
{
    struct strs withheld = {0};
    uint64_t allowed = layer_tools(layer) | tools_with(ONLY_OPENCLAW);
    for (unsigned id = 0; id < TOOL_COUNT; id++) {
        if (!(allowed & TOOL_BIT(id)))
            strs_push(lowering->arena, &withheld, builtin_tools[id].name);
    }
    VEC_EACH (name, &lowering->skill_names) {
        char room[CELL_FIELD_MAX];
        if (!layer_allows_skill(layer, id_fold(str_first(*name, ROUTE_FIELD_MAX), room)))
            strs_push(lowering->arena, &withheld, *name);
    }
    /* A list of names cannot say "some of this server's tools", so it says all. */
    AST_EACH (server, ast_at(lowering->root, "mcp.servers")) {
        struct str prefix = mcp_prefix(lowering, server);
        struct tool_filter filter = {0};
        if (prefix.len && (!layer_allows_server(lowering, layer, prefix, &filter) ||
                           filter.allow.count || filter.deny.count))
            strs_push(lowering->arena, &withheld, arena_printf(lowering->arena, "%s*", prefix.ptr));
    }
    return withheld;
}

static uint32_t lower_tool_set(struct lowering *lowering, struct ast *policy)
{
    struct access *access = &lowering->program->access;
    AUTO(buf_release) struct buf text = {0};
    uint32_t set = 0;
    ast_put_json(&text, policy);
    if (recall_number(lowering, &set_of_policy, buf_str(&text), &set))
        return set;
    struct layer layer = layer_at(lowering, policy);
    struct strs withheld = withheld_by(lowering, &layer);
    VEC_PUSH(lowering->arena, &access->tool_sets)->withheld = withheld;
    return remember_number(lowering, &set_of_policy, buf_str(&text), access->tool_sets.count - 1);
}

static struct str sender_key(struct lowering *lowering, struct str channel, struct str id)
{
    return arena_printf(lowering->arena, "%.*s:%.*s", STR_ARG(channel), STR_ARG(id));
}

/* Empty for a key of toolsBySender that goes by a name, which the engine does not trust. */
static struct str by_sender_key(struct lowering *lowering, struct str own_channel, struct str key)
{
    struct str channel;
    key = id_trim(key);
    if (str_is(key, ACCESS_ANY))
        return key;
    if (str_starts_with(key, STR("username:")) || str_starts_with(key, STR("name:")))
        return STR("");
    if (str_consume(&key, STR("channel:")) && str_cut(key, ':', &channel, &key)) {
        channel = unicode_fold(lowering->arena, channel);
        return sender_key(lowering, channel, bare_id(lowering, channel, key));
    }
    cut_prefix(&key, STR("id:"));
    cut_prefix(&key, STR("e164:"));
    return sender_key(lowering, STR(""), bare_id(lowering, own_channel, key));
}

/* Adds a place's policies, and returns whether they speak for every sender. */
static bool add_tool_policies(struct lowering *lowering, struct str channel, uint32_t scope,
                              struct ast *by_sender, struct ast *general)
{
    struct ast *anyone = ast_or(ast_get(by_sender, ACCESS_ANY), general);
    struct strs unplaced = {0};
    const struct access *access = &lowering->program->access;
    AST_EACH (policy, by_sender) {
        struct str key = by_sender_key(lowering, channel, ast_key(policy));
        uint32_t set = lower_tool_set(lowering, policy);
        if (key.len && !str_is(key, ACCESS_ANY))
            lower_add_item(lowering, scope, key, set);
        if (key.len)
            continue;
        lower_unsupported(lowering, policy,
                          "the engine knows senders only by id, so what this withholds is withheld "
                          "from every sender who is not listed by id");
        VEC_EACH (name, &access->tool_sets.items[set].withheld) {
            if (!strs_contain(&unplaced, *name))
                strs_push(lowering->arena, &unplaced, *name);
        }
    }
    if (!anyone && !unplaced.count)
        return false;
    uint32_t set = anyone ? lower_tool_set(lowering, anyone) : 0;
    if (unplaced.count) {
        for (uint32_t i = 0; anyone && i < access->tool_sets.items[set].withheld.count; i++)
            strs_push(lowering->arena, &unplaced, access->tool_sets.items[set].withheld.items[i]);
        set = access->tool_sets.count;
        VEC_PUSH(lowering->arena, &lowering->program->access.tool_sets)->withheld = unplaced;
    }
    lower_add_item(lowering, scope, STR(ACCESS_ANY), set);
    return true;
}

static uint32_t lower_place_tools(struct lowering *lowering, struct str channel, struct ast *place,
                                  struct ast *wildcard)
{
    uint32_t scope = SCOPE_NONE;
    struct ast *sources[] = {place, wildcard};
    for (size_t i = 0; i < COUNT_OF(sources); i++) {
        struct ast *by_sender = ast_get(sources[i], "toolsBySender");
        struct ast *general = ast_get(sources[i], "tools");
        if (!by_sender && !general)
            continue;
        scope = scope ? scope : lower_new_scope(lowering);
        if (add_tool_policies(lowering, channel, scope, by_sender, general))
            break;
    }
    return scope;
}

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
    rule.senders = allow_from
                       ? lower_override_ids(lowering, account->channel, allow_from)
                       : lower_ids(lowering, account->channel, account_setting(&merged, "users"));
    rule.roles = lower_ids(lowering, account->channel, ast_get(place, "roles"));
    rule.tools = lower_place_tools(lowering, account->channel, place, wildcard);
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
    cut_prefix(&key, STR("#"));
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
        recall_number(lowering, &named_rooms, NODE_KEY(rooms), &found))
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
    return remember_number(lowering, &named_rooms, NODE_KEY(rooms), found);
}

static uint32_t lower_places(struct lowering *lowering, const struct account *account,
                             struct ast *places, enum depth depth)
{
    uint32_t scope = SCOPE_NONE;
    if (!ast_count(places) || recall_number(lowering, &scope_of_places, NODE_KEY(places), &scope))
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
    return remember_number(lowering, &scope_of_places, NODE_KEY(places), scope);
}

static uint32_t lower_group_chats(struct lowering *lowering, const struct account *account)
{
    struct ast *listed = account_setting(account, "dm.groupChannels");
    if (!ast_bool(account_setting(account, "dm.groupEnabled"), false))
        return SCOPE_NONE;
    if (ast_count(listed))
        return lower_ids(lowering, account->channel, listed);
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
        lower_ids(lowering, account->channel, account_setting(account, "groupAllowFrom"));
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
        return lower_ids(lowering, account->channel,
                         ast_or(account_setting(account, "allowFrom"),
                                account_setting(account, "dm.allowFrom")));
    if (!names_someone(own))
        return lower_ids(lowering, account->channel, shared);
    uint32_t scope = lower_new_scope(lowering);
    AST_EACH (item, own) {
        if (!is_wildcard(item))
            add_id(lowering, account->channel, scope, item, true);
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
            lower_account(lowering, account, sender_key(lowering, name, account->id));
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
            lower_add_item(lowering, SCOPE_OWNERS, sender_key(lowering, channel, id), 0);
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
    struct access_rule rule = {.tools = lower_new_scope(lowering)};
    add_tool_policies(lowering, STR(""), rule.tools, by_sender, NULL);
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
