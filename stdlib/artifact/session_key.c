#include "stdlib/artifact/session_key.h"

#include "stdlib/artifact/ids.h"

#include <assert.h>

static_assert(ROUTE_KEY_MAX > 2 * ID_SLUG_MAX + 2 * CELL_FIELD_MAX + 32, "every key fits");

/* Rooms whose ids differ when only their case does. */
static const struct {
    struct str channel;
    enum peer_kind kind;
} cased_rooms[] = {
    {STR_INIT("signal"), PEER_GROUP},
    {STR_INIT("matrix"), PEER_GROUP},
    {STR_INIT("matrix"), PEER_CHANNEL},
};

static bool keeps_case(struct str channel, enum peer_kind kind)
{
    for (size_t i = 0; i < COUNT_OF(cased_rooms); i++) {
        if (cased_rooms[i].kind == kind && str_eq(cased_rooms[i].channel, channel))
            return true;
    }
    return false;
}

/* Appends a part and a colon. */
static inline char *add(char *end, struct str part)
{
    end = mempcpy(end, str_ptr(part), part.len);
    *end = ':';
    return end + 1;
}

struct str session_key_link(const struct artifact *artifact, struct str channel, struct str id)
{
    uint32_t count = artifact->links.count;
    if (!count || !id.len)
        return STR("");
    char room[2 * (CELL_FIELD_MAX + 1)];
    struct str qualified = {room, (size_t)(add(add(room, channel), id) - room) - 1};
    size_t link = size_min(index_find(&artifact->index, SCOPE_LINKS, id, count),
                           index_find(&artifact->index, SCOPE_LINKS, qualified, count));
    return link == INDEX_MISSING ? STR("") : artifact_text(artifact, artifact->links.items[link]);
}

void session_key_write(const struct artifact *artifact, const struct stored_row *row,
                       struct str channel, struct str account, const struct peer *peer,
                       struct route *route)
{
    char room[CELL_FIELD_MAX];
    bool is_room = peer->kind == PEER_GROUP || peer->kind == PEER_CHANNEL;
    struct str last = STR("main");
    char *end = add(route->session_key, STR("agent"));
    end = add(end, artifact_text(artifact, artifact->agents.items[row->agent].id));
    if (peer->kind == PEER_DIRECT && row->dm_scope != DM_SCOPE_MAIN) {
        if (row->dm_scope != DM_SCOPE_PEER)
            end = add(end, channel);
        if (row->dm_scope == DM_SCOPE_ACCOUNT_CHANNEL_PEER)
            end = add(end, account);
        end = add(end, STR("direct"));
        last = id_fold(peer->id, room);
        last = str_or(session_key_link(artifact, channel, last), last);
    } else if (is_room && row->group_scope != GROUP_SCOPE_MAIN) {
        end = add(end, channel);
        end = peer->kind == PEER_GROUP ? add(end, STR("group")) : add(end, STR("channel"));
        last = keeps_case(channel, peer->kind) ? id_trim(peer->id) : id_fold(peer->id, room);
    }
    end = add(end, str_or(last, STR("unknown"))) - 1;
    *end = '\0';
    route->session_key_len = (size_t)(end - route->session_key);
}
