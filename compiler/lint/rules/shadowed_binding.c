/* Bindings that win no message at all.
 *
 * A message with more facts matches more rows, never fewer. So if a row loses the least message of
 * each of its cells, it loses every message; and if not, that message is one that it wins. */
#include "compiler/lint/rows.h"
#include "compiler/lower/cells.h"

static const struct binding *winner_of(const struct lint *lint, const struct binding *row,
                                       uint64_t cell)
{
    struct route_input message = topology_least_message(lint->topology, &row->match, cell);
    const struct binding *winner = topology_route(lint->topology, &message);
    return winner && winner != &lint->program->fallback && winner < row ? winner : row;
}

static bool wins_some(const struct lint *lint, const struct binding *row)
{
    if (row_verdict(lint, row) == REACH_SOME)
        return true;
    for (uint64_t cell = 0; cell < cells_count(&row->match); cell++) {
        if (winner_of(lint, row, cell) == row)
            return true;
    }
    return false;
}

static void report(struct lint *lint, const struct binding *row)
{
    const struct binding *first = winner_of(lint, row, 0);
    struct diag *diag = lint_report(
        lint, row_node(row), "this binding for %s never wins: all that it matches is taken first",
        lint_agent_name(lint, row->agent));
    for (uint64_t cell = 0; cell < cells_count(&row->match); cell++)
        row_also_winner(lint, diag, cell ? winner_of(lint, row, cell) : first);
    struct route_input message = topology_least_message(lint->topology, &row->match, 0);
    lint_example(lint, diag, row, &message, NULL);
}

void lint_shadowed_binding(struct lint *lint)
{
    /* A nested binding may make two rows, and lives if either does. */
    AUTO(map_release) struct map living = {0};
    VEC(struct binding *) losers = {0};
    ROWS_EACH_SOUND (row, lint) {
        if (!wins_some(lint, row))
            *VEC_PUSH(&lint->arena, &losers) = row;
        else if (row->origin == BINDING_NESTED)
            map_put(&living, NODE_KEY(row->node), row);
    }
    VEC_EACH (row, &losers) {
        *row_state(lint, *row) = ROW_DEAD;
        if (!map_get(&living, NODE_KEY((*row)->node)))
            report(lint, *row);
    }
}
