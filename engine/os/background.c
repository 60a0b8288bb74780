#include "engine/os/background.h"

#include "stdlib/base/alloc.h"

#include <pthread.h>
#include <stdlib.h>
#include <sys/eventfd.h>
#include <unistd.h>

STAILQ_HEAD(task_queue, background_task);

struct background {
    pthread_t thread;
    int signal_fd; /* readable when a task is finished */
    struct event *watch;

    pthread_mutex_t lock; /* over the rest */
    pthread_cond_t changed;
    struct task_queue waiting;
    struct task_queue finished;
    bool closing;
};

static struct background_task *take_first(struct task_queue *queue)
{
    struct background_task *task = STAILQ_FIRST(queue);
    if (task)
        STAILQ_REMOVE_HEAD(queue, link);
    return task;
}

static void *serve(void *context)
{
    struct background *background = context;
    pthread_mutex_lock(&background->lock);
    while (!background->closing || !STAILQ_EMPTY(&background->waiting)) {
        struct background_task *task = take_first(&background->waiting);
        if (!task) {
            pthread_cond_wait(&background->changed, &background->lock);
            continue;
        }
        pthread_mutex_unlock(&background->lock);
        task->work(task);
        pthread_mutex_lock(&background->lock);
        STAILQ_INSERT_TAIL(&background->finished, task, link);
        eventfd_write(background->signal_fd, 1);
    }
    pthread_mutex_unlock(&background->lock);
    return NULL;
}

static void on_finished(int fd, UNUSED short what, void *context)
{
    struct background *background = context;
    eventfd_t count;
    eventfd_read(fd, &count);
    struct task_queue finished = STAILQ_HEAD_INITIALIZER(finished);
    pthread_mutex_lock(&background->lock);
    STAILQ_CONCAT(&finished, &background->finished);
    pthread_mutex_unlock(&background->lock);
    for (struct background_task *task; (task = take_first(&finished));)
        task->done(task);
}

struct background *background_new(struct event_base *loop, struct error *error)
{
    int signal_fd = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
    if (signal_fd < 0) {
        error_from_errno(error, "cannot start a thread");
        return NULL;
    }
    struct background *background = NEW(struct background);
    *background = (struct background){
        .signal_fd = signal_fd,
        .lock = PTHREAD_MUTEX_INITIALIZER,
        .changed = PTHREAD_COND_INITIALIZER,
        .waiting = STAILQ_HEAD_INITIALIZER(background->waiting),
        .finished = STAILQ_HEAD_INITIALIZER(background->finished),
    };
    int failure = pthread_create(&background->thread, NULL, serve, background);
    if (failure) {
        error_format(error, failure, "cannot start a thread");
        close(signal_fd);
        free(background);
        return NULL;
    }
    background->watch = loop_watch(loop, signal_fd, on_finished, background);
    return background;
}

void background_run(struct background *background, struct background_task *task)
{
    pthread_mutex_lock(&background->lock);
    STAILQ_INSERT_TAIL(&background->waiting, task, link);
    pthread_cond_signal(&background->changed);
    pthread_mutex_unlock(&background->lock);
}

void background_free(struct background *background)
{
    if (!background)
        return;
    pthread_mutex_lock(&background->lock);
    background->closing = true;
    pthread_cond_signal(&background->changed);
    pthread_mutex_unlock(&background->lock);
    pthread_join(background->thread, NULL);
    on_finished(background->signal_fd, 0, background);
    event_free(background->watch);
    close(background->signal_fd);
    free(background);
}
