/* Who each agent answers. Every place that either artifact names, in a policy or in a binding, is
 * tried on both with each kind of sender that its lists tell apart, unless neither its policy nor
 * its route changes. */
#include "compiler/analysis/topology.h"
#include "compiler/diff/policies.h"
#include "compiler/diff/probe.h"
#include "stdlib/artifact/ids.h"
#include "stdlib/artifact/layout.h"
#include "stdlib/prelude/channels.h"

struct bots {
    VEC_FIELDS(struct probed_bot *);
};

struct survey {
    struct probes probes;
    struct arena *arena;
    struct bots bots;
    struct map bots_by_key;        /* by "channel:account" */
    struct map bots_by_channel;    /* to struct bots */
    struct map changed_by_channel; /* likewise, of those whose policy changes */
};

static struct str bot_key(struct arena *arena, struct str channel, struct str account)
{
    return ARENA_CONCAT(arena, channel, STR(":"), account);
}

static const struct access_account *find_policy(const struct artifact *artifact, struct str key)
{
    uint32_t found =
        index_find(&artifact->index, SCOPE_ACCOUNTS, key, artifact->access.accounts.count);
    return found == INDEX_MISSING ? NULL : &artifact->access.accounts.items[found];
}

static void file_bot(struct arena *arena, struct map *by_channel, struct probed_bot *bot)
{
    if (!map_get(by_channel, bot->channel))
        map_put(by_channel, bot->channel, ARENA_NEW(arena, struct bots));
    struct bots *siblings = map_get(by_channel, bot->channel);
    *VEC_PUSH(arena, siblings) = bot;
}

static void add_bot(struct survey *survey, enum side side, struct str channel, struct str account)
{
    struct arena *arena = survey->arena;
    struct str key = bot_key(arena, channel, account);
    struct probed_bot *bot = map_get(&survey->bots_by_key, key);
    if (!bot) {
        bot = ARENA_NEW(arena, struct probed_bot);
        *bot = (struct probed_bot){.channel = channel, .account = account};
        map_put(&survey->bots_by_key, key, bot);
        *VEC_PUSH(arena, &survey->bots) = bot;
        file_bot(arena, &survey->bots_by_channel, bot);
    }
    const struct artifact *artifact = survey->probes.diff->artifacts[side];
    const struct access_account *own = find_policy(artifact, key);
    bot->exists[side] = true;
    bot->policies[side] = own ? own : find_policy(artifact, channel);
}

/* A listed channel has its named accounts, or else the default one. Any other channel has those
 * that its bindings name. */
static void add_bots(struct survey *survey, enum side side)
{
    const struct diff *diff = survey->probes.diff;
    const struct artifact *artifact = diff->artifacts[side];
    const struct strs *keys = lists_keys(&diff->lists[side], SCOPE_ACCOUNTS);
    AUTO(map_release) struct map has_accounts = {0};
    struct str channel;
    struct str account;
    VEC_EACH (key, keys) {
        if (str_cut(*key, ':', &channel, &account)) {
            map_put(&has_accounts, channel, key);
            add_bot(survey, side, channel, account);
        }
    }
    VEC_EACH (key, keys) {
        if (!str_cut(*key, ':', &channel, &account) && !map_get(&has_accounts, channel))
            add_bot(survey, side, channel, STR(DEFAULT_ACCOUNT));
    }
    VEC_EACH (running, &artifact_settings(artifact)->accounts)
        add_bot(survey, side, running->channel, running->account);
    VEC_EACH (row, &diff->rows[side]) {
        const struct match *match = &row->match;
        if (!find_policy(artifact, match->channel) &&
            !channel_profile_of(match->channel)->served_by_gateway)
            add_bot(survey, side, match->channel, str_or(match->account, STR(DEFAULT_ACCOUNT)));
    }
    if (artifact_settings(artifact)->webchat_public)
        add_bot(survey, side, STR(WEBCHAT_CHANNEL), STR(DEFAULT_ACCOUNT));
}

static struct str unless_wildcard(struct str key)
{
    return str_is(key, ACCESS_ANY) ? STR("") : key;
}

/* A place on its way down one side's policy, which fills in what it leaves open. */
struct descent {
    struct survey *survey;
    const struct probed_bot *bot;
    const struct artifact *artifact;
    const struct lists *lists;
    enum access_layout layout;
};

/* Probes a place, and the narrower ones that either side's policy lists. */
static void probe_within(struct survey *survey, const struct probed_bot *bot,
                         struct route_input place);

