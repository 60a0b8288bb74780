#include "compiler/diff/visit.h"

#include "compiler/diff/message.h"
#include "stdlib/artifact/admission.h"
#include "stdlib/artifact/ids.h"
#include "stdlib/artifact/layout.h"

/* Ids that both lists have fare alike, so past this many the first stands for them all. */
enum { COMMON_IDS_TRIED = 5 };

enum { BASE_TRIES = 500000, TRIES_PER_ITEM = 16 };

/* What a sender meets in one artifact. */
struct reception {
    uint32_t agent; /* NO_AGENT if the message is dropped or has no owner */
    bool trusted;
    struct strs withheld;
};

struct receptions {
    struct reception sides[SIDE_COUNT];
};

struct visit {
    struct visits *visits;
    const struct visited_bot *bot;
    struct route_input place;
    struct arena arena;
    struct receptions stranger;
    bool admission_differs;
};

/* The lists that decide at a place. */
struct gate {
    uint32_t senders;
    uint32_t roles;
    uint32_t tools;
};

struct sample {
    struct strs changed;
    struct strs common;
};

void visits_begin(struct visits *visits)
{
    AUTO(map_release) struct map used = {0};
    uint64_t items = visits->diff->bound.count;
    for (enum side side = BEFORE; side < SIDE_COUNT; side++) {
        VEC_EACH (keys, &visits->diff->lists[side].scopes) {
            VEC_EACH (key, keys) {
                struct str channel;
                struct str id;
                items++;
                map_put(&used, str_cut(*key, ':', &channel, &id) ? id : *key, key);
            }
        }
    }
    VEC_EACH (bound, &visits->diff->bound)
        map_put(&used, (*bound)->place.peer.id, bound);
    visits->tries = BASE_TRIES + TRIES_PER_ITEM * items;
    visits->unnamed = message_unused_name(&visits->arena, &used, "1234");
}

void visits_release(struct visits *visits)
{
    map_release(&visits->places);
    map_release(&visits->samples);
    arena_release(&visits->arena);
}

bool visits_go_on(struct visits *visits)
{
    if (visits->tries)
        visits->tries--;
    else
        visits->diff->incomplete = true;
    return !visits->diff->incomplete;
}

const struct access_rule *visit_rule(const struct artifact *artifact, uint32_t places,
                                     struct str key)
{
    uint32_t found = index_find(&artifact->index, places, key, artifact->access.rules.count);
    return found == INDEX_MISSING ? NULL : &artifact->access.rules.items[found];
}

struct str *visit_outer_place(struct route_input *place, enum access_layout layout)
{
    return layout == LAYOUT_GUILDS  ? &place->guild_id
           : layout == LAYOUT_TEAMS ? &place->team_id
                                    : &place->peer.id;
}

struct str visit_sender_on(struct str channel, struct str key)
{
    struct str own;
    struct str id;
    return str_cut(key, ':', &own, &id) && (!own.len || str_eq(own, channel)) ? id : STR("");
}

/* False, with the outputs untouched, unless the id is that of a topic. */
static bool split_topic(struct str id, struct str *chat, struct str *topic)
{
    struct str marker = STR(ACCESS_TOPIC);
    const char *found = str_find(id, marker);
    if (found) {
        *chat = str_first(id, (size_t)(found - id.ptr));
        *topic = str_skip(id, chat->len + marker.len);
    }
    return found != NULL;
}

static bool is_within(const struct strs *some, const struct strs *all)
{
    VEC_EACH (name, some) {
        if (!strs_contain(all, *name))
            return false;
    }
    return true;
}

static bool has_same_terms(const struct reception *a, const struct reception *b)
{
    return a->trusted == b->trusted && is_within(&a->withheld, &b->withheld) &&
           is_within(&b->withheld, &a->withheld);
}

static bool is_same(const struct reception *a, const struct reception *b)
{
    return a->agent == b->agent && has_same_terms(a, b);
}

static struct receptions receive(struct visit *visit, struct route_input message,
                                 struct sender sender)
{
    struct receptions result = {{{.agent = NO_AGENT}, {.agent = NO_AGENT}}};
    struct error error;
    sender.mentioned = true;
    message.peer.id = str_or(message.peer.id, visit->visits->unnamed);
    struct str topic;
    if (split_topic(message.peer.id, &message.parent.id, &topic))
        message.parent.kind = message.peer.kind;
    if (sender.id.len > ROUTE_FIELD_MAX || !route_input_check(&message, &error))
        return result;
    struct reception at_door[SIDE_COUNT] = {{.agent = NO_AGENT}, {.agent = NO_AGENT}};
    for (enum side side = BEFORE; side < SIDE_COUNT; side++) {
        const struct artifact *artifact = visit->visits->diff->artifacts[side];
        struct admission admission = admission_decide(artifact, &message, &sender);
        if (!visit->bot->exists[side] || admission.verdict != ADMISSION_ADMIT)
            continue;
        at_door[side] = (struct reception){0, admission.listed, admission.withheld_tools};
        struct route route;
        route_find(artifact, &message, &route);
        if (route.agent != NO_AGENT)
            result.sides[side] = (struct reception){route.agent, route.trusted || admission.listed,
                                                    admission.withheld_tools};
    }
    visit->admission_differs |= !is_same(&at_door[BEFORE], &at_door[AFTER]);
    return result;
}

