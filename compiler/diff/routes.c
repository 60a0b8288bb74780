/* A message changes its route when the cell that wins it (see live_cells.h) changes its outcome, or
 * when another cell wins it. Then one of the two is missing from the other table, or they have
 * swapped places. So only such cells are searched, each against the rivals that it can share a
 * message with, and the real router judges every candidate. */
#include "compiler/diff/diff.h"
#include "compiler/diff/message.h"
#include "stdlib/artifact/ids.h"
#include "stdlib/artifact/layout.h"
#include "stdlib/prelude/channels.h"

#include <ctype.h>

/* Each removed room could be in any server, so listing every pair would take quadratic space. */
enum { RIVALS_LISTED = 5 };

struct comparison {
    struct diff *diff;
    struct arena arena;
    struct strs channels;
    struct unnamed unnamed;
    struct live_cells cells[SIDE_COUNT]; /* for one kind of peer at a time */
    struct map listed;                   /* changes, by their facts */
};

/* The search for what becomes of one cell's messages in the other table. */
struct search {
    struct comparison *comparison;
    const struct live_cell *cell;
    enum side side;     /* of the cell */
    bool is_link;       /* it only names a peer whose identity link changes */
    uint32_t least_row; /* the other table's winner for its least message */
    bool least_changes;
    uint32_t found;
    struct route_change *first;
};

static enum side other_side(enum side side)
{
    return side == BEFORE ? AFTER : BEFORE;
}

static struct routing destination_of(const struct artifact *artifact, const struct route *route)
{
    bool is_owned = route->agent != NO_AGENT;
    return (struct routing){
        .agent = is_owned ? artifact_agent_id(artifact, route->agent) : STR(""),
        .session = {route->session_key, route->session_key_len},
        .binding = route->binding,
        .line = route->line,
        .trusted = is_owned && route->trusted,
    };
}

static bool route_both(const struct diff *diff, const struct route_input *message,
                       struct route routes[static SIDE_COUNT], struct route_change *change)
{
    for (enum side side = BEFORE; side < SIDE_COUNT; side++) {
        route_find(diff->artifacts[side], message, &routes[side]);
        change->sides[side] = destination_of(diff->artifacts[side], &routes[side]);
    }
    change->example = *message;
    return !str_eq(change->sides[BEFORE].session, change->sides[AFTER].session) ||
           change->sides[BEFORE].trusted != change->sides[AFTER].trusted;
}

/* An example reads best without a made-up account. */
static void prefer_default_account(const struct diff *diff, struct route_change *change,
                                   const struct route routes[static SIDE_COUNT],
                                   struct route room[static SIDE_COUNT])
{
    struct route_change plain = *change;
    struct route_input message = change->example;
    message.account = STR("");
    if (!change->facts.account.len && route_both(diff, &message, room, &plain) &&
        room[BEFORE].row == routes[BEFORE].row && room[AFTER].row == routes[AFTER].row)
        *change = plain;
}

/* Moves a message's roles off the stack. */
static void keep_roles(struct diff *diff, struct route_input *message)
{
    struct str *kept = ARENA_ARRAY(&diff->arena, struct str, message->roles.count);
    for (uint32_t i = 0; i < message->roles.count; i++)
        kept[i] = message->roles.items[i];
    message->roles = (struct strs){kept, message->roles.count, message->roles.count};
}

/* Changes that differ only in their kind of chat, between the same two bindings, become one. */
static struct route_change *list_change(struct comparison *comparison, struct route_change change,
                                        const struct route routes[static SIDE_COUNT])
{
    struct diff *diff = comparison->diff;
    enum peer_kind kind = change.facts.peer.kind;
    struct route_input kindless = change.facts;
    kindless.peer.kind = PEER_CHANNEL;
    AUTO(buf_release) struct buf key = {0};
    buf_add(&key, BYTES_OF(routes[BEFORE].row));
    buf_add(&key, BYTES_OF(routes[AFTER].row));
    message_add_key(&key, &kindless);
    struct route_change *known = map_get(&comparison->listed, buf_str(&key));
    if (known) {
        struct peer *peer = &known->facts.peer;
        if (peer->kind != kind && kind != PEER_NONE)
            peer->kind = PEER_NONE;
        return known;
    }

    struct route room[SIDE_COUNT];
    prefer_default_account(diff, &change, routes, room);
    keep_roles(diff, &change.facts);
    change.example.roles = change.facts.roles;
    for (enum side side = BEFORE; side < SIDE_COUNT; side++)
        change.sides[side].session = arena_copy(&diff->arena, change.sides[side].session);
    if (str_eq(change.facts.channel, comparison->unnamed.channel))
        change.facts.channel = STR("");

    struct route_change *kept = ARENA_NEW(&diff->arena, struct route_change);
    *kept = change;
    *VEC_PUSH(&diff->arena, &diff->routes) = kept;
    map_put(&comparison->listed, arena_copy(&comparison->arena, buf_str(&key)), kept);
    return kept;
}

