/* What the gateway needs and no worker gets. */
#ifndef OCL_ARTIFACT_SETTINGS_H
#define OCL_ARTIFACT_SETTINGS_H

#include "stdlib/artifact/limits.h"
#include "stdlib/artifact/reset.h"
#include "stdlib/artifact/secret.h"
#include "stdlib/artifact/send_policy.h"
#include "stdlib/artifact/team.h"

/* A setting that only its channel's adapter knows the meaning of. */
struct channel_option {
    struct str name;
    struct str value;
};

/* A bot that the engine should run. */
struct channel_account {
    struct str channel;
    struct str account;
    struct named_secrets tokens; /* named by their keys in the config, such as "botToken" */
    struct guarded_url api_root;
    VEC(struct channel_option) options;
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

extern const struct record settings_record;

#endif
