#include "engine/gateway/shortfall.h"

#include "engine/core/log.h"
#include "engine/tools/toolbox.h"

static void report_secrets(const struct deployment *deployment)
{
    VEC_EACH (secret, &deployment->settings->secrets) {
        struct str problem = vault_problem(deployment->vault, secret->name);
        if (problem.len)
            log_warning("secret missing; what needs it is off", LOG_STR("secret", secret->name),
                        LOG_STR("cause", problem));
    }
}

static void report_tools(const struct artifact *artifact)
{
    AUTO(arena_release) struct arena names = {0};
    struct strs lacking = {0};
    for (uint32_t agent = 0; agent < artifact_agent_count(artifact); agent++) {
        AUTO(arena_release) struct arena arena = {0};
        const struct manifest *manifest = artifact_manifest(artifact, agent, &arena);
        VEC_EACH (tool, &manifest->tools) {
            if (!toolbox_provides(*tool) && !strs_contain(&lacking, *tool))
                strs_push(&names, &lacking, *tool);
        }
    }
    if (lacking.count)
        log_warning("this engine lacks tools that the config grants",
                    LOG_STR("tools", strs_join(&names, &lacking, STR(","))));
}

void shortfall_report(const struct gateway *gateway)
{
    if (gateway->options->offline)
        return;
    report_secrets(gateway->deployment);
    report_tools(gateway->deployment->artifact);
}
