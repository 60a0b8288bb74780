#include "compiler/lower/lower.h"

#include "stdlib/artifact/index.h"

struct program *program_lower(struct config *config)
{
    struct program *program = ARENA_NEW(&config->arena, struct program);
    program->config = config;
    program->scope_count = SCOPE_FIRST_FREE;
    bool for_engine = config->target == TARGET_ENGINE;
    struct lowering lowering = {
        .program = program,
        .config = config,
        .arena = &config->arena,
        .diags = &config->diags,
        .root = config->root,
        .shared = ast_at(config->root, "agents.defaults"),
        .defaults = for_engine ? &engine_defaults : &openclaw_defaults,
        .for_engine = for_engine,
    };

    lower_roster(&lowering);
    lower_bindings(&lowering);
    lower_identity_links(&lowering);
    lower_settings(&lowering);
    lower_accounts(&lowering);
    lower_cron(&lowering);
    lower_report_unsupported(&lowering);
    lower_withheld_tools(&lowering);
    lower_shared_memory(&lowering);
    VEC_EACH (agent, &program->agents)
        lower_manifest(&lowering, *agent);
    lower_affinities(&lowering);
    lower_team(&lowering);
    lower_resets(&lowering);
    lower_access(&lowering);
    lower_config_files(&lowering);
    lower_variables(&lowering);

    map_release(&lowering.agents);
    map_release(&lowering.secrets);
    map_release(&lowering.memos);
    return program;
}
