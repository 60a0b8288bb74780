/* The silence of the rules about who reaches what counts only if every message was tried. */
#include "compiler/lint/lint.h"

void lint_incomplete_search(struct lint *lint)
{
    if (lint->reach.incomplete)
        lint_report(lint, ast_or(ast_get(lint->root, "channels"), lint->root),
                    "there are too many kinds of message to try them all, so findings about who "
                    "reaches what may be missing");
}
