#include "compiler/diff/probe.h"

#include "compiler/diff/message.h"
#include "stdlib/artifact/admission.h"
#include "stdlib/artifact/ids.h"
#include "stdlib/artifact/layout.h"

/* Ids that both lists have fare alike, so past this many the first stands for them all. */
enum { COMMON_IDS_TRIED = 5 };

enum { BASE_TRIES = 500000, TRIES_PER_ITEM = 16 };

/* What a sender meets in one artifact. */
struct treatment {
    uint32_t agent; /* NO_AGENT if the message is dropped or has no owner */
    bool trusted;
    struct strs withheld;
};

struct treatments {
    struct treatment sides[SIDE_COUNT];
};

struct probe {
    struct probes *probes;
    const struct probed_bot *bot;
    struct route_input place;
    struct arena arena;
    struct treatments stranger;
    bool admission_differs;
};

/* The lists that decide at a place. */
struct place_lists {
    uint32_t senders;
    uint32_t roles;
    uint32_t tools;
};

struct sample {
    struct strs changed;
    struct strs common;
};

void probes_begin(struct probes *probes)
{
    AUTO(map_release) struct map used = {0};
    uint64_t items = probes->diff->bound.count;
    for (enum side side = BEFORE; side < SIDE_COUNT; side++) {
        VEC_EACH (keys, &probes->diff->lists[side].scopes) {
            VEC_EACH (key, keys) {
                struct str channel;
                struct str id;
                items++;
                map_put(&used, str_cut(*key, ':', &channel, &id) ? id : *key, key);
            }
        }
    }
    VEC_EACH (bound, &probes->diff->bound)
        map_put(&used, (*bound)->place.peer.id, bound);
    probes->tries = BASE_TRIES + TRIES_PER_ITEM * items;
    probes->unnamed = message_unused_name(&probes->arena, &used, "1234");
}

void probes_release(struct probes *probes)
{
    map_release(&probes->places);
    map_release(&probes->samples);
    arena_release(&probes->arena);
}

bool probes_go_on(struct probes *probes)
{
    if (probes->tries)
        probes->tries--;
    else
        probes->diff->incomplete = true;
    return !probes->diff->incomplete;
}

const struct access_rule *probe_rule(const struct artifact *artifact, uint32_t places,
                                     struct str key)
{
    uint32_t found = index_find(&artifact->index, places, key, artifact->access.rules.count);
    return found == INDEX_MISSING ? NULL : &artifact->access.rules.items[found];
}

struct str *probe_outer_place(struct route_input *place, enum access_layout layout)
{
    return layout == LAYOUT_GUILDS  ? &place->guild_id
           : layout == LAYOUT_TEAMS ? &place->team_id
                                    : &place->peer.id;
}

struct str probe_sender_on(struct str channel, struct str key)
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

static bool has_same_terms(const struct treatment *a, const struct treatment *b)
{
    return a->trusted == b->trusted && is_within(&a->withheld, &b->withheld) &&
           is_within(&b->withheld, &a->withheld);
}

static bool is_same(const struct treatment *a, const struct treatment *b)
{
    return a->agent == b->agent && has_same_terms(a, b);
}

static struct treatments receive(struct probe *probe, struct route_input message,
                                 struct sender sender)
{
    struct treatments result = {{{.agent = NO_AGENT}, {.agent = NO_AGENT}}};
    struct error error;
    sender.mentioned = true;
    message.peer.id = str_or(message.peer.id, probe->probes->unnamed);
    struct str topic;
    if (split_topic(message.peer.id, &message.parent.id, &topic))
        message.parent.kind = message.peer.kind;
    if (sender.id.len > ROUTE_FIELD_MAX || !route_input_check(&message, &error))
        return result;
    struct treatment admitted[SIDE_COUNT] = {{.agent = NO_AGENT}, {.agent = NO_AGENT}};
    for (enum side side = BEFORE; side < SIDE_COUNT; side++) {
        const struct artifact *artifact = probe->probes->diff->artifacts[side];
        struct admission admission = admission_decide(artifact, &message, &sender);
        if (!probe->bot->exists[side] || admission.verdict != ADMISSION_ADMIT)
            continue;
        admitted[side] = (struct treatment){0, admission.listed, admission.withheld_tools};
        struct route route;
        route_find(artifact, &message, &route);
        if (route.agent != NO_AGENT)
            result.sides[side] = (struct treatment){route.agent, route.trusted || admission.listed,
                                                    admission.withheld_tools};
    }
    probe->admission_differs |= !is_same(&admitted[BEFORE], &admitted[AFTER]);
    return result;
}

