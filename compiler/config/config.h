/* A config in memory: what load.h fills in, and every later stage reads.
 *
 * Variables. A string in a secret place (AST_SECRET) is left as written, for template.h to split.
 * Any other is substituted and marked AST_SUBSTITUTED; ast_written() still has its text. If a
 * variable is unset or empty, its ${VAR} stays and the node is marked AST_UNSET: whether that is an
 * error is for the stage that needs the value to say.
 *
 * Rosters stay as they are spelt: agents.entries, agents.list, or agents keyed under agents. A file
 * with more than one gets an error here. Errors in the roster that hold for both targets (a missing
 * agent, colliding ids, two defaults) are left to lowering. */
#ifndef OCL_CONFIG_CONFIG_H
#define OCL_CONFIG_CONFIG_H

#include "compiler/config/pattern.h"
#include "compiler/diagnostics/diag.h"
#include "grammar/json5.h"
#include "stdlib/base/error.h"
#include "stdlib/base/map.h"

#define CONFIG_MAX_BYTES (64 * MIB) /* with all that it includes */

enum target { TARGET_UNSPECIFIED, TARGET_ENGINE, TARGET_OPENCLAW };

enum config_purpose {
    CONFIG_FOR_REPORT,  /* a "// occ: target" comment counts */
    CONFIG_FOR_CHECK,   /* likewise, and each unset variable gets a note */
    CONFIG_FOR_COMPILE, /* the comment is ignored */
    CONFIG_FOR_FIX,     /* the comment counts, and each migration is a note on what was done */
};

/* A value that a migration took out of its place, or gave another scalar. What it put in their
 * stead is in the tree, with an ast_origin(). */
struct config_change {
    const struct ast *node;
    bool is_removal;
};

/* The rules of rules.def, by symbol and as a table. */
struct config_rule {
    const char *id;
    const char *summary;
};

enum {
#define CONFIG_RULE(symbol, id, summary) CONFIG_RULE_##symbol,
#include "compiler/config/rules.def"
#undef CONFIG_RULE
    CONFIG_RULE_COUNT
};

extern const struct config_rule config_rules[CONFIG_RULE_COUNT];

#define RULE_ID(symbol) (config_rules[CONFIG_RULE_##symbol].id)

/* Starts as the zero value, and must not move once loaded. */
struct config {
    struct arena arena; /* later stages may use it too */
    struct ast_pool pool;
    struct patterns patterns;
    struct sources sources; /* the files, the config itself first, each with its comments */
    struct diags diags;
    /* An object, or NULL if the text could not be read as one. After other errors it is still
     * there, so that later stages can add theirs; any value may then be of the wrong kind. */
    struct ast *root;
    enum target target; /* never unspecified */
    enum config_purpose purpose;
    struct str folder;    /* of the config, as spelt in its path; NUL-terminated */
    struct map variables; /* from .env files and env.vars; see config_variable() */
    const struct map *texts;
    VEC(struct config_change) changes;
    VEC(struct json5_problem) invalid_utf8; /* the strings that are not UTF-8 */
    VEC(struct ast *) secret_refs;          /* every {source, provider, id} */
    bool unparsable;     /* some file has a syntax error, or could not be included */
    bool structure_lost; /* so badly that values may be under the wrong keys */
    bool has_templates;
};

void config_release(struct config *config);

/* From the environment, ./.env, the .env beside the config, or env.vars. Empty if unset. */
struct str config_variable(const struct config *config, struct str name);

/* The name of the first variable that makes a node AST_UNSET. Not NUL-terminated. */
struct str config_unset_variable(const struct config *config, const struct ast *node);

/* Whether a key of "agents" is a nested agent, and not defaults, entries, list or ownership. */
bool config_is_nested_agent(struct str key);

/* "engine" or "openclaw"; TARGET_UNSPECIFIED for any other name. */
enum target target_named(struct str name);

#endif