/* Tries the least message of the cell and, if there is one, a rival. */
static bool try_message(struct search *search, const struct live_cell *rival, bool as_parent)
{
    struct comparison *comparison = search->comparison;
    const struct live_cells *cells = &comparison->cells[search->side];
    struct str roles[2];
    struct route_change change = {
        .facts = live_cells_blank_message(cells, search->cell->channel, roles)};
    live_cell_apply(search->cell, &change.facts, false);
    if (rival)
        live_cell_apply(rival, &change.facts, as_parent);
    if (change.facts.roles.count == 2 && str_compare(roles[0], roles[1]) > 0) {
        struct str first = roles[0];
        roles[0] = roles[1];
        roles[1] = first;
    }

    struct route routes[SIDE_COUNT];
    struct route_input message = live_cells_complete(cells, change.facts);
    bool differs = route_both(comparison->diff, &message, routes, &change);
    const struct route *theirs = &routes[other_side(search->side)];
    if (!rival)
        search->least_row = theirs->row;
    if (!differs || (rival && theirs->row != rival->row))
        return false;
    if (search->is_link ? !str_eq(change.sides[BEFORE].agent, change.sides[AFTER].agent)
                        : routes[search->side].row != search->cell->row)
        return false;
    if (search->found++ > RIVALS_LISTED)
        search->first->has_more = true;
    else if (search->found == 1)
        search->first = list_change(comparison, change, routes);
    else
        list_change(comparison, change, routes);
    return true;
}

static bool is_done(const struct search *search, bool unusual)
{
    return (unusual && search->least_changes) || search->found > RIVALS_LISTED + 1;
}

/* Whether the rivals with this outcome can add nothing to what the least message showed. */
static bool adds_nothing(const struct search *search, struct outcome theirs)
{
    if (search->is_link)
        return !theirs.scope;
    const struct live_cells *cells = &search->comparison->cells[other_side(search->side)];
    const struct artifact *artifact = search->comparison->diff->artifacts[search->side];
    struct outcome own = search->cell->outcome;
    if (own.agent != NO_AGENT) {
        own.agent = artifact_find_agent(cells->artifact, artifact_agent_id(artifact, own.agent));
        own.scope =
            own.agent == NO_AGENT ? UINT32_MAX : own.scope; /* it is gone: nothing equals it */
    }
    return outcome_eq(theirs, own) ||
           outcome_eq(theirs, live_cells_outcome(cells, search->least_row));
}

/* Skips rivals whose counterparts beat the cell, since a message that they share is not its own. */
static uint32_t next_rival(const struct search *search,
                           const struct counterpart_index *counterparts, uint32_t from,
                           bool as_parent)
{
    return as_parent || search->is_link ? from
                                        : counterpart_index_next(counterparts, from, search->cell);
}

static void try_group(struct search *search, const struct rival_group *group, bool unusual,
                      bool as_parent)
{
    const struct live_cell *cell = search->cell;
    for (uint32_t i = 0;
         (i = next_rival(search, &group->counterparts, i, as_parent)) < group->cells.count; i++) {
        const struct live_cell *rival = group->cells.items[i];
        if (is_done(search, unusual) || (!as_parent && rival->row >= search->least_row))
            return;
        if (!cell->counterpart ||
            (rival->counterpart && rival->counterpart->position > cell->position))
            try_message(search, rival, as_parent);
    }
}

