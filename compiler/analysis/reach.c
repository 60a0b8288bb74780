#include "compiler/analysis/reach.h"

#include "compiler/analysis/delegation.h"
#include "compiler/lower/cells.h"
#include "stdlib/artifact/ids.h"
#include "stdlib/artifact/layout.h"
#include "stdlib/prelude/tools.h"

/* Each cell has tries of its own, and then draws on those that all share. */
enum { TRIES_PER_CELL = 16, SHARED_TRIES = 20000, SHARED_TRIES_PER_ITEM = 8, PATHS_COMPARED = 32 };

const char *const sender_kind_names[] = {"stranger", "paired",   "listed",
                                         "member",   "operator", NULL};

struct search {
    struct reach *reach;
    struct topology *topology;
    const struct program *program;
    struct map homes; /* the id of an inner room, to the list item of its guild or team */
    uint64_t shared_tries;

    const struct topology_channel *channel;
    const struct binding *binding;
    const struct match *match;
    uint32_t first_path; /* of this binding */
    unsigned wanted;     /* the kinds of sender that have not got through with every tool */
    unsigned own_tries;
    bool gave_up;
    const struct bot *bot;
};

/* Takes one try, unless the search is over. */
static bool goes_on(struct search *search)
{
    if (!search->wanted)
        return false;
    if (search->own_tries)
        search->own_tries--;
    else if (search->shared_tries)
        search->shared_tries--;
    else
        search->gave_up = true;
    return !search->gave_up;
}

/* Whether there is no use in trying what the config names, which no stranger's message has. */
static bool is_over(const struct search *search)
{
    return !(search->wanted & ~(1U << SENDER_STRANGER)) || search->gave_up;
}

static enum sender_kind kind_of(const struct search *search, const struct reach_path *path,
                                const struct admission *admission)
{
    const struct route_input *message = &path->message;
    struct str other = search->topology->other;
    if (search->channel->profile->served_by_gateway && !search->program->settings.webchat_public)
        return SENDER_OPERATOR;
    if (admission->listed)
        return SENDER_LISTED;
    if (path->sender.paired)
        return SENDER_PAIRED;
    bool is_unknown = str_eq(path->sender.id, other) && str_eq(message->peer.id, other) &&
                      str_eq(str_or(message->guild_id, other), other) &&
                      str_eq(str_or(message->team_id, other), other) && !message->team_name.len &&
                      !message->peer.name.len && !message->roles.count;
    return is_unknown ? SENDER_STRANGER : SENDER_MEMBER;
}

static bool is_repeat(const struct search *search, const struct reach_path *path)
{
    uint32_t count = search->reach->paths.count;
    for (uint32_t i = count; i > search->first_path && count - i < PATHS_COMPARED; i--) {
        const struct reach_path *known = search->reach->paths.items[i - 1];
        if (known->kind == path->kind && known->main_session == path->main_session &&
            (known->message.peer.kind == PEER_DIRECT) == (path->message.peer.kind == PEER_DIRECT) &&
            known->withheld_by_room.items == path->withheld_by_room.items &&
            known->withheld_by_sender.items == path->withheld_by_sender.items)
            return true;
    }
    return false;
}

static void add_path(struct search *search, struct reach_path *path)
{
    const struct binding *binding = path->binding;
    path->main_session = path->message.peer.kind == PEER_DIRECT
                             ? binding->dm_scope == DM_SCOPE_MAIN
                             : binding->group_scope == GROUP_SCOPE_MAIN;
    if (binding->agent != NO_AGENT) {
        path->agent = search->program->agents.items[binding->agent];
        enum sandbox_mode mode = path->agent->manifest.sandbox.mode;
        path->sandboxed = mode == SANDBOX_ALL || (mode == SANDBOX_NON_MAIN && !path->main_session);
        path->withheld_by_sender = admission_sender_withheld(
            search->topology->artifact, binding->agent, &path->message, &path->sender);
    }
    if (!path->withheld_by_room.count && !path->withheld_by_sender.count)
        search->wanted &= ~(1U << path->kind);
    if (is_repeat(search, path))
        return;
    struct reach_path *kept = ARENA_NEW(&search->topology->arena, struct reach_path);
    *kept = *path;
    *VEC_PUSH(&search->topology->arena, &search->reach->paths) = kept;
}

