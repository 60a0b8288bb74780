#include "engine/worker/mcp_probe.h"

#include "engine/text/redact.h"
#include "engine/tools/mcp/session.h"
#include "stdlib/base/json_reader.h"

struct probe {
    struct worker *worker;
    struct mcp_session *session;
    bool tools_changed;
};

static void on_listed(void *context, struct json_object *result, struct str cause)
{
    const struct probe *probe = context;
    AUTO(arena_release) struct arena arena = {0};
    struct strs secrets = {0};
    VEC_EACH (secret, &probe->worker->secrets.secrets)
        strs_push(&arena, &secrets, secret->value);
    size_t count = json_count(json_get(result, "tools"));
    struct job_result reply = {.outcome = OUTCOME_UNAVAILABLE,
                               .text = redact(&arena, cause, &secrets)};
    if (result)
        reply = (struct job_result){
            .text = arena_printf(&arena, "it lists %s%zu tool%s",
                                 json_get_str(result, "nextCursor").len ? "at least " : "", count,
                                 count == 1 ? "" : "s")};
    LINK_SEND(probe->worker->gateway, job_result, &reply);
}

void mcp_probe(struct worker *worker, const struct server_probe *request)
{
    struct probe *probe = ARENA_NEW(&worker->arena, struct probe);
    probe->worker = worker;
    probe->session =
        mcp_session_new(&worker->tools, request->index, (struct process_owner){.trusted = true},
                        &probe->tools_changed);
    mcp_request_start(probe->session, "tools/list", STR("{}"), on_listed, probe);
}
