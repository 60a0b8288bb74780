/* Who each agent answers. Every place that either artifact names, in a policy or in a binding, is
 * tried on both with each kind of sender that its lists tell apart. */
#include "compiler/diff/visit.h"
#include "compiler/lint/network.h"
#include "stdlib/artifact/ids.h"
#include "stdlib/artifact/layout.h"

/* A binding for any account, or for a room in any server, is tried on this many of them. */
enum { SPREAD = 8 };

struct bots {
    VEC_FIELDS(struct visited_bot *);
};

struct survey {
    struct visits visits;
    struct arena *arena;
    struct bots bots;
    struct map bots_by_key;     /* by "channel:account" */
    struct map bots_by_channel; /* to struct bots */
};

static struct str bot_key(struct arena *arena, struct str channel, struct str account)
{
    return arena_printf(arena, "%.*s:%.*s", STR_ARG(channel), STR_ARG(account));
}

static const struct access_account *find_policy(const struct artifact *artifact, struct str key)
{
    uint32_t found =
        index_find(&artifact->index, SCOPE_ACCOUNTS, key, artifact->access.accounts.count);
    return found == INDEX_MISSING ? NULL : &artifact->access.accounts.items[found];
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
        if (!map_get(&survey->bots_by_channel, channel))
            map_put(&survey->bots_by_channel, channel, ARENA_NEW(arena, struct bots));
        struct bots *siblings = map_get(&survey->bots_by_channel, channel);
        *VEC_PUSH(arena, siblings) = bot;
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

static void set_outer_place(struct route_input *place, enum access_layout layout, struct str key)
{
    *(layout == LAYOUT_GUILDS  ? &place->guild_id
      : layout == LAYOUT_TEAMS ? &place->team_id
                               : &place->peer.id) = unless_wildcard(key);
}

static void visit_listed_places(struct survey *survey, const struct visited_bot *bot,
                                enum side side, enum peer_kind kind)
{
    const struct diff *diff = survey->visits.diff;
    const struct access_account *policy = bot->policies[side];
    const struct access_rule *rule = kind == PEER_DIRECT ? &policy->direct : &policy->rooms;
    enum access_layout layout = kind == PEER_DIRECT ? LAYOUT_ROOMS : policy->layout;
    VEC_EACH (outer, lists_keys(&diff->lists[side], rule->places)) {
        struct route_input place = {.peer.kind = kind};
        set_outer_place(&place, layout, *outer);
        visit_place(&survey->visits, bot, place);
        const struct access_rule *within = visit_rule(diff->artifacts[side], rule->places, *outer);
        VEC_EACH (inner, lists_keys(&diff->lists[side], within ? within->places : SCOPE_NONE)) {
            struct route_input narrower = place;
            struct str key = *inner;
            if (layout == LAYOUT_ROOMS)
                narrower.peer.id =
                    arena_printf(survey->arena, "%.*s" ACCESS_TOPIC "%.*s",
                                 STR_ARG(str_or(place.peer.id, survey->visits.unnamed)),
                                 STR_ARG(str_or(unless_wildcard(key), survey->visits.unnamed)));
            else if (str_consume(&key, STR("#")))
                narrower.peer.name = key;
            else
                narrower.peer.id = unless_wildcard(key);
            visit_place(&survey->visits, bot, narrower);
        }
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
    enum peer_kind room_kind = network_room_kind(bot->channel);
    visit_place(visits, bot, (struct route_input){.peer.kind = PEER_DIRECT});
    if (str_is(bot->channel, WEBCHAT_CHANNEL))
        return;
    visit_place(visits, bot, (struct route_input){.peer.kind = room_kind});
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
        visit_listed_places(survey, bot, side, PEER_DIRECT);
        visit_listed_places(survey, bot, side, room_kind);
    }
}

/* A binding may leave open the server, or the room, that a policy insists on. */
static void visit_within_policy(struct survey *survey, const struct visited_bot *bot,
                                struct route_input place)
{
    visit_place(&survey->visits, bot, place);
    for (enum side side = BEFORE; side < SIDE_COUNT && place.peer.kind != PEER_DIRECT; side++) {
        const struct access_account *policy = bot->policies[side];
        if (!policy || visit_outer_place(&place, policy->layout).len)
            continue;
        const struct strs *keys =
            lists_keys(&survey->visits.diff->lists[side], policy->rooms.places);
        for (size_t i = 0; i < size_min(keys->count, SPREAD); i++) {
            struct route_input narrower = place;
            set_outer_place(&narrower, policy->layout, keys->items[i]);
            visit_place(&survey->visits, bot, narrower);
        }
    }
}

static void visit_conversations(struct survey *survey, struct route_input place)
{
    const struct bots *bots = map_get(&survey->bots_by_channel, place.channel);
    if (!bots || (str_is(place.channel, WEBCHAT_CHANNEL) && place.peer.kind != PEER_DIRECT))
        return;
    if (place.account.len) {
        const struct visited_bot *bot =
            map_get(&survey->bots_by_key, bot_key(survey->arena, place.channel, place.account));
        if (bot)
            visit_within_policy(survey, bot, place);
        return;
    }
    for (size_t i = 0; i < size_min(bots->count, SPREAD); i++)
        visit_within_policy(survey, bots->items[i], place);
}

void diff_senders(struct diff *diff)
{
    struct survey survey = {.visits.diff = diff};
    survey.arena = &survey.visits.arena;
    visits_begin(&survey.visits);
    add_bots(&survey, BEFORE);
    add_bots(&survey, AFTER);
    VEC_EACH (bot, &survey.bots)
        visit_policy(&survey, *bot);
    VEC_EACH (place, &diff->bound)
        visit_conversations(&survey, *place);
    map_release(&survey.bots_by_key);
    map_release(&survey.bots_by_channel);
    visits_release(&survey.visits);
}