static void try_message(struct search *search, const struct route_input *message, struct str sender)
{
    const struct artifact *artifact = search->topology->artifact;
    if (!goes_on(search) || sender.len > ROUTE_FIELD_MAX || !topology_takes(message))
        return;
    struct reach_path path = {
        .channel = search->channel,
        .bot = search->bot,
        .binding = search->binding,
        .message = *message,
        .sender = {.id = sender, .mentioned = message->peer.kind != PEER_DIRECT},
    };
    struct admission admission = admission_decide(artifact, message, &path.sender);
    if (admission.verdict == ADMISSION_PAIR) {
        path.sender.paired = true;
        admission = admission_decide(artifact, message, &path.sender);
    }
    path.kind = kind_of(search, &path, &admission);
    if (admission.verdict != ADMISSION_ADMIT || !(search->wanted & 1U << path.kind) ||
        topology_route(search->topology, message) != search->binding)
        return;
    path.trusted = admission.listed || search->binding->trusted;
    path.withheld_by_room = admission.withheld_tools;
    add_path(search, &path);
}

static const struct list_items *items_of(const struct search *search, uint32_t scope)
{
    return &search->topology->scopes[scope];
}

static const struct access_rule *rule_at(const struct search *search, uint32_t scope,
                                         struct str key)
{
    static const struct access_rule none;
    const struct access *access = &search->program->access;
    const struct index *index = &search->topology->artifact->index;
    uint32_t found = index_find(index, scope, key, access->rules.count);
    if (found == INDEX_MISSING)
        found = index_find(index, scope, STR(ACCESS_ANY), access->rules.count);
    return found == INDEX_MISSING ? &none : &access->rules.items[found];
}

/* Tries each sender of a list. Qualified keys start with a channel, or nothing, and a colon. */
static void try_senders(struct search *search, struct route_input message, uint32_t scope,
                        bool qualified)
{
    VEC_EACH (item, items_of(search, scope)) {
        struct str id = (*item)->key;
        struct str channel;
        if (is_over(search))
            return;
        if (qualified)
            str_cut(id, ':', &channel, &id);
        if (!id.len || str_is(id, ACCESS_ANY))
            continue;
        if (message.peer.kind == PEER_DIRECT)
            message.peer.id = id;
        try_message(search, &message, id);
    }
}

/* The senders to whom tools.toolsBySender may give more than it gives to others. */
static void try_senders_with_own_tools(struct search *search, const struct route_input *message)
{
    uint32_t scope = search->program->access.agent_tools;
    uint32_t agent = search->binding->agent;
    if (!scope || agent == NO_AGENT)
        return;
    struct str id = search->program->agents.items[agent]->manifest.id;
    try_senders(search, *message, rule_at(search, scope, id)->tools, true);
    try_senders(search, *message, rule_at(search, scope, STR(ACCESS_ANY))->tools, true);
}

static void search_direct(struct search *search, struct route_input message)
{
    const struct access_account *access = search->bot->access;
    message.peer.kind = PEER_DIRECT;
    try_message(search, &message, message.peer.id);
    if (place_is_exact(search->match->place))
        return;
    if (access) {
        /* These can only turn out to be listed. */
        unsigned others = search->wanted & ~(1U << SENDER_LISTED);
        search->wanted &= ~others;
        try_senders(search, message, access->direct.senders, false);
        search->wanted |= others;
        try_senders(search, message, access->direct.places, false);
    }
    try_senders(search, message, SCOPE_OWNERS, true);
    try_senders_with_own_tools(search, &message);
}

static void try_room(struct search *search, struct route_input message,
                     const struct access_rule *outer, const struct access_rule *inner)
{
    const struct access_account *access = search->bot->access;
    uint32_t senders = inner->senders ? inner->senders : outer->senders;
    if (!senders && access->checks_room_senders)
        senders = access->room_senders;
    try_message(search, &message, search->topology->other);
    try_senders(search, message, senders, false);
    try_senders(search, message, inner->tools ? inner->tools : outer->tools, true);
    try_senders_with_own_tools(search, &message);

    struct strs bound_roles = message.roles;
    VEC_EACH (item, items_of(search, inner->roles ? inner->roles : outer->roles)) {
        if (is_over(search))
            return;
        message.roles = (struct strs){0};
        VEC_EACH (role, &bound_roles)
            strs_push(&search->topology->arena, &message.roles, *role);
        strs_push(&search->topology->arena, &message.roles, (*item)->key);
        try_message(search, &message, search->topology->other);
    }
}

static void try_topics(struct search *search, struct route_input message,
                       const struct access_rule *group)
{
    message.parent = message.peer;
    VEC_EACH (item, items_of(search, group->places)) {
        if (is_over(search))
            return;
        struct str topic =
            str_is((*item)->key, ACCESS_ANY) ? search->topology->other : (*item)->key;
        message.peer.id = arena_printf(&search->topology->arena, "%.*s" ACCESS_TOPIC "%.*s",
                                       STR_ARG(message.parent.id), STR_ARG(topic));
        message.peer.name = STR("");
        try_room(search, message, group, &search->program->access.rules.items[(*item)->value]);
    }
}

