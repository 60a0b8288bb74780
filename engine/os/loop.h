/* The event loop that each process runs, and its timers. */
#ifndef OCL_OS_LOOP_H
#define OCL_OS_LOOP_H

#include <event2/event.h>
#include <stdbool.h>
#include <stdint.h>

struct event_base *loop_new(void);

/* For a process that lasts: runs until event_base_loopbreak(). Within a second of any work it gives
 * freed memory back to the system, so that a burst or one large message leaves nothing behind. */
void loop_run(struct event_base *loop);

/* Calls back whenever fd is readable, until event_free(). */
struct event *loop_watch(struct event_base *loop, int fd, event_callback_fn readable,
                         void *context);

/* It must not move once it is initialised. Its callback may release it. */
struct timer {
    struct event *event;
    void (*fire)(void *context);
    void *context;
};

void timer_init(struct timer *timer, struct event_base *loop, void (*fire)(void *context),
                void *context);
/* Fires once, after the delay. Starting a running timer starts it afresh. */
void timer_start(struct timer *timer, int64_t delay_ms);
/* Fires after the callbacks that are already due, before the loop next waits. */
void timer_soon(struct timer *timer);
bool timer_running(const struct timer *timer);
void timer_stop(struct timer *timer);
/* Accepts a zeroed timer. */
void timer_release(struct timer *timer);

#endif
