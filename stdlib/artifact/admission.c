#include "stdlib/artifact/admission.h"

#include "stdlib/artifact/ids.h"
#include "stdlib/artifact/layout.h"

/* One message on its way from its account's rule to that of the narrowest place that it is in. */
struct walk {
    const struct artifact *artifact;
    const struct route_input *input;
    const struct sender *sender;
    struct str channel;
    struct str sender_id;
    struct access_rule rule; /* all the rules so far, merged */
    struct strs withheld;
    bool outside;     /* of the places that a rule limits the account to */
    bool named_place; /* some rule was found by more than ACCESS_ANY */
};

/* Looks up "<first><separator><second>". */
static uint32_t find_pair(const struct artifact *artifact, uint32_t scope, struct str first,
                          char separator, struct str second, uint32_t limit)
{
    char key[2 * CELL_FIELD_MAX + 1];
    if (scope == SCOPE_NONE || first.len + second.len >= sizeof key)
        return INDEX_MISSING;
    memcpy(key, str_ptr(first), first.len);
    key[first.len] = separator;
    memcpy(key + first.len + 1, str_ptr(second), second.len);
    return index_find(&artifact->index, scope, (struct str){key, first.len + 1 + second.len},
                      limit);
}

/* An id never stands for the wildcard, even if it is spelt like it. */
static uint32_t find_id(const struct artifact *artifact, uint32_t scope, struct str id,
                        uint32_t limit)
{
    if (!id.len || str_is(id, ACCESS_ANY))
        return INDEX_MISSING;
    return index_find(&artifact->index, scope, id, limit);
}

static uint32_t find_any(const struct artifact *artifact, uint32_t scope, uint32_t limit)
{
    return index_find(&artifact->index, scope, STR(ACCESS_ANY), limit);
}

static bool names(const struct walk *walk, uint32_t list, struct str id)
{
    return find_id(walk->artifact, list, id, INDEX_MISSING) != INDEX_MISSING;
}

static bool includes(const struct walk *walk, uint32_t list, struct str id)
{
    return names(walk, list, id) || find_any(walk->artifact, list, INDEX_MISSING) != INDEX_MISSING;
}

static uint32_t find_sender(const struct walk *walk, uint32_t scope, uint32_t limit)
{
    uint32_t found = find_pair(walk->artifact, scope, walk->channel, ':', walk->sender_id, limit);
    return found != INDEX_MISSING
               ? found
               : find_pair(walk->artifact, scope, STR(""), ':', walk->sender_id, limit);
}

/* Returns whether the rule says anything about this sender's tools. */
static bool apply_tools(struct walk *walk, const struct access_rule *rule)
{
    const struct access *access = &walk->artifact->access;
    uint32_t set = find_sender(walk, rule->tools, access->tool_sets.count);
    if (set == INDEX_MISSING)
        set = find_any(walk->artifact, rule->tools, access->tool_sets.count);
    if (set != INDEX_MISSING)
        walk->withheld = access->tool_sets.items[set].withheld;
    return set != INDEX_MISSING;
}

/* Steps into the place that was found, or else into the wildcard's. */
static void enter(struct walk *walk, uint32_t found)
{
    const struct access *access = &walk->artifact->access;
    struct access_rule *rule = &walk->rule;
    walk->named_place |= found != INDEX_MISSING;
    if (found == INDEX_MISSING)
        found = find_any(walk->artifact, rule->places, access->rules.count);
    walk->outside |= found == INDEX_MISSING && rule->only_these_places;

    static const struct access_rule no_rule;
    const struct access_rule *inner =
        found == INDEX_MISSING ? &no_rule : &access->rules.items[found];
    rule->disabled |= inner->disabled;
    rule->policy = inner->policy ? inner->policy : rule->policy;
    rule->mention = inner->mention ? inner->mention : rule->mention;
    rule->senders = inner->senders ? inner->senders : rule->senders;
    rule->roles = inner->roles ? inner->roles : rule->roles;
    rule->prompt = str_or(inner->prompt, rule->prompt);
    rule->places = inner->places;
    rule->only_these_places = inner->only_these_places;
    apply_tools(walk, inner);
}

