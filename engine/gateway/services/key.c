/* The service "key"; wire/service_requests.h says what it does. */
#include "engine/gateway/runtime/renewal.h"
#include "engine/gateway/services/service.h"
#include "engine/wire/service_requests.h"

struct asker {
    struct renewal_wait wait;
    struct service_call *call;
    struct str agent;
    struct key_request request;
};

static bool is_renewable(const struct deployment *deployment, const struct asker *asker)
{
    const struct artifact *artifact = deployment->artifact;
    uint32_t index = artifact_find_agent(artifact, asker->agent);
    if (index == NO_AGENT)
        return false;
    AUTO(arena_release) struct arena arena = {0};
    const struct manifest *manifest = artifact_manifest(artifact, index, &arena);
    VEC_EACH (model, &manifest->models) {
        VEC_EACH (key, &model->keys) {
            if (key->renewable && str_eq(key->secret, asker->request.secret) &&
                str_eq(vault_url(deployment->vault, &model->base), asker->request.base_url))
                return true;
        }
    }
    return false;
}

/* It judges afresh, since a reload may have taken the key from the agent while it waited. */
static void answer(struct renewal_wait *wait)
{
    const struct asker *asker = CONTAINER_OF(wait, struct asker, wait);
    const struct deployment *deployment = asker->call->runtime->deployment;
    if (is_renewable(deployment, asker))
        service_succeed(asker->call, vault_get(deployment->vault, asker->request.secret));
    else
        service_fail(asker->call, "this agent has no such key to renew");
}

static void abandon(struct service_call *call)
{
    struct asker *asker = call->state;
    renewal_wait_cancel(&asker->wait);
}

static void serve(struct service_call *call, const struct job *job, const void *decoded)
{
    const struct key_request *request = decoded;
    const struct deployment *deployment = call->runtime->deployment;
    struct asker *asker = ARENA_NEW(&call->arena, struct asker);
    *asker = (struct asker){
        .wait.wake = answer,
        .call = call,
        .agent = arena_copy(&call->arena, job->agent),
    };
    record_clone(&key_request_record, request, &call->arena, &asker->request);
    call->state = asker;
    call->abandon = abandon;
    bool waits = is_renewable(deployment, asker) &&
                 str_eq(vault_get(deployment->vault, asker->request.secret), request->refused) &&
                 renewal_await(call->services->renewals, asker->request.secret, &asker->wait);
    if (!waits)
        answer(&asker->wait);
}

const struct service key_service = {"key", &key_request_record, serve};
