#include "engine/tools/shell/jobs.h"

#include "stdlib/base/random.h"
#include "stdlib/base/unicode.h"

#include <stdlib.h>

enum {
    RUNNING_PER_CONVERSATION = 8,
    RUNNING_PER_AGENT = 64,
    ENDED_PER_AGENT = 64,
    ID_BYTES = 4,
    NOTE_BYTES = 200, /* of a result, kept for what is said after the output */
};

static bool has_ended(const struct shell_job *job)
{
    return capture_peek(job->capture)->ended;
}

static bool belongs_to(const struct shell_job *job, const struct turn_request *turn)
{
    return job->owner.trusted == turn->trusted && str_eq(job->owner.session, turn->session);
}

struct shell_job *job_next(const struct tool_run *run, const struct shell_job *after)
{
    struct shell_job *job = after ? after->older : run->host->jobs;
    while (job && !(job->id.len && belongs_to(job, run->turn)))
        job = job->older;
    return job;
}

bool job_has_room(const struct tool_run *run)
{
    size_t own = 0;
    size_t all = 0;
    for (const struct shell_job *job = run->host->jobs; job; job = job->older) {
        bool counts = job->id.len && !has_ended(job);
        all += counts;
        own += counts && belongs_to(job, run->turn);
    }
    return own < RUNNING_PER_CONVERSATION && all < RUNNING_PER_AGENT;
}

void job_remove(struct shell_job *job)
{
    struct shell_job **link = &job->host->jobs;
    while (*link != job)
        link = &(*link)->older;
    *link = job->older;
    if (job->waiter)
        tool_fail(job->waiter, "the job was killed");
    capture_release(&job->capture);
    timer_release(&job->patience);
    arena_release(&job->arena);
    free(job);
}

void jobs_stop_turn(struct tool_host *host, struct str turn)
{
    for (struct shell_job *job = host->jobs, *older; job; job = older) {
        older = job->older;
        if (str_eq(job->turn, turn))
            job_remove(job);
    }
}

struct str job_state(const struct shell_job *job, struct arena *arena)
{
    const struct process_result *result = &capture_peek(job->capture)->result;
    if (!has_ended(job))
        return STR("running");
    return result->ending == PROCESS_EXITED ? arena_printf(arena, "exit code %d", result->status)
                                            : arena_copy(arena, str_from(result->cause.message));
}

void job_add_output(struct buf *out, const struct tool_run *run, struct str output)
{
    size_t limit = run->host->launch->limits.tool_output_bytes - NOTE_BYTES;
    AUTO(arena_release) struct arena arena = {0};
    /* Before cutting, which could leave a part of a secret. */
    output = toolbox_mask(run->host->toolbox, &arena, output);
    if (output.len <= limit) {
        buf_add(out, output);
        return;
    }
    struct str start = utf8_first_bytes(output, limit / 2);
    size_t resumes = utf8_first_bytes(output, output.len - limit / 2).len;
    buf_add(out, start);
    buf_printf(out, "\n[%zu bytes left out]\n", resumes - start.len);
    buf_add(out, str_skip(output, resumes));
}

/* A character that is still arriving is left for the next report. */
static struct str take_news(struct shell_job *job)
{
    struct str news = str_skip(buf_str(&capture_peek(job->capture)->output), job->seen);
    if (!has_ended(job) && news.len && news.ptr[news.len - 1] & 0x80) {
        struct str whole = utf8_first_bytes(news, news.len - 1);
        news = utf8_valid(str_skip(news, whole.len)) ? news : whole;
    }
    job->seen += news.len;
    return news;
}

static void answer(struct shell_job *job)
{
    struct tool_run *run = job->waiter;
    job->waiter = NULL;
    timer_stop(&job->patience);
    const struct process_result *result = &capture_peek(job->capture)->result;
    AUTO(buf_release) struct buf text = {0};
    job_add_output(&text, run, take_news(job));
    const char *gap = !text.len || str_ends_with(buf_str(&text), STR("\n")) ? "" : "\n";
    if (!has_ended(job)) {
        if (!job->id.len) {
            job->id = random_hex(&job->arena, ID_BYTES);
            job->turn = arena_copy(&job->arena, run->turn->turn);
        }
        buf_printf(&text, "%s(still running; use the process tool with sessionId \"%s\")", gap,
                   job->id.ptr);
    } else if (result->ending != PROCESS_EXITED) {
        tool_fail_with_output(run, str_from(result->cause.message), buf_str(&text));
        return;
    } else if (result->status || job->id.len) {
        buf_printf(&text, "%s(exit code %d)", gap, result->status);
    }
    tool_succeed(run, str_or(buf_str(&text), STR("(no output)")));
}

static void drop_oldest_ended(struct tool_host *host)
{
    size_t ended = 0;
    for (struct shell_job *job = host->jobs; job; job = job->older) {
        if (has_ended(job) && ++ended > ENDED_PER_AGENT) {
            job_remove(job);
            return;
        }
    }
}

static void on_done(void *context, UNUSED const struct captured *captured)
{
    struct shell_job *job = context;
    if (job->waiter)
        answer(job);
    if (job->id.len)
        drop_oldest_ended(job->host);
    else
        job_remove(job);
}

/* Without room to leave it running, the call waits for the end after all. */
static void on_patience(void *context)
{
    struct shell_job *job = context;
    if (job->id.len || job_has_room(job->waiter))
        answer(job);
}

static void cancel(struct tool_run *run)
{
    struct shell_job *job = run->state;
    job->waiter = NULL;
    timer_stop(&job->patience);
    if (!job->id.len)
        job_remove(job);
}

void job_report(struct shell_job *job, struct tool_run *run, int64_t wait_ms)
{
    if (job->waiter)
        answer(job);
    job->waiter = run;
    run->state = job;
    run->cancel = cancel;
    if (has_ended(job) || wait_ms == 0)
        answer(job);
    else if (wait_ms > 0)
        timer_start(&job->patience, wait_ms);
}

struct shell_job *job_start(struct tool_host *host, const struct process_request *request,
                            bool keep_input)
{
    struct shell_job *job = NEW(struct shell_job);
    *job = (struct shell_job){.host = host, .older = host->jobs};
    host->jobs = job;
    job->owner = (struct process_owner){arena_copy(&job->arena, request->caller.session),
                                        request->caller.trusted};
    job->command = arena_copy(&job->arena, request->text);
    timer_init(&job->patience, host->loop, on_patience, job);
    job->capture = capture_start(
        &host->launcher, request,
        &(struct capture_options){.more_input = keep_input, .merge_errors = true}, on_done, job);
    return job;
}
