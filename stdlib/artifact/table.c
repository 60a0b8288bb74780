#include "stdlib/artifact/table.h"

#include "stdlib/artifact/layout.h"

#include <assert.h>

const char *const tier_names[] = {
    "binding.peer",
    "binding.peer.parent",
    "binding.peer.wildcard",
    "binding.guild+roles",
    "binding.guild",
    "binding.team",
    "binding.account",
    "binding.channel",
    "default",
    NULL,
};
const char *const dm_scope_names[] = {"main", "per-peer", "per-channel-peer",
                                      "per-account-channel-peer", NULL};
const char *const group_scope_names[] = {"main", "per-group", NULL};

static const char *const place_names[] = {"anywhere", "any-direct", "any-room", "direct-id",
                                          "room-id",  "room-name",  NULL};

RECORD(match, FIELD(match, channel), FIELD(match, account), FIELD_ENUM(match, place, place_names),
       FIELD(match, places), FIELD(match, guild), FIELD(match, team), FIELD(match, team_name),
       FIELD(match, roles));

enum tier match_tier(const struct match *match)
{
    if (match->place != PLACE_ANYWHERE)
        return place_is_exact(match->place) ? TIER_PEER : TIER_KIND;
    if (match->guild.len)
        return match->roles.count ? TIER_GUILD_ROLES : TIER_GUILD;
    if (match->team.len)
        return TIER_TEAM;
    return match->account.len ? TIER_ACCOUNT : TIER_CHANNEL;
}

/* Each field carries its length, so no two cells share a key whatever their ids hold. */
static inline bool add_field(char **end, bool wanted, struct str field)
{
    if (!wanted)
        return true;
    if (field.len > CELL_FIELD_MAX)
        return false;
    uint16_t len = (uint16_t)field.len;
    memcpy(*end, &len, sizeof len);
    memmove(*end + sizeof len, str_ptr(field), field.len);
    *end += sizeof len + field.len;
    return true;
}

struct str cell_key(uint32_t shape, const struct cell *cell, char out[static CELL_KEY_MAX])
{
    char *end = out;
    *end++ = (char)shape;
    bool fits = add_field(&end, shape & SHAPE_ACCOUNT, cell->account) &&
                add_field(&end, place_is_exact(shape & SHAPE_PLACE), cell->place) &&
                add_field(&end, shape & SHAPE_GUILD, cell->guild) &&
                add_field(&end, shape & (SHAPE_TEAM | SHAPE_TEAM_NAME), cell->team) &&
                add_field(&end, shape & SHAPE_ROLE, cell->role);
    return (struct str){out, fits ? (size_t)(end - out) : 0};
}

uint32_t table_row_count(const struct artifact *artifact)
{
    return artifact->rows.count;
}

struct row table_row(const struct artifact *artifact, uint32_t row, struct arena *arena)
{
    assert(row < artifact->rows.count);
    const struct stored_row *stored = &artifact->rows.items[row];
    struct row result = {
        .agent = stored->agent,
        .binding = artifact_text(artifact, stored->binding),
        .line = stored->line,
        .trusted = stored->trusted,
    };
    artifact_decode(artifact_text(artifact, stored->match), &match_record, arena, &result.match);
    return result;
}
