#include "compiler/lint/lint.h"

#include "compiler/diagnostics/privacy.h"
#include "compiler/lint/silence.h"
#include "compiler/output/example.h"
#include "stdlib/artifact/ids.h"

struct lint_rule {
    const char *id;
    enum severity severity;
    enum target target; /* unspecified for both */
    void (*check)(struct lint *lint);
};

#define TARGET_BOTH TARGET_UNSPECIFIED

static const struct lint_rule rules[] = {
#define LINT_RULE(symbol, id, severity, target)                                                    \
    {id, SEVERITY_##severity, TARGET_##target, lint_##symbol},
#include "compiler/lint/rules.def"
#undef LINT_RULE
};

static bool applies(const struct lint_rule *rule, enum target target)
{
    return rule->target == TARGET_BOTH || rule->target == target;
}

bool lint_is_for_other_target(struct str id, enum target target)
{
    for (size_t i = 0; i < COUNT_OF(rules); i++) {
        if (str_is(id, rules[i].id))
            return !applies(&rules[i], target);
    }
    return false;
}

static void find_faults(struct lint *lint)
{
    const struct program *program = lint->program;
    VEC_EACH (diag, &lint->diags->records) {
        if ((*diag)->severity == SEVERITY_ERROR && (*diag)->node)
            map_put(&lint->faulty, NODE_KEY((*diag)->node), *diag);
    }
    lint->rows = ARENA_ARRAY(&lint->reach.topology.arena, enum row_state, program->bindings.count);
    for (uint32_t row = 0; row < program->bindings.count; row++) {
        if (map_get(&lint->faulty, NODE_KEY(program->bindings.items[row].node)))
            lint->rows[row] = ROW_DOUBTED;
    }
}

static void run_rules(struct lint *lint)
{
    lint->lowering = (struct lowering){.arena = &lint->arena, .for_engine = lint->for_engine};
    find_faults(lint);
    VEC_EACH (agent, &lint->program->agents)
        map_put(&lint->agents, (*agent)->manifest.id, *agent);
    for (lint->rule = rules; lint->rule < rules + COUNT_OF(rules); lint->rule++) {
        if (!applies(lint->rule, lint->program->config->target))
            continue;
        lint->rule->check(lint);
        map_release(&lint->reported);
        arena_release(&lint->arena);
    }
    map_release(&lint->agents);
    map_release(&lint->faulty);
}

void lint_run(const struct program *program)
{
    struct config *config = program->config;
    struct lint lint = {
        .program = program,
        .root = config->root,
        .shared = ast_at(config->root, "agents.defaults"),
        .for_engine = config->target == TARGET_ENGINE,
        .diags = &config->diags,
        .topology = &lint.reach.topology,
    };
    if (reach_analyse(&lint.reach, program)) {
        run_rules(&lint);
        silence_apply(config);
    }
    reach_release(&lint.reach);
}

static struct span place_of(const struct lint *lint, const struct ast *node)
{
    bool at_key = ast_kind(node) >= AST_ARRAY && node->key;
    return at_key ? ast_key_span(lint->diags->sources, node) : ast_span(node);
}

struct diag *lint_report(struct lint *lint, const struct ast *node, const char *format, ...)
{
    if (ast_has(node, AST_INVALID) || map_get(&lint->faulty, NODE_KEY(node)) ||
        map_get(&lint->reported, NODE_KEY(node))) {
        lint->discarded = (struct diag){0};
        return &lint->discarded;
    }
    va_list args;
    va_start(args, format);
    struct diag *diag = diag_vadd(lint->diags, lint->rule->severity, lint->rule->id, node,
                                  place_of(lint, node), format, args);
    va_end(args);
    map_put(&lint->reported, NODE_KEY(diag->node), diag);
    return diag;
}

void lint_also(struct lint *lint, struct diag *diag, const struct ast *node, const char *text)
{
    diag_also_span(lint->diags, diag, place_of(lint, node),
                   arena_copy(&lint->diags->arena, str_from(text)));
}

void lint_example(struct lint *lint, struct diag *diag, const struct binding *binding,
                  const struct route_input *message, const struct sender *sender)
{
    bool from_binding = binding->origin != BINDING_IMPLIED;
    unsigned flags = from_binding ? topology_flags_within(binding->node) : 0;
    if (sender)
        flags |= topology_channel(lint->topology, message->channel)->flags;
    struct str options = example_options(&lint->arena, message, sender);
    if (!(flags & AST_SUBSTITUTED) && !privacy_suspects(options))
        diag_hint(lint->diags, diag, "try it: occ route FILE%s %s",
                  lint->for_engine ? "" : " --target openclaw", options.ptr);
}

struct nodes lint_find(struct lint *lint, const char *paths)
{
    return paths_find(&lint->arena, lint->root, paths);
}

const char *lint_quote(struct lint *lint, const struct ast *node)
{
    return diag_quote(lint->diags, node);
}

const char *lint_quote_key(struct lint *lint, const struct ast *node)
{
    return diag_quote_str(lint->diags, ast_key(node));
}

const char *lint_agent_name(struct lint *lint, uint32_t agent)
{
    if (agent == NO_AGENT)
        return "no agent";
    return diag_quote_str(lint->diags, lint->program->agents.items[agent]->manifest.id);
}

const struct agent *lint_agent(const struct lint *lint, struct str id)
{
    char room[ID_SLUG_MAX];
    return map_get(&lint->agents, id_agent(id, room));
}

struct ast *lint_inherited(const struct lint *lint, const struct agent *agent, const char *path)
{
    return ast_or(ast_at(agent->node, path), ast_at(lint->shared, path));
}

struct ast *lint_own_or_global(const struct lint *lint, const struct agent *agent, const char *path)
{
    return ast_or(ast_at(agent->node, path), ast_at(lint->root, path));
}
