#include "compiler/lint/exposure.h"

#include "compiler/analysis/delegation.h"
#include "compiler/lint/names.h"
#include "compiler/lint/rows.h"
#include "stdlib/prelude/tools.h"

bool exposure_is_strangers(const struct lint *lint, const struct reach_path *path)
{
    return path->agent && path->kind == SENDER_STRANGER &&
           names_has_known_policy(lint, path->channel);
}

void exposure_each_strangers_path(struct lint *lint, exposure_check *check)
{
    VEC_EACH (path, &lint->reach.paths) {
        if (exposure_is_strangers(lint, *path))
            check(lint, *path);
    }
    VEC_EACH (path, &lint->reach.delegated) {
        if (exposure_is_strangers(lint, *path))
            check(lint, *path);
    }
}

static bool setting_is(struct lint *lint, const struct reach_path *path, const char *setting,
                       const char *values)
{
    struct str value = ast_str(lint_own_or_global(lint, path->agent, setting));
    return value.len && paths_lists(str_from(values), value);
}

static bool lists_anyone(const struct ast *elevated, struct str channel)
{
    AST_EACH (item, ast_find(ast_get(elevated, "allowFrom"), channel)) {
        if (str_is(ast_str(item), ACCESS_ANY))
            return true;
    }
    return false;
}

/* An agent's own settings can only narrow the global ones. */
static bool is_elevated(const struct lint *lint, const struct reach_path *path)
{
    const struct ast *global = ast_at(lint->root, "tools.elevated");
    const struct ast *own = ast_at(path->agent->node, "tools.elevated");
    return ast_bool(ast_get(global, "enabled"), false) && ast_bool(ast_get(own, "enabled"), true) &&
           lists_anyone(global, path->channel->name) &&
           (!ast_get(own, "allowFrom") || lists_anyone(own, path->channel->name));
}

const char *exposure_host_shell(struct lint *lint, const struct reach_path *path)
{
    if (!reach_tool_with(path, NEEDS_SHELL))
        return NULL;
    if (!lint->for_engine && (setting_is(lint, path, "tools.exec.mode", "allowlist|ask|auto") ||
                              setting_is(lint, path, "tools.exec.security", "allowlist") ||
                              setting_is(lint, path, "tools.exec.ask", "always")))
        return NULL;
    if (!path->sandboxed && !setting_is(lint, path, "tools.exec.host", "sandbox"))
        return path->agent->manifest.sandbox.mode == SANDBOX_OFF
                   ? "the agent has no sandbox"
                   : "\"non-main\" leaves the main session outside the sandbox";
    if (lint->for_engine)
        return NULL;
    if (setting_is(lint, path, "tools.exec.host", "gateway|node"))
        return "tools.exec.host runs commands outside the sandbox";
    return is_elevated(lint, path) ? "tools.elevated lets anyone leave the sandbox" : NULL;
}

static const struct ast *admitting_setting(const struct reach_path *path)
{
    bool is_direct = path->message.peer.kind == PEER_DIRECT;
    struct ast *admitted_by =
        account_setting(&path->bot->account, is_direct ? "allowFrom" : "groupPolicy");
    return ast_or(admitted_by, ast_or(ast_get(path->bot->node, "public"), path->bot->node));
}

void exposure_report(struct lint *lint, const struct reach_path *path, const char *harm,
                     const char *tool, const char *why)
{
    const struct binding *row = path->binding;
    const struct ast *admitted_by = admitting_setting(path);
    bool is_bound = row != &lint->program->fallback && row_is_written(row);
    const struct ast *place = is_bound ? row_node(row) : admitted_by;
    if (!place)
        return;
    struct diag *diag =
        lint_report(lint, place, "a stranger can %s: %s on %s -> %s -> %s -> %s; %s", harm,
                    path->message.peer.kind == PEER_DIRECT ? "a direct message" : "a room",
                    is_bound ? lint_quote(lint, row_field(row, ROW_CHANNEL))
                             : lint_quote_key(lint, path->channel->node),
                    is_bound ? ast_path(&lint->arena, row->node).ptr : "the default route",
                    delegation_describe(&lint->arena, path).ptr, tool, why);
    if (is_bound)
        lint_also(lint, diag, admitted_by, "anyone is admitted here");
    lint_also(lint, diag, ast_or(ast_get(path->agent->node, "tools"), path->agent->node),
              "the agent has the tool");
    lint_example(lint, diag, row, &path->message, &path->sender);
}
