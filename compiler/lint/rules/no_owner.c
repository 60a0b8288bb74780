/* Admitted traffic that no binding and no fallback takes. Each account is searched apart. */
#include "compiler/lint/lint.h"

static void report(struct lint *lint, const struct reach_path *path)
{
    struct ast *node = ast_or(path->bot->node, path->binding->node);
    if (!node)
        return;
    struct diag *diag =
        lint_report(lint, node, "%s that %s admits match no binding, and no agent is the default",
                    path->message.peer.kind == PEER_DIRECT ? "direct messages" : "room messages",
                    lint_quote_key(lint, node));
    lint_also(lint, diag,
              ast_or(ast_at(lint->root, "agents.ownership"), ast_get(lint->root, "agents")),
              "the roster names no default agent");
    lint_example(lint, diag, path->binding, &path->message, &path->sender);
}

void lint_no_owner(struct lint *lint)
{
    VEC_EACH (path, &lint->reach.paths) {
        if (!(*path)->agent)
            report(lint, *path);
    }
}
