/* A program's channels and accounts, with the real router and the real admission check to ask about
 * them. What the analyses claim, they have tried on these. */
#ifndef OCL_ANALYSIS_TOPOLOGY_H
#define OCL_ANALYSIS_TOPOLOGY_H

#include "compiler/lower/accounts.h"
#include "stdlib/artifact/admission.h"

/* An account that messages can arrive on, if it is enabled. */
struct bot {
    struct account account;
    struct ast *node; /* its own block, else its channel's; NULL if the channel is not listed */
    const struct access_account *access; /* NULL if the channel has no policy */
    bool enabled;
};

struct topology_channel {
    struct str name;
    struct ast *node; /* NULL if only a binding names it */
    const struct channel_profile *profile;
    VEC(struct bot) bots; /* none if the target would not connect to it */
    struct map bots_by_id;
    bool takes_any_account; /* a bridge says which account a message is for */
    unsigned flags;         /* the enum ast_flag of all that its policy is made of */
};

struct list_items {
    VEC_FIELDS(struct list_item *);
};

/* Starts as the zero value. */
struct topology {
    struct arena arena;
    const struct program *program;
    VEC(struct topology_channel *) channels;
    struct map channels_by_name;
    struct list_items *scopes; /* the members of each list of access.h */
    struct str other;          /* an id that the config does not use for anything */
    struct buf bytes;
    struct artifact *artifact; /* routes and admits as the program's does; has no manifests */
};

/* False if the program is too large or too broken to route by. */
MUST_USE bool topology_open(struct topology *topology, const struct program *program);
void topology_release(struct topology *topology);

/* Whether a list of access.h has this member. */
bool topology_lists(const struct topology *topology, uint32_t scope, struct str key);

/* Both take normalised names, and return NULL if there is none. */
struct topology_channel *topology_channel(const struct topology *topology, struct str name);
const struct bot *topology_bot(const struct topology_channel *channel, struct str account);

/* Whether a message made of a config's own text is within the router's limits. */
bool topology_takes(const struct route_input *message);

/* The binding that wins a message, which may be the program's fallback. NULL for a message that is
 * past the router's limits. */
const struct binding *topology_route(const struct topology *topology,
                                     const struct route_input *message);

/* The message that has the facts of a match's nth cell (see cells.h) and no others, so that no
 * message in that cell matches fewer rows. It has no peer if the match asks for none. */
struct route_input topology_least_message(const struct topology *topology,
                                          const struct match *match, uint64_t cell);

/* The kind of peer that a channel gives its rooms. */
enum peer_kind topology_room_kind(struct str channel);

/* The flags of a node and of all that is inside it. */
unsigned topology_flags_within(const struct ast *node);

#endif
