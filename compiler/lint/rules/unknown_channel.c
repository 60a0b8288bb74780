/* Names of channels that no message carries. */
#include "compiler/lint/names.h"
#include "compiler/lint/rows.h"
#include "stdlib/artifact/ids.h"
#include "stdlib/prelude/schema/known.h"

/* A bridge or a plugin may bring a channel of any plain name. Returns whether it reported. */
static bool check_name(struct lint *lint, const struct ast *node, struct str name, bool open)
{
    const struct topology_channel *channel = topology_channel(lint->topology, name);
    if (names_is_channel(name) || (channel && channel->node) || ast_has(node, AST_UNSET))
        return false;
    struct str rest;
    struct suggestion suggestion = {0};
    str_cut(name, ':', &suggestion.typed, &rest);
    names_consider_channels(&suggestion);
    bool is_alias = !lint->for_engine && paths_lists(STR(KNOWN_CHANNEL_ALIASES), name);
    if (open && id_is_slug(name) && !suggestion.best.len && !is_alias)
        return false;

    struct diag *diag =
        lint_report(lint, node, "no channel is called %s",
                    ast_is(node, AST_STRING) ? lint_quote(lint, node) : lint_quote_key(lint, node));
    if (str_is(name, "*"))
        diag_hint(lint->diags, diag, "there is no wildcard for channels: name each one");
    else
        diag_suggest(lint->diags, diag, suggestion.best);
    return true;
}

/* Of "channel:id". An id may have a colon of its own, so only a likely slip is reported. */
static void check_prefix(struct lint *lint, const struct ast *node)
{
    struct suggestion suggestion = {0};
    struct str id;
    if (ast_has(node, AST_UNSET | AST_SUBSTITUTED) ||
        !str_cut(unicode_fold(&lint->arena, unicode_trim(ast_str(node))), ':', &suggestion.typed,
                 &id) ||
        topology_channel(lint->topology, suggestion.typed) || names_is_channel(suggestion.typed))
        return;
    names_consider_channels(&suggestion);
    if (suggestion.best.len)
        diag_suggest(lint->diags,
                     lint_report(lint, node, "no channel is called %s",
                                 diag_quote_str(lint->diags, suggestion.typed)),
                     suggestion.best);
}

void lint_unknown_channel(struct lint *lint)
{
    bool open = lint->for_engine || names_are_open(lint);
    ROWS_EACH_SOUND (row, lint) {
        if (!row_channel(lint, row)->node &&
            check_name(lint, row_field(row, ROW_CHANNEL), row->match.channel, open))
            *row_state(lint, row) = ROW_DEAD;
    }
    LINT_EACH (node, lint,
               "session.resetByChannel.* channels.modelByChannel.* accessGroups.*.members.* "
               "@root_or_agent.tools.elevated.allowFrom.* commands.allowFrom.*") {
        if (node->key && !str_is(ast_key(node), "*"))
            check_name(lint, node, unicode_fold(&lint->arena, ast_key(node)), true);
    }
    LINT_EACH (node, lint, "session.identityLinks.*.* commands.ownerAllowFrom.*")
        check_prefix(lint, node);
}
