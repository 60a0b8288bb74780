#include "engine/tools/mcp/guests.h"

#include "engine/os/clock.h"

static void vacate(struct mcp_slot *slot)
{
    if (slot->session)
        mcp_session_free(slot->session);
    str_free(&slot->conversation);
    timer_release(&slot->idle);
    *slot = (struct mcp_slot){0};
}

static void on_idle(void *context)
{
    struct mcp_slot *slot = context;
    if (mcp_session_busy(slot->session))
        timer_start(&slot->idle, clock_steady_ms() - slot->used_ms);
    else
        vacate(slot);
}

static struct mcp_slot *choose_slot(struct mcp_guests *guests, struct str conversation)
{
    struct mcp_slot *oldest = NULL;
    for (struct mcp_slot *slot = guests->slots; slot < guests->slots + MCP_GUEST_SESSIONS; slot++) {
        if (slot->session && str_eq(slot->conversation, conversation))
            return slot;
        bool busy = slot->session && mcp_session_busy(slot->session);
        if (!busy && (!oldest || slot->used_ms < oldest->used_ms))
            oldest = slot;
    }
    if (oldest)
        vacate(oldest);
    return oldest;
}

struct mcp_session *mcp_guests_session(struct mcp_guests *guests, const struct turn_request *turn)
{
    struct tool_host *host = guests->host;
    struct mcp_slot *slot = choose_slot(guests, turn->session);
    if (!slot)
        return NULL;
    if (!slot->session) {
        slot->conversation = str_clone(turn->session);
        slot->session =
            mcp_session_new(host, guests->index, caller_of(turn), &guests->tools_changed);
        timer_init(&slot->idle, host->loop, on_idle, slot);
    }
    slot->used_ms = clock_steady_ms();
    timer_start(&slot->idle, host->launch->limits.worker_idle_ms);
    return slot->session;
}
