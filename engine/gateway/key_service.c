#include "engine/gateway/key_service.h"

#include "engine/gateway/renewal.h"
#include "engine/gateway/service.h"

RECORD(key_request, FIELD(key_request, secret), FIELD(key_request, refused));

struct asker {
    struct renewal_wait wait;
    struct service_call *call;
    struct str agent;
    struct str secret;
};

static bool is_renewable(const struct artifact *artifact, struct str agent, struct str secret)
{
    uint32_t index = artifact_find_agent(artifact, agent);
    if (index == NO_AGENT)
        return false;
    AUTO(arena_release) struct arena arena = {0};
    const struct manifest *manifest = artifact_manifest(artifact, index, &arena);
    VEC_EACH (model, &manifest->models) {
        VEC_EACH (key, &model->keys) {
            if (key->renewable && str_eq(key->secret, secret))
                return true;
        }
    }
    return false;
}

/* It judges afresh, since a reload may have taken the key from the agent while it waited. */
static void answer(struct renewal_wait *wait)
{
    const struct asker *asker = CONTAINER_OF(wait, struct asker, wait);
    const struct deployment *deployment = asker->call->gateway->deployment;
    if (is_renewable(deployment->artifact, asker->agent, asker->secret))
        service_succeed(asker->call, vault_get(deployment->vault, asker->secret));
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
    const struct deployment *deployment = call->gateway->deployment;
    struct asker *asker = ARENA_NEW(&call->arena, struct asker);
    *asker = (struct asker){
        .wait.wake = answer,
        .call = call,
        .agent = arena_copy(&call->arena, job->agent),
        .secret = arena_copy(&call->arena, request->secret),
    };
    call->state = asker;
    call->abandon = abandon;
    bool waits = is_renewable(deployment->artifact, asker->agent, asker->secret) &&
                 str_eq(vault_get(deployment->vault, asker->secret), request->refused) &&
                 renewal_await(call->gateway->renewals, asker->secret, &asker->wait);
    if (!waits)
        answer(&asker->wait);
}

const struct service key_service = {"key", &key_request_record, serve};
