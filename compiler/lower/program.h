/* A config, lowered: one model for every way to write a roster, with the target's defaults merged.
 * The lint rules read it, and compiler/emit turns it into an artifact.
 *
 * All of it lives in the config's arena. After errors it is still whole, but must not be emitted.
 */
#ifndef OCL_LOWER_PROGRAM_H
#define OCL_LOWER_PROGRAM_H

#include "compiler/config/config.h"
#include "stdlib/artifact/access.h"
#include "stdlib/artifact/table.h"

/* A model as the config knows it, which its provider may spell otherwise. */
struct listed_model {
    struct str provider;
    struct str id;
    bool takes_tools;
};

struct agent {
    uint32_t number;
    struct ast *node; /* NULL for a "main" that the config only implies */
    bool nested;
    uint64_t withheld_tools; /* the built-in ones that switches and unsupported restrictions keep */
    const char *pin_reason;  /* why one node of a cluster must run it, or NULL */
    struct manifest manifest;
    VEC(struct listed_model) listed_models; /* one for each of the manifest's */
};

/* Within a tier, rows stand in this order. */
enum binding_origin {
    BINDING_TOPIC, /* the agentId of a Telegram topic */
    BINDING_NESTED,
    BINDING_TOP_LEVEL,
    BINDING_IMPLIED, /* gives a configured channel to the default agent; its node is the channel */
};

/* A row of the decision table. A nested binding with both room ids and room names makes two. */
struct binding {
    struct match match;
    struct ast *node;
    uint32_t agent; /* or NO_AGENT */
    enum binding_origin origin;
    uint32_t rank;     /* the lower wins; made of the tier, the origin and how much is matched */
    uint32_t sequence; /* in the file, which settles equal ranks */
    enum dm_scope dm_scope;
    enum group_scope group_scope;
    bool trusted;
};

/* A member of one of the lists that access.h speaks of. */
struct list_item {
    uint32_t scope;
    uint32_t value;
    struct str key;
};

struct program {
    struct config *config;
    VEC(struct agent *) agents;
    VEC(struct binding) bindings; /* the strongest first; those that match nothing are left out */
    struct binding fallback;      /* its node is what names the agent, if anything does */
    struct strs link_names;       /* the strongest first */
    struct settings settings;
    struct str shared_storage; /* the folder that is the same on all nodes, or empty */
    struct access access;
    VEC(struct list_item) list_items; /* of two with one key, the first counts */
    uint32_t scope_count;
    struct secrets_file secrets;
    struct ast *relative_path; /* the first that the engine would read from the artifact's folder */
};

/* The config must have a root. What is wrong goes to its diagnostics. */
struct program *program_lower(struct config *config);

#endif
