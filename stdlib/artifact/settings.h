/* What the gateway needs and no worker gets. */
#ifndef OCL_ARTIFACT_SETTINGS_H
#define OCL_ARTIFACT_SETTINGS_H

#include "stdlib/artifact/limits.h"
#include "stdlib/artifact/reset.h"
#include "stdlib/artifact/secret.h"
#include "stdlib/artifact/send_policy.h"
#include "stdlib/artifact/team.h"

enum inbound_mode {
    INBOUND_SOCKET, /* the engine connects to the service */
    INBOUND_HTTP,
    INBOUND_RELAY, /* OpenClaw's; the account does not start */
};

enum bot_policy { BOTS_IGNORED, BOTS_HEARD_IF_MENTIONED, BOTS_HEARD };

/* What an account's settings mean, however its channel spells them, with defaults filled in. */
struct channel_options {
    enum inbound_mode inbound_mode; /* on a channel that has a key for it */
    struct str webhook_path;
    enum bot_policy other_bots;
    bool links_replies; /* a reply is tied to the message that it answers */
    bool previews_links;
    bool previews_media;
};

/* A bot that the engine should run. */
struct channel_account {
    struct str channel;
    struct str account;
    struct named_secrets tokens; /* named by their keys in the config, such as "botToken" */
    struct guarded_url api_root;
    struct channel_options options;
};

struct settings {
    struct str listen_host; /* a numeric address */
    uint32_t listen_port;
    struct str token;        /* a secret; if there is none, the engine generates a token */
    struct str bridge_token; /* a secret */
    bool webchat_public;
    struct strs trusted_proxies; /* addresses or CIDR ranges whose X-Forwarded-For is believed */
    struct limits limits;
    VEC(struct channel_account) accounts;
    struct strs scheduled_agents; /* those whose manifest has cron jobs */
    struct team team;
    struct reset_rules resets;
    struct send_policy send_policy;
    struct guarded_url cluster_redis; /* empty for a single node */
    struct str cluster_prefix;        /* of its keys; it has no colon */
    VEC(struct secret_ref) secrets;   /* every one that the artifact names */
    bool has_secrets_file;
    /* To be hidden from agents: what the config includes, and the config itself if it has an
     * unusual name and lies in a workspace or a mount. Written as manifest.h says. */
    struct strs config_files;
};

extern const char *const inbound_mode_names[];
extern const struct record channel_options_record;
extern const struct record settings_record;

#endif
