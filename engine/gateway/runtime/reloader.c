#include "engine/gateway/runtime/reloader.h"

#include "engine/gateway/runtime/survey.h"
#include "engine/os/background.h"
#include "engine/os/exec.h"
#include "engine/os/notify.h"

#include <stdlib.h>
#include <unistd.h>

struct reloader {
    struct runtime *runtime;
    reloader_done *done;
    void *context;
    struct background *background; /* during a load */
    struct timer loaded;
    bool again;

    /* The thread's. */
    struct background_task task;
    struct arena arena;
    char **environment; /* a copy, since the loop sets TZ to read a time zone */
    struct deployment *fresh;
    struct error error;
};

static char **copy_environment(struct arena *arena)
{
    struct strs variables = {0};
    for (char **variable = environ; *variable; variable++)
        strs_push(arena, &variables, arena_copy(arena, str_from(*variable)));
    return argv_make(arena, &variables);
}

static void load(struct background_task *task)
{
    struct reloader *reloader = CONTAINER_OF(task, struct reloader, task);
    const struct roots *roots = &reloader->runtime->roots;
    const char *path = reloader->runtime->options->artifact;
    struct deployment *fresh =
        deployment_load(path, roots, reloader->environment, &reloader->error);
    if (fresh)
        fresh->survey = survey_make(fresh, roots, path, &fresh->arena);
    reloader->fresh = fresh;
}

/* The thread cannot be freed from within its own callback. */
static void on_task_done(struct background_task *task)
{
    timer_soon(&CONTAINER_OF(task, struct reloader, task)->loaded);
}

static struct deployment *end_load(struct reloader *reloader)
{
    background_free(reloader->background);
    reloader->background = NULL;
    arena_release(&reloader->arena);
    struct deployment *fresh = reloader->fresh;
    reloader->fresh = NULL;
    return fresh;
}

static void on_loaded(void *context)
{
    struct reloader *reloader = context;
    struct deployment *fresh = end_load(reloader);
    if (reloader->runtime->phase != PHASE_RUNNING) {
        deployment_free(&fresh);
        return;
    }
    reloader->done(reloader->context, fresh, &reloader->error);
    if (reloader->again)
        reloader_start(reloader);
}

void reloader_start(struct reloader *reloader)
{
    reloader->again = reloader->background != NULL;
    if (reloader->again)
        return;
    notify_reloading();
    reloader->environment = copy_environment(&reloader->arena);
    reloader->background = background_new(reloader->runtime->loop, &reloader->error);
    if (reloader->background)
        background_run(reloader->background, &reloader->task);
    else
        timer_soon(&reloader->loaded);
}

struct reloader *reloader_new(struct runtime *runtime, reloader_done *done, void *context)
{
    struct reloader *reloader = NEW(struct reloader);
    *reloader = (struct reloader){.runtime = runtime,
                                  .done = done,
                                  .context = context,
                                  .task = {.work = load, .done = on_task_done}};
    timer_init(&reloader->loaded, runtime->loop, on_loaded, reloader);
    return reloader;
}

void reloader_free(struct reloader *reloader)
{
    if (!reloader)
        return;
    struct deployment *unused = end_load(reloader);
    deployment_free(&unused);
    timer_release(&reloader->loaded);
    free(reloader);
}