static bool fares_as_stranger(const struct probe *probe, const struct treatments *met)
{
    return is_same(&met->sides[BEFORE], &probe->stranger.sides[BEFORE]) &&
           is_same(&met->sides[AFTER], &probe->stranger.sides[AFTER]);
}

/* Such as "guest, without exec". Only the tools that the agent has are named. */
static struct str describe_terms(struct probe *probe, enum side side, const struct treatment *met)
{
    struct strs terms = {0};
    strs_push(&probe->arena, &terms, met->trusted ? STR("trusted") : STR("guest"));
    if (met->withheld.count) {
        const struct manifest *manifest =
            artifact_manifest(probe->probes->diff->artifacts[side], met->agent, &probe->arena);
        VEC_EACH (tool, &met->withheld) {
            if (strs_contain(&manifest->tools, *tool) || strs_contain(&manifest->main_tools, *tool))
                strs_push(&probe->arena, &terms,
                          arena_printf(&probe->arena, "without %s", tool->ptr));
        }
    }
    return strs_join(&probe->arena, &terms, STR(", "));
}

static void record(struct probe *probe, const struct treatments *met, struct str who)
{
    struct diff *diff = probe->probes->diff;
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
        terms[side] = describe_terms(probe, side, &met->sides[side]);
    if (keeps_agent && str_eq(terms[BEFORE], terms[AFTER]))
        return;

    struct route_input place = probe->place;
    place.account = str_is(place.account, DEFAULT_ACCOUNT) ? STR("") : place.account;
    struct str where = message_describe(&probe->arena, &place);
    for (enum side side = BEFORE; side < SIDE_COUNT; side++) {
        if (agents[side].len)
            diff_add_grant(diff, agents[side], side == AFTER, "sender",
                           ARENA_CONCAT(&probe->arena, who, STR(" on "), where, STR(" ("),
                                        terms[side], STR(")")));
    }
}

static void try_sender(struct probe *probe, struct str id, bool is_role, uint32_t others)
{
    if (!probes_go_on(probe->probes))
        return;
    struct route_input message = probe->place;
    if (is_role) {
        message.roles = (struct strs){0};
        VEC_EACH (role, &probe->place.roles)
            strs_push(&probe->arena, &message.roles, *role);
        strs_push(&probe->arena, &message.roles, id);
    }
    struct treatments met =
        receive(probe, message, (struct sender){.id = is_role ? probe->probes->unnamed : id});
    if (!id.len || fares_as_stranger(probe, &met))
        return;
    struct str who = arena_printf(&probe->arena, "%s%.*s", is_role ? "role " : "", STR_ARG(id));
    record(probe, &met,
           others ? arena_printf(&probe->arena, "%s and %u more", who.ptr, others) : who);
}

static const struct sample *sample_of(struct probes *probes, uint32_t before, uint32_t after)
{
    uint64_t pair = (uint64_t)before << 32 | after;
    struct sample *sample = map_get(&probes->samples, map_number_key(&pair));
    if (sample)
        return sample;
    sample = ARENA_NEW(&probes->arena, struct sample);
    map_put(&probes->samples, arena_copy(&probes->arena, map_number_key(&pair)), sample);
    const struct strs *old = lists_keys(&probes->diff->lists[BEFORE], before);
    const struct strs *new = lists_keys(&probes->diff->lists[AFTER], after);
    for (uint32_t i = 0, k = 0; i < old->count || k < new->count;) {
        int order = i == old->count   ? 1
                    : k == new->count ? -1
                                      : str_compare(old->items[i], new->items[k]);
        struct str id = order > 0 ? new->items[k] : old->items[i];
        if (!str_is(id, ACCESS_ANY))
            strs_push(&probes->arena, order ? &sample->changed : &sample->common, id);
        i += order <= 0;
        k += order >= 0;
    }
    return sample;
}

static void try_lists(struct probe *probe, uint32_t before, uint32_t after, bool are_roles)
{
    const struct sample *sample = sample_of(probe->probes, before, after);
    VEC_EACH (id, &sample->changed)
        try_sender(probe, *id, are_roles, 0);
    if (sample->common.count > COMMON_IDS_TRIED) {
        try_sender(probe, sample->common.items[0], are_roles, sample->common.count - 1);
        return;
    }
    VEC_EACH (id, &sample->common)
        try_sender(probe, *id, are_roles, 0);
}

