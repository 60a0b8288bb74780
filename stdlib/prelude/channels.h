/* All that the compiler knows of each channel, whether or not the engine runs it. */
#ifndef OCL_PRELUDE_CHANNELS_H
#define OCL_PRELUDE_CHANNELS_H

#include "stdlib/artifact/access.h"
#include "stdlib/artifact/settings.h"

struct channel_token {
    const char *key;
    const char *variable; /* serves the default account when the key is not set */
    const char *file_key; /* names a file that holds the token */
};

enum { CHANNEL_TOKENS_MAX = 4 };

enum id_kind { ID_USER, ID_ROOM, ID_GUILD, ID_KIND_COUNT };

/* The ids of one kind that a channel sends. */
struct id_form {
    const char *first; /* the characters that one may start with; NULL if its form is not known */
    const char *rest;
    const char *description;
};

/* What a binding can ask for, and not every channel's messages have. */
enum channel_feature {
    CHANNEL_GUILDS = 1 << 0, /* and roles in them */
    CHANNEL_TEAMS = 1 << 1,
    CHANNEL_ROOMS = 1 << 2,
};

/* The key that sets each of an account's options, or NULL if the channel has none. */
struct option_keys {
    const char *inbound_mode;
    const char *webhook_path;
    const char *other_bots;    /* true, false or "mentions" */
    const char *links_replies; /* any word but "off" */
    const char *previews_links;
    const char *hides_link_previews;
    const char *previews_media;
};

struct channel_profile {
    const char *name;
    const char *title; /* its name in a sentence, if the engine runs it */
    const char *rooms_key;
    const char *inner_key;    /* the places within one of those */
    const char *short_prefix; /* may stand before a sender's id, as "<name>:" may */
    /* How the id of a direct chat, or of a user who can be sent to as one, may begin. */
    const char *direct_initials;
    /* If set, a key of the rooms that has any other character is a name. */
    const char *room_id_chars;
    struct id_form ids[ID_KIND_COUNT];
    unsigned lacks; /* enum channel_feature flags: what its messages are known never to have */
    enum access_layout layout;
    bool has_common_rules; /* only the rules that all channels share are known, under "groups" or
                              "rooms" */
    bool
        served_by_gateway; /* it has no access rules: the gateway's token admits, or it is public */
    bool checks_room_senders; /* by groupAllowFrom */
    bool needs_listed_rooms;  /* under "allowlist", even if groupAllowFrom names senders */
    bool open_limits_rooms;   /* under "open", a list of rooms still counts */
    bool wildcard_fills_all;  /* a room takes from "*" all that it omits, not just its tools
                                 and requireMention */
    bool rooms_by_name;       /* an inner key that is no number is a room's name */
    bool guards_inheritance;  /* an account's "*" cannot open what the channel's allowFrom closes,
                                 and a sole account's empty list of rooms hides none */
    bool has_group_chats;
    bool upper_case_ids;
    bool topics_choose_agents;
    bool took_global_mention;     /* the retired routing.groupChat.requireMention held for it */
    bool openclaw_resolves_names; /* OpenClaw finds the id for a name in an access list */
    bool openclaw_unwraps_ids;    /* it takes "channel:C1", "<@U1>" and lower case in a binding */
    const char *api_root;         /* NULL unless the engine can run this channel itself */
    struct channel_token tokens[CHANNEL_TOKENS_MAX]; /* the first is required */
    struct option_keys option_keys;
    struct channel_options default_options;
};

/* As a step of a path, the names of the channels that have an api_root. */
#define RUNNABLE_CHANNELS "@runnable"

/* Ends in the generic form, which has no name. */
extern const struct channel_profile channel_profiles[];

const struct channel_profile *channel_profile_of(struct str channel);

/* Whether a key of "channels" is a channel with access rules. */
bool channel_has_policy(struct str key);

#endif
