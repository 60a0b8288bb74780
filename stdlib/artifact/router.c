#include "stdlib/artifact/router.h"

#include "stdlib/artifact/ids.h"
#include "stdlib/artifact/session_key.h"

struct search {
    const struct artifact *artifact;
    const struct route_input *input;
    struct cell cell; /* the message's own facts */
    uint32_t best;    /* the first row found so far */
};

static void probe_cell(struct search *search, const struct stored_probe *probe)
{
    char room[CELL_KEY_MAX];
    const struct artifact *artifact = search->artifact;
    uint32_t row = index_find(&artifact->index, probe->scope,
                              cell_key(probe->shape, &search->cell, room), artifact->rows.count);
    if (row < search->best)
        search->best = row;
}

static void probe_shape(struct search *search, const struct stored_probe *probe,
                        const struct peer *peer)
{
    const struct route_input *input = search->input;
    struct cell *cell = &search->cell;
    enum place place = probe->shape & SHAPE_PLACE;
    if (!peer_fits(peer, place) || (probe->shape & SHAPE_GUILD && !cell->guild.len))
        return;

    char place_room[CELL_FIELD_MAX];
    if (place_is_exact(place)) {
        /* Any member can name a thread, so its name decides nothing. */
        if (place == PLACE_ROOM_NAME && peer == &input->peer && input->parent.kind != PEER_NONE)
            return;
        cell->place =
            place == PLACE_ROOM_NAME ? id_fold(peer->name, place_room) : id_trim(peer->id);
        if (!cell->place.len)
            return;
    }
    char team_room[CELL_FIELD_MAX];
    if (probe->shape & (SHAPE_TEAM | SHAPE_TEAM_NAME)) {
        cell->team = probe->shape & SHAPE_TEAM ? id_trim(input->team_id)
                                               : id_fold(input->team_name, team_room);
        if (!cell->team.len)
            return;
    }
    if (!(probe->shape & SHAPE_ROLE)) {
        probe_cell(search, probe);
        return;
    }
    VEC_EACH (role, &input->roles) {
        cell->role = *role;
        probe_cell(search, probe);
    }
}

/* Tries each shape that could still beat the best row, while its place is or is not exact. Rows of
 * exact places come first, and so do their probes. Returns where it stopped. */
static const struct stored_probe *probe_shapes(struct search *search,
                                               const struct stored_probe *probe,
                                               const struct peer *peer, bool exact)
{
    while (probe->first_row < search->best && place_is_exact(probe->shape & SHAPE_PLACE) == exact)
        probe_shape(search, probe++, peer);
    return probe;
}

/* Returns whether the row was found through the parent. */
static bool search_channel(struct search *search, const struct stored_probe *first)
{
    const struct route_input *input = search->input;
    const struct stored_probe *general = probe_shapes(search, first, &input->peer, true);
    if (search->best != NO_ROW)
        return false;
    if (input->parent.kind != PEER_NONE)
        probe_shapes(search, first, &input->parent, true);
    if (search->best != NO_ROW)
        return true;
    probe_shapes(search, general, &input->peer, false);
    return false;
}

void route_find(const struct artifact *artifact, const struct route_input *input,
                struct route *route)
{
    char channel_room[CELL_FIELD_MAX];
    char account_room[ID_SLUG_MAX];
    struct str channel = id_fold(input->channel, channel_room);
    struct str account = id_account(input->account, account_room);
    struct search search = {
        .artifact = artifact,
        .input = input,
        .cell = {.account = account, .guild = id_trim(input->guild_id)},
        .best = NO_ROW,
    };
    uint32_t first = index_find(&artifact->index, SCOPE_CHANNELS, channel, artifact->probes.count);
    bool by_parent =
        first != INDEX_MISSING && search_channel(&search, &artifact->probes.items[first]);

    const struct stored_row *row =
        search.best == NO_ROW ? &artifact->header->fallback : &artifact->rows.items[search.best];
    route->row = search.best;
    route->agent = row->agent;
    route->matched_by = tier_names[by_parent ? TIER_PARENT : row->tier];
    route->binding = artifact_text(artifact, row->binding);
    route->line = row->line;
    route->trusted = row->trusted;
    route->session_key_len = 0;
    route->session_key[0] = '\0';
    if (row->agent != NO_AGENT)
        session_key_write(artifact, row, channel, account, &input->peer, route);
}

struct str route_agent_id(struct arena *arena, struct str raw)
{
    char room[ID_SLUG_MAX];
    return arena_copy(arena, id_agent(raw, room));
}

struct str route_account_id(struct arena *arena, struct str raw)
{
    char room[ID_SLUG_MAX];
    return arena_copy(arena, id_account(raw, room));
}
