/* Finds what validates, yet does not do what it says.
 *
 * A rule is a file in rules/ that defines lint_<symbol>(), a row in rules.def, and a section of
 * doc/rules.md, whose two examples are its fixtures. No finding is an error. */
#ifndef OCL_LINT_LINT_H
#define OCL_LINT_LINT_H

#include "compiler/analysis/reach.h"
#include "compiler/config/paths.h"

/* Runs every rule for the config's target, then applies the comments that silence findings. */
void lint_run(const struct program *program);

/* Whether a rule of this id exists, but only for the other target. */
bool lint_is_for_other_target(struct str id, enum target target);

/* What the rules so far have said of a row, so that one mistake gets one finding. */
enum row_state { ROW_SOUND, ROW_DOUBTED, ROW_DEAD };

/* What a rule is given. */
struct lint {
    const struct program *program;
    struct ast *root;
    struct ast *shared; /* agents.defaults */
    bool for_engine;
    struct diags *diags;
    struct arena arena; /* lasts until the rule returns */
    struct reach reach;
    const struct topology *topology;
    struct map agents; /* by id */
    enum row_state *rows;
    struct lowering lowering; /* for the helpers of lowering that need only an arena and a target */

    const struct lint_rule *rule;
    struct map faulty; /* the nodes that have an error */
    struct map reported;
    struct diag discarded;
};

#define LINT_RULE(symbol, id, severity, target) void lint_##symbol(struct lint *lint);
#include "compiler/lint/rules.def"
#undef LINT_RULE

/* Reports under the running rule, once for a node and not for one that has an error already. Never
 * NULL: a finding that is not wanted is a record that nobody reads. */
struct diag *lint_report(struct lint *lint, const struct ast *node, const char *format, ...)
    PRINTF_LIKE(3);

/* Adds a second place, at a container's key or at any other value. */
void lint_also(struct lint *lint, struct diag *diag, const struct ast *node, const char *text);

/* Hints the command that shows a finding to be true, unless that would show a variable's value or
 * what may be a secret. The binding is the one that the message was made from. */
void lint_example(struct lint *lint, struct diag *diag, const struct binding *binding,
                  const struct route_input *message, const struct sender *sender);

/* The nodes at paths from the root; see paths.h. */
struct nodes lint_find(struct lint *lint, const char *paths);

/* Declares node as each of those in turn. */
/* NOLINTBEGIN(bugprone-macro-parentheses): declarators */
#define LINT_EACH(node, lint, paths)                                                               \
    for (struct nodes left_##node = lint_find(lint, paths); left_##node.count;                     \
         left_##node.count = 0)                                                                    \
        for (struct ast * node; left_##node.count && (node = *left_##node.items);                  \
             left_##node.items++, left_##node.count--)
/* NOLINTEND(bugprone-macro-parentheses) */

/* For a "%s"; see diag_quote(). */
const char *lint_quote(struct lint *lint, const struct ast *node);
const char *lint_quote_key(struct lint *lint, const struct ast *node);
/* "'id'", or "no agent". */
const char *lint_agent_name(struct lint *lint, uint32_t agent);

/* NULL if the roster has no agent with this id, as written. */
const struct agent *lint_agent(const struct lint *lint, struct str id);

/* The agent's own value at a dotted path, or else that of agents.defaults, or of the root. */
struct ast *lint_inherited(const struct lint *lint, const struct agent *agent, const char *path);
struct ast *lint_own_or_global(const struct lint *lint, const struct agent *agent,
                               const char *path);

/* Whether a text's value is known here: it is no variable that is unset. */
static inline bool lint_is_known(const struct ast *node)
{
    return ast_str(node).len && !ast_has(node, AST_UNSET);
}

#endif
