#include "compiler/diff/live_cells.h"

#include "compiler/analysis/topology.h"
#include "stdlib/artifact/layout.h"

/* Which of the indexed facts some cells of a tier have. */
struct rival_shape {
    enum tier tier;
    unsigned facts;
    unsigned homes;
};

struct rival_index {
    struct map sets;
    VEC(struct rival_shape) shapes; /* the strongest tier first */
    struct rival_sets found;
};

static struct str write_key(struct buf *key, const struct live_cell *cell, struct rival_shape shape)
{
    buf_truncate(key, 0);
    buf_add_char(key, (char)shape.tier);
    buf_add_char(key, (char)shape.facts);
    buf_add_char(key, (char)shape.homes);
    buf_add_field(key, cell->channel);
    for (unsigned fact = 0; fact < FACT_COUNT; fact++) {
        if (shape.facts & FACT_BIT(fact))
            buf_add_field(key, cell->facts[fact]);
    }
    return buf_str(key);
}

static struct str whole_key(struct buf *key, const struct live_cell *cell)
{
    return write_key(key, cell, (struct rival_shape){cell->tier, cell->asked, 0});
}

void live_cell_apply(const struct live_cell *cell, struct route_input *message, bool as_parent)
{
    struct peer *place = as_parent ? &message->parent : &message->peer;
    struct str *fields[] = {
        [FACT_ACCOUNT] = &message->account, [FACT_PEER] = &place->id,
        [FACT_NAME] = &place->name,         [FACT_GUILD] = &message->guild_id,
        [FACT_TEAM] = &message->team_id,    [FACT_TEAM_NAME] = &message->team_name,
    };
    place->kind = message->peer.kind;
    for (unsigned fact = 0; fact < COUNT_OF(fields); fact++)
        *fields[fact] = str_or(cell->facts[fact], *fields[fact]);
    if (cell->asked & FACT_BIT(FACT_ROLE) && !strs_contain(&message->roles, cell->facts[FACT_ROLE]))
        message->roles.items[message->roles.count++] = cell->facts[FACT_ROLE];
}

struct route_input live_cells_blank_message(const struct live_cells *cells, struct str channel,
                                            struct str roles[static 2])
{
    return (struct route_input){
        .channel = channel,
        .peer.kind = cells->kind == PEER_GROUP ? topology_room_kind(channel) : cells->kind,
        .roles = {roles, 0, 2},
    };
}

struct route_input live_cells_complete(const struct live_cells *cells, struct route_input message)
{
    message.account = str_or(message.account, cells->unnamed->account);
    if (message.peer.kind != PEER_NONE)
        message.peer.id = str_or(message.peer.id, cells->unnamed->peer);
    if (message.parent.kind != PEER_NONE)
        message.parent.id = str_or(message.parent.id, cells->unnamed->peer);
    return message;
}

static bool wins_something(const struct live_cells *cells, const struct live_cell *cell)
{
    struct str roles[2];
    struct route_input message = live_cells_blank_message(cells, cell->channel, roles);
    live_cell_apply(cell, &message, false);
    message = live_cells_complete(cells, message);
    struct error error;
    if (!route_input_check(&message, &error))
        return false;
    struct route route;
    route_find(cells->artifact, &message, &route);
    return route.row == cell->row;
}

struct outcome live_cells_outcome(const struct live_cells *cells, uint32_t row)
{
    const struct artifact *artifact = cells->artifact;
    const struct stored_row *stored =
        row == NO_ROW ? &artifact->header->fallback : &artifact->rows.items[row];
    if (stored->agent == NO_AGENT)
        return (struct outcome){.agent = NO_AGENT};
    return (struct outcome){
        .agent = stored->agent,
        .scope = cells->kind == PEER_DIRECT  ? stored->dm_scope
                 : cells->kind == PEER_GROUP ? stored->group_scope
                                             : 0,
        .trusted = stored->trusted,
    };
}