static bool fares_as_stranger(const struct visit *visit, const struct receptions *met)
{
    return is_same(&met->sides[BEFORE], &visit->stranger.sides[BEFORE]) &&
           is_same(&met->sides[AFTER], &visit->stranger.sides[AFTER]);
}

/* Such as "guest, without exec". Only the tools that the agent has are named. */
static struct str describe_terms(struct visit *visit, enum side side, const struct reception *met)
{
    struct strs terms = {0};
    strs_push(&visit->arena, &terms, met->trusted ? STR("trusted") : STR("guest"));
    if (met->withheld.count) {
        const struct manifest *manifest =
            artifact_manifest(visit->visits->diff->artifacts[side], met->agent, &visit->arena);
        VEC_EACH (tool, &met->withheld) {
            if (strs_contain(&manifest->tools, *tool) || strs_contain(&manifest->main_tools, *tool))
                strs_push(&visit->arena, &terms,
                          arena_printf(&visit->arena, "without %s", tool->ptr));
        }
    }
    return strs_join(&visit->arena, &terms, STR(", "));
}

static void record(struct visit *visit, const struct receptions *met, struct str who)
{
    struct diff *diff = visit->visits->diff;
    struct str agents[SIDE_COUNT] = {0};
    struct str terms[SIDE_COUNT] = {0};
    for (enum side side = BEFORE; side < SIDE_COUNT; side++) {
        if (met->sides[side].agent != NO_AGENT)
            agents[side] = artifact_agent_id(diff->artifacts[side], met->sides[side].agent);
    }
    bool keeps_agent = str_eq(agents[BEFORE], agents[AFTER]);
    if (keeps_agent && has_same_terms(&met->sides[BEFORE], &met->sides[AFTER]))
        return;
    for (enum side side = BEFORE; side < SIDE_COUNT; side++)
        terms[side] = describe_terms(visit, side, &met->sides[side]);
    if (keeps_agent && str_eq(terms[BEFORE], terms[AFTER]))
        return;

    struct route_input place = visit->place;
    place.account = str_is(place.account, DEFAULT_ACCOUNT) ? STR("") : place.account;
    struct str where = message_describe(&visit->arena, &place);
    for (enum side side = BEFORE; side < SIDE_COUNT; side++) {
        if (agents[side].len)
            diff_add_grant(diff, agents[side], side == AFTER, "sender",
                           ARENA_CONCAT(&visit->arena, who, STR(" on "), where, STR(" ("),
                                        terms[side], STR(")")));
    }
}

static void try_sender(struct visit *visit, struct str id, bool is_role, uint32_t others)
{
    if (!visits_go_on(visit->visits))
        return;
    struct route_input message = visit->place;
    if (is_role) {
        message.roles = (struct strs){0};
        VEC_EACH (role, &visit->place.roles)
            strs_push(&visit->arena, &message.roles, *role);
        strs_push(&visit->arena, &message.roles, id);
    }
    struct receptions met =
        receive(visit, message, (struct sender){.id = is_role ? visit->visits->unnamed : id});
    if (!id.len || fares_as_stranger(visit, &met))
        return;
    struct str who = arena_printf(&visit->arena, "%s%.*s", is_role ? "role " : "", STR_ARG(id));
    record(visit, &met,
           others ? arena_printf(&visit->arena, "%s and %u more", who.ptr, others) : who);
}

static const struct sample *sample_of(struct visits *visits, uint32_t before, uint32_t after)
{
    uint64_t pair = (uint64_t)before << 32 | after;
    struct sample *sample = map_get(&visits->samples, map_number_key(&pair));
    if (sample)
        return sample;
    sample = ARENA_NEW(&visits->arena, struct sample);
    map_put(&visits->samples, arena_copy(&visits->arena, map_number_key(&pair)), sample);
    const struct strs *old = lists_keys(&visits->diff->lists[BEFORE], before);
    const struct strs *new = lists_keys(&visits->diff->lists[AFTER], after);
    for (uint32_t i = 0, k = 0; i < old->count || k < new->count;) {
        int order = i == old->count   ? 1
                    : k == new->count ? -1
                                      : str_compare(old->items[i], new->items[k]);
        struct str id = order > 0 ? new->items[k] : old->items[i];
        if (!str_is(id, ACCESS_ANY))
            strs_push(&visits->arena, order ? &sample->changed : &sample->common, id);
        i += order <= 0;
        k += order >= 0;
    }
    return sample;
}

