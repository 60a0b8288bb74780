/* One model on its way to a struct model. Each step is a file, and draft.c runs them in order. */
#ifndef OCL_LOWER_MODEL_DRAFT_H
#define OCL_LOWER_MODEL_DRAFT_H

#include "compiler/config/paths.h"
#include "compiler/lower/lower.h"
#include "compiler/lower/model/members.h"
#include "stdlib/prelude/providers.h"

/* What an agent's own settings add to a model. Agents for which it is the same share the result. */
struct agent_settings {
    struct ast *options; /* its member of "models" */
    struct ast *thinking;
    struct ast *params;
    struct ast *context_tokens;
};

/* Where the config speaks of a model. Any node may be NULL. */
struct model_choice {
    struct str provider_name; /* folded */
    struct str id;
    struct str profile;
    struct ast *node; /* the first that names it, where findings about it go */
    struct ast *provider;
    struct ast *entry;
    struct ast *shared_options; /* its member of agents.defaults.models */
    struct agent_settings own;
};

struct draft {
    struct lowering *lowering;
    struct model_choice choice;
    struct ast *compat;

    /* Never NULL. The account gives the default base and the key. The server gives the dialect, and
     * differs if the base is another provider's. */
    const struct provider *account;
    const struct provider *server;
    bool is_official; /* the server is that provider's own, and no proxy */
    struct model_facts facts;

    struct nodes params; /* the members of all that apply, the strongest last */
    struct ast *extra_body;
    enum { THINKS_AS_IT_LIKES, THINKS_NOT, THINKS } thinks;

    struct members body;
    struct members options;
    struct members thinking;
    struct model model;
};

/* draft.c */

struct model draft_model(struct lowering *lowering, const struct model_choice *choice);
/* The entry's own setting, or else its provider's. */
struct ast *draft_setting(const struct draft *draft, const char *key);
bool draft_compat(const struct draft *draft, const char *key, bool otherwise);
/* For a "%s". */
const char *draft_name(const struct draft *draft);
/* Says that something which the config asks for is not sent. The reason follows the model's name.
 */
void draft_leave_out(struct draft *draft, struct ast *node, const char *reason);

static inline bool draft_has(const struct draft *draft, unsigned any_of_traits)
{
    return (draft->facts.traits & any_of_traits) != 0;
}

/* route.c. Without a way to call the model, draft_route() reports it and returns false. */

void draft_find_server(struct draft *draft);
bool draft_route(struct draft *draft);

/* sign_in.c. True, after a report, if only a sign-in would open the model. */
bool draft_needs_sign_in(struct draft *draft);

/* keys.c */

void draft_keys(struct draft *draft);
/* The members of auth.profiles for a provider, in the file's order. */
struct nodes lower_profiles_of(struct lowering *lowering, struct str provider_name);
bool lower_profile_has_key(const struct ast *profile);
/* The secret at a node, or else the one in the provider's usual variables. */
struct str lower_key(struct lowering *lowering, struct ast *node, const struct provider *provider);

/* params.c */

void draft_gather_params(struct draft *draft);
/* Takes for params what extra_body says in another API's words, and the cap in any. */
void draft_adopt_extra_body(struct draft *draft);
/* The strongest whose key is one of a|b|c, or NULL. */
struct ast *draft_param(const struct draft *draft, const char *keys);
void draft_params(struct draft *draft);
/* Sets a member to a value from the config, unless that holds a secret. */
void draft_copy(struct draft *draft, struct members *members, struct str key, struct ast *value);

/* thinking.c */

void draft_thinking(struct draft *draft);
/* Whether the config asks for any level of it, off included. */
bool draft_sets_thinking(const struct draft *draft);

/* The other steps. */

void draft_capacity(struct draft *draft);
void draft_quirks(struct draft *draft);

/* references.c: the member of models.providers with this folded name, or NULL. */
struct ast *lower_provider_named(struct lowering *lowering, struct str name);

#endif
