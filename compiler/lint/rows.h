/* Rows of the decision table, traced back to what the config says. */
#ifndef OCL_LINT_ROWS_H
#define OCL_LINT_ROWS_H

#include "compiler/lint/lint.h"

enum row_field { ROW_CHANNEL, ROW_ACCOUNT, ROW_GUILD, ROW_TEAM, ROW_ROLES, ROW_PLACES };

/* Declares row as each that is an item of some "bindings", and that no rule has spoken of. */
#define ROWS_EACH_SOUND(row, lint)                                                                 \
    VEC_EACH (row, &(lint)->program->bindings)                                                     \
        if (row_is_written(row) && *row_state(lint, row) == ROW_SOUND)

static inline bool row_is_written(const struct binding *row)
{
    return row->node && !ast_has(row->node, AST_SYNTHETIC) &&
           (row->origin == BINDING_NESTED || row->origin == BINDING_TOP_LEVEL);
}

static inline enum row_state *row_state(const struct lint *lint, const struct binding *row)
{
    return &lint->rows[row - lint->program->bindings.items];
}

static inline enum reach_verdict row_verdict(const struct lint *lint, const struct binding *row)
{
    return lint->reach.verdicts[row - lint->program->bindings.items];
}

/* Where a finding about the whole row points. */
struct ast *row_node(const struct binding *row);

/* The value that a field was made from, whichever way the binding is spelt; or NULL. */
struct ast *row_field(const struct binding *row, enum row_field field);

struct topology_channel *row_channel(const struct lint *lint, const struct binding *row);

/* Whether every value that it matches by is known here. */
bool row_is_known(const struct binding *row);

/* Points at a row that takes another's messages, unless the finding has enough such places. */
void row_also_winner(struct lint *lint, struct diag *diag, const struct binding *winner);

#endif