/* The key is the room's among the places of the rule around it. */
static void enter_room(struct search *search, const struct route_input *message,
                       const struct access_rule *around, struct str key)
{
    const struct access_rule *room = rule_at(search, around->places, key);
    try_room(search, *message, around, room);
    try_topics(search, *message, room);
}

/* Tries the room that the message has, then each listed one that it could be made to be in. */
static void try_rooms(struct search *search, const struct route_input *least,
                      const struct access_rule *around)
{
    bool has_id = search->match->place == PLACE_ROOM_ID;
    struct str group = least->peer.id;
    struct str topic;
    if (str_contains(group, STR(ACCESS_TOPIC)) && str_cut(group, ':', &group, &topic)) {
        const struct access_rule *outer = rule_at(search, around->places, group);
        topic = str_skip(topic, strlen(ACCESS_TOPIC) - 1);
        try_room(search, *least, outer, rule_at(search, outer->places, topic));
        return;
    }
    enter_room(search, least, around, least->peer.id);
    if (has_id && !search->channel->profile->rooms_by_name)
        return;
    VEC_EACH (item, items_of(search, around->places)) {
        struct route_input message = *least;
        struct str key = (*item)->key;
        bool is_name = str_consume(&key, STR("#"));
        if (is_over(search) || !goes_on(search))
            return;
        if (str_is(key, ACCESS_ANY) || (!is_name && has_id) ||
            (is_name && least->peer.name.len && !str_eq(key, least->peer.name)))
            continue;
        *(is_name ? &message.peer.name : &message.peer.id) = key;
        enter_room(search, &message, around, (*item)->key);
    }
}

/* Where rooms are inside guilds or teams. */
static void try_homes(struct search *search, struct route_input message)
{
    const struct access_account *access = search->bot->access;
    uint32_t scope = access->rooms.places;
    struct str *home = access->layout == LAYOUT_GUILDS ? &message.guild_id : &message.team_id;
    bool is_fixed = home->len > 0;
    if (!is_fixed) {
        const struct list_item *known = map_get(&search->homes, message.peer.id);
        is_fixed = known != NULL;
        *home = known ? known->key : search->topology->other;
    }
    try_rooms(search, &message, rule_at(search, scope, *home));
    VEC_EACH (item, items_of(search, is_fixed ? SCOPE_NONE : scope)) {
        *home = (*item)->key;
        if (is_over(search))
            return;
        if (!str_is(*home, ACCESS_ANY))
            try_rooms(search, &message, rule_at(search, scope, *home));
    }
}

static void search_rooms(struct search *search, struct route_input message)
{
    const struct access_account *access = search->bot->access;
    message.peer.kind = topology_room_kind(message.channel);
    if (!access) {
        try_message(search, &message, search->topology->other);
        try_senders_with_own_tools(search, &message);
        return;
    }
    if (access->layout == LAYOUT_ROOMS)
        try_rooms(search, &message, &access->rooms);
    else
        try_homes(search, message);
    if (!access->has_group_chats || !access->group_chats || message.guild_id.len)
        return;
    message.peer.kind = PEER_GROUP;
    try_message(search, &message, search->topology->other);
    VEC_EACH (item, items_of(search, access->group_chats)) {
        if (is_over(search) || search->match->place == PLACE_ROOM_ID)
            return;
        message.peer.id = str_is((*item)->key, ACCESS_ANY) ? search->topology->other : (*item)->key;
        try_message(search, &message, search->topology->other);
    }
}

typedef void chat_search(struct search *search, struct route_input message);

static void search_bots(struct search *search, struct route_input message, chat_search *in_chats)
{
    const struct topology_channel *channel = search->channel;
    if (search->match->account.len) {
        search->bot = topology_bot(channel, search->match->account);
        if (!search->bot && channel->takes_any_account)
            search->bot = topology_bot(channel, STR(DEFAULT_ACCOUNT));
        if (search->bot && search->bot->enabled)
            in_chats(search, message);
        return;
    }
    VEC_EACH (bot, &channel->bots) {
        if (!goes_on(search))
            return;
        search->bot = bot;
        message.account = bot->account.id;
        if (bot->enabled)
            in_chats(search, message);
    }
}

