#include "compiler/diff/message.h"

#include "stdlib/base/json_writer.h"

static const char *const kind_names[] = {
    [PEER_DIRECT] = "direct", [PEER_GROUP] = "group", [PEER_CHANNEL] = "channel"};

static void put_if_set(struct buf *out, const char *key, struct str value)
{
    if (value.len)
        json_put_str(out, key, value);
}

static void put_peer(struct buf *out, const char *key, const struct peer *peer)
{
    if (peer->kind == PEER_NONE)
        return;
    json_open_object(out, key);
    json_put_str(out, "kind", str_from(kind_names[peer->kind]));
    put_if_set(out, "id", peer->id);
    put_if_set(out, "name", peer->name);
    json_close_object(out);
}

void message_put_json(struct buf *out, const char *key, const struct route_input *message)
{
    json_open_object(out, key);
    put_if_set(out, "channel", message->channel);
    put_if_set(out, "accountId", message->account);
    put_peer(out, "peer", &message->peer);
    put_peer(out, "parentPeer", &message->parent);
    put_if_set(out, "guildId", message->guild_id);
    put_if_set(out, "teamId", message->team_id);
    put_if_set(out, "teamName", message->team_name);
    if (message->roles.count)
        json_put_strs(out, "memberRoleIds", &message->roles);
    json_close_object(out);
}

void message_add_key(struct buf *key, const struct route_input *message)
{
    const struct str fields[] = {message->channel,   message->account,   message->peer.id,
                                 message->peer.name, message->parent.id, message->parent.name,
                                 message->guild_id,  message->team_id,   message->team_name};
    buf_add_char(key, (char)message->peer.kind);
    buf_add_char(key, (char)message->parent.kind);
    for (size_t i = 0; i < COUNT_OF(fields); i++)
        buf_add_field(key, fields[i]);
    VEC_EACH (role, &message->roles)
        buf_add_field(key, *role);
}

static void add_fact(struct arena *arena, struct strs *facts, const char *label, struct str value)
{
    if (value.len)
        strs_push(arena, facts, ARENA_CONCAT(arena, str_from(label), value));
}

struct str message_describe(struct arena *arena, const struct route_input *message)
{
    const struct peer *peer = &message->peer;
    bool is_direct = peer->kind == PEER_DIRECT;
    struct strs facts = {0};
    if (peer->kind != PEER_NONE) {
        add_fact(arena, &facts, is_direct ? "direct from " : "room ", peer->id);
        add_fact(arena, &facts, "#", peer->name);
        if (!facts.count)
            strs_push(arena, &facts, is_direct ? STR("direct messages") : STR("any room"));
    }
    if (message->parent.kind != PEER_NONE) {
        add_fact(arena, &facts, "a thread of ", message->parent.id);
        add_fact(arena, &facts, "a thread of #", message->parent.name);
    }
    add_fact(arena, &facts, "server ", message->guild_id);
    VEC_EACH (role, &message->roles)
        add_fact(arena, &facts, "role ", *role);
    add_fact(arena, &facts, "workspace ", message->team_id);
    add_fact(arena, &facts, "workspace named ", message->team_name);
    add_fact(arena, &facts, "account ", message->account);
    struct str channel = str_or(message->channel, STR("any other channel"));
    struct str rest = str_or(strs_join(arena, &facts, STR(", ")), STR("any chat"));
    return ARENA_CONCAT(arena, channel, STR(": "), rest);
}

struct str message_unused_name(struct arena *arena, const struct map *used, const char *stem)
{
    struct str name = str_from(stem);
    for (unsigned number = 2; map_get(used, name); number++)
        name = arena_printf(arena, "%s%u", stem, number);
    return name;
}
