/* A channel's accounts, each of which inherits from the channel what it omits. */
#ifndef OCL_LOWER_ACCOUNTS_H
#define OCL_LOWER_ACCOUNTS_H

#include "compiler/lower/lower.h"
#include "stdlib/prelude/channels.h"

struct account {
    struct str channel;
    struct str id;
    const struct channel_profile *profile;
    struct ast *own; /* NULL for a default account that "accounts" does not list */
    struct ast *shared;
    bool plugin_off; /* "plugins" switches its channel off */
};

struct accounts {
    VEC_FIELDS(struct account);
};

/* What the channel sets for an account that "accounts" does not list. */
struct account account_default(const struct lowering *lowering, struct str name,
                               struct ast *channel);
/* Those that a member of "channels" lists, and the default account in any case. */
struct accounts accounts_of(struct lowering *lowering, struct str name, struct ast *channel);

/* Has the engine run the channel's enabled accounts. A second call does nothing. */
void lower_channel_accounts(struct lowering *lowering, const struct channel_profile *profile);

/* The value at a dotted path. */
struct ast *account_setting(const struct account *account, const char *path);
/* The value under the profile's rooms_key. */
struct ast *account_rooms(const struct account *account);
bool account_is_enabled(const struct account *account);
/* Beside named accounts, there is a default one only if the channel has a token for it. */
bool account_exists(const struct account *account);

#endif