static void try_set(struct search *search, const struct rivals *set, bool unusual, bool as_parent)
{
    for (uint32_t i = 0;
         (i = next_rival(search, &set->counterparts, i, as_parent)) < set->groups.count; i++) {
        const struct rival_group *group = set->groups.items[i];
        const struct live_cell *first = group->cells.items[0];
        if (is_done(search, unusual) || (!as_parent && first->row >= search->least_row))
            return;
        if (!adds_nothing(search, first->outcome))
            try_group(search, group, unusual, as_parent);
    }
}

/* No channel has direct chats in a server, or both servers and workspaces. */
static bool is_unusual(const struct search *search, const struct rivals *set)
{
    unsigned homes = (search->cell->asked & HOME_FACTS) | set->homes;
    bool in_room = search->comparison->cells[BEFORE].kind == PEER_GROUP;
    return homes & FACT_BIT(FACT_GUILD) && (!in_room || homes != FACT_BIT(FACT_GUILD));
}

/* A rival of a stronger tier is left to its own search, as is a new one beside a kept cell. */
static void try_rivals(struct search *search, bool unusual, bool as_parent)
{
    const struct live_cell *cell = search->cell;
    struct live_cells *theirs = &search->comparison->cells[other_side(search->side)];
    if (is_done(search, unusual))
        return;
    const struct rival_sets *sets = live_cells_rivals(theirs, cell, as_parent ? ~PLACE_FACTS : ~0U);
    VEC_EACH (each, sets) {
        const struct rivals *set = *each;
        bool own_tier_only = cell->counterpart || as_parent;
        if (set->tier < cell->tier || (own_tier_only && set->tier != cell->tier))
            continue;
        if (as_parent || search->is_link || is_unusual(search, set) == unusual)
            try_set(search, set, unusual, as_parent);
    }
}

/* Unusual messages, and threads that are bound by their own id, are listed only if the least
 * message does not stand for them. Returns whether any route changes. */
static bool search_cell(struct search search)
{
    const struct live_cell *cell = search.cell;
    search.least_changes = try_message(&search, NULL, false);
    if (cell->counterpart && !cell->reordered)
        return search.found;
    if (!search.is_link)
        try_rivals(&search, false, false);
    try_rivals(&search, true, false);
    if (!cell->counterpart && cell->facts[FACT_PEER].len)
        try_rivals(&search, true, true);
    return search.found;
}

static struct str link_name(const struct artifact *artifact, struct str id, struct str qualified)
{
    uint32_t count = artifact->links.count;
    size_t link = size_min(index_find(&artifact->index, SCOPE_LINKS, id, count),
                           index_find(&artifact->index, SCOPE_LINKS, qualified, count));
    return link == INDEX_MISSING ? id : artifact_text(artifact, artifact->links.items[link]);
}

static void search_link(struct comparison *comparison, struct str channel, struct str id)
{
    struct diff *diff = comparison->diff;
    struct error error;
    struct str qualified = ARENA_CONCAT(&comparison->arena, channel, STR(":"), id);
    if (!id.len || !route_input_check(&(struct route_input){channel, .peer.id = id}, &error) ||
        str_eq(link_name(diff->artifacts[BEFORE], id, qualified),
               link_name(diff->artifacts[AFTER], id, qualified)))
        return;
    char *spelt = memcpy(arena_alloc(&diff->arena, id.len + 1, 1), id.ptr, id.len);
    for (size_t i = 0; i < id.len && channel_profile_of(channel)->upper_case_ids; i++)
        spelt[i] = (char)toupper((unsigned char)spelt[i]);
    struct live_cell link = {
        .channel = channel, .facts[FACT_PEER] = {spelt, id.len}, .asked = FACT_BIT(FACT_PEER)};
    search_cell((struct search){comparison, &link, BEFORE, .is_link = true});
}

/* An entry of a link is "channel:id", or an id on any channel. */
static bool split_link(struct str entry, struct str *channel, struct str *id)
{
    return str_cut(entry, ':', channel, id) && id_is_slug(*channel);
}

