#include "engine/gateway/warnings.h"

#include "engine/os/log.h"
#include "engine/worker/toolbox/toolbox.h"

/* The usual variable is looked for even if the config never speaks of searching. */
static bool is_usual_search_key(const struct artifact *artifact, const struct secret_ref *secret)
{
    for (uint32_t agent = 0; agent < artifact_agent_count(artifact) && secret->source == SECRET_ENV;
         agent++) {
        AUTO(arena_release) struct arena arena = {0};
        if (str_eq(artifact_manifest(artifact, agent, &arena)->web.search_key, secret->name))
            return true;
    }
    return false;
}

static void report_secrets(const struct deployment *deployment)
{
    VEC_EACH (secret, &deployment->settings->secrets) {
        struct str problem = vault_problem(deployment->vault, secret->name);
        if (problem.len && is_usual_search_key(deployment->artifact, secret))
            log_info("web search is off until its key is set", LOG_STR("secret", secret->name));
        else if (problem.len)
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
            if (toolbox_lacks(manifest, *tool) && !strs_contain(&lacking, *tool))
                strs_push(&names, &lacking, *tool);
        }
    }
    if (lacking.count)
        log_warning("this engine lacks tools that the config grants",
                    LOG_STR("tools", strs_join(&names, &lacking, STR(","))));
}

void warnings_log(const struct runtime *runtime)
{
    if (runtime->options->offline)
        return;
    report_secrets(runtime->deployment);
    report_tools(runtime->deployment->artifact);
}
