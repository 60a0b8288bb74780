#include "engine/tools/mcp/guests.h"

#include "engine/core/clock.h"

static void vacate(struct mcp_seat *seat)
{
    if (seat->session)
        mcp_session_free(seat->session);
    str_free(&seat->conversation);
    timer_release(&seat->idle);
    *seat = (struct mcp_seat){0};
}

static void on_idle(void *context)
{
    struct mcp_seat *seat = context;
    if (mcp_session_busy(seat->session))
        timer_start(&seat->idle, clock_steady_ms() - seat->used_ms);
    else
        vacate(seat);
}

static struct mcp_seat *choose_seat(struct mcp_guests *guests, struct str conversation)
{
    struct mcp_seat *oldest = NULL;
    for (struct mcp_seat *seat = guests->seats; seat < guests->seats + MCP_GUEST_SESSIONS; seat++) {
        if (seat->session && str_eq(seat->conversation, conversation))
            return seat;
        bool busy = seat->session && mcp_session_busy(seat->session);
        if (!busy && (!oldest || seat->used_ms < oldest->used_ms))
            oldest = seat;
    }
    if (oldest)
        vacate(oldest);
    return oldest;
}

struct mcp_session *mcp_guests_session(struct mcp_guests *guests, const struct turn_request *turn)
{
    struct worker *worker = guests->worker;
    struct mcp_seat *seat = choose_seat(guests, turn->session);
    if (!seat)
        return NULL;
    if (!seat->session) {
        seat->conversation = str_clone(turn->session);
        seat->session =
            mcp_session_new(worker, guests->index, caller_of(turn), &guests->tools_changed);
        timer_init(&seat->idle, worker->loop, on_idle, seat);
    }
    seat->used_ms = clock_steady_ms();
    timer_start(&seat->idle, worker->launch.limits.worker_idle_ms);
    return seat->session;
}
