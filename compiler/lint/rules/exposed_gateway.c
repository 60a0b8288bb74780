/* A gateway that listens beyond this machine with authentication off. The engine has no such mode.
 */
#include "compiler/lint/lint.h"

void lint_exposed_gateway(struct lint *lint)
{
    struct ast *bind = ast_at(lint->root, "gateway.bind");
    struct ast *mode = ast_at(lint->root, "gateway.auth.mode");
    struct str host = ast_str(ast_at(lint->root, "gateway.customBindHost"));
    bool is_local = str_starts_with(host, STR("127.")) || paths_lists(STR("::1|localhost"), host);
    bool is_outward = paths_lists(STR("lan|tailnet"), ast_str(bind)) ||
                      (str_is(ast_str(bind), "custom") && !is_local);
    if (is_outward && str_is(ast_str(mode), "none"))
        lint_also(lint,
                  lint_report(lint, mode,
                              "authentication is off, and the gateway is to listen on the network"),
                  bind, "it is bound here");
}