static uint32_t find_place(const struct walk *walk, struct str id)
{
    return find_id(walk->artifact, walk->rule.places, id_trim(id),
                   walk->artifact->access.rules.count);
}

/* A thread has its parent's rule unless it has one of its own. Its name counts for nothing. */
static uint32_t find_room(const struct walk *walk)
{
    const struct route_input *input = walk->input;
    const struct peer *room = input->parent.kind == PEER_NONE ? &input->peer : &input->parent;
    uint32_t found = find_place(walk, input->peer.id);
    if (found == INDEX_MISSING && room != &input->peer)
        found = find_place(walk, room->id);
    if (found != INDEX_MISSING || !room->name.len)
        return found;
    char name[CELL_FIELD_MAX];
    return find_pair(walk->artifact, walk->rule.places, STR(""), '#', id_fold(room->name, name),
                     walk->artifact->access.rules.count);
}

static void enter_room(struct walk *walk, enum access_layout layout)
{
    const struct route_input *input = walk->input;
    if (layout != LAYOUT_ROOMS) {
        enter(walk, find_place(walk, layout == LAYOUT_GUILDS ? input->guild_id : input->team_id));
        enter(walk, find_room(walk));
        return;
    }
    struct str id = id_trim(input->peer.id);
    struct str marker = STR(ACCESS_TOPIC);
    const char *topic = str_find(id, marker);
    if (!topic) {
        enter(walk, find_room(walk));
        return;
    }
    size_t group_len = (size_t)(topic - id.ptr);
    enter(walk, find_place(walk, str_first(id, group_len)));
    enter(walk, find_place(walk, str_skip(id, group_len + marker.len)));
}

static struct admission drop(const char *reason)
{
    return (struct admission){.verdict = ADMISSION_DROP, .reason = reason};
}

static struct admission admit(const struct walk *walk, const char *reason)
{
    return (struct admission){
        .verdict = ADMISSION_ADMIT,
        .reason = reason,
        .withheld_tools = walk->withheld,
        .room_prompt = str_or(walk->rule.prompt, STR("")),
    };
}

static struct admission decide_direct(struct walk *walk, const struct access_account *account)
{
    const struct access_rule *rule = &walk->rule;
    walk->rule = account->direct;
    enter_room(walk, LAYOUT_ROOMS);
    if (rule->disabled || rule->policy == POLICY_DISABLED)
        return drop("dmPolicy or enabled turns this direct chat off");
    if (includes(walk, rule->senders, walk->sender_id)) {
        struct admission admission = admit(walk, "allowFrom includes the sender");
        admission.listed = names(walk, rule->senders, walk->sender_id);
        return admission;
    }
    if (rule->policy == POLICY_OPEN)
        return drop("dmPolicy is \"open\", but allowFrom has neither the sender nor \"*\"");
    if (rule->policy != POLICY_PAIRING)
        return drop("dmPolicy is \"allowlist\", and allowFrom lacks the sender");
    if (walk->sender->paired)
        return admit(walk, "dmPolicy is \"pairing\", and the sender is paired");
    return (struct admission){
        .verdict = ADMISSION_PAIR,
        .reason = "dmPolicy is \"pairing\", and the sender is not paired",
    };
}

/* NULL if the sender may write in this room. */
static const char *refuse_room_sender(const struct walk *walk, const struct access_account *account)
{
    const struct access_rule *rule = &walk->rule;
    if (rule->senders || rule->roles) {
        VEC_EACH (role, &walk->input->roles) {
            if (names(walk, rule->roles, *role))
                return NULL;
        }
        return includes(walk, rule->senders, walk->sender_id)
                   ? NULL
                   : "the room's allowFrom, users or roles lack the sender";
    }
    if (rule->policy == POLICY_OPEN || !account->checks_room_senders)
        return NULL;
    bool allowed = account->room_senders ? includes(walk, account->room_senders, walk->sender_id)
                                         : walk->named_place;
    return allowed ? NULL : "groupAllowFrom, or allowFrom in its place, lacks the sender";
}

