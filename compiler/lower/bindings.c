/* Every kind of binding, lowered to rows and put in order of priority. */
#include "compiler/config/paths.h"
#include "compiler/lower/accounts.h"
#include "compiler/lower/cells.h"
#include "stdlib/artifact/ids.h"

#include <stdlib.h>

#define TOPIC_TARGETS "groups.*.topics.*.agentId"

static uint32_t rank_of(const struct binding *binding)
{
    const struct match *match = &binding->match;
    uint32_t rank = (uint32_t)match_tier(match) << 8 | (uint32_t)binding->origin << 4;
    if (binding->origin != BINDING_NESTED)
        return rank;
    int unset = !match->account.len + !match->guild.len + !match->team.len + !match->roles.count;
    return rank | (match->place == PLACE_ROOM_NAME ? 8U : 0U) | (uint32_t)unset;
}

static struct binding new_binding(const struct lowering *lowering, enum binding_origin origin,
                                  struct ast *node, uint32_t agent)
{
    const struct binding *fallback = &lowering->program->fallback;
    struct ast *session = origin == BINDING_TOP_LEVEL ? ast_get(node, "session") : NULL;
    return (struct binding){
        .node = node,
        .agent = agent,
        .origin = origin,
        .dm_scope = lower_enum(ast_get(session, "dmScope"), dm_scope_names, fallback->dm_scope),
        .group_scope =
            lower_enum(ast_get(session, "groupScope"), group_scope_names, fallback->group_scope),
        .trusted = ast_bool(ast_get(node, "trusted"), false),
    };
}

static void add_row(struct lowering *lowering, struct binding binding)
{
    struct program *program = lowering->program;
    if (!binding.match.channel.len ||
        (place_is_exact(binding.match.place) && !binding.match.places.count))
        return;
    binding.rank = rank_of(&binding);
    binding.sequence = program->bindings.count;
    *VEC_PUSH(lowering->arena, &program->bindings) = binding;
}

static struct str lower_id(struct lowering *lowering, struct ast *node)
{
    return id_trim(lower_text(lowering, node));
}

static struct str lower_account(struct lowering *lowering, struct ast *node)
{
    struct str account = lower_id(lowering, node);
    if (!account.len)
        return STR(DEFAULT_ACCOUNT);
    return str_is(account, "*") ? STR("") : route_account_id(lowering->arena, account);
}

static void add_place(struct lowering *lowering, struct match *match, struct str id)
{
    if (id.len)
        strs_push(lowering->arena, &match->places, id);
}

/* False if the binding has no agent. A blank id means the fallback agent. */
static bool find_target(struct lowering *lowering, struct ast *node, uint32_t *number)
{
    struct str id = lower_text(lowering, node);
    if (!ast_is(node, AST_STRING))
        return false;
    if (str_is(id, MAIN_AGENT)) {
        *number = lower_implied_main(lowering)->number;
        return true;
    }
    struct agent *agent = lower_agent_reference(lowering, node, id);
    if (agent && !agent->node && lowering->program->agents.count > 1) {
        lower_error(lowering, "unknown-agent", node, "there is no agent %s",
                    diag_quote(lowering->diags, node));
        return false;
    }
    *number = agent && id_trim(id).len ? agent->number : lowering->program->fallback.agent;
    return agent != NULL;
}

static void lower_top_level(struct lowering *lowering, struct ast *node)
{
    uint32_t agent = NO_AGENT;
    if (!find_target(lowering, ast_get(node, "agentId"), &agent))
        return;
    if (str_is(ast_str(ast_get(node, "type")), "acp")) {
        lower_unsupported(lowering, ast_get(node, "type"),
                          "the engine has no ACP agents, so it skips this binding");
        return;
    }
    struct ast *source = ast_get(node, "match");
    struct binding binding = new_binding(lowering, BINDING_TOP_LEVEL, node, agent);
    struct match *match = &binding.match;
    match->channel = lower_folded(lowering, ast_get(source, "channel"));
    match->account = lower_account(lowering, ast_get(source, "accountId"));
    match->guild = lower_id(lowering, ast_get(source, "guildId"));
    match->team = lower_id(lowering, ast_get(source, "teamId"));
    match->roles = lower_texts(lowering, ast_get(source, "roles"));

    struct ast *peer = ast_get(source, "peer");
    struct str id = lower_id(lowering, ast_get(peer, "id"));
    bool direct = route_peer_kind(ast_str(ast_get(peer, "kind"))) == PEER_DIRECT;
    if (str_is(id, "*")) {
        match->place = direct ? PLACE_ANY_DIRECT : PLACE_ANY_ROOM;
    } else if (peer) {
        match->place = direct ? PLACE_DIRECT_ID : PLACE_ROOM_ID;
        add_place(lowering, match, id);
    }
    add_row(lowering, binding);
}

