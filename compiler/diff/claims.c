#include "compiler/diff/claims.h"

#include "compiler/analysis/topology.h"
#include "stdlib/artifact/layout.h"

/* Which of the indexed facts some claims of a tier have. */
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

static struct str write_key(struct buf *key, const struct claim *claim, struct rival_shape shape)
{
    buf_truncate(key, 0);
    buf_add_char(key, (char)shape.tier);
    buf_add_char(key, (char)shape.facts);
    buf_add_char(key, (char)shape.homes);
    buf_add_field(key, claim->channel);
    for (unsigned fact = 0; fact < FACT_COUNT; fact++) {
        if (shape.facts & FACT_BIT(fact))
            buf_add_field(key, claim->facts[fact]);
    }
    return buf_str(key);
}

static struct str whole_key(struct buf *key, const struct claim *claim)
{
    return write_key(key, claim, (struct rival_shape){claim->tier, claim->asked, 0});
}

void claim_apply(const struct claim *claim, struct route_input *message, bool as_parent)
{
    struct peer *place = as_parent ? &message->parent : &message->peer;
    struct str *fields[] = {
        [FACT_ACCOUNT] = &message->account, [FACT_PEER] = &place->id,
        [FACT_NAME] = &place->name,         [FACT_GUILD] = &message->guild_id,
        [FACT_TEAM] = &message->team_id,    [FACT_TEAM_NAME] = &message->team_name,
    };
    place->kind = message->peer.kind;
    for (unsigned fact = 0; fact < COUNT_OF(fields); fact++)
        *fields[fact] = str_or(claim->facts[fact], *fields[fact]);
    if (claim->asked & FACT_BIT(FACT_ROLE) &&
        !strs_contain(&message->roles, claim->facts[FACT_ROLE]))
        message->roles.items[message->roles.count++] = claim->facts[FACT_ROLE];
}

struct route_input claims_blank_message(const struct claims *claims, struct str channel,
                                        struct str roles[static 2])
{
    return (struct route_input){
        .channel = channel,
        .peer.kind = claims->kind == PEER_GROUP ? topology_room_kind(channel) : claims->kind,
        .roles = {roles, 0, 2},
    };
}

struct route_input claims_complete(const struct claims *claims, struct route_input message)
{
    message.account = str_or(message.account, claims->unnamed->account);
    if (message.peer.kind != PEER_NONE)
        message.peer.id = str_or(message.peer.id, claims->unnamed->peer);
    if (message.parent.kind != PEER_NONE)
        message.parent.id = str_or(message.parent.id, claims->unnamed->peer);
    return message;
}

static bool wins_something(const struct claims *claims, const struct claim *claim)
{
    struct str roles[2];
    struct route_input message = claims_blank_message(claims, claim->channel, roles);
    claim_apply(claim, &message, false);
    message = claims_complete(claims, message);
    struct error error;
    if (!route_input_check(&message, &error))
        return false;
    struct route route;
    route_find(claims->artifact, &message, &route);
    return route.row == claim->row;
}

struct outcome claims_outcome(const struct claims *claims, uint32_t row)
{
    const struct artifact *artifact = claims->artifact;
    const struct stored_row *stored =
        row == NO_ROW ? &artifact->header->fallback : &artifact->rows.items[row];
    if (stored->agent == NO_AGENT)
        return (struct outcome){.agent = NO_AGENT};
    return (struct outcome){
        .agent = stored->agent,
        .scope = claims->kind == PEER_DIRECT  ? stored->dm_scope
                 : claims->kind == PEER_GROUP ? stored->group_scope
                                              : 0,
        .trusted = stored->trusted,
    };
}

static void add_claim(struct claims *claims, struct claim claim, struct buf *key)
{
    for (unsigned fact = 0; fact < FACT_COUNT; fact++)
        claim.asked |= claim.facts[fact].len ? FACT_BIT(fact) : 0;
    if (map_get(&claims->by_facts, whole_key(key, &claim)) || !wins_something(claims, &claim))
        return;
    struct claim *kept = ARENA_NEW(&claims->arena, struct claim);
    *kept = claim;
    kept->outcome = claims_outcome(claims, claim.row);
    kept->position = claims->all.count;
    *VEC_PUSH(&claims->arena, &claims->all) = kept;
    map_put(&claims->by_facts, arena_copy(&claims->arena, buf_str(key)), kept);
}

static struct str item_or_none(const struct strs *list, size_t index)
{
    return list->count ? list->items[index] : STR("");
}

static void add_row(struct claims *claims, const struct match *match, uint32_t row, struct buf *key)
{
    enum fact place_fact = match->place == PLACE_ROOM_NAME ? FACT_NAME : FACT_PEER;
    struct claim claim = {
        .channel = match->channel,
        .facts = {[FACT_ACCOUNT] = match->account, [FACT_GUILD] = match->guild},
        .asked = match->roles.count ? FACT_BIT(FACT_ROLE) : 0,
        .row = row,
        .tier = match_tier(match),
    };
    for (size_t place = 0; place < size_max(match->places.count, 1); place++) {
        claim.facts[place_fact] = item_or_none(&match->places, place);
        for (size_t role = 0; role < size_max(match->roles.count, 1); role++) {
            claim.facts[FACT_ROLE] = item_or_none(&match->roles, role);
            struct claim by_id = claim;
            struct claim by_name = claim;
            by_id.facts[FACT_TEAM] = match->team;
            by_name.facts[FACT_TEAM_NAME] = match->team_name;
            add_claim(claims, by_id, key);
            if (match->team_name.len)
                add_claim(claims, by_name, key);
        }
    }
}