static void search_links(struct comparison *comparison, enum side side)
{
    VEC_EACH (entry, lists_keys(&comparison->diff->lists[side], SCOPE_LINKS)) {
        struct str channel;
        struct str id;
        if (split_link(*entry, &channel, &id)) {
            search_link(comparison, channel, id);
            continue;
        }
        VEC_EACH (each, &comparison->channels)
            search_link(comparison, *each, *entry);
    }
}

/* A direct chat has no server, and so no roles. */
static void note_bound(struct diff *diff, const struct live_cells *cells,
                       const struct live_cell *cell, bool is_rerouted)
{
    unsigned of_servers = FACT_BIT(FACT_GUILD) | FACT_BIT(FACT_ROLE);
    if (cells->kind == PEER_NONE || (cells->kind == PEER_DIRECT && cell->asked & of_servers))
        return;
    struct str roles[2];
    struct route_input place = live_cells_blank_message(cells, cell->channel, roles);
    live_cell_apply(cell, &place, false);
    keep_roles(diff, &place);
    struct bound_place *bound = ARENA_NEW(&diff->arena, struct bound_place);
    *bound = (struct bound_place){place, is_rerouted};
    *VEC_PUSH(&diff->arena, &diff->bound) = bound;
}

static void compare_kind(struct comparison *comparison, enum peer_kind kind)
{
    struct live_cells *cells = comparison->cells;
    for (enum side side = BEFORE; side < SIDE_COUNT; side++) {
        cells[side] = (struct live_cells){comparison->diff->artifacts[side], &comparison->unnamed,
                                          .kind = kind};
        live_cells_collect(&cells[side], &comparison->diff->rows[side], &comparison->channels);
    }
    live_cells_pair(&cells[BEFORE], &cells[AFTER]);
    for (enum side side = BEFORE; side < SIDE_COUNT; side++) {
        VEC_EACH (cell, &cells[side].all) {
            bool is_first_seen = side == BEFORE || !(*cell)->counterpart;
            bool is_rerouted = (is_first_seen || (*cell)->reordered) &&
                               search_cell((struct search){comparison, *cell, .side = side});
            if (is_first_seen || is_rerouted)
                note_bound(comparison->diff, &cells[side], *cell, is_rerouted);
        }
        if (kind == PEER_DIRECT)
            search_links(comparison, side);
    }
    live_cells_release(&cells[BEFORE]);
    live_cells_release(&cells[AFTER]);
}

static void note_channel(struct comparison *comparison, struct map *channels, struct str channel)
{
    if (!map_get(channels, channel))
        strs_push(&comparison->arena, &comparison->channels, channel);
    map_put(channels, channel, comparison);
}

static void read_tables(struct comparison *comparison)
{
    struct diff *diff = comparison->diff;
    AUTO(map_release) struct map channels = {0};
    AUTO(map_release) struct map names = {0};
    for (enum side side = BEFORE; side < SIDE_COUNT; side++) {
        VEC_EACH (row, &diff->rows[side]) {
            note_channel(comparison, &channels, row->match.channel);
            map_put(&names, row->match.account, comparison);
            VEC_EACH (place, &row->match.places)
                map_put(&names, *place, comparison);
        }
        VEC_EACH (entry, lists_keys(&comparison->diff->lists[side], SCOPE_LINKS)) {
            struct str channel;
            struct str id;
            bool is_qualified = split_link(*entry, &channel, &id);
            if (is_qualified)
                note_channel(comparison, &channels, channel);
            map_put(&names, is_qualified ? id : *entry, comparison);
        }
    }
    comparison->unnamed = (struct unnamed){
        .channel = message_unused_name(&diff->arena, &channels, "other"),
        .account = message_unused_name(&diff->arena, &names, "other"),
        .peer = message_unused_name(&diff->arena, &names, "1234"),
    };
    strs_push(&comparison->arena, &comparison->channels, comparison->unnamed.channel);
}

void diff_routes(struct diff *diff)
{
    struct comparison comparison = {.diff = diff};
    read_tables(&comparison);
    compare_kind(&comparison, PEER_DIRECT);
    compare_kind(&comparison, PEER_GROUP);
    compare_kind(&comparison, PEER_NONE);
    map_release(&comparison.listed);
    arena_release(&comparison.arena);
}