/* Why no message can have all that a nested binding sets, or NULL. */
static const char *contradiction(struct ast *node, enum peer_kind kind)
{
    struct ast *rooms = ast_get(node, "channels");
    struct ast *users = ast_get(node, "users");
    if (rooms && users)
        return "'channels' is for rooms and 'users' for direct messages; write two bindings";
    if (rooms && kind == PEER_DIRECT)
        return "'channels' is for rooms, but 'type' asks for direct messages";
    if (users && kind != PEER_DIRECT && kind != PEER_NONE)
        return "'users' is for direct messages, but 'type' asks for rooms";
    return NULL;
}

static void add_nested_rooms(struct lowering *lowering, struct binding by_id, struct ast *rooms)
{
    struct binding by_name = by_id;
    by_id.match.place = PLACE_ROOM_ID;
    by_name.match.place = PLACE_ROOM_NAME;
    AST_EACH (room, rooms) {
        struct str text = lower_id(lowering, room);
        if (str_consume(&text, STR("#")))
            add_place(lowering, &by_name.match, unicode_fold(lowering->arena, text));
        else
            add_place(lowering, &by_id.match, text);
    }
    add_row(lowering, by_id);
    add_row(lowering, by_name);
}

/* A blank value, as from a variable or a slip, must not widen a binding to everything. */
static bool has_blank_field(struct ast *node)
{
    static const char *const keys[] = {"channel", "server", "workspace"};
    for (size_t i = 0; i < COUNT_OF(keys); i++) {
        if (ast_get(node, keys[i]) && !id_trim(ast_str(ast_get(node, keys[i]))).len)
            return true;
    }
    return false;
}

static void lower_nested(struct lowering *lowering, struct ast *node, uint32_t agent)
{
    struct ast *type = ast_get(node, "type");
    enum peer_kind kind = route_peer_kind(lower_text(lowering, type));
    if (type && kind == PEER_NONE) {
        lower_error(lowering, "bad-enum", type, "type must be 'dm', 'group' or 'channel'");
        return;
    }
    const char *why_dead =
        has_blank_field(node) ? "an id in it is blank" : contradiction(node, kind);
    if (why_dead) {
        lower_warning(lowering, "dead-binding", node, "this binding can never match: %s", why_dead);
        return;
    }
    struct binding binding = new_binding(lowering, BINDING_NESTED, node, agent);
    struct match *match = &binding.match;
    match->channel = lower_folded(lowering, ast_get(node, "channel"));
    if (ast_get(node, "account"))
        match->account = lower_account(lowering, ast_get(node, "account"));
    match->guild = lower_id(lowering, ast_get(node, "server"));
    match->team = lower_id(lowering, ast_get(node, "workspace"));
    match->team_name = lower_folded(lowering, ast_get(node, "workspace"));
    match->roles = lower_texts(lowering, ast_get(node, "roles"));

    if (ast_get(node, "channels")) {
        add_nested_rooms(lowering, binding, ast_get(node, "channels"));
        return;
    }
    if (type)
        match->place = kind == PEER_DIRECT ? PLACE_ANY_DIRECT : PLACE_ANY_ROOM;
    if (ast_get(node, "users"))
        match->place = PLACE_DIRECT_ID;
    AST_EACH (user, ast_get(node, "users"))
        add_place(lowering, match, lower_id(lowering, user));
    add_row(lowering, binding);
}

static void lower_topic(struct lowering *lowering, const struct account *account, struct ast *topic)
{
    struct ast *target = ast_get(topic, "agentId");
    struct str id = lower_id(lowering, target);
    struct str group = id_trim(ast_key(topic->parent->parent));
    if (!id.len)
        return;
    if (str_is(group, ACCESS_ANY) || str_is(ast_key(topic), ACCESS_ANY)) {
        lower_unsupported(lowering, target,
                          "the engine gives a topic its own agent only when both "
                          "the group and the topic are named by id");
        return;
    }
    char room[ID_SLUG_MAX];
    struct agent *agent = map_get(&lowering->agents, id_agent(id, room));
    if (!agent) {
        lower_warning(lowering, "unknown-agent", target,
                      "there is no agent %s, so the bindings decide who answers in this topic",
                      diag_quote(lowering->diags, target));
        return;
    }
    struct binding binding = new_binding(lowering, BINDING_TOPIC, topic, agent->number);
    binding.match =
        (struct match){.channel = account->channel, .account = account->id, .place = PLACE_ROOM_ID};
    add_place(lowering, &binding.match,
              arena_printf(lowering->arena, "%.*s" ACCESS_TOPIC "%.*s", STR_ARG(group),
                           STR_ARG(ast_key(topic))));
    add_row(lowering, binding);
}