void claims_collect(struct claims *claims, const struct rows *rows, const struct strs *channels)
{
    AUTO(buf_release) struct buf key = {0};
    for (uint32_t i = 0; i < rows->count; i++) {
        const struct match *match = &rows->items[i].match;
        if (peer_fits(&(struct peer){.kind = claims->kind}, match->place))
            add_row(claims, match, i, &key);
    }
    VEC_EACH (channel, channels)
        add_claim(claims, (struct claim){.channel = *channel, .row = NO_ROW, .tier = TIER_DEFAULT},
                  &key);
}

/* Clears reordered on a longest run of claims whose twins stand in the same order. */
static void keep_longest_run(struct claims *claims)
{
    AUTO(arena_release) struct arena arena = {0};
    struct claim **ends = ARENA_ARRAY(&arena, struct claim *, claims->all.count);
    struct claim **earlier = ARENA_ARRAY(&arena, struct claim *, claims->all.count);
    uint32_t longest = 0;
    VEC_EACH (each, &claims->all) {
        struct claim *claim = *each;
        if (!claim->twin)
            continue;
        uint32_t low = 0;
        for (uint32_t high = longest; low < high;) {
            uint32_t middle = low + (high - low) / 2;
            if (ends[middle]->twin->position < claim->twin->position)
                low = middle + 1;
            else
                high = middle;
        }
        earlier[claim->position] = low ? ends[low - 1] : NULL;
        ends[low] = claim;
        longest += low == longest;
    }
    for (struct claim *claim = longest ? ends[longest - 1] : NULL; claim;
         claim = earlier[claim->position])
        claim->reordered = claim->twin->reordered = false;
}

void claims_pair(struct claims *before, struct claims *after)
{
    AUTO(buf_release) struct buf key = {0};
    VEC_EACH (each, &before->all) {
        struct claim *claim = *each;
        claim->twin = map_get(&after->by_facts, whole_key(&key, claim));
        if (claim->twin) {
            claim->twin->twin = claim;
            claim->reordered = claim->twin->reordered = true;
        }
    }
    keep_longest_run(before);
}

/* Counts a claim in with an item of a list, which may be the next one. */
static void twin_index_add(struct arena *arena, struct twin_index *index, uint32_t item,
                           const struct claim *claim)
{
    if (item == index->spans.count)
        *VEC_PUSH(arena, &index->spans) = (struct twins){0};
    for (uint32_t i = item;; i &= i - 1) {
        struct twins *span = &index->spans.items[i];
        span->lacks_some |= !claim->twin;
        if (claim->twin && claim->twin->position > span->last)
            span->last = claim->twin->position;
        if (!i)
            return;
    }
}

uint32_t twin_index_next(const struct twin_index *index, uint32_t from, const struct claim *claim)
{
    for (uint32_t i = from; i < index->spans.count; i += i ? i & -i : index->spans.count) {
        const struct twins *span = &index->spans.items[i];
        if (span->last > claim->position || (span->lacks_some && !claim->twin))
            return i;
    }
    return index->spans.count;
}

static struct rival_index *build_index(struct claims *claims, unsigned facts)
{
    struct arena *arena = &claims->arena;
    AUTO(buf_release) struct buf key = {0};
    AUTO(map_release) struct map groups = {0};
    struct rival_index *index = ARENA_NEW(arena, struct rival_index);
    bool has_shape[TIER_DEFAULT + 1][COUNT_OF(claims->indexes)] = {0};
    VEC_EACH (each, &claims->all) {
        const struct claim *claim = *each;
        struct rival_shape shape = {claim->tier, claim->asked & facts, claim->asked & HOME_FACTS};
        if (!has_shape[shape.tier][shape.facts | shape.homes])
            *VEC_PUSH(arena, &index->shapes) = shape;
        has_shape[shape.tier][shape.facts | shape.homes] = true;

        struct rivals *set = map_get(&index->sets, write_key(&key, claim, shape));
        if (!set) {
            set = ARENA_NEW(arena, struct rivals);
            *set = (struct rivals){.tier = shape.tier, .homes = shape.homes};
            map_put(&index->sets, arena_copy(arena, buf_str(&key)), set);
        }

        buf_add(&key, BYTES_OF(claim->outcome));
        struct rival_group *group = map_get(&groups, buf_str(&key));
        if (!group) {
            group = ARENA_NEW(arena, struct rival_group);
            group->position = set->groups.count;
            *VEC_PUSH(arena, &set->groups) = group;
            map_put(&groups, arena_copy(arena, buf_str(&key)), group);
        }
        twin_index_add(arena, &set->twins, group->position, claim);
        twin_index_add(arena, &group->twins, group->claims.count, claim);
        *VEC_PUSH(arena, &group->claims) = claim;
    }
    return index;
}

const struct rival_sets *claims_rivals(struct claims *claims, const struct claim *claim,
                                       unsigned facts)
{
    facts &= claim->asked & ~FACT_BIT(FACT_ROLE); /* a sender may have any number of roles */
    if (!claims->indexes[facts])
        claims->indexes[facts] = build_index(claims, facts);
    struct rival_index *index = claims->indexes[facts];
    AUTO(buf_release) struct buf key = {0};
    index->found.count = 0;
    VEC_EACH (shape, &index->shapes) {
        const struct rivals *set = map_get(&index->sets, write_key(&key, claim, *shape));
        if (set)
            *VEC_PUSH(&claims->arena, &index->found) = set;
    }
    return &index->found;
}

void claims_release(struct claims *claims)
{
    for (size_t i = 0; i < COUNT_OF(claims->indexes); i++) {
        if (claims->indexes[i])
            map_release(&claims->indexes[i]->sets);
    }
    map_release(&claims->by_facts);
    arena_release(&claims->arena);
}
