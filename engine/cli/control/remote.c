/* Runs a subcommand in the engine, and prints its answer. */
#include "engine/cli/command/command.h"
#include "engine/cli/control/client.h"
#include "stdlib/base/json_writer.h"

#include <stdlib.h>

int command_remote(const struct command *command, const struct options *options)
{
    AUTO(buf_release) struct buf path = {0};
    AUTO(buf_release) struct buf body = {0};
    buf_add(&path, STR("/control/"));
    for (const char *c = command->words; *c; c++)
        buf_add_char(&path, (char)(*c == ' ' ? '/' : *c));
    json_open_array(&body, NULL);
    for (size_t i = 0; i < options->operand_count; i++)
        json_put_str(&body, NULL, str_from(options->operands[i]));
    json_close_array(&body);

    struct control_call call = {.path = path.data, .body = buf_str(&body)};
    struct error error;
    int status = control_call(options, &call, &error)
                     ? command_print(options, buf_str(&call.answer))
                     : command_fail(&error);
    buf_release(&call.answer);
    return status;
}
