#include "engine/keeper/task.h"

#include "engine/os/paths.h"
#include "engine/sandbox/guest_folder.h"
#include "stdlib/base/file.h"
#include "stdlib/base/map.h"

#include <inttypes.h>

#define BROWSER_MEMORY_BYTES (4096 * (uint64_t)MIB)
/* The kernel's MAX_ARG_STRLEN, less room for what is added. */
#define TEXT_MAX_BYTES (120 * KIB)
enum { BROWSER_PROCESSES = 2048 };

static const struct {
    const char *name;
    filter_function *run;
} filters[] = {
#define FILTER(name) {#name, name##_filter},
#include "engine/sandbox/filters.def"
#undef FILTER
    {NULL, NULL},
};

static void set_variable(struct task *task, struct str name, struct str value)
{
    *VEC_PUSH(task->arena, &task->env) = (struct named_value){name, value};
}

static void add_arguments(struct task *task, const struct strs *args)
{
    VEC_EACH (argument, args)
        strs_push(task->arena, &task->argv, *argument);
}

/* A container's PATH is its image's. */
static void set_common_variables(struct task *task, const struct program *program)
{
    const struct launch *launch = task->launch;
    bool on_host = task->view.runtime == RUNTIME_NONE;
    struct str folder = path_folder(program->path);
    if (on_host)
        set_variable(task, STR("PATH"), launch->layout.search_path);
    else if (task->view.runtime != RUNTIME_DOCKER)
        set_variable(task, STR("PATH"),
                     str_contains(STR(SANDBOX_PATH), folder)
                         ? STR(SANDBOX_PATH)
                         : arena_printf(task->arena, SANDBOX_PATH ":%.*s", STR_ARG(folder)));
    set_variable(task, STR("HOME"), on_host ? launch->roots.home : STR("/tmp"));
    set_variable(task, STR("LANG"), STR("C.UTF-8"));
    if (launch->layout.zone.len)
        set_variable(task, STR("TZ"), launch->layout.zone);
}

static bool use_program(struct task *task, const struct program *program, struct error *error)
{
    if (program->problem.len)
        return error_set(error, "%s", program->problem.ptr);
    strs_push(task->arena, &task->argv, program->path);
    add_arguments(task, &program->args);
    set_common_variables(task, program);
    VEC_EACH (variable, &program->env)
        set_variable(task, variable->name, variable->value);
    VEC_EACH (need, &program->needs)
        *VEC_PUSH(task->arena, &task->view.places) = *need;
    return true;
}

static struct str shell_word(struct arena *arena, struct str text)
{
    AUTO(buf_release) struct buf inside = {0};
    for (size_t i = 0; i < text.len; i++)
        buf_add(&inside, text.ptr[i] == '\'' ? STR("'\\''") : (struct str){text.ptr + i, 1});
    return ARENA_CONCAT(arena, STR("'"), buf_str(&inside), STR("'"));
}

static struct str in_folder(struct arena *arena, struct str folder, struct str command)
{
    if (!folder.len)
        return command;
    return ARENA_CONCAT(arena, STR("cd -- "), shell_word(arena, folder), STR(" || exit; "),
                        command);
}

/* Only the shell inside can tell whether an image knows the zone. The name is kept where it does,
 * since a rule knows no past changes, and not every program reads one. */
static struct str in_zone(const struct task *task, struct str command)
{
    const struct layout *layout = &task->launch->layout;
    bool is_default = !layout->zone.len && str_is(layout->zone_rule, "UTC0");
    if (task->view.runtime != RUNTIME_DOCKER || !layout->zone_rule.len || is_default)
        return command;
    struct arena *arena = task->arena;
    return ARENA_CONCAT(arena, STR("[ \"$TZ\" != "), shell_word(arena, layout->zone),
                        STR(" ] || [ -f \"/usr/share/zoneinfo/$TZ\" ] || export TZ="),
                        shell_word(arena, layout->zone_rule), STR("; "), command);
}

/* Through the shell, which reaches into a container too. Shells other than bash count in halves of
 * this unit, and so allow less. */
static struct str within_quota(const struct task *task, struct str command)
{
    if (!task->quota.folder)
        return command;
    AUTO(buf_release) struct buf text = {0};
    buf_printf(&text, "ulimit -f %" PRIu64 "; ", quota_file_bytes(&task->quota) / KIB);
    buf_add(&text, command);
    return arena_copy(task->arena, buf_str(&text));
}

static bool use_turn_folders(struct task *task, struct error *error)
{
    if (!view_build(task->launch, task->caller, task->arena, &task->view, error))
        return false;
    if (!task->caller.trusted)
        task->quota = quota_for(task->view.places.items[0].source.ptr, &task->launch->limits);
    return true;
}

static bool prepare_command(struct task *task, const struct process_request *request,
                            struct error *error)
{
    if (!use_turn_folders(task, error) || !use_program(task, &task->launch->layout.shell, error))
        return false;
    task->command =
        in_zone(task, within_quota(task, in_folder(task->arena, request->workdir, request->text)));
    strs_push(task->arena, &task->argv, STR("-c"));
    strs_push(task->arena, &task->argv, task->command);
    VEC_EACH (variable, &request->env)
        set_variable(task, variable->name, variable->value);
    return true;
}

