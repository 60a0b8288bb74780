/* Tool policies, sandboxes, MCP servers and browser profiles. */
#include "compiler/validate/semantic/check.h"

static void clash(struct check *check, struct ast *node, const struct ast *other)
{
    struct diags *diags = &check->config->diags;
    struct diag *diag =
        check_fail_key(check, node, "OpenClaw does not take %s beside %s",
                       diag_quote_str(diags, ast_key(node)), diag_quote_str(diags, ast_key(other)));
    diag_also(diags, diag, other, "which is set here");
}

void check_also_allow(struct check *check, struct ast *node)
{
    const struct ast *allow = ast_get(node->parent, "allow");
    if (ast_count(node) && ast_count(allow))
        clash(check, node, allow);
}

void check_exec_mode(struct check *check, struct ast *node)
{
    struct nodes older = paths_find(&check->scratch, node->parent, "security|ask");
    if (older.count)
        clash(check, node, older.items[0]);
}

void check_mcp_server(struct check *check, struct ast *node)
{
    struct ast *transport = ast_get(node, "transport");
    bool is_stdio = str_is(ast_str(transport), "stdio");
    if (is_stdio && !check_text(node, "command").len)
        check_fail(check, transport, "the stdio transport needs a 'command'");
    struct ast *disabled = ast_get(node, "disabled");
    if (disabled)
        check_fail_key(check, disabled, "a server is turned off with 'enabled: false'");
    struct ast *identity = ast_at(node, "oauth.identity");
    if (!str_is(ast_str(identity), "per-requester"))
        return;
    if (!str_is(ast_str(ast_get(node, "auth")), "oauth") || !ast_str(ast_get(node, "url")).len)
        check_fail(check, identity, "per-requester OAuth needs 'auth: \"oauth\"' and a 'url'");
    else if (is_stdio || ast_get(node, "command") || check_text(node, "oauth.authProfileId").len)
        check_fail(check, identity, "per-requester OAuth rules out a command and 'authProfileId'");
}

void check_browser_profile(struct check *check, struct ast *node)
{
    struct str driver = ast_str(ast_get(node, "driver"));
    bool has_url = ast_str(ast_get(node, "cdpUrl")).len > 0;
    if (!paths_lists(STR("existing-session|extension"), driver) && !has_url &&
        !ast_get(node, "cdpPort"))
        check_fail(check, node, "a browser profile needs 'cdpPort' or 'cdpUrl'");
    if (ast_str(ast_get(node, "userDataDir")).len && !str_is(driver, "existing-session"))
        check_fail(check, node, "'userDataDir' needs the driver 'existing-session'");
    if (has_url && str_is(driver, "extension"))
        check_fail(check, node, "the driver 'extension' takes no 'cdpUrl'");
}

void check_sandbox_network(struct check *check, struct ast *node)
{
    struct str network = check_folded(check, node);
    const struct ast *consent =
        ast_at(node->parent->parent, "docker.dangerouslyAllowContainerNamespaceJoin");
    if (str_is(network, "host"))
        check_fail(check, node, "a sandbox must not share the host's network");
    else if (str_starts_with(network, STR("container:")) && !ast_bool(consent, false))
        check_fail(check, node,
                   "joining another container's network needs "
                   "'docker.dangerouslyAllowContainerNamespaceJoin'");
}

static struct str sandbox_setting(struct check *check, const struct ast *sandbox, const char *key)
{
    return str_or(check_text(sandbox, key),
                  check_text(ast_at(check->config->root, "agents.defaults.sandbox"), key));
}

void check_container_variables(struct check *check, struct ast *node)
{
    const struct ast *sandbox = node->parent->parent;
    struct str backend = sandbox_setting(check, sandbox, "backend");
    bool is_unused = sandbox != ast_at(check->config->root, "agents.defaults.sandbox") &&
                     str_is(sandbox_setting(check, sandbox, "scope"), "shared");
    if (is_unused || (backend.len && !paths_lists(STR("docker|podman"), backend)))
        return;
    AST_EACH (variable, node) {
        if (!check_matches(check, "^[A-Za-z_][A-Za-z0-9_]*$", ast_key(variable)))
            check_fail_key(check, variable,
                           "a variable's name is letters, digits and '_', with no digit first");
        else if (check_matches(check, "[\\r\\n\\0]", ast_str(variable)))
            check_fail(check, variable, "a container's variable must fit on one line");
    }
}
