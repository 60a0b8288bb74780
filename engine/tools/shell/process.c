#include "engine/tools/shell/jobs.h"
#include "stdlib/base/unicode.h"

enum { MOST_POLL_MS = 30000, LOG_LINES = 200, COMMAND_SHOWN = 120 };

static void list_jobs(struct tool_run *run)
{
    AUTO(buf_release) struct buf text = {0};
    for (const struct shell_job *job = job_next(run, NULL); job; job = job_next(run, job)) {
        buf_printf(&text, "%s (%s): ", job->id.ptr, job_state(job, &run->arena).ptr);
        utf8_add_printable(&text, utf8_first_chars(job->command, COMMAND_SHOWN));
        buf_add_char(&text, '\n');
    }
    tool_succeed(run, str_or(buf_str(&text), STR("There are no jobs.")));
}

static void poll_job(struct tool_run *run, struct shell_job *job)
{
    int64_t wait_ms = json_get_int(run->arguments, "timeout", 0);
    job_report(job, run, wait_ms < 0 ? 0 : wait_ms > MOST_POLL_MS ? MOST_POLL_MS : wait_ms);
}

/* Removes up to count lines from the text, and returns how many there were. */
static size_t skip_lines(struct str *text, size_t count)
{
    size_t skipped = 0;
    for (struct str line; text->len && skipped < count; skipped++)
        str_cut(*text, '\n', &line, text);
    return skipped;
}

static void show_log(struct tool_run *run, struct shell_job *job)
{
    struct str from = buf_str(&capture_peek(job->capture)->output);
    struct str rest = from;
    size_t total = skip_lines(&rest, SIZE_MAX);
    size_t limit = (size_t)json_get_int(run->arguments, "limit", LOG_LINES);
    size_t offset =
        (size_t)json_get_int(run->arguments, "offset", (int64_t)(total - size_min(total, limit)));
    offset = skip_lines(&from, offset);
    rest = from;
    size_t shown = skip_lines(&rest, limit);
    AUTO(buf_release) struct buf text = {0};
    job_add_output(&text, run, str_first(from, from.len - rest.len));
    buf_printf(&text, "%s(%zu of %zu lines, from offset %zu; %s)",
               !text.len || str_ends_with(buf_str(&text), STR("\n")) ? "" : "\n", shown, total,
               offset, job_state(job, &run->arena).ptr);
    tool_succeed(run, buf_str(&text));
}

static void send_input(struct tool_run *run, struct shell_job *job, struct str input)
{
    if (capture_write(job->capture, input, json_get_bool(run->arguments, "eof")))
        tool_succeed(run, arena_printf(&run->arena, "Wrote %zu bytes.", input.len));
    else
        tool_fail(run, "its input is closed or full; only a job started with background: true "
                       "takes input");
}

static void write_data(struct tool_run *run, struct shell_job *job)
{
    send_input(run, job, json_get_str(run->arguments, "data"));
}

static void submit_line(struct tool_run *run, struct shell_job *job)
{
    send_input(run, job,
               arena_printf(&run->arena, "%.*s\n", STR_ARG(json_get_str(run->arguments, "data"))));
}

static void remove_job(struct tool_run *run, struct shell_job *job)
{
    bool ran = !capture_peek(job->capture)->ended;
    job_remove(job);
    tool_succeed(run, ran ? STR("Killed and removed.") : STR("Removed."));
}

static void kill_job(struct tool_run *run, struct shell_job *job)
{
    capture_kill(job->capture);
    tool_succeed(run, capture_peek(job->capture)->ended ? STR("It had ended.") : STR("Killed."));
}

static void clear_job(struct tool_run *run, struct shell_job *job)
{
    if (capture_peek(job->capture)->ended)
        remove_job(run, job);
    else
        tool_fail(run, "it is still running; kill or remove it");
}

static const struct {
    const char *name;
    void (*apply)(struct tool_run *run, struct shell_job *job);
} actions[] = {
    {"poll", poll_job}, {"log", show_log},    {"write", write_data},  {"submit", submit_line},
    {"kill", kill_job}, {"clear", clear_job}, {"remove", remove_job},
};

static void run_action(struct tool_run *run)
{
    struct shell_job *job = job_next(run, NULL);
    while (job && !str_eq(job->id, json_get_str(run->arguments, "sessionId")))
        job = job_next(run, job);
    for (size_t i = 0; i < COUNT_OF(actions); i++) {
        if (!str_is(json_get_str(run->arguments, "action"), actions[i].name))
            continue;
        if (job)
            actions[i].apply(run, job);
        else
            tool_fail(run, "this conversation has no job with that sessionId");
        return;
    }
    list_jobs(run);
}

const struct tool process_tool = {
    .spec = &process_spec,
    .run = run_action,
};