static void try_lists(struct visit *visit, uint32_t before, uint32_t after, bool are_roles)
{
    const struct sample *sample = sample_of(visit->visits, before, after);
    VEC_EACH (id, &sample->changed)
        try_sender(visit, *id, are_roles, 0);
    if (sample->common.count > COMMON_IDS_TRIED) {
        try_sender(visit, sample->common.items[0], are_roles, sample->common.count - 1);
        return;
    }
    VEC_EACH (id, &sample->common)
        try_sender(visit, *id, are_roles, 0);
}

/* Steps into the rule of the first of these keys that has one, or else the wildcard's. */
static uint32_t narrow(const struct artifact *artifact, struct gate *gate, uint32_t places,
                       struct str first, struct str second)
{
    const struct str keys[] = {first, second, STR(ACCESS_ANY)};
    for (size_t i = 0; i < COUNT_OF(keys); i++) {
        const struct access_rule *rule = visit_rule(artifact, places, keys[i]);
        if (!rule)
            continue;
        gate->senders = rule->senders ? rule->senders : gate->senders;
        gate->roles = rule->roles ? rule->roles : gate->roles;
        gate->tools = rule->tools ? rule->tools : gate->tools;
        return rule->places;
    }
    return SCOPE_NONE;
}

static struct gate gate_of(struct visit *visit, enum side side)
{
    const struct artifact *artifact = visit->visits->diff->artifacts[side];
    const struct access_account *policy = visit->bot->policies[side];
    if (!policy)
        return (struct gate){0};
    struct gate gate = {.senders = policy->room_senders};
    struct str outer = *visit_outer_place(&visit->place, policy->layout);
    struct str inner = visit->place.peer.id;
    bool has_inner = policy->layout != LAYOUT_ROOMS || split_topic(outer, &outer, &inner);
    uint32_t within = narrow(artifact, &gate, policy->rooms.places, outer, outer);
    if (has_inner)
        narrow(artifact, &gate, within, inner,
               ARENA_CONCAT(&visit->arena, STR("#"), visit->place.peer.name));
    return gate;
}

static void visit_room(struct visit *visit)
{
    struct gate gates[] = {gate_of(visit, BEFORE), gate_of(visit, AFTER)};
    record(visit, &visit->stranger, STR("anyone"));
    try_lists(visit, gates[BEFORE].senders, gates[AFTER].senders, false);
    try_lists(visit, gates[BEFORE].roles, gates[AFTER].roles, true);
    for (enum side side = BEFORE; side < SIDE_COUNT; side++) {
        VEC_EACH (key, lists_keys(&visit->visits->diff->lists[side], gates[side].tools))
            try_sender(visit, visit_sender_on(visit->bot->channel, *key), false, 0);
    }
}

/* In a direct chat the peer is the sender. */
static void visit_direct(struct visit *visit)
{
    struct str id = visit->place.peer.id;
    struct str topic;
    if (!split_topic(id, &id, &topic))
        visit->place.peer.id = STR("");
    struct route_input message = visit->place;
    message.peer.id = str_or(message.peer.id, id);
    struct sender sender = {.id = str_or(id, visit->visits->unnamed)};
    struct receptions met = receive(visit, message, sender);
    if (!id.len || !fares_as_stranger(visit, &met))
        record(visit, &met, str_or(id, STR("anyone")));

    visit->stranger = met;
    sender.paired = true;
    met = receive(visit, message, sender);
    if (!fares_as_stranger(visit, &met))
        record(visit, &met,
               ARENA_CONCAT(&visit->arena, str_or(id, STR("anyone")), STR(", if paired,")));
}

void visit_place(struct visits *visits, const struct visited_bot *bot, struct route_input place)
{
    if (!visits_go_on(visits))
        return;
    place.channel = bot->channel;
    place.account = bot->account;
    AUTO(buf_release) struct buf key = {0};
    message_add_key(&key, &place);
    if (map_get(&visits->places, buf_str(&key)))
        return;
    map_put(&visits->places, arena_copy(&visits->arena, buf_str(&key)), visits);

    struct visit visit = {.visits = visits, .bot = bot, .place = place};
    struct route_input strangers = place;
    if (place.peer.kind == PEER_DIRECT)
        strangers.peer.id = STR("");
    visit.stranger = receive(&visit, strangers, (struct sender){.id = visits->unnamed});
    if (place.peer.kind == PEER_DIRECT)
        visit_direct(&visit);
    else
        visit_room(&visit);
    if (visit.admission_differs && visits->changes)
        *VEC_PUSH(&visits->arena, visits->changes) = place;
    arena_release(&visit.arena);
}