static struct admission decide_room(struct walk *walk, const struct access_account *account)
{
    const struct route_input *input = walk->input;
    walk->rule = account->rooms;
    if (account->has_group_chats && input->peer.kind == PEER_GROUP && !input->guild_id.len) {
        if (!includes(walk, account->group_chats, id_trim(input->peer.id)))
            return drop("dm.groupEnabled and dm.groupChannels do not let this group chat in");
        walk->rule.only_these_places = false;
    }
    enter_room(walk, account->layout);
    if (walk->rule.policy == POLICY_DISABLED)
        return drop("groupPolicy is \"disabled\"");
    if (walk->outside)
        return drop("the room is not among the groups, guilds or channels that are listed");
    if (walk->rule.disabled)
        return drop("the room has enabled: false");
    const char *refusal = refuse_room_sender(walk, account);
    if (refusal)
        return drop(refusal);
    if (walk->rule.mention != MENTION_OPTIONAL && !walk->sender->mentioned)
        return drop("requireMention is on, and the message does not mention the bot");
    return admit(walk, "groupPolicy lets the room and the sender in");
}

static const struct access_account *find_account(const struct walk *walk)
{
    char room[ID_SLUG_MAX];
    const struct artifact *artifact = walk->artifact;
    uint32_t count = artifact->access.accounts.count;
    uint32_t found = find_pair(artifact, SCOPE_ACCOUNTS, walk->channel, ':',
                               id_account(walk->input->account, room), count);
    if (found == INDEX_MISSING)
        found = index_find(&artifact->index, SCOPE_ACCOUNTS, walk->channel, count);
    if (found == INDEX_MISSING)
        return NULL;
    const struct access_account *account = &artifact->access.accounts.items[found];
    return account->implied && walk->sender->bridged ? NULL : account;
}

static struct walk start_walk(const struct artifact *artifact, const struct route_input *input,
                              const struct sender *sender, char channel[static CELL_FIELD_MAX])
{
    return (struct walk){
        .artifact = artifact,
        .input = input,
        .sender = sender,
        .channel = id_fold(input->channel, channel),
        .sender_id = id_trim(sender->id),
    };
}

struct admission admission_decide(const struct artifact *artifact, const struct route_input *input,
                                  const struct sender *sender)
{
    char channel[CELL_FIELD_MAX];
    struct walk walk = start_walk(artifact, input, sender, channel);
    if (str_is(walk.channel, WEBCHAT_CHANNEL))
        return admit(&walk, artifact->settings.webchat_public
                                ? "channels.webchat.public is on"
                                : "WebChat admits whoever holds the gateway's token");

    const struct access_account *account = find_account(&walk);
    bool is_direct = input->peer.kind == PEER_DIRECT || input->peer.kind == PEER_NONE;
    if (account && account->disabled)
        return drop("the channel, its plugin or the account is switched off");
    struct admission admission = !account    ? admit(&walk, "the config does not list the channel")
                                 : is_direct ? decide_direct(&walk, account)
                                             : decide_room(&walk, account);
    if (is_direct && admission.verdict == ADMISSION_ADMIT)
        admission.listed |= find_sender(&walk, SCOPE_OWNERS, INDEX_MISSING) != INDEX_MISSING;
    return admission;
}

struct strs admission_sender_withheld(const struct artifact *artifact, uint32_t agent,
                                      const struct route_input *input, const struct sender *sender)
{
    char channel[CELL_FIELD_MAX];
    struct walk walk = start_walk(artifact, input, sender, channel);
    const struct access *access = &artifact->access;
    uint32_t own = find_id(artifact, access->agent_tools, artifact_agent_id(artifact, agent),
                           access->rules.count);
    uint32_t shared = find_any(artifact, access->agent_tools, access->rules.count);
    bool decided = own != INDEX_MISSING && apply_tools(&walk, &access->rules.items[own]);
    if (!decided && shared != INDEX_MISSING)
        apply_tools(&walk, &access->rules.items[shared]);
    return walk.withheld;
}
