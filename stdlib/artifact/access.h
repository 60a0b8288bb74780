/* Who may write to which account and where, as the compiler resolved it. admission.c reads this.
 *
 * Every list is a scope of the index, so none is scanned; SCOPE_NONE is a list that is not set. A
 * rule applies to a place, and the rules of the places within it override what they set. */
#ifndef OCL_ARTIFACT_ACCESS_H
#define OCL_ARTIFACT_ACCESS_H

#include "stdlib/base/record.h"

#define ACCESS_ANY "*"         /* the key for everyone, or for every other room */
#define ACCESS_TOPIC ":topic:" /* joins a group's id to the number of one of its topics */
#define WEBCHAT_CHANNEL "webchat"

enum access_policy {
    POLICY_INHERITED,
    POLICY_PAIRING,
    POLICY_ALLOWLIST,
    POLICY_OPEN,
    POLICY_DISABLED,
};

enum access_mention { MENTION_INHERITED, MENTION_OPTIONAL, MENTION_REQUIRED };

struct access_rule {
    bool disabled;
    enum access_policy policy;
    enum access_mention mention;
    uint32_t senders; /* if either list is set, a sender must be in it or have one of the roles */
    uint32_t roles;
    uint32_t tools; /* senders to tool sets, keyed as SCOPE_OWNERS is, or ACCESS_ANY */
    struct str prompt;
    uint32_t places; /* ids, "#" and a folded name, or ACCESS_ANY, to rules */
    bool only_these_places;
};

/* What the keys of an account's rooms are. */
enum access_layout {
    LAYOUT_ROOMS,  /* rooms, and topics within them */
    LAYOUT_GUILDS, /* guilds, and rooms within them */
    LAYOUT_TEAMS,  /* teams, and rooms within them */
};

struct access_account {
    bool disabled;
    bool
        implied; /* the defaults, for a bot whose channel is not listed; a bridge is free of them */
    enum access_layout layout;
    struct access_rule direct;
    struct access_rule rooms;
    /* Under POLICY_ALLOWLIST, in a room that has no list of its own, a sender must be in this list.
     * If it is not set, the room must be listed by its id. */
    bool checks_room_senders;
    uint32_t room_senders;
    /* If so, a peer of kind "group" outside a guild is a direct chat of several people. */
    bool has_group_chats;
    uint32_t group_chats; /* those that are let in */
};

struct tool_set {
    struct strs withheld;
};

struct access {
    VEC(struct access_account) accounts;
    VEC(struct access_rule) rules;
    VEC(struct tool_set) tool_sets;
    uint32_t agent_tools; /* an agent's id, or ACCESS_ANY, to a rule that sets only tools */
};

extern const char *const access_policy_names[];
extern const struct record access_record;

#endif
