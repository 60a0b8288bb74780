/* ocl-engine chat AGENT: each line of standard input is a trusted turn in one lasting conversation.
 */
#include "engine/cli/command/command.h"
#include "engine/cli/control/client.h"
#include "stdlib/base/json_writer.h"
#include "stdlib/base/unicode.h"

#include <stdlib.h>
#include <unistd.h>

struct reply {
    bool as_json;
    struct buf text;
    bool failed;
    struct error error;
};

/* A model's text must not drive the terminal. */
static void print_harmlessly(struct str text)
{
    AUTO(buf_release) struct buf shown = {0};
    while (text.len) {
        size_t plain = 0;
        while (plain < text.len && text.ptr[plain] != '\n' && text.ptr[plain] != '\t')
            plain++;
        utf8_add_printable(&shown, str_first(text, plain));
        buf_add(&shown, str_first(str_skip(text, plain), 1));
        text = str_skip(text, plain + 1);
    }
    fputs(buf_str(&shown).ptr, stdout);
    fflush(stdout);
}

static bool on_event(void *context, struct str data)
{
    struct reply *reply = context;
    struct error not_json;
    AUTO(json_release) struct json_object *event = json_parse(data, &not_json);
    struct str text =
        json_get_str(json_get(json_at(json_get(event, "choices"), 0), "delta"), "content");
    buf_add(&reply->text, text);
    if (!reply->as_json)
        print_harmlessly(text);
    if (json_get(event, "error")) {
        reply->failed = true;
        error_format(&reply->error, 0, "%s", json_get_str(json_get(event, "error"), "message").ptr);
    }
    return true;
}

static bool take_turn(const struct options *options, struct str line)
{
    AUTO(buf_release) struct buf json = {0};
    buf_add(&json, STR("{\"stream\":true,\"user\":\"terminal\",\"model\":\"openclaw/"));
    json_add_escaped(&json, str_from(options->operands[0]));
    buf_add(&json, STR("\",\"messages\":[{\"role\":\"user\""));
    json_put_str(&json, "content", line);
    buf_add(&json, STR("}]}"));

    struct reply reply = {.as_json = options->json};
    struct control_call call = {"/v1/chat/completions", buf_str(&json), on_event, &reply, {0}};
    bool answered = control_call(options, &call, &reply.error) && !reply.failed;
    if (answered && options->json) {
        buf_truncate(&json, 0);
        json_put_str(&json, "reply", buf_str(&reply.text));
        printf("{%s}\n", json.data);
    } else if (reply.text.len && !options->json) {
        putchar('\n');
    }
    fflush(stdout);
    if (!answered)
        command_fail(&reply.error);
    buf_release(&call.answer);
    buf_release(&reply.text);
    return answered;
}

int command_chat(UNUSED const struct command *command, const struct options *options)
{
    bool interactive = isatty(STDIN_FILENO);
    bool answered = true;
    char *line = NULL;
    size_t capacity = 0;
    while (answered || interactive) {
        fputs(interactive ? "> " : "", stderr);
        ssize_t len = getline(&line, &capacity, stdin);
        if (len < 0)
            break;
        struct str text = unicode_trim((struct str){line, (size_t)len});
        if (text.len)
            answered = take_turn(options, text);
    }
    free(line);
    return answered ? EXIT_SUCCESS : EXIT_FAILURE;
}
