#include "engine/gateway/services/memory/purge.h"

#include "engine/gateway/services/memory/cluster_notes.h"
#include "engine/gateway/services/memory/places.h"
#include "engine/os/landlock.h"
#include "engine/os/log.h"
#include "engine/os/paths.h"
#include "stdlib/base/file.h"

#include <fcntl.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

enum { RETRY_MS = 10000, PROCESS_MAX_SECONDS = 1800 };

struct purge {
    struct runtime *runtime;
    struct cluster_watcher watcher;
    struct timer check;
    bool busy;
    bool check_again;

    /* Of the round that is under way. */
    struct arena arena;
    struct str erasure;
    struct memory_places left; /* the last is being dealt with */
    bool failed;
    struct note_source *source;
    int listing_fd;
    int complaint_fd;
    pid_t process;
    int process_fd;
    struct event *process_watch;
};

static void purge_next(struct purge *purge);

static const char *record_path(struct purge *purge)
{
    return path_join(&purge->arena, purge->runtime->roots.state, STR("erasure")).ptr;
}

static const struct memory_place *place_of(const struct purge *purge)
{
    return &purge->left.items[purge->left.count - 1];
}

static void complain(struct purge *purge, const struct error *error)
{
    log_error("cannot purge forgotten notes yet", LOG_TEXT("cause", error->message));
    purge->failed = true;
}

static void end_round(struct purge *purge)
{
    if (purge->check_again || purge->failed)
        timer_start(&purge->check, purge->check_again ? 0 : RETRY_MS);
    purge->busy = purge->check_again = purge->failed = false;
    arena_release(&purge->arena);
}

static void close_files(struct purge *purge)
{
    if (purge->process_watch)
        event_free(purge->process_watch);
    purge->process_watch = NULL;
    fd_close(&purge->process_fd);
    fd_close(&purge->listing_fd);
    fd_close(&purge->complaint_fd);
}

static void end_place(struct purge *purge, const struct error *error)
{
    if (error)
        complain(purge, error);
    close_files(purge);
    purge->left.count--;
    purge_next(purge);
}

static void kill_process(struct purge *purge)
{
    kill(purge->process, SIGKILL);
    waitpid(purge->process, NULL, 0);
}

static void on_process_ended(UNUSED int fd, UNUSED short what, void *context)
{
    struct purge *purge = context;
    int status = 0;
    waitpid(purge->process, &status, 0);
    struct error error = {0};
    if (pread(purge->complaint_fd, error.message, sizeof error.message - 1, 0) <= 0)
        error_format(&error, 0, "its process was ended");
    error_prefix(&error, "%s", place_of(purge)->folder.ptr);
    end_place(purge, status ? &error : NULL);
}

static bool start_process(struct purge *purge, struct error *error)
{
    char *folder = (char *)place_of(purge)->folder.ptr;
    char *argv[] = {(char *)"ocl-engine", (char *)PURGE_ARGUMENT, folder, NULL};
    char *environment[] = {(char *)arena_printf(&purge->arena, "SQLITE_TMPDIR=%s", folder).ptr,
                           NULL};
    purge->complaint_fd = fd_from_bytes(STR(""), error);
    if (purge->complaint_fd < 0)
        return false;
    lseek(purge->listing_fd, 0, SEEK_SET);
    posix_spawn_file_actions_t files;
    posix_spawn_file_actions_init(&files);
    posix_spawn_file_actions_adddup2(&files, purge->listing_fd, STDIN_FILENO);
    posix_spawn_file_actions_adddup2(&files, purge->complaint_fd, STDOUT_FILENO);
    posix_spawn_file_actions_addclosefrom_np(&files, STDERR_FILENO + 1);
    int failure = posix_spawn(&purge->process, "/proc/self/exe", &files, NULL, argv, environment);
    posix_spawn_file_actions_destroy(&files);
    if (failure)
        return error_set(error, "cannot start a process: %s", strerror(failure));
    purge->process_fd = (int)syscall(SYS_pidfd_open, purge->process, 0);
    if (purge->process_fd < 0) {
        error_from_errno(error, "cannot watch a process");
        kill_process(purge);
        return false;
    }
    purge->process_watch =
        loop_watch(purge->runtime->loop, purge->process_fd, on_process_ended, purge);
    return true;
}

