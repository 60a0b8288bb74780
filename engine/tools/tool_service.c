#include "engine/tools/tool_service.h"

struct service_wait {
    struct service_ticket *ticket;
    service_replied *replied;
};

static void on_reply(void *context, const struct service_reply *reply)
{
    struct tool_run *run = context;
    const struct service_wait *wait = run->state;
    if (!reply->ok)
        tool_fail(run, "%s", reply->payload.ptr);
    else if (wait->replied)
        wait->replied(run, reply);
    else
        tool_succeed(run, reply->payload);
}

static void cancel(struct tool_run *run)
{
    const struct service_wait *wait = run->state;
    service_client_cancel(run->host->services, wait->ticket);
}

void tool_call_service(struct tool_run *run, const char *service, const struct record *record,
                       const void *request, service_replied *replied)
{
    struct service_wait *wait = ARENA_NEW(&run->arena, struct service_wait);
    wait->replied = replied;
    wait->ticket = service_client_call(run->host->services, run->turn->job, service, record,
                                       request, on_reply, run);
    run->state = wait;
    run->cancel = cancel;
}