static void search_cells(struct search *search, chat_search *in_chats, unsigned kinds)
{
    bool for_operator =
        search->channel->profile->served_by_gateway && !search->program->settings.webchat_public;
    search->wanted = for_operator ? 1U << SENDER_OPERATOR : kinds;
    for (uint64_t cell = 0; cell < cells_count(search->match) && search->wanted; cell++) {
        struct route_input message = topology_least_message(search->topology, search->match, cell);
        message.peer.id = str_or(message.peer.id, search->topology->other);
        search->own_tries = TRIES_PER_CELL;
        search->gave_up = false;
        search_bots(search, message, in_chats);
        search->reach->incomplete |= search->gave_up;
    }
}

static enum reach_verdict search_binding(struct search *search, const struct binding *binding,
                                         const struct match *match)
{
    struct reach *reach = search->reach;
    bool was_incomplete = reach->incomplete;
    bool names_someone =
        place_is_exact(match->place) || match->guild.len || match->team.len || match->roles.count;
    unsigned unlisted = 1U << SENDER_MEMBER | (names_someone ? 0 : 1U << SENDER_STRANGER);
    search->channel = topology_channel(search->topology, match->channel);
    search->binding = binding;
    search->match = match;
    search->first_path = reach->paths.count;
    reach->incomplete = false;

    bool needs_guild = search->channel->profile->layout == LAYOUT_GUILDS &&
                       (match->guild.len || match->roles.count);
    if (peer_fits(&(struct peer){.kind = PEER_DIRECT}, match->place) && !needs_guild)
        search_cells(search, search_direct, unlisted | 1U << SENDER_PAIRED | 1U << SENDER_LISTED);
    if (peer_fits(&(struct peer){.kind = PEER_GROUP}, match->place) &&
        !(search->channel->profile->lacks & CHANNEL_ROOMS))
        search_cells(search, search_rooms, unlisted);

    enum reach_verdict otherwise = reach->incomplete ? REACH_UNKNOWN : REACH_NEVER;
    reach->incomplete |= was_incomplete;
    return reach->paths.count > search->first_path ? REACH_SOME : otherwise;
}

/* A room is in one guild, so the guild that lists it is the only one to try. */
static void find_homes(struct search *search)
{
    const struct access *access = &search->program->access;
    bool *seen = ARENA_ARRAY(&search->topology->arena, bool, search->program->scope_count);
    VEC_EACH (account, &access->accounts) {
        if (account->layout == LAYOUT_ROOMS || seen[account->rooms.places])
            continue;
        seen[account->rooms.places] = true;
        VEC_EACH (home, items_of(search, account->rooms.places)) {
            VEC_EACH (room, items_of(search, access->rules.items[(*home)->value].places)) {
                if (!str_is((*home)->key, ACCESS_ANY))
                    map_put(&search->homes, (*room)->key, *home);
            }
        }
    }
}

bool reach_analyse(struct reach *reach, const struct program *program)
{
    if (!topology_open(&reach->topology, program))
        return false;
    struct search search = {
        .reach = reach,
        .topology = &reach->topology,
        .program = program,
        .shared_tries = SHARED_TRIES + (uint64_t)SHARED_TRIES_PER_ITEM * program->list_items.count,
    };
    find_homes(&search);
    VEC_EACH (channel, &reach->topology.channels) {
        VEC_EACH (bot, &(*channel)->bots) {
            struct match match = {.channel = (*channel)->name, .account = bot->account.id};
            search_binding(&search, &program->fallback, &match);
        }
    }

    /* General rows have the most to try, so they come first to the shared tries. */
    reach->verdicts =
        ARENA_ARRAY(&reach->topology.arena, enum reach_verdict, program->bindings.count);
    for (uint32_t row = program->bindings.count; row-- > 0;) {
        const struct binding *binding = &program->bindings.items[row];
        reach->verdicts[row] = search_binding(&search, binding, &binding->match);
    }
    map_release(&search.homes);
    delegation_analyse(reach, program);
    return true;
}

void reach_release(struct reach *reach)
{
    topology_release(&reach->topology);
    *reach = (struct reach){0};
}

bool reach_has_tool(const struct reach_path *path, struct str tool)
{
    if (!path->agent)
        return false;
    const struct manifest *manifest = &path->agent->manifest;
    return strs_contain(path->main_session ? &manifest->main_tools : &manifest->tools, tool) &&
           !strs_contain(&path->withheld_by_room, tool) &&
           !strs_contain(&path->withheld_by_sender, tool);
}

const char *reach_tool_with(const struct reach_path *path, unsigned traits)
{
    for (const struct builtin_tool *tool = builtin_tools; tool < builtin_tools + TOOL_COUNT;
         tool++) {
        if (tool->traits & traits && reach_has_tool(path, tool->name))
            return tool->name.ptr;
    }
    return NULL;
}
