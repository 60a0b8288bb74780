/* The worker's half of the github tool: it reads the model's arguments and shows the answer. The
 * gateway makes the call (engine/gateway/github/). */
#include "engine/text/base64.h"
#include "engine/tools/tool_service.h"
#include "engine/tools/web/github/views.h"
#include "engine/tools/web/untrusted.h"
#include "engine/wire/github/rest.h"

#include <json-c/linkhash.h>

static enum github_operation operation_of(const struct tool_run *run)
{
    struct str action = json_get_str(run->arguments, "action");
    return (enum github_operation)record_enum_value(github_operation_names, action);
}

static bool only_reads(const struct tool_run *run)
{
    return !rest_writes(operation_of(run));
}

static void on_reply(void *context, const struct service_reply *reply)
{
    struct tool_run *run = context;
    struct github_reply github = {0};
    struct error error;
    bool decoded = record_decode(reply->payload, &github_reply_record, &run->arena, &github);
    AUTO(json_release)
    struct json_object *answer = decoded ? json_parse(github.json, &error) : NULL;
    if (!answer) {
        tool_fail(run, "GitHub's answer is not JSON");
        return;
    }
    AUTO(buf_release) struct buf text = {0};
    github_view(&text, operation_of(run), answer);
    struct str note = arena_printf(&run->arena, "The list goes on: call again with page %lld.",
                                   (long long)json_get_int(run->arguments, "page", 1) + 1);
    untrusted_succeed(run, STR(""), buf_str(&text), github.has_next_page ? note : STR(""));
}

/* The value as the API takes it. */
static struct str read_value(struct tool_run *run, const char *name, struct json_object *value)
{
    AUTO(buf_release) struct buf text = {0};
    struct str given = json_str(value);
    if (!json_object_is_type(value, json_type_string))
        buf_printf(&text, "%lld", (long long)json_object_get_int64(value));
    else if (strcmp(name, "content") == 0)
        base64_encode(&text, given);
    else if (strcmp(name, "ref") == 0 && operation_of(run) == GITHUB_create_branch)
        buf_printf(&text, "%s%s", str_starts_with(given, STR("refs/heads/")) ? "" : "refs/heads/",
                   given.ptr);
    else
        return given;
    return arena_copy(&run->arena, buf_str(&text));
}

static void run_github(struct tool_run *run)
{
    struct github_request request = {.operation = operation_of(run)};
    json_object_object_foreach (run->arguments, name, value) {
        *VEC_PUSH(&run->arena, &request.values) =
            (struct named_value){str_from(name), read_value(run, name, value)};
    }
    struct json_object *labels = json_get(run->arguments, "labels");
    request.has_labels = labels != NULL;
    for (size_t i = 0; i < json_count(labels); i++)
        strs_push(&run->arena, &request.labels, json_str(json_at(labels, i)));
    tool_call_service(run, "github", &github_request_record, &request, on_reply);
}

const struct tool github_tool = {
    .spec = &github_spec,
    .only_reads = only_reads,
    .run = run_github,
};
