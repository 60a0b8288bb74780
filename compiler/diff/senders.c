/* Who each agent answers. Every place that either artifact names, in a policy or in a binding, is
 * tried on both with each kind of sender that its lists tell apart, unless neither its policy nor
 * its route changes. */
#include "compiler/analysis/topology.h"
#include "compiler/diff/policies.h"
#include "compiler/diff/visit.h"
#include "stdlib/artifact/ids.h"
#include "stdlib/artifact/layout.h"

struct bots {
    VEC_FIELDS(struct visited_bot *);
};

struct survey {
    struct visits visits;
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

static void file_bot(struct arena *arena, struct map *by_channel, struct visited_bot *bot)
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
    struct visited_bot *bot = map_get(&survey->bots_by_key, key);
    if (!bot) {
        bot = ARENA_NEW(arena, struct visited_bot);
        *bot = (struct visited_bot){.channel = channel, .account = account};
        map_put(&survey->bots_by_key, key, bot);
        *VEC_PUSH(arena, &survey->bots) = bot;
        file_bot(arena, &survey->bots_by_channel, bot);
    }
    const struct artifact *artifact = survey->visits.diff->artifacts[side];
    const struct access_account *own = find_policy(artifact, key);
    bot->exists[side] = true;
    bot->policies[side] = own ? own : find_policy(artifact, channel);
}

/* A listed channel has its named accounts, or else the default one. Any other channel has those
 * that its bindings name. */
static void add_bots(struct survey *survey, enum side side)
{
    const struct diff *diff = survey->visits.diff;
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
        if (!find_policy(artifact, match->channel) && !str_is(match->channel, WEBCHAT_CHANNEL))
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
    const struct visited_bot *bot;
    const struct artifact *artifact;
    const struct lists *lists;
    enum access_layout layout;
};

/* Visits a place, and the narrower ones that either side's policy lists. */
static void visit_within(struct survey *survey, const struct visited_bot *bot,
                         struct route_input place);

static void visit_inner_places(const struct descent *descent, struct route_input place,
                               const struct access_rule *outer)
{
    struct survey *survey = descent->survey;
    struct str unnamed = survey->visits.unnamed;
    bool is_open = descent->layout == LAYOUT_ROOMS ? !str_contains(place.peer.id, STR(ACCESS_TOPIC))
                                                   : !place.peer.id.len && !place.peer.name.len;
    const struct strs *keys =
        lists_keys(descent->lists, outer && is_open ? outer->places : SCOPE_NONE);
    for (size_t i = 0; i < keys->count && visits_go_on(&descent->survey->visits); i++) {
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
        visit_place(&survey->visits, descent->bot, narrower);
    }
}

static void visit_outer_places(const struct descent *descent, struct route_input place,
                               uint32_t places)
{
    struct str *id = visit_outer_place(&place, descent->layout);
    if (id->len) {
        const struct access_rule *own = visit_rule(descent->artifact, places, *id);
        visit_inner_places(descent, place,
                           own ? own : visit_rule(descent->artifact, places, STR(ACCESS_ANY)));
        return;
    }
    const struct strs *keys = lists_keys(descent->lists, places);
    for (size_t i = 0; i < keys->count && visits_go_on(&descent->survey->visits); i++) {
        *id = unless_wildcard(keys->items[i]);
        if (id->len) /* the other side may divide it differently */
            visit_within(descent->survey, descent->bot, place);
        visit_inner_places(descent, place, visit_rule(descent->artifact, places, keys->items[i]));
    }
}

static void visit_within(struct survey *survey, const struct visited_bot *bot,
                         struct route_input place)
{
    const struct diff *diff = survey->visits.diff;
    bool is_direct = place.peer.kind == PEER_DIRECT;
    visit_place(&survey->visits, bot, place);
    for (enum side side = BEFORE; side < SIDE_COUNT; side++) {
        const struct access_account *policy = bot->policies[side];
        if (!policy)
            continue;
        struct descent descent = {survey, bot, diff->artifacts[side], &diff->lists[side],
                                  is_direct ? LAYOUT_ROOMS : policy->layout};
        visit_outer_places(&descent, place,
                           is_direct ? policy->direct.places : policy->rooms.places);
    }
}

static void visit_owners(struct survey *survey, const struct visited_bot *bot, enum side side)
{
    VEC_EACH (key, lists_keys(&survey->visits.diff->lists[side], SCOPE_OWNERS)) {
        struct str id = visit_sender_on(bot->channel, *key);
        if (id.len)
            visit_place(&survey->visits, bot, (struct route_input){.peer = {PEER_DIRECT, id}});
    }
}