static void probe_inner_places(const struct descent *descent, struct route_input place,
                               const struct access_rule *outer)
{
    struct survey *survey = descent->survey;
    struct str unnamed = survey->probes.unnamed;
    bool is_open = descent->layout == LAYOUT_ROOMS ? !str_contains(place.peer.id, STR(ACCESS_TOPIC))
                                                   : !place.peer.id.len && !place.peer.name.len;
    const struct strs *keys =
        lists_keys(descent->lists, outer && is_open ? outer->places : SCOPE_NONE);
    for (size_t i = 0; i < keys->count && probes_go_on(&descent->survey->probes); i++) {
        struct route_input narrower = place;
        struct str key = unless_wildcard(keys->items[i]);
        if (descent->layout == LAYOUT_ROOMS)
            narrower.peer.id = arena_printf(survey->arena, "%.*s" ACCESS_TOPIC "%.*s",
                                            STR_ARG(str_or(place.peer.id, unnamed)),
                                            STR_ARG(str_or(key, unnamed)));
        else if (str_consume(&key, STR("#")))
            narrower.peer.name = key;
        else
            narrower.peer.id = key;
        probe_place(&survey->probes, descent->bot, narrower);
    }
}

static void probe_outer_places(const struct descent *descent, struct route_input place,
                               uint32_t places)
{
    struct str *id = probe_outer_place(&place, descent->layout);
    if (id->len) {
        const struct access_rule *own = probe_rule(descent->artifact, places, *id);
        probe_inner_places(descent, place,
                           own ? own : probe_rule(descent->artifact, places, STR(ACCESS_ANY)));
        return;
    }
    const struct strs *keys = lists_keys(descent->lists, places);
    for (size_t i = 0; i < keys->count && probes_go_on(&descent->survey->probes); i++) {
        *id = unless_wildcard(keys->items[i]);
        if (id->len) /* the other side may divide it differently */
            probe_within(descent->survey, descent->bot, place);
        probe_inner_places(descent, place, probe_rule(descent->artifact, places, keys->items[i]));
    }
}

static void probe_within(struct survey *survey, const struct probed_bot *bot,
                         struct route_input place)
{
    const struct diff *diff = survey->probes.diff;
    bool is_direct = place.peer.kind == PEER_DIRECT;
    probe_place(&survey->probes, bot, place);
    for (enum side side = BEFORE; side < SIDE_COUNT; side++) {
        const struct access_account *policy = bot->policies[side];
        if (!policy)
            continue;
        struct descent descent = {survey, bot, diff->artifacts[side], &diff->lists[side],
                                  is_direct ? LAYOUT_ROOMS : policy->layout};
        probe_outer_places(&descent, place,
                           is_direct ? policy->direct.places : policy->rooms.places);
    }
}

static void probe_owners(struct survey *survey, const struct probed_bot *bot, enum side side)
{
    VEC_EACH (key, lists_keys(&survey->probes.diff->lists[side], SCOPE_OWNERS)) {
        struct str id = probe_sender_on(bot->channel, *key);
        if (id.len)
            probe_place(&survey->probes, bot, (struct route_input){.peer = {PEER_DIRECT, id}});
    }
}

static void probe_policy(struct survey *survey, const struct probed_bot *bot)
{
    struct probes *probes = &survey->probes;
    probe_within(survey, bot, (struct route_input){.peer.kind = PEER_DIRECT});
    if (channel_profile_of(bot->channel)->lacks & CHANNEL_ROOMS)
        return;
    probe_within(survey, bot, (struct route_input){.peer.kind = topology_room_kind(bot->channel)});
    for (enum side side = BEFORE; side < SIDE_COUNT; side++) {
        const struct access_account *policy = bot->policies[side];
        const struct lists *lists = &probes->diff->lists[side];
        probe_owners(survey, bot, side);
        if (!policy)
            continue;
        VEC_EACH (id, lists_keys(lists, policy->direct.senders))
            probe_place(probes, bot,
                        (struct route_input){.peer = {PEER_DIRECT, unless_wildcard(*id)}});
        VEC_EACH (id, lists_keys(lists, policy->group_chats))
            probe_place(probes, bot,
                        (struct route_input){.peer = {PEER_GROUP, unless_wildcard(*id)}});
    }
}

/* Accounts that inherit all their lists have equal policies, and so equal keys. */
static struct str policy_key(struct arena *arena, const struct probed_bot *bot)
{
    AUTO(buf_release) struct buf key = {0};
    buf_add(&key, bot->channel);
    for (enum side side = BEFORE; side < SIDE_COUNT; side++) {
        buf_add_char(&key, (char)bot->exists[side]);
        if (!bot->policies[side])
            continue;
        struct access_account policy;
        memcpy(&policy, bot->policies[side], sizeof policy);
        policy.direct.prompt = policy.rooms.prompt = (struct str){0}; /* these are addresses */
        buf_add(&key, (struct str){(const char *)&policy, sizeof policy});
    }
    return arena_copy(arena, buf_str(&key));
}

