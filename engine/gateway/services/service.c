#include "engine/gateway/services/service.h"

#include "engine/wire/link.h"

#include <stdlib.h>

enum { MOST_TOOLS = 3 };

static const struct service_row {
    const struct service *service;
    const char *tools[MOST_TOOLS];
} rows[] = {
#define SERVICE(name, ...) {&name##_service, {__VA_ARGS__}},
#include "engine/gateway/services/services.def"
#undef SERVICE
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

static const struct service_row *row_named(struct str name)
{
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        if (str_is(name, rows[i].service->name))
            return &rows[i];
    }
    return NULL;
}

static bool has_tool(struct service_call *call, const struct job *job, struct str tool)
{
    const struct manifest *agent = call->agent;
    if (!agent || job->kind != JOB_TURN || strs_contain(&job->request.withheld_tools, tool))
        return false;
    struct str main_session = arena_printf(&call->arena, "agent:%s:main", agent->id.ptr);
    return strs_contain(
        str_eq(job->request.session, main_session) ? &agent->main_tools : &agent->tools, tool);
}

static bool is_granted(struct service_call *call, const struct job *job,
                       const struct service_row *row)
{
    for (size_t i = 0; i < MOST_TOOLS && row->tools[i]; i++) {
        if (has_tool(call, job, str_from(row->tools[i])))
            return true;
    }
    return !row->tools[0];
}

static void dispatch(struct service_port *port, struct link *link, const struct job *job,
                     const struct service_request *request)
{
    struct services *self = CONTAINER_OF(port, struct services, port);
    struct service_call *call = NEW(struct service_call);
    *call = (struct service_call){
        .runtime = self->runtime, .services = self, .link = link, .number = request->call};
    LIST_INSERT_HEAD(&self->calls, call, siblings);

    const struct service_row *row = row_named(request->service);
    AUTO(arena_release) struct arena arena = {0};
    void *decoded = row ? arena_alloc(&arena, 1, row->service->request->size) : NULL;
    if (!job || !row || !record_decode(request->payload, row->service->request, &arena, decoded)) {
        service_fail(call, "the gateway cannot serve this request");
        return;
    }
    /* By the config of now, which a reload may have changed since the turn began. */
    const struct artifact *artifact = self->runtime->deployment->artifact;
    uint32_t agent = artifact_find_agent(artifact, job->agent);
    call->agent = agent == NO_AGENT ? NULL : artifact_manifest(artifact, agent, &call->arena);
    if (is_granted(call, job, row))
        row->service->serve(call, job, decoded);
    else
        service_fail(call, "this turn does not have that tool");
}

static void abandon(struct service_port *port, const struct link *link)
{
    const struct services *self = CONTAINER_OF(port, struct services, port);
    for (struct service_call *call = LIST_FIRST(&self->calls), *next; call; call = next) {
        next = LIST_NEXT(call, siblings);
        if (call->link == link) {
            call->abandon(call);
            forget(call);
        }
    }
}

void services_init(struct services *self, struct runtime *runtime)
{
    *self = (struct services){.port = {dispatch, abandon}, .runtime = runtime};
}
