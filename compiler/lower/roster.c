/* The agents, however they are spelt, and the one that gets what no binding takes. */
#include "compiler/diagnostics/suggest.h"
#include "compiler/lower/lower.h"
#include "stdlib/artifact/ids.h"

static struct agent *add_agent(struct lowering *lowering, struct ast *node, struct str id)
{
    struct agent *agent = ARENA_NEW(lowering->arena, struct agent);
    agent->number = lowering->program->agents.count;
    agent->node = node;
    agent->manifest.id = id;
    *VEC_PUSH(lowering->arena, &lowering->program->agents) = agent;
    map_put(&lowering->agents, id, agent);
    return agent;
}

static void declare_agent(struct lowering *lowering, struct ast *node, struct str written_id,
                          bool nested)
{
    struct str id = route_agent_id(lowering->arena, written_id);
    struct agent *earlier = map_get(&lowering->agents, id);
    if (!earlier) {
        add_agent(lowering, node, id)->nested = nested;
        return;
    }
    struct diag *diag = lower_error(lowering, "duplicate-agent", ast_or(ast_get(node, "id"), node),
                                    "this agent has the same id as another, once both are in lower "
                                    "case and without special characters");
    if (diag)
        diag_also(lowering->diags, diag, ast_or(ast_get(earlier->node, "id"), earlier->node),
                  "the other is here");
}

struct agent *lower_implied_main(struct lowering *lowering)
{
    struct agent *agent = map_get(&lowering->agents, STR(MAIN_AGENT));
    return agent ? agent : add_agent(lowering, NULL, STR(MAIN_AGENT));
}

struct agent *lower_agent_reference(struct lowering *lowering, struct ast *node, struct str id)
{
    char room[ID_SLUG_MAX];
    struct agent *agent = map_get(&lowering->agents, id_agent(id, room));
    if (agent)
        return agent;
    const char *quoted = str_eq(id, ast_str(node)) ? diag_quote(lowering->diags, node)
                                                   : diag_quote_str(lowering->diags, id);
    struct diag *diag =
        lower_error(lowering, "unknown-agent", node, "there is no agent %s", quoted);
    if (diag && diags_want_hints(lowering->diags)) {
        struct suggestion suggestion = {.typed = id};
        VEC_EACH (candidate, &lowering->program->agents)
            suggest_consider(&suggestion, (*candidate)->manifest.id);
        diag_suggest(lowering->diags, diag, suggestion.best);
    }
    return NULL;
}

static struct agent *agent_named_at(struct lowering *lowering, struct ast *node)
{
    struct str id = lower_text(lowering, node);
    return id_trim(id).len ? lower_agent_reference(lowering, node, id) : NULL;
}

static void mark_default(struct lowering *lowering, struct agent *agent, struct ast *marker)
{
    struct binding *fallback = &lowering->program->fallback;
    if (!lowering->marked) {
        lowering->marked = agent;
        fallback->node = marker;
    } else if (lowering->marked != agent) {
        struct diag *diag = lower_error(lowering, "conflicting-default", marker,
                                        "only one agent can be the default, and '%s' is already",
                                        lowering->marked->manifest.id.ptr);
        if (diag)
            diag_also(lowering->diags, diag, fallback->node, "it is made the default here");
    }
}

struct agent *lower_default_channel_agent(const struct lowering *lowering)
{
    if (lowering->program->agents.count < 2)
        return NULL;
    bool by_flag = ast_is(lowering->program->fallback.node, AST_BOOL);
    return by_flag && !lowering->marked->nested ? lowering->marked : NULL;
}

static void warn_of_no_fallback(struct lowering *lowering)
{
    struct ast *ownership = ast_at(lowering->root, "agents.ownership");
    if (!lowering->for_engine && !ownership)
        return; /* OpenClaw rejects this, which has been reported */
    struct diag *diag =
        lower_warning(lowering, "no-fallback", ast_or(ownership, ast_get(lowering->root, "agents")),
                      "no agent is the default, so a message that no binding matches has no owner");
    if (!diag)
        return;
    if (ownership)
        diag_hint(lowering->diags, diag, "name one in agents.defaults.systemAgent.agentId");
    else
        diag_hint(lowering->diags, diag, "give one agent 'default: true'");
}

static void choose_fallback(struct lowering *lowering)
{
    struct program *program = lowering->program;
    VEC_EACH (agent, &program->agents) {
        struct ast *marker = ast_get((*agent)->node, "default");
        if (ast_bool(marker, false))
            mark_default(lowering, *agent, marker);
    }
    struct ast *named = ast_at(lowering->root, "gateway.default_agent");
    struct agent *named_agent = agent_named_at(lowering, named);
    if (named_agent)
        mark_default(lowering, named_agent, named);

    struct ast *system = ast_at(lowering->shared, "systemAgent.agentId");
    struct agent *fallback = agent_named_at(lowering, system);
    if (lowering->marked)
        fallback = lowering->marked;
    else if (fallback)
        program->fallback.node = system;
    else if (program->agents.count == 1)
        fallback = program->agents.items[0];
    else if (!named && !system)
        warn_of_no_fallback(lowering);
    program->fallback.agent = fallback ? fallback->number : NO_AGENT;
    if (program->agents.count == 1)
        lowering->marked = fallback;
}

void lower_roster(struct lowering *lowering)
{
    struct ast *agents = ast_get(lowering->root, "agents");
    AST_EACH (entry, ast_get(agents, "entries"))
        declare_agent(lowering, entry, ast_key(entry), false);
    AST_EACH (entry, ast_get(agents, "list"))
        declare_agent(lowering, entry, lower_text(lowering, ast_get(entry, "id")), false);
    AST_EACH (entry, agents) {
        if (ast_is(entry, AST_OBJECT) && entry->key && config_is_nested_agent(ast_key(entry)))
            declare_agent(lowering, entry, ast_key(entry), true);
    }
    if (!lowering->program->agents.count)
        lower_implied_main(lowering);
    choose_fallback(lowering);
}
