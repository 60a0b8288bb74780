#include "engine/gateway/service.h"

#include "engine/ipc/link.h"

#include <stdlib.h>

static const struct service *const services[] = {
#define SERVICE(name) &name##_service,
#include "engine/gateway/services.def"
#undef SERVICE
    NULL,
};

static void forget(struct service_call *call)
{
    LIST_REMOVE(call, siblings);
    arena_release(&call->arena);
    free(call);
}

static void reply(struct service_call *call, bool ok, struct str payload)
{
    LINK_SEND(call->link, service_reply, (&(struct service_reply){call->number, ok, payload}));
    forget(call);
}

void service_succeed(struct service_call *call, struct str payload)
{
    reply(call, true, payload);
}

void service_fail(struct service_call *call, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    struct str reason = arena_vprintf(&call->arena, format, args);
    va_end(args);
    reply(call, false, reason);
}

void service_dispatch(struct gateway *gateway, struct service_calls *calls, struct link *link,
                      const struct job *job, const struct service_request *request)
{
    struct service_call *call = NEW(struct service_call);
    *call = (struct service_call){.gateway = gateway, .link = link, .number = request->call};
    LIST_INSERT_HEAD(calls, call, siblings);

    const struct service *const *service = services;
    while (*service && !str_is(request->service, (*service)->name))
        service++;
    AUTO(arena_release) struct arena arena = {0};
    void *decoded = *service ? arena_alloc(&arena, 1, (*service)->request->size) : NULL;
    if (job && decoded && record_decode(request->payload, (*service)->request, &arena, decoded))
        (*service)->serve(call, job, decoded);
    else
        service_fail(call, "the gateway cannot serve this request");
}

void service_abandon_all(struct service_calls *calls)
{
    for (struct service_call *call = LIST_FIRST(calls), *next; call; call = next) {
        next = LIST_NEXT(call, siblings);
        call->abandon(call);
        forget(call);
    }
}
