#include "engine/tools/skills/script.h"

#include "engine/sandbox/process.h"
#include "engine/tools/mask.h"
#include "engine/tools/tool_name.h"
#include "stdlib/base/unicode.h"

struct script_tool {
    struct tool tool;
    struct tool_spec spec;
    uint32_t index;
    struct strs hidden;
};

static void release_capture(struct tool_run *run)
{
    struct capture *capture = run->state;
    capture_release(&capture);
}

static void on_done(void *context, const struct captured *captured)
{
    struct tool_run *run = context;
    const struct process_result *result = &captured->result;
    struct str output = buf_str(&captured->output);
    if (result->ending != PROCESS_EXITED) {
        tool_fail(run, "%s", result->cause.message);
    } else if (result->status != 0) {
        struct str errors = unicode_trim(buf_str(&captured->errors));
        AUTO(buf_release) struct buf both = {0};
        buf_add(&both, errors);
        buf_add(&both, errors.len && output.len ? STR("\n") : STR(""));
        buf_add(&both, output);
        tool_fail_with_output(
            run, arena_printf(&run->arena, "the skill ended with status %d", result->status),
            buf_str(&both));
    } else {
        tool_succeed(run, output);
    }
    release_capture(run);
}

static void run_script(struct tool_run *run)
{
    const struct script_tool *script = (const struct script_tool *)run->tool;
    struct process_request request = {
        .purpose = PROCESS_SKILL, .caller = caller_of(run->turn), .index = script->index};
    /* The line feed is for a shell's "read". */
    struct capture_options options = {
        .input = arena_printf(&run->arena, "%s\n", json_text(run->arguments).ptr)};
    run->hidden = &script->hidden;
    run->cancel = release_capture;
    run->state = capture_start(&run->host->launcher, &request, &options, on_done, run);
}

const struct tool *script_tool_new(struct tool_host *host, uint32_t index)
{
    const struct script_skill *skill = &host->launch->manifest.skills.items[index];
    struct script_tool *script = ARENA_NEW(host->arena, struct script_tool);
    script->spec = (struct tool_spec){tool_name_portable(host->arena, skill->name),
                                      skill->description, skill->parameters};
    script->tool = (struct tool){.spec = &script->spec, .run = run_script};
    script->index = index;
    mask_values(&script->hidden, host->arena, &skill->env, host->secrets);
    return &script->tool;
}
