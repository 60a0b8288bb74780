#include "engine/worker/toolbox/tool_round.h"

#include "engine/os/clock.h"
#include "engine/os/log.h"
#include "engine/tools/mask.h"
#include "engine/worker/toolbox/arguments.h"
#include "engine/worker/toolbox/coercion.h"
#include "engine/worker/toolbox/toolbox.h"
#include "stdlib/base/unicode.h"

#include <stdlib.h>

struct call {
    struct tool_run run;
    struct tool_round *round;
    const struct part *wanted;
    int64_t started_ms;
    struct message *result;
    bool ended;
};

struct tool_round {
    struct arena *arena;
    struct messages results;
    const struct model *model;
    size_t started;
    size_t running;
    enum tool_effect effect; /* of those that run */
    struct timer deadline;
    struct timer idle; /* fires when none runs */
    tool_round_done *done;
    void *context;
    struct call calls[];
};

static void end_call(struct call *call, const char *outcome, struct str text)
{
    struct tool_round *round = call->round;
    struct tool_run *run = &call->run;
    const struct toolbox *toolbox = run->host->toolbox;
    /* Before cutting, which could leave a part of a secret. */
    text = run->hidden ? mask_apply(run->hidden, &run->arena, text) : text;
    text = toolbox_mask(toolbox, &run->arena, text);
    struct str kept = utf8_first_bytes(text, run->host->launch->limits.tool_output_bytes);
    AUTO(buf_release) struct buf shown = {0};
    buf_add(&shown, kept);
    if (kept.len < text.len)
        buf_printf(&shown, "\n[cut: %zu more bytes]", text.len - kept.len);
    struct message *result = call->result;
    *result = message_of_text(round->arena, ROLE_TOOL, arena_copy(round->arena, buf_str(&shown)));
    result->call_id = call->wanted->id;
    result->is_error = strcmp(outcome, "ok") != 0;
    VEC_EACH (picture, &run->pictures)
        record_clone(&part_record, picture, round->arena, VEC_PUSH(round->arena, &result->parts));

    log_info("tool call", LOG_STR("agent", run->host->launch->manifest.id),
             LOG_STR("session", run->turn->session), LOG_STR("turn", run->turn->turn),
             LOG_STR("tool", toolbox_mask(toolbox, &run->arena, call->wanted->name)),
             LOG_TEXT("outcome", outcome), LOG_INT("bytes", text.len),
             LOG_INT("ms", clock_steady_ms() - call->started_ms));
    call->ended = true;
    if (--round->running == 0)
        timer_soon(&round->idle);
}

void tool_succeed(struct tool_run *run, struct str text)
{
    end_call(CONTAINER_OF(run, struct call, run), "ok", text);
}

void tool_fail_with_output(struct tool_run *run, struct str reason, struct str output)
{
    AUTO(buf_release) struct buf text = {0};
    buf_printf(&text, "Error: %.*s%s", STR_ARG(reason), output.len ? "\n" : "");
    buf_add(&text, output);
    end_call(CONTAINER_OF(run, struct call, run), "failed", buf_str(&text));
}

void tool_fail(struct tool_run *run, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    struct str reason = arena_vprintf(&run->arena, format, args);
    va_end(args);
    tool_fail_with_output(run, reason, STR(""));
}

static bool read_arguments(struct tool_run *run, struct str text, struct error *error)
{
    AUTO(json_release) struct json_object *schema = json_parse(run->tool->spec->parameters, error);
    json_release(&run->arguments);
    run->arguments = schema ? coercion_parse(text, error) : NULL;
    if (!run->arguments)
        return false;
    if (run->tool->mend_arguments)
        run->tool->mend_arguments(run->arguments);
    coercion_apply(run->arguments, schema);
    return arguments_check(run->arguments, schema, error);
}

static void begin_call(struct call *call)
{
    call->started_ms = clock_steady_ms();
    call->round->started++;
    call->round->running++;
}

static void decline_call(struct call *call, const char *outcome, struct str text)
{
    begin_call(call);
    end_call(call, outcome, text);
}

/* False if it must wait. It then looks for its tool again, which a source may have replaced. */
static bool try_call(struct call *call)
{
    struct tool_round *round = call->round;
    struct tool_run *run = &call->run;
    struct str name = call->wanted->name;
    struct error error;
    run->tool = toolbox_find(run->host->toolbox, run->turn, round->model, name);
    if (!run->tool) {
        decline_call(
            call, "refused",
            arena_printf(&run->arena, "Error: the tool \"%s\" is not available.", name.ptr));
        return true;
    }
    if (!read_arguments(run, call->wanted->text, &error)) {
        decline_call(call, "bad-arguments",
                     arena_printf(&run->arena, "Error: bad arguments: %s", error.message));
        return true;
    }
    bool reads = run->tool->only_reads && run->tool->only_reads(run);
    enum tool_effect effect = reads ? TOOL_READS : run->tool->effect;
    if (round->running && (effect == TOOL_CHANGES || effect != round->effect))
        return false;
    round->effect = effect;
    begin_call(call);
    run->tool->run(run);
    return true;
}

static void start_calls(struct tool_round *round)
{
    while (round->started < round->results.count && try_call(&round->calls[round->started]))
        continue;
}

void tool_round_cut(struct tool_round *round, enum tool_round_cut cut)
{
    static const struct {
        const char *outcome;
        const char *if_running;
        const char *if_waiting;
    } words[] = {
        [ROUND_EXPIRED] = {"timed-out", "Error: the call ran out of time and was stopped.",
                           "Error: the call was not run, since earlier ones used up the time."},
        [ROUND_STOPPED] = {"stopped", "Error: the turn was stopped while this call ran.",
                           "Error: the call was not run, since the turn was stopped."},
    };
    for (size_t i = 0; i < round->results.count; i++) {
        struct call *call = &round->calls[i];
        if (i >= round->started) {
            decline_call(call, "not-run", str_from(words[cut].if_waiting));
        } else if (!call->ended) {
            call->run.cancel(&call->run);
            end_call(call, words[cut].outcome, str_from(words[cut].if_running));
        }
    }
}

static void on_deadline(void *round)
{
    tool_round_cut(round, ROUND_EXPIRED);
}

static void on_idle(void *context)
{
    struct tool_round *round = context;
    start_calls(round);
    if (round->running)
        return;
    timer_release(&round->deadline);
    timer_release(&round->idle);
    for (size_t i = 0; i < round->results.count; i++) {
        json_release(&round->calls[i].run.arguments);
        arena_release(&round->calls[i].run.arena);
    }
    round->done(round->context, &round->results);
    free(round);
}

struct tool_round *tool_round_start(struct tool_host *host, const struct turn_request *turn,
                                    const struct model *model, const struct parts *calls,
                                    struct arena *arena, tool_round_done *done, void *context)
{
    uint32_t count = calls->count;
    struct tool_round *round = xcalloc(1, sizeof *round + count * sizeof *round->calls);
    round->arena = arena;
    round->results = (struct messages){ARENA_ARRAY(arena, struct message, count), count, count};
    round->model = model;
    round->done = done;
    round->context = context;
    for (size_t i = 0; i < count; i++) {
        round->calls[i] = (struct call){
            .run = {.host = host, .turn = turn},
            .round = round,
            .wanted = &calls->items[i],
            .result = &round->results.items[i],
        };
    }
    timer_init(&round->idle, host->loop, on_idle, round);
    timer_init(&round->deadline, host->loop, on_deadline, round);
    timer_start(&round->deadline, host->launch->limits.tool_timeout_ms);
    start_calls(round);
    return round;
}