static void lower_topics(struct lowering *lowering, struct ast *channel)
{
    /* Those that accounts inherit are looked for once. */
    struct accounts accounts = accounts_of(lowering, ast_key(channel), channel);
    struct nodes inherited = paths_find(lowering->arena, channel, TOPIC_TARGETS);
    VEC_EACH (account, &accounts) {
        struct nodes targets = account_rooms(account) != ast_get(channel, "groups")
                                   ? paths_find(lowering->arena, account->own, TOPIC_TARGETS)
                                   : inherited;
        VEC_EACH (target, &targets)
            lower_topic(lowering, account, (*target)->parent);
    }
}

static void lower_channel_bindings(struct lowering *lowering, const struct agent *default_agent)
{
    AUTO(map_release) struct map bound_whole = {0};
    VEC_EACH (row, &lowering->program->bindings) {
        if (default_agent && match_tier(&row->match) == TIER_CHANNEL && !row->match.roles.count)
            map_put(&bound_whole, row->match.channel, row->node);
    }
    AST_EACH (channel, ast_get(lowering->root, "channels")) {
        struct str name = unicode_fold(lowering->arena, ast_key(channel));
        if (!channel_has_policy(ast_key(channel)) || !ast_is(channel, AST_OBJECT) ||
            ast_has(channel, AST_INVALID) || !ast_bool(ast_get(channel, "enabled"), true))
            continue;
        if (channel_profile_of(name)->topics_choose_agents)
            lower_topics(lowering, channel);
        if (default_agent && !map_get(&bound_whole, name)) {
            map_put(&bound_whole, name, channel);
            struct binding binding =
                new_binding(lowering, BINDING_IMPLIED, channel, default_agent->number);
            binding.match.channel = name;
            add_row(lowering, binding);
        }
    }
}

static void check_claims(struct lowering *lowering, struct binding *row, struct map *claims,
                         struct arena *scratch)
{
    AUTO(buf_release) struct buf key = {0};
    struct cells cells = {.match = &row->match};
    while (cells_next(&cells)) {
        buf_truncate(&key, 0);
        buf_add(&key, cells.key);
        buf_add(&key, row->match.channel);
        const struct binding *rival = map_get(claims, buf_str(&key));
        if (!rival) {
            map_put(claims, arena_copy(scratch, buf_str(&key)), row);
        } else if (rival->agent != row->agent) {
            struct agent **agents = lowering->program->agents.items;
            struct diag *diag = lower_error(
                lowering, "conflicting-binding", row->node, "'%s' and '%s' both claim this match",
                agents[rival->agent]->manifest.id.ptr, agents[row->agent]->manifest.id.ptr);
            if (diag)
                diag_also(lowering->diags, diag, rival->node, "the other claim is here");
            return;
        }
    }
}

static bool check_size(struct lowering *lowering)
{
    uint64_t cells = 0;
    VEC_EACH (row, &lowering->program->bindings) {
        cells += cells_count(&row->match);
        if (cells > TABLE_MAX_CELLS) {
            lower_error(lowering, "table-too-large", row->node,
                        "the bindings make more than %d combinations of a place and a role",
                        TABLE_MAX_CELLS);
            return false;
        }
    }
    return true;
}

static void check_rows(struct lowering *lowering)
{
    if (!check_size(lowering))
        return;
    AUTO(map_release) struct map claims = {0};
    AUTO(arena_release) struct arena scratch = {0};
    VEC_EACH (row, &lowering->program->bindings) {
        if (row->origin == BINDING_NESTED)
            check_claims(lowering, row, &claims, &scratch);
    }
}

static int compare_priority(const void *left, const void *right)
{
    const struct binding *a = left;
    const struct binding *b = right;
    if (a->rank != b->rank)
        return a->rank < b->rank ? -1 : 1;
    return (a->sequence > b->sequence) - (a->sequence < b->sequence);
}

void lower_bindings(struct lowering *lowering)
{
    struct program *program = lowering->program;
    struct ast *session = ast_get(lowering->root, "session");
    program->fallback.dm_scope =
        lower_enum(ast_get(session, "dmScope"), dm_scope_names, lowering->defaults->dm_scope);
    program->fallback.group_scope =
        lower_enum(ast_get(session, "groupScope"), group_scope_names, GROUP_SCOPE_GROUP);

    const struct agent *default_agent = lower_default_channel_agent(lowering);
    VEC_RESERVE(lowering->arena, &program->bindings,
                ast_count(ast_get(lowering->root, "bindings")) +
                    ast_count(ast_get(lowering->root, "channels")));
    VEC_EACH (agent, &program->agents) {
        AST_EACH (node, ast_get((*agent)->node, "bindings"))
            lower_nested(lowering, node, (*agent)->number);
    }
    AST_EACH (node, ast_get(lowering->root, "bindings"))
        lower_top_level(lowering, node);
    lower_channel_bindings(lowering, default_agent);
    check_rows(lowering);
    if (program->bindings.count)
        qsort(program->bindings.items, program->bindings.count, sizeof(struct binding),
              compare_priority);
}