static bool take_page(struct purge *purge, struct str encoded, struct error *error)
{
    AUTO(arena_release) struct arena arena = {0};
    struct note_page page;
    if (!record_decode(encoded, &note_page_record, &arena, &page))
        return error_set(error, "a page of notes cannot be read");
    if (purge->listing_fd < 0)
        purge->listing_fd = fd_from_bytes(STR(""), error);
    if (purge->listing_fd < 0 || !memory_put_page(purge->listing_fd, encoded, error))
        return false;
    if (!page.more)
        return start_process(purge, error);
    purge->source->ask(purge->source, &(struct note_query){.position = page.position});
    return true;
}

/* Without the cluster there is no use in going on, and its next join starts another round. */
static void on_page(void *context, struct str page, const struct error *error)
{
    struct purge *purge = context;
    struct error problem;
    if (error) {
        close_files(purge);
        end_round(purge);
    } else if (!take_page(purge, page, &problem)) {
        end_place(purge, &problem);
    }
}

static void record_success(struct purge *purge)
{
    struct error error;
    if (file_replace(record_path(purge), purge->erasure, 0600, &error))
        log_info("forgotten notes are purged from this node");
    else
        complain(purge, &error);
}

static void purge_next(struct purge *purge)
{
    while (purge->left.count && !memory_exists(place_of(purge)->folder))
        purge->left.count--;
    if (!purge->left.count) {
        if (!purge->failed)
            record_success(purge);
        end_round(purge);
        return;
    }
    purge->source =
        cluster_notes_source(purge->runtime->cluster, place_of(purge)->memory, NULL, &purge->arena);
    purge->source->replied = on_page;
    purge->source->context = purge;
    purge->source->ask(purge->source, &(struct note_query){0});
}

static bool is_dealt_with(struct purge *purge, struct str erasure)
{
    AUTO(buf_release) struct buf recorded = {0};
    struct error unread;
    return !erasure.len || (file_read(record_path(purge), KIB, &recorded, &unread) &&
                            str_eq(buf_str(&recorded), erasure));
}

static void on_erasure(void *context, const redisReply *reply, const struct error *error)
{
    struct purge *purge = context;
    if (error || is_dealt_with(purge, redis_text(reply))) {
        end_round(purge);
        return;
    }
    purge->erasure = arena_copy(&purge->arena, redis_text(reply));
    purge->left = memory_places(purge->runtime, &purge->arena);
    purge_next(purge);
}

static void check(void *context)
{
    struct purge *purge = context;
    purge->check_again = purge->busy;
    if (!purge->busy)
        cluster_call(purge->runtime->cluster, "erasure", NULL, on_erasure, purge);
    purge->busy = true;
}

static void on_announced(void *purge, UNUSED struct str payload)
{
    check(purge);
}

struct purge *purge_open(struct runtime *runtime)
{
    if (!runtime->cluster)
        return NULL;
    struct purge *purge = NEW(struct purge);
    *purge = (struct purge){
        .runtime = runtime,
        .watcher = {.on[CLUSTER_JOINED] = check,
                    .topic = "erasure",
                    .on_message = on_announced,
                    .context = purge},
        .listing_fd = -1,
        .complaint_fd = -1,
        .process_fd = -1,
    };
    timer_init(&purge->check, runtime->loop, check, purge);
    cluster_watch(runtime->cluster, &purge->watcher);
    return purge;
}

void purge_close(struct purge *purge)
{
    if (!purge)
        return;
    if (purge->process_watch)
        kill_process(purge);
    close_files(purge);
    timer_release(&purge->check);
    arena_release(&purge->arena);
    free(purge);
}

/* A kernel without Landlock is one that the operator has agreed to. */
static bool confine(const char *folder, struct error *error)
{
    AUTO(landlock_release) struct landlock rules = {.fd = -1};
    AUTO(fd_close) int fd = open(folder, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    if (fd < 0)
        return error_errno(error, "cannot open it");
    if (!landlock_begin(&rules, error))
        return true;
    return landlock_allow(&rules, fd, LANDLOCK_WRITABLE) ? landlock_enforce(&rules, error)
                                                         : error_errno(error, "Landlock");
}

/* It skips what would run at exit, which may need files that it can no longer open. */
void purge_main(const char *folder)
{
    struct error error;
    alarm(PROCESS_MAX_SECONDS);
    bool ok = confine(folder, &error) && memory_purge(str_from(folder), STDIN_FILENO, &error);
    if (!ok)
        dprintf(STDOUT_FILENO, "%s", error.message);
    _exit(ok ? EXIT_SUCCESS : EXIT_FAILURE);
}
