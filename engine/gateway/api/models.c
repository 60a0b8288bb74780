#include "engine/gateway/api/models.h"

#include "engine/gateway/api/mount.h"
#include "stdlib/base/json_writer.h"
#include "stdlib/base/unicode.h"

enum { SHOWN_BYTES = 100 };

uint32_t models_find_agent(const struct artifact *artifact, struct str model, struct error *error)
{
    AUTO(arena_release) struct arena arena = {0};
    struct str shown = utf8_first_bytes(model, SHOWN_BYTES);
    struct str id = unicode_fold(&arena, shown);
    bool wants_default = !id.len || str_is(id, "openclaw") || str_is(id, "openclaw/default");
    bool names_agent = str_consume(&id, STR("openclaw/")) || str_consume(&id, STR("openclaw:")) ||
                       str_consume(&id, STR("agent:"));
    uint32_t agent = names_agent ? artifact_find_agent(artifact, id) : NO_AGENT;
    if (agent == NO_AGENT && wants_default)
        agent = artifact_default_agent(artifact);
    if (agent == NO_AGENT && wants_default)
        error_format(error, 0, "there is no default agent; name one as \"openclaw/AGENT\"");
    else if (agent == NO_AGENT)
        error_format(error, 0,
                     "the model \"%.*s\" names no agent; GET /v1/models lists those that do",
                     STR_ARG(shown));
    return agent;
}

static void put_model(struct buf *out, const char *prefix, struct str id)
{
    json_put_raw(out, NULL, STR("{\"id\":\""));
    buf_add(out, str_from(prefix));
    json_add_escaped(out, id);
    buf_add(out, STR("\",\"object\":\"model\",\"created\":0,\"owned_by\":\"ocl-engine\"}"));
}

void models_list(const struct api_call *call)
{
    const struct artifact *artifact = call->runtime->deployment->artifact;
    AUTO(buf_release) struct buf json = {0};
    buf_add(&json, STR("{\"object\":\"list\",\"data\":["));
    if (artifact_default_agent(artifact) != NO_AGENT) {
        put_model(&json, "", STR("openclaw"));
        if (artifact_find_agent(artifact, STR("default")) == NO_AGENT)
            put_model(&json, "", STR("openclaw/default"));
    }
    for (uint32_t agent = 0; agent < artifact_agent_count(artifact); agent++)
        put_model(&json, "openclaw/", artifact_agent_id(artifact, agent));
    buf_add(&json, STR("]}"));
    http_answer_json(call->http, 200, buf_str(&json));
}

void models_retrieve(const struct api_call *call)
{
    struct str model = str_skip(call->http->path, strlen("/v1/models/"));
    struct error error;
    if (models_find_agent(call->runtime->deployment->artifact, model, &error) == NO_AGENT) {
        http_refuse(call->http, 404, "model_not_found", "%s", error.message);
        return;
    }
    AUTO(buf_release) struct buf json = {0};
    put_model(&json, "", model);
    http_answer_json(call->http, 200, buf_str(&json));
}
