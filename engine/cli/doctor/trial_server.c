/* Has an MCP server list its tools, in the sandbox of the first agent that has it. */
#include "engine/cli/doctor/trial.h"

#include "engine/wire/link.h"

struct server_trial {
    struct trial trial;
    struct manifest manifest;
    uint32_t index;
};

static void plan(struct live *live, const struct manifest *manifest)
{
    for (uint32_t i = 0; i < manifest->mcp_servers.count; i++) {
        struct mcp_server server = manifest->mcp_servers.items[i];
        server.filters.count = 0;
        if (trial_find(live, &server_trials, &mcp_server_record, &server))
            continue;
        struct server_trial *trial = ARENA_NEW(live->arena, struct server_trial);
        trial->trial =
            (struct trial){.kind = &server_trials, .subject = arena_copy(live->arena, server.name)};
        trial->index = i;
        record_clone(&manifest_record, manifest, live->arena, &trial->manifest);
        trial_add(live, &trial->trial, &mcp_server_record, &server);
    }
}

static void start(struct trial *base)
{
    const struct server_trial *trial = CONTAINER_OF(base, struct server_trial, trial);
    if (trial_workers_admit(base, trial->manifest))
        LINK_SEND(base->worker, server_probe, &(struct server_probe){.index = trial->index});
}

static void on_result(struct trial *trial, const struct job_result *result)
{
    trial_end(trial, result->outcome == OUTCOME_OK ? VERDICT_OK : VERDICT_PROBLEM, "%s",
              result->text.ptr);
}

const struct trial_kind server_trials = {
    .check = "servers", .plan_for_agent = plan, .start = start, .on_result = on_result};
