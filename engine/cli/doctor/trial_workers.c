#include "engine/cli/doctor/trial_workers.h"

#include "engine/cli/doctor/trial.h"
#include "engine/gateway/dispatch/worker_plan.h"
#include "engine/gateway/gateway.h"
#include "engine/gateway/runtime/survey.h"
#include "engine/os/paths.h"
#include "engine/sandbox/guest_folder.h"
#include "engine/sandbox/launch.h"
#include "engine/wire/link.h"
#include "stdlib/base/file.h"
#include "stdlib/base/json_reader.h"

#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#define LOG_MAX_BYTES (16 * MIB)

static bool make_folder(struct trial_workers *workers, struct error *error)
{
    struct str parent = str_or(str_from(getenv("TMPDIR")), STR("/tmp"));
    char real[PATH_MAX];
    if (realpath(parent.ptr, real)) {
        buf_printf(&workers->folder, "%s/ocl-doctor.XXXXXX", real);
        if (mkdtemp(workers->folder.data))
            return true;
    }
    error_from_errno(error, "cannot make a folder in %s", parent.ptr);
    buf_release(&workers->folder);
    return false;
}

/* The spawner takes its standard error, its log's format and its blocked signals from here. */
static bool start_spawner(struct trial_workers *workers, struct error *error)
{
    AUTO(fd_close) int own_errors = fcntl(STDERR_FILENO, F_DUPFD_CLOEXEC, 0);
    if (own_errors < 0 || fcntl(workers->log_fd, F_SETFL, O_APPEND) != 0 ||
        dup2(workers->log_fd, STDERR_FILENO) < 0)
        return error_errno(error, "cannot keep the workers' log");
    log_set_format(LOG_FORMAT_JSON);
    gateway_prepare_process();
    bool started = spawner_start(&workers->spawner, error);
    sigset_t blocked = gateway_signals();
    sigprocmask(SIG_UNBLOCK, &blocked, NULL);
    dup2(own_errors, STDERR_FILENO);
    return started;
}

bool trial_workers_open(struct trial_workers *workers, struct error *error)
{
    workers->log_fd = fd_from_bytes(STR(""), error);
    return workers->log_fd >= 0 && start_spawner(workers, error);
}

static void stop_workers(struct trial_workers *workers)
{
    spawner_stop(&workers->spawner);
    workers->spawner.pid = 0;
}

void trial_workers_close(struct trial_workers *workers)
{
    stop_workers(workers);
    if (workers->folder.len)
        guest_folder_remove(workers->folder.data);
    buf_release(&workers->folder);
    fd_close(&workers->log_fd);
}

static void on_result(void *context, const void *result)
{
    struct trial *trial = context;
    trial->kind->on_result(trial, result);
}

static void on_failure(void *trial, const void *message)
{
    const struct worker_failure *failure = message;
    trial_end(trial, VERDICT_PROBLEM, "not tried, since no worker starts: %s", failure->cause.ptr);
}

static void on_end(void *trial, UNUSED bool violation)
{
    trial_end(trial, VERDICT_PROBLEM, "its worker crashed");
}

static const struct link_handlers handlers = {
    .on[MESSAGE_job_result] = on_result,
    .on[MESSAGE_worker_failure] = on_failure,
    .on_end = on_end,
};

static struct launch launch_in(struct str folder, const struct examination *examination,
                               struct manifest manifest, struct arena *arena)
{
    const struct survey *survey = examination->deployment->survey;
    if (!manifest.workspace.len ||
        access(survey_locate(survey, arena, manifest.workspace).ptr, F_OK) != 0)
        manifest.workspace = path_join(arena, folder, STR("workspace"));
    manifest.state_dir = path_join(arena, folder, STR("state"));
    manifest.session_store = (struct store_choice){STORE_SQLITE};
    struct launch launch = {
        .manifest = manifest,
        .limits = examination->deployment->settings->limits,
        .roots = examination->roots,
        .layout = survey_layout(survey, &manifest, arena),
        .without_landlock = examination->options->without_landlock,
    };
    launch.limits.provider_retries = 0;
    struct layout *layout = &launch.layout;
    layout->files = layout->state_dir;
    layout->scratch = path_join(arena, layout->files, STR(SCRATCH_FOLDER));
    if (layout->shared.len)
        layout->shared = path_join(arena, folder, STR(SANDBOXES_FOLDER));
    return launch;
}

static bool start_worker(struct trial *trial, struct manifest manifest, struct error *error)
{
    const struct live *live = trial->live;
    struct trial_workers *workers = live->workers;
    if (!workers->folder.len && !make_folder(workers, error))
        return false;
    uint64_t id = ++workers->workers_started;
    manifest.id = trial->worker_name = arena_printf(live->arena, "trial-%" PRIu64, id);

    AUTO(arena_release) struct arena arena = {0};
    AUTO(buf_release) struct buf encoded = {0};
    struct launch launch = launch_in(path_join(&arena, buf_str(&workers->folder), manifest.id),
                                     live->examination, manifest, &arena);
    record_encode(&encoded, &launch_record, &launch);
    int fd = spawner_spawn(&workers->spawner, id, buf_str(&encoded), error);
    if (fd < 0)
        return false;
    struct worker_secrets secrets =
        worker_plan_secrets(live->examination->deployment->vault, &manifest.secrets, &arena);
    trial->worker = link_open(live->loop, fd, &handlers, trial);
    LINK_SEND(trial->worker, worker_secrets, &secrets);
    return true;
}

bool trial_workers_admit(struct trial *trial, struct manifest manifest)
{
    struct error error;
    bool started = start_worker(trial, manifest, &error);
    if (!started)
        on_failure(trial, &(struct worker_failure){str_from(error.message)});
    return started;
}

static void take_remark(const struct live *live, struct json_object *entry)
{
    struct str remark = str_or(json_get_str(entry, "stderr"), json_get_str(entry, "cause"));
    if (!remark.len || !(json_get(entry, "model") || json_get(entry, "server")))
        return;
    VEC_EACH (trial, &live->trials) {
        if (str_eq((*trial)->worker_name, json_get_str(entry, "agent")))
            strs_push(live->arena, &(*trial)->remarks, arena_copy(live->arena, remark));
    }
}

void trial_workers_collect_remarks(struct live *live)
{
    AUTO(buf_release) struct buf log = {0};
    struct error error;
    stop_workers(live->workers);
    if (lseek(live->workers->log_fd, 0, SEEK_SET) != 0 ||
        !fd_read_all(live->workers->log_fd, LOG_MAX_BYTES, &log, &error))
        return;
    for (struct str rest = buf_str(&log), line; rest.len;) {
        str_cut(rest, '\n', &line, &rest);
        AUTO(json_release) struct json_object *entry = json_parse_object(line, &error);
        if (entry)
            take_remark(live, entry);
        else /* the last words of a crash */
            fprintf(stderr, "%.*s\n", STR_ARG(line));
    }
}
