#include "compiler/commands/route_batch.h"

#include "stdlib/artifact/admission.h"
#include "stdlib/base/json_reader.h"
#include "stdlib/base/json_writer.h"

#include <errno.h>
#include <stdio.h>
#include <unistd.h>

#define LINE_MAX_BYTES MIB
#define READ_BYTES (64 * KIB)

struct batch {
    const struct artifact *artifact;
    struct buf out;
    bool overlong; /* the start of the current line was thrown away */
    bool had_bad_line;
};

static void put_admission(struct batch *batch, const struct route_input *input,
                          const struct sender *sender, uint32_t agent)
{
    static const char *const verdicts[] = {"drop", "pair", "admit"};
    struct buf *out = &batch->out;
    struct admission admission = admission_decide(batch->artifact, input, sender);
    json_open_object(out, "admission");
    json_put_str(out, "verdict", str_from(verdicts[admission.verdict]));
    json_put_str(out, "reason", str_from(admission.reason));
    json_put_bool(out, "listed", admission.listed);
    json_put_str(out, "roomPrompt", admission.room_prompt);
    json_put_strs(out, "withheldTools", &admission.withheld_tools);
    if (agent != NO_AGENT) {
        struct strs withheld = admission_sender_withheld(batch->artifact, agent, input, sender);
        json_put_strs(out, "withheldFromSender", &withheld);
    }
    json_close_object(out);
}

static bool put_answer(struct batch *batch, struct str line, struct error *error)
{
    if (batch->overlong || line.len > LINE_MAX_BYTES)
        return error_set(error, "the line is longer than %zu MiB", LINE_MAX_BYTES / MIB);
    AUTO(arena_release) struct arena arena = {0};
    AUTO(json_release) struct json_object *object = json_parse_object(line, error);
    struct route_input input;
    if (!object || !route_input_from_json(object, &arena, &input, error))
        return false;

    struct buf *out = &batch->out;
    struct route route;
    route_find(batch->artifact, &input, &route);
    if (route.agent == NO_AGENT) {
        json_put_str(out, "error", STR("no-owner"));
    } else {
        json_put_str(out, "agentId", artifact_agent_id(batch->artifact, route.agent));
        json_put_str(out, "sessionKey", (struct str){route.session_key, route.session_key_len});
        json_put_str(out, "matchedBy", str_from(route.matched_by));
    }
    struct json_object *id = json_get(object, "senderId");
    if (id) {
        struct sender sender = {
            .id = json_object_is_type(id, json_type_int) ? json_text(id) : json_str(id),
            .mentioned = json_get_bool(object, "mentioned"),
            .paired = json_get_bool(object, "paired"),
            .bridged = json_get_bool(object, "bridged"),
        };
        put_admission(batch, &input, &sender, route.agent);
    }
    return true;
}

static void answer(struct batch *batch, struct str line)
{
    struct error error;
    buf_truncate(&batch->out, 0);
    json_open_object(&batch->out, NULL);
    if (!put_answer(batch, line, &error)) {
        json_put_str(&batch->out, "error", STR("bad-input"));
        json_put_str(&batch->out, "message", str_from(error.message));
        batch->had_bad_line = true;
    }
    json_close_object(&batch->out);
    buf_add_char(&batch->out, '\n');
    command_print(buf_str(&batch->out));
    batch->overlong = false;
}

/* Answers the whole lines, and keeps the rest unless it is too long already. */
static void answer_lines(struct batch *batch, struct buf *pending)
{
    struct str rest = buf_str(pending);
    for (struct str line, after; str_cut(rest, '\n', &line, &after); rest = after)
        answer(batch, line);
    batch->overlong |= rest.len > LINE_MAX_BYTES;
    buf_drop(pending, pending->len - (batch->overlong ? 0 : rest.len));
}

enum exit_status route_batch(const struct artifact *artifact)
{
    struct batch batch = {.artifact = artifact};
    AUTO(buf_release) struct buf pending = {0};
    ssize_t size = 0;
    /* Flushing before each wait lets a program ask one question at a time. */
    while (fflush(stdout) == 0 &&
           (size = read(STDIN_FILENO, buf_reserve(&pending, READ_BYTES), READ_BYTES)) > 0) {
        buf_advance(&pending, (size_t)size);
        answer_lines(&batch, &pending);
    }
    if (size == 0 && (pending.len || batch.overlong))
        answer(&batch, buf_str(&pending));
    buf_release(&batch.out);
    if (size < 0)
        return command_fail("cannot read standard input: %s", strerror(errno));
    return batch.had_bad_line ? EXIT_FINDINGS : EXIT_FINE;
}
