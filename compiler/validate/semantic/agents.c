/* The roster, and what refers to it. */
#include "compiler/validate/semantic/check.h"

#include "stdlib/artifact/ids.h"
#include "stdlib/base/file.h"

#include <stdlib.h>

#define OPENCLAW_STATE "~/.openclaw"

enum { LARGEST_BROADCAST = 16 };

static struct nodes agents_of(struct check *check)
{
    return paths_find(&check->scratch, check->config->root, "@agent");
}

static struct str spelt_id(const struct ast *agent)
{
    return agent->key ? ast_key(agent) : ast_str(ast_get(agent, "id"));
}

static struct str normal_id(struct check *check, struct str id)
{
    char slug[ID_SLUG_MAX];
    return arena_copy(&check->scratch, id_agent(id, slug));
}

/* A check asks about either normal ids or spelt ones, never both. */
static bool is_in_roster(struct check *check, struct str id, bool normalises)
{
    if (!check->memo.count) {
        struct nodes agents = agents_of(check);
        VEC_EACH (agent, &agents) {
            struct str spelt = spelt_id(*agent);
            map_put(&check->memo, normalises ? normal_id(check, spelt) : spelt, *agent);
        }
        if (!agents.count)
            map_put(&check->memo, STR(MAIN_AGENT), check->config->root);
    }
    return map_get(&check->memo, normalises ? normal_id(check, id) : id) != NULL;
}

void check_explicit_ownership(struct check *check, struct ast *node)
{
    struct nodes agents = agents_of(check);
    if (!agents.count)
        check_fail(check, node, "explicit ownership needs at least one agent in 'entries'");
    VEC_EACH (agent, &agents) {
        const struct ast *marker = ast_get(*agent, "default");
        if (!ast_bool(marker, false))
            continue;
        struct diag *diag = check_fail(check, node, "explicit ownership rules out 'default: true'");
        diag_hint(&check->config->diags, diag,
                  "name the fallback in 'defaults.systemAgent.agentId'");
        diag_also(&check->config->diags, diag, marker, "an agent is marked here");
        return;
    }
}

/* Without ".", ".." and doubled slashes, and with ~ as the home folder. */
static struct str resolve(struct check *check, struct str folder, struct str path)
{
    struct arena *arena = &check->scratch;
    if (str_is(path, "~") || str_starts_with(path, STR("~/")))
        path = arena_printf(arena, "%s/%.*s", str_from(getenv("HOME")).ptr,
                            STR_ARG(str_skip(path, 1)));
    else if (!str_starts_with(path, STR("/")))
        path = arena_printf(arena, "%.*s/%.*s", STR_ARG(folder), STR_ARG(path));
    struct strs parts = {0};
    strs_push(arena, &parts, STR(""));
    for (struct str part; path.len;) {
        str_cut(path, '/', &part, &path);
        if (str_is(part, ".."))
            parts.count -= parts.count > 1;
        else if (part.len && !str_is(part, "."))
            strs_push(arena, &parts, part);
    }
    return str_or(strs_join(arena, &parts, STR("/")), STR("/"));
}

/* OpenClaw resolves a relative path against wherever it was started. */
static struct str resolve_setting(struct check *check, struct str path)
{
    return resolve(check, STR("/current/folder"), path);
}

void check_agent_folders(struct check *check, struct ast *node)
{
    if (!paths_find(&check->scratch, node, "@agent.agentDir").count)
        return;
    struct nodes agents = agents_of(check);
    VEC_EACH (agent, &agents) {
        struct ast *setting = ast_get(*agent, "agentDir");
        struct str usual = arena_printf(&check->scratch, OPENCLAW_STATE "/agents/%s/agent",
                                        normal_id(check, spelt_id(*agent)).ptr);
        struct str folder = resolve_setting(check, str_or(check_text(*agent, "agentDir"), usual));
        struct ast *earlier = map_get(&check->memo, folder);
        if (!earlier)
            map_put(&check->memo, folder, setting ? setting : *agent);
        else if (setting || ast_is(earlier, AST_STRING))
            diag_also(
                &check->config->diags,
                check_fail(check, setting ? setting : *agent, "two agents share an 'agentDir'"),
                earlier, "the other has it from here");
    }
}

void check_avatar(struct check *check, struct ast *node)
{
    struct str avatar = unicode_trim(ast_str(node));
    if (!avatar.len || check_matches(check, "(?i)^(?:data:|https?://)", avatar))
        return;
    const struct ast *agent = node->parent->parent;
    struct str own = check_text(agent, "workspace");
    struct str shared = check_text(check->config->root, "agents.defaults.workspace");
    struct str workspace = resolve_setting(check, str_or(own, str_or(shared, STR(OPENCLAW_STATE))));
    /* Whether an agent has the shared workspace or a folder in it, ".." leads out of its own. */
    if (!own.len && !str_starts_with(avatar, STR("/")))
        workspace = resolve(check, workspace, normal_id(check, spelt_id(agent)));
    if (check_matches(check, "(?i)^(?:~|[a-z][a-z0-9+.-]*:(?<!^.:))", avatar) ||
        !path_within(resolve(check, workspace, avatar), workspace))
        check_fail(check, node, "an avatar is an http(s) or data URL, or a path in the workspace");
}

void check_agent_exists(struct check *check, struct ast *node)
{
    if (ast_is(node, AST_STRING) && !is_in_roster(check, ast_str(node), true))
        check_fail(check, node, "no agent has the id %s", check_quote(check, node));
}

void check_broadcast(struct check *check, struct ast *node)
{
    bool names_channel = check_matches(check, "(?i)^[a-z][a-z0-9_-]*:.+$", ast_key(node));
    if (ast_is(node, AST_OBJECT) && !names_channel)
        check_fail(check, node, "a broadcast with options needs a key of the form channel:peer");
    if (ast_is(node, AST_ARRAY) && names_channel && ast_count(node) > LARGEST_BROADCAST)
        check_fail(check, node, "a broadcast takes at most %d agents", LARGEST_BROADCAST);
    AST_EACH (id, ast_is(node, AST_ARRAY) ? node : ast_get(node, "agents")) {
        if (ast_is(id, AST_STRING) && !is_in_roster(check, ast_str(id), false))
            check_fail(check, id, "no agent has exactly the id %s", check_quote(check, id));
    }
}

void check_acp_binding(struct check *check, struct ast *node)
{
    struct ast *match = ast_get(node->parent, "match");
    if (match && str_is(ast_str(node), "acp") && !check_text(match, "peer.id").len)
        check_fail(check, match, "an ACP binding needs a 'peer' with an id");
}

void check_channel_acp_bindings(struct check *check, struct ast *node)
{
    struct ast *acp = ast_at(node, "bindings.acp");
    if (ast_kind(acp) >= AST_ARRAY && !ast_has(acp->parent, AST_INVALID))
        check_fail(check, acp, "ACP bindings belong in the top-level 'bindings'");
    AST_EACH (child, node)
        check_channel_acp_bindings(check, child);
}