static void visit_policy(struct survey *survey, const struct visited_bot *bot)
{
    struct visits *visits = &survey->visits;
    visit_within(survey, bot, (struct route_input){.peer.kind = PEER_DIRECT});
    if (str_is(bot->channel, WEBCHAT_CHANNEL))
        return;
    visit_within(survey, bot, (struct route_input){.peer.kind = topology_room_kind(bot->channel)});
    for (enum side side = BEFORE; side < SIDE_COUNT; side++) {
        const struct access_account *policy = bot->policies[side];
        const struct lists *lists = &visits->diff->lists[side];
        visit_owners(survey, bot, side);
        if (!policy)
            continue;
        VEC_EACH (id, lists_keys(lists, policy->direct.senders))
            visit_place(visits, bot,
                        (struct route_input){.peer = {PEER_DIRECT, unless_wildcard(*id)}});
        VEC_EACH (id, lists_keys(lists, policy->group_chats))
            visit_place(visits, bot,
                        (struct route_input){.peer = {PEER_GROUP, unless_wildcard(*id)}});
    }
}

/* Accounts that inherit all their lists have equal policies, and so equal keys. */
static struct str policy_key(struct arena *arena, const struct visited_bot *bot)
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

static bool is_among(const struct map *accounts, struct arena *arena, const struct visited_bot *bot)
{
    return map_get(accounts, bot_key(arena, STR(""), STR(""))) ||
           map_get(accounts, bot_key(arena, bot->channel, STR(""))) ||
           map_get(accounts, bot_key(arena, bot->channel, bot->account));
}

/* The first account with a pair of policies shows where they differ, and the others go only there.
 */
static const struct places *visit_changes(struct survey *survey, struct map *known,
                                          const struct visited_bot *bot)
{
    struct str key = policy_key(survey->arena, bot);
    struct places *changes = map_get(known, key);
    if (changes) {
        for (uint32_t i = 0; i < changes->count && !survey->visits.diff->incomplete; i++)
            visit_place(&survey->visits, bot, changes->items[i]);
        return changes;
    }
    changes = ARENA_NEW(survey->arena, struct places);
    map_put(known, key, changes);
    survey->visits.changes = changes;
    visit_policy(survey, bot);
    survey->visits.changes = NULL;
    return changes;
}

/* A change of route for one peer is left to visit_conversations(). */
static void visit_policies(struct survey *survey)
{
    const struct diff *diff = survey->visits.diff;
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
        struct visited_bot *bot = survey->bots.items[i];
        bool is_same = bot->exists[BEFORE] == bot->exists[AFTER] &&
                       policies_match(&matcher, bot->policies[BEFORE], bot->policies[AFTER]);
        bot->admits_differently = !is_same && visit_changes(survey, &known, bot)->count;
        if (bot->admits_differently)
            file_bot(arena, &survey->changed_by_channel, bot);
        if (is_among(&rerouted, arena, bot))
            visit_policy(survey, bot);
    }
    map_release(&matcher.verdicts);
}

static bool lists_group_chat(const struct diff *diff, const struct visited_bot *bot, struct str id)
{
    for (enum side side = BEFORE; side < SIDE_COUNT; side++) {
        const struct access_account *policy = bot->policies[side];
        if (policy && index_find(&diff->artifacts[side]->index, policy->group_chats, id,
                                 UINT32_MAX) != INDEX_MISSING)
            return true;
    }
    return false;
}

static void visit_bound(struct survey *survey, const struct visited_bot *bot,
                        struct route_input place)
{
    visit_within(survey, bot, place);
    if (place.peer.kind != PEER_DIRECT &&
        lists_group_chat(survey->visits.diff, bot, place.peer.id)) {
        place.peer.kind = PEER_GROUP;
        visit_place(&survey->visits, bot, place);
    }
}

static void visit_conversations(struct survey *survey, const struct bound_place *bound)
{
    struct route_input place = bound->place;
    const struct bots *bots = map_get(
        bound->is_rerouted ? &survey->bots_by_channel : &survey->changed_by_channel, place.channel);
    if (!bots || (str_is(place.channel, WEBCHAT_CHANNEL) && place.peer.kind != PEER_DIRECT))
        return;
    if (place.account.len) {
        const struct visited_bot *bot =
            map_get(&survey->bots_by_key, bot_key(survey->arena, place.channel, place.account));
        if (bot && (bound->is_rerouted || bot->admits_differently))
            visit_bound(survey, bot, place);
        return;
    }
    for (uint32_t i = 0; i < bots->count && !survey->visits.diff->incomplete; i++)
        visit_bound(survey, bots->items[i], place);
}

void diff_senders(struct diff *diff)
{
    struct survey survey = {.visits.diff = diff};
    survey.arena = &survey.visits.arena;
    visits_begin(&survey.visits);
    add_bots(&survey, BEFORE);
    add_bots(&survey, AFTER);
    visit_policies(&survey);
    VEC_EACH (bound, &diff->bound)
        visit_conversations(&survey, *bound);
    map_release(&survey.changed_by_channel);
    map_release(&survey.bots_by_key);
    map_release(&survey.bots_by_channel);
    visits_release(&survey.visits);
}