static void add_cell(struct live_cells *cells, struct live_cell cell, struct buf *key)
{
    for (unsigned fact = 0; fact < FACT_COUNT; fact++)
        cell.asked |= cell.facts[fact].len ? FACT_BIT(fact) : 0;
    if (map_get(&cells->by_facts, whole_key(key, &cell)) || !wins_something(cells, &cell))
        return;
    struct live_cell *kept = ARENA_NEW(&cells->arena, struct live_cell);
    *kept = cell;
    kept->outcome = live_cells_outcome(cells, cell.row);
    kept->position = cells->all.count;
    *VEC_PUSH(&cells->arena, &cells->all) = kept;
    map_put(&cells->by_facts, arena_copy(&cells->arena, buf_str(key)), kept);
}

static struct str item_or_none(const struct strs *list, size_t index)
{
    return list->count ? list->items[index] : STR("");
}

static void add_row(struct live_cells *cells, const struct match *match, uint32_t row,
                    struct buf *key)
{
    enum fact place_fact = match->place == PLACE_ROOM_NAME ? FACT_NAME : FACT_PEER;
    struct live_cell cell = {
        .channel = match->channel,
        .facts = {[FACT_ACCOUNT] = match->account, [FACT_GUILD] = match->guild},
        .asked = match->roles.count ? FACT_BIT(FACT_ROLE) : 0,
        .row = row,
        .tier = match_tier(match),
    };
    for (size_t place = 0; place < size_max(match->places.count, 1); place++) {
        cell.facts[place_fact] = item_or_none(&match->places, place);
        for (size_t role = 0; role < size_max(match->roles.count, 1); role++) {
            cell.facts[FACT_ROLE] = item_or_none(&match->roles, role);
            struct live_cell by_id = cell;
            struct live_cell by_name = cell;
            by_id.facts[FACT_TEAM] = match->team;
            by_name.facts[FACT_TEAM_NAME] = match->team_name;
            add_cell(cells, by_id, key);
            if (match->team_name.len)
                add_cell(cells, by_name, key);
        }
    }
}

void live_cells_collect(struct live_cells *cells, const struct rows *rows,
                        const struct strs *channels)
{
    AUTO(buf_release) struct buf key = {0};
    for (uint32_t i = 0; i < rows->count; i++) {
        const struct match *match = &rows->items[i].match;
        if (peer_fits(&(struct peer){.kind = cells->kind}, match->place))
            add_row(cells, match, i, &key);
    }
    VEC_EACH (channel, channels)
        add_cell(cells,
                 (struct live_cell){.channel = *channel, .row = NO_ROW, .tier = TIER_DEFAULT},
                 &key);
}

/* Clears reordered on a longest run of cells whose counterparts stand in the same order. */
static void keep_longest_run(struct live_cells *cells)
{
    AUTO(arena_release) struct arena arena = {0};
    struct live_cell **ends = ARENA_ARRAY(&arena, struct live_cell *, cells->all.count);
    struct live_cell **earlier = ARENA_ARRAY(&arena, struct live_cell *, cells->all.count);
    uint32_t longest = 0;
    VEC_EACH (each, &cells->all) {
        struct live_cell *cell = *each;
        if (!cell->counterpart)
            continue;
        uint32_t low = 0;
        for (uint32_t high = longest; low < high;) {
            uint32_t middle = low + (high - low) / 2;
            if (ends[middle]->counterpart->position < cell->counterpart->position)
                low = middle + 1;
            else
                high = middle;
        }
        earlier[cell->position] = low ? ends[low - 1] : NULL;
        ends[low] = cell;
        longest += low == longest;
    }
    for (struct live_cell *cell = longest ? ends[longest - 1] : NULL; cell;
         cell = earlier[cell->position])
        cell->reordered = cell->counterpart->reordered = false;
}

void live_cells_pair(struct live_cells *before, struct live_cells *after)
{
    AUTO(buf_release) struct buf key = {0};
    VEC_EACH (each, &before->all) {
        struct live_cell *cell = *each;
        cell->counterpart = map_get(&after->by_facts, whole_key(&key, cell));
        if (cell->counterpart) {
            cell->counterpart->counterpart = cell;
            cell->reordered = cell->counterpart->reordered = true;
        }
    }
    keep_longest_run(before);
}

