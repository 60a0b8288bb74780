#include "engine/gateway/runtime/deployment.h"

#include <stdlib.h>

struct deployment *deployment_load(const char *path, const struct roots *roots,
                                   char *const *environment, struct error *error)
{
    struct deployment *deployment = NEW(struct deployment);
    deployment->artifact = artifact_load(path, error);
    if (deployment->artifact)
        deployment->vault = vault_open(deployment->artifact, path, roots, environment, error);
    if (!deployment->vault) {
        deployment_free(&deployment);
        return NULL;
    }
    deployment->settings = artifact_settings(deployment->artifact);
    deployment->token = vault_get(deployment->vault, deployment->settings->token);
    deployment->bridge_token = vault_get(deployment->vault, deployment->settings->bridge_token);
    return deployment;
}

void deployment_free(struct deployment **deployment)
{
    if (!*deployment)
        return;
    vault_close((*deployment)->vault);
    artifact_close(&(*deployment)->artifact);
    arena_release(&(*deployment)->arena);
    free(*deployment);
    *deployment = NULL;
}
