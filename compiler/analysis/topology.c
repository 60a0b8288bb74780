#include "compiler/analysis/topology.h"

#include "compiler/emit/emit.h"
#include "compiler/lower/cells.h"
#include "stdlib/artifact/ids.h"
#include "stdlib/artifact/layout.h"

#define OTHER "other"

unsigned topology_flags_within(const struct ast *node)
{
    unsigned flags = node ? node->flags : 0;
    AST_EACH (child, node)
        flags |= topology_flags_within(child);
    return flags;
}

static bool open_artifact(struct topology *topology)
{
    uint64_t cells = 0;
    VEC_EACH (binding, &topology->program->bindings)
        cells += cells_count(&binding->match);
    topology->artifact = ARENA_NEW(&topology->arena, struct artifact);
    return cells <= TABLE_MAX_CELLS &&
           emit_bare_view(topology->program, &topology->bytes, topology->artifact);
}

static void note_id(struct map *taken, struct str id)
{
    const char *start = str_find(id, STR(OTHER));
    if (start)
        map_put(taken, str_skip(id, (size_t)(start - id.ptr)), taken);
}

static struct str unused_id(struct topology *topology)
{
    AUTO(map_release) struct map taken = {0};
    VEC_EACH (item, &topology->program->list_items)
        note_id(&taken, item->key);
    VEC_EACH (binding, &topology->program->bindings) {
        note_id(&taken, binding->match.account);
        note_id(&taken, binding->match.guild);
        note_id(&taken, binding->match.team);
        VEC_EACH (place, &binding->match.places)
            note_id(&taken, *place);
    }
    struct str id = STR(OTHER);
    for (unsigned n = 2; map_get(&taken, id); n++)
        id = arena_printf(&topology->arena, OTHER "-%u", n);
    return id;
}

static const struct access_account *access_of(struct topology *topology,
                                              const struct account *account)
{
    const struct access *access = &topology->program->access;
    struct str key = account->own ? arena_printf(&topology->arena, "%.*s:%.*s",
                                                 STR_ARG(account->channel), STR_ARG(account->id))
                                  : account->channel;
    uint32_t found =
        index_find(&topology->artifact->index, SCOPE_ACCOUNTS, key, access->accounts.count);
    return found == INDEX_MISSING ? NULL : &access->accounts.items[found];
}

/* Where the prelude does not know a channel's credentials, any secret may be one. */
static bool may_have_credentials(const struct ast *channel)
{
    AST_EACH (member, channel) {
        if (ast_has(member, AST_SECRET) || ast_get(member, "source"))
            return true;
    }
    return ast_get(channel, "account") != NULL;
}

static void add_bots(struct topology *topology, struct topology_channel *channel)
{
    struct lowering lowering = {.arena = &topology->arena, .root = topology->program->config->root};
    struct accounts accounts = accounts_of(&lowering, channel->name, channel->node);
    VEC_EACH (account, &accounts) {
        bool may_exist = !channel->profile->api_root &&
                         (channel->takes_any_account || may_have_credentials(channel->node));
        if (!may_exist && !account_exists(account))
            continue;
        *VEC_PUSH(&topology->arena, &channel->bots) = (struct bot){
            .account = *account,
            .node = ast_or(account->own, channel->node),
            .access = access_of(topology, account),
            .enabled = account_is_enabled(account),
        };
    }
    VEC_EACH (bot, &channel->bots)
        map_put(&channel->bots_by_id, bot->account.id, bot);
}

static void add_channel(struct topology *topology, struct str name, struct ast *node)
{
    const struct config *config = topology->program->config;
    if (topology_channel(topology, name))
        return;
    struct topology_channel *channel = ARENA_NEW(&topology->arena, struct topology_channel);
    channel->name = name;
    channel->node = node;
    channel->profile = channel_profile_of(name);
    channel->takes_any_account =
        config->target == TARGET_ENGINE && !(node && channel->profile->api_root);
    if (node)
        channel->flags = topology_flags_within(node) |
                         topology_flags_within(ast_get(config->root, "accessGroups")) |
                         topology_flags_within(ast_at(config->root, "commands.ownerAllowFrom"));
    if (node || config->target == TARGET_ENGINE || channel->profile->served_by_gateway)
        add_bots(topology, channel);
    *VEC_PUSH(&topology->arena, &topology->channels) = channel;
    map_put(&topology->channels_by_name, name, channel);
}