static bool is_among(const struct map *accounts, struct arena *arena, const struct probed_bot *bot)
{
    return map_get(accounts, bot_key(arena, STR(""), STR(""))) ||
           map_get(accounts, bot_key(arena, bot->channel, STR(""))) ||
           map_get(accounts, bot_key(arena, bot->channel, bot->account));
}

/* The first account with a pair of policies shows where they differ, and the others go only there.
 */
static const struct places *probe_changes(struct survey *survey, struct map *known,
                                          const struct probed_bot *bot)
{
    struct str key = policy_key(survey->arena, bot);
    struct places *changes = map_get(known, key);
    if (changes) {
        for (uint32_t i = 0; i < changes->count && !survey->probes.diff->incomplete; i++)
            probe_place(&survey->probes, bot, changes->items[i]);
        return changes;
    }
    changes = ARENA_NEW(survey->arena, struct places);
    map_put(known, key, changes);
    survey->probes.changes = changes;
    probe_policy(survey, bot);
    survey->probes.changes = NULL;
    return changes;
}

/* A change of route for one peer is left to probe_conversations(). */
static void probe_policies(struct survey *survey)
{
    const struct diff *diff = survey->probes.diff;
    struct arena *arena = survey->arena;
    AUTO(map_release) struct map rerouted = {0};
    AUTO(map_release) struct map known = {0};
    struct policy_matcher matcher = {diff, .arena = arena};
    VEC_EACH (change, &diff->routes) {
        const struct route_input *facts = &(*change)->facts;
        if (!facts->peer.id.len)
            map_put(&rerouted, bot_key(arena, facts->channel, facts->account), change);
    }
    for (uint32_t i = 0; i < survey->bots.count && !diff->incomplete; i++) {
        struct probed_bot *bot = survey->bots.items[i];
        bool is_same = bot->exists[BEFORE] == bot->exists[AFTER] &&
                       policies_match(&matcher, bot->policies[BEFORE], bot->policies[AFTER]);
        bot->admits_differently = !is_same && probe_changes(survey, &known, bot)->count;
        if (bot->admits_differently)
            file_bot(arena, &survey->changed_by_channel, bot);
        if (is_among(&rerouted, arena, bot))
            probe_policy(survey, bot);
    }
    map_release(&matcher.verdicts);
}

static bool lists_group_chat(const struct diff *diff, const struct probed_bot *bot, struct str id)
{
    for (enum side side = BEFORE; side < SIDE_COUNT; side++) {
        const struct access_account *policy = bot->policies[side];
        if (policy && index_find(&diff->artifacts[side]->index, policy->group_chats, id,
                                 UINT32_MAX) != INDEX_MISSING)
            return true;
    }
    return false;
}

static void probe_bound(struct survey *survey, const struct probed_bot *bot,
                        struct route_input place)
{
    probe_within(survey, bot, place);
    if (place.peer.kind != PEER_DIRECT &&
        lists_group_chat(survey->probes.diff, bot, place.peer.id)) {
        place.peer.kind = PEER_GROUP;
        probe_place(&survey->probes, bot, place);
    }
}

static void probe_conversations(struct survey *survey, const struct bound_place *bound)
{
    struct route_input place = bound->place;
    const struct bots *bots = map_get(
        bound->is_rerouted ? &survey->bots_by_channel : &survey->changed_by_channel, place.channel);
    if (!bots || (channel_profile_of(place.channel)->lacks & CHANNEL_ROOMS &&
                  place.peer.kind != PEER_DIRECT))
        return;
    if (place.account.len) {
        const struct probed_bot *bot =
            map_get(&survey->bots_by_key, bot_key(survey->arena, place.channel, place.account));
        if (bot && (bound->is_rerouted || bot->admits_differently))
            probe_bound(survey, bot, place);
        return;
    }
    for (uint32_t i = 0; i < bots->count && !survey->probes.diff->incomplete; i++)
        probe_bound(survey, bots->items[i], place);
}

void diff_senders(struct diff *diff)
{
    struct survey survey = {.probes.diff = diff};
    survey.arena = &survey.probes.arena;
    probes_begin(&survey.probes);
    add_bots(&survey, BEFORE);
    add_bots(&survey, AFTER);
    probe_policies(&survey);
    VEC_EACH (bound, &diff->bound)
        probe_conversations(&survey, *bound);
    map_release(&survey.changed_by_channel);
    map_release(&survey.bots_by_key);
    map_release(&survey.bots_by_channel);
    probes_release(&survey.probes);
}