static bool prepare_skill(struct task *task, const struct process_request *request,
                          struct error *error)
{
    const struct launch *launch = task->launch;
    if (request->index >= launch->layout.skills.count)
        return error_set(error, "there is no such skill");
    if (!use_turn_folders(task, error))
        return false;
    /* In the agent's container its secrets would lie open to the agent's commands. */
    if (task->view.runtime == RUNTIME_DOCKER)
        task->view.runtime = RUNTIME_BUBBLEWRAP;
    const struct program *program = &launch->layout.skills.items[request->index];
    if (!use_program(task, program, error))
        return false;
    strs_push(task->arena, &task->argv,
              task->view.runtime == RUNTIME_NONE ? program->script : program->script_as);
    task->network = launch->manifest.skills.items[request->index].network;
    task->limits.timeout_ms = launch->manifest.skills.items[request->index].timeout_ms;
    return true;
}

static bool prepare_server(struct task *task, const struct process_request *request,
                           struct error *error)
{
    const struct layout *layout = &task->launch->layout;
    if (request->index >= layout->servers.count)
        return error_set(error, "there is no such MCP server");
    if (layout->problem.len)
        return error_set(error, "%s", layout->problem.ptr);
    const struct program *program = &layout->servers.items[request->index];
    bool on_host = task->launch->manifest.sandbox.mode == SANDBOX_OFF;
    task->view.runtime = on_host ? RUNTIME_NONE : RUNTIME_BUBBLEWRAP;
    task->view.start = str_or(program->cwd, on_host ? layout->workspace : STR("/tmp"));
    task->limits.timeout_ms = 0;
    if (!use_program(task, program, error))
        return false;
    VEC_EACH (mount, &layout->mounts)
        *VEC_PUSH(task->arena, &task->view.places) = *mount;
    return true;
}

static bool prepare_browser(struct task *task, const struct process_request *request,
                            struct error *error)
{
    task->view = (struct view){.runtime = RUNTIME_BUBBLEWRAP, .start = STR("/tmp")};
    task->network = false;
    task->nests = true;
    task->limits = (struct sandbox_limits){.memory_bytes = BROWSER_MEMORY_BYTES,
                                           .processes = BROWSER_PROCESSES};
    if (!use_program(task, &task->launch->layout.browser, error))
        return false;
    strs_push(task->arena, &task->argv, STR("--user-data-dir=/tmp/profile"));
    add_arguments(task, &request->args);
    return true;
}

static bool prepare_filter(struct task *task, const struct process_request *request,
                           struct error *error)
{
    task->view = (struct view){.runtime = RUNTIME_NONE, .start = STR("/")};
    for (size_t i = 0; filters[i].name; i++) {
        if (str_is(request->text, filters[i].name))
            task->filter = filters[i].run;
    }
    return task->filter || error_set(error, "there is no such filter");
}

static bool (*const preparers[])(struct task *, const struct process_request *, struct error *) = {
    [PROCESS_COMMAND] = prepare_command,   [PROCESS_SKILL] = prepare_skill,
    [PROCESS_MCP_SERVER] = prepare_server, [PROCESS_BROWSER] = prepare_browser,
    [PROCESS_FILTER] = prepare_filter,
};

/* A NUL would end the text early, and let its rest pass for an option of bubblewrap's. */
static bool check_text(struct str text, struct error *error)
{
    if (text.len > TEXT_MAX_BYTES)
        return error_set(error,
                         "a command or a variable may have at most %zu bytes; put the rest "
                         "in a file",
                         TEXT_MAX_BYTES);
    return !memchr(str_ptr(text), 0, text.len) ||
           error_set(error, "a command or a variable cannot hold a NUL");
}

static bool check_texts(const struct task *task, struct error *error)
{
    VEC_EACH (argument, &task->argv) {
        if (!check_text(*argument, error))
            return false;
    }
    VEC_EACH (variable, &task->env) {
        if (!check_text(variable->name, error) || !check_text(variable->value, error))
            return false;
        if (!variable->name.len || str_contains(variable->name, STR("=")))
            return error_set(error, "\"%s\" cannot be the name of a variable", variable->name.ptr);
    }
    return true;
}

bool task_prepare(struct task *task, const struct process_request *request, struct error *error)
{
    task->caller = request->caller;
    task->network = task->launch->manifest.sandbox.network;
    task->limits = task->launch->manifest.sandbox.limits;
    if (!preparers[request->purpose](task, request, error))
        return false;
    if (request->timeout_ms &&
        (!task->limits.timeout_ms || request->timeout_ms < task->limits.timeout_ms))
        task->limits.timeout_ms = request->timeout_ms;
    return check_texts(task, error);
}

struct strs task_environment(const struct task *task)
{
    AUTO(map_release) struct map last = {0};
    VEC_EACH (variable, &task->env)
        map_put(&last, variable->name, variable);
    struct strs lines = {0};
    VEC_EACH (variable, &task->env) {
        if (map_get(&last, variable->name) == variable)
            strs_push(task->arena, &lines,
                      arena_printf(task->arena, "%s=%s", variable->name.ptr, variable->value.ptr));
    }
    return lines;
}

void task_stopped(const struct task *task, enum process_ending ending,
                  struct process_result *result)
{
    const struct sandbox_limits *limits = &task->limits;
    struct error *cause = &result->cause;
    result->ending = ending;
    if (ending == PROCESS_OUT_OF_TIME)
        error_format(cause, 0, "it timed out after %g s and was stopped", limits->timeout_ms / 1e3);
    else if (ending == PROCESS_OUT_OF_MEMORY)
        error_format(cause, 0, "it was stopped for using more than %llu MiB of memory",
                     (unsigned long long)(limits->memory_bytes / MIB));
    else if (ending == PROCESS_OUT_OF_ROOM)
        error_format(cause, 0, "it was stopped because " GUEST_FOLDER_FULL);
    else if (ending == PROCESS_TOO_MANY)
        error_format(cause, 0, "it was stopped for running more than %u processes and threads",
                     limits->processes);
    else
        error_format(cause, 0, "it was stopped because a file that is hidden from it was replaced");
}
