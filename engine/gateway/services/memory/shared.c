#include "engine/gateway/services/memory/shared.h"

#include "engine/gateway/services/memory/cluster_notes.h"
#include "engine/gateway/services/memory/places.h"
#include "engine/gateway/services/service.h"
#include "engine/memory/memory.h"
#include "engine/memory/progress.h"
#include "engine/memory/stored.h"
#include "stdlib/base/json_writer.h"

static struct embedder embedder_of(const struct runtime *runtime, const struct manifest *manifest,
                                   struct arena *arena)
{
    struct worker_secrets secrets = {0};
    VEC_EACH (name, &manifest->secrets)
        *VEC_PUSH(arena, &secrets.secrets) =
            (struct named_value){*name, vault_get(runtime->deployment->vault, *name)};
    return embedder_make(arena, &manifest->memory.embeddings, &secrets);
}

static struct memory *shared_memory(struct services *services, struct arena *arena,
                                    struct error *error)
{
    struct runtime *runtime = services->runtime;
    if (!services->memory) {
        struct memory_setup setup = {
            .loop = runtime->loop,
            .http = runtime_http(runtime),
            .folder = memory_shared_folder(runtime, arena),
            .note_prefix = SHARED_NOTE_PREFIX,
        };
        services->memory = memory_open(&setup, error);
    }
    return services->memory;
}

static void on_done(void *call, const struct memory_answer *answer, const struct error *error)
{
    if (error) {
        service_fail(call, "%s", error->message);
        return;
    }
    AUTO(buf_release) struct buf payload = {0};
    record_encode(&payload, &memory_answer_record, answer);
    service_succeed(call, buf_str(&payload));
}

static void abandon(struct service_call *call)
{
    memory_cancel(call->state);
}

static void serve(struct service_call *call, const struct job *job, const void *order)
{
    struct runtime *runtime = call->runtime;
    const struct manifest *manifest = call->agent;
    if (!manifest->memory.shared.count) {
        service_fail(call, "this agent has no shared memory");
        return;
    }
    struct memory_caller caller = {
        .agent = job->agent, .session = job->request.session, .guest = !job->request.trusted};
    VEC_EACH (grant, &manifest->memory.shared) {
        strs_push(&call->arena, &caller.readable, grant->name);
        if (grant->write)
            strs_push(&call->arena, &caller.writable, grant->name);
    }
    struct indexer_plan plan = {
        .agent = job->agent,
        .scopes = caller.readable,
        .embedder = embedder_of(runtime, manifest, &call->arena),
        .timeout_ms = runtime_limits(runtime)->provider_timeout_ms,
        .backoff_ms = runtime_limits(runtime)->provider_backoff_ms,
    };
    struct error error;
    struct memory *memory = shared_memory(call->services, &call->arena, &error);
    if (!memory) {
        on_done(call, NULL, &error);
        return;
    }
    struct note_source *source =
        runtime->cluster ? cluster_notes_source(runtime->cluster, STR(""), job, &call->arena)
                         : NULL;
    call->abandon = abandon;
    call->state = memory_serve(memory, &plan, &caller, order, source, on_done, call);
}

const struct service memory_service = {"memory", &memory_order_record, serve};

static void put_row(struct buf *json, struct str agent, struct str which, struct str folder,
                    const struct embedder *embedder)
{
    AUTO(arena_release) struct arena arena = {0};
    struct progress progress;
    if (!progress_read(folder, agent, &arena, &progress))
        progress = (struct progress){0};
    bool same_model = str_eq(progress.model, embedder->identity);
    json_open_object(json, NULL);
    json_put_str(json, "agent", agent);
    json_put_str(json, "memory", which);
    json_put_str(json, "search",
                 embedder->identity.len ? STR("meaning and keywords") : STR("keywords only"));
    json_put_str(json, "model", embedder->model);
    json_put_int(json, "entries", progress.entries);
    json_put_int(json, "embedded", same_model ? progress.embedded : 0);
    json_put_str(json, "lastError",
                 str_or(embedder->unusable, same_model ? progress.problem : STR("")));
    json_close_object(json);
}

void memory_put_status(const struct runtime *runtime, struct buf *json)
{
    const struct artifact *artifact = runtime->deployment->artifact;
    for (uint32_t agent = 0; agent < artifact_agent_count(artifact); agent++) {
        AUTO(arena_release) struct arena arena = {0};
        const struct manifest *manifest = artifact_manifest(artifact, agent, &arena);
        if (!manifest->needs.memory_index)
            continue;
        struct embedder embedder = embedder_of(runtime, manifest, &arena);
        put_row(json, manifest->id, STR("own"), memory_own_folder(runtime, manifest, &arena),
                &embedder);
        if (manifest->memory.shared.count)
            put_row(json, manifest->id, STR("shared"), memory_shared_folder(runtime, &arena),
                    &embedder);
    }
}
