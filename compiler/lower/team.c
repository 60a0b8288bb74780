/* Which agents may talk to which, and start which as sub-agents. */
#include "compiler/lower/lower.h"
#include "stdlib/artifact/ids.h"

static struct strs lower_spawn_list(struct lowering *lowering, const struct ast *list)
{
    struct strs ids = {0};
    AST_EACH (item, list) {
        char room[ID_SLUG_MAX];
        struct str id = lower_folded(lowering, item);
        if (id.len)
            strs_push(lowering->arena, &ids,
                      str_is(id, TEAM_ANYONE) ? id
                                              : arena_copy(lowering->arena, id_agent(id, room)));
    }
    return ids;
}

static void pair_matching(struct lowering *lowering, struct str pattern)
{
    if (!str_contains(pattern, STR("*"))) {
        struct agent *named = map_get(&lowering->agents, pattern);
        if (named)
            named->manifest.teamwork.paired = true;
        return;
    }
    VEC_EACH (agent, &lowering->program->agents)
        (*agent)->manifest.teamwork.paired |= glob_matches(pattern, (*agent)->manifest.id);
}

static void lower_pairs(struct lowering *lowering, const struct ast *pairing)
{
    const struct ast *allow = ast_get(pairing, "allow");
    if (!ast_bool(ast_get(pairing, "enabled"), true))
        return;
    AST_EACH (item, allow)
        pair_matching(lowering, lower_folded(lowering, item));
    if (!lowering->for_engine && !ast_count(allow))
        pair_matching(lowering, STR(TEAM_ANYONE));
}

static enum visibility lower_visibility(struct lowering *lowering, const struct agent *agent)
{
    enum visibility visibility = lower_enum(ast_at(lowering->root, "tools.sessions.visibility"),
                                            visibility_names, VISIBILITY_ALL);
    struct str clamp = ast_str(lower_inherited(lowering, agent, "sandbox.sessionToolsVisibility"));
    bool is_clamped = str_is(clamp, "spawned") && agent->manifest.sandbox.mode != SANDBOX_OFF;
    return is_clamped && visibility != VISIBILITY_SELF ? VISIBILITY_TREE : visibility;
}

void lower_team(struct lowering *lowering)
{
    struct team *team = &lowering->program->settings.team;
    const struct ast *usual = ast_get(lowering->shared, "subagents");
    team->spawnable = lower_spawn_list(lowering, ast_get(usual, "allowAgents"));
    team->spawn_depth = lower_u32(ast_get(usual, "maxSpawnDepth"), 1, DEFAULT_SPAWN_DEPTH);
    lower_pairs(lowering, ast_at(lowering->root, "tools.agentToAgent"));
    VEC_EACH (each, &lowering->program->agents) {
        struct manifest *manifest = &(*each)->manifest;
        const struct ast *own = ast_at((*each)->node, "subagents.allowAgents");
        manifest->teamwork.visibility = lower_visibility(lowering, *each);
        manifest->teamwork.has_spawn_list = own != NULL;
        manifest->teamwork.spawnable = lower_spawn_list(lowering, own);
        if (manifest->teamwork.paired)
            strs_push(lowering->arena, &team->paired, manifest->id);
    }
}
