/* The decision table. Its rows are the bindings in order of priority, so of the rows that match a
 * message the first wins.
 *
 * A row is spread over cells: one for each combination of its places and roles. A cell's shape says
 * which facts of a message it names, and its key is the shape followed by those facts. The index
 * maps each key to the first row that has it, so the router only builds the message's own key for
 * each shape that the channel uses. */
#ifndef OCL_ARTIFACT_TABLE_H
#define OCL_ARTIFACT_TABLE_H

#include "stdlib/artifact/router.h"
#include "stdlib/base/unicode.h"

enum tier {
    TIER_PEER,
    TIER_PARENT, /* no row has it: it is a TIER_PEER row, met through a thread's parent */
    TIER_KIND,
    TIER_GUILD_ROLES,
    TIER_GUILD,
    TIER_TEAM,
    TIER_ACCOUNT,
    TIER_CHANNEL,
    TIER_DEFAULT,
};

enum dm_scope {
    DM_SCOPE_MAIN,
    DM_SCOPE_PEER,
    DM_SCOPE_CHANNEL_PEER,
    DM_SCOPE_ACCOUNT_CHANNEL_PEER,
};

enum group_scope { GROUP_SCOPE_MAIN, GROUP_SCOPE_GROUP };

enum place {
    PLACE_ANYWHERE,
    PLACE_ANY_DIRECT,
    PLACE_ANY_ROOM,
    PLACE_DIRECT_ID,
    PLACE_ROOM_ID,
    PLACE_ROOM_NAME,
};

/* Each is indexed by its enum, and ends in NULL. */
extern const char *const tier_names[];
extern const char *const dm_scope_names[];
extern const char *const group_scope_names[];

/* What a row asks of a message, normalised. An empty field asks nothing. */
struct match {
    struct str channel;
    struct str account;
    enum place place;
    struct strs places; /* ids or folded names, if the place is exact; one must match */
    struct str guild;
    struct str team;
    struct str team_name; /* folded; serves in place of team */
    struct strs roles;    /* one must match */
};

extern const struct record match_record;

static inline bool place_is_exact(enum place place)
{
    return place >= PLACE_DIRECT_ID;
}

/* Whether a peer is the kind of place that is asked for. */
static inline bool peer_fits(const struct peer *peer, enum place place)
{
    if (place == PLACE_ANYWHERE)
        return true;
    if (place == PLACE_ANY_DIRECT || place == PLACE_DIRECT_ID)
        return peer->kind == PEER_DIRECT;
    return peer->kind == PEER_GROUP || peer->kind == PEER_CHANNEL;
}

enum tier match_tier(const struct match *match);

/* A shape is an enum place with these flags. */
enum {
    SHAPE_PLACE = 7,
    SHAPE_ACCOUNT = 1 << 3,
    SHAPE_GUILD = 1 << 4,
    SHAPE_TEAM = 1 << 5,
    SHAPE_TEAM_NAME = 1 << 6,
    SHAPE_ROLE = 1 << 7,
    SHAPE_COUNT = 1 << 8,
};

struct cell {
    struct str account;
    struct str place;
    struct str guild;
    struct str team; /* the id or the name, as the shape says */
    struct str role;
};

enum {
    CELL_FIELD_MAX = UNICODE_LOWER_GROWTH * ROUTE_FIELD_MAX,
    CELL_KEY_MAX = 1 + 5 * (2 + CELL_FIELD_MAX),
};

/* Writes the key to out. It is empty if a field is too long for any message to have. */
struct str cell_key(uint32_t shape, const struct cell *cell, char out[static CELL_KEY_MAX]);

struct row {
    struct match match;
    uint32_t agent; /* or NO_AGENT */
    struct str binding;
    uint32_t line;
    bool trusted;
};

uint32_t table_row_count(const struct artifact *artifact);
/* Its lists are in the arena. */
struct row table_row(const struct artifact *artifact, uint32_t row, struct arena *arena);

#endif
