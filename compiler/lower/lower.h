/* What the stages of lowering share. Each stage is one file, and lower.c runs them in order. */
#ifndef OCL_LOWER_LOWER_H
#define OCL_LOWER_LOWER_H

#include "compiler/lower/program.h"
#include "stdlib/prelude/defaults.h"

struct lowering {
    struct program *program;
    struct config *config;
    struct arena *arena;
    struct diags *diags;
    struct ast *root;
    struct ast *shared; /* agents.defaults */
    const struct target_defaults *defaults;
    bool for_engine;
    struct agent *marked; /* by default: true or gateway.default_agent */
    struct map agents;    /* by id */
    struct map secrets;   /* the names that are taken */
    struct map memos;     /* see lower_recall() */
    struct strs skill_names;
    struct strs *worker_secrets; /* if set, every secret that is lowered is added to it */
};

/* values.c */

/* What was worked out for a node or a name, so that inheriting it costs nothing. The address of any
 * static object tells one kind of memo from another. */
void *lower_recall(struct lowering *lowering, const void *kind, struct str key);
void lower_remember(struct lowering *lowering, const void *kind, struct str key, void *value);
/* The same for a number. The first says whether there is one, and the second returns it. */
bool lower_recall_number(struct lowering *lowering, const void *kind, struct str key,
                         uint32_t *number);
uint32_t lower_remember_number(struct lowering *lowering, const void *kind, struct str key,
                               uint32_t number);
#define NODE_KEY(node) ((struct str){(const char *)&(node), sizeof(void *)})

/* These report once for a node, however many agents inherit it, and return NULL from then on. An
 * unsupported setting is reported for the engine only. */
struct diag *lower_error(struct lowering *lowering, const char *rule, struct ast *node,
                         const char *format, ...) PRINTF_LIKE(4);
struct diag *lower_warning(struct lowering *lowering, const char *rule, struct ast *node,
                           const char *format, ...) PRINTF_LIKE(4);
struct diag *lower_note(struct lowering *lowering, const char *rule, struct ast *node,
                        const char *format, ...) PRINTF_LIKE(4);
struct diag *lower_unsupported(struct lowering *lowering, struct ast *node, const char *format, ...)
    PRINTF_LIKE(3);

static inline struct ast *ast_or(struct ast *node, struct ast *otherwise)
{
    return node ? node : otherwise;
}

/* The agent's own value at a dotted path, or else that of agents.defaults. */
struct ast *lower_inherited(const struct lowering *lowering, const struct agent *agent,
                            const char *path);

/* A value that the engine needs: when compiling, an unset variable in it is an error. */
struct str lower_text(struct lowering *lowering, struct ast *node);
struct str lower_folded(struct lowering *lowering, struct ast *node);
/* Whether a tree that is copied into the artifact as it is would put a secret there. */
bool lower_holds_secret(struct lowering *lowering, struct ast *node);
struct strs lower_texts(struct lowering *lowering, struct ast *list);

/* In the form that manifest.h describes, or empty. */
struct str lower_path(struct lowering *lowering, struct ast *node);
struct str lower_path_text(struct lowering *lowering, struct ast *node, struct str path);
struct str lower_path_join(struct lowering *lowering, struct str folder, struct str name);

/* A positive number times the unit, cut to the range of the result. */
uint32_t lower_u32(const struct ast *node, uint32_t unit, uint32_t otherwise);
uint64_t lower_u64(const struct ast *node, uint64_t otherwise);
/* A duration as OpenClaw writes it, such as "90s" or "1h30m", or 0 if it is none. The text is in
 * lower case, and ends in a NUL. A bare number counts bare_unit seconds. */
uint32_t lower_seconds(struct str text, uint32_t bare_unit);
/* The position of the node's text in names. */
unsigned lower_enum(const struct ast *node, const char *const *names, unsigned otherwise);

uint32_t lower_new_scope(struct lowering *lowering);
void lower_add_item(struct lowering *lowering, uint32_t scope, struct str key, uint32_t value);

/* secrets.c. Each returns the name of a secret, which is empty if there is none. */

/* From a literal, a text with variables, or a reference. */
struct str lower_secret(struct lowering *lowering, struct ast *node);
/* From the first variable that is set, of some that are separated by spaces. */
struct str lower_env_secret(struct lowering *lowering, const char *variables);
/* From the whole of the file that a node names. */
struct str lower_file_secret(struct lowering *lowering, struct ast *path);
/* Adds an object's members, each in place of any that has its name. */
void lower_named_secrets(struct lowering *lowering, struct ast *object, struct named_secrets *list);
/* The text is the node's as written, perhaps adjusted. */
struct guarded_url lower_url_text(struct lowering *lowering, struct ast *node, struct str text);
/* Without a slash at its end. */
struct guarded_url lower_url(struct lowering *lowering, struct ast *node, const char *otherwise);
struct str lower_url_written(const struct ast *node, const char *otherwise);
void lower_variables(struct lowering *lowering);

/* config_files.c */

void lower_config_files(struct lowering *lowering);

/* roster.c */

void lower_roster(struct lowering *lowering);
/* NULL, after an error, if the roster lacks the agent whose id is written at this node. */
struct agent *lower_agent_reference(struct lowering *lowering, struct ast *node, struct str id);
/* Adds "main" if the roster lacks it. */
struct agent *lower_implied_main(struct lowering *lowering);
/* The agent that configured channels are bound to without being asked, or NULL. */
struct agent *lower_default_channel_agent(const struct lowering *lowering);

/* The other stages. */

void lower_affinities(struct lowering *lowering);
void lower_bindings(struct lowering *lowering);
void lower_identity_links(struct lowering *lowering);
void lower_settings(struct lowering *lowering);
void lower_accounts(struct lowering *lowering);
void lower_cron(struct lowering *lowering);
void lower_access(struct lowering *lowering);
void lower_shared_memory(struct lowering *lowering);
void lower_resets(struct lowering *lowering);
void lower_team(struct lowering *lowering);
void lower_manifest(struct lowering *lowering, struct agent *agent);
void lower_models(struct lowering *lowering, struct agent *agent);
void lower_embeddings(struct lowering *lowering, struct agent *agent);
void lower_sandbox(struct lowering *lowering, struct agent *agent);
void lower_skills(struct lowering *lowering, struct agent *agent);
void lower_tools(struct lowering *lowering, struct agent *agent);
/* Whether any session has a built-in tool with one of these enum tool_trait flags. */
bool lower_has_tool_with(const struct manifest *manifest, unsigned traits);
void lower_services(struct lowering *lowering, struct agent *agent);
void lower_report_unsupported(struct lowering *lowering);
void lower_withheld_tools(struct lowering *lowering);
/* Whether "plugins" switches off what OpenClaw has as this plugin, such as a channel. */
bool lower_plugin_is_off(const struct lowering *lowering, struct str id);

#endif
