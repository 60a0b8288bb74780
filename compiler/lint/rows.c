#include "compiler/lint/rows.h"

enum { WINNERS_SHOWN = 4 };

struct ast *row_node(const struct binding *row)
{
    return row->origin == BINDING_TOP_LEVEL ? ast_get(row->node, "match") : row->node;
}

struct ast *row_field(const struct binding *row, enum row_field field)
{
    static const char *const top_level[] = {"channel", "accountId", "guildId",
                                            "teamId",  "roles",     "peer.id"};
    static const char *const nested[] = {"channel",   "account", "server",
                                         "workspace", "roles",   "channels"};
    if (row->origin == BINDING_TOP_LEVEL)
        return ast_at(row_node(row), top_level[field]);
    bool by_user = field == ROW_PLACES && row->match.place == PLACE_DIRECT_ID;
    return ast_get(row->node, by_user ? "users" : nested[field]);
}

struct topology_channel *row_channel(const struct lint *lint, const struct binding *row)
{
    return topology_channel(lint->topology, row->match.channel);
}

bool row_is_known(const struct binding *row)
{
    return !(topology_flags_within(row_node(row)) & (AST_UNSET | AST_INVALID));
}

void row_also_winner(struct lint *lint, struct diag *diag, const struct binding *winner)
{
    const struct ast *node = row_node(winner);
    unsigned shown = 0;
    for (const struct diag_place *place = diag->places; place; place = place->next, shown++) {
        if (place->span.file == node->file && place->span.begin == node->key_begin)
            return;
    }
    if (shown < WINNERS_SHOWN)
        lint_also(lint, diag, node,
                  arena_printf(&lint->arena, "this comes first, and chooses %s",
                               lint_agent_name(lint, winner->agent))
                      .ptr);
}
