#include "engine/tools/shell/jobs.h"

#include <json-c/linkhash.h>

enum { DEFAULT_YIELD_MS = 10000, LEAST_YIELD_MS = 10, MOST_YIELD_MS = 120000 };

static void add_variables(struct tool_run *run, struct process_request *request)
{
    struct json_object *env = json_get(run->arguments, "env");
    if (!env)
        return;
    json_object_object_foreach (env, name, value)
        *VEC_PUSH(&run->arena, &request->env) =
            (struct named_value){str_from(name), json_str(value)};
}

static uint32_t timeout_ms(struct json_object *arguments)
{
    double ms = json_object_get_double(json_get(arguments, "timeoutSeconds")) * 1000;
    return ms > 0 && ms < UINT32_MAX ? (uint32_t)size_max((size_t)ms, 1) : 0;
}

static int64_t yield_ms(struct json_object *arguments)
{
    int64_t ms = json_get_int(arguments, "yieldMs", DEFAULT_YIELD_MS);
    return ms < LEAST_YIELD_MS ? LEAST_YIELD_MS : ms > MOST_YIELD_MS ? MOST_YIELD_MS : ms;
}

static void run_command(struct tool_run *run)
{
    struct process_request request = {
        .purpose = PROCESS_COMMAND,
        .caller = caller_of(run->turn),
        .text = json_get_str(run->arguments, "command"),
        .workdir = json_get_str(run->arguments, "workdir"),
        .timeout_ms = timeout_ms(run->arguments),
    };
    add_variables(run, &request);
    bool can_follow =
        toolbox_find(run->host->toolbox, run->turn, &(struct model){0}, process_spec.name);
    bool background = can_follow && json_get_bool(run->arguments, "background");
    if (background && !job_has_room(run)) {
        tool_fail(run, "too many jobs are running; kill one with the process tool first");
        return;
    }
    int64_t wait_ms = background ? 0 : can_follow ? yield_ms(run->arguments) : -1;
    job_report(job_start(run->host, &request, background), run, wait_ms);
}

const struct tool exec_tool = {
    .spec = &exec_spec,
    .run = run_command,
    .stop_leftovers = jobs_stop_turn,
};
