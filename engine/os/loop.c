#include "engine/os/loop.h"

#include "stdlib/base/alloc.h"
#include "stdlib/base/macros.h"

#include <malloc.h>

enum { TRIM_MS = 1000 };

struct event_base *loop_new(void)
{
    struct event_config *config = allocated(event_config_new());
    /* A cached time would shorten every timer that is started after a slow callback. */
    event_config_set_flag(config, EVENT_BASE_FLAG_NOLOCK | EVENT_BASE_FLAG_IGNORE_ENV |
                                      EVENT_BASE_FLAG_NO_CACHE_TIME);
    struct event_base *loop = allocated(event_base_new_with_config(config));
    event_config_free(config);
    return loop;
}

/* free() shrinks the heap only from its end, which one small block that stays can pin. */
static void trim_heap(void *trimmed)
{
    malloc_trim(0);
    *(bool *)trimmed = true;
}

void loop_run(struct event_base *loop)
{
    bool trimmed = false;
    struct timer trim;
    timer_init(&trim, loop, trim_heap, &trimmed);
    while (event_base_loop(loop, EVLOOP_ONCE) == 0 && !event_base_got_break(loop)) {
        /* The trim itself is no work, or an idle process would never rest. */
        if (!trimmed && !timer_running(&trim))
            timer_start(&trim, TRIM_MS);
        trimmed = false;
    }
    timer_release(&trim);
}

struct event *loop_watch(struct event_base *loop, int fd, event_callback_fn readable, void *context)
{
    struct event *event = allocated(event_new(loop, fd, EV_READ | EV_PERSIST, readable, context));
    event_add(event, NULL);
    return event;
}

static void on_timer(UNUSED int fd, UNUSED short what, void *context)
{
    struct timer *timer = context;
    timer->fire(timer->context);
}

void timer_init(struct timer *timer, struct event_base *loop, void (*fire)(void *context),
                void *context)
{
    *timer = (struct timer){allocated(evtimer_new(loop, on_timer, timer)), fire, context};
}

void timer_start(struct timer *timer, int64_t delay_ms)
{
    int64_t ms = delay_ms > 0 ? delay_ms : 0;
    evtimer_add(timer->event, (&(struct timeval){ms / 1000, ms % 1000 * 1000}));
}

void timer_soon(struct timer *timer)
{
    event_active(timer->event, EV_TIMEOUT, 0);
}

bool timer_running(const struct timer *timer)
{
    return evtimer_pending(timer->event, NULL);
}

void timer_stop(struct timer *timer)
{
    evtimer_del(timer->event);
}

void timer_release(struct timer *timer)
{
    if (timer->event)
        event_free(timer->event);
    timer->event = NULL;
}