bool topology_open(struct topology *topology, const struct program *program)
{
    topology->program = program;
    if (!open_artifact(topology))
        return false;
    topology->other = unused_id(topology);
    topology->scopes = ARENA_ARRAY(&topology->arena, struct list_items, program->scope_count);
    VEC_EACH (item, &program->list_items)
        *VEC_PUSH(&topology->arena, &topology->scopes[item->scope]) = item;

    AST_EACH (node, ast_get(program->config->root, "channels")) {
        struct str key = ast_key(node);
        if (ast_is(node, AST_OBJECT) &&
            (channel_has_policy(key) || channel_profile_of(key)->served_by_gateway))
            add_channel(topology, unicode_fold(&topology->arena, key), node);
    }
    VEC_EACH (binding, &program->bindings)
        add_channel(topology, binding->match.channel, NULL);
    return true;
}

void topology_release(struct topology *topology)
{
    VEC_EACH (channel, &topology->channels)
        map_release(&(*channel)->bots_by_id);
    map_release(&topology->channels_by_name);
    buf_release(&topology->bytes);
    arena_release(&topology->arena);
    *topology = (struct topology){0};
}

bool topology_lists(const struct topology *topology, uint32_t scope, struct str key)
{
    return index_find(&topology->artifact->index, scope, key, INDEX_MISSING) != INDEX_MISSING;
}

struct topology_channel *topology_channel(const struct topology *topology, struct str name)
{
    return map_get(&topology->channels_by_name, name);
}

const struct bot *topology_bot(const struct topology_channel *channel, struct str account)
{
    return channel ? map_get(&channel->bots_by_id, account) : NULL;
}

bool topology_takes(const struct route_input *message)
{
    size_t longest = size_max(size_max(message->channel.len, message->account.len),
                              size_max(message->guild_id.len, message->team_id.len));
    longest = size_max(longest, size_max(message->peer.id.len, message->peer.name.len));
    longest = size_max(longest, size_max(message->parent.id.len, message->parent.name.len));
    VEC_EACH (role, &message->roles)
        longest = size_max(longest, role->len);
    return size_max(longest, message->team_name.len) <= ROUTE_FIELD_MAX;
}

const struct binding *topology_route(const struct topology *topology,
                                     const struct route_input *message)
{
    const struct program *program = topology->program;
    struct route route;
    if (!topology_takes(message))
        return NULL;
    route_find(topology->artifact, message, &route);
    return route.row == NO_ROW ? &program->fallback : &program->bindings.items[route.row];
}

enum peer_kind topology_room_kind(struct str channel)
{
    return channel_profile_of(channel)->has_group_chats ? PEER_CHANNEL : PEER_GROUP;
}

struct route_input topology_least_message(const struct topology *topology,
                                          const struct match *match, uint64_t cell)
{
    struct route_input message = {
        .channel = match->channel,
        .account = str_or(match->account, topology->other),
        .guild_id = match->guild,
    };
    if (match->place != PLACE_ANYWHERE) {
        bool is_direct = peer_fits(&(struct peer){.kind = PEER_DIRECT}, match->place);
        message.peer.kind = is_direct ? PEER_DIRECT : topology_room_kind(match->channel);
        message.peer.id = topology->other;
    }
    if (match->places.count) {
        *(match->place == PLACE_ROOM_NAME ? &message.peer.name : &message.peer.id) =
            match->places.items[cell % match->places.count];
        cell /= match->places.count;
    }
    if (match->roles.count) {
        message.roles = (struct strs){&match->roles.items[cell % match->roles.count], 1, 0};
        cell /= match->roles.count;
    }
    if (cell)
        message.team_name = match->team_name;
    else
        message.team_id = match->team;
    return message;
}