/* Steps into the rule of the first of these keys that has one, or else the wildcard's. */
static uint32_t narrow(const struct artifact *artifact, struct place_lists *lists, uint32_t places,
                       struct str first, struct str second)
{
    const struct str keys[] = {first, second, STR(ACCESS_ANY)};
    for (size_t i = 0; i < COUNT_OF(keys); i++) {
        const struct access_rule *rule = probe_rule(artifact, places, keys[i]);
        if (!rule)
            continue;
        lists->senders = rule->senders ? rule->senders : lists->senders;
        lists->roles = rule->roles ? rule->roles : lists->roles;
        lists->tools = rule->tools ? rule->tools : lists->tools;
        return rule->places;
    }
    return SCOPE_NONE;
}

static struct place_lists lists_at_place(struct probe *probe, enum side side)
{
    const struct artifact *artifact = probe->probes->diff->artifacts[side];
    const struct access_account *policy = probe->bot->policies[side];
    if (!policy)
        return (struct place_lists){0};
    struct place_lists lists = {.senders = policy->room_senders};
    struct str outer = *probe_outer_place(&probe->place, policy->layout);
    struct str inner = probe->place.peer.id;
    bool has_inner = policy->layout != LAYOUT_ROOMS || split_topic(outer, &outer, &inner);
    uint32_t within = narrow(artifact, &lists, policy->rooms.places, outer, outer);
    if (has_inner)
        narrow(artifact, &lists, within, inner,
               ARENA_CONCAT(&probe->arena, STR("#"), probe->place.peer.name));
    return lists;
}

static void probe_room(struct probe *probe)
{
    struct place_lists lists[] = {lists_at_place(probe, BEFORE), lists_at_place(probe, AFTER)};
    record(probe, &probe->stranger, STR("anyone"));
    try_lists(probe, lists[BEFORE].senders, lists[AFTER].senders, false);
    try_lists(probe, lists[BEFORE].roles, lists[AFTER].roles, true);
    for (enum side side = BEFORE; side < SIDE_COUNT; side++) {
        VEC_EACH (key, lists_keys(&probe->probes->diff->lists[side], lists[side].tools))
            try_sender(probe, probe_sender_on(probe->bot->channel, *key), false, 0);
    }
}

/* In a direct chat the peer is the sender. */
static void probe_direct(struct probe *probe)
{
    struct str id = probe->place.peer.id;
    struct str topic;
    if (!split_topic(id, &id, &topic))
        probe->place.peer.id = STR("");
    struct route_input message = probe->place;
    message.peer.id = str_or(message.peer.id, id);
    struct sender sender = {.id = str_or(id, probe->probes->unnamed)};
    struct treatments met = receive(probe, message, sender);
    if (!id.len || !fares_as_stranger(probe, &met))
        record(probe, &met, str_or(id, STR("anyone")));

    probe->stranger = met;
    sender.paired = true;
    met = receive(probe, message, sender);
    if (!fares_as_stranger(probe, &met))
        record(probe, &met,
               ARENA_CONCAT(&probe->arena, str_or(id, STR("anyone")), STR(", if paired,")));
}

void probe_place(struct probes *probes, const struct probed_bot *bot, struct route_input place)
{
    if (!probes_go_on(probes))
        return;
    place.channel = bot->channel;
    place.account = bot->account;
    AUTO(buf_release) struct buf key = {0};
    message_add_key(&key, &place);
    if (map_get(&probes->places, buf_str(&key)))
        return;
    map_put(&probes->places, arena_copy(&probes->arena, buf_str(&key)), probes);

    struct probe probe = {.probes = probes, .bot = bot, .place = place};
    struct route_input strangers = place;
    if (place.peer.kind == PEER_DIRECT)
        strangers.peer.id = STR("");
    probe.stranger = receive(&probe, strangers, (struct sender){.id = probes->unnamed});
    if (place.peer.kind == PEER_DIRECT)
        probe_direct(&probe);
    else
        probe_room(&probe);
    if (probe.admission_differs && probes->changes)
        *VEC_PUSH(&probes->arena, probes->changes) = place;
    arena_release(&probe.arena);
}