/* Counts a cell in with an item of a list, which may be the next one. */
static void counterpart_index_add(struct arena *arena, struct counterpart_index *index,
                                  uint32_t item, const struct live_cell *cell)
{
    if (item == index->spans.count)
        *VEC_PUSH(arena, &index->spans) = (struct counterparts){0};
    for (uint32_t i = item;; i &= i - 1) {
        struct counterparts *span = &index->spans.items[i];
        span->lacks_some |= !cell->counterpart;
        if (cell->counterpart && cell->counterpart->position > span->last)
            span->last = cell->counterpart->position;
        if (!i)
            return;
    }
}

uint32_t counterpart_index_next(const struct counterpart_index *index, uint32_t from,
                                const struct live_cell *cell)
{
    for (uint32_t i = from; i < index->spans.count; i += i ? i & -i : index->spans.count) {
        const struct counterparts *span = &index->spans.items[i];
        if (span->last > cell->position || (span->lacks_some && !cell->counterpart))
            return i;
    }
    return index->spans.count;
}

static struct rival_index *build_index(struct live_cells *cells, unsigned facts)
{
    struct arena *arena = &cells->arena;
    AUTO(buf_release) struct buf key = {0};
    AUTO(map_release) struct map groups = {0};
    struct rival_index *index = ARENA_NEW(arena, struct rival_index);
    bool has_shape[TIER_DEFAULT + 1][COUNT_OF(cells->indexes)] = {0};
    VEC_EACH (each, &cells->all) {
        const struct live_cell *cell = *each;
        struct rival_shape shape = {cell->tier, cell->asked & facts, cell->asked & HOME_FACTS};
        if (!has_shape[shape.tier][shape.facts | shape.homes])
            *VEC_PUSH(arena, &index->shapes) = shape;
        has_shape[shape.tier][shape.facts | shape.homes] = true;

        struct rivals *set = map_get(&index->sets, write_key(&key, cell, shape));
        if (!set) {
            set = ARENA_NEW(arena, struct rivals);
            *set = (struct rivals){.tier = shape.tier, .homes = shape.homes};
            map_put(&index->sets, arena_copy(arena, buf_str(&key)), set);
        }

        buf_add(&key, BYTES_OF(cell->outcome));
        struct rival_group *group = map_get(&groups, buf_str(&key));
        if (!group) {
            group = ARENA_NEW(arena, struct rival_group);
            group->position = set->groups.count;
            *VEC_PUSH(arena, &set->groups) = group;
            map_put(&groups, arena_copy(arena, buf_str(&key)), group);
        }
        counterpart_index_add(arena, &set->counterparts, group->position, cell);
        counterpart_index_add(arena, &group->counterparts, group->cells.count, cell);
        *VEC_PUSH(arena, &group->cells) = cell;
    }
    return index;
}

const struct rival_sets *live_cells_rivals(struct live_cells *cells, const struct live_cell *cell,
                                           unsigned facts)
{
    facts &= cell->asked & ~FACT_BIT(FACT_ROLE); /* a sender may have any number of roles */
    if (!cells->indexes[facts])
        cells->indexes[facts] = build_index(cells, facts);
    struct rival_index *index = cells->indexes[facts];
    AUTO(buf_release) struct buf key = {0};
    index->found.count = 0;
    VEC_EACH (shape, &index->shapes) {
        const struct rivals *set = map_get(&index->sets, write_key(&key, cell, *shape));
        if (set)
            *VEC_PUSH(&cells->arena, &index->found) = set;
    }
    return &index->found;
}

void live_cells_release(struct live_cells *cells)
{
    for (size_t i = 0; i < COUNT_OF(cells->indexes); i++) {
        if (cells->indexes[i])
            map_release(&cells->indexes[i]->sets);
    }
    map_release(&cells->by_facts);
    arena_release(&cells->arena);
}
