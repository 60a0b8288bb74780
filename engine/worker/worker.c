#include "engine/worker/worker.h"

#include "engine/net/http_client.h"
#include "engine/os/log.h"
#include "engine/os/paths.h"
#include "engine/sandbox/guest_folder.h"
#include "engine/sessions/placement.h"
#include "engine/sessions/relay.h"
#include "engine/sessions/store.h"
#include "engine/sessions/sweeper.h"
#include "engine/wire/service_client.h"
#include "engine/worker/confine.h"
#include "engine/worker/history_cache.h"
#include "engine/worker/mcp_probe.h"
#include "engine/worker/model_pool.h"
#include "engine/worker/prompt.h"
#include "engine/worker/recap.h"
#include "engine/worker/toolbox/toolbox.h"
#include "engine/worker/turn.h"
#include "stdlib/base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <time.h>

static bool make_folder(struct str path, struct error *error)
{
    if (!path.len || path_make_exact(path, true))
        return true;
    if (errno == ELOOP)
        return error_set(error,
                         "the path %s has a symbolic link that lies in a workspace, where an "
                         "agent could change it; use the real path",
                         path.ptr);
    return error_errno(error, "cannot create %s", path.ptr);
}

static bool make_folders(struct worker *worker, struct error *error)
{
    const struct launch *launch = &worker->launch;
    worker->workspace = launch->layout.workspace;
    worker->state_dir = launch->layout.state_dir;
    return make_folder(worker->state_dir, error) && make_folder(worker->workspace, error) &&
           make_folder(launch->layout.files, error) && make_folder(launch->layout.shared, error) &&
           (launch->manifest.sandbox.scope != SANDBOX_SHARED ||
            make_folder(launch->layout.scratch, error));
}

static void on_session_removed(void *context, struct str session)
{
    const struct worker *worker = context;
    history_free(history_cache_take(worker->histories, session));
}

static bool open_store(struct worker *worker, struct error *error)
{
    const struct manifest *manifest = &worker->launch.manifest;
    struct placement here = {.kind = manifest->session_store.kind, .folder = worker->state_dir};
    worker->relay = here.kind == STORE_REDIS ? relay_open(worker->gateway) : NULL;
    worker->store =
        store_new(worker->relay ? worker->relay : placement_open(&here, worker->loop, 0, error));
    if (worker->store)
        sweeper_start(&worker->arena, worker->loop, worker->store, manifest, on_session_removed,
                      worker);
    return worker->store;
}

static bool start(struct worker *worker, struct error *error)
{
    const struct manifest *manifest = &worker->launch.manifest;
    VEC_EACH (variable, &worker->secrets.environment)
        setenv(variable->name.ptr, variable->value.ptr, true);
    if (manifest->timezone.len)
        setenv("TZ", manifest->timezone.ptr, true);
    tzset();
    if (!make_folders(worker, error) || !confine_worker(worker, error))
        return false;
    worker->workspace_fd = path_open_exact(worker->workspace.ptr, O_PATH | O_DIRECTORY, 0);
    if (worker->workspace_fd < 0)
        return error_errno(error, "cannot open the workspace %s", worker->workspace.ptr);
    if (!open_store(worker, error))
        return false;
    worker->http = http_client_new(worker->loop);
    worker->models = model_pool_new(&worker->arena, manifest, &worker->secrets);
    worker->prompt = prompt_cache_new(&worker->arena, manifest, worker->workspace_fd);
    worker->histories = history_cache_new(&worker->arena, &worker->launch.limits);
    worker->services = service_client_new(&worker->arena, worker->gateway);
    worker->tools = (struct tool_host){
        .arena = &worker->arena,
        .loop = worker->loop,
        .launch = &worker->launch,
        .secrets = &worker->secrets,
        .launcher = {worker->loop, &worker->launch, worker->spawner_fd},
        .http = worker->http,
        .services = worker->services,
    };
    worker->tools.toolbox = toolbox_open(&worker->tools);
    guest_folders_expire(&worker->launch, worker->loop, &worker->arena);
    return true;
}

static void on_end(void *context, UNUSED bool violation)
{
    struct worker *worker = context;
    link_close(worker->gateway);
    worker->gateway = NULL;
    event_base_loopbreak(worker->loop);
}

static void on_secrets(void *context, const void *message)
{
    struct worker *worker = context;
    struct error error;
    record_clone(&worker_secrets_record, message, &worker->arena, &worker->secrets);
    if (!start(worker, &error)) {
        LINK_SEND(worker->gateway, worker_failure,
                  &(struct worker_failure){str_from(error.message)});
        on_end(worker, false);
    }
}

static void on_turn(void *worker, const void *request)
{
    turn_start(worker, request);
}

static void on_halt(void *worker, const void *order)
{
    turn_halt(worker, order);
}

static void on_history(void *worker, const void *request)
{
    recap_start(worker, request);
}

static void on_listing(void *worker, const void *request)
{
    recap_list(worker, request);
}

static void on_server_probe(void *worker, const void *request)
{
    mcp_probe(worker, request);
}

static void on_service_reply(void *context, const void *reply)
{
    const struct worker *worker = context;
    service_client_deliver(worker->services, reply);
}

static void on_store_reply(void *context, const void *reply)
{
    const struct worker *worker = context;
    relay_deliver(worker->relay, reply);
}

static void on_ping(void *context, const void *ping)
{
    const struct worker *worker = context;
    link_send(worker->gateway, MESSAGE_ping, ping);
}

static const struct link_handlers handlers = {
    .on[MESSAGE_worker_secrets] = on_secrets,
    .on[MESSAGE_turn_request] = on_turn,
    .on[MESSAGE_turn_halt] = on_halt,
    .on[MESSAGE_history_request] = on_history,
    .on[MESSAGE_listing_request] = on_listing,
    .on[MESSAGE_server_probe] = on_server_probe,
    .on[MESSAGE_service_reply] = on_service_reply,
    .on[MESSAGE_store_reply] = on_store_reply,
    .on[MESSAGE_ping] = on_ping,
    .on_end = on_end,
};

int worker_main(int gateway_fd, int launch_fd, int spawner_fd)
{
    struct worker worker = {.spawner_fd = spawner_fd, .workspace_fd = -1};
    struct error error;
    if (!record_file_read(launch_fd, &launch_record, &worker.arena, &worker.launch, &error)) {
        log_error("cannot start a worker", LOG_TEXT("cause", error.message));
        return EXIT_FAILURE;
    }
    fd_close(&launch_fd);
    prctl(PR_SET_NAME, arena_printf(&worker.arena, "ocl:%s", worker.launch.manifest.id.ptr).ptr);
    worker.loop = loop_new();
    worker.gateway = link_open(worker.loop, gateway_fd, &handlers, &worker);
    loop_run(worker.loop);

    /* The process is about to end, so only the store has anything to put in order. */
    store_close(worker.store);
    return EXIT_SUCCESS;
}
